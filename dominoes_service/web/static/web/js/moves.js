// Choosing a move. The server lists the legal ones in the page, and explains any that it refuses.
import { Refusal, api } from "./api.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const frame = () => document.getElementById("frame");
const choices = () => [...frame().querySelectorAll(".choices:not([hidden]) [data-move]")];

export const chosenTile = () => frame().querySelector("[data-tile][aria-expanded=true]")?.dataset.tile;

// Opens the choice of ends for `tile`, and closes any other.
export function offerEnds(tile) {
  for (const button of frame().querySelectorAll("[data-tile]")) {
    const open = button.dataset.tile === tile;
    button.setAttribute("aria-expanded", open);
    document.getElementById(button.getAttribute("aria-controls")).hidden = !open;
  }
  const ends = choices().map((choice) => choice.dataset.end);
  for (const slot of frame().querySelectorAll(".slot")) {
    slot.classList.toggle("offered", ends.includes(slot.dataset.end));
  }
}

async function send(move) {
  const shown = frame();
  if (shown.classList.contains("sending")) return;
  shown.classList.add("sending");
  try {
    await api(`/games/${shown.dataset.game}/moves`, { turn: Number(shown.dataset.turn), move });
  } catch (error) {
    shown.classList.remove("sending");
    document.getElementById("refusal").textContent =
      error instanceof Refusal ? error.message.replaceAll("`", "") : "The server did not answer. Try that move again.";
  }
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-move], [data-tile], .slot");
  if (!control || !("yourTurn" in frame().dataset)) return;
  const { move, tile, end } = control.dataset;
  document.getElementById("refusal").textContent = "";
  if (move) {
    send(move);
  } else if (tile) {
    offerEnds(tile === chosenTile() ? null : tile);
    choices()[0]?.focus({ preventScroll: true });
  } else {
    const [first, second] = choices().filter((choice) => choice.dataset.end === end);
    if (second) first.focus();
    else send(first.dataset.move);
  }
});

// The arrows go round whatever can be chosen now: the ends for a chosen tile, or else the playable tiles.
function focusNext(step) {
  const controls = chosenTile() ? choices() : [...frame().querySelectorAll(".playable, .ask button")];
  const place = controls.indexOf(document.activeElement);
  controls.at(place < 0 ? Math.min(step, 0) : (place + step) % controls.length).focus();
}

document.addEventListener("keydown", (event) => {
  if (!("yourTurn" in frame().dataset) || event.altKey || event.ctrlKey || event.metaKey) return;
  const tile = chosenTile();
  if (event.key in ARROWS) {
    event.preventDefault();
    focusNext(ARROWS[event.key]);
  } else if (event.key === "Escape" && tile) {
    offerEnds(null);
    document.getElementById(`tile-${tile}`).focus();
  }
});
