// Draws a section for each kind of data that the page holds.
/* global data, add, axis, bars, heatmap, lines, table */
"use strict";

const result = data.result;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function section(title) {
  const element = add(document.body, "section");
  add(element, "h2", "", title);
  return element;
}

function showAudit(parent, audit) {
  if (audit.seen_in_training != null) {
    const without = audit.unseen_accuracy == null ? "" : ` Without them, accuracy is ${audit.unseen_accuracy.toFixed(4)}.`;
    add(parent, "p", "", `${percent(audit.seen_in_training)} of the test rows also occur in training.${without}`);
  }
  const ceiling = audit.ceiling < 1
    ? `Identical rows with different labels cap accuracy at ${audit.ceiling.toFixed(4)}.`
    : "No identical rows differ in their label.";
  add(parent, "p", "", `${audit.repeated_rows.toLocaleString("en")} ${audit.repeated_rows === 1 ? "row repeats" : "rows repeat"} another. ${ceiling}`);
  for (const { column, of, accuracy } of audit.giveaways) {
    add(parent, "p", "warning", `Column “${column}” alone gives away ${of} (accuracy ${accuracy.toFixed(4)}).`);
  }
  for (const { column, reason } of audit.unfair_columns) {
    add(parent, "p", "warning", `Column “${column}” (${reason}) is used, so scores will not hold on other data.`);
  }
}

function showDrift(parent, { state, columns }) {
  if (!columns.length) {
    add(parent, "p", "", state === "steady" ? "None: the rows are like the training rows." : "Too few rows to tell.");
    return;
  }
  add(parent, "p", "warning", "The rows have left the training distribution, so scores from training will not hold on them.");
  const cards = add(parent, "div", "cards");
  const farthest = columns.slice(0, 20);
  bars(cards, "The columns that drifted most", "Total variation distance", farthest.map((one) => one.name),
    [{ data: farthest.map((one) => one.distance) }], { max: 1 });
  table(cards, "Drifted columns", [["Column"], ["Distance", 3]], columns.map((one) => [one.name, one.distance]), false);
}

function showSummary(cards, results) {
  /** @type {[title: string, decimals: number | undefined, value: (result: any) => any][]} */
  const columns = [
    [result.model ? "Model" : "Recipe", undefined, (r) => r.name], ["Accuracy", 4, (r) => r.accuracy],
    ["On unseen rows", 4, (r) => r.unseen_accuracy],
    ["Macro-F1", 4, (r) => r.macro_f1], ["MCC", 4, (r) => r.mcc], ["Log loss", 4, (r) => r.log_loss],
    ["Mean one-vs-rest", 4, (r) => r.one_vs_rest_accuracy], ["Binary accuracy", 4, (r) => r.binary?.accuracy],
    ["Detection rate", 4, (r) => r.binary?.detection_rate], ["False alarms", 4, (r) => r.binary?.false_alarm_rate],
    ["Fit (s)", 2, (r) => r.seconds?.fit], ["µs a row", 2, (r) => r.microseconds_per_row],
    ["Size (kB)", 0, (r) => r.bytes && Math.ceil(r.bytes / 1000)],
  ];
  const filled = columns.filter(([, , value]) => results.some((one) => value(one) != null));
  table(cards, "Scores", filled, results.map((one) => filled.map(([, , value]) => value(one))));
}

function showComparison(parent) {
  add(parent, "p", "", `${result.protocol}.`);
  const cards = add(parent, "div", "cards");
  showSummary(cards, result.results);
  const series = [["Accuracy", "accuracy"], ["Macro-F1", "macro_f1"], ["MCC", "mcc"]]
    .map(([label, key]) => ({ label, data: result.results.map((one) => one[key]) }));
  bars(cards, "Recipes side by side", "Score", result.results.map((one) => one.name), series, { max: 1 });
  if (result.differences.length) {
    table(cards, `Accuracy against ${result.differences[0].against}, with a 95% paired interval`,
      [["Recipe"], ["Difference", 4], ["From", 4], ["To", 4]],
      result.differences.map(({ name, difference, low, high }) => [name, difference, low, high]), false);
  }
}

function showFindings(cards, findings = []) {
  for (const finding of findings.filter((one) => one.names)) {
    bars(cards, finding.title, finding.measure, finding.names.slice(0, 30), [{ data: finding.values.slice(0, 30) }]);
  }
  const courses = findings.filter((one) => !one.names);
  for (const title of new Set(courses.map((one) => one.title))) {
    const series = courses.filter((one) => one.title === title)
      .map((one) => ({ label: one.measure, data: one.values.map((value, i) => [i + 1, value]) }));
    lines(cards, `${title}: convergence`, axis("Round", { min: 1, ticks: { precision: 0 } }), axis(series[0].label.split(" ").pop()), series);
  }
}

