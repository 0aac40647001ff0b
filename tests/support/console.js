// Starts consoles for tests and the benchmark, and calls their API.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const PASSWORD = "lantern harbour 7";
const PATIENCE = 30000;

process.setMaxListeners(100); // Each folder and process has one that cleans up.

export const program = (name) => `${process.env.FOGBELL_BUILD ?? fileURLToPath(new URL("../../build/check", import.meta.url))}/${name}`;

/** A folder that goes when the process ends. */
export function scratch() {
  const folder = mkdtempSync(`${tmpdir()}/fogbell-test-`);
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Returns what 'look' does, once that is true. */
export async function until(look) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) {
      return found;
    }
  }
  assert.fail(`Gave up waiting for: ${look}`);
}

/** Stores sensors' messages in the console's folder 'data'. */
export async function feed(data, messages) {
  mkdirSync(data, { recursive: true, mode: 0o700 });
  const child = spawn(program("fogbell-feed"), [`${data}/console.db`], { stdio: ["pipe", "inherit", "inherit"] });
  const exit = once(child, "exit");
  function* lines() {
    for (const message of messages) {
      yield `${JSON.stringify(message)}\n`;
    }
  }
  await pipeline(Readable.from(lines()), child.stdin);
  assert.deepEqual(await exit, [0, null]);
}

/** Runs fogbell until stop(), which checks that it ends well. */
export function run(options, settings) {
  const child = spawn(program("fogbell"), options, { stdio: ["ignore", "pipe", "inherit"], ...settings });
  const exit = once(child, "exit");
  process.on("exit", () => child.kill());
  const stop = async () => {
    child.kill();
    assert.deepEqual(await exit, [0, null]);
  };
  return { child, stop };
}

/** Returns {address, link, secret, stop}.  No configuration of this machine's is read. */
export async function startConsole(options, settings) {
  const own = ["console", "--json", "--config", "/dev/null", "--listen", `127.0.0.1:${await freePort()}`];
  const { child, stop } = run([...own, ...options], settings);
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { address, link } = JSON.parse(line);
  return { address, link, secret: link?.split("/").pop(), stop };
}

/** Keeps cookies and the CSRF token, as a browser's page does. */
export class Client {
  cookies = new Map();

  /** 'settings' are those of http.request(). */
  constructor(address, settings = {}) {
    this.address = address;
    this.settings = settings;
  }

  async send(method, path, body, headers = {}) {
    const Cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const request = (this.address.startsWith("https") ? https : http).request(this.address + path, {
      agent: false, ...this.settings, method, headers: { Cookie, "X-CSRF-Token": this.csrf ?? "", ...this.settings.headers, ...headers },
    });
    const [response] = await once(request.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const json = response.headers["content-type"] === "application/json" ? JSON.parse(text) : undefined;
    response.headers["set-cookie"]?.forEach((cookie) => this.cookies.set(...cookie.split(";")[0].split("=")));
    this.csrf = json?.csrf ?? this.csrf;
    return { status: response.statusCode, headers: response.headers, text, json };
  }

  async #succeed(method, path, body) {
    const { status, text, json } = await this.send(method, `/api/${path}`, body);
    assert.equal(status, 200, `${method} ${path}: ${text}`);
    return json ?? text;
  }

  get = (path) => this.#succeed("GET", path);
  post = (path, body = {}) => this.#succeed("POST", path, body);
  remove = (path) => this.#succeed("DELETE", path);
  statusOf = async (method, path, body, headers) => (await this.send(method, `/api/${path}`, body, headers)).status;

  /** Uses a one-time link. */
  async welcome(link, name = "ada") {
    await this.post("welcome", { secret: link.split("/").pop(), name, password: PASSWORD });
    return this;
  }

  withToken = (token) => new Client(this.address, { headers: { Authorization: `Bearer ${token}` } });
}
