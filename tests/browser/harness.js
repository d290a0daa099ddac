// Drives the real binary and a real Chromium, on loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const BINARY = process.env.VITRINE_BINARY ?? fileURLToPath(new URL("../../target/debug/vitrine", import.meta.url));
export const PATIENCE = 120_000;
/** Vitrine's bot filter drops the events of a browser that calls itself headless. */
export const SHOPPER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
/** Without these, Chromium calls home. */
export const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };
export const SMALL_DEMO = ["demo", "--products", "480", "--shoppers", "200", "--events", "6000"];

/** Waits for something that must come, however busy the machine, and gives the first truthy answer. */
export async function eventually(what, attempt) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(100)) {
    const value = await attempt();
    if (value) return value;
  }
  assert.fail(`gave up waiting: ${what}`);
}

/** One of a server's two listeners. */
export class Listener {
  constructor(url, key) {
    this.url = url;
    this.key = key;
  }

  withKey(key) {
    return new Listener(this.url, key);
  }

  /** Gives the response, whatever its status. */
  send(method, path, body) {
    const headers = this.key ? { authorization: `Bearer ${this.key}` } : {};
    return fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
  }

  /** Gives the JSON of a call that must succeed. */
  async call(method, path, body) {
    const response = await this.send(method, path, body);
    const text = await response.text();
    assert.equal(response.status, 200, `${method} ${path}: ${text}`);
    return JSON.parse(text);
  }

  get(path) {
    return this.call("GET", path);
  }

  post(path, body) {
    return this.call("POST", path, body);
  }
}

/**
 * Runs `vitrine demo …` or `vitrine serve` on free ports and in a folder of its own, until it is ready.
 * Settings go in `env`, such as `VITRINE__SERVER__KEYS__TEST`, or in the text of a settings file.
 */
export async function startVitrine(command = SMALL_DEMO, env = {}, settings = "", adminAddress = "127.0.0.1:0") {
  const folder = await mkdtemp(join(tmpdir(), "vitrine-browser-"));
  await writeFile(join(folder, "settings.toml"), settings);
  const addresses = ["--listen", "127.0.0.1:0", "--admin-listen", adminAddress];
  const child = spawn(BINARY, [...command, ...addresses, "--config", "settings.toml"], {
    cwd: folder,
    env: { ...process.env, ...env, TMPDIR: folder, VITRINE__TELEMETRY__LOG_FORMAT: "json" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const log = [];
  createInterface(child.stderr).on("line", (line) => log.push(line));
  process.once("exit", () => child.kill("SIGKILL"));
  await once(child, "spawn");
  const exited = once(child, "exit");
  const logged = (message) =>
    eventually(`the server to log "${message}"`, () => {
      assert.equal(child.exitCode ?? child.signalCode, null, `the server has stopped:\n${log.join("\n")}`);
      return log.find((line) => line.includes(`"message":"${message}"`));
    });
  const { storefront, admin } = JSON.parse(await logged("listening")).fields;
  await logged("ready");
  return {
    storefront: new Listener(`http://${storefront}`),
    admin: new Listener(`http://${admin}`),
    async stop() {
      child.kill("SIGKILL");
      await exited;
      await rm(folder, { recursive: true });
    },
  };
}

/** The program that an environment variable names, or else the one on the PATH. */
export function findProgram(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `there is no ${name} on the PATH, and ${variable} is not set`);
  return path;
}

/** Launches Chromium with its back/forward cache on, as shoppers have it. */
export function launchBrowser() {
  const executablePath = findProgram("chromium", "CHROMIUM");
  const ignoreDefaultArgs = ["--disable-back-forward-cache"];
  return chromium.launch({ executablePath, args: FLAGS, ignoreDefaultArgs, timeout: PATIENCE });
}

/**
 * A page in a browser profile of its own, which closes with the test `t`. An uncaught error in any of the
 * profile's pages fails the test. `options` are those of Playwright's `newContext`.
 */
export async function openPage(t, browser, options = {}) {
  const context = await browser.newContext({ userAgent: SHOPPER, viewport: DESKTOP, locale: "en-US", ...options });
  context.setDefaultTimeout(PATIENCE / 2);
  const errors = [];
  context.on("weberror", (event) => errors.push(event.error().stack));
  t.after(async () => {
    // Closing can hang while a page navigates. The browser takes what is left with it.
    await Promise.race([context.close(), sleep(10_000, null, { ref: false })]);
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}

/** Fails if axe finds a serious or critical violation on the page as it stands. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  // A part that reloads is dimmed for a moment, and may start to reload at any time.
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("[aria-busy] { opacity: 1 !important; transition: none !important; }");
    document.adoptedStyleSheets.push(sheet);
  });
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  assert.deepEqual(serious, [], `axe on ${page.url()}`);
}
