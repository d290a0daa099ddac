// What the console's tests share.

import assert from "node:assert/strict";
import { openPage, startVitrine } from "./harness.js";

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

export async function show(page, screen) {
  const go = (hash) =>
    new Promise((resolve) => {
      if (location.hash === hash) return resolve();
      addEventListener("hashchange", () => resolve(), { once: true });
      location.hash = hash;
    });
  await page.evaluate(go, `#/default/${screen}`);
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

/** Opens another tab of the same browser, which shares the draft. */
export async function openTab(page, screen) {
  const tab = await page.context().newPage();
  await tab.goto(`${page.url().split("#")[0]}#/default/${screen}`);
  await settled(tab);
  return tab;
}

/** The text of each cell in the line of a table of differences. */
export async function differenceIn(scope, label) {
  const line = scope.getByRole("row").filter({ has: scope.page().getByText(label, { exact: true }) });
  await line.waitFor();
  await scope.locator('[class^="pending-"]').first().waitFor({ state: "detached" });
  return (await line.getByRole("cell").allInnerTexts()).slice(1).map((text) => text.replace(/\s+/g, " ").trim());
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

const BRANDS = ["Alder", "Birch", "Corvid", "Dunvale"];
const PRODUCTS = Array.from({ length: 120 }, (_, nth) => ({
  id: `p${nth}`,
  title: `Item ${String(nth).padStart(3, "0")}`,
  price: `${10 + nth}.00`,
  currency: "EUR",
  brand: BRANDS[nth % BRANDS.length],
  category: [["Mugs", "Lamps", "Rugs"][nth % 3]],
}));

/** Starts a server with a shop of four brands, whose products are "Item 000" to "Item 119". */
export async function startSmallShop() {
  const server = await startVitrine(["serve"]);
  await stock(server);
  return server;
}

export async function stock(server) {
  assert.deepEqual((await server.admin.post("/v1/products", { products: PRODUCTS })).refused, []);
  await server.admin.post("/v1/pages/await", {});
}

export const publishedBy = async (server) => (await server.admin.get("/v1/merchandising")).merchandising;

/** Publishes a document in place of the whole of the last one. */
export async function replaceAll(server, document) {
  const { revision } = await server.admin.get("/v1/merchandising");
  const merchandising = { ...document, hasAllMixcards: true };
  await server.admin.call("PUT", "/v1/merchandising", { merchandising, baseRevision: revision.number });
}

/** Opens a screen of a shop that has just this document. */
export async function openWith(t, browser, server, document, screen) {
  await replaceAll(server, document);
  const page = await openConsole(t, browser, server, screen);
  await settled(page);
  return page;
}
