// Merchandising beyond the home page: lists, filters, markets, pairings and weighed attributes.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { event, openWith, pick, press, publishedBy, record, show, startSmallShop, told } from "./console.js";
import { assertAccessible, launchBrowser } from "./harness.js";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startSmallShop(), launchBrowser()]);
  const products = Array.from({ length: 60 }, (_, nth) => ({ id: `p${nth}`, market: "uk", currency: "GBP", price: "9" }));
  await server.admin.post("/v1/products", { products });
  await server.admin.post("/v1/pages/await", {});
});
after(() => Promise.all([server?.stop(), browser?.close()]));

async function publish(page, noun) {
  await assertAccessible(page);
  await press(page, "Publish");
  await told(page, `The ${noun} is published`);
  return (await publishedBy(server))[`${noun}s`][0];
}

test("a rule gets a filter, its lists and a market", async (t) => {
  const page = await openWith(t, browser, server, {}, "rules/+new");
  await page.getByRole("radio", { name: /^Boost/ }).check();
  await page.getByRole("radio", { name: "Filter" }).check();
  await pick(page, "Of any of these brands", "Birch");
  await page.getByLabel("Highest price").fill("50");
  await page.getByLabel("Search results").check();
  await page.getByRole("checkbox", { name: "uk", exact: true }).check();
  await page.getByText("The rule is for other lists").waitFor();
  const { target, lists, audience } = await publish(page, "rule");
  assert.deepEqual([target.filter.brands, target.filter.maxPrice, lists, audience.markets], [["Birch"], "50", ["search"], ["uk"]]);
  await page.getByRole("cell", { name: "Boost 3 times on search results" }).waitFor();

  const ranked = async (market) =>
    (await server.admin.post("/v1/listing/rank", { productIds: ["p0", "p1"], search: "mug", market })).productIds;
  assert.deepEqual([await ranked("uk"), await ranked("")], [["p1", "p0"], ["p0", "p1"]]);
});

test("a layout's row gets conditions of its own", async (t) => {
  const page = await openWith(t, browser, server, {}, "layouts/+new");
  const row = page.getByRole("group", { name: "Row 1" });
  await row.getByLabel("Shows").selectOption("Products that meet conditions");
  await row.getByLabel("Title", { exact: true }).fill("Under 30");
  await row.getByLabel("Highest price").fill("30");
  await page.locator(".miniature").getByRole("heading", { name: "Under 30" }).waitFor();
  assert.equal((await publish(page, "layout")).rows[0].filter.maxPrice, "30");
});

test("a pairing starts what is bought together", async (t) => {
  const page = await openWith(t, browser, server, {}, "pairings/+new");
  await page.getByRole("radio", { name: "Category" }).check();
  await pick(page, "Which category", "Mugs");
  await pick(page, "Add a product", "Item 077");
  await publish(page, "pairing");
  assert.deepEqual((await server.storefront.get("/v1/related?productIds=p3")).boughtTogether.map(({ id }) => id), ["p77"]);
});

test("a mixcard weighs an attribute", async (t) => {
  const rated = (id, value) => ({ id, title: `Rated ${value}`, price: "5", attributes: [{ name: "rating", value }] });
  await server.admin.post("/v1/products", { products: [rated("low", "2"), rated("high", "5")] });
  await server.admin.post("/v1/pages/await", {});
  const page = await openWith(t, browser, server, {}, "mixcards/+new");
  await page.getByLabel("Title").fill("Best rated");
  await press(page, "Add an attribute");
  await page.getByLabel("Column of the catalogue").fill("rating");
  await page.locator(".top-list li:first-child").getByText("Rated 5").waitFor();
  assert.deepEqual((await publish(page, "mixcard")).attributes, [{ name: "rating", coefficient: 1 }]);
});

test("what sells well and is rarely shown is boosted on the list where it was found", async (t) => {
  const { attributionToken } = await server.admin.post("/v1/listing/token", { category: "Lamps" });
  const send = (shopper, id, types) => record(server, types.map((type) => event(shopper, type, id, { attributionToken })));
  for (let nth = 0; nth < 12; nth++) {
    for (const id of ["p1", "p4"]) await send(`s${nth}`, id, ["IMPRESSION", "VIEW", ...(nth ? [] : ["ADD_TO_CART", "PURCHASE"])]);
    if (nth < 2) await send(`s${nth}`, "p7", ["VIEW", "ADD_TO_CART", "PURCHASE"]);
  }
  const page = await openWith(t, browser, server, {}, "overview");
  await show(page, "engagement/opportunities?context=c:lamps");
  await press(page, "Boost Item 007");
  await told(page, "Boosted on the category page “lamps”");
  assert.deepEqual((await publishedBy(server)).rules[0].lists, ["c:lamps"]);
});
