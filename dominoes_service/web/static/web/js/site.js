// What any page can ask for with a data attribute.
import { html, persist, sleep } from "./api.js";

const REFRESH_SECONDS = 3;
const LONGEST_PRESS_SECONDS = 1;

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const text = button.previousElementSibling;
  getSelection().selectAllChildren(text);
  // There is no clipboard over plain HTTP, and then the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A click is lost if its target is replaced between the press and the release, so redrawing waits for it.
let press = Promise.resolve();
export const handsOff = () => press;

document.addEventListener("pointerdown", () => {
  const click = new Promise((resolve) => document.addEventListener("click", resolve, { once: true }));
  press = Promise.race([click, sleep(LONGEST_PRESS_SECONDS)]).then(() => sleep(0));
});

// Replaces a part of the page, keeping the keyboard's place and how far its lists were scrolled.
export function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const offsets = [...part.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  part.replaceWith(fresh);
  fresh.querySelectorAll(".scroll").forEach((box, n) => (box.scrollLeft = offsets[n] ?? 0));
  if (!focused) return;
  const same = (control) => (focused.id ? control.id === focused.id : control.href && control.href === focused.href);
  [...fresh.querySelectorAll("a, [id]")].find(same)?.focus({ preventScroll: true });
}

async function refreshLiveParts() {
  const liveParts = () => document.querySelectorAll("[data-live]");
  while (liveParts().length) {
    await sleep(REFRESH_SECONDS);
    if (document.hidden) continue;
    const page = await persist(() => html(location.href));
    await handsOff();
    for (const part of liveParts()) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) replace(part, fresh);
    }
  }
}

refreshLiveParts();
