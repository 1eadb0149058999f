// What any page can ask for with a data attribute.
import { html, persist, sleep } from "./api.js";

const REFRESH_SECONDS = 3;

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
    for (const part of liveParts()) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) replace(part, fresh);
    }
  }
}

refreshLiveParts();
