// A candidate beside the models that it would replace, and its promotion.
import { canCommand, get } from "../lib/api.js";
import { h, name } from "../lib/dom.js";
import { count, counted, percent } from "../lib/format.js";
import { ago } from "../lib/time.js";
import { ask, field, select } from "../parts/forms.js";
import { labelOf } from "../parts/kinds.js";
import { order } from "../parts/orders.js";
import { table } from "../parts/table.js";
import { aside, badge, bullets, button, card, notice } from "../parts/widgets.js";

/** @param {SensorModels[]} sensors */
function sensorPicker(sensors) {
  const boxes = sensors.map((sensor) => h("input", { type: "checkbox", name: "sensor", value: sensor.name, checked: sensors.length === 1 }));
  const all = h("input", { type: "checkbox" });
  all.onchange = () => boxes.forEach((box) => (box.checked = all.checked));
  return h("fieldset", { class: "choices", "aria-label": "Sensors" },
    sensors.length > 1 && h("label", "", all, " ", h("strong", "", "All sensors")),
    boxes.map((box) => h("label", "", box, " ", name(box.value))));
}

/** @param {Candidate} candidate @param {SensorModels[]} sensors */
async function askToPromote({ number, report: { warnings } }, sensors) {
  /** @type {Choices} */
  const { verticals } = await get("choices");
  const isGrave = warnings.length > 0;
  return ask({ title: `Promote candidate ${number}`, verb: isGrave ? "Promote anyway" : "Promote", isGrave }, [
    isGrave && notice("warn", bullets(warnings)),
    h("p", "", "The sensors that you choose swap it in without a pause. One click rolls it back."),
    sensorPicker(sensors),
    verticals.length > 0 && field("For", select("vertical", [["", "All traffic"], ...verticals])),
  ], ({ vertical }, all) =>
    order("models/promote", { candidate: number, sensors: all.getAll("sensor"), vertical: vertical || undefined, despite_warnings: isGrave }));
}

/** @param {number} change @param {string} size */
const changeOf = (change, size) => (change ? badge(change > 0 ? "good" : "warn", `${change > 0 ? "▲" : "▼"} ${size}`) : h("span", "quiet", "same"));

/** @param {Candidate["report"]} report */
function comparison({ marks, reference }) {
  const ofMarks = (/** @type {number} */ right) => `${count(right)} of ${count(marks.count)}`;
  const rows = [
    [h("strong", "", "Your marks"), ofMarks(marks.current), ofMarks(marks.candidate),
      changeOf(marks.candidate - marks.current, count(Math.abs(marks.candidate - marks.current)))],
    ...reference.kinds.map(({ kind, rows: size, current, candidate }) => {
      const points = Math.round(10000 * (candidate - current)) / 100;
      return [[kind === "benign" ? "Benign traffic" : labelOf(kind), h("span", "quiet small", ` · ${counted(size, "row")}`)],
        percent(current, 2), percent(candidate, 2), changeOf(points, `${Math.abs(points).toFixed(2)} points`)];
    }),
  ];
  return table(rows, [
    ["Judged rightly", (row) => row[0]],
    ["Current", (row) => row[1], "end"],
    ["Candidate", (row) => [h("strong", "", row[2])], "end"],
    ["Change", (row) => row[3], "end"],
  ]);
}

/** @param {Candidate["report"]} report */
function judgement({ changed, warnings }) {
  return warnings.length ? notice("warn", h("strong", "", "Look before you promote it."), bullets(warnings))
    : changed ? notice("good", "It loses nothing of note on the reference set.")
    : notice("info", "It is the same as the current models: the marks gave it nothing to learn.");
}

/** @param {Candidate} candidate @param {SensorModels[]} sensors */
export function candidateCard(candidate, sensors) {
  const { number, report, base } = candidate;
  const { skipped } = report.marks;
  const element = card({
    title: [`Candidate ${number} `, h("span", "quiet small", "by ", name(candidate.made_by), ", ", ago(candidate.made))],
    corner: canCommand() && report.changed && sensors.length > 0 && button("Promote…", () => askToPromote(candidate, sensors)),
  },
  h("div", "", judgement(report)),
  comparison(report),
  h("div", "small",
    aside(`“Current” is ${base ? `candidate ${base}` : "the original models"}. Below your marks is the reference set (${report.reference.name}), none of whose rows the candidate was fitted to.`),
    skipped.length > 0 && h("details", "", h("summary", "", `${counted(skipped.length, "mark")} could not be used`),
      bullets([...new Set(skipped.map(({ reason }) => reason))]))));
  element.dataset.key = candidate.name;
  return element;
}
