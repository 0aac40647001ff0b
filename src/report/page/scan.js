// The report of a scan: a timeline, who attacked whom, and each incident with its evidence.
/* global data, add */
"use strict";

const KINDS = ["scan", "flood", "slow-dos", "brute-force", "tunnel", "arp-spoof", "beacon", "anomaly"];
const MOST_LANE_ROWS = 6;
const MOST_PARTIES = 12;
const PAGE = 50;
const MOST_OPEN_AT_FIRST = 5;

const { alerts, volume, models, totals, version } = data.result;

const count = (number) => number.toLocaleString("en", { maximumFractionDigits: 0 });
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const instant = (time) => Date.parse(`${time.slice(0, 23)}Z`);
const clock = (milliseconds) => new Date(milliseconds).toISOString().slice(0, 19).replace("T", " ");
const endpoint = (address, port) => (port == null ? address : address.includes(":") ? `[${address}]:${port}` : `${address}:${port}`);
const highest = (numbers, least) => numbers.reduce((a, b) => Math.max(a, b), least);

// In the largest unit of which there are about two or more.
function inUnits(number, units) {
  const [name, size] = units.findLast(([, least], i) => i === 0 || number >= 1.5 * least);
  return `${count(number / size)} ${name}`;
}
const duration = (milliseconds) => inUnits(milliseconds, [["ms", 1], ["s", 1e3], ["min", 6e4], ["h", 36e5], ["days", 864e5]]);
const bytes = (number) => inUnits(number, [["B", 1], ["kB", 1e3], ["MB", 1e6], ["GB", 1e9], ["TB", 1e12]]);

// A party that is too large to list goes by its size.
const namesOf = (listed, size) => (size > listed.length ? [`about ${count(size)} addresses`] : listed);
const briefly = (names) => (names.length > 1 ? `${names[0]} +${names.length - 1}` : names[0]);

const incidents = alerts.map(({ fogbell, dest_port: port, proto }) => ({
  ...fogbell,
  port,
  proto,
  start: instant(fogbell.first),
  end: instant(fogbell.last),
  from: namesOf(fogbell.attackers, fogbell.attacker_count),
  to: namesOf(fogbell.victims, fogbell.victim_count),
}));
const kinds = [...new Set(incidents.map((one) => one.kind))];
const ownKinds = kinds.filter((kind) => !KINDS.includes(kind));

// What the reader has narrowed the page to.
const view = { kind: null, party: null, text: "", shown: PAGE };

function paint(element, kind) {
  const place = KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length + ownKinds.indexOf(kind);
  element.style.setProperty("--kind", `var(--colour-${place % KINDS.length})`);
  return element;
}

