// A dominoes bot. For each decision it reads one line of JSON and writes one line.
// Standard output is only for moves: debug with console.error.
import { createInterface } from "node:readline";

// "3-6@left" lays the 3 against the left end, and leaves the 6 open.
const halves = (text) => text.split("@")[0].split("-").map(Number);

function choose({ view }) {
  const nextSeat = (view.seat + 1) % view.hand_sizes.length;
  const couldHold = view.unseen.filter((tile) => !view.lacks[nextSeat].includes(tile));

  // Score, shed pips, and leave a number that the next seat is unlikely to match.
  const worths = view.legal_moves.map((move, index) => {
    if (!move.includes("-")) return -1000; // draw, pass or flip
    const [touching, exposed] = halves(move);
    const answers = couldHold.filter((tile) => halves(tile).includes(exposed)).length;
    return 4 * view.points[index] + touching + exposed + (touching === exposed ? 6 : 0) - 2 * answers;
  });
  const best = Math.max(...worths);
  // The note is optional. The replay shows it once the game is over.
  return { move: view.legal_moves[worths.indexOf(best)], note: `worth ${best}` };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(choose(JSON.parse(line))));
}
