// Incidents over time, as bars stacked by kind.  A click on one lists its incidents.
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { hrefOf } from "../lib/route.js";
import { secondsOf } from "../lib/time.js";
import { colourOf, labelOf } from "./kinds.js";

const DAY = 86400;
const GREY = "#8793a4";
const dark = matchMedia("(prefers-color-scheme: dark)");

/** @type {{box: HTMLElement, chart: {destroy(): void}, drawn: string} | undefined} */
let current;

/** Bars of whole days start at midnight UTC. @param {number} width @param {number} length */
function formatFor(width, length) {
  return new Intl.DateTimeFormat("en-GB",
    width >= DAY ? { day: "numeric", month: "short", timeZone: "UTC" }
    : { weekday: length > 2 * DAY ? "short" : undefined, hour: "2-digit", minute: "2-digit" });
}

/** @param {Span} span @param {HTMLCanvasElement} canvas */
function draw({ from, to, bar_seconds: width, bars, kinds }, canvas) {
  const length = secondsOf(to) - secondsOf(from);
  const starts = Array.from({ length: length / width + 1 }, (_, bar) => new Date((secondsOf(from) + bar * width) * 1000));
  const labels = starts.slice(0, -1).map(formatFor(width, length).format);
  const datasets = kinds.map(({ name }) => {
    const data = labels.map(() => 0);
    bars.filter(({ kind }) => kind === name).forEach(({ bar, incidents }) => (data[bar] = incidents));
    return { label: labelOf(name ?? ""), data, backgroundColor: colourOf(name ?? ""), maxBarThickness: 36 };
  });
  const color = dark.matches ? "#9eacbf" : "#556274";
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  return new Chart(canvas, {
    type: "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      datasets: { bar: { categoryPercentage: 0.9 } },
      plugins: {
        legend: { position: "bottom", labels: { color, boxWidth: 10, boxHeight: 10 } },
        tooltip: { filter: (item) => item.parsed.y > 0 },
      },
      scales: {
        x: { stacked: true, grid: { display: false, borderColor: GREY }, ticks: { color, maxRotation: 0, autoSkipPadding: 28 } },
        y: { stacked: true, grid: { color: `${GREY}30`, drawBorder: false }, ticks: { color, precision: 0, maxTicksLimit: 6 } },
      },
      onClick(_, [hit]) {
        if (hit) {
          location.hash = hrefOf("incidents", { from: starts[hit.index].toISOString(), to: starts[hit.index + 1].toISOString() });
        }
      },
    },
  });
}

/** The same element for as long as the counts are the same. @param {Span} span */
export function timeline(span) {
  const drawn = JSON.stringify([span.from, span.to, span.bars, dark.matches]);
  if (current?.drawn !== drawn) {
    current?.chart.destroy();
    const total = span.kinds.reduce((sum, kind) => sum + kind.incidents, 0);
    const canvas = h("canvas", { role: "img", "aria-label": `${counted(total, "incident")} over time` });
    current = { box: h("div", "", h("div", "plot", canvas)), chart: draw(span, canvas), drawn };
  }
  return current.box;
}
