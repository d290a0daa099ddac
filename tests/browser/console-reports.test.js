// The engagement report of a shop with more products than a page of it holds.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { event, openConsole, press, record } from "./console.js";
import { launchBrowser, startVitrine } from "./harness.js";

const PRODUCTS = Array.from({ length: 120 }, (_, nth) => ({ id: `p${nth}`, title: `Mug ${nth}`, price: "12.50" }));

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(["serve"]), launchBrowser()]);
  await server.admin.post("/v1/products", { products: PRODUCTS.map((product) => ({ ...product, currency: "EUR" })) });
  await record(
    server,
    PRODUCTS.map(({ id }) => event(`buyer-of-${id}`, "PURCHASE", id)),
  );
  await server.admin.post("/v1/pages/await", {});
});
after(() => Promise.all([server?.stop(), browser?.close()]));

test("the report shows more rows on request, and its CSV has them all", async (t) => {
  const page = await openConsole(t, browser, server, "engagement");
  const rows = page.getByRole("row", { name: /^Mug \d+/ });
  await press(page, "Show more");
  await rows.nth(99).waitFor();
  assert.equal(await rows.count(), 100);

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export CSV")]);
  assert.match(download.suggestedFilename(), /^engagement-default-all(-\d{4}-\d\d-\d\d){2}\.csv$/);
  const lines = Buffer.concat(await (await download.createReadStream()).toArray()).toString().split("\n");
  const products = lines.filter((line) => line.includes('"Mug '));
  assert.equal(products.length, PRODUCTS.length);
  assert.ok(products.every((line) => line.includes(",12.50,") && line.includes('"EUR"')), products[0]);
});
