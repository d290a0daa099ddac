// The demo shop, as a shopper uses it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible, DESKTOP, eventually, launchBrowser, openPage, PHONE, SMALL_DEMO, startVitrine } from "./harness.js";
import { layoutShift, loaded, smallControls, withoutTimeLimits } from "./site.js";

let vitrine, browser;
before(async () => {
  [vitrine, browser] = await Promise.all([startVitrine(), launchBrowser()]);
});
after(() => Promise.all([vitrine?.stop(), browser?.close()]));

const report = (context) => vitrine.admin.get(`/v1/engagement?context=${context}&limit=100&sort=orders`);
const titles = (page) => page.locator("vitrine-home .title").allTextContents();

async function openShop(t, options) {
  const page = await openPage(t, browser, options);
  await page.context().addInitScript(withoutTimeLimits);
  return page;
}

/** Does something that leads to another page, and returns once that has drawn. */
async function follow(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
  await loaded(page);
}

/** Returns the page that the server composed. */
async function goHome(page) {
  const answer = page.waitForResponse("**/v1/home");
  await page.goto(vitrine.storefront.url);
  await loaded(page);
  return (await answer).json();
}

async function placeOrder(page) {
  await page.getByRole("button", { name: "Add to cart" }).click();
  await follow(page, () => page.getByRole("link", { name: "View cart" }).click());
  await page.getByLabel("Quantity").fill("2");
  await follow(page, () => page.getByRole("button", { name: "Place order" }).click());
  await page.getByRole("heading", { name: "Thank you for your order" }).waitFor();
}

/** What the journey adds to a context's totals, once every step has arrived. Each page sends its own, in any order. */
async function gainIn(context, journey) {
  const names = ["clicks", "views", "addToCarts", "orders", "units", "revenue"];
  const before = (await report(context)).totals;
  await journey();
  const after = await eventually(`every step in ${context}`, async () => {
    const { totals } = await report(context);
    return names.every((name) => totals[name] !== before[name]) && totals;
  });
  return Object.fromEntries(names.map((name) => [name, after[name] - before[name]]));
}

test("an order shows in the report under the carousel that it came from", async (t) => {
  const page = await openShop(t);
  const { carousels } = await goHome(page);
  const { kind, title, cards } = carousels.findLast(({ cards }) => cards[0].kind === "CARD_KIND_PRODUCT");
  const context = `home:${kind.replace("CAROUSEL_KIND_", "").toLowerCase()}`;
  const gain = await gainIn(context, async () => {
    await follow(page, () => page.getByRole("region", { name: title, exact: true }).getByRole("link").nth(2).click());
    await page.getByRole("heading", { level: 1, name: cards[2].title }).waitFor();
    await placeOrder(page);
  });
  assert.deepEqual(gain, { clicks: 1, views: 1, addToCarts: 1, orders: 1, units: 2, revenue: 2 * cards[2].product.price });
  assert.ok((await report(context)).products.some(({ productId, orders }) => productId === cards[2].id && orders > 0));
});

test("an order through a collection card shows under its landing list", async (t) => {
  const page = await openShop(t);
  const card = (await goHome(page)).carousels.flatMap(({ cards }) => cards).find(({ kind }) => kind === "CARD_KIND_COLLECTION");
  const gain = await gainIn(`card:${card.id}`, async () => {
    await follow(page, () => page.locator("a.collection").first().click());
    await page.getByRole("heading", { level: 1, name: card.title }).waitFor();
    await follow(page, () => page.locator("a.product").first().click());
    await placeOrder(page);
  });
  assert.deepEqual([gain.clicks, gain.orders], [1, 1]);
});

test("an order from a related row shows under that list, in the shopper's market and its currency", async (t) => {
  const page = await openShop(t);
  await goHome(page);
  await follow(page, () => page.getByLabel("Country").selectOption("United Kingdom"));
  const answer = page.waitForResponse("**/v1/related");
  await follow(page, () => page.goto(`${vitrine.storefront.url}/products/p0`));
  const { visitorId, market } = (await answer).request().postDataJSON();
  const [product] = (await (await answer).json()).alsoViewed;
  assert.deepEqual([Boolean(visitorId), market, product.currency], [true, "uk", "GBP"]);

  const gain = await gainIn("related:also_viewed&market=uk", async () => {
    await follow(page, () => page.getByRole("region", { name: "You may also like" }).getByRole("link").first().click());
    await page.getByRole("heading", { level: 1, name: product.title }).waitFor();
    assert.equal(await page.locator("#product .price b").textContent(), `£${(product.price / 100).toFixed(2)}`);
    await placeOrder(page);
  });
  assert.deepEqual(gain, { clicks: 1, views: 1, addToCarts: 1, orders: 1, units: 2, revenue: 2 * product.price });
  assert.equal((await report("related:also_viewed&market=uk")).currency, "GBP");
  // The market does not sell it.
  assert.equal((await page.goto(`${vitrine.storefront.url}/products/p10`)).status(), 404);
});

