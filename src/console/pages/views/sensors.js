// The sensors, those in trouble first.
import { canCommand, get, post } from "../lib/api.js";
import { h, name } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { ask } from "../parts/forms.js";
import { table } from "../parts/table.js";
import { aside, badge, button, card, copyable, empty, facts, heading, link } from "../parts/widgets.js";

/** Worst first. @type {Record<Sensor["health"], [Tone, string]>} */
const HEALTHS = {
  silent: ["bad", "silent"],
  "cut-off": ["warn", "cut off"],
  dropping: ["warn", "dropping packets"],
  unheard: ["warn", "not running"],
  well: ["good", "healthy"],
};

/** @param {Sensor} sensor */
export const healthOf = ({ health }) => badge(...HEALTHS[health]);

/** Such as "2 silent". @param {Sensor[]} sensors */
export function troublesOf(sensors) {
  const labels = troubled(sensors).map(({ health }) => HEALTHS[health][1]);
  return [...new Set(labels)].map((label) => `${labels.filter((other) => other === label).length} ${label}`);
}

/** @param {Sensor[]} sensors */
export const troubled = (sensors) =>
  Object.keys(HEALTHS).slice(0, -1).flatMap((health) => sensors.filter((sensor) => sensor.health === health));

/** @param {Way[]} ways */
export function howToStart(ways) {
  const local = ways.find(({ way }) => way === "local");
  return empty("No sensor has been heard yet",
    local && ["Start one on this machine:", copyable(`fogbell watch -i eth0 --state ${local.place}`)],
    "Or look at a capture instead:", copyable("fogbell console FILE.pcap"),
    ways.map(({ problem }) => problem && aside(problem)));
}

/** @param {Sensor} sensor */
function forgetButton(sensor) {
  return button("Forget", () => ask({ title: ["Forget ", name(sensor.name), "?"], verb: "Forget", isGrave: true },
    h("p", "", "Do this for a sensor that is gone for good. Its incidents stay, and it returns to the list if it is heard again."),
    () => post("sensors/forget", { sensor: sensor.name })), "small");
}

/** @param {Sensor} sensor */
function stateOf(sensor) {
  const refusal = sensor.refusals.at(-1);
  return [healthOf(sensor), refusal && aside("Refused a command ", ago(refusal.timestamp), `: ${refusal.reason}`)];
}

/** @param {Sensor[]} sensors */
function sensorTable(sensors) {
  return table([...troubled(sensors), ...sensors.filter(({ health }) => health === "well")], [
    ["Sensor", (sensor) => link(hrefOf("incidents", { sensor: sensor.name }), name(sensor.name))],
    ["Health", stateOf],
    ["Heard", ({ heard }) => ago(heard)],
    ["Blocking", ({ enforcer, paused }) => (paused ? badge("warn", "paused") : (enforcer ?? h("span", "quiet", "off")))],
    ["Version", ({ version }) => version],
    ["Packets or records", ({ packets }) => count(packets ?? 0), "end"],
    ["Dropped", ({ dropped, dropped_at: time }) => [count(dropped ?? 0), time && aside("last ", ago(time))], "end"],
    canCommand() && ["", (sensor) => ["silent", "unheard"].includes(sensor.health) && forgetButton(sensor), "end"],
  ], (sensor) => sensor.name);
}

/** @param {{sensors: Sensor[], ways: Way[], console_key: string | null}} fleet */
function draw({ sensors, ways, console_key: key }) {
  return [
    sensors.length ? card({ title: counted(sensors.length, "sensor") }, sensorTable(sensors)) : card({}, howToStart(ways)),
    card({ title: "How the console hears them" }, facts([
      ...ways.map(({ way, place, problem }) => /** @type {[string, Child]} */ (
        [way === "local" ? "This machine" : "Broker", [h("code", "", place), aside(problem)]])),
      ["Console key", key && [copyable(key), aside("A sensor in the fleet obeys this console if that is its console_key.")]],
    ])),
  ];
}

export const sensorsPage = () => [heading("Sensors", ""), live(() => get("sensors"), draw)];
