// What needs attention now, and how the last while has gone.
import { get, session } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf, route } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { choice } from "../parts/filters.js";
import { incidentList } from "../parts/incident_list.js";
import { colourOf, labelOf } from "../parts/kinds.js";
import { timeline } from "../parts/timeline.js";
import { aside, card, empty, heading, lines, link, meter } from "../parts/widgets.js";
import { healthOf, howToStart, troubled, troublesOf } from "./sensors.js";

const SPANS = [["1h", "Last hour"], ["7d", "Last 7 days"], ["30d", "Last 30 days"], ["all", "All time"]];
const MOST_SENSORS = 5;
const MOST_SHARES = 10;

/** @param {string} label @param {string} href @param {Tone} tone @param {string} value @param {Child} note */
const tile = (label, href, tone, value, note) =>
  h("a", { href, class: `tile ${tone}` }, h("span", "", label), h("strong", "", value), aside(note));

/** @param {Overview} overview */
function tiles({ waiting, grave, sensors, blocks, failed_blocks: failed, devices, span }) {
  const having = (/** @type {Sensor["health"]} */ health) => sensors.filter((sensor) => sensor.health === health).length;
  const troubles = troublesOf(sensors);
  const total = span.kinds.reduce((sum, kind) => sum + kind.incidents, 0);
  const period = SPANS.find(([value]) => value === route().query.span)?.[1] ?? "Last 24 hours";
  return h("div", "tiles",
    tile("Need attention", hrefOf("incidents", { status: "waiting" }), grave ? "bad" : waiting ? "warn" : "plain", count(waiting),
      waiting ? `${count(grave)} of high severity` : "nothing waits"),
    tile("Incidents", hrefOf("incidents", { from: session.capture ? null : span.from }), "plain", count(total),
      session.capture ? "in the capture" : period.toLowerCase()),
    session.capture ? [
      tile("Kinds of attack", hrefOf("incidents"), "plain", count(span.kinds.length), "among them"),
      tile("Devices", hrefOf("devices"), "plain", count(devices), "on the local network"),
    ] : [
      tile("Healthy sensors", hrefOf("sensors"), having("silent") ? "bad" : having("well") < Math.max(sensors.length, 1) ? "warn" : "plain",
        `${having("well")} of ${sensors.length}`,
        troubles.length ? joined(troubles) : sensors.length ? `watching ${counted(devices, "device")}` : "none heard yet"),
      tile("Blocks in force", hrefOf("blocks"), failed ? "bad" : "plain", count(blocks), failed ? `${count(failed)} failed` : "each ends by itself"),
    ]);
}

/** @param {Overview} overview */
function attention({ attention: incidents, waiting, incidents: total, sensors, ways }) {
  const nothing = session.capture && !total ? empty("No attack was found", "The devices in the capture are under ", link(hrefOf("devices"), "Devices"), ".")
    : !sensors.length ? howToStart(ways)
    : empty("Nothing needs attention", total ? "Every incident has been dealt with." : "No incident has been raised. One appears here as it happens.");
  const corner = waiting > 0 && link(hrefOf("incidents", { status: "waiting" }), `See all ${count(waiting)}`);
  return card({ title: "Needs attention now", corner }, incidents.length ? incidentList(incidents) : nothing);
}

/** @param {Sensor[]} sensors */
function sensorsInTrouble(sensors) {
  const found = troubled(sensors);
  const corner = found.length > MOST_SENSORS && link(hrefOf("sensors"), `See all ${found.length}`);
  return !session.capture && found.length > 0 && card({ title: "Sensors in trouble", corner },
    lines(found.slice(0, MOST_SENSORS).map((sensor) => [link(hrefOf("sensors"), name(sensor.name)), healthOf(sensor)])));
}

/** @param {Group[]} groups */
function groupsCard(groups) {
  return groups.length > 0 && card({ title: "Attackers seen by many sensors" }, lines(groups.map((group) => [
    link(hrefOf("incidents", { attacker: group.attacker }), group.attacker),
    aside(`${counted(group.sensors, "sensor")} · `, ago(group.last)),
  ])));
}

/** @param {"kind" | "vertical"} filter @param {Share[]} shares @param {string} from */
function sharesCard(filter, shares, from) {
  const isKind = filter === "kind";
  return shares.some((share) => share.name) && card({ title: `By ${filter}` }, h("ul", "shares",
    shares.slice(0, MOST_SHARES).map(({ name: value, incidents }) => h("li", "",
      value ? link(hrefOf("incidents", { [filter]: value, from }), name(isKind ? labelOf(value) : value)) : h("span", "quiet", "none"),
      meter(incidents / shares[0].incidents, isKind ? colourOf(value ?? "") : ""),
      h("span", "", count(incidents))))));
}

/** @param {Overview} overview */
function draw(overview) {
  const { span } = overview;
  const quiet = empty("No incidents in this time", "Choose a longer one to see older incidents.");
  const main = [
    attention(overview),
    overview.incidents > 0 && card({ title: "Incidents over time" }, span.bars.length ? timeline(span) : quiet),
    sharesCard("vertical", span.verticals, span.from),
  ];
  const side = [sensorsInTrouble(overview.sensors), groupsCard(span.groups), sharesCard("kind", span.kinds, span.from)];
  return [tiles(overview), side.some(Boolean) ? h("div", "split", h("div", "stack", main), h("div", "stack", side)) : main];
}

export function overviewPage() {
  return [
    heading("Overview", "", !session.capture && choice("span", "Last 24 hours", SPANS)),
    live(() => get("overview", session.capture ? { span: "all" } : route().query), draw),
  ];
}
