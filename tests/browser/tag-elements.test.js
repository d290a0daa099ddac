// What the tag draws, and how it is served.

import assert from "node:assert/strict";
import { get } from "node:http";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertAccessible, DESKTOP, eventually, PHONE } from "./harness.js";
import { catalogue, holdBack, layoutShift, loaded, smallControls, startSite, useShop } from "./site.js";

const shop = useShop();
const HOME = "<h1>Shop</h1><vitrine-home></vitrine-home>";
const collection = (card = shop.card) => `<vitrine-collection card="${card}"></vitrine-collection>`;
const hasFocus = (locator) => locator.evaluate((element) => element.matches(":focus"));

test("the script is under 10 KB as served, and can be cached", async () => {
  const fetchRaw = (headers) => new Promise((done) => get(`${shop.vitrine.storefront.url}/vitrine.js`, { headers }, done));
  const bytes = async (response) => Buffer.concat(await response.toArray());
  const [plain, packed] = [await fetchRaw({}), await fetchRaw({ "accept-encoding": "gzip, br" })];
  const gzipped = await bytes(packed);
  assert.ok(gzipped.length < 10_000, `${gzipped.length} bytes`);
  assert.deepEqual(gunzipSync(gzipped), await bytes(plain));
  assert.match(packed.headers["cache-control"], /public, max-age=3600/);
  assert.equal((await fetchRaw({ "if-none-match": packed.headers.etag })).resume().statusCode, 304);
  assert.equal((await fetchRaw({ "if-none-match": '"older"' })).resume().statusCode, 200);
});

test("a site that is not listed can read no page, and shows its own fallback", async (t) => {
  const { page } = await shop.shopper(t);
  const site = await startSite();
  t.after(site.stop);
  for (const [origin, isListed] of [[shop.site, true], [site, false]]) {
    await page.goto(shop.page("/", "<vitrine-home><p>Fallback</p></vitrine-home>", { site: origin }));
    await loaded(page);
    assert.equal((await page.locator("vitrine-home a").count()) > 0, isListed);
    assert.equal(await page.getByText("Fallback").isVisible(), !isListed);
  }
});

for (const [name, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`nothing moves as the script, the cards and the pictures arrive, on a ${name}`, async (t) => {
    for (const body of [HOME, collection()]) {
      const { page } = await shop.shopper(t, { viewport });
      const [script, answer, pictures] = await Promise.all(
        ["**/vitrine.js", /v1\/(home|collection)/, "**/*.svg"].map((pattern) => holdBack(page, pattern)),
      );
      const height = () => page.locator("vitrine-home, vitrine-collection").evaluate((it) => it.offsetHeight);
      await page.goto(shop.page("/", `${body}<p>Below</p>`), { waitUntil: "domcontentloaded" });
      await layoutShift(page);
      script();
      await page.locator(".waiting").first().waitFor();
      const reserved = await height();
      await layoutShift(page);
      answer();
      await loaded(page);
      await layoutShift(page);
      pictures();
      await page.waitForFunction((image) => image.complete, await page.locator("img").first().elementHandle());
      assert.equal(await layoutShift(page), 0);
      if (body === HOME) assert.equal(await height(), reserved);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
      await assertAccessible(page);
    }
  });
}

for (const [dir, onwards, back] of [["ltr", "ArrowRight", "ArrowLeft"], ["rtl", "ArrowLeft", "ArrowRight"]]) {
  test(`a row runs ${dir}, and can be worked by keyboard`, async (t) => {
    const { page, sent } = await shop.shopper(t, { reducedMotion: "reduce" });
    await page.goto(shop.page("/", HOME, { html: `lang="en" dir="${dir}"` }));
    await loaded(page);
    const row = page.getByRole("region").first();
    const [cards, next] = [row.getByRole("link"), row.getByRole("button", { name: "Next" })];
    const left = async (n) => (await cards.nth(n).boundingBox()).x;
    assert.equal((await left(0)) < (await left(1)), dir === "ltr");
    for (const [key, focused] of [
      ["Tab", row.getByRole("button", { name: "Previous" })],
      ["Tab", next],
      ["Enter", next],
    ]) {
      await page.keyboard.press(key);
      assert.ok(await hasFocus(focused), key);
    }
    await eventually("the end of the row", () => next.isDisabled());
    for (const [key, place] of [["Tab", 0], [onwards, 1], ["End", 9], [back, 8], ["Home", 0], ["Tab", 1]]) {
      await page.keyboard.press(key);
      assert.ok(await hasFocus(cards.nth(place)), key);
      const { x, width } = await cards.nth(place).boundingBox();
      assert.ok(x >= 0 && x + width <= DESKTOP.width, `${key} brings its card into sight`);
    }
    const href = await cards.nth(1).getAttribute("href");
    await page.keyboard.press("Enter");
    await page.waitForURL(href);
    assert.equal((await eventually("the click", () => sent("CLICK")[0])).items[0].position, 2);
  });
}

