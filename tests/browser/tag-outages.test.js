// What a shopper gets while Vitrine is down or slow.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./harness.js";
import { startRelay } from "./relay.js";
import { call, holdBack, loaded, signIn, snippet, useShop } from "./site.js";

const shop = useShop();
const HOME = "<h1>Shop</h1><vitrine-home><p>Fallback</p></vitrine-home>";
const ORDER = { orderId: "1", items: [{ productId: "p9" }] };
/** Some shops have this style, which hides an element for as long as the script is missing. */
const HIDING = "<style>vitrine-home:not(:defined) { display: block; height: 100vh; visibility: hidden }</style>";

const stored = (page) => page.evaluate(() => JSON.stringify({ ...localStorage }));

/** Notes whether the timer that brought the fallback was set for past 3 seconds, so that no test races the machine. */
function noteTimers() {
  const start = window.setTimeout;
  const isShown = () => document.querySelector("vitrine-home:defined p")?.checkVisibility();
  window.setTimeout = (action, delay = 0) => {
    const late = !isShown() && Date.now() - performance.timing.responseStart + delay > 3000;
    return start(() => {
      action();
      if (isShown()) window.fallback ??= { late };
    }, delay);
  };
}

test("without the script, the snippet shows the fallback within 3 seconds", async (t) => {
  const { page } = await shop.shopper(t, { hasTimeLimits: true });
  await holdBack(page, "**/vitrine.js");
  const note = `<script>addEventListener("animationend", (event) => { window.heldFor = event.elapsedTime })</script>`;
  await page.goto(shop.page("/", note + HOME), { waitUntil: "domcontentloaded" });
  await page.getByText("Fallback").waitFor();
  assert.ok((await eventually("the end of the wait", () => page.evaluate(() => window.heldFor))) < 3);
  assert.ok((await page.locator("vitrine-home").boundingBox()).height < 100);
});

test("while the API hangs, the fallback comes within 3 seconds of the page, and a late answer replaces it", async (t) => {
  const { page } = await shop.shopper(t, { hasTimeLimits: true });
  await page.addInitScript(noteTimers);
  const [script, events, home] = await Promise.all(["**/vitrine.js", "**/v1/events", "**/v1/home"].map((it) => holdBack(page, it)));
  await page.goto(shop.page("/", HIDING + signIn("ann") + HOME), { waitUntil: "domcontentloaded" });
  await sleep(1000);
  script();
  const { late } = await eventually("the fallback", () => page.evaluate(() => window.fallback));
  assert.equal(late, false);
  assert.equal(await page.locator("[aria-busy], .waiting").count(), 0);
  // A sign-in that hangs does not hold up the rows.
  home();
  await page.locator("vitrine-home a").first().waitFor({ timeout: 15_000 });
  assert.ok(!(await page.getByText("Fallback").isVisible()));
  events();
});

test("a failure shows the slot for errors, and a collection that has gone shows the other children", async (t) => {
  const { page } = await shop.shopper(t);
  const relay = await startRelay(t, shop.vitrine.storefront.url);
  const body = '<vitrine-collection><p>Closed</p><p slot="error">Down</p></vitrine-collection>';
  for (const [api, card, shown] of [[503, shop.card, "Down"], ["cut", shop.card, "Down"], ["up", "0123456789abcdef", "Closed"]]) {
    relay.api = api;
    await page.goto(`${shop.page("/all", body, { tag: snippet(relay.url) })}?card=${card}`);
    await loaded(page);
    assert.deepEqual(await page.locator("p:visible").allTextContents(), [shown]);
  }
});

test("a failed Show more says so, and works when it is pressed again", async (t) => {
  const { page } = await shop.shopper(t);
  await page.goto(shop.page("/all", `<vitrine-collection card="${shop.card}"></vitrine-collection>`));
  await loaded(page);
  await page.evaluate(() => addEventListener("vitrine-error", ({ detail }) => Object.assign(window, { failure: detail.status })));
  const headers = { "access-control-allow-origin": "*" };
  await page.route("**/v1/collection", (route) => route.fulfill({ status: 503, headers, json: {} }), { times: 1 });
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByRole("alert").getByText("Could not load").waitFor();
  assert.equal(await page.evaluate(() => window.failure), 503);
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByText("48 / 120").waitFor();
  assert.equal(await page.getByRole("alert").textContent(), "");
});

/** A signed-in shopper, who has placed an order while the API answers 503. */
async function orderInOutage(t, userId) {
  const { page } = await shop.shopper(t);
  const relay = await startRelay(t, shop.vitrine.storefront.url);
  relay.api = 503;
  const tag = snippet(relay.url);
  await page.clock.install();
  await page.goto(shop.page("/thanks", signIn(userId), { tag }));
  await call(page, "order", { ...ORDER, orderId: userId });
  await eventually("a try", () => relay.sent("PURCHASE").length);
  return { page, relay, tag };
}

test("an order is tried for as long as its page is open", async (t) => {
  const { page, relay } = await orderInOutage(t, "bob");
  await eventually("many tries", () => page.clock.fastForward(30_000).then(() => relay.sent("PURCHASE").length > 5));
  relay.api = "up";
  await eventually("the answer", () => page.clock.fastForward(30_000).then(async () => !(await stored(page)).includes("PURCHASE")));
  await shop.hasHistory("userId=bob", ["p9"]);
});

test("an order that outlives its user's token is the visitor's", async (t) => {
  const { page, relay, tag } = await orderInOutage(t, "cat");
  const visitorId = await call(page, "visitorId");
  await page.clock.setSystemTime(Date.now() + 2 * 3600_000);
  await page.goto("about:blank");
  relay.api = "up";
  await page.goto(shop.page("/", "", { tag }));
  await shop.hasHistory(`visitorId=${visitorId}`, ["p9"]);
});

test("a refusal drops an order that waits, even if consent comes again", async (t) => {
  const { page, relay } = await orderInOutage(t, "dan");
  await call(page, "consent", false);
  assert.equal(await stored(page), "{}");
  await call(page, "consent", true);
  await eventually("the new sign-in", () => relay.sent("SIGN_IN").some(({ visitorId }) => visitorId !== relay.events[0].visitorId));
  const tries = relay.sent("PURCHASE").length;
  await page.clock.runFor(60_000);
  await call(page, "addToCart", { productId: "p1" });
  await eventually("a later event", () => relay.sent("ADD_TO_CART").length);
  assert.equal(relay.sent("PURCHASE").length, tries);
});
