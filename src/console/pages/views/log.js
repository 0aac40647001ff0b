// Who did what.
import { get } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { hrefOf, route } from "../lib/route.js";
import { exactly } from "../lib/time.js";
import { chip } from "../parts/filters.js";
import { outcomeOf } from "../parts/orders.js";
import { table, timePager } from "../parts/table.js";
import { aside, card, empty, heading, link } from "../parts/widgets.js";

/** @param {{actions: Action[], next: number | null}} page */
function draw({ actions, next }) {
  return card({}, !actions.length ? empty("Nothing is logged") : table(actions, [
    ["When", ({ time }) => exactly(time), "fixed"],
    ["Who", ({ user, token, address }) => [link(hrefOf("log", { user }), name(user)), aside(joined([token && `token ${token}`, address]))]],
    ["What", ({ detail, incident }) => h("div", "sentence", incident ? link(hrefOf(`incidents/${incident}`), detail) : detail)],
    ["At the sensors", outcomeOf],
  ], ({ number }) => String(number)), timePager(next));
}

export const logPage = () => [heading("Log", "Every action, and who took it.", chip("user")), live(() => get("log", route().query), draw)];