function showScores(cards, scores, curves) {
  const measures = [["Accuracy", "accuracy"], ["Precision", "precision"], ["Recall", "recall"], ["Specificity", "specificity"],
    ["False alarms", "false_alarm_rate"], ["F1", "f1"], ["MCC", "mcc"], ["AUC", "auc"], ["Log loss", "log_loss"]];
  const rows = [...scores.per_class.map((one) => [one.class, one]), ["(macro mean)", scores.macro],
    ["(weighted mean)", scores.weighted], ["(any attack)", scores.binary]].filter(([, one]) => one);
  table(cards, "Each class against the rest", [["Class"], ["Rows", 0], ...measures.map(([name]) => [name, 4])],
    rows.map(([name, one]) => [name, one.rows, ...measures.map(([, key]) => one[key])]));
  if (curves.length) {
    const unit = { min: 0, max: 1 };
    lines(cards, "ROC curves", axis("False-alarm rate", unit), axis("Recall", unit),
      curves.map((one) => ({ label: one.class, data: [[0, 0], ...one.points] })));
    lines(cards, "Precision-recall curves", axis("Recall", unit), axis("Precision", unit),
      curves.map((one) => ({ label: one.class, data: [[0, 0, one.points[0][2]], ...one.points].map((point) => point.slice(1)) })));
  }
  heatmap(cards, "Confusion matrix, shaded by share of the true class", scores.classes, ["Predicted", "True"], (row, column) => {
    const count = scores.confusion[row][column];
    return { shade: count / (scores.per_class[row].rows || 1), text: count.toLocaleString("en") };
  });
  table(cards, "Confusion counts", [["True \\ predicted"], ...scores.classes.map((name) => [name, 0])],
    scores.confusion.map((counts, row) => [scores.classes[row], ...counts]), scores.classes.length > 7);
}

// Only the first is open, and the others are drawn when opened, so that a grid of recipes loads at once.
function showContender(one, index) {
  const details = add(document.body, "details");
  add(details, "summary", "", one.name);
  const draw = () => {
    details.ontoggle = null;
    add(details, "p", "recipe", one.recipe ?? "Predictions made elsewhere.");
    const cards = add(details, "div", "cards");
    showScores(cards, one, data.curves[index]);
    showFindings(cards, one.findings);
    if (one.folds.length > 1) {
      table(cards, "Each fold", [["Repeat", 0], ["Fold", 0], ["Rows", 0], ["Accuracy", 4], ["Macro-F1", 4], ["MCC", 4]],
        one.folds.map((fold) => [fold.repeat, fold.fold, fold.rows, fold.accuracy, fold.macro_f1, fold.mcc]), false);
    }
  };
  details.open = index === 0;
  details.ontoggle = draw;
  if (details.open) {
    draw();
  }
}

function showModel(parent, model) {
  add(parent, "p", "recipe", model.recipe);
  add(parent, "p", "", `Fitted to ${model.rows.toLocaleString("en")} rows. It reads: ${model.features.join(", ")}.`);
  showFindings(add(parent, "div", "cards"), model.findings);
}

function showData(cards, classes, survey) {
  const { ranking, correlation } = survey ?? {};
  const counts = classes.map((one) => one.rows);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const uneven = Math.max(...counts) > 100 * Math.min(...counts);
  bars(cards, "Class distribution", uneven ? "Rows (logarithmic)" : "Rows", classes.map((one) => one.class), [{ data: counts }],
    uneven ? { type: "logarithmic", min: 0.5, ticks: { callback: (n) => (Math.log10(n) % 1 ? null : n.toLocaleString("en")) } } : {});
  table(cards, "Classes", [["Class"], ["Rows", 0], ["Share (%)", 2]], classes.map((one) => [one.class, one.rows, (100 * one.rows) / total]), false);
  if (ranking) {
    showFindings(cards, [ranking]);
    table(cards, "All features", [["Feature"], [ranking.measure, 4]], ranking.names.map((name, i) => [name, ranking.values[i]]), false);
  }
  if (correlation?.names.length > 1) {
    heatmap(cards, "Feature correlation", correlation.names, ["Pearson's r: blue above 0, orange below", ""], (row, column) => {
      const r = correlation.values[row][column];
      return { shade: r ?? 0, text: r?.toFixed(1).replace("-0.0", "0.0") ?? "" };
    });
  }
}

document.title = `fogbell ${data.command}: ${data.inputs.join(", ")}`;
add(document.body, "h1", "", document.title);
const provenance = [data.table?.dataset, `fogbell ${result.version}`, result.seed != null && `seed ${result.seed}`,
  result.input_hash && `input hash ${result.input_hash}`];
add(document.body, "p", "quiet", provenance.filter(Boolean).join(" · "));

if (result.results) {
  showComparison(section("Comparison"));
} else if (result.confusion) {
  const cards = add(section("Evaluation"), "div", "cards");
  showSummary(cards, [{ ...result, name: data.inputs[0], bytes: result.model.bytes, microseconds_per_row: (1e6 * result.seconds.predict) / result.rows }]);
  showScores(cards, result, data.curves);
}
if (result.audit) {
  showAudit(section("Audit"), result.audit);
}
if (result.drift) {
  showDrift(section("Drift"), result.drift);
}
result.results?.forEach(showContender);
if (result.recipe || result.model) {
  showModel(section(data.command === "select" ? "Selection" : "Model"), result.model ?? result);
}
if (data.table || result.per_class) {
  const cards = add(section("Data"), "div", "cards");
  showData(cards, data.table?.classes ?? result.per_class, data.survey);
  if (data.table) {
    table(cards, "Columns", [["Name"], ["Type"], ["Role, or why it is left out"], ["Missing", 0], ["Least", 2], ["Most", 2]],
      data.table.columns.map((one) => [one.name, one.type, one.role, one.missing, one.least, one.most]));
  }
}
