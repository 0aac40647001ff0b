// The analyst in loop.bats.  The sensor blocks with nftables, and its state is in the working directory.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { confirm, enter, goTo, openBrowser, press, see } from "../support/browser.js";
import { Client, startConsole, until } from "../support/console.js";

const { LAB, ATTACKER, CLIENT, DEVICE } = process.env;

/** Resolves to whether it succeeded. */
const on = (host, command) =>
  new Promise((resolve) => execFile("nsenter", [`--net=/run/netns/${LAB}-${host}`, ...command.split(" ")], (error) => resolve(!error)));
const scan = () => on("attacker", `nmap -n -Pn -sT -p1-400 --max-retries 0 --host-timeout 3s ${DEVICE}`);
const reachesDevice = (host) => on(host, `curl -s --noproxy * --max-time 1 http://${DEVICE}/`);

const server = await startConsole(["--state", "state"]);
const api = await new Client(server.address).welcome(server.link);
const { page, close } = await openBrowser(server.address);
const scans = async () => (await api.get("incidents?kind=scan")).count;
const running = () => page.locator(".card", { hasText: "What runs where" });

async function seeTheAttack() {
  await page.goto(server.address);
  await enter(page);
  await see(page, "Nothing needs attention");
  await scan();
  await page.getByRole("link", { name: `Scan from ${ATTACKER}` }).click();
  await see(page, /tried \d+ ports on one host/);
  await see(page, /usually/);
  await see(page.locator(".card", { hasText: "Sample flows" }), `${ATTACKER}:`);
  await see(page, `ip.addr == ${ATTACKER}`);
  await see(page, /min left/);
}

async function markItFalse() {
  await press(page, "Acknowledge");
  await see(page, "Acknowledged by ada");
  assert.equal((await api.get("incidents?mark=none")).count, 1);
  await press(page, "A false alarm");
  await confirm(page, "Mark as false");
  await see(page, "The sensor now keeps quiet");
  await goTo(page, "Blocks");
  await see(page, "Nothing is blocked");
  assert.ok(await reachesDevice("attacker"));
}

async function blockAndReleaseByHand() {
  await press(page, "Block an address…");
  await page.getByLabel("Address or range").fill(CLIENT);
  await confirm(page, "Block");
  await see(page, `all from ${CLIENT}`);
  await until(async () => !(await reachesDevice("client")));
  await press(page, "Release");
  await confirm(page, "Release");
  await until(() => reachesDevice("client"));
}

async function retrainAndPromote() {
  await goTo(page, "Models");
  await press(page, "Retrain");
  await page.getByRole("row", { name: /Your marks 0 of 1 1 of 1/ }).waitFor();
  await press(page, "Promote…");
  await confirm(page, /^Promote/);
  await see(running(), "candidate 1");
}

/** With the pattern no longer quieted, only the new model can keep the scan from being raised. */
async function repeatTheTraffic() {
  await goTo(page, "Blocks");
  await press(page, "Lift");
  await confirm(page, "Lift");
  await page.getByText("Quieted by false marks").waitFor({ state: "hidden" });
  await scan();
  writeFileSync("words", Array.from({ length: 200 }, (_, i) => `guess${i}\n`).join(""));
  await goTo(page, "Incidents");
  await on("client", `timeout 5 hydra -I -l admin -P words http-get://${DEVICE}/private/`);
  await see(page, `Brute force from ${CLIENT}`);
  await on("attacker", `timeout 10 hping3 -nq -S -p 80 -c 5000 -i u500 --rand-source ${DEVICE}`);
  await see(page, /Flood from/);
  assert.equal(await scans(), 1);
}

async function rollBack() {
  await goTo(page, "Models");
  await press(running(), "Roll back");
  await see(running(), "The original models");
  await scan();
  await until(async () => (await scans()) === 2);
  await goTo(page, "Log");
  for (const deed of ["marked scan", `blocked ${CLIENT}`, "built candidate 1", "promoted candidate 1", "rolled back"]) {
    await page.getByRole("row", { name: new RegExp(`ada.*${deed}`, "i") }).waitFor();
  }
}

try {
  for (const step of [seeTheAttack, markItFalse, blockAndReleaseByHand, retrainAndPromote, repeatTheTraffic, rollBack]) {
    console.log(`${step.name}, at ${process.uptime().toFixed(0)} s`);
    await step();
  }
} catch (error) {
  console.log(await page.locator("body").innerText());
  throw error;
} finally {
  await Promise.all([close(), server.stop()]);
}