function addSvg(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

// A drawing that stretches to its box.
const addDrawing = (parent, width, height) =>
  addSvg(parent, "svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true });

function section(title) {
  const element = add(document.body, "section");
  add(element, "h2", "", title);
  return add(element, "div");
}

function headline(one) {
  return `${briefly(one.from)} → ${one.victim_count === 1 ? endpoint(one.to[0], one.port) : briefly(one.to)}`;
}

function drawAxis(parent, first, last) {
  const steps = [0.1, 0.5, 1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21600, 43200, 86400].map((seconds) => 1000 * seconds);
  const room = (last - first) / Math.max(2, parent.clientWidth / 110);
  const step = steps.find((size) => size >= room) ?? Math.ceil(room / 864e5) * 864e5;
  const [from, to] = step >= 864e5 ? [0, 10] : last - first > 864e5 ? [5, 16] : [11, step >= 6e4 ? 16 : step >= 1e3 ? 19 : 21];
  for (let time = Math.ceil(first / step) * step; time <= last; time += step) {
    const tick = add(parent, "span", "", new Date(time).toISOString().slice(from, to).replace("T", " "));
    tick.style.left = `${(100 * (time - first)) / (last - first)}%`;
  }
}

function drawVolume(parent, first, last) {
  const most = highest(volume.packets, 1);
  const place = (step) => (1000 * (instant(volume.first) + 1000 * step * volume.step_seconds - first)) / (last - first);
  const outline = volume.packets.map((packets, i) => `V${100 - (100 * packets) / most}H${place(i + 1)}`);
  addSvg(addDrawing(parent, 1000, 100), "path", { d: `M${place(0)} 100${outline.join("")}V100Z` });
  add(parent, "span", "", `peak ${(most / volume.step_seconds).toLocaleString("en", { maximumSignificantDigits: 2 })} a second`);
}

// Incidents that overlap get rows of their own, up to a point.
function drawLane(parent, lane, first, last) {
  const rowEnds = [];
  for (const one of lane) {
    const [left, right] = [one.start, one.end].map((time) => (time - first) / (last - first));
    let row = rowEnds.findIndex((end) => end < left);
    if (row < 0) {
      row = rowEnds.length < MOST_LANE_ROWS ? rowEnds.length : rowEnds.indexOf(Math.min(...rowEnds));
    }
    rowEnds[row] = Math.max(rowEnds[row] ?? 0, right + 0.004, left + 0.01);
    const bar = paint(add(parent, "button", "bar"), one.kind);
    Object.assign(bar.style, { left: `min(${100 * left}%, 100% - 6px)`, width: `${100 * (right - left)}%`, top: `${7 + 14 * row}px` });
    bar.title = `${one.kind}: ${headline(one)}\n${clock(one.start)}, for ${duration(one.end - one.start)}`;
    bar.tabIndex = -1;
    bar.onclick = () => reveal(one);
  }
  parent.style.height = `${12 + 14 * rowEnds.length}px`;
}

function drawTimeline(parent, chosen) {
  const times = [...incidents.flatMap((one) => [one.start, one.end]), instant(volume.first), instant(volume.last)];
  const first = times.reduce((a, b) => Math.min(a, b));
  const last = highest(times, first + 1000);
  const grid = add(parent, "div", "card timeline");
  add(grid, "span", "label", "packets");
  drawVolume(add(grid, "div", "volume"), first, last);
  for (const kind of kinds) {
    const lane = chosen.filter((one) => one.kind === kind);
    if (lane.length) {
      add(grid, "span", "label", kind).title = kind;
      drawLane(add(grid, "div", "lane"), lane, first, last);
    }
  }
  add(grid, "span", "label", "UTC");
  drawAxis(add(grid, "div", "axis"), first, last);
}

// The rows of one side: those in most incidents, and one for all the others.
/** @returns {{name?: string, incidentCount?: number, others?: number}[]} */
function rankParties(chosen, side) {
  const counts = new Map();
  chosen.flatMap((one) => one[side]).forEach((name) => counts.set(name, (counts.get(name) ?? 0) + 1));
  const ranked = [...counts].sort((a, b) => b[1] - a[1]).map(([name, incidentCount]) => ({ name, incidentCount }));
  if (ranked.length <= MOST_PARTIES) {
    return ranked;
  }
  return [...ranked.slice(0, MOST_PARTIES - 1), { others: ranked.length - MOST_PARTIES + 1 }];
}

function drawParties(parent, parties) {
  for (const { name, incidentCount, others } of parties) {
    if (others) {
      add(parent, "span", "party quiet", `${count(others)} others`);
      continue;
    }
    const button = add(parent, "button", "party");
    add(button, "span", "address", name);
    add(button, "span", "quiet", incidentCount > 1 ? `×${count(incidentCount)}` : "");
    button.title = `${name}: ${plural(incidentCount, "incident")}`;
    button.ariaPressed = view.party === name;
    button.onclick = () => narrow({ party: view.party === name ? null : name });
  }
}

function drawGraph(parent, chosen) {
  const sides = [rankParties(chosen, "from"), rankParties(chosen, "to")];
  const rows = Math.max(sides[0].length, sides[1].length);
  const height = (side, name) => sides[side].findIndex((party) => party.others || party.name === name) + (rows - sides[side].length + 1) / 2;
  const links = new Map();
  for (const one of chosen) {
    for (const ends of one.from.flatMap((attacker) => one.to.map((victim) => [height(0, attacker), height(1, victim)]))) {
      const between = links.get(`${ends}`) ?? links.set(`${ends}`, { ends, byKind: new Map() }).get(`${ends}`);
      between.byKind.set(one.kind, (between.byKind.get(one.kind) ?? 0) + 1);
    }
  }
  const grid = add(parent, "div", "card graph");
  ["Attackers", "→", "Victims"].forEach((title) => add(grid, "span", "label", title));
  drawParties(add(grid, "div", "attackers"), sides[0]);
  const drawing = addDrawing(add(grid, "div", "links"), 1, rows);
  drawParties(add(grid, "div", "victims"), sides[1]);
  for (const { ends, byKind } of links.values()) {
    [...byKind].forEach(([kind, number], i) => {
      const [left, right] = ends.map((end) => end + (i - (byKind.size - 1) / 2) * Math.min(0.2, 0.8 / byKind.size));
      const link = { d: `M0 ${left}C.5 ${left} .5 ${right} 1 ${right}`, "stroke-width": Math.min(2 + Math.log2(number) / 2, 5) };
      addSvg(paint(addSvg(drawing, "path", link), kind), "title", {}).textContent = `${kind}: ${plural(number, "incident")}`;
    });
  }
}

function drawReasons(parent, { reasons, evidence }) {
  const drivers = evidence?.drivers ?? [];
  const story = reasons.slice(0, reasons.length - drivers.length);
  const happened = add(parent, "div");
  add(happened, "h3", "", "What happened");
  const list = add(happened, "ul");
  story.forEach((line) => add(list, "li", "", line));
  if (drivers.length) {
    const why = add(parent, "div");
    add(why, "h3", "", "What drove the model's verdict");
    drivers.forEach(({ feature, contribution }, i) => {
      const row = add(why, "div", "driver");
      add(add(row, "span", "gauge"), "span").style.width = `${(100 * contribution) / drivers[0].contribution}%`;
      add(row, "span", "", reasons[story.length + i]);
      row.title = `${feature} contributes ${contribution}`;
    });
  }
}

function drawSamples(parent, samples) {
  add(parent, "h3", "", "Sample flows");
  const table = add(add(parent, "div", "scroll"), "table");
  const addRow = (tag, cells) => {
    const row = add(table, "tr");
    cells.forEach((cell) => add(row, tag, "", cell));
  };
  addRow("th", ["Start", "From", "To", "Protocol", "State", "Packets", "Bytes"]);
  for (const flow of [...samples].sort((a, b) => a.start.localeCompare(b.start))) {
    const hasPorts = ["TCP", "UDP", "SCTP"].includes(flow.proto);
    const ends = ["src", "dest"].map((end) => endpoint(flow[`${end}_ip`], hasPorts ? flow[`${end}_port`] : null));
    addRow("td", [flow.start.slice(11, 23), ...ends, flow.proto, flow.state ?? "–", count(flow.packets), count(flow.bytes)]);
  }
}

function drawFilter(parent, filter) {
  add(parent, "h3", "", "Wireshark filter");
  const row = add(parent, "div", "filter");
  const code = add(row, "code", "", filter);
  const button = add(row, "button", "plain", "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code); // Where the clipboard is out of reach, the reader can still copy this.
    await navigator.clipboard?.writeText(filter).then(() => (button.textContent = "Copied"));
  };
}

function drawFeatures(parent, { rows, features }) {
  const details = add(parent, "details");
  add(details, "summary", "quiet", `The whole “${rows}” row that the model scored`);
  const list = add(details, "dl");
  for (const [name, value] of Object.entries(features)) {
    const item = add(list, "div");
    add(item, "dt", "", name);
    add(item, "dd", "", value?.toLocaleString("en", { maximumFractionDigits: 3 }) ?? "–");
  }
}

function drawEvidence(parent, one) {
  const body = add(parent, "div", "evidence");
  const { name, vendor, mac, ip } = one.device ?? {};
  const several = (title, names) => names.length > 1 && `${title} ${names.join(", ")}`;
  const facts = [plural(one.flows, "flow"), plural(one.packets, "packet"), bytes(one.bytes), `${count(100 * one.confidence)}% confidence`,
    one.vertical && `vertical ${one.vertical}`, one.device && `device ${[name, vendor, mac, ip].filter(Boolean).join(", ")}`,
    several("attackers", one.from), several("victims", one.to)];
  add(body, "p", "quiet", facts.filter(Boolean).join(" · "));
  drawReasons(add(body, "div", "reasons"), one);
  if (one.samples) {
    drawSamples(body, one.samples);
  }
  drawFilter(body, one.filter);
  if (one.evidence) {
    drawFeatures(body, one.evidence);
  }
}

// Its evidence is drawn when it is first opened, so that thousands load at once.
function cardOf(one) {
  if (!one.card) {
    const card = (one.card = paint(Object.assign(document.createElement("details"), { className: "card incident" }), one.kind));
    const summary = add(card, "summary");
    add(summary, "span", "kind", one.kind);
    add(summary, "span", "address", headline(one));
    add(summary, "span", "when quiet", `${clock(one.start)} · ${duration(one.end - one.start)}`);
    add(summary, "span", "gist quiet", one.reasons[0]);
    card.addEventListener("toggle", () => drawEvidence(card, one), { once: true });
    card.open = incidents.length <= MOST_OPEN_AT_FIRST;
  }
  return one.card;
}

function drawList(parent, chosen) {
  parent.replaceChildren(...chosen.slice(0, view.shown).map(cardOf));
  if (chosen.length > view.shown) {
    add(parent, "button", "plain more", `Show more (${count(chosen.length - view.shown)} left)`).onclick = () => {
      view.shown += 4 * PAGE;
      drawList(parent, chosen);
    };
  }
}

function isChosen(one) {
  const words = [one.kind, one.vertical, one.device?.name, one.port, ...one.attackers, ...one.victims, ...one.reasons];
  return (!view.kind || one.kind === view.kind) && (!view.party || [...one.from, ...one.to].includes(view.party)) &&
    words.join(" ").toLowerCase().includes(view.text.trim().toLowerCase());
}

function reveal(one) {
  const chosen = incidents.filter(isChosen);
  view.shown = Math.max(view.shown, chosen.indexOf(one) + 1);
  drawList(parts.list, chosen);
  one.card.open = true;
  one.card.scrollIntoView();
}

function drawChips(parent) {
  for (const kind of kinds) {
    const chip = paint(add(parent, "button", "plain chip", `${kind} `), kind);
    add(chip, "b", "", count(incidents.filter((one) => one.kind === kind).length));
    chip.ariaPressed = view.kind === kind;
    chip.onclick = () => narrow({ kind: view.kind === kind ? null : kind });
  }
  if (view.party) {
    add(parent, "button", "plain", `${view.party} ✕`).onclick = () => narrow({ party: null });
  }
}

function narrow(change) {
  Object.assign(view, { shown: PAGE }, change);
  Object.values(parts).forEach((part) => part?.replaceChildren());
  const chosen = incidents.filter(isChosen);
  if (parts.timeline) {
    drawTimeline(parts.timeline, chosen);
  }
  if (parts.list) {
    drawChips(parts.chips);
    drawGraph(parts.graph, chosen);
    drawList(parts.list, chosen);
    if (!chosen.length) {
      [parts.graph, parts.list].forEach((part) => part.replaceChildren(add(part, "p", "quiet", "No incident matches.")));
    }
  }
}

function drawHeading() {
  const input = data.inputs.length === 1 ? data.inputs[0].replace(/^-$/, "standard input") : plural(data.inputs.length, "file");
  const title = `${incidents.length ? plural(incidents.length, "incident") : "No incidents"} in ${input}`;
  document.title = `fogbell: ${title}`;
  add(document.body, "p", "brand", "fogbell scan");
  add(document.body, "h1", "", title).title = data.inputs.join("\n");
  const span = volume && `${duration(instant(volume.last) - instant(volume.first))} from ${clock(instant(volume.first))} UTC`;
  add(document.body, "p", "quiet", [span, totals].filter(Boolean).join(" · "));
  if (data.result.cut_short) {
    add(document.body, "p", "warning", "A fault in the input ended the scan early. This is what it found before that.");
  }
  for (const { rows, drift } of models.filter((model) => model.drift.state === "drifted")) {
    const names = drift.columns.map((column) => column.name).join(", ");
    add(document.body, "p", "warning", `This traffic is unlike what the “${rows}” model was trained on, in ${names}.`);
  }
}

function addControls() {
  const controls = add(document.body, "div", "controls");
  const chips = add(controls, "div", "chips");
  const search = Object.assign(add(controls, "input"), { type: "search", placeholder: "Address, port or word", ariaLabel: "Search" });
  search.oninput = () => narrow({ text: search.value });
  return chips;
}

drawHeading();
const parts = { chips: incidents.length ? addControls() : null, timeline: volume && section("Timeline") };
if (incidents.length) {
  Object.assign(parts, { graph: section("Who attacked whom"), list: section("Incidents") });
} else {
  add(document.body, "p", "card calm", volume ? "Nothing in this traffic looked like an attack." : "The input held no traffic.");
}
add(document.body, "footer", "quiet", `fogbell ${version} · times are UTC`);
narrow({});
