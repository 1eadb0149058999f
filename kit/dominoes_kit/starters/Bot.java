// A dominoes bot. For each decision it reads one line of JSON and writes one line.
// Standard output is only for moves: debug with System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

public class Bot {
    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(choose(Json.parse(line).get("view")));
            System.out.flush();
        }
    }

    static String choose(Json view) {
        int nextSeat = (view.get("seat").integer() + 1) % view.get("hand_sizes").size();
        List<String> couldHold = view.get("unseen").texts();
        couldHold.removeAll(view.get("lacks").get(nextSeat).texts());

        List<String> moves = view.get("legal_moves").texts();
        int best = 0;
        int bestWorth = Integer.MIN_VALUE;
        for (int index = 0; index < moves.size(); index++) {
            int worth = worth(moves.get(index), view.get("points").get(index).integer(), couldHold);
            if (worth > bestWorth) {
                best = index;
                bestWorth = worth;
            }
        }
        return moves.get(best);
    }

    /** Score, shed pips, and leave a number that the next seat is unlikely to match. */
    static int worth(String move, int points, List<String> couldHold) {
        if (!move.contains("-")) return -1000; // draw, pass or flip
        int touching = half(move, 0);
        int exposed = half(move, 1);
        int answers = 0;
        for (String tile : couldHold) {
            if (half(tile, 0) == exposed || half(tile, 1) == exposed) answers++;
        }
        return 4 * points + touching + exposed + (touching == exposed ? 6 : 0) - 2 * answers;
    }

    /** "3-6@left" lays the 3 against the left end, and leaves the 6 open. */
    static int half(String text, int which) {
        return Integer.parseInt(text.split("@")[0].split("-")[which]);
    }
}
