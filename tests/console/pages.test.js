// A small city, through the API and in a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { messagesOf } from "../../bench/console/city.js";
import { confirm, enter, goTo, openBrowser, press, see } from "../support/browser.js";
import { Client, feed, scratch, startConsole, until } from "../support/console.js";

const MARKUP = "=cmd|<img src=x onerror=alert(1)>\",\n</script>";
const data = scratch();
const city = [...messagesOf({ incidents: 300, days: 2, sensors: 3, devices: 20, blocks: 2 })];
const alerts = city.filter(({ type }) => type === "alert").map(({ record }) => record);
let server, api, browser, page;

/** The newest of each type of message again, from a sensor of its own, with markup wherever a name can be. */
function withMarkup() {
  const isName = (key) => /^(sensor|name|vendor|kind|vertical|traffic|recipe|filter|0)$/.test(key);
  return ["alert", "devices", "state"].map((wanted) =>
    JSON.parse(JSON.stringify(city.findLast(({ type }) => type === wanted)), (key, value) => (isName(key) && value.length ? MARKUP : value)));
}

async function listAll(query) {
  const incidents = [];
  for (let next = ""; next !== null; ) {
    const answer = await api.get(`incidents?limit=37&before=${next}&${query}`);
    incidents.push(...answer.incidents);
    next = answer.next;
  }
  return incidents;
}

before(async () => {
  await feed(data, city);
  server = await startConsole(["--data", data, "--state", `${data}/none`]);
  api = await new Client(server.address).welcome(server.link);
  ({ page } = browser = await openBrowser(server.address));
});
after(() => Promise.all([browser.close(), server.stop()]));

test("filters, search and paging find what a plain pass over the records does", async () => {
  const middle = alerts[150].timestamp;
  for (const [query, matches] of [
    ["", () => true],
    ["kind=scan&sensor=water-003", ({ host, fogbell }) => fogbell.kind === "scan" && host === "water-003"],
    ["severity=1&vertical=traffic", ({ alert, fogbell }) => alert.severity === 1 && fogbell.vertical === "traffic"],
    ["address=10.0.0.9&sensor=lighting-001", ({ host, fogbell }) => fogbell.device.ip === "10.0.0.9" && host === "lighting-001"],
    ["blocked=yes&q=ssh+signify", ({ fogbell }) => fogbell.block && fogbell.kind === "brute-force" && fogbell.device.vendor === "Signify"],
    ["q=203.0.113", ({ src_ip }) => src_ip.startsWith("203.0.113.")],
    [`from=${encodeURIComponent(middle)}`, ({ timestamp }) => timestamp >= middle],
  ]) {
    const expected = alerts.filter(matches).map(({ fogbell }) => fogbell.id).reverse();
    assert.ok(expected.length, query);
    assert.deepEqual((await listAll(query)).map(({ id }) => id), expected, query);
  }
});

test("folding hides no incident, and the overview's counts add up", async () => {
  const folded = await listAll("fold=yes");
  assert.ok(folded.length < alerts.length);
  assert.equal(new Set(folded.flatMap(({ number, folded = [] }) => [number, ...folded])).size, alerts.length);
  const byNumber = new Map((await listAll("")).map(({ number, kind, severity }) => [number, `${kind} ${severity}`]));
  assert.ok(folded.every(({ number, folded = [] }) => folded.every((other) => byNumber.get(other) === byNumber.get(number))));
  const line = folded.find(({ folded }) => folded?.length);
  await api.post("incidents/acknowledge", { incidents: [line.number] });
  assert.ok((await listAll("fold=yes")).some(({ number }) => number === line.folded[0]));
  await api.post("incidents/acknowledge", { incidents: [line.number], acknowledged: false });
  const { span, blocks, devices } = await api.get("overview?span=7d");
  const totals = [span.bars, span.kinds, span.verticals].map((counts) => counts.reduce((sum, { incidents }) => sum + incidents, 0));
  assert.deepEqual([...totals, blocks, devices, span.groups[0].sensors], [300, 300, 300, 6, 60, 3]);
  assert.deepEqual((await api.get("devices?address=10.0.0.9")).devices.map(({ name }) => name), ["lamp-8", "signal-8", "pump-8"]);
});

