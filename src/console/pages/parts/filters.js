// The bar of filters above a list.  Its values are the address's query.
import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { hrefWith, route } from "../lib/route.js";
import { select } from "./forms.js";

const TYPING_PAUSE = 200;

/** @param {string} name @param {string} value */
function apply(name, value) {
  history.replaceState(null, "", hrefWith({ [name]: value, before: null, offset: null }));
  refresh();
}

/** @param {string} hint */
export function searchBox(hint) {
  const box = h("input", { type: "search", placeholder: hint, "aria-label": "Search", value: route().query.q, maxlength: 200 });
  let timer = 0;
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && apply("q", box.value), TYPING_PAUSE);
  };
  return box;
}

/**
 * It is left out when there is nothing to choose between.
 * @param {string} name @param {string} any The label for no choice. @param {(string | string[])[]} options
 */
export function choice(name, any, options, least = 1) {
  const chosen = route().query[name];
  const isUnlisted = chosen && !options.some((option) => [option].flat()[0] === chosen);
  const element = select(name, [["", any], ...options, ...(isUnlisted ? [chosen] : [])], chosen);
  element.ariaLabel = name;
  element.onchange = () => apply(name, element.value);
  return (Boolean(chosen) || options.length >= least) && element;
}

/** @param {Choices} choices */
export const sensorChoice = (choices) => choice("sensor", "All sensors", choices.sensors, 2);

/** A filter that a link has set, which can only be taken off. @param {string} name @param {(value: string) => string} [show] */
export function chip(name, show = String) {
  const value = route().query[name];
  const href = hrefWith({ [name]: null, before: null, offset: null });
  return value && h("a", { href, class: "button", title: "Remove this filter" }, `${name}: ${show(value)} ✕`);
}

/** @param {Child[]} controls */
export const filterBar = (...controls) => h("div", { class: "row filters", role: "search" }, controls);

/** Downloads all that the filters match. @param {string} list */
export async function exportCsv(list) {
  const query = Object.entries(route().query).filter(([key]) => key !== "before" && key !== "offset");
  const response = await fetch(`/api/${list}.csv?${new URLSearchParams(query)}`);
  if (!response.ok) {
    throw new Error((await response.json()).error);
  }
  // The mark at the start tells a spreadsheet that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", await response.blob()], { type: "text/csv" }));
  h("a", { href, download: `${list}.csv` }).click();
  URL.revokeObjectURL(href);
}
