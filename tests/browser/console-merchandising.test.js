// What a merchandiser does in the console, and what shoppers then get.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { amend, event, openConsole, pick, press, record, settled, show, told } from "./console.js";
import { assertAccessible, eventually, launchBrowser, openPage, startVitrine } from "./harness.js";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(), launchBrowser()]);
  const unsung = (id, title) => ({
    id,
    title,
    price: "12.00",
    brand: "Unsung",
    category: ["Oddments"],
    url: `/products/${id}`,
  });
  const products = [
    unsung("sundial", "Pocket sundial"),
    unsung("abacus", "Brass abacus"),
    unsung("sextant", "Toy sextant"),
  ];
  await server.admin.post("/v1/products", { products });
  await server.admin.post("/v1/pages/await", {});
});
after(() => Promise.all([server?.stop(), browser?.close()]));

const home = (query = "") => server.storefront.get(`/v1/home${query}`);
const shown = async () => (await home()).carousels.flatMap(({ cards }) => cards.map(({ id }) => id));
const published = async () => (await server.admin.get("/v1/merchandising")).merchandising;

async function assertOnStorefront(t, text) {
  const shop = await openPage(t, browser);
  await shop.goto(server.storefront.url);
  await shop.getByText(text).first().waitFor();
}

test("a pin reaches the storefront, and the preview says why", async (t) => {
  assert.ok(!(await shown()).includes("sundial"));
  const page = await openConsole(t, browser, server, "rules");
  await page.getByRole("link", { name: "New rule" }).click();
  await pick(page, "Which product", "pocket sun");
  await page.getByLabel("Row", { exact: true }).selectOption("Row 1");
  await page.getByLabel("Place in the row").fill("2");
  await page.getByText("Pocket sundial (placed by this rule)").waitFor({ state: "attached" });
  assert.ok(!(await shown()).includes("sundial"));
  await press(page, "Publish");
  await told(page, "The rule is published");

  assert.equal((await home()).carousels[0].cards[1].id, "sundial");
  await assertOnStorefront(t, "Pocket sundial");
  await show(page, "preview");
  await page.getByRole("button", { name: /Pocket sundial/ }).click();
  await page.getByRole("dialog").getByRole("link", { name: "Pin Pocket sundial" }).waitFor();
  await assertAccessible(page);
});

test("a mixcard's top list follows its sliders, and fills its row of the storefront", async (t) => {
  const page = await openConsole(t, browser, server, "mixcards/+new");
  await page.getByLabel("Title").fill("Staff favourites");
  await page.getByLabel("On the home page").selectOption("Row 2");
  await page.getByLabel("Conversion").fill("0");
  await page.getByLabel("Revenue").fill("0");
  await page.getByText("Nothing is weighed yet").waitFor();
  await page.getByLabel("Units sold").press("End");
  const { results } = await server.admin.post("/v1/mixcards/rank", { coefficients: { units: 3 }, limit: 12 });
  await page.locator(".top-list li").first().getByText(results[0].title).waitFor();
  await page.locator(".miniature h3").nth(1).getByText("Staff favourites").waitFor();
  await press(page, "Publish");
  await told(page, "The mixcard is published");

  const row = await eventually("the mixcard's row", async () =>
    (await home()).carousels.find(({ title }) => title === "Staff favourites"),
  );
  assert.equal((await home()).carousels[1].title, row.title);
  assert.equal(row.cards[0].id, results[0].productId);
  await assertOnStorefront(t, "Staff favourites");
});

