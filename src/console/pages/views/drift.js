// Whether each sensor's traffic is still like what its models were trained on.
import { h, name } from "../lib/dom.js";
import { count, counted, figure } from "../lib/format.js";
import { table } from "../parts/table.js";
import { aside, badge, card } from "../parts/widgets.js";

const SENSORS_SHOWN = 5;
const COLUMNS_SHOWN = 3;

/** @param {RunningModel} model */
const hasDrifted = ({ drift }) => drift?.state === "drifted";

/** @param {RunningModel} model */
function driftOf(model) {
  const columns = model.drift?.columns.slice(0, COLUMNS_SHOWN).map((column) => `${column.name} ${figure(column.distance)}`);
  return hasDrifted(model) ? [badge("warn", "drifted"), aside(columns?.join(", "))]
    : badge(model.drift?.state === "steady" ? "good" : "plain", model.drift?.state);
}

/** Its table is made when it is first unfolded. @param {SensorModels} sensor */
function sensorLine({ name: sensor, models }) {
  const drifted = models.filter(hasDrifted).length;
  const isSteady = models.some(({ drift }) => drift?.state === "steady");
  const details = h("details", { "data-key": sensor }, h("summary", "", name(sensor), " ",
    drifted ? badge("warn", `${drifted} of ${counted(models.length, "model")} drifted`) : isSteady ? badge("good", "steady") : badge("plain", "too few rows")));
  details.addEventListener("toggle", () => details.append(table(models, [
    ["Reads", ({ rows, vertical }) => [rows, vertical && aside("for ", name(vertical))]],
    ["Recipe", ({ recipe, digest }) => [h("code", "", recipe), aside(digest?.slice(0, 12))]],
    ["Drift", driftOf],
    ["Rows scored", ({ scored }) => count(scored), "end"],
  ])), { once: true });
  return details;
}

/** @param {SensorModels[]} sensors */
export function driftCard(sensors) {
  const drifted = sensors.filter(({ models }) => models.some(hasDrifted));
  const all = [...drifted, ...sensors.filter((sensor) => sensor.models.length && !drifted.includes(sensor))];
  const rest = all.slice(SENSORS_SHOWN);
  return all.length > 0 && card({ title: "Drift", corner: aside(`${count(drifted.length)} of ${count(all.length)} drifted`) },
    h("div", "stack tight",
      aside("A model has drifted when the traffic that it scores is no longer like what it was trained on. Its verdicts then deserve a closer look."),
      all.slice(0, SENSORS_SHOWN).map(sensorLine),
      rest.length > 0 && h("details", "", h("summary", "", `${count(rest.length)} more`), h("div", "stack tight", rest.map(sensorLine)))));
}