test("an order from a link in an e-mail shows under its campaign", async (t) => {
  const page = await openShop(t);
  const { picks } = await vitrine.admin.post("/v1/picks", { campaign: "spring", shoppers: [{ visitorId: "visitor-0" }] });
  const product = picks[0].products[1];
  const gain = await gainIn("campaign:spring", async () => {
    await follow(page, () => page.goto(vitrine.storefront.url + product.url));
    await placeOrder(page);
  });
  assert.deepEqual(gain, { clicks: 1, views: 1, addToCarts: 1, orders: 1, units: 2, revenue: 2 * product.price });
});

test("a department's page has only its own products, goes on as the shopper scrolls, and its cards keep the filter", async (t) => {
  const page = await openShop(t);
  await goHome(page);
  await follow(page, () => page.getByRole("link", { name: "Fashion", exact: true }).click());
  const rows = page.locator("vitrine-home .row");
  const first = await rows.count();
  await rows.last().scrollIntoViewIfNeeded();
  await eventually("further rows", async () => (await rows.count()) > first);
  const shown = await page.locator("a.product").evaluateAll((links) => links.map(({ pathname }) => pathname.split("/").pop()));
  const listing = { productIds: shown, filter: { categories: ["Fashion"] } };
  assert.deepEqual([new Set(shown).size, (await vitrine.admin.post("/v1/listing/rank", listing)).productIds.length], [shown.length, shown.length]);

  const card = page.locator("a.collection").first();
  const [, count] = (await card.textContent()).match(/\((\d+)\)$/);
  const request = page.waitForRequest("**/v1/collection");
  await follow(page, () => card.click());
  assert.deepEqual((await request).postDataJSON().filter, listing.filter);
  assert.match(await page.getByRole("status").textContent(), new RegExp(`/ ${count}$`));
});

test("after two products the home page has changed, and each shopper has their own", async (t) => {
  const page = await openShop(t);
  const inTopRow = async (words) => (await titles(page)).slice(0, 10).filter((title) => words.test(title)).length;
  const become = (label) => follow(page, () => page.getByLabel("Shop as").selectOption({ label }));
  const outdoors = /Tent|Backpack|Jacket/;
  // A new visitor's top row varies, and may happen to be full of tents.
  const isPersonal = () => page.getByRole("region", { name: "Picked for you", exact: true }).isVisible();
  await goHome(page);
  assert.ok(!(await isPersonal()));
  for (const tent of ["p7", "p31"]) {
    // The page before may still be sending its impressions.
    const isView = (response) => /EVENT_TYPE_VIEW/.test(response.request().postData());
    await Promise.all([page.waitForResponse(isView), page.goto(`${vitrine.storefront.url}/products/${tent}`)]);
  }
  await follow(page, () => page.getByRole("link", { name: "Hearth & Trail" }).click());
  assert.ok((await isPersonal()) && (await inTopRow(outdoors)) >= 5);

  await become("Home cooking");
  assert.ok((await inTopRow(/Casserole|Olive Oil|Knife/)) >= 5);
  await become("Yourself");
  assert.ok((await inTopRow(outdoors)) >= 5);
  await follow(page, () => page.getByRole("button", { name: "Start over" }).click());
  assert.ok(!(await isPersonal()));
});

test("the generated history fills the reports", async () => {
  const { contexts } = await vitrine.admin.get("/v1/engagement/contexts?sort=impressions&limit=100");
  const kinds = new Set(contexts.map(({ context }) => context.split(":")[0]));
  for (const kind of ["home", "card", "c", "q"]) assert.ok(kinds.has(kind), kind);
  assert.ok(contexts[0].totals.clicks > 10 && contexts[0].totals.orders > 0);
});

