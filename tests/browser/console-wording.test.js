// A new shop's first screen, its facets and its titles. The tests build on each other.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { amend, event, openConsole, press, record, settled, show, told } from "./console.js";
import { assertAccessible, eventually, launchBrowser, startVitrine } from "./harness.js";
import { catalogue } from "./site.js";

const SETTINGS = `[shops.default]
  facets = { private_attributes = ["material"] }`;
const BRANDS = ["Fleet", "Alder", "Birch & Co", "Corvid", "Unbranded"];
const PRODUCTS = catalogue(240).map((product, nth) => ({
  ...product,
  category: [nth % 2 ? "Outdoors" : "Home", ...product.category],
  brand: BRANDS[nth % BRANDS.length],
  seller: nth % 7 < 3 ? "North depot" : "South depot",
  tags: nth % 7 ? [] : ["gift"],
  attributes: [
    { name: "color", value: nth % 11 < 5 ? "blue" : "red" },
    { name: "workshop", value: nth % 13 < 6 ? "Leeds" : "York" },
    { name: "material", value: nth % 17 < 8 ? "oak" : "steel" },
  ],
}));

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(["serve"], {}, SETTINGS), launchBrowser()]);
  assert.deepEqual((await server.admin.post("/v1/products", { products: PRODUCTS })).refused, []);
  await server.admin.post("/v1/pages/await", {});
});
after(() => Promise.all([server?.stop(), browser?.close()]));

const published = async () => (await server.admin.get("/v1/merchandising")).merchandising;
const facetEdit = async (id) => (await published()).facets.find((edit) => edit.id === id);
const editorOf = (id) => `facets/${encodeURIComponent(id)}`;
const row = (page, name) => page.getByRole("row", { name });
const choose = (page, name) => page.getByRole("radio", { name }).check();

/** The titles of the rows and cards that shoppers get with the built-in layout. */
async function titlesShown(locale = "") {
  const { carousels } = await server.storefront.get(`/v1/home?layout=collections&locale=${locale}`);
  return carousels.flatMap(({ title, cards }) => [title, ...cards.map((card) => card.title)]).join("\n");
}

test("a new shop's first screen has its page and its facets, and keeps the steps", async (t) => {
  const page = await openConsole(t, browser, server);
  await settled(page);
  const [answer] = await Promise.all([page.waitForResponse("**/v1/home/preview"), page.reload()]);
  const { page: expected } = await answer.json();
  assert.ok(expected.carousels.length > 1);
  await page.getByRole("heading", { name: "A new visitor’s page" }).waitFor();
  await settled(page);
  assert.deepEqual(
    await page.locator(".shop-page h2").allTextContents(),
    expected.carousels.map(({ title }) => title),
  );
  await page.getByText("Next step: add past orders").waitFor();
  await page.getByText("workshop (private)").waitFor();
  await page.getByRole("link", { name: "Review the facets" }).click();
  await row(page, /^Fleet 48 products Public/).waitFor();
});

test("facets are searched, and withdrawn or published in one click", async (t) => {
  assert.match(await titlesShown(), /Alder/);
  const page = await openConsole(t, browser, server, "facets");
  await row(page, /^Unbranded.*Not offered/).waitFor();
  await row(page, /^material.*Locked private$/).waitFor();
  await press(page, "Publish gift");
  await row(page, /^gift.*Public/).waitFor();
  await press(page, "Publish Unbranded");
  await row(page, /^Unbranded.*Public/).waitFor();

  await page.getByLabel("Search").fill("alder");
  await row(page, /^Fleet/).waitFor({ state: "detached" });
  await press(page, "Withdraw Alder");
  await row(page, /^Alder.*Private/).waitFor();
  assert.equal((await facetEdit("brand:alder")).public, false);
  await eventually("Alder to leave the titles", async () => !/Alder/.test(await titlesShown()));

  await show(page, "facets?kind=attribute");
  await row(page, /^color/)
    .getByRole("link", { name: "2 values" })
    .click();
  await row(page, /^blue \d+ products Public/).waitFor();
});

test("a private attribute or the sellers are published only once that is confirmed", async (t) => {
  const page = await openConsole(t, browser, server, "facets");
  const warning = page.getByRole("dialog").getByText("values will be shown to shoppers");
  await press(page, "Publish workshop");
  await warning.waitFor();
  await page.getByRole("dialog").getByText(/Leeds/).waitFor();
  await assertAccessible(page);
  await press(page, "Cancel");
  await page.locator("[aria-disabled]").waitFor({ state: "detached" });
  assert.equal(await facetEdit("attribute:workshop"), undefined);
  await press(page, "Publish workshop");
  await press(page, "Show to shoppers");
  await row(page, /^workshop.*Public/).waitFor();

  await page.getByRole("link", { name: "Sellers" }).click();
  await choose(page, "Published");
  await press(page, "Save to draft");
  await page.getByRole("link", { name: "Review and publish" }).click();
  await press(page, "Publish 1 change");
  await warning.waitFor();
  assert.equal(await facetEdit("seller"), undefined);
  await press(page, "Show to shoppers");
  await told(page, "Your draft is published");
  assert.equal((await facetEdit("seller")).public, true);
});