test("a draft shows only in the preview and on its date, and once published can be rolled back", async (t) => {
  const page = await openConsole(t, browser, server, "rules/+new?productId=abacus&action=RULE_ACTION_PIN&row=1");
  await page.getByLabel("Starts").fill("2099-11-27T09:00");
  await press(page, "Save to draft");
  await told(page, "Saved to your draft");
  const abacus = page.getByRole("button", { name: /Brass abacus/ });
  await show(page, "preview?time=2099-11-27T08:59");
  assert.equal(await abacus.count(), 0);
  await page.getByLabel("At, on the market’s clock").fill("09:00");
  await abacus.waitFor();
  const isPublished = async () => (await published()).rules.some(({ target }) => target.productId === "abacus");
  assert.equal(await isPublished(), false);

  await page.getByRole("link", { name: "Review and publish" }).click();
  await page.getByLabel("Note for the history").fill("For the sale");
  await assertAccessible(page);
  await press(page, "Publish 1 change");
  await page.getByText("“For the sale”").waitFor();
  assert.equal(await isPublished(), true);
  await page
    .getByRole("button", { name: /Roll back to/ })
    .first()
    .click();
  await page.getByRole("dialog").getByText("Pin Brass abacus").waitFor();
  await press(page, "Roll back now");
  await told(page, "is in force again");
  assert.equal(await isPublished(), false);
});

test("two people's edits are merged, and a clash loses neither's work", async (t) => {
  const rule = (document) => document.rules.find(({ id }) => id === "shared");
  const inForce = () =>
    published()
      .then(rule)
      .then(({ name, strength }) => [name, strength]);
  await amend(server, ({ rules }) =>
    rules.push({ id: "shared", name: "Shared", action: "RULE_ACTION_BURY", target: { productId: "abacus" } }),
  );
  const page = await openConsole(t, browser, server, "rules/shared");
  await page.getByLabel("Name").fill("Mine");
  await amend(server, (document) => Object.assign(rule(document), { strength: 7 }));
  await press(page, "Publish");
  await press(page, "Publish the result");
  await told(page, "The rule is published");
  assert.deepEqual(await inForce(), ["Mine", 7]);

  await show(page, "rules/shared");
  await page.getByLabel("Name").fill("Mine again");
  await amend(server, (document) => Object.assign(rule(document), { name: "Theirs", strength: 9 }));
  await press(page, "Publish");
  await page.getByRole("dialog", { name: "You both changed this rule" }).waitFor();
  await assertAccessible(page);
  await press(page, "Cancel");
  assert.deepEqual(await inForce(), ["Theirs", 9]);
  await page.reload();
  assert.equal(await page.getByLabel("Name").inputValue(), "Mine again");
  await press(page, "Publish");
  await press(page, "Publish mine");
  await told(page, "The rule is published");
  assert.deepEqual(await inForce(), ["Mine again", 9]);
});

test("a product that sells but is rarely shown is boosted in one click", async (t) => {
  const { products } = await server.admin.get("/v1/engagement?sort=orders&limit=100");
  const { carousels } = await home("?visitorId=browser");
  const seen = {
    items: products.map(({ productId }) => ({ productId })),
    attributionToken: carousels[0].attributionToken,
  };
  const buyers = Array.from({ length: 30 }, (_, nth) =>
    ["VIEW", "PURCHASE"].map((type) => event(`buyer${nth}`, type, "sextant")),
  );
  await record(server, [event("browser", "IMPRESSION", "", seen), ...buyers.flat()]);
  const page = await openConsole(t, browser, server, "engagement/opportunities");
  const boosts = async () =>
    (await published()).rules.filter(
      ({ action, target }) => action === "RULE_ACTION_BOOST" && target.productId === "sextant",
    ).length;
  await press(page, "Boost Toy sextant");
  await told(page, "Boosted");
  assert.equal(await boosts(), 1);
  await press(page, "Undo");
  await page.getByRole("button", { name: "Boost Toy sextant" }).waitFor();
  assert.equal(await boosts(), 0);
});

