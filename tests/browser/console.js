// What the console's tests share.

import assert from "node:assert/strict";
import { openPage } from "./harness.js";

/** Opens the console. Anything that its content security policy blocks fails the test. */
export async function openConsole(t, browser, server, screen = "", options = {}) {
  const page = await openPage(t, browser, options);
  const blocked = [];
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && blocked.push(message.text()),
  );
  t.after(() => assert.deepEqual(blocked, []));
  await page.goto(`${server.admin.url}/${screen && `#/default/${screen}`}`);
  return page;
}

/** Waits until the screen has nothing left to load. */
export async function settled(page) {
  await page.locator("h1").waitFor();
  await page.locator('[aria-busy], .skeleton, [class^="pending-"]').first().waitFor({ state: "detached" });
}

export async function show(page, screen, shop = "default") {
  const go = (hash) =>
    new Promise((resolve) => {
      if (location.hash === hash) return resolve();
      addEventListener("hashchange", () => resolve(), { once: true });
      location.hash = hash;
    });
  await page.evaluate(go, `#/${shop}/${screen}`);
  await settled(page);
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();

export const told = (page, text) => page.locator("#toasts").getByText(text).waitFor();

/** Takes a picker's first suggestion, with the keyboard alone. */
export async function pick(page, label, text) {
  const box = page.getByRole("combobox", { name: label });
  await box.fill(text);
  await page.getByRole("listbox").getByRole("option").first().waitFor();
  await box.press("Enter");
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}

/** Publishes as a colleague would. `change` edits the document in place. */
export async function amend(server, change) {
  const { merchandising, revision } = await server.admin.get("/v1/merchandising");
  change(merchandising);
  await server.admin.call("PUT", "/v1/merchandising", { merchandising, baseRevision: revision.number });
}

/** Sends events as the shop's own server. */
export async function record(server, events) {
  assert.deepEqual((await server.admin.post("/v1/events", { events })).refused, []);
}

export const event = (visitorId, type, productId, more = {}) => ({
  visitorId,
  type: `EVENT_TYPE_${type}`,
  items: [{ productId, position: 1 }],
  ...more,
});
