// Cards that are not products: a collector's articles and a merchandiser's banners.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, eventually } from "./harness.js";
import { loaded, useShop } from "./site.js";

const shop = useShop(
  ({ url }) => `[shops.default]
    fetch = { hosts = ["${new URL(url).host}"] }
    collectors.journal = { type = "article", paths = ["/journal/*"], period = "1s" }`,
);
const TITLE = "<b>Bold</b> boots";

/** Clicks a card of the page, and waits for the report to have that under `context`. */
async function assertClickCounts(page, card, context) {
  await assertAccessible(page);
  const href = await card.getAttribute("href");
  await card.click();
  await page.waitForURL(href);
  await eventually("the click", async () => {
    const { cards } = await shop.vitrine.admin.get(`/v1/engagement?context=${context}`);
    return cards.some(({ impressions, clicks }) => impressions === "1" && clicks === "1");
  });
}

test("an article that a shopper opens is collected, and becomes a card", async (t) => {
  const { page } = await shop.shopper(t);
  const article = { "@type": "Article", headline: "Boots & wax", description: "Twice a year.", datePublished: "2024-03-01T12:00:00Z" };
  const head = `<title>Journal</title><script type="application/ld+json">${JSON.stringify(article)}</script>`;
  await Promise.all([page.waitForResponse("**/v1/events"), page.goto(shop.page("/journal/wax", "", { head }))]);
  await eventually("the card", async () => JSON.stringify(await shop.vitrine.storefront.get("/v1/home")).includes("ARTICLE"));

  await page.goto(shop.page("/", "<h1>Shop</h1><vitrine-home></vitrine-home>", { html: 'lang="en-GB"' }));
  await loaded(page);
  const card = page.locator("a.article");
  assert.deepEqual(await card.locator("bdi").allTextContents(), ["1 Mar 2024", article.headline, article.description]);
  await assertClickCounts(page, card, "home:articles");
});

test("a layout is asked for by name, and its banner is shown and measured", async (t) => {
  const { admin } = shop.vitrine;
  const { merchandising, revision } = await admin.get("/v1/merchandising");
  merchandising.banners = [{ id: "hero", title: TITLE, text: "For the cold months.", url: "/sale", imageUrl: "/sale.svg" }];
  merchandising.layouts = [{ id: "sale", rows: [{ banners: ["hero"] }, {}] }];
  await admin.call("PUT", "/v1/merchandising", { merchandising, baseRevision: revision.number });

  const { page } = await shop.shopper(t);
  await page.goto(shop.page("/", "<h1>Shop</h1><vitrine-home></vitrine-home>"));
  await loaded(page);
  const card = page.locator("a.banner");
  assert.equal(await card.count(), 0);
  await page.locator("vitrine-home").evaluate((home) => home.setAttribute("layout", "sale"));
  assert.deepEqual([await card.locator(".title").textContent(), await page.locator("section").count()], [TITLE, 2]);
  await assertClickCounts(page, card, "home:banners");
});
