// Times every page of a console that holds a million incidents from 200 sensors.  It keeps the database in the folder
// that it is given, and builds it only if it is not there.
import { existsSync, rmSync, statSync } from "node:fs";
import { Client, feed, PASSWORD, startConsole } from "../../tests/support/console.js";
import { messagesOf, sensorName } from "./city.js";

const CITY = { incidents: 1e6, days: 300, sensors: 200, devices: 250, blocks: 50 };
const LIMIT = 200;
const REPEATS = 3;

const daysAgo = (days) => new Date(Date.now() - days * 864e5).toISOString();
const list = (...parts) => `incidents?${["fold=yes", ...parts].join("&")}`;

const FILTERS = ["kind=scan", "kind=flood", "kind=arp-spoof", `sensor=${sensorName(17)}`, "vertical=water", "severity=1", "severity=2",
  "state=open", "state=closed", "status=waiting", "status=acknowledged", "mark=none", "mark=false", "blocked=yes", "blocked=no",
  "attacker=203.0.113.9", "address=10.0.0.9"];
const pairs = FILTERS.flatMap((a, i) => FILTERS.slice(i + 1).filter((b) => a.split("=")[0] !== b.split("=")[0]).map((b) => list(a, b)));

async function casesFor(api) {
  const { incidents: [deep] } = await api.get(`incidents?to=${daysAgo(290)}`);
  const { incidents: [grouped] } = await api.get("incidents?attacker=203.0.113.9");
  return {
    "Overview, for each span": ["1h", "24h", "48h", "7d", "14d", "30d", "all"].map((span) => `overview?span=${span}`),
    "Counters and choices": ["status", "choices"],
    "Incidents, by each filter": [list(), ...FILTERS.map((filter) => list(filter)), list(`from=${daysAgo(100)}`, `to=${daysAgo(99)}`)],
    "Incidents, by each pair of filters": pairs,
    "Incidents, 97% of the way back": [list(`before=${deep.number}`), ...FILTERS.map((filter) => list(filter, `before=${deep.number}`))],
    "Search, common words": ["tried", "cam", "10.0", "203.0.113", "tried ports host refused", "signify lamp"].map((q) => list(`q=${q}`)),
    "Search, rare words": [deep.id, deep.device.mac, "198.18.7.7", "gateway", "lamp-17 lighting-013"].map((q) => list(`q=${q}`)),
    "Search, absent words": ["zebra", "172.16.0.1", "tried zebra", "zzz"].map((q) => list(`q=${q}`)),
    "Search, common words that never meet": [list("q=ports logins"), list("q=tried in 10.0 tcp ports logins"),
      list("q=tried in s 10 10.0 10.0.0 tcp usually flows that failed 99 2 3 02:00 host", "severity=1", "state=closed", "mark=none",
        "status=waiting", "blocked=yes")],
    "One incident": [`incidents/${deep.number}`, `incidents/${grouped.number}`],
    "Devices (50,000)": ["", "?offset=49950", "?q=camera", "?q=zebra", "?state=learning&offset=5000", `?sensor=${sensorName(199)}`].map((query) => `devices${query}`),
    "Blocks (10,000)": ["blocks", "blocks?offset=9000", "blocks?q=zebra", `blocks?sensor=${sensorName(9)}`, "suppressions"],
    "Sensors, models, log, access": ["sensors", "models", "log", "log?user=nobody", "users", "tokens"],
  };
}

/** Acknowledges 10,000 incidents and marks 1,000, which also fills the log. */
async function work(api) {
  for (let day = 1; day <= 30; day += 3) {
    const { incidents } = await api.get(`incidents?limit=1000&to=${daysAgo(day)}`);
    await api.post("incidents/acknowledge", { incidents: incidents.map(({ number }) => number) });
    for (const { number } of incidents.slice(0, 100)) {
      await api.post(`incidents/${number}/mark`, { mark: number % 3 ? "true" : "false" });
    }
  }
}

async function millisecondsFor(api, path) {
  const start = performance.now();
  await api.get(encodeURI(path));
  return performance.now() - start;
}

const data = process.argv[2];
if (!existsSync(data)) {
  console.error(`Storing ${CITY.incidents.toLocaleString("en")} incidents in ${data}, which takes some minutes.`);
  const start = performance.now();
  await feed(data, messagesOf(CITY)).catch((error) => {
    rmSync(data, { recursive: true });
    throw error;
  });
  const rate = Math.round((1000 * CITY.incidents) / (performance.now() - start));
  console.log(`Stored ${rate} incidents a second, in ${(statSync(`${data}/console.db`).size / 1e9).toFixed(1)} GB.\n`);
}

const server = await startConsole(["--data", data, "--most-incidents", "2000000", "--state", `${data}/no-sensor`]);
const api = new Client(server.address);
await (server.link ? work(await api.welcome(server.link)) : api.post("login", { name: "ada", password: PASSWORD }));

console.log("| Page | Requests | Median (ms) | Slowest (ms) |\n|---|--:|--:|--:|");
let slowest = { time: 0 };
for (const [title, paths] of Object.entries(await casesFor(api))) {
  const times = [];
  for (const path of Array(REPEATS).fill(paths).flat()) {
    times.push({ path, time: await millisecondsFor(api, path) });
  }
  times.sort((a, b) => a.time - b.time);
  console.log(`| ${title} | ${times.length} | ${times[times.length >> 1].time.toFixed(0)} | ${times.at(-1).time.toFixed(0)} |`);
  slowest = times.at(-1).time > slowest.time ? times.at(-1) : slowest;
}
console.log(`\nThe slowest was /api/${slowest.path}`);
await server.stop();
process.exitCode = slowest.time < LIMIT ? 0 : 1;