for (const [name, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`every page fits a ${name}, holds still and passes axe`, async (t) => {
    const page = await openShop(t, { viewport });
    const steps = [
      () => page.goto(`${vitrine.storefront.url}/products/none`),
      () => page.getByRole("link", { name: "Cart 0" }).click(),
      () => page.getByRole("link", { name: "Find something good" }).click(),
      () => page.getByRole("link", { name: "Fashion", exact: true }).click(),
      () => page.getByRole("link", { name: "Shop all" }).click(),
      () => page.locator("a.product").first().click(),
      () => page.getByRole("button", { name: "Add to cart" }).click().then(() => page.getByText("View cart").click()),
      () => page.getByRole("button", { name: "Place order" }).click(),
    ];
    for (const step of steps) {
      await follow(page, step);
      assert.equal(await layoutShift(page), 0, page.url());
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), page.url());
      if (viewport === PHONE) assert.deepEqual(await smallControls(page), []);
      await assertAccessible(page);
    }
  });
}

/** Returns the product's title. */
async function addToCart(page, id) {
  await page.goto(`${vitrine.storefront.url}/products/${id}`);
  await page.getByRole("button", { name: "Add to cart" }).click();
  return page.locator("h1").textContent();
}

test("a double click places one order", async (t) => {
  const page = await openShop(t);
  await addToCart(page, "p0");
  await page.goto(`${vitrine.storefront.url}/cart`);
  const orders = await page.getByRole("button", { name: "Place order" }).evaluate((button) => {
    const calls = [];
    window.vitrine = (name) => calls.push(name);
    button.click();
    button.click();
    return calls;
  });
  assert.deepEqual(orders, ["order"]);
});

test("two tabs share one cart", async (t) => {
  const page = await openShop(t);
  const other = await page.context().newPage();
  await addToCart(page, "p0");
  await page.goto(`${vitrine.storefront.url}/cart`);
  const title = await addToCart(other, "p1");
  await page.locator("#lines").getByRole("link", { name: title }).waitFor();
  await page.getByLabel("Quantity").first().fill("3");
  await page.keyboard.press("Tab");
  await other.getByRole("link", { name: "Cart 4" }).waitFor();
  await page.getByRole("button", { name: "Remove" }).first().click();
  await other.goto(`${vitrine.storefront.url}/cart`);
  assert.deepEqual(await other.locator("#lines a").allTextContents(), [title]);
});

test("a product's page follows the catalogue: new products, prices, stock and removals", async (t) => {
  const page = await openShop(t);
  const open = async (id) => (await page.goto(`${vitrine.storefront.url}/products/${id}`)).status();
  const price = () => page.locator("#product .price").innerText();
  const attributes = (size) => [{ name: "size", value: size }, { name: "supplier", value: "Acme" }];
  const coat = (size, fields) => ({ id: `coat-${size}`, groupId: "coat", title: "Coat", price: "80", ...fields, attributes: attributes(size) });
  await vitrine.admin.post("/v1/products", { products: [coat("S"), coat("M", { price: "90" }), coat("L", { published: false })] });
  await open("coat");
  assert.deepEqual([await price(), await page.locator(".sizes label").allTextContents()], ["$80.00", ["S", "M"]]);
  assert.doesNotMatch(await page.content(), /Acme/);
  await page.getByRole("radio", { name: "M" }).check();
  await page.getByRole("button", { name: "Add to cart" }).click();
  assert.equal(await price(), "$90.00");
  await follow(page, () => page.getByRole("link", { name: "View cart" }).click());
  assert.equal(await page.locator(".total").first().textContent(), "$90.00");

  await vitrine.admin.post("/v1/products", { products: [coat("M", { price: "90", salePrice: "85" })] });
  await vitrine.admin.post("/v1/stock", { updates: [{ productId: "coat-S", inStock: false }] });
  await open("coat");
  assert.deepEqual([await price(), await page.getByRole("radio", { name: "S" }).isDisabled()], ["$85.00 $90.00", true]);
  await vitrine.admin.post("/v1/stock", { updates: [{ productId: "p2", inStock: false }] });
  await open("p2");
  assert.ok(await page.getByRole("button", { name: "Sold out" }).isDisabled());
  await vitrine.admin.post("/v1/products/remove", { ids: ["p2"] });
  assert.equal(await open("p2"), 404);
});

test("an unknown address is a page of the shop, and an unknown route is the API's error", async (t) => {
  const page = await openShop(t);
  for (const path of ["/about", "/products/p1/reviews", "/collections", "/pictures/yacht/red.svg"]) {
    assert.equal((await page.goto(vitrine.storefront.url + path)).status(), 404);
    await page.getByRole("heading", { name: "Page not found" }).waitFor();
  }
  assert.equal((await (await vitrine.storefront.send("GET", "/v1/profile")).json()).error.code, "UNIMPLEMENTED");
});

