// Markets, filters, measured related rows and endless rows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import { call, catalogue, loaded, useShop } from "./site.js";

const shop = useShop();
const ROUTES = ["collection", "home", "related"];
const elements = (attributes = "") => `<vitrine-home ${attributes}></vitrine-home>
  <vitrine-related products="p1" ${attributes}></vitrine-related>
  <vitrine-collection card="${shop.card}" ${attributes}></vitrine-collection>`;

/** A shopper whose `lists` are the requests for lists, each with its `route`. */
async function shopper(t) {
  const { page, ...rest } = await shop.shopper(t);
  const lists = [];
  page.on("request", (request) => {
    const { pathname } = new URL(request.url());
    const route = ROUTES.find((name) => pathname === `/v1/${name}`);
    if (route) lists.push({ route, ...request.postDataJSON() });
  });
  /** A field of the latest request to each route. */
  const asked = (field) => ROUTES.map((name) => lists.findLast(({ route }) => route === name)[field]);
  return { page, lists, asked, ...rest };
}

test("every list is asked for with the shopper and the market, and every event names the market", async (t) => {
  const { page, asked, events, sent } = await shopper(t);
  for (const [market, currency] of [["uk", "GBP"], ["de", "EUR"]]) {
    await shop.vitrine.admin.post("/v1/products", { products: catalogue(30).map(({ id }) => ({ id, market, currency, price: "20" })) });
  }
  await shop.vitrine.admin.post("/v1/pages/await", {});
  await page.goto(shop.page("/", elements(), { script: 'data-market="uk"' }));
  await loaded(page);
  assert.match(await page.locator("vitrine-home a.product").first().textContent(), /£20/);
  await call(page, "addToCart", { productId: "p1" });
  await eventually("events", () => sent("IMPRESSION").length && sent("ADD_TO_CART").length);
  assert.deepEqual(asked("visitorId"), Array(3).fill(await call(page, "visitorId")));
  assert.deepEqual(new Set([...asked("market"), ...events.map(({ market }) => market)]), new Set(["uk"]));

  await call(page, "config", { market: "de" });
  await eventually("the other market's lists", () => asked("market").join() === "de,de,de");
});

test("a filter goes with each list, and one that is not JSON gives the fallback", async (t) => {
  const { page, asked } = await shopper(t);
  const filter = { categories: ["Hats"], onSale: false };
  await page.goto(shop.page("/", elements(`filter='${JSON.stringify(filter)}'`)));
  await loaded(page);
  assert.deepEqual(asked("filter"), Array(3).fill(filter));
  assert.ok(await page.locator("vitrine-collection a").count());

  await page.locator("vitrine-home").evaluate((home) => {
    home.append(Object.assign(document.createElement("p"), { textContent: "Fallback" }));
    home.setAttribute("filter", "Hats");
  });
  await page.getByText("Fallback").waitFor();
});

test("a related card has the token of its own list, which follows it to the cart", async (t) => {
  const { page, sent } = await shopper(t);
  const stay = '<script>addEventListener("vitrine-click", (event) => event.preventDefault())</script>';
  const answer = page.waitForResponse("**/v1/related");
  await page.goto(shop.page("/", `<vitrine-related products="p1" list="boughtTogether"></vitrine-related>${stay}`));
  const { boughtTogether, similar, similarToken } = await (await answer).json();
  assert.deepEqual([boughtTogether, similarToken.length > 0], [[], true]);
  await page.locator("a.product").nth(1).click();
  await call(page, "addToCart", { productId: similar[1].id });
  await eventually("the add", () => sent("ADD_TO_CART").length);
  assert.deepEqual(sent("CLICK")[0].items, [{ productId: similar[1].id, position: 2 }]);
  assert.deepEqual([sent("CLICK")[0].attributionToken, sent("ADD_TO_CART")[0].attributionToken], [similarToken, similarToken]);
});

test("endless rows load on scroll, past a failure, until there are none", async (t) => {
  const { page, lists } = await shopper(t);
  const pages = [];
  page.on("response", async (response) => response.url().endsWith("/v1/home") && response.ok() && pages.push(await response.json()));
  await page.goto(shop.page("/", "<vitrine-home endless></vitrine-home>"));
  await loaded(page);
  assert.equal(lists.length, 1);
  await page.route("**/v1/home", (route) => route.abort(), { times: 1 });
  const rows = page.locator("section");
  await eventually("the last page", async () => {
    await page.keyboard.press("End");
    return pages.at(-1)?.nextPageToken === "" && (await rows.count()) === pages.flatMap(({ carousels }) => carousels).length;
  });
  const tokens = pages.slice(0, -1).map(({ nextPageToken }) => nextPageToken);
  assert.deepEqual(lists.map(({ pageToken }) => pageToken), [undefined, tokens[0], ...tokens]);
  const products = await page.locator("a.product").evaluateAll((links) => links.map(({ href }) => href));
  assert.ok(tokens.length > 0 && new Set(products).size === products.length);
});

test("without the attribute, scrolling loads no further rows", async (t) => {
  const { page, lists, sent } = await shopper(t);
  await page.goto(shop.page("/", '<vitrine-home carousels="1"></vitrine-home>'));
  await eventually("the last row to be seen", () => sent("IMPRESSION").length);
  assert.equal(lists.length, 1);
});
