// Sends orders to sensors, and tells what became of them.
import { get, post } from "../lib/api.js";
import { h, name } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { ask, field, input, select } from "./forms.js";
import { badge, button, toast } from "./widgets.js";

const PATIENCE = 8000;
const DURATIONS = [["600", "10 minutes"], ["3600", "1 hour"], ["86400", "1 day"], ["604800", "7 days"], ["2592000", "30 days"]];

/** @param {Action} action @param {Command["state"]} state */
const commandsIn = (action, state) => action.commands.filter((command) => command.state === state);

/** Of one that the sensors have carried out. @param {Action} action */
const toneOf = ({ action }) => (action === "unenforced-block" ? "warn" : "good");

/** @param {Action} action */
async function follow(action) {
  const end = Date.now() + PATIENCE;
  while (commandsIn(action, "pending").length && Date.now() < end) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    action = await get(`log/${action.number}`).catch(() => action);
  }
  const [failed, pending] = [commandsIn(action, "failed"), commandsIn(action, "pending")];
  if (failed.length) {
    const others = failed.length > 1 ? ` The log has ${failed.length - 1} more.` : "";
    toast("bad", `It failed at ${failed[0].sensor}: ${failed[0].error}.${others}`);
  } else if (pending.length) {
    toast("warn", `No answer yet from ${pending.length > 1 ? `${pending.length} sensors` : pending[0].sensor}. The log will show the result.`);
  } else {
    toast(toneOf(action), `${action.detail}.`);
  }
  refresh();
}

/** Returns once the console has taken the order. @param {string} path @param {object} body */
export async function order(path, body) {
  follow(await post(path, body));
}

/** @param {Action} action */
export function outcomeOf(action) {
  const [failed, pending] = [commandsIn(action, "failed"), commandsIn(action, "pending")];
  return action.commands.length > 0 && [
    failed.length ? badge("bad", "failed") : pending.length ? badge("warn", `waiting for ${counted(pending.length, "sensor")}`) : badge(toneOf(action), "done"),
    failed.map(({ sensor, error }) => h("div", "quiet small", name(sensor), ": ", error)),
  ];
}

/** @param {{address?: string, sensor?: string, incident?: number}} known */
export async function askToBlock({ address = "", sensor, incident }) {
  /** @type {{sensors: Sensor[]}} */
  const { sensors } = await get("sensors");
  const each = sensors.map((one) => [JSON.stringify([one.name]), one.enforcer && !one.paused ? one.name : `${one.name} (blocking is off)`]);
  const where = select("sensors", each.length > 1 ? [["", "Choose…"], ['"all"', "All sensors"], ...each] : each, JSON.stringify([sensor]));
  where.required = true;
  return ask({ title: "Block an address", verb: "Block", isGrave: true }, [
    field("Address or range", input("address", { value: address, placeholder: "203.0.113.0/24" }),
      "All its traffic is dropped. A sensor never blocks itself, its gateways, its resolvers or its allowlist."),
    field("At", where),
    field("For", select("seconds", DURATIONS, "3600")),
  ], (fields) =>
    order("blocks", { address: fields.address.trim(), sensors: JSON.parse(fields.sensors), seconds: Number(fields.seconds), incident }));
}

/** @param {Block} block @param {number} [incident] */
export function releaseButton({ sensor, source, destination }, incident) {
  const address = source ?? destination;
  return button("Release", () =>
    ask({ title: `Release ${address}?`, verb: "Release" }, h("p", "", "Every block that names it ends at ", name(sensor), "."),
      () => order("blocks/release", { sensors: [sensor], address, incident })), "small");
}

/** @param {Block} block */
export function blockState({ state, action }) {
  return state === "held" ? badge("good", action === "limit" ? "limited" : "blocked")
    : state === "recorded" ? badge("plain", "recorded only")
    : badge(state === "failed" ? "bad" : "warn", state);
}
