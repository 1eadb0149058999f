// Keeps the desk up to date until the tournament ends.
const REFRESH_MS = 3000;

// A click is lost if its link is replaced between the press and the release.
let pressedAt = -Infinity;
document.addEventListener("pointerdown", () => (pressedAt = performance.now()));

async function refresh() {
  const desk = document.querySelector("#desk[data-live]");
  if (!desk) return;
  try {
    if (document.hidden) return;
    const response = await fetch(location.href);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("desk");
    document.getElementById("stale").hidden = Boolean(fresh);
    if (!fresh || fresh.isEqualNode(desk) || performance.now() - pressedAt < 1000) return;
    const focused = desk.contains(document.activeElement) && document.activeElement.href;
    desk.replaceWith(fresh);
    [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  } catch {
    document.getElementById("stale").hidden = false;
  } finally {
    setTimeout(refresh, REFRESH_MS);
  }
}

setTimeout(refresh, REFRESH_MS);
