// What the tag sends, and when.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./harness.js";
import { call, holdBack, loaded, signIn, useShop, userToken } from "./site.js";

const shop = useShop();
const HOME = "<h1>Shop</h1><vitrine-home></vitrine-home>";
const VIEW = (id) => `<script>vitrine("view", { productId: "${id}" })</script>`;
/** Longer than a card takes to count as seen. */
const DWELL = 2000;

const stored = async (page) => [await page.context().cookies(), await page.evaluate(() => ({ ...localStorage }))];
const report = (context) => shop.vitrine.admin.get(`/v1/engagement?context=${encodeURIComponent(context)}`);

test("a visitor keeps one random id across pages, and another visitor has another", async (t) => {
  const ids = [];
  for (const { page } of [await shop.shopper(t), await shop.shopper(t)]) {
    await page.goto(shop.page("/first", VIEW("p1")));
    const id = await call(page, "visitorId");
    await shop.hasHistory(`visitorId=${id}`, ["p1"]);
    await page.goto(shop.page("/second", VIEW("p2")));
    await shop.hasHistory(`visitorId=${id}`, ["p2", "p1"]);
    ids.push(id);
  }
  assert.match(ids[0], /^[0-9a-f]{32}$/);
  assert.notEqual(ids[0], ids[1]);
});

test("until consent there is no id, no event and only the audience's page", async (t) => {
  const { page, homes, events } = await shop.shopper(t);
  await page.goto(shop.page("/", HOME + VIEW("p1"), { script: 'data-consent="wait"' }));
  await loaded(page);
  await call(page, "signIn", { userId: "waiting", userToken: userToken("waiting") });
  await sleep(DWELL);
  assert.deepEqual([await stored(page), events], [[[], {}], []]);
  assert.deepEqual(new Set(homes.flatMap(Object.keys)), new Set(["exclude", "locale"]));
  assert.ok(await page.locator("vitrine-home a").count());

  await call(page, "consent", true);
  await shop.hasHistory("userId=waiting", ["p1"]);
  await eventually("the shopper's own page", () => homes.at(-1).userId === "waiting");

  await call(page, "consent", false);
  await loaded(page);
  const before = events.length;
  await call(page, "view", { productId: "p2" });
  await sleep(DWELL);
  assert.deepEqual([await stored(page), events.length, homes.at(-1).visitorId], [[[], {}], before, undefined]);
});

test("a refusal counts even for the calls that came before it", async (t) => {
  const { page, events } = await shop.shopper(t);
  const release = await holdBack(page, "**/vitrine.js");
  const url = shop.page("/", `${HOME}${VIEW("p1")}<script>vitrine("consent", false)</script>`);
  await page.goto(url, { waitUntil: "domcontentloaded" });
  release();
  await loaded(page);
  assert.deepEqual([await stored(page), events], [[[], {}], []]);
});

test("sign-in moves the history to the user, and sign-out starts a new id", async (t) => {
  const { page, homes, sent } = await shop.shopper(t);
  await page.goto(shop.page("/first", VIEW("p1")));
  const first = await call(page, "visitorId");
  await shop.hasHistory(`visitorId=${first}`, ["p1"]);
  const user = JSON.stringify({ userId: 1042, userToken: userToken("1042") });
  const signedIn = shop.page("/", `<script>vitrine("signIn", ${user})</script>${HOME}`);
  for (const _ of [1, 2]) {
    await page.goto(signedIn);
    await loaded(page);
  }
  await call(page, "view", { productId: "p2" });
  await shop.hasHistory("userId=1042", ["p2", "p1"]);
  assert.deepEqual([sent("SIGN_IN").length, homes.at(-1).userId], [1, "1042"]);

  await call(page, "signOut");
  await loaded(page);
  const second = await call(page, "visitorId");
  assert.notEqual(second, first);
  assert.deepEqual([homes.at(-1).visitorId, homes.at(-1).userId], [second, undefined]);
  await call(page, "view", { productId: "p3" });
  await shop.hasHistory(`visitorId=${second}`, ["p3"]);
  await shop.hasHistory("userId=1042", ["p2", "p1"]);
});

test("a user who has left is forgotten, even when consent comes last", async (t) => {
  const { page, homes } = await shop.shopper(t);
  for (const user of [{ userId: "gone", userToken: userToken("gone") }, null]) {
    await page.goto(shop.page("/", HOME, { script: 'data-consent="wait"' }));
    await call(page, "signIn", user);
    await call(page, "consent", true);
    await loaded(page);
    assert.equal(homes.at(-1).userId, user?.userId);
  }
});

for (const [when, isEarly] of [["before the script", true], ["a while later", false]]) {
  test(`a view is not the last user's if the page says ${when} that they have left`, async (t) => {
    const { page, sent } = await shop.shopper(t);
    await page.goto(shop.page("/", signIn("left") + HOME));
    await loaded(page);
    const release = await holdBack(page, "**/vitrine.js");
    await page.goto(shop.page("/products/p1", VIEW("p1") + (isEarly ? signIn(null) : "")), { waitUntil: "domcontentloaded" });
    release();
    await loaded(page);
    if (!isEarly) await call(page, "signIn", null);
    await shop.hasHistory(`visitorId=${await call(page, "visitorId")}`, ["p1"]);
    assert.deepEqual(sent("VIEW").map(({ userId }) => userId), [undefined]);
  });
}

