// Launches browsers through Puppeteer. Unlike Playwright, it drives a stock Firefox, and pages that the back/forward cache restores.

import { once } from "node:events";
import { createServer } from "node:net";
import puppeteer from "puppeteer-core";
import { DESKTOP, FLAGS, findProgram, PATIENCE, SHOPPER } from "./harness.js";

const OPTIONS = { defaultViewport: DESKTOP, timeout: PATIENCE };

export function launchChromium() {
  const args = [...FLAGS, "--no-sandbox", `--user-agent=${SHOPPER}`];
  return puppeteer.launch({ ...OPTIONS, executablePath: findProgram("chromium", "CHROMIUM"), args });
}

/** Firefox cannot call home: it resolves no name, and all but loopback goes to a proxy that hangs up. */
export async function launchFirefox() {
  const deadEnd = createServer((socket) => socket.destroy()).unref();
  await once(deadEnd.listen(0, "127.0.0.1"), "listening");
  const { address, port } = deadEnd.address();
  const extraPrefsFirefox = {
    "network.proxy.type": 1,
    "network.proxy.http": address,
    "network.proxy.http_port": port,
    "network.proxy.ssl": address,
    "network.proxy.ssl_port": port,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
  };
  const executablePath = findProgram("firefox-esr", "FIREFOX");
  const env = { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" };
  return puppeteer.launch({ ...OPTIONS, browser: "firefox", executablePath, extraPrefsFirefox, env });
}
