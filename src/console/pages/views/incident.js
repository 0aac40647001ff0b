// One incident: what happened, why it was raised, and what has been done about it.
import { canCommand, get, session } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { bytes, count, counted, duration, percent } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf } from "../lib/route.js";
import { ago, exactly, left, secondsOf } from "../lib/time.js";
import { badgesOf, severityOf, titleOf } from "../parts/incident_list.js";
import { askToBlock, blockState, outcomeOf, releaseButton } from "../parts/orders.js";
import { aside, button, card, facts, heading, lines, link, notice } from "../parts/widgets.js";
import { evidenceCards } from "./evidence.js";
import { lastList } from "./incidents.js";
import { verdictBar } from "./verdict.js";

/** @param {string[]} addresses @param {(address: string) => string} hrefFor */
function addressList(addresses, hrefFor, total = 0) {
  return addresses.length > 0 && [
    addresses.map((address) => h("div", "", link(hrefFor(address), name(address)))),
    total > addresses.length && aside(`and about ${count(total - addresses.length)} more`),
  ];
}

/** @param {WholeIncident} incident */
function factsCard(incident) {
  const { sensor, device, first, last, group, flows, confidence } = incident;
  const atSensor = (/** @type {string} */ address) => hrefOf("incidents", { sensor, address });
  const lasted = secondsOf(last ?? "") - secondsOf(first ?? "");
  return card({ title: "Facts" }, facts([
    ["Attacker", addressList(incident.attackers, group ? (attacker) => hrefOf("incidents", { attacker }) : atSensor, incident.attacker_count)],
    ["Victim", addressList(incident.victims, atSensor, incident.victim_count)],
    ["Service", incident.proto && joined([incident.proto, incident.dest_port && `port ${incident.dest_port}`], " ")],
    ["Device", device && [link(hrefOf("devices", { sensor, q: device.mac ?? device.ip }), name(device.name ?? device.ip)),
      aside(name(device.vendor)), aside(device.mac)]],
    [session.capture ? "Capture" : "Sensor", incident.kind !== "broker-outage" && joined([link(hrefOf("incidents", { sensor }), name(sensor)), incident.in_iface])],
    ["Vertical", incident.vertical],
    ["Began", exactly(first)],
    ["Lasted", incident.state === "open" ? "It goes on" : incident.interrupted ? "Until the sensor was cut off" : lasted >= 0 && duration(lasted)],
    ["Traffic", flows !== undefined && [counted(flows, "flow"), aside(`${counted(incident.packets ?? 0, "packet")}, ${bytes(incident.bytes)}`),
      incident.state === "open" && aside("when it was raised")]],
    ["Confidence", confidence !== undefined && percent(confidence, 0)],
  ]));
}

/** What the sensor decided when it raised the incident. @param {Incident} incident */
function decisionOf({ block }) {
  const done = block?.action === "limit" ? "limited" : "dropped";
  const what = !block?.traffic ? "The sensor did not block this."
    : `The sensor ${block.enforced ? done : `would have ${done}`} ${block.traffic} for ${duration(block.seconds ?? 0)}.`;
  return h("div", "", h("p", "", what), block?.reason && h("p", "quiet small sentence", block.reason));
}

/** @param {WholeIncident} incident */
function blockCard(incident) {
  const { attackers: [address], sensor, number, blocks } = incident;
  const isAddress = address && !/^(\w\w:){5}\w\w$/.test(address);
  const corner = canCommand() && isAddress && button("Block…", () => askToBlock({ address, sensor, incident: number }), "small");
  return !session.capture && address && card({ title: "Block", corner }, decisionOf(incident),
    blocks.length > 0 && lines(blocks.map((block) => [
      h("div", "", blockState(block), " ", left(block.ends), aside(joined([block.traffic, block.reason]))),
      canCommand() && releaseButton(block, number),
    ])));
}

/** @param {Action[]} history */
function historyCard(history) {
  return history.length > 0 && card({ title: "History" }, lines(history.map((action) => [
    h("div", "", h("strong", "", name(action.user)), " ", action.detail, " ", outcomeOf(action)),
    aside(ago(action.time)),
  ])));
}

/** @param {WholeIncident} incident */
function draw(incident) {
  const { group } = incident;
  return [
    heading(titleOf(incident), h("span", "row", severityOf(incident), badgesOf(incident), ago(incident.first))),
    verdictBar(incident),
    group && notice("info", `This attacker has raised ${counted(group.incidents, "incident")} at ${counted(group.sensors, "sensor")}. `,
      link(hrefOf("incidents", { attacker: group.attacker }), "See the group")),
    h("div", "split", h("div", "stack", evidenceCards(incident)),
      h("div", "stack", factsCard(incident), blockCard(incident), historyCard(incident.history))),
  ];
}

/** @param {string} number */
export function incidentPage(number) {
  return [h("div", "", link(lastList(), "← Incidents")), live(() => get(`incidents/${Number(number)}`), draw)];
}
