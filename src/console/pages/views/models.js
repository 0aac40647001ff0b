// The loop from marks to models: what runs where, and what could run instead.
import { canCommand, get, isAnalyst, post, session } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { count, counted, percent } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf } from "../lib/route.js";
import { order } from "../parts/orders.js";
import { table } from "../parts/table.js";
import { aside, badge, button, card, empty, heading, link, toast } from "../parts/widgets.js";
import { candidateCard } from "./candidate.js";
import { driftCard } from "./drift.js";

const NAMES_SHOWN = 6;

/** @typedef {{set?: string, vertical?: string, sensors: SensorModels[]}} Deployment */

/** Sensors that run the same set of models for the same traffic. @param {SensorModels[]} sensors */
function deploymentsOf(sensors) {
  /** @type {Map<string, Deployment>} */
  const found = new Map();
  for (const sensor of sensors) {
    const latest = new Map([[undefined, undefined], ...sensor.installed.map((one) => /** @type {const} */ ([one.vertical, one.name]))]);
    for (const [vertical, set] of latest) {
      const key = JSON.stringify([vertical, set]);
      const deployment = found.get(key) ?? { set, vertical, sensors: [] };
      found.set(key, deployment).get(key)?.sensors.push(sensor);
    }
  }
  return [...found.values()].sort((a, b) => b.sensors.length - a.sensors.length);
}

/** @param {Deployment} deployment @param {Models} models */
function scoresOf({ set }, { original, candidates }) {
  const own = candidates.find((candidate) => candidate.name === set);
  const kinds = (set ? own?.report.reference : original)?.kinds;
  if (!kinds?.length) {
    return aside("Not scored");
  }
  /** @param {Score[]} scores */
  const right = (scores) => scores.reduce((sum, one) => sum + one.rows * (own ? one.candidate : one.current), 0) /
    (scores.reduce((sum, one) => sum + one.rows, 0) || 1);
  return [`${percent(right(kinds.filter(({ kind }) => kind !== "benign")))} of attack rows judged rightly`,
    aside(`${percent(1 - right(kinds.filter(({ kind }) => kind === "benign")), 2)} of benign rows taken for attacks`)];
}

/** @param {Deployment} deployment */
function whereOf({ sensors }) {
  const names = sensors.map((sensor) => name(sensor.name));
  return names.length <= NAMES_SHOWN ? joined(names, ", ")
    : h("details", "", h("summary", "", counted(names.length, "sensor")), aside(joined(names, ", ")));
}

/** @param {Deployment} deployment */
function changeOf({ set, vertical, sensors }) {
  const settled = sensors.filter(({ pending }) => !pending.length).map((sensor) => sensor.name);
  const changing = sensors.length - settled.length;
  return h("div", "row", changing > 0 && badge("warn", `${changing} changing`),
    canCommand() && set && settled.length > 0 && button("Roll back", () => order("models/rollback", { sensors: settled, vertical }), "small"));
}

/** @param {Models} models */
function runningCard(models) {
  const { sensors } = models;
  return card({ title: "What runs where" }, !sensors.length ? empty("No sensor has been heard yet") : table(deploymentsOf(sensors), [
    ["Models", ({ set, vertical }) => [h("div", "sentence", h("strong", "", set ?? "The original models")), vertical && aside("for ", name(vertical))]],
    [session.capture ? "Capture" : "Sensors", whereOf],
    ["On the reference set", (deployment) => scoresOf(deployment, models)],
    ["", changeOf, "end"],
  ], ({ set, vertical }) => `${set} ${vertical}`));
}

async function retrain() {
  /** @type {Candidate} */
  const { name: made } = await post("models/retrain");
  toast("good", `${made} is ready to compare.`);
}

/** @param {Models} models */
function draw(models) {
  const { marks, candidates: [newest, ...older], sensors } = models;
  const total = marks.true + marks.false + marks.other;
  const summary = total > 0 && `${counted(total, "mark")} to learn from: ${count(marks.false)} false, ${count(marks.true)} true, ${count(marks.other)} of another kind.`;
  return [
    heading("Models", summary, isAnalyst() && total > 0 && button("Retrain", retrain, "primary")),
    runningCard(models),
    newest ? candidateCard(newest, sensors) : card({}, empty("No candidate yet", total
      ? "Retraining builds one from the marks, and shows it beside the current models. Nothing changes until it is promoted."
      : ["Mark some ", link(hrefOf("incidents"), "incidents"), " as real or false. Retraining then builds models that agree with you."])),
    older.length > 0 && h("details", "", h("summary", "", "Earlier candidates"), h("div", "stack", older.map((one) => candidateCard(one, sensors)))),
    driftCard(sensors),
  ];
}

export const modelsPage = () => live(() => get("models"), draw);
