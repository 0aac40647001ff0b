// Forms, in the page or in a dialog.
import { messageOf } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

/** @param {string} label @param {Child} control @param {string} [hint] */
export const field = (label, control, hint) =>
  h("label", "field", h("span", "", label), control, hint && h("span", "quiet small", hint));

/** @param {string} name @param {Record<string, string | number | boolean>} [more] */
export const input = (name, more) => h("input", { name, required: true, autocapitalize: "none", spellcheck: "false", ...more });

export const newPassword = () =>
  field("New password", input("password", { type: "password", autocomplete: "new-password", minlength: 10 }),
    "At least 10 characters. A few unrelated words make a good one.");

/** @param {string} name @param {(string | string[])[]} options A value, or a value and its label. @param {string} [chosen] */
export function select(name, options, chosen) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h("select", { name }, pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/**
 * A failure of 'submit' is shown in the form, which keeps what was typed.
 * @param {Child} content @param {Child} buttons @param {(fields: Fields, all: FormData) => unknown} submit
 */
export function form(content, buttons, submit) {
  const failure = h("p", { class: "notice bad", role: "alert", hidden: true });
  const element = h("form", "stack", content, failure, buttons);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") {
      return;
    }
    element.ariaBusy = "true";
    try {
      const all = new FormData(element);
      await submit(/** @type {Fields} */ (Object.fromEntries(all)), all);
    } catch (error) {
      failure.hidden = false;
      fill(failure, messageOf(error));
    }
    element.ariaBusy = "false";
  };
  return element;
}

/**
 * Asks for a confirmation.  Without 'submit' it only tells something.
 * @param {{title: Child, verb: string, isGrave?: boolean}} question @param {Child} content
 * @param {(fields: Fields, all: FormData) => unknown} [submit]
 */
export function ask({ title, verb, isGrave }, content, submit) {
  const dialog = h("dialog", { "aria-labelledby": "question" });
  const cancel = h("button", { type: "button" }, "Cancel");
  cancel.onclick = () => dialog.close();
  const buttons = h("footer", "row", submit && cancel, h("button", isGrave ? "danger" : "primary", verb));
  fill(dialog, form([h("h2", { id: "question" }, title), content], buttons, async (fields, all) => {
    await submit?.(fields, all);
    dialog.close();
  }));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())));
}