test("a collection, a banner and a layout are put together, and a campaign shows them", async (t) => {
  const page = await openConsole(t, browser, server, "collections/+new");
  const publish = async (noun, next) => {
    await press(page, "Publish");
    await told(page, `The ${noun} is published`);
    await show(page, next);
  };
  await page.getByLabel("Name").fill("Pantry gifts");
  await pick(page, "Add a product", "toy sextant");
  await page.getByLabel("Highest price").fill("30");
  await publish("collection", "banners/+new");
  await page.getByLabel("Title").fill("Free delivery");
  await page.getByLabel("Link").fill("/delivery");
  await press(page, "Add a translation");
  await page.getByLabel("Language code").fill("de");
  await page.getByLabel("Translated title").fill("Gratis Versand");
  await publish("banner", "layouts/+new");
  await page.getByLabel("Name").fill("Winter sale");
  await page.getByLabel("Shows").nth(0).selectOption("Collection: Pantry gifts");
  await page.getByLabel("Shows").nth(1).selectOption("Banners");
  await press(page, "Move Row 2 up");
  await publish("layout", "campaigns/+new");
  await page.getByLabel("Name").fill("App launch");
  await page.getByLabel("Starts").fill("2099-01-01T00:00");
  await page.getByLabel("While it is on, show").selectOption("Winter sale");
  await publish("campaign", "preview?time=2099-01-02T00:00");

  await page.getByText("Campaign: App launch").waitFor();
  await page.getByRole("button", { name: /Free delivery/ }).waitFor();
  await server.admin.post("/v1/pages/await", {});
  const preview = await server.admin.post("/v1/home/preview", { page: { layout: "winter-sale", locale: "de" } });
  const [banners, gifts] = preview.page.carousels;
  assert.deepEqual([banners.cards[0].title, gifts.title], ["Gratis Versand", "Pantry gifts"]);
  assert.ok(gifts.cards.some(({ id }) => id === "sextant"));
});

test("an experiment is started, read in plain words, warned about, and stopped", async (t) => {
  await amend(server, ({ layouts }) =>
    layouts.push({ id: "bold", name: "Bold", rows: [{ kind: "CAROUSEL_KIND_POPULAR", title: "Bold row" }] }),
  );
  const page = await openConsole(t, browser, server, "experiments/+new");
  await page.getByLabel("Name").fill("Bold first row");
  await page.getByRole("group", { name: "Variant B" }).getByLabel("Layout").selectOption("Bold");
  await press(page, "Publish");
  await press(page, "Start");
  await press(page, "Start now");
  await page.getByText("It is too early to say").waitFor();

  /** One in ten of the control's shoppers clicks, and nine in ten of the variant's. */
  const visit = async (nth, withControl) => {
    const [{ title, cards, attributionToken }] = (await home(`?visitorId=trial${nth}&carousels=1&slots=4`)).carousels;
    const isVariant = title === "Bold row";
    const types = isVariant === nth % 10 > 0 ? ["IMPRESSION", "CLICK"] : ["IMPRESSION"];
    return isVariant || withControl
      ? types.map((type) => event(`trial${nth}`, type, cards[0].id, { attributionToken }))
      : [];
  };
  const crowd = async (first, withControl) => {
    const events = [];
    for (let nth = first; nth < first + 400; nth++) events.push(...(await visit(nth, withControl)));
    await record(server, events);
    await page.reload();
    await settled(page);
  };
  await crowd(0, true);
  await page.getByText("Variant B does better than the control on click-through.").waitFor();
  await page.getByText(/Between [\d,.]+% more and [\d,.]+% more/).waitFor();
  await assertAccessible(page);
  await crowd(400, false);
  await page.getByText(/the split is off\. (Control|Variant B) has/).waitFor();

  await press(page, "Stop");
  await press(page, "Stop for good");
  await page.getByText("Stopped", { exact: true }).waitFor();
  assert.ok((await published()).experiments[0].stopTime);

  await press(page, "Delete");
  await press(page, "Delete now");
  await told(page, "The experiment is deleted");
  await show(page, "history");
  await page.getByRole("link", { name: "Bold first row" }).first().click();
  await page.getByText("It has been deleted").waitFor();
  await page.getByRole("heading", { name: "Revenue per shopper" }).waitFor();
});
