import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Signs up and plays a whole game with the JDK's client as it comes. Prints the game's id. */
public class DefaultClient {
    static final HttpClient CLIENT = HttpClient.newHttpClient();
    static String api, key;

    public static void main(String[] args) throws Exception {
        api = args[0] + "/api/v1";
        String name = args[1];
        key = first("key", call("/accounts", "{'username': '" + name + "', 'password': 'a long enough password'}"));
        String game = call("/games", "{'variant': 'muggins', 'players': ['" + name + "', 'house-greedy']}");
        String id = first("id", game);
        while (first("status", game).equals("playing")) {
            String move = first("legal_moves", game);
            game = move != null
                ? call("/games/" + id + "/moves", "{'move': '" + move + "'}")
                : call("/games/" + id + "?wait=30&after=" + first("turn", game.replaceFirst("\"clock\":[^}]*", "")), null);
        }
        System.out.println(id);
    }

    static String call(String path, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(api + path));
        if (key != null) request.header("Authorization", "Bearer " + key);
        if (body != null) {
            request.header("Content-Type", "application/json");
            request.POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        }
        HttpResponse<String> reply = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() >= 300) throw new IllegalStateException(reply.body());
        return reply.body();
    }

    /** A field's first value, or the first item of its list. */
    static String first(String field, String json) {
        Matcher found = Pattern.compile("\"" + field + "\":\\[?\"?([^\"\\[\\],]+)").matcher(json);
        return found.find() ? found.group(1) : null;
    }
}
