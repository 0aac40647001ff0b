// Who gets in, and what each may do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { after, before, test } from "node:test";
import { Client, PASSWORD, program, scratch, startConsole } from "../support/console.js";

const state = scratch();
const database = `${state}/fogbell-console/console.db`;
let server, ada;

const routesIn = (file, pattern) =>
  [...readFileSync(new URL(`../../${file}`, import.meta.url), "utf8").matchAll(pattern)].map(([, method, path]) => [method, path]);
const ROUTES = routesIn("src/console/api/routes.c", /\{"([A-Z]+)", "\/api\/([^"]+)"/g);
const PRIVATE = ROUTES.filter(([, path]) => path !== "login" && path !== "welcome").map(([method, path]) => [method, path.replace("*", "1")]);

const stranger = () => new Client(server.address);
const invite = async (name, role) => stranger().welcome((await ada.post("users", { name, role })).link);

before(async () => (server = await startConsole(["--state", state, "--host", "soc.example"])));
after(() => server.stop());

test("the first link makes an analyst, and works once", async () => {
  const { secret } = server;
  assert.equal(await stranger().statusOf("POST", "welcome", { secret: `${secret}x`, name: "eve", password: PASSWORD }), 401);
  assert.equal(await stranger().statusOf("POST", "welcome", { secret, name: "ada", password: "short" }), 400);
  assert.equal(await stranger().statusOf("POST", "welcome", { secret, name: "<ada>", password: PASSWORD }), 400);
  ada = await stranger().welcome(server.link);
  assert.equal((await ada.get("session")).role, "analyst");
  assert.equal(await stranger().statusOf("POST", "welcome", { secret, name: "eve", password: PASSWORD }), 401);
});

test("without a login, everything under /api/ is 401", async () => {
  assert.ok(PRIVATE.length > 30);
  for (const [method, path] of [...PRIVATE, ["GET", "nothing"], ["PUT", "incidents"], ["GET", "login"]]) {
    assert.equal(await stranger().statusOf(method, path), 401, path);
  }
  assert.equal(await stranger().withToken(server.secret).statusOf("GET", "incidents"), 401);
  assert.equal(await ada.statusOf("GET", "nothing"), 404);
  assert.equal(await ada.statusOf("PUT", "incidents"), 405);
});

