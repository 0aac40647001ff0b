// Shortcuts: "/" to search, "j" and "k" to move through incidents, and "a" to acknowledge one.

/** @param {number} by */
function move(by) {
  const rows = [...document.querySelectorAll(".incident")];
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(place + by, 0)]?.querySelector("a")?.focus();
}

function acknowledge() {
  const scope = document.activeElement?.closest(".incident") ?? document.querySelector(".verdict");
  /** @type {HTMLElement | null | undefined} */ (scope?.querySelector(".acknowledge"))?.click();
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => document.querySelector("main")?.querySelector("input")?.focus(),
  j: () => move(1),
  k: () => move(-1),
  a: acknowledge,
};

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const isTyping = document.activeElement?.closest("input, select, dialog");
  if (event.key === "Escape" && document.activeElement?.matches("[type=search]")) {
    event.preventDefault(); // It leaves the box, where the browser would empty it.
    document.querySelector("main")?.focus();
  } else if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey && event.key in SHORTCUTS) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
}
