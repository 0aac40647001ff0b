// Keeps parts of the page up to date, without getting in the way of whoever is using them.
import { ApiError, messageOf } from "./api.js";
import { fill, h } from "./dom.js";

const PAUSE = 2000;
const CONTROLS = "a, button, summary, select";

/** @type {Map<HTMLElement, (isUrgent: boolean) => Promise<void>>} */
const parts = new Map();
let isPressing = false;

/** @param {HTMLElement} box */
function isInUse(box) {
  const selection = getSelection();
  return isPressing || Boolean(selection && !selection.isCollapsed && box.contains(selection.anchorNode));
}

/** @param {Element} control */
const identityOf = (control) =>
  `${control.closest("[data-key]")?.getAttribute("data-key")} ${control.getAttribute("href") ?? control.textContent}`;

/** Keeps the focus, and what was unfolded. @param {HTMLElement} box @param {Child} content */
function redraw(box, content) {
  const controls = () => /** @type {HTMLElement[]} */ ([...box.querySelectorAll(CONTROLS)]);
  const before = controls();
  const place = before.findIndex((control) => control === document.activeElement);
  const unfolded = new Set([...box.querySelectorAll("details[open] > summary")].map(identityOf));
  fill(box, content);
  for (const summary of box.querySelectorAll("summary")) {
    summary.parentElement?.toggleAttribute("open", unfolded.has(identityOf(summary)));
  }
  if (place >= 0) {
    const same = controls().find((control) => identityOf(control) === identityOf(before[place]));
    (same ?? controls()[place])?.focus({ preventScroll: true });
  }
}

/**
 * An element that shows draw(await load()) for as long as it is in the page.
 * @template Data @param {() => Promise<Data>} load @param {(data: Data) => Child} draw
 */
export function live(load, draw) {
  const box = h("div", { class: "stack", "aria-busy": "true" });
  let shown = "";
  let newest = 0;
  let isLoading = false;
  /** @param {boolean} isUrgent */
  async function update(isUrgent) {
    if (isLoading && !isUrgent) {
      return;
    }
    const turn = ++newest;
    isLoading = true;
    try {
      const data = await load();
      const text = location.hash + JSON.stringify(data);
      if (turn === newest && text !== shown && (isUrgent || !isInUse(box))) {
        redraw(box, draw(data));
        shown = text;
      }
    } catch (error) {
      // While the console is away, what it last said is worth more than an error.  The frame tells of the outage.
      if (turn === newest && !(shown && error instanceof ApiError && !error.status)) {
        fill(box, h("p", { class: "notice bad", role: "alert" }, messageOf(error)));
        shown = "";
      }
    }
    if (turn === newest) {
      isLoading = false;
      box.removeAttribute("aria-busy");
    }
  }
  parts.set(box, update);
  update(true);
  return box;
}

/** @param {boolean} isUrgent Whether the user has just changed something. */
export function refresh(isUrgent = true) {
  for (const box of parts.keys()) {
    if (!box.isConnected) {
      parts.delete(box);
    }
  }
  return Promise.all([...parts.values()].map((update) => update(isUrgent)));
}

setInterval(refresh, PAUSE, false);
addEventListener("pointerdown", () => (isPressing = true));
addEventListener("pointerup", () => (isPressing = false));
addEventListener("pointercancel", () => (isPressing = false));
addEventListener("contextmenu", () => (isPressing = false));
