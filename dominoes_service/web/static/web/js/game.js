// The game page. The server draws each frame; this follows a live game and steps through a finished one.
import { api, html, persist, sleep } from "./api.js";
import { runClock } from "./clocks.js";
import { chosenTile, offerEnds } from "./moves.js";
import { handsOff, replace } from "./site.js";

const STEPS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last" };
const frame = () => document.getElementById("frame");
const title = document.title;

async function fetchFrame(query) {
  const page = await persist(() => html(`/games/${frame().dataset.game}/frame${query}`));
  await handsOff();
  return page.getElementById("frame");
}

function show(fresh) {
  const moved = fresh.dataset.commentary !== frame().dataset.commentary || fresh.dataset.place !== frame().dataset.place;
  const tile = chosenTile();
  const usingKeys = document.querySelector("#frame .felt :focus-visible");
  fresh.querySelector("#about").open = frame().querySelector("#about").open;
  replace(frame(), fresh);
  fresh.classList.toggle("moved", moved);
  if (moved) document.getElementById("commentary").textContent = fresh.dataset.commentary;
  else if (tile) offerEnds(tile);
  // The tile that had the focus is gone, so the next Tab starts from the hand and not from the top.
  if (usingKeys && !fresh.contains(document.activeElement)) document.getElementById("prompt").focus();
  settle();
}

function settle() {
  runClock(frame());
  document.title = "yourTurn" in frame().dataset ? `Your turn · ${title}` : title;
  const current = frame().querySelector(".moves [aria-current]");
  const list = current?.closest(".moves");
  if (list) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}

function pause(seconds) {
  const skipped = new Promise((resolve) => document.getElementById("go-on")?.addEventListener("click", resolve));
  return Promise.race([sleep(seconds), skipped]);
}

async function follow() {
  while ("following" in frame().dataset) {
    const { game, status, turn, place, commentary, linger, wait } = frame().dataset;
    if (linger) await pause(Number(linger));
    else await persist(() => api(`/games/${game}?after=${turn}&status=${status}&wait=${wait}`));
    const fresh = await fetchFrame(status === "waiting" ? "?watch=1" : `?after=${place}`);
    // Redrawing an unchanged waiting room would undo the selection of its link.
    if (fresh.dataset.status !== "waiting" || fresh.dataset.commentary !== commentary) show(fresh);
  }
}

// Steps are queued, so that five quick presses of a key go five moves on.
let steps = Promise.resolve();

function step(findLink) {
  steps = steps.then(async () => {
    const link = findLink();
    if (!link?.href) return;
    show(await fetchFrame(link.search));
    history.replaceState(null, "", link.href);
  });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-step]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  step(() => (link.id ? document.getElementById(link.id) : link));
});

document.addEventListener("keydown", (event) => {
  const id = STEPS[event.key];
  if (!id || !document.getElementById(id) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  step(() => document.getElementById(id));
});

// A reload should come back to the present, not play the game from its start again.
if (new URLSearchParams(location.search).has("watch")) history.replaceState(null, "", location.pathname);
settle();
follow();