test("a landing list takes its card from the URL, and grows by keyboard to its last product", async (t) => {
  const { page, sent } = await shop.shopper(t);
  await page.goto(`${shop.page("/all", '<vitrine-collection page-size="50"></vitrine-collection>')}?card=${shop.card}`);
  await page.getByRole("heading", { level: 1, name: "Everything" }).waitFor();
  const [links, more] = [page.getByRole("link"), page.getByRole("button", { name: "Show more" })];
  for (const shown of [50, 100]) {
    await more.press("Enter");
    await eventually("the focus on the first new card", () => hasFocus(links.nth(shown)));
  }
  assert.equal(new Set(await links.evaluateAll((all) => all.map(({ href }) => href))).size, 120);
  assert.deepEqual([await more.count(), await page.getByRole("status").textContent()], [0, "120 / 120"]);
  const href = await links.nth(100).evaluate((link) => link.href);
  await page.keyboard.press("Enter");
  await page.waitForURL(href);
  assert.equal((await eventually("the click", () => sent("CLICK")[0])).items[0].position, 101);
});

test("a landing list follows a router that changes the URL's card", async (t) => {
  const { page } = await shop.shopper(t);
  const { cards } = await shop.vitrine.admin.get("/v1/cards?text=Hats");
  await page.goto(`${shop.page("/all", "<vitrine-collection></vitrine-collection>")}?card=${shop.card}`);
  await page.getByRole("heading", { name: "Everything" }).waitFor();
  await page.evaluate((card) => history.pushState(null, "", `?card=${card}`), cards[0].id);
  await page.getByRole("heading", { name: cards[0].title }).waitFor();
  await page.evaluate(() => history.back());
  await page.getByRole("heading", { name: "Everything" }).waitFor();
});

test("a sale price can be read on a dark page that names no colour scheme", async (t) => {
  const { page } = await shop.shopper(t);
  await page.goto(shop.page("/", `<style>html { background: #181818; color: #ddd }</style>${collection()}`));
  await page.locator(".sale").first().waitFor();
  await assertAccessible(page);
});

test("each control is 44 px on a phone, whatever the page's font size", async (t) => {
  for (const hasTouch of [true, false]) {
    const { page } = await shop.shopper(t, { viewport: PHONE, hasTouch, isMobile: hasTouch });
    await page.goto(shop.page("/", `<style>html { font-size: 62.5% }</style>${HOME}${collection()}`));
    await loaded(page);
    assert.deepEqual(await smallControls(page), []);
  }
});

test("prices are right in each locale and currency", async (t) => {
  const { page } = await shop.shopper(t);
  for (const [lang, currency, price, written] of [
    ["de-DE", "EUR", "1234.50", "1.234,50 €"],
    ["en_IN", "INR", "123456", "₹1,23,456.00"],
    ["ja", "JPY", "1500", "￥1,500"],
    ["ar-KW", "KWD", "1.234", "١٫٢٣٤ د.ك."],
    ["id", "IDR", "15000", "Rp 15.000"],
    ["en", "IQD", "2500", "IQD 2,500"],
    ["not a language", "", "8", "8.00"],
  ]) {
    const name = `in-${currency.toLowerCase()}`;
    const card = await shop.stock(catalogue(6, { currency, price, salePrice: "" }), name);
    await page.goto(shop.page("/", collection(card), { html: `lang="${lang}"`, script: `data-shop="${name}"` }));
    const shown = await page.locator(".price").first().textContent();
    assert.equal(shown.replaceAll("\u00a0", " ").replaceAll("\u200f", ""), written);
  }
});

test("its words follow the page's language, and its look the page's variables", async (t) => {
  const { page, homes } = await shop.shopper(t);
  const body = `<script>vitrine("config", { labels: { next: "Vor" } })</script>
    <vitrine-home style="--vitrine-card-width: 100px; --vitrine-sale: rgb(1, 2, 3)"></vitrine-home>`;
  await page.goto(shop.page("/", body, { html: 'lang="de-AT"' }));
  for (const name of ["Zurück", "Vor"]) await page.getByRole("button", { name, includeHidden: true }).first().waitFor({ state: "attached" });
  assert.match(await page.locator(".sale").first().textContent(), /999,90Regulärer Preis €\s1\.234,50/);
  assert.equal(await page.locator(".sale > bdi").first().evaluate((it) => getComputedStyle(it).color), "rgb(1, 2, 3)");
  assert.equal((await page.locator("a.product").first().boundingBox()).width, 100);
  assert.equal(homes[0].locale, "de-AT");
});
