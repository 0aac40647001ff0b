// The ways to start a console, and to fail to.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Client, feed, freePort, PASSWORD, program, run, scratch, startConsole, until } from "../support/console.js";

function assertRefused(options, status, reason) {
  const result = spawnSync(program("fogbell"), ["console", "--config", "/dev/null", "--state", scratch(), ...options], { encoding: "utf8", timeout: 30000 });
  assert.equal(result.status, status);
  assert.match(result.stderr, reason);
}

test("a capture is shown behind a one-time link, and leaves nothing behind", async (t) => {
  const folder = scratch();
  writeFileSync(`${folder}/demo.pcap`, execFileSync(program("fogbell-lab"), ["scene", "demo"], { maxBuffer: 1e8 }));
  const server = await startConsole([`${folder}/demo.pcap`, "--state", `${folder}/state`], { env: { ...process.env, TMPDIR: folder } });
  t.after(server.stop);
  const api = new Client(server.address);
  assert.equal(await api.statusOf("GET", "incidents"), 401);
  await api.post("welcome", { secret: server.secret });
  const { incidents } = await api.get("incidents");
  const scanned = execFileSync(program("fogbell"), ["scan", "--json", `${folder}/demo.pcap`], { encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(incidents.map(({ kind }) => kind).reverse(), scanned.map((line) => JSON.parse(line).fogbell.kind));
  assert.equal(incidents[0].sensor, "demo.pcap");
  assert.equal((await api.get("devices?address=10.0.0.9")).count, 1);
  assert.equal((await api.get("overview?span=all")).span.bars.reduce((sum, bar) => sum + bar.incidents, 0), scanned.length);
  await until(async () => (await api.get("models")).original?.kinds.length);
  assert.equal(await api.statusOf("POST", "blocks", { sensors: "all", address: "10.0.0.66", seconds: 60 }), 409);
  assert.equal(await new Client(server.address).statusOf("POST", "login", { name: "guest", password: "" }), 401);
  await server.stop();
  assert.deepEqual(readdirSync(folder), ["demo.pcap"]);
});

test("it serves TLS, with cookies that need it", async (t) => {
  const folder = scratch();
  execFileSync("openssl", ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=console",
    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "certificate"], { cwd: folder, stdio: "ignore" });
  const options = (key) => ["--state", `${folder}/state`, "--tls-cert", `${folder}/certificate`, "--tls-key", `${folder}/${key}`];
  assertRefused([...options("certificate"), "--listen", `${await freePort()}`], 1, /belong together/);
  const server = await startConsole(options("key"));
  t.after(server.stop);
  const api = new Client(server.address, { ca: readFileSync(`${folder}/certificate`) });
  const { headers } = await api.send("POST", "/api/welcome", { secret: server.secret, name: "ada", password: PASSWORD });
  assert.match(headers["set-cookie"][0], /; Secure$/);
  await assert.rejects(new Client(server.address.replace("https", "http")).get("status"));
});

test("it refuses what is unsafe or not its own, and says why", async (t) => {
  const folder = scratch();
  assertRefused(["--state", folder, "--listen", "0.0.0.0:8470"], 2, /in the clear/);
  assertRefused(["--state", folder, "--tls-key", "key"], 2, /go together/);
  assertRefused([`${folder}/missing.pcap`], 1, /missing.pcap/);
  assertRefused(["--state", folder, "--reset", "ada"], 1, /give the console's --state or --data/);

  mkdirSync(`${folder}/open`);
  chmodSync(`${folder}/open`, 0o777);
  assertRefused(["--data", `${folder}/open`], 1, /another user can write here/);

  await feed(`${folder}/data`, []);
  for (const [change, reason] of [["user_version = 2", /format version 2, and this fogbell reads version 1/], ["application_id = 7", /not a console's/]]) {
    execFileSync("sqlite3", [`${folder}/data/console.db`, `PRAGMA ${change}`]);
    const before = readFileSync(`${folder}/data/console.db`);
    assertRefused(["--data", `${folder}/data`], 1, reason);
    assert.ok(before.equals(readFileSync(`${folder}/data/console.db`)));
  }

  t.after((await startConsole(["--state", `${folder}/state`])).stop);
  assertRefused(["--state", `${folder}/state`], 1, /another console/);
});

test("a sensor that falls silent is one incident, in the console and its outputs, until it is back", async (t) => {
  const folder = scratch();
  const common = "[sensor]\nname = gw-07\nstate = state\n[fleet]\nhealth_every = 1s\n";
  writeFileSync(`${folder}/sensor.conf`, `${common}[sources]\ncollect = ${await freePort()}\n`);
  writeFileSync(`${folder}/console.conf`, `${common}[output pager]\nto = file:pager.json\nhealth_every = never\n`);
  writeFileSync(`${folder}/pager.json`, "");
  const paged = () => readFileSync(`${folder}/pager.json`, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line));
  const watch = () => run(["watch", "--config", `${folder}/sensor.conf`], { stdio: "ignore" });

  let server = await startConsole(["--config", `${folder}/console.conf`]);
  let sensor = watch();
  t.after(() => Promise.all([sensor.stop(), server.stop()]));
  let api = await new Client(server.address).welcome(server.link);
  await until(async () => (await api.get("sensors")).sensors[0]?.health === "well");
  await sensor.stop();
  await until(() => paged().length);
  await until(async () => (await api.get("overview")).attention[0]?.kind === "silent-sensor");

  await server.stop();
  server = await startConsole(["--config", `${folder}/console.conf`]);
  api = new Client(server.address);
  await api.post("login", { name: "ada", password: PASSWORD });
  assert.equal((await api.get("sensors")).sensors[0].health, "silent");
  sensor = watch();
  await until(() => paged().length > 1);
  const [opening, closing] = paged();
  assert.deepEqual([opening.host, opening.fogbell.state, closing.fogbell.state, closing.fogbell.id], ["gw-07", "open", "closed", opening.fogbell.id]);
  await until(async () => (await api.get("incidents?state=closed")).count === 1);
});