test("a new name joins an older draft, shows in the live page, and can be rolled back", async (t) => {
  const page = await openConsole(t, browser, server, editorOf("brand:birch & co"));
  const rule = { id: "old", action: "RULE_ACTION_BURY", target: { productId: "p1" } };
  const older = JSON.stringify([{ list: "rules", id: "old", after: rule }]);
  await page.evaluate((edits) => localStorage.setItem("vitrine.default.draft", edits), older);
  await page.getByLabel("Name in titles").fill("Birch Brothers");
  await press(page, "Add a translation");
  await page.getByLabel("Language code").fill("de");
  await page.getByLabel("Translated name").fill("Gebrüder Birke");
  await page.locator(".miniature").getByText("Birch Brothers").first().waitFor();
  await press(page, "Save to draft");
  await row(page, /^Birch & Co.*In your draft/).waitFor();
  assert.doesNotMatch(await titlesShown(), /Birch Brothers/);

  await page.getByRole("link", { name: "Review and publish" }).click();
  await row(page, /Name in German.*Gebrüder Birke/).waitFor();
  await press(page, "Publish 2 changes");
  await page.getByRole("listitem").filter({ hasText: "Changed facet Brand: birch & co" }).waitFor();
  assert.match(await titlesShown(), /Birch Brothers/);
  assert.match(await titlesShown("de"), /Gebrüder Birke/);
  assert.equal((await published()).rules.length, 1);

  await page
    .getByRole("button", { name: /Roll back to/ })
    .first()
    .click();
  await page.getByRole("dialog").getByText("Brand: birch & co").waitFor();
  await press(page, "Roll back now");
  await told(page, "is in force again");
  assert.doesNotMatch(await titlesShown(), /Birch Brothers/);
});

test("a colleague's change under another spelling of the id is merged, and both can be reset", async (t) => {
  const page = await openConsole(t, browser, server, "facets?kind=category");
  await page.getByRole("link", { name: "Mugs" }).click();
  await choose(page, "Withdrawn");
  await amend(server, ({ facets }) => facets.push({ id: "category:Home>Mugs", name: "Cups" }));
  await press(page, "Publish");
  await press(page, "Publish the result");
  await row(page, /^Cups Renamed from Mugs.*Private/).waitFor();
  const edits = async () => (await published()).facets.filter(({ id }) => /mugs/i.test(id));
  assert.deepEqual(await edits(), [{ id: "category:Home>Mugs", public: false, name: "Cups", names: {} }]);

  await page.getByRole("link", { name: "Changed" }).click();
  await page.getByRole("link", { name: "Category: Home>Mugs" }).click();
  await press(page, "Reset");
  await press(page, "Reset now");
  await eventually("the reset", async () => (await edits()).length === 0);
});

test("a title is reworded in each language, keeps its placeholder, and is merged by language", async (t) => {
  const page = await openConsole(t, browser, server, "titles");
  await row(page, /All the products of a brand.*More from \{\}/)
    .getByRole("link")
    .click();
  await page.getByLabel("English").fill("Made by");
  await press(page, "Publish");
  await page.getByRole("alert").getByText("needs the placeholder {}").waitFor();
  await page.getByLabel("English").fill("Made by {}");
  await page.locator(".miniature").getByText("Made by Fleet").waitFor();
  await page.getByLabel("German").fill("Gemacht von {}");
  await page.locator(".miniature").getByText("Gemacht von Fleet").waitFor();
  await press(page, "Add a translation");
  await page.getByLabel("Language code").fill("sv");
  await page.getByLabel("Translated text").fill("Från {}");
  await amend(server, ({ titles }) => titles.push({ id: "range_from", texts: { fr: "Signé {}" } }));
  await press(page, "Publish");
  await press(page, "Publish the result");
  await row(page, /Made by \{\} Changed/).waitFor();
  for (const [locale, title] of Object.entries({ en: "Made by", de: "Gemacht von", sv: "Från", fr: "Signé" }))
    assert.ok((await titlesShown(locale)).includes(`${title} Fleet`), locale);
  await page.getByLabel("Language").selectOption("Swedish");
  await row(page, /Från \{\} Changed/).waitFor();
});

test("the preview offers the built-in layout, and says where a page falls short", async (t) => {
  const page = await openConsole(t, browser, server, "preview");
  await page.getByLabel("Layout").selectOption("Collection cards (built in)");
  await page.getByRole("heading", { name: "Shop by brand" }).waitFor();
  await server.admin.post("/v1/products", { shop: "tiny", products: catalogue(6) });
  await server.admin.post("/v1/pages/await", { shop: "tiny" });
  const tiny = await openConsole(t, browser, server);
  await tiny.goto(`${server.admin.url}/#/tiny/preview?layout=collections`);
  await tiny.getByText("The layout asks for 5 rows of collection cards").waitFor();
});

test("once a shop has a history, its first screen has its figures instead", async (t) => {
  for (const visit of [1, 2, 3])
    await record(
      server,
      PRODUCTS.map(({ id }) => event(`${id}-${visit}`, "VIEW", id)),
    );
  const page = await openConsole(t, browser, server);
  await page.getByRole("group", { name: "Period" }).waitFor();
  assert.equal(await page.getByRole("heading", { name: "A new visitor’s page" }).count(), 0);
});

test("a role that only reads the merchandising can change no facet and no title", async (t) => {
  const root = await server.admin.post("/v1/keys", { name: "root", role: "ROLE_ADMIN", allShops: true });
  const { secret } = await server.admin.withKey(root.secret).post("/v1/keys", { name: "books", role: "ROLE_FINANCE" });
  const page = await openConsole(t, browser, server, "facets");
  await page.getByLabel("Key").fill(secret);
  await page.keyboard.press("Enter");
  await row(page, /^Alder.*Private/).waitFor();
  const controls = page.locator("main").getByRole("button");
  assert.equal(await controls.count(), 0);
  for (const [screen, text] of [
    [editorOf("brand:alder"), "Withdrawn"],
    ["titles/range_from", "Made by {}"],
  ]) {
    await show(page, screen);
    await page.getByText(text).waitFor();
    assert.equal(await controls.or(page.getByRole("textbox")).count(), 0, screen);
  }
});
