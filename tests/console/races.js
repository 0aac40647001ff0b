// For hostile/races.bats: all the console's threads at once.  The sensor's state is in the working directory.
import { writeFileSync } from "node:fs";
import { Client, freePort, PASSWORD, startConsole, until } from "../support/console.js";

const LISTS = ["overview", "incidents?q=ports", "incidents.csv", "devices", "blocks", "sensors", "models", "log"];

writeFileSync("console.conf", `[fleet]\nbroker = mqtt://127.0.0.1:${await freePort()}\n[output pager]\nto = file:pager.json\n`);
const server = await startConsole(["--config", "console.conf", "--state", "state"]);
const api = await new Client(server.address).welcome(server.link);
let isOver = false;

async function read() {
  const own = new Client(server.address);
  await own.post("login", { name: "ada", password: PASSWORD });
  while (!isOver) {
    await Promise.all([own.send("GET", "/"), ...LISTS.map(own.get)]);
  }
}

async function command(path, body) {
  const { number } = await api.post(path, body);
  await until(async () => (await api.get(`log/${number}`)).commands[0].state === "done");
}

async function learn() {
  const { number } = await until(async () => (await api.get("incidents?kind=scan")).incidents[0]);
  await command(`incidents/${number}/mark`, { mark: "false" });
  await api.post("models/retrain");
  await command("models/promote", { candidate: 1, sensors: "all", despite_warnings: true });
}

const block = (host) => command("blocks", { sensors: "all", address: `203.0.113.${host}`, seconds: 60 });

await until(async () => (await api.get("sensors")).sensors[0]?.heard);
await Promise.all([read(), read(), Promise.all([learn(), block(77), block(78)]).then(() => (isOver = true))]);
await server.stop();
