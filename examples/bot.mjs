// Register a bot and play one game of muggins against house-greedy, on Node 18 or later:
//   node examples/bot.mjs [URL]
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const server = (process.argv[2] ?? "http://127.0.0.1:8000").replace(/\/+$/, "");

async function post(path, key, body) {
  const reply = await fetch(`${server}/api/v1${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
  });
  if (reply.ok) return reply.json();
  throw Object.assign(new Error(`${path}: ${reply.status} ${await reply.text()}`), { reply });
}

// A move names its turn, so the same batch can be sent again until the server answers.
async function exchange(key, moves) {
  for (;;) {
    try {
      return await post("/turns", key, { moves, wait: 25 });
    } catch (error) {
      const status = error.reply?.status ?? 503;
      if (status < 500 && status !== 429) throw error;
      await sleep(1000 * (Number(error.reply?.headers.get("Retry-After")) || 1));
    }
  }
}

// Leave on the end the number that the hand holds most of, so as to have a tile for it later.
function choose({ legal_moves, hand }) {
  const followUps = (move) => hand.filter((tile) => tile.includes(move[2])).length;
  return legal_moves.reduce((best, move) => (followUps(move) > followUps(best) ? move : best));
}

const name = `js-${randomUUID().slice(0, 6)}`;
const account = await post("/accounts", null, { username: `${name}-owner`, password: randomUUID() });
const { key } = await post("/bots", account.key, { name });
const game = await post("/games", key, { variant: "muggins", players: [name, "house-greedy"] });
console.log(`${name} is playing at ${server}/games/${game.id}`);

let inbox = await exchange(key, []);
while (inbox.finished.length === 0) {
  const moves = inbox.turns.map(({ id, turn, view }) => ({ game: id, turn, move: choose(view) }));
  inbox = await exchange(key, moves);
}

const [ours, theirs] = inbox.finished[0].result.scores;
console.log(`${name} ${ours > theirs ? "won" : "lost"} ${ours}-${theirs} against house-greedy`);
