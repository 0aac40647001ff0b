// The two ways in: a password, and a one-time link.
import { get, messageOf, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { field, form, input, newPassword } from "../parts/forms.js";
import { brand, card, notice } from "../parts/widgets.js";

/**
 * @param {HTMLElement} app @param {string} verb @param {Child} content @param {(fields: Fields) => Promise<Session>} submit
 * @param {Child} [help]
 * @returns {Promise<Session>}
 */
function door(app, verb, content, submit, help) {
  return new Promise((resolve) => {
    const questions = form(content, h("button", "primary", verb), async (fields) => resolve(await submit(fields)));
    fill(app, h("main", "door stack", brand(), card({}, questions), help));
    /** @type {HTMLElement} */ (questions.querySelector("input:not([readonly])")).focus();
  });
}

/** @param {HTMLElement} app @param {Child} [warning] */
export function logIn(app, warning) {
  const help = h("details", "quiet small", h("summary", "", "No password yet, or lost it?"),
    h("p", "", "The first start of the console prints a one-time link. After that, any analyst can make you one under Access, as can ",
      h("code", "", "fogbell console --reset NAME"), " on the console's machine. For a capture, start the console again."));
  return door(app, "Log in", [
    h("h1", "", "Log in"),
    warning,
    field("Name", input("name", { autocomplete: "username" })),
    field("Password", input("password", { type: "password", autocomplete: "current-password" })),
  ], (fields) => post("login", fields), help);
}

/** @param {HTMLElement} app @param {string} secret @returns {Promise<Session>} */
export async function welcome(app, secret) {
  history.replaceState(null, "", "#/");
  let link;
  try {
    link = await post("welcome", { secret });
  } catch (error) {
    return get("session").catch(() => logIn(app, notice("warn", messageOf(error))));
  }
  return !link.needs_password ? link : door(app, "Save and log in", [
    h("h1", "", link.user ? "Choose a password" : "Welcome"),
    !link.user && h("p", "quiet", "Make the first account. It is an analyst's, and can invite others."),
    field("Name", input("name", { autocomplete: "username", value: link.user, readonly: Boolean(link.user) })),
    newPassword(),
  ], (fields) => post("welcome", { secret, ...fields }));
}
