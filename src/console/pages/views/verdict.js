// The analyst's two acts: acknowledging an incident, and marking what it was.
import { get, isAnalyst, post, session } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { hrefOf } from "../lib/route.js";
import { ask, field, select } from "../parts/forms.js";
import { acknowledge } from "../parts/incident_list.js";
import { isAttack, labelOf, USUAL_KINDS } from "../parts/kinds.js";
import { order } from "../parts/orders.js";
import { button, card, link } from "../parts/widgets.js";

/** @param {Incident} incident @param {string} mark @param {string} [kind] */
const setMark = ({ number }, mark, kind) => order(`incidents/${number}/mark`, { mark, kind });

/** @param {Incident} incident */
function askIfFalse(incident) {
  const atOnce = !session.capture && "The sensor releases its block and stops raising this pattern at once. ";
  return ask({ title: "Mark as a false alarm?", verb: "Mark as false" },
    h("p", "", atOnce, "The next retraining learns that this traffic is benign. You can take the mark back."),
    () => setMark(incident, "false"));
}

/** @param {Incident} incident */
async function askForKind(incident) {
  /** @type {Choices} */
  const { kinds } = await get("choices");
  const others = [...new Set([...USUAL_KINDS, ...kinds])].filter((kind) => kind !== incident.kind && isAttack(kind));
  return ask({ title: "What kind of attack was it?", verb: "Mark" },
    field("Kind", select("kind", others.map((kind) => [kind, labelOf(kind)]))), ({ kind }) => setMark(incident, "other", kind));
}

/** Pressing the one that is set takes the mark back. @param {Incident} incident */
function markButtons(incident) {
  /** @param {string} mark @param {string} label @param {() => unknown} act */
  function toggle(mark, label, act) {
    const element = button(label, incident.mark === mark ? () => setMark(incident, "none") : act);
    element.ariaPressed = String(incident.mark === mark);
    return element;
  }
  return h("div", { class: "row", role: "group", "aria-label": "Mark" }, h("span", "quiet", "What was it?"),
    toggle("true", "A real attack", () => setMark(incident, "true")),
    toggle("false", "A false alarm", () => askIfFalse(incident)),
    toggle("other", incident.marked_kind ? labelOf(incident.marked_kind) : "Another kind…", () => askForKind(incident)));
}

/** @param {WholeIncident} incident */
export function verdictBar(incident) {
  const { number, acknowledged_by: who, marked_by: marker } = incident;
  const seen = who && h("span", "", "✓ Acknowledged by ", name(who));
  if (!isAnalyst()) {
    return (seen || marker) && card({}, h("p", "", joined([seen, marker && ["Marked by ", name(marker)]])));
  }
  const undo = () => post("incidents/acknowledge", { incidents: [number], acknowledged: false });
  return card({},
    h("div", "heading verdict",
      seen ? h("div", "row", seen, button("Undo", undo, "small"))
        : button("Acknowledge", () => acknowledge([incident]), `acknowledge ${incident.waiting ? "primary" : ""}`),
      isAttack(incident.kind) && markButtons(incident)),
    incident.quieted && h("p", "quiet small", "The sensor now keeps quiet about this pattern. ", link(hrefOf("models"), "Retrain"),
      " to teach the models too."));
}