test("a page that names nobody reports for the user whom the browser remembers", async (t) => {
  const { page } = await shop.shopper(t, { hasTimeLimits: true });
  await page.goto(shop.page("/", signIn("stayed")));
  await page.goto(shop.page("/products/p1", VIEW("p1")));
  await shop.hasHistory("userId=stayed", ["p1"]);
});

test("a new visitor id, as after a sign-out on another subdomain, forgets the user", async (t) => {
  const { page, homes } = await shop.shopper(t);
  await page.goto(shop.page("/", signIn("elsewhere") + HOME));
  await loaded(page);
  await page.context().addCookies([{ name: "vitrine_visitor", value: "another", url: shop.site.url }]);
  await eventually("the new visitor's page", () => homes.at(-1).visitorId === "another");
  assert.equal(homes.at(-1).userId, undefined);
});

test("the page's sign-in outlasts a refusal, before it or after it", async (t) => {
  const refuse = '<script>vitrine("consent", false)</script>';
  for (const [userId, isRefusedFirst] of [["first", true], ["second", false]]) {
    const { page } = await shop.shopper(t);
    await page.goto(shop.page("/", (isRefusedFirst ? refuse : "") + signIn(userId)));
    for (const given of [false, true]) await call(page, "consent", given);
    await call(page, "view", { productId: "p2" });
    await shop.hasHistory(`userId=${userId}`, ["p2"]);
  }
});

test("a sign-in that waits for consent ends with another tab's sign-out", async (t) => {
  for (const signOut of ["signOut", "signIn"]) {
    const { page, sent } = await shop.shopper(t);
    await page.goto(shop.page("/", signIn("ann")));
    await eventually("the sign-in", () => sent("SIGN_IN").length);
    await call(page, "consent", false);
    // Channels hear a message in the order in which they were opened, so the tag hears it before this one.
    await page.evaluate(() => {
      window.probe = Object.assign(new BroadcastChannel("vitrine"), { onmessage: () => (window.hasHeard = true) });
    });
    const other = await page.context().newPage();
    await other.goto(shop.page("/other", '<script>vitrine("consent", false)</script>'));
    await call(other, signOut, null);
    await page.waitForFunction(() => window.hasHeard);
    await call(page, "consent", true);
    await call(page, "view", { productId: "p2" });
    await eventually("the view", () => sent("VIEW").length);
    assert.deepEqual([sent("SIGN_IN").length, sent("VIEW")[0].userId], [1, undefined]);
  }
});

test("a variant alone takes the token of the page's product or of the card just clicked, and of no other", async (t) => {
  const { page, sent } = await shop.shopper(t);
  const { attributionToken } = await shop.vitrine.admin.post("/v1/listing/token", { category: "Bags" });
  const add = (variantId) => `<button onclick='vitrine("addToCart", { variantId: "${variantId}" })'>Add</button>`;
  const card = `<p data-product-id="p2"><a href="/products/p2">p2</a>${add("SKU-2")}</p>`;
  await page.goto(shop.page("/bags", `<vitrine-listing token="${attributionToken}">${card}</vitrine-listing>`));
  await page.getByRole("button").click();
  for (const n of [2, 3]) {
    await page.goto(shop.page(`/products/p${n}`, VIEW(`p${n}`) + add(`SKU-${n}`)));
    await page.getByRole("button").click();
  }
  await eventually("each add", () => sent("ADD_TO_CART").length === 3);
  assert.deepEqual(sent("ADD_TO_CART").map((event) => event.attributionToken), [attributionToken, attributionToken, undefined]);
});

test("a user with a bad token still gets a page", async (t) => {
  const { page } = await shop.shopper(t);
  const user = JSON.stringify({ userId: "7", userToken: userToken("8") });
  await page.goto(shop.page("/", `<script>vitrine("signIn", ${user})</script>${HOME}`));
  await page.locator("vitrine-home a").first().waitFor();
});

test("only cards that were on the screen are impressions, each once", async (t) => {
  const { page, sent } = await shop.shopper(t, { viewport: { width: 700, height: 400 } });
  const shown = () => sent("IMPRESSION").flatMap(({ items }) => items.map(({ position }) => position));
  const body = `<vitrine-home carousels="1" style="visibility: hidden"></vitrine-home>
    <div style="height: 200vh"></div><vitrine-home id="low" carousels="1"></vitrine-home><div style="height: 200vh"></div>`;
  await page.goto(shop.page("/", body));
  await loaded(page);
  await page.evaluate(async () => {
    document.querySelector("#low").scrollIntoView();
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    scrollTo(0, 0);
  });
  await sleep(DWELL);
  assert.deepEqual(shown(), [], "hidden, below the fold, or only scrolled past");

  await page.locator("#low").scrollIntoViewIfNeeded();
  await eventually("impressions", () => shown().length);
  await sleep(DWELL);
  assert.deepEqual(shown(), [1, 2, 3]);
  await page.locator("#low").getByRole("button", { name: "Next" }).click();
  await eventually("more impressions", () => shown().length > 3);
  await page.locator("#low").getByRole("button", { name: "Previous" }).click();
  await sleep(DWELL);
  assert.deepEqual(shown(), [1, 2, 3, 4, 5, 6]);
});

