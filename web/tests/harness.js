// A real server and a real browser for each test file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };
/** Only a hang should reach this, however busy the machine is. */
const PATIENCE_MS = 90_000;

export class Server {
  folder = mkdtempSync(join(tmpdir(), "peace-page-"));
  port = "0";

  async start() {
    const flags = ["--port", this.port, "--games-dir", this.folder, "--seed", "1", "--no-open"];
    this.process = spawn(process.env.PEACE, ["serve", ...flags], {
      stdio: ["ignore", "pipe", "pipe"],
    });
    let errors = "";
    this.process.stderr.on("data", (text) => (errors += text));
    for await (const line of createInterface(this.process.stdout)) {
      this.url = line.match(/http:\S+/)[0];
      this.port = new URL(this.url).port;
      return this;
    }
    throw new Error(`peace serve did not start: ${errors}`);
  }

  async kill() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
  }

  async dispose() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  async api(path, body) {
    const headers = { "content-type": "application/json" };
    const init = body && { method: "POST", headers, body: JSON.stringify(body) };
    const answer = await (await fetch(`${this.url}api/${path}`, init)).json();
    assert.equal(answer.error, undefined);
    return answer;
  }

  /** `players` are bots' names, or null for a person. */
  async create(players, start = { deal: { players: players.length } }, seed = "1") {
    const seats = players.map((bot) => ({ bot }));
    return (await this.api("games", { seats, start, seed })).id;
  }

  /** Plays a table of bots to its end. */
  async finish(id) {
    let game = await this.api(`games/${id}`);
    while (!game.places) {
      game = await this.api(`games/${id}/advance`, { revision: game.revision, all: true });
    }
    return game;
  }
}

export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });

/** A page in a fresh profile. `problems` gathers console errors and requests to other places. */
export async function newPage(browser, server, { speed = "instant", ...options } = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript((speed) => {
    localStorage["peace-settings/1"] ??= JSON.stringify({ speed });
  }, speed);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) problems.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(server.url)) problems.push(`loaded ${request.url()}`);
  });
  return { page, problems, visit: (hash = "") => page.goto(server.url + hash) };
}

/**
 * Returns a `test` whose body gets a new page and the file's server. The test fails if the page
 * logs an error, unless `options.expected` matches it.
 */
export function browserTests() {
  let server, browser;
  before(async () => {
    server = await new Server().start();
    browser = await launch();
  });
  after(async () => {
    await browser?.close();
    await server?.dispose();
  });
  return (name, body, { expected, ...options } = {}) =>
    test(name, { timeout: 3 * PATIENCE_MS }, async () => {
      const { page, problems, visit } = await newPage(browser, server, options);
      try {
        await body({ page, server, visit });
      } finally {
        await page.context().close();
        assert.deepEqual(
          problems.filter((problem) => !expected?.test(problem)),
          [],
        );
      }
    });
}
