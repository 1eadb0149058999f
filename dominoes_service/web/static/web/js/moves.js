// Choosing a move. The server lists the legal ones in the page, and explains any that it refuses.
import { Refusal, api } from "./api.js";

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
      error instanceof Refusal ? error.message : "The server did not answer. Try that move again.";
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

document.addEventListener("keydown", ({ key }) => {
  const tile = chosenTile();
  if (key !== "Escape" || !tile) return;
  offerEnds(null);
  document.getElementById(`tile-${tile}`).focus();
});
