// Moments, in the reader's time zone and by the console's clock.
import { h } from "./dom.js";
import { duration } from "./format.js";

const WEEK = 7 * 86400;
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const WHOLE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
let skew = 0;

/** In seconds since 1970, from a time as EVE writes it. @param {string} time */
export const secondsOf = (time) => Date.parse(time.replace(/([+-]\d\d)(\d\d)$/, "$1:$2")) / 1000;

/** @param {string} now */
export function setClock(now) {
  const difference = secondsOf(now) - Date.now() / 1000;
  skew = Math.abs(difference) > 2 ? difference : 0;
}

/** @param {HTMLTimeElement} element */
function tell(element) {
  const age = Date.now() / 1000 + skew - secondsOf(element.dateTime);
  const text =
    element.className === "left" ? (age < 0 ? `${duration(-age)} left` : "ended")
    : Math.abs(age) > WEEK ? DATE.format(secondsOf(element.dateTime) * 1000)
    : Math.abs(age) < 5 ? "just now"
    : age > 0 ? `${duration(age)} ago` : `in ${duration(-age)}`;
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/** @param {string | null} [time] */
export const exactly = (time) => (time && isFinite(secondsOf(time)) ? WHOLE.format(secondsOf(time) * 1000) : "");

/** @param {string} manner @param {string | null} [time] */
function ticking(manner, time) {
  if (!exactly(time)) {
    return "–";
  }
  const element = h("time", { class: manner, datetime: time, title: exactly(time) });
  tell(element);
  return element;
}

/** "5 min ago", which stays true. @param {string | null} [time] */
export const ago = (time) => ticking("ago", time);
/** @param {string} time */
export const left = (time) => ticking("left", time);

setInterval(() => document.querySelectorAll("time").forEach(tell), 1000);
