// Headless Chromium, from PATH or the variable CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { PASSWORD } from "./console.js";

/** Returns {page, close}.  close() fails if a script threw, broke the content policy, or asked another host for anything. */
export async function openBrowser(address, settings) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage(settings);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(address) || faults.push(request.url()));
  const close = async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  };
  return { page, close };
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).first().click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();
export const goTo = (page, title) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: title }).click();

export async function confirm(page, verb) {
  const dialog = await page.getByRole("dialog").elementHandle();
  await press(page.getByRole("dialog"), verb);
  await dialog.waitForElementState("hidden");
}

/** In the form for logging in, or the one that a one-time link leads to. */
export async function enter(page, name = "ada", password = PASSWORD) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("password").fill(password);
  await page.keyboard.press("Enter");
}
