// What the sensors block, and what they keep quiet about.
import { canCommand, get } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf, route } from "../lib/route.js";
import { left } from "../lib/time.js";
import { filterBar, searchBox, sensorChoice } from "../parts/filters.js";
import { ask } from "../parts/forms.js";
import { labelOf } from "../parts/kinds.js";
import { askToBlock, blockState, order, releaseButton } from "../parts/orders.js";
import { offsetPager, table } from "../parts/table.js";
import { aside, button, card, empty, heading, link } from "../parts/widgets.js";

/** @param {{blocks: Block[], count: number}} page */
function drawBlocks({ blocks, count }) {
  if (!count) {
    return card({}, route().query.q ? empty("No block matches") : empty("Nothing is blocked",
      "A sensor that runs with ", h("code", "", "--block"), " stops attacks by itself. Each block is listed here until it ends."));
  }
  return card({ title: counted(count, "block") }, table(blocks, [
    ["Traffic", ({ traffic }) => h("strong", "", traffic)],
    ["State", (block) => [blockState(block), aside(block.reason)]],
    ["Sensor", ({ sensor }) => name(sensor)],
    ["Because of", ({ kind, sensor, source, destination }) =>
      kind ? link(hrefOf("incidents", { sensor, kind, address: (source ?? destination)?.split("/")[0] }), labelOf(kind)) : "An operator"],
    ["Time", ({ ends }) => left(ends), "end"],
    canCommand() && ["", (block) => releaseButton(block), "end"],
  ], (block) => `${block.sensor} ${block.traffic}`),
  blocks.some(({ state }) => state === "recorded") &&
    aside("“Recorded only” is what a sensor would do if it ran with ", h("code", "", "--block"), ". That traffic still passes."),
  offsetPager(count));
}

/** @param {Suppression} suppression */
function patternOf({ pattern: { kind = "", attackers, victim, proto, port } }) {
  return joined([h("strong", "", labelOf(kind)), attackers.length && `from ${attackers.join(", ")}`, victim && `on ${victim}`,
    proto && `by ${proto}`, port && `to port ${port}`], " ");
}

/** @param {Suppression} suppression */
function liftButton(suppression) {
  const { sensor, id } = suppression;
  return button("Lift", () => ask({ title: "Raise this pattern again?", verb: "Lift" },
    [h("p", "", patternOf(suppression)), h("p", "", "The incident keeps its mark, so models still learn from it.")],
    () => order("suppressions/lift", { sensor, id })), "small");
}

/** @param {{suppressions: Suppression[], count: number}} page */
function drawQuieted({ suppressions, count }) {
  return count > 0 && card({ title: "Quieted by false marks", corner: aside("Neither raised nor blocked") }, table(suppressions, [
    ["Pattern", patternOf],
    ["Sensor", ({ sensor }) => name(sensor)],
    ["Marked by", ({ incident, marked_by: who }) => incident && link(hrefOf(`incidents/${incident}`), name(who ?? "nobody now"))],
    canCommand() && ["", liftButton, "end"],
  ], ({ id }) => id), offsetPager(count, "quieted"));
}

export async function blocksPage() {
  /** @type {Choices} */
  const choices = await get("choices");
  const pick = (/** @type {string} */ key) => route().query[key] ?? "";
  const block = () => askToBlock({ sensor: pick("sensor") });
  return [
    heading("Blocks", "", canCommand() && choices.sensors.length > 0 && button("Block an address…", block, "primary")),
    filterBar(searchBox("Search addresses"), sensorChoice(choices)),
    live(() => get("blocks", { q: pick("q"), sensor: pick("sensor"), offset: pick("offset") }), drawBlocks),
    live(() => get("suppressions", { sensor: pick("sensor"), offset: pick("quieted") }), drawQuieted),
  ];
}