test("Show more gives each product once, though the shopper's own impressions change the order", async (t) => {
  // Impressions count in the order only once a shop has enough orders.
  const { storefront, admin, stop } = await startVitrine(SMALL_DEMO, {}, "ranking.engagement.enough_orders = 1");
  t.after(stop);
  // The window is tall enough for every card to be seen.
  const page = await openShop(t, { viewport: { width: 1280, height: 8000 } });
  await page.goto(`${storefront.url}/cart`);
  const seen = new Set();
  page.on("response", (response) => {
    const events = response.url().endsWith("/v1/events") ? response.request().postDataJSON().events : [];
    for (const { position } of events.flatMap(({ items }) => items)) seen.add(position);
  });
  await follow(page, () => page.getByRole("link", { name: "Outdoors", exact: true }).click());
  await follow(page, () => page.getByRole("link", { name: "Shop all" }).click());
  const [links, more] = [page.locator("a.product"), page.getByRole("button", { name: "Show more" })];
  while (await more.isVisible()) {
    const shown = await links.count();
    await eventually("the cards to be seen", () => seen.size === shown);
    await admin.post("/v1/pages/await", {});
    await more.click();
    await eventually("more cards", async () => (await links.count()) > shown || !(await more.isVisible()));
  }
  const urls = await links.evaluateAll((all) => all.map(({ href }) => href));
  assert.ok(urls.length > 60);
  assert.deepEqual([await page.getByRole("status").textContent(), new Set(urls).size], [`${urls.length} / ${urls.length}`, urls.length]);
});

test("a collection that fails to load is not said to have closed", async (t) => {
  const page = await openShop(t);
  await goHome(page);
  await page.route("**/v1/collection", (route) => route.fulfill({ status: 503, json: {} }), { times: 1 });
  await follow(page, () => page.getByRole("link", { name: "New in" }).click());
  assert.deepEqual(await page.getByRole("heading").allTextContents(), ["This collection is not loading"]);
  await follow(page, () => page.getByRole("button", { name: "Try again" }).click());
  await page.locator("a.product").first().waitFor();
  await page.goto(`${vitrine.storefront.url}/collections/all?card=0123456789abcdef`);
  await page.getByRole("heading", { name: "This collection has closed" }).waitFor();
});

test("a hostile product stays harmless text on the home page, in a landing list and in the CSV export", async (t) => {
  const script = "<script>window.ran = true</script><img src=x onerror='window.ran = true'>";
  const link = "javascript:window.ran = true";
  // Twice each, since any one of them may become the picture on the collection's card.
  // Their categories differ, since a page shows only one product of a style.
  const products = [script, "=1+1", script, "=1+1"].map((title, n) => ({
    id: `hostile-${n}`,
    title,
    brand: script,
    category: [`Oddments ${n}`],
    url: n ? ` JaVa\tScRiPt:${link}` : link,
    imageUrl: link,
    price: "1",
    tags: ["hostile"],
  }));
  await vitrine.admin.post("/v1/products", { products });
  await vitrine.admin.call("PUT", "/v1/collections", { collection: { slug: "hostile", name: script, tag: "hostile" } });
  await vitrine.admin.post("/v1/pages/await", {});
  const events = products.map(({ id }) => ({ visitorId: "curious", type: "EVENT_TYPE_VIEW", items: [{ productId: id }] }));
  await vitrine.storefront.post("/v1/events", { events });
  const { cards } = await vitrine.admin.get("/v1/cards?text=onerror&limit=200");

  // The demo's own policy would stop a script, and so hide a fault in the tag.
  const page = await openShop(t, { bypassCSP: true });
  await page.context().addCookies([{ name: "vitrine_visitor", value: "curious", url: vitrine.storefront.url }]);
  for (const path of ["/", cards.find(({ title }) => title === script).url]) {
    await page.goto(vitrine.storefront.url + path);
    for (const title of [script, "=1+1"]) await page.locator("a.product .title").getByText(title, { exact: true }).first().click();
    assert.equal(await page.locator("[href*='script:' i], [src*='script:' i], [onerror]").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  }
  const context = `card:${new URL(page.url()).searchParams.get("card")}`;
  await eventually("both clicks", async () => (await report(context)).products.filter(({ clicks }) => clicks > 0).length === 2);
  const csv = await vitrine.admin.send("GET", `/v1/engagement?format=csv&context=${context}`);
  assert.equal(csv.headers.get("content-type"), "text/csv; charset=utf-8");
  const text = await csv.text();
  assert.ok(text.includes(`"'=1+1"`) && !/[,"]=1\+1/.test(text), text);
});
