// Tables and plots, each in a card with a button that saves it.
/* global add */
/* exported axis, bars, heatmap, lines, table */
"use strict";

const PRINT_SCALE = 3; // Pixels to a point, so that a saved plot has about 300 dpi.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"]; // Okabe and Ito's.
const DASHES = [[], [7, 3], [2, 2]];

Object.assign(Chart.defaults, { animation: false, color: "#1c2530", devicePixelRatio: PRINT_SCALE, maintainAspectRatio: false });
Chart.register({
  id: "paper",
  beforeDraw({ ctx, width, height }) {
    ctx.fillStyle = "#fff";
    ctx.fillRect(0, 0, width, height);
  },
});

// 'save' is given a function that takes the Blob.
function card(parent, title, extension, wide, save) {
  const figure = add(parent, "figure", wide ? "wide" : "");
  const caption = add(figure, "figcaption");
  add(caption, "span", "", title);
  add(caption, "button", "", `Save ${extension.toUpperCase()}`).onclick = () =>
    save((blob) => {
      const download = `${title.toLowerCase().replace(/\W+/g, "-")}.${extension}`;
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download }).click();
    });
  return figure;
}

// An apostrophe keeps a spreadsheet from running a name as a formula.
function csvCell(value) {
  return typeof value === "string" ? `"${value.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (value ?? "");
}

// A column is [title, decimals], or [title] for text.
function table(parent, title, columns, rows, wide = true) {
  const csv = () => [columns.map(([name]) => name), ...rows].map((row) => row.map(csvCell).join(",") + "\r\n");
  const figure = card(parent, title, "csv", wide, (deliver) => deliver(new Blob(["\ufeff", ...csv()], { type: "text/csv" })));
  const element = add(add(figure, "div", "scroll"), "table");
  const head = add(element, "tr");
  columns.forEach(([name, decimals]) => add(head, "th", decimals === undefined ? "text" : "", name));
  for (const row of rows) {
    const line = add(element, "tr");
    columns.forEach(([, decimals], i) => {
      const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
      add(line, "td", decimals === undefined ? "text" : "", row[i]?.toLocaleString("en", digits) ?? "–");
    });
  }
}

function chart(parent, title, height, config) {
  const figure = card(parent, title, "png", false, (deliver) => canvas.toBlob(deliver));
  const box = add(figure, "div", "plot");
  box.style.height = `${height}px`;
  const canvas = add(box, "canvas");
  canvas.setAttribute("aria-label", title);
  new Chart(canvas, config);
}

const axis = (text, more) => ({ title: { display: true, text }, ...more });
const shorten = (name) => (name.length > 34 ? name.slice(0, 33) + "…" : name);

// A series is {label, data}.
function bars(parent, title, measure, names, series, scale = {}) {
  chart(parent, title, Math.max(200, 80 + names.length * (8 + 11 * series.length)), {
    type: "bar",
    data: { labels: names.map(shorten), datasets: series.map((one, i) => ({ ...one, backgroundColor: COLOURS[i] })) },
    options: {
      indexAxis: "y",
      plugins: { legend: { display: series.length > 1, position: "bottom" } },
      scales: { x: axis(measure, scale), y: { grid: { display: false }, ticks: { autoSkip: false } } },
    },
  });
}

// Here 'data' is a list of [x, y].
function lines(parent, title, x, y, series) {
  const datasets = series.map(({ label, data }, i) => ({
    label: shorten(label),
    data: data.map(([across, up]) => ({ x: across, y: up })),
    borderColor: COLOURS[i % COLOURS.length],
    borderDash: DASHES[Math.floor(i / COLOURS.length) % DASHES.length],
    borderWidth: 2,
    pointRadius: data.length > 1 ? 0 : 3,
    showLine: true,
    clip: 3,
  }));
  const legend = { position: "bottom", labels: { boxHeight: 0, boxWidth: 24 } };
  chart(parent, title, 380, { type: "scatter", data: { datasets }, options: { plugins: { legend }, scales: { x, y } } });
}

// 'cell(row, column)' gives {shade, text}, where the shade runs from -1 (orange) to 1 (blue).
function heatmap(parent, title, names, [across, down], cell) {
  const side = Math.max(4, Math.min(64, Math.floor(920 / names.length)));
  const figure = card(parent, title, "png", names.length > 7, (deliver) => canvas.toBlob(deliver));
  const canvas = add(figure, "canvas", "heatmap");
  const pen = canvas.getContext("2d");
  const font = (size) => (pen.font = `${size}px system-ui, sans-serif`);
  const labels = names.map(shorten);
  font(Math.min(12, side));
  const margin = 34 + Math.max(...labels.map((name) => pen.measureText(name).width));
  const grid = side * names.length;
  canvas.width = canvas.height = (margin + grid + 2) * PRINT_SCALE;
  canvas.style.width = `${margin + grid + 2}px`;
  pen.scale(PRINT_SCALE, PRINT_SCALE);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.textBaseline = "middle";
  const write = (text, x, y, align, turned, colour = "#1c2530") => {
    pen.save();
    Object.assign(pen, { textAlign: align, fillStyle: colour });
    pen.translate(x, y);
    pen.rotate(turned ? -Math.PI / 2 : 0);
    pen.fillText(text, 0, 0);
    pen.restore();
  };
  labels.forEach((name, row) => {
    font(Math.min(12, side));
    write(name, margin - 6, (row + 0.5) * side, "right", false);
    write(name, margin + (row + 0.5) * side, grid + 6, "right", true);
    font(Math.min(12, side / 2.7));
    labels.forEach((_, column) => {
      const { shade, text } = cell(row, column);
      pen.fillStyle = `rgba(${shade < 0 ? "213, 94, 0" : "0, 92, 160"}, ${0.03 + 0.97 * Math.abs(shade)})`;
      pen.fillRect(margin + column * side, row * side, side - 1, side - 1);
      const colour = Math.abs(shade) > 0.6 ? "#fff" : "#1c2530";
      write(side >= 20 ? text : "", margin + (column + 0.5) * side, (row + 0.5) * side, "center", false, colour);
    });
  });
  font(13);
  write(across, margin + grid / 2, margin + grid - 8, "center", false);
  write(down, 10, grid / 2, "center", true);
}