test("a shop's own listing is measured, and its token follows a product under another id to the order", async (t) => {
  const { page } = await shop.shopper(t);
  const { attributionToken } = await shop.vitrine.admin.post("/v1/listing/token", { category: "Hats" });
  const cards = ["p1", "p7"].map((id) => `<p data-product-id="${id}"><a href="/products/${id}">${id}</a></p>`);
  const line = '{ productId: "SKU-7", quantity: 2 }';
  const buy = `vitrine("addToCart", ${line}); vitrine("order", { orderId: 1, items: [${line}] }); location = "/thanks"`;
  shop.page("/products/p7", `${VIEW("SKU-7")}<button onclick='${buy}'>Buy</button>`);
  await page.goto(shop.page("/hats", `<vitrine-listing token="${attributionToken}" start="12">${cards}</vitrine-listing>`));
  await page.getByRole("link", { name: "p7" }).click();
  await page.waitForURL("**/p7");
  await page.getByRole("button").click();
  // Each page sends its own events, and the order may overtake the click.
  const { products } = await eventually("every step", async () => {
    const answer = await report("c:hats");
    return ["clicks", "views", "addToCarts", "orders"].every((step) => answer.totals[step] > 0) && answer;
  });
  const { clicksByBand, impressions, views, addToCarts, units } = products.find(({ productId }) => productId === "p7");
  assert.deepEqual([clicksByBand.join(), impressions, views, addToCarts, units], ["0,0,1,0,0", "1", "1", "1", "2"]);
});

test("calls made before the script has loaded are kept, and a failed batch is sent again", async (t) => {
  const { page } = await shop.shopper(t);
  const release = await holdBack(page, "**/vitrine.js");
  await page.route("**/v1/events", (route) => route.abort(), { times: 1 });
  await page.goto(shop.page("/", VIEW("p4")), { waitUntil: "domcontentloaded" });
  await call(page, "no such call");
  await call(page, "addToCart", { productId: "p5" });
  release();
  await loaded(page);
  await shop.hasHistory(`visitorId=${await call(page, "visitorId")}`, ["p5", "p4"]);
});

test("with cookies and storage blocked, a page still loads and reports", async (t) => {
  const { page } = await shop.shopper(t);
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get: refuse });
    Object.defineProperty(document, "cookie", { get: refuse, set: refuse });
  });
  await page.goto(shop.page("/", HOME + VIEW("p1")));
  await page.locator("vitrine-home a").first().waitFor();
  await call(page, "addToCart", { productId: "p2" });
  await shop.hasHistory(`visitorId=${await call(page, "visitorId")}`, ["p2", "p1"]);
});

test("a page's hash follows its item, and not its shopper", async (t) => {
  const reportOf = async (price, name) => {
    const { page, sent } = await shop.shopper(t);
    const item = { "@type": "Product", name: "Boot", offers: { price }, aggregateRating: { ratingCount: name.length } };
    const data = JSON.stringify({ "@graph": [{ "@type": "ItemList", name }, item] });
    const head = `<title>Boot</title><script type="application/ld+json">${data}</script>`;
    await page.goto(`${shop.page("/boot", `<h1>Hello ${name}</h1>${VIEW("p1")}`, { head })}?v=2&utm_source=${name}#top`);
    return (await eventually("the view", () => sent("VIEW")[0])).page;
  };
  const first = await reportOf(80, "first");
  const { contentHash, ...rest } = first;
  assert.deepEqual(rest, { itemId: "p1", url: `${shop.site.url}/boot?v=2`, looksNotFound: false });
  assert.deepEqual(await reportOf(80, "second"), first);
  assert.notEqual((await reportOf(70, "first")).contentHash, contentHash);
});

test("articles and error pages report themselves, and other pages do not", async (t) => {
  const { page, sent } = await shop.shopper(t);
  const canonical = '<link rel="canonical" href="/canonical">';
  for (const [path, head] of [
    ["/about", "<title>About</title>"],
    ["/story", `<title>Story</title><meta property="og:type" content="article">${canonical}`],
    ["/gone", `<title>Page Not Found</title>${canonical}`],
  ]) {
    const answer = path !== "/about" && page.waitForResponse("**/v1/events");
    await page.goto(shop.page(path, "", { head }));
    if (answer) assert.equal((await (await answer).json()).accepted, 1);
  }
  const reports = sent("VIEW").map(({ page }) => [new URL(page.url).pathname, page.looksNotFound]);
  assert.deepEqual(reports, [["/canonical", false], ["/gone", true]]);
});
