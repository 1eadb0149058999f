// Just enough JSON for the kit's lines, so that the bot builds with javac alone. Any library will do instead.
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Json {
    private final Map<String, Json> fields = new HashMap<>(0);
    private final List<Json> items = new ArrayList<>();
    private String text = "";

    static Json parse(String line) {
        return new Parser(line).value();
    }

    Json get(String name) {
        return fields.get(name);
    }

    Json get(int index) {
        return items.get(index);
    }

    int size() {
        return items.size();
    }

    /** A string with its escapes left as they are, or a number, true, false or null as written. */
    String text() {
        return text;
    }

    int integer() {
        return Integer.parseInt(text);
    }

    List<String> texts() {
        var texts = new ArrayList<String>();
        for (Json item : items) texts.add(item.text);
        return texts;
    }

    private static final class Parser {
        private final String line;
        private int at = 0;

        Parser(String line) {
            this.line = line;
        }

        Json value() {
            var value = new Json();
            char first = next();
            int start = at++;
            if (first == '{') {
                while (next() != '}') value.fields.put(value().text, value());
                at++;
            } else if (first == '[') {
                while (next() != ']') value.items.add(value());
                at++;
            } else if (first == '"') {
                while (line.charAt(at) != '"') at += line.charAt(at) == '\\' ? 2 : 1;
                value.text = line.substring(start + 1, at++);
            } else {
                while (",]} ".indexOf(line.charAt(at)) < 0) at++;
                value.text = line.substring(start, at);
            }
            return value;
        }

        private char next() {
            while (",: ".indexOf(line.charAt(at)) >= 0) at++;
            return line.charAt(at);
        }
    }
}
