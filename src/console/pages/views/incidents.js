// The list of incidents.
import { canCommand, get, isAnalyst } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf, hrefWith, route } from "../lib/route.js";
import { exactly } from "../lib/time.js";
import { chip, choice, exportCsv, filterBar, searchBox, sensorChoice } from "../parts/filters.js";
import { ask, field, input } from "../parts/forms.js";
import { acknowledge, incidentList } from "../parts/incident_list.js";
import { labelOf } from "../parts/kinds.js";
import { askToBlock } from "../parts/orders.js";
import { timePager } from "../parts/table.js";
import { button, card, empty, heading, link, notice } from "../parts/widgets.js";

let listHref = hrefOf("incidents");
/** The list as it was last seen, for the way back from an incident. */
export const lastList = () => listHref;

function askForTimes() {
  const moment = (/** @type {string} */ name) => input(name, { type: "datetime-local", required: false });
  const inUtc = (/** @type {string} */ local) => local && new Date(local).toISOString();
  return ask({ title: "Incidents that began", verb: "Show" }, [field("From", moment("from")), field("Before", moment("to"))],
    ({ from, to }) => (location.hash = hrefWith({ from: inUtc(from), to: inUtc(to), before: null })));
}

/** @param {Choices} choices */
function filters(choices) {
  return filterBar(
    searchBox("Search addresses, names, reasons"),
    choice("status", "Any status", [["waiting", "Needs attention"], ["acknowledged", "Acknowledged"]]),
    choice("severity", "Any severity", [["1", "High"], ["2", "Medium"], ["3", "Low"]]),
    choice("kind", "All kinds", choices.kinds.sort().map((kind) => [kind, labelOf(kind)])),
    sensorChoice(choices),
    choice("vertical", "All verticals", choices.verticals.sort()),
    choice("state", "Ongoing or over", [["open", "Ongoing"], ["closed", "Over"]]),
    choice("mark", "Any mark", [["none", "Not marked"], ["true", "Confirmed"], ["false", "False alarm"], ["other", "Another kind"]]),
    choice("blocked", "Blocked or not", [["yes", "Blocked"], ["no", "Not blocked"]]),
    button("Time…", askForTimes, "small"),
    chip("attacker"), chip("address"), chip("from", exactly), chip("to", exactly));
}

/** @param {Incident[]} incidents */
function acknowledgeAll(incidents) {
  const waiting = incidents.filter((incident) => incident.waiting);
  const total = waiting.reduce((sum, { folded = [] }) => sum + 1 + folded.length, 0);
  return isAnalyst() && waiting.length > 1 && button("Acknowledge these", () =>
    ask({ title: `Acknowledge ${counted(total, "incident")}?`, verb: "Acknowledge" },
      h("p", "", "They stop asking for attention. That marks none of them true or false."), () => acknowledge(waiting)), "small");
}

/** @param {IncidentPage} page */
function draw({ incidents, count: total, count_is_exact: isExact, next }) {
  const { query } = route();
  if (!incidents.length) {
    return card({}, Object.keys(query).length
      ? empty("No incident matches", "Names and addresses match from their start. ", link(hrefOf("incidents"), "Clear the filters"))
      : empty("No incidents", "One appears here as soon as it is raised."));
  }
  const group = incidents.find((incident) => incident.group?.attacker === query.attacker)?.group;
  const title = `${isExact ? counted(total, "incident") : `More than ${count(total)} incidents`}${query.before ? " from here back" : ""}`;
  return [
    group && notice("info", h("div", "heading",
      h("span", "", h("strong", "", group.attacker), ` has raised ${counted(group.incidents, "incident")} at ${counted(group.sensors, "sensor")}.`),
      canCommand() && button("Block…", () => askToBlock({ address: group.attacker }), "small"))),
    card({ title, corner: acknowledgeAll(incidents) }, incidentList(incidents), timePager(next)),
  ];
}

function load() {
  const { query } = route();
  listHref = location.hash;
  return get("incidents", { ...query, fold: query.attacker || query.address || query.sensor ? "no" : "yes" });
}

export async function incidentsPage() {
  return [
    heading("Incidents", "", button("Export CSV", () => exportCsv("incidents"))),
    filters(await get("choices")),
    live(load, draw),
    h("p", "quiet small", "Keys: / searches, j and k move, Enter opens", isAnalyst() && ", a acknowledges", "."),
  ];
}
