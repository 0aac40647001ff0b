// What is around every page: the navigation, who is logged in, and whether the console can be believed right now.
import { get, post, session } from "../lib/api.js";
import { fill, h, name } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf, route } from "../lib/route.js";
import { setClock } from "../lib/time.js";
import { aside, badge, brand, button, notice } from "./widgets.js";

const waiting = badge("plain", "");
const silent = badge("bad", "");
/** @type {Record<string, HTMLElement>} */
const COUNTERS = { incidents: waiting, sensors: silent };

/** @param {Status | null} status */
function alarms(status) {
  if (!status) {
    document.title = "No contact · fogbell";
    return notice("bad", h("strong", "", "The console does not answer. "), "What you see may be out of date. Still trying.");
  }
  setClock(status.now);
  fill(waiting, status.waiting > 0 && (status.waiting > 999 ? "999+" : status.waiting));
  fill(silent, status.silent > 0 && `${count(status.silent)} silent`);
  waiting.className = `badge ${status.grave ? "bad" : "warn"}`;
  document.title = `${status.waiting ? `(${count(status.waiting)}) ` : ""}fogbell`;
  const broken = status.ways.filter(({ way, problem }) => problem && way === "broker");
  return broken.map(({ problem }) => notice("bad", h("strong", "", "The broker is out of reach, so the fleet is not heard."),
    h("p", "sentence", problem)));
}

/** @param {Record<string, {title: string}>} pages @param {HTMLElement} main */
export function frame(pages, main) {
  const links = Object.entries(pages).map(([page, { title }]) => h("a", { href: hrefOf(page) }, title, COUNTERS[page]));
  const markCurrent = () => links.forEach((link) => (link.ariaCurrent = link.hash === hrefOf(route().page) ? "page" : null));
  addEventListener("hashchange", markCurrent);
  markCurrent();
  const status = live(() => get("status").catch(() => null), alarms);
  status.classList.add("alarms");
  const who = session.capture
    ? aside("Showing a capture. Nothing here is kept.")
    : [aside(name(session.user), ` · ${session.role}`), button("Log out", () => post("logout").then(() => location.reload()), "small")];
  return h("div", "shell",
    button("Skip to the page", () => main.focus(), "skip"),
    h("header", "side", brand(), h("nav", { "aria-label": "Main" }, links), h("div", "who", who)),
    h("div", "column", status, main));
}
