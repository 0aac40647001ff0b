// An incident in a line or two.
import { isAnalyst, post } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { hrefOf } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { labelOf } from "./kinds.js";
import { badge, button } from "./widgets.js";

/** @type {Record<Incident["severity"], [Tone, string]>} */
const SEVERITIES = { 1: ["bad", "High"], 2: ["warn", "Medium"], 3: ["plain", "Low"] };
const MOST_AT_ONCE = 1000;

/** Only what still waits is coloured. @param {Incident} incident */
export function severityOf({ severity, waiting }) {
  const [tone, label] = SEVERITIES[severity];
  return badge(waiting ? tone : "plain", label);
}

/** @param {Incident} incident @param {string[]} addresses */
function party({ device }, addresses, total = addresses.length) {
  if (total > 1) {
    return `${count(total)} addresses`;
  }
  return device?.name && device.ip === addresses[0] ? [name(device.name), ` (${device.ip})`] : addresses[0];
}

/** @param {Incident} incident @returns {Child} */
export function titleOf(incident) {
  const { attackers, victims, dest_port: port } = incident;
  return [
    h("strong", "", name(labelOf(incident.kind))),
    attackers.length ? [" from ", party(incident, attackers, incident.attacker_count)]
      : incident.kind !== "broker-outage" && [" ", name(incident.sensor)],
    victims.length > 0 && !incident.folded?.length && [" on ", party(incident, victims, incident.victim_count), port ? ` port\u00a0${port}` : ""],
  ];
}

/** @param {Incident} incident */
export function badgesOf({ state, block, mark, marked_kind: kind }) {
  return [
    state === "open" && badge("bad", "ongoing"),
    block?.enforced && mark !== "false" && badge("good", block.action === "limit" ? "limited" : "blocked"),
    mark && badge("plain", mark === "false" ? "false alarm" : mark === "true" ? "confirmed" : `really ${kind}`),
  ];
}

/** Each with those that are folded into it. @param {Incident[]} incidents */
export function acknowledge(incidents) {
  const numbers = incidents.flatMap(({ number, folded = [] }) => [number, ...folded]);
  return post("incidents/acknowledge", { incidents: numbers.slice(0, MOST_AT_ONCE) });
}

/** @param {Incident} incident */
function line(incident) {
  const { group, number, acknowledged_by: who } = incident;
  const size = 1 + (incident.folded?.length ?? 0);
  const href = size > 1 ? hrefOf("incidents", { attacker: group?.attacker, kind: incident.kind }) : hrefOf(`incidents/${number}`);
  return h("li", { class: "incident", "data-key": number },
    severityOf(incident),
    h("div", "what",
      h("a", { class: "title", href }, titleOf(incident)),
      h("p", "why quiet small", badgesOf(incident), group && badge("info", `seen by ${count(group.sensors)} sensors`),
        joined([size > 1 && `${count(size)} like this`, ...incident.reasons.slice(0, 2)]))),
    h("div", "where small", ago(incident.first), h("span", "quiet", name(incident.sensor))),
    h("div", "act quiet small", incident.waiting && isAnalyst()
      ? button("Acknowledge", () => acknowledge([incident]), "small acknowledge")
      : who && ["✓ ", name(who)]));
}

/** @param {Incident[]} incidents */
export const incidentList = (incidents) => h("ul", "flush", incidents.map(line));
