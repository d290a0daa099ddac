// The tag in a Shopify theme. The page has a stand-in for Shopify's Customer Privacy API, as Shopify documents it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./harness.js";
import { call, loaded, useShop } from "./site.js";

const shop = useShop();
const BODY = '<script>vitrine("view", { productId: "p1" })</script><vitrine-home></vitrine-home>';
const ALL = { analytics: true, preferences: true };

/** `choice` is the shopper's, or null in a region that asks for one. The API is there only once it has been loaded. */
function storefront(choice) {
  const customerPrivacy = {
    analyticsProcessingAllowed: () => choice?.analytics ?? false,
    preferencesProcessingAllowed: () => choice?.preferences ?? false,
    shouldShowBanner: () => !choice,
    setTrackingConsent(made) {
      choice = made;
      document.dispatchEvent(new CustomEvent("visitorConsentCollected"));
    },
  };
  const loadFeatures = ([{ name }], done) =>
    setTimeout(() => {
      if (name === "consent-tracking-api") Object.assign(window.Shopify, { customerPrivacy });
      done();
    }, 50);
  window.Shopify = { routes: { root: "/fr/" }, loadFeatures };
}

/** Shopify's own script comes after the tag's here, which is the harder order. */
async function open(page, choice, body = BODY) {
  shop.site.posted.length = 0;
  const url = shop.page("/", `<script>(${storefront})(${JSON.stringify(choice)})</script>${body}`, { script: "data-shopify" });
  await page.goto(url);
  await page.waitForFunction(() => window.Shopify.customerPrivacy);
  await loaded(page);
}

const choose = (page, choice) => page.evaluate((made) => window.Shopify.customerPrivacy.setTrackingConsent(made), choice);
const attributes = () => shop.site.posted.findLast(({ pathname }) => pathname === "/fr/cart/update.js")?.body.attributes;
const stored = (page) => page.evaluate(() => [document.cookie, localStorage.length]);

test("nothing is kept or sent while the banner is open, and accepting it sends the page's view", async (t) => {
  const { page, events } = await shop.shopper(t);
  await open(page, null);
  assert.ok(await page.locator("vitrine-home a").count());
  assert.deepEqual([await stored(page), events, shop.site.posted], [["", 0], [], []]);
  await choose(page, ALL);
  await shop.hasHistory(`visitorId=${await call(page, "visitorId")}`, ["p1"]);
});

test("a shopper who has declined either purpose gets no cookie and no profile", async (t) => {
  for (const choice of [{ ...ALL, analytics: false }, { ...ALL, preferences: false }]) {
    const { page, homes, events } = await shop.shopper(t);
    await open(page, choice);
    assert.deepEqual([await stored(page), events, shop.site.posted, homes.at(-1).visitorId], [["", 0], [], [], undefined]);
  }
});

test("a shopper who has agreed gets their own page in one request", async (t) => {
  const { page, homes } = await shop.shopper(t);
  await open(page, ALL);
  assert.deepEqual(homes.map(({ visitorId }) => visitorId), [await call(page, "visitorId")]);
});

test("the shop's own refusal counts for more than Shopify's consent", async (t) => {
  const { page, events } = await shop.shopper(t);
  await open(page, ALL, `<script>vitrine("consent", false)</script>${BODY}`);
  assert.deepEqual([await stored(page), events], [["", 0], []]);
});

test("the cart gets the visitor and the tokens in private attributes, and loses them with consent", async (t) => {
  const { page, sent } = await shop.shopper(t);
  const stay = '<script>addEventListener("vitrine-click", (event) => event.preventDefault())</script>';
  await open(page, ALL, `<vitrine-home></vitrine-home>${stay}`);
  await page.locator("a.product").first().click();
  const { attributionToken, items } = await eventually("the click", () => sent("CLICK")[0]);
  await call(page, "addToCart", items[0]);
  assert.deepEqual(await eventually("the attributes", attributes), {
    __vitrine_visitor: await call(page, "visitorId"),
    __vitrine_tokens: JSON.stringify({ [items[0].productId]: attributionToken }),
  });
  await choose(page, { analytics: false, preferences: false });
  await eventually("their removal", () => Object.values(attributes()).join("") === "");
  assert.deepEqual(await stored(page), ["", 0]);
});

test("a storefront without Shopify's API needs no answer from it", async (t) => {
  const { page } = await shop.shopper(t);
  await page.goto(shop.page("/", BODY, { script: "data-shopify" }));
  await shop.hasHistory(`visitorId=${await call(page, "visitorId")}`, ["p1"]);
});
