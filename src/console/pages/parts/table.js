// Tables, and the links between their pages.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { hrefWith, route } from "../lib/route.js";

const PAGE = 50;

/**
 * On a narrow screen, the rows of a table with many columns become lists.
 * @template Row
 * @param {Row[]} rows
 * @param {([title: string, cell: (row: Row) => Child, className?: string] | false)[]} given
 * @param {(row: Row) => string} [keyOf] Tells rows apart from one drawing to the next.
 */
export function table(rows, given, keyOf) {
  const columns = given.filter((column) => column !== false);
  const head = h("tr", "", columns.map(([title, , className]) => h("th", { class: className, scope: "col" }, title)));
  const body = rows.map((row) =>
    h("tr", { "data-key": keyOf?.(row) },
      columns.map(([title, cell, className]) => h("td", { class: className, "data-label": title }, h("div", "", cell(row))))));
  return h("div", "table flush", h("table", columns.length > 3 ? "stacks" : "", h("thead", "", head), h("tbody", "", body)));
}

/** @param {Child} summary @param {[string, string | false][]} links */
function pager(summary, links) {
  return h("nav", { class: "heading", "aria-label": "Pages" }, h("span", "quiet", summary),
    h("div", "row", links.map(([label, href]) => href && h("a", { href, class: "button" }, label))));
}

/** For a list that is paged by the query's 'key'. @param {number} total */
export function offsetPager(total, key = "offset") {
  const offset = Number(route().query[key] ?? 0);
  return (total > PAGE || offset > 0) && pager(
    `${count(Math.min(offset + 1, total))} to ${count(Math.min(offset + PAGE, total))} of ${count(total)}`,
    [["Previous", offset > 0 && hrefWith({ [key]: Math.max(offset - PAGE, 0) })],
      ["Next", offset + PAGE < total && hrefWith({ [key]: offset + PAGE })]]);
}

/** For a list that goes back in time. @param {number | null} next */
export function timePager(next) {
  const isPast = "before" in route().query;
  return (isPast || next !== null) && pager(isPast && "New entries do not appear on this page.",
    [["Newest", isPast && hrefWith({ before: null })], ["Older", next !== null && hrefWith({ before: next })]]);
}
