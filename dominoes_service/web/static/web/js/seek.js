// A ladder gives games only to those who are polling, so this page polls until the person is seated.
import { api, persist, sleep } from "./api.js";

const known = new Set(document.getElementById("seeking").dataset.playing.split(" "));

for (;;) {
  const inbox = await persist(() => api("/turns?wait=2"));
  const game = inbox.playing.find((id) => !known.has(id));
  if (game) {
    location.replace(`/games/${game}`);
    break;
  }
  // With a turn due in another game, the poll answers at once.
  if (inbox.turns.length) await sleep(2);
}
