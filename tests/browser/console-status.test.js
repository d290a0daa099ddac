// What the console says of the shop is so. The first test needs a shop that has published nothing.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openWith, pick, press, publishedBy, replaceAll, settled, show, startSmallShop, told } from "./console.js";
import { assertAccessible, launchBrowser } from "./harness.js";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startSmallShop(), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close()]));

const published = () => publishedBy(server);

const GIFTS = { slug: "gifts", name: "Gifts", productIds: ["p1", "p2", "p3", "p4"] };
const HIDE = { id: "hide-birch-pyat", action: "RULE_ACTION_HIDE", target: { brand: "Birch" } };
const row = (page, name) => page.getByRole("row", { name });

test("a shop's first publish can be rolled back, and the history names what has gone", async (t) => {
  const page = await openWith(t, browser, server, { rules: [HIDE] }, "history");
  await press(page, "Roll back to version 0");
  await page.getByRole("dialog").getByText("Hide Birch").waitFor();
  await assertAccessible(page);
  await press(page, "Roll back now");
  await page.getByRole("listitem").filter({ hasText: "Removed rule Hide Birch" }).waitFor();
  await settled(page);
  assert.deepEqual((await published()).rules, []);
  assert.doesNotMatch(await page.locator("main").innerText(), /pyat|revision/);
});

test("a brand or an interest that is typed and not picked stops the form", async (t) => {
  const page = await openWith(t, browser, server, {}, "collections/+new");
  const refused = async (label, text) => {
    const box = page.getByRole("combobox", { name: label });
    await box.fill(text);
    await press(page, "Publish");
    await page.getByText("Not picked from the list").waitFor();
    assert.match(await box.evaluate((input) => input.validationMessage), new RegExp(`“${text}” is not chosen`));
    assert.ok(await box.evaluate((input) => input === document.activeElement));
  };
  await page.getByLabel("Name").fill("Dunvale under 30");
  await page.getByLabel("Highest price").fill("30");
  await refused("Brand", "Dunvale");
  await pick(page, "Brand", "Dunv");
  await press(page, "Publish");
  await told(page, "The collection is published");
  await show(page, "rules/+new?productId=p1&action=RULE_ACTION_HIDE");
  await refused("Only those interested in", "Mugs");
  const { collections, rules } = await published();
  assert.deepEqual([collections.map(({ brand }) => brand), rules], [["Dunvale"], []]);
});

test("what shoppers do not get is not called live", async (t) => {
  const pin = (productId) => ({ id: productId, action: "RULE_ACTION_PIN", target: { productId } });
  const page = await openWith(
    t,
    browser,
    server,
    {
      layouts: [{ id: "home", rows: [{ collection: "gifts" }] }],
      collections: [GIFTS, { slug: "none", name: "Bargains", maxPrice: "1" }],
      rules: [pin("p2"), pin("p9")],
    },
    "rules",
  );
  await row(page, /Pin Item 002.*Live$/).waitFor();
  await row(page, /Pin Item 009.*No effect.*no row can take it/).waitFor();
  await show(page, "rules/p9");
  await page.getByText("The home page leaves it out").waitFor();
  await show(page, "collections");
  await row(page, /^Gifts.*Live$/).waitFor();
  await row(page, /^Bargains.*Empty/).waitFor();

  const mixcard = (title, homeRow) => ({ slug: title.toLowerCase(), title, coefficients: { units: 1 }, homeRow });
  await replaceAll(server, { mixcards: [mixcard("First", 2), mixcard("Second", 2), mixcard("Low", 8)] });
  await show(page, "mixcards");
  await row(page, /^First.*Live$/).waitFor();
  await row(page, /^Second.*Not in its row.*it is in row 3/).waitFor();
  await row(page, /^Low.*Not in its row.*no row 8, only 5/).waitFor();
  await assertAccessible(page);
});

test("during a campaign, Home's editor draws Home, and the list says which layout is live", async (t) => {
  const layout = (id, name) => ({ id, name, rows: [{ collection: "gifts", title: `${name} row` }, {}] });
  const campaign = { id: "winter", name: "Winter", start: "2020-01-01T00:00", layout: "sale" };
  const document = {
    collections: [GIFTS],
    layouts: [layout("home", "Home"), layout("sale", "Sale")],
    campaigns: [campaign],
  };
  const page = await openWith(t, browser, server, document, "layouts");
  await row(page, /^Sale.*Live$/).waitFor();
  await row(page, /^Home.*Replaced by a campaign$/).waitFor();
  await show(page, "layouts/home");
  assert.equal(await page.locator(".miniature h3").first().innerText(), "Home row");
  await page.getByText("Shoppers get Sale in its place while “Winter” is on").waitFor();
});

test("a missing product is looked for with the preview's draft, date and arm", async (t) => {
  const experiment = { id: "test", name: "Trial", arms: [{ id: "a" }, { id: "b", layout: "picked" }] };
  const document = {
    collections: [{ slug: "one", name: "One", productIds: ["p119"] }],
    layouts: [{ id: "picked", rows: [{ collection: "one" }] }],
    experiments: [experiment],
  };
  const page = await openWith(t, browser, server, document, "rules/+new?productId=p119&action=RULE_ACTION_HIDE");
  await page.getByLabel("Starts").fill("2099-11-27T00:00");
  await press(page, "Save to draft");
  await told(page, "Saved to your draft");
  await show(page, "preview?arm=test/b");
  await pick(page, "Product to look for", "Item 119");
  await page.getByText("It is on the page. Row 1, place 1.").waitFor();

  await page.getByLabel("On this date").fill("2099-11-27");
  await page.getByText("On Nov 27, 2099").waitFor();
  await page.getByText("A rule hides it. Open the rule").waitFor();
  await page.getByRole("radio", { name: "Published" }).check();
  await page.getByText("It is on the page. Row 1, place 1.").waitFor();
});

test("a collection that Home uses is not deleted, and the message names both", async (t) => {
  const home = { id: "home", name: "Home", rows: [{}, { collection: "gifts" }] };
  const page = await openWith(t, browser, server, { collections: [GIFTS], layouts: [home] }, "collections/gifts");
  await press(page, "Delete");
  await press(page, "Delete now");
  await told(page, "Layout “Home”, row 2: it uses the collection “Gifts”, so that cannot be deleted.");
});

test("a message names a field as the form does, and a rule without a name by what it does", async (t) => {
  const page = await openWith(t, browser, server, { rules: [HIDE] }, `rules/${HIDE.id}`);
  await page.getByLabel("Starts").fill("2099-02-01T00:00");
  await page.getByLabel("Ends").fill("2099-01-01T00:00");
  await press(page, "Publish");
  await page.getByRole("alert").getByText("Rule “Hide Birch”, ends: it must be after the start.").waitFor();
});

test("the control's Home layout cannot be edited while an experiment runs", async (t) => {
  const experiment = { id: "test", name: "Trial", arms: [{ id: "a" }, { id: "b", unpersonalised: true }] };
  const page = await openWith(
    t,
    browser,
    server,
    { layouts: [{ id: "home", name: "Home", rows: [{}, {}] }], experiments: [experiment] },
    "layouts/home",
  );
  await page.getByLabel("Cards in a row").fill("6");
  await server.admin.post("/v1/experiments/start", { id: "test" });
  await press(page, "Publish");
  await page
    .getByRole("alert")
    .getByText("The layout “Home” cannot change while the experiment “Trial” runs.")
    .waitFor();
  await page.reload();
  await page.getByText("It cannot change while the experiment “Trial” compares it.").waitFor();
  assert.equal(await page.getByRole("button", { name: "Publish" }).count(), 0);
});