test("the manual has every route, and no other", () => {
  const documented = routesIn("docs/api.md", /^\| `([A-Z]+) \/api\/([^`]+)`/gm).map(([method, path]) => [method, path.replace(/[A-Z]+/, "*")]);
  assert.deepEqual(documented.sort(), [...ROUTES].sort());
});

test("the database is private, and holds no password or secret", async () => {
  const { token } = await ada.post("tokens", { name: "kept" });
  const dump = execFileSync("sqlite3", [database, ".dump"], { encoding: "utf8" });
  assert.match(dump, /\$argon2id\$/);
  for (const secret of [PASSWORD, token, ...ada.cookies.values()]) {
    assert.ok(!dump.includes(secret));
  }
  assert.equal(statSync(database).mode & 0o077, 0);
});

test("a request must name this host, come from its pages and carry the CSRF token", async () => {
  for (const [Host, status] of [["rebound.example", 403], ["127.0.0.1.example", 403], ["localhost:80", 200], ["SOC.example", 200]]) {
    assert.equal((await ada.send("GET", "/", undefined, { Host })).status, status, Host);
    assert.equal(await ada.statusOf("GET", "status", undefined, { Host }), status, Host);
  }
  for (const [method, path] of PRIVATE.filter(([method]) => method !== "GET")) {
    assert.equal(await ada.statusOf(method, path, undefined, { "X-CSRF-Token": "" }), 403, path);
  }
  for (const Origin of ["http://other.example", "http://127.0.0.1:1", "null"]) {
    assert.equal(await ada.statusOf("POST", "tokens", { name: "t" }, { Origin }), 403);
    assert.equal(await stranger().statusOf("POST", "login", { name: "ada", password: PASSWORD }, { Origin }), 403);
  }
  assert.equal(await ada.statusOf("POST", "tokens", { name: "t" }, { Origin: server.address }), 200);
});

test("pages have a strict policy, and cookies are out of scripts' and other sites' reach", async () => {
  const { headers } = await stranger().send("GET", "/");
  assert.match(headers["content-security-policy"], /^default-src 'none';.* frame-ancestors 'none'/);
  assert.doesNotMatch(headers["content-security-policy"], /unsafe|http|\*/);
  assert.equal((await stranger().send("GET", "/pages/../console.db")).status, 404);
  const login = await stranger().send("POST", "/api/login", { name: "ADA", password: PASSWORD });
  assert.deepEqual(login.headers["set-cookie"].map((cookie) => cookie.endsWith("; HttpOnly; SameSite=Strict")), [true, true]);
});

test("a viewer reads, and changes nothing but its own login", async () => {
  const viewer = await invite("vic", "viewer");
  for (const [method, path] of PRIVATE.filter(([, path]) => !/^(logout|password|tokens)/.test(path))) {
    const isRefused = (await viewer.statusOf(method, path)) === 403;
    assert.equal(isRefused, method !== "GET" || path === "users", `${method} ${path}`);
  }
  assert.equal(await viewer.statusOf("POST", "tokens", { name: "up", role: "analyst" }), 403);
  assert.deepEqual((await viewer.get("tokens")).tokens, []);
  assert.equal(await viewer.statusOf("DELETE", `tokens/${(await ada.get("tokens")).tokens[0].number}`), 404);
});

test("a token has at most its user's rights, is named in the log, and can be revoked", async () => {
  const bob = await invite("bob", "analyst");
  const [strong, weak] = [await bob.post("tokens", { name: "soar", role: "analyst" }), await bob.post("tokens", { name: "wall" })];
  await ada.withToken(strong.token).post("users", { name: "cy", role: "viewer" });
  const [{ user, token, detail }] = (await ada.get("log")).actions;
  assert.deepEqual([user, token, detail], ["bob", "soar", "added the viewer cy"]);
  assert.equal(await ada.withToken(weak.token).statusOf("GET", "users"), 403);
  await ada.remove(`tokens/${weak.number}`);
  assert.equal(await ada.withToken(weak.token).statusOf("GET", "status"), 401);
  await ada.post("users/bob/role", { role: "viewer" });
  assert.equal(await ada.withToken(strong.token).statusOf("GET", "users"), 403);
  await ada.remove("users/bob");
  assert.equal(await ada.withToken(strong.token).statusOf("GET", "status"), 401);
  assert.equal(await bob.statusOf("GET", "status"), 401);
});

test("the last analyst stays one", async () => {
  await ada.post("users", { name: "invited", role: "analyst" });
  assert.equal(await ada.statusOf("POST", "users/ada/role", { role: "viewer" }), 409);
  assert.equal(await ada.statusOf("DELETE", "users/ada"), 409);
  assert.equal((await ada.get("session")).role, "analyst");
});

test("guesses are limited, but lock out neither others nor the user's own browser", async () => {
  const dan = await invite("dan", "viewer");
  const guesses = await Promise.all(["dan", "Dan", "DAN", "dAn", "daN", "dan", "dan", "dan"].map((name) =>
    stranger().send("POST", "/api/login", { name, password: "not the password" })));
  assert.deepEqual(guesses.map(({ status }) => status).sort(), [401, 401, 401, 401, 401, 429, 429, 429]);
  assert.ok(guesses.find(({ status }) => status === 429).headers["retry-after"] > 0);
  assert.equal(await stranger().statusOf("POST", "login", { name: "dan", password: PASSWORD }), 429);
  await dan.post("login", { name: "dan", password: PASSWORD });
  await stranger().post("login", { name: "ada", password: PASSWORD });
});

test("a new password ends other sessions and tokens, and logging out or a day ends this one", async () => {
  const [here, there] = [await invite("eli", "viewer"), stranger()];
  await there.post("login", { name: "eli", password: PASSWORD });
  const [own, others] = [await there.post("tokens", { name: "stolen" }), await ada.post("tokens", { name: "unharmed" })];
  assert.equal(await here.statusOf("POST", "password", { old: PASSWORD, password: "密码密码" }), 400);
  assert.equal(await here.statusOf("POST", "password", { old: "not the password", password: "a new one, longer" }), 403);
  await here.post("password", { old: PASSWORD, password: "a new one, longer" });
  assert.equal(await there.statusOf("GET", "status"), 401);
  assert.equal(await there.withToken(own.token).statusOf("GET", "status"), 401);
  assert.equal(await there.withToken(others.token).statusOf("GET", "status"), 200);

  there.cookies = new Map(here.cookies);
  await here.post("logout");
  assert.equal(await there.statusOf("GET", "status"), 401);
  await here.post("login", { name: "eli", password: "a new one, longer" });
  execFileSync("sqlite3", ["-cmd", ".timeout 5000", database, "UPDATE secrets SET expires = expires - 86400 WHERE user = 'eli'"]);
  assert.equal(await here.statusOf("GET", "status"), 401);
});

test("a login with the old password does not outlast a change made at that moment", async () => {
  const [owner, other] = [await invite("flo", "viewer"), stranger()];
  let isChanged = false;
  const change = owner.post("password", { old: PASSWORD, password: "a new one, longer" }).then(() => (isChanged = true));
  const keepLoggingIn = async () => {
    while (!isChanged) {
      await other.send("POST", "/api/login", { name: "flo", password: PASSWORD });
    }
  };
  await Promise.all([change, keepLoggingIn(), keepLoggingIn()]);
  assert.equal(await other.statusOf("GET", "status"), 401);
});

test("bad requests get a reason", async () => {
  for (const [method, path, body, status, reason] of [
    ["POST", "login", "x".repeat(70000), 413, /larger than/],
    ["POST", "login", "{name", 400, /not JSON/],
    ["POST", "login", { name: 7 }, 400, /must be \{"name", "password"\}/],
    ["POST", "login", "[".repeat(60000), 400, /not JSON/],
    ["GET", "incidents?knid=scan", undefined, 400, /no argument 'knid'/],
    ["GET", "incidents?%ff=1", undefined, 400, /no argument/],
    ["GET", "incidents?q=%ff", undefined, 400, /UTF-8/],
    ["GET", `incidents?q=${"a+".repeat(17)}`, undefined, 400, /at most 16 words/],
    ["GET", "incidents?limit=1000000", undefined, 400, /from 1 to 1000/],
    ["GET", "incidents?from=yesterday", undefined, 400, /must be a time/],
    ["GET", "incidents?status=new", undefined, 400, /one of: waiting/],
    ["GET", "incidents/99999999999999999999", undefined, 404, /no such incident/],
    ["POST", "blocks", { sensors: "all", address: "10.0.0", seconds: 60 }, 400, /not an address/],
    ["POST", "blocks", { sensors: ["nowhere"], address: "10.0.0.1", seconds: 60 }, 404, /no sensor 'nowhere'/],
    ["POST", "models/retrain", {}, 409, /Mark some incidents/],
  ]) {
    const answer = await ada.send(method, `/api/${path}`, body);
    assert.equal(answer.status, status, path);
    assert.match(answer.json.error, reason);
  }
});

test("--reset lets someone back in while the console runs, and a restart prints no link", async () => {
  const { link } = JSON.parse(execFileSync(program("fogbell"), ["console", "--json", "--state", state, "--reset", "ada"]));
  assert.ok(link.startsWith(server.address));
  const { token } = await ada.post("tokens", { name: "old" });
  const again = await stranger().welcome(link, "someone-else");
  assert.equal((await again.get("session")).user, "ada");
  assert.equal(await ada.statusOf("GET", "status"), 401);
  assert.equal(await ada.withToken(token).statusOf("GET", "status"), 401);

  await server.stop();
  server = await startConsole(["--state", state]);
  assert.equal(server.link, undefined);
  await stranger().post("login", { name: "ada", password: PASSWORD });
});
