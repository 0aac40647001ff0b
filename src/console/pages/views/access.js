// Users, API tokens, and one's own password.
import { get, isAnalyst, post, remove, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { ago } from "../lib/time.js";
import { ask, field, input, newPassword, select } from "../parts/forms.js";
import { table } from "../parts/table.js";
import { aside, badge, button, card, copyable, empty, heading, toast } from "../parts/widgets.js";

const VIEWER = ["viewer", "Viewer: reads everything, changes nothing"];
const ANALYST = ["analyst", "Analyst: marks, blocks, promotes, manages users"];

/** @param {string} title @param {string} secret @param {string} advice */
function reveal(title, secret, advice) {
  ask({ title, verb: "Done" }, [copyable(secret), h("p", "", advice)]);
}

/** @param {{name: string, link: string}} invitation */
const revealLink = ({ name, link }) => reveal(`A link for ${name}`, link,
  "It lets them choose a password, which ends any sessions and tokens that they have. It works once, within a day.");

function addUser() {
  return ask({ title: "Add a user", verb: "Add" }, [field("Name", input("name")), field("Role", select("role", [VIEWER, ANALYST]))],
    async (fields) => revealLink(await post("users", fields)));
}

/** @param {User} user */
function userButtons({ name, role }) {
  const path = `users/${encodeURIComponent(name)}`;
  const changeRole = () => ask({ title: `The role of ${name}`, verb: "Save" }, field("Role", select("role", [VIEWER, ANALYST], role)),
    (fields) => post(`${path}/role`, fields).then(() => name === session.user && location.reload()));
  const removeUser = () => ask({ title: `Remove ${name}?`, verb: "Remove", isGrave: true },
    h("p", "", "Their sessions and tokens end at once. The log keeps what they did."), () => remove(path));
  return h("div", "row", button("Role…", changeRole, "small"), button("New link", async () => revealLink(await post(`${path}/reset`)), "small"),
    button("Remove", removeUser, "small"));
}

/** @param {{users: User[]}} list */
function drawUsers({ users }) {
  return card({ title: "Users", corner: button("Add a user…", addUser, "small") }, table(users, [
    ["Name", (user) => [h("strong", "", user.name), " ", user.name === session.user && badge("info", "you"), !user.has_password && badge("warn", "invited")]],
    ["Role", ({ role }) => role],
    ["Added", ({ made }) => ago(made)],
    ["", userButtons, "end"],
  ], ({ name }) => name));
}

function addToken() {
  return ask({ title: "Make an API token", verb: "Make" }, [
    field("Name", input("name", { placeholder: "siem" })),
    field("Role", select("role", isAnalyst() ? [VIEWER, ANALYST] : [VIEWER])),
    field("Days that it lasts", input("days", { type: "number", value: 365, min: 1, max: 3650 })),
  ], async (fields) => {
    const { token } = await post("tokens", { ...fields, days: Number(fields.days) });
    reveal(`The token ${fields.name}`, token, "It is shown only now. Send it as “Authorization: Bearer TOKEN”.");
  });
}

/** @param {Token} token */
function revokeButton({ name, number }) {
  return button("Revoke", () => ask({ title: `Revoke ${name}?`, verb: "Revoke", isGrave: true },
    h("p", "", "Whatever uses it stops working at once."), () => remove(`tokens/${number}`)), "small");
}

/** @param {{tokens: Token[]}} list */
function drawTokens({ tokens }) {
  return card({ title: "API tokens", corner: button("Make a token…", addToken, "small") },
    !tokens.length ? empty("No tokens", "With a token, a program can do all that these pages do.") : table(tokens, [
      ["Name", ({ name, user }) => [h("strong", "", name), aside(`of ${user}`)]],
      ["Role", ({ role }) => role],
      ["Last used", ({ used }) => (used ? ago(used) : "never")],
      ["Ends", ({ expires }) => ago(expires)],
      ["", revokeButton, "end"],
    ], ({ number }) => String(number)));
}

function changePassword() {
  return ask({ title: "Change your password", verb: "Change" },
    [field("Present password", input("old", { type: "password", autocomplete: "current-password" })), newPassword(),
      h("p", "", "Your other sessions and your API tokens end when it changes.")],
    async (fields) => {
      Object.assign(session, await post("password", fields));
      toast("good", "Your password is changed, and your other sessions and your tokens have ended.");
    });
}

export function accessPage() {
  return [
    heading("Access", "", button("Change your password…", changePassword)),
    isAnalyst() && live(() => get("users"), drawUsers),
    live(() => get("tokens"), drawTokens),
  ];
}