test("acknowledging and marking are separate, and both can be taken back", async () => {
  const [{ number }] = (await api.get("incidents?kind=scan&q=198")).incidents;
  const stateNow = async () => {
    const incident = await api.get(`incidents/${number}`);
    return [incident.acknowledged_by, incident.marked_kind ?? incident.mark, (await api.get("status")).waiting];
  };
  await api.post(`incidents/${number}/mark`, { mark: "other", kind: "flood" });
  assert.deepEqual(await stateNow(), [null, "flood", 300]);
  await api.post("incidents/acknowledge", { incidents: [number] });
  await api.post(`incidents/${number}/mark`, { mark: "none" });
  assert.deepEqual(await stateNow(), ["ada", null, 299]);
  assert.equal(await api.statusOf("POST", "incidents/acknowledge", { incidents: [number, 7], acknowledged: false }), 404);
  assert.deepEqual(await stateNow(), ["ada", null, 299]);
  await api.post("incidents/acknowledge", { incidents: [number], acknowledged: false });
  const { history } = await api.get(`incidents/${number}`);
  assert.deepEqual(history.map(({ action }) => action), ["unacknowledge", "unmark", "acknowledge", "mark"]);
});

test("a wrong password is told, and the right one leads to the page that was asked for", async () => {
  await page.goto(`${server.address}/#/devices`);
  await enter(page, "ada", "not the password");
  await see(page, "The name or the password is wrong.");
  await enter(page);
  await see(page, "60 devices");
  await page.getByRole("link", { name: "Next" }).click();
  await see(page, "51 to 60 of 60");
});

test("the keyboard alone searches, acknowledges and opens", async () => {
  const beacons = alerts.filter(({ fogbell }) => fogbell.kind === "beacon").length;
  await goTo(page, "Incidents");
  await see(page, "300 incidents");
  await page.keyboard.type("/beacon");
  await see(page, new RegExp(`^${beacons} incidents`));
  await page.keyboard.press("Escape");
  await page.keyboard.type("jja");
  await see(page.locator(".incident").nth(1), "✓ ada");
  await page.keyboard.press("Enter");
  await see(page, "Acknowledged by ada");
});

test("a block names its sensor, and says where it would not be enforced", async () => {
  await feed(data, [{ type: "state", sensor: "water-003", blocking: { enforcer: null, blocks: [] } }]);
  await goTo(page, "Blocks");
  await press(page, "Block an address…");
  const where = page.getByRole("dialog").locator("[name=sensors]");
  assert.equal(await where.inputValue(), "");
  await page.getByLabel("Address or range").fill("203.0.113.99");
  await where.selectOption("water-003 (blocking is off)");
  await confirm(page, "Block");
  assert.match((await api.get("log")).actions[0].detail, /but it still passes water-003/);
  assert.equal((await api.post("blocks", { sensors: ["lighting-001"], address: "203.0.113.99", seconds: 60 })).action, "block");
});

test("names from the network stay text, on every page, wide or narrow, and in CSV", async () => {
  await feed(data, withMarkup());
  const [{ number }] = (await api.get("incidents")).incidents;
  await page.setViewportSize({ width: 360, height: 800 });
  for (const path of ["overview", "incidents", `incidents/${number}`, "devices", "blocks", "sensors", "models"]) {
    await page.goto(`${server.address}/#/${path}`);
    await page.reload();
    await page.locator("main .card").getByText("<img src=x").first().waitFor();
    assert.equal(await page.locator("main img").count(), 0, path);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, path);
  }
  await page.setViewportSize({ width: 1280, height: 800 });
  for (const [title, rows] of [["Incidents", 301], ["Devices", 80]]) {
    await goTo(page, title);
    await page.getByRole("heading", { name: title, exact: true }).waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export CSV")]);
    const csv = readFileSync(await download.path(), "utf8");
    assert.equal(csv.trim().split("\n").length, 1 + rows);
    assert.ok(csv.includes(`"'=cmd|<img src=x onerror=alert(1)>"", </script>"`));
    assert.doesNotMatch(csv, /(^|,)"?=/m);
  }
});

test("an invited viewer chooses a password, and is offered no action", async () => {
  await goTo(page, "Access");
  await press(page, "Add a user…");
  await page.getByRole("dialog").getByLabel("Name").fill("vic");
  await confirm(page, "Add");
  await page.goto(await page.getByRole("dialog").locator("code").textContent());
  await see(page, "Choose a password");
  await page.getByLabel("password").fill("another long one");
  await page.keyboard.press("Enter");
  await see(page, "Needs attention now");
  await see(page, "vic · viewer");
  assert.equal(await page.locator("main button").count(), 0);
  await api.remove("users/vic");
  await page.getByRole("heading", { name: "Log in" }).waitFor();
});

test("a page says when the console stops answering, and keeps what it showed", async () => {
  await enter(page);
  await until(() => page.locator(".incident").count());
  await server.stop();
  await see(page, "The console does not answer.");
  assert.ok(await page.locator(".incident").count());
});
