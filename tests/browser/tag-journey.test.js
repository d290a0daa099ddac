// A shopper's way through a shop, over several pages and tabs and with the back button, in Chromium and in Firefox.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually, PATIENCE } from "./harness.js";
import { launchChromium, launchFirefox } from "./puppeteer.js";
import { startRelay } from "./relay.js";
import { call, signIn, snippet, useShop, withoutTimeLimits } from "./site.js";

const HOME = "<h1>Shop</h1><vitrine-home></vitrine-home>";
/** Firefox caches no page that has a request under way, so these rows are out of sight and send no impressions. */
const QUIET_HOME = `<div style="height: 500vh"></div>${HOME}`;
const VIEW = (id) => `<script>vitrine("view", { productId: "${id}" })</script>`;
const ORDER = (id) => `<script>vitrine("order", { orderId: "${id}", items: [{ productId: "p9" }] })</script>`;

/** Evaluates until the answer is truthy, while the tab may be between pages. */
const until = (tab, what, check, ...values) => eventually(what, () => tab.evaluate(check, ...values).catch(() => false));
const cardCount = () => document.querySelector("vitrine-home").shadowRoot?.querySelectorAll("a").length;
const hasCards = (tab) => until(tab, "cards", cardCount);

/** Notes the cards that are there when the cache restores the page, which is before its first frame. */
const NOTE_RESTORE = `<script>onload = () => addEventListener("pageshow", ({ persisted }) => {
  if (persisted) window.restored = { cards: (${cardCount})() };
})</script>`;

async function comeToRest(tab) {
  await hasCards(tab);
  await until(tab, "the events' answer and the first pictures", () => {
    const pictures = document.querySelector("vitrine-home").shadowRoot.querySelectorAll("img[loading=eager]");
    return performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/v1/events")) && [...pictures].every((it) => it.complete);
  });
  await tab.waitForNetworkIdle();
}

async function goBack(tab) {
  await tab.evaluate(() => void setTimeout(() => history.back()));
  return until(tab, "the page to come from the back/forward cache", () => window.restored);
}

for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  describe(name, () => {
    const shop = useShop(undefined, launch);

    /** A new shopper's tab, whose calls go through a relay. */
    async function start(t) {
      const relay = await startRelay(t, shop.vitrine.storefront.url);
      const profile = await shop.browser.createBrowserContext();
      t.after(() => profile.close());
      const tag = `<script>(${withoutTimeLimits})()</script>${snippet(relay.url)}${NOTE_RESTORE}`;
      const put = (path, body) => shop.page(path, body, { tag });
      const newTab = async () => {
        const tab = await profile.newPage();
        tab.setDefaultTimeout(PATIENCE);
        return Object.assign(tab, { visit: (path, body) => tab.goto(put(path, body)) });
      };
      return { relay, put, newTab, tab: await newTab() };
    }

    test("an order is credited to its row, and the next page is the user's own", async (t) => {
      const { relay, put, tab } = await start(t);
      await tab.visit("/", HOME);
      await hasCards(tab);
      await eventually("impressions", () => relay.sent("IMPRESSION").length);
      const card = await tab.$("vitrine-home >>> a.product");
      const path = await card.evaluate((link) => link.pathname);
      const id = path.split("/").at(-1);
      const add = `vitrine("addToCart", { variantId: "${id.replace("p", "SKU-")}" })`;
      put(path, `${VIEW(id)}<button onclick='${add}'>Add</button>`);
      await Promise.all([tab.waitForNavigation(), card.click()]);
      await tab.click("button");
      await shop.hasHistory(`visitorId=${await call(tab, "visitorId")}`, [id, id]);
      await tab.visit("/thanks", `${signIn("buyer")}${HOME}`);
      await hasCards(tab);
      await shop.hasHistory("userId=buyer", [id, id]);
      await call(tab, "order", { orderId: "1", items: [{ productId: id, quantity: 2 }] });
      const { totals } = await eventually("the order", async () => {
        const { contexts } = await shop.vitrine.admin.get("/v1/engagement/contexts");
        return contexts.find(({ context, totals }) => context.startsWith("home:") && totals.orders > 0);
      });
      assert.deepEqual([totals.clicks, totals.addToCarts, totals.units, relay.homes.at(-1).userId], ["1", "1", "2", "buyer"]);
    });

    test("after a sign-out on another page, Back shows none of the user's cards", async (t) => {
      const { relay, tab } = await start(t);
      await tab.visit("/", signIn("ann") + QUIET_HOME);
      await comeToRest(tab);
      const before = await call(tab, "visitorId");
      await tab.visit("/bye", '<script>vitrine("signOut")</script>');
      assert.deepEqual(await goBack(tab), { cards: 0 });
      await hasCards(tab);
      const { visitorId, userId } = relay.homes.at(-1);
      assert.deepEqual([visitorId === before, userId], [false, undefined]);
    });

    test("a sign-out clears its own tab and the others, even while the API hangs", async (t) => {
      const { relay, tab, newTab } = await start(t);
      await tab.visit("/", signIn("bob") + HOME);
      await hasCards(tab);
      const other = await newTab();
      await other.visit("/other", HOME);
      await hasCards(other);
      relay.api = "hang";
      assert.equal(await other.evaluate(`vitrine("signOut"), (${cardCount})()`), 0);
      await tab.bringToFront();
      await until(tab, "the cards to go", `(${cardCount})() === 0`);
    });

    for (const where of ["a later page", "another tab"]) {
      test(`a refusal on ${where} stops this page too`, async (t) => {
        const { relay, tab, newTab } = await start(t);
        await tab.visit("/", QUIET_HOME + VIEW("p1"));
        await comeToRest(tab);
        const other = where === "another tab" ? await newTab() : tab;
        await other.visit("/privacy", "");
        await call(other, "consent", false);
        await (other === tab ? goBack(tab) : tab.bringToFront());
        await eventually("the audience's page", () => !relay.homes.at(-1).visitorId);
        await call(tab, "addToCart", { productId: "p2" });
        await hasCards(tab);
        const kept = await tab.evaluate(() => [document.cookie, localStorage.length]);
        assert.deepEqual([kept, relay.sent("ADD_TO_CART")], [["", 0], []]);
      });
    }

    test("a sign-in and an order outlast an outage, their page and a sign-out", async (t) => {
      const { relay, tab } = await start(t);
      await tab.visit("/products/p1", VIEW("p1"));
      await shop.hasHistory(`visitorId=${await call(tab, "visitorId")}`, ["p1"]);
      relay.api = "cut";
      await tab.visit("/account", signIn("cat"));
      // This page names nobody, so its order waits for that until the page is left.
      await tab.visit("/thanks", ORDER("2"));
      await tab.visit("/bye", signIn(null));
      await eventually("a try", () => relay.sent("PURCHASE").length);
      await tab.goto("about:blank");
      relay.api = "up";
      await tab.visit("/", "");
      await shop.hasHistory("userId=cat", ["p9", "p1"]);
      await until(tab, "the user to leave the storage", () => !JSON.stringify({ ...localStorage }).includes('"cat'));
    });
  });
}
