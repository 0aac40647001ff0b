// Why an incident was raised, and how to find its packets.
import { h, joined } from "../lib/dom.js";
import { bytes, count, figure } from "../lib/format.js";
import { exactly } from "../lib/time.js";
import { table } from "../parts/table.js";
import { aside, bullets, card, copyable, meter } from "../parts/widgets.js";

/** Zeek's names for how a connection went. */
const STATES = new Map([
  ["S0", "no answer"], ["S1", "open"], ["SF", "completed"], ["REJ", "refused"], ["RSTO", "reset by the client"],
  ["RSTR", "reset by the server"], ["RSTOS0", "abandoned"], ["OTH", "no handshake seen"],
]);

/** @param {WholeIncident} incident */
function reasonsCard({ reasons, evidence }) {
  const drivers = evidence?.drivers ?? [];
  const story = reasons.slice(0, reasons.length - drivers.length); // Each driver has its line after these.
  const weight = (/** @type {Driver} */ driver) => Math.max(driver.contribution ?? 0, 0);
  const most = Math.max(...drivers.map(weight)) || 1;
  return card({ title: "Why it was raised" }, h("div", "", bullets(story, "reasons")), drivers.length > 0 && table(drivers, [
    ["What drove the model's verdict", (driver) =>
      [h("div", "sentence", reasons[story.length + drivers.indexOf(driver)]), aside(h("code", "", driver.feature))]],
    ["Weight", (driver) => h("div", { title: figure(driver.contribution) }, meter(weight(driver) / most))],
  ]));
}

/** @param {string} [address] @param {number} [port] */
const endpoint = (address = "", port) => (!port ? address : address.includes(":") ? `[${address}]:${port}` : `${address}:${port}`);

/** @param {Sample[]} samples */
function sampleTable(samples) {
  return table(samples, [
    ["Start", ({ start }) => exactly(start).match(/\d\d:\d\d:\d\d/)?.[0], "fixed"],
    ["From", (flow) => endpoint(flow.src_ip, flow.src_port)],
    ["To", (flow) => endpoint(flow.dest_ip, flow.dest_port)],
    ["Outcome", ({ proto, state = "" }) => joined([proto, STATES.get(state) ?? state], ", ")],
    ["Packets", ({ packets }) => count(packets), "end"],
    ["Size", (flow) => bytes(flow.bytes), "end"],
  ]);
}

/** @param {WholeIncident} incident */
export function evidenceCards(incident) {
  const { samples, filter, record } = incident;
  return [
    reasonsCard(incident),
    samples.length > 0 && card({ title: "Sample flows" }, sampleTable(samples)),
    filter && card({ title: "Find its packets" }, h("div", "stack tight", copyable(filter), aside("A display filter for Wireshark or tshark."))),
    h("details", "small", h("summary", "", "The EVE record"), copyable(JSON.stringify(record))),
  ];
}
