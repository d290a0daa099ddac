// Two people, or two tabs, who edit the same things.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  amend,
  differenceIn,
  openConsole,
  openTab,
  openWith,
  pick,
  press,
  publishedBy,
  replaceAll,
  show,
  startSmallShop,
  told,
} from "./console.js";
import { assertAccessible, launchBrowser } from "./harness.js";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startSmallShop(), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close()]));

const published = () => publishedBy(server);

const BOOST = { id: "boost", name: "Push", action: "RULE_ACTION_BOOST", target: { brand: "Alder" } };
const GIFTS = { slug: "gifts", name: "Gifts", productIds: ["p1", "p2"] };
const dialog = (page) => page.getByRole("dialog");

async function saveToDraft(page) {
  await press(page, "Save to draft");
  await page.getByRole("link", { name: /^New / }).waitFor();
}

test("a colleague's pause outlasts an end date, and the dialog and the history show it", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByLabel("Ends").fill("2099-01-01T00:00");
  await amend(server, ({ rules }) => Object.assign(rules[0].timing, { paused: true }));
  await press(page, "Publish");
  assert.deepEqual(await differenceIn(dialog(page), "Paused"), ["No", "Yes", "No", "Yes"]);
  await assertAccessible(page);
  await press(page, "Publish the result");
  await told(page, "The rule is published");
  const { paused, end } = (await published()).rules[0].timing;
  assert.deepEqual([paused, end], [true, "2099-01-01T00:00"]);

  await show(page, "history");
  await page
    .getByRole("button", { name: /Differences in version/ })
    .nth(1)
    .click();
  assert.deepEqual(await differenceIn(dialog(page), "Paused"), ["No", "Yes"]);
});

test("products added to one collection, and rows changed in one layout, are all kept", async (t) => {
  const layout = { id: "app", name: "App", rows: [{}, {}, {}] };
  const page = await openWith(t, browser, server, { collections: [GIFTS], layouts: [layout] }, "collections/gifts");
  await pick(page, "Add a product", "Item 003");
  await amend(server, ({ collections }) => Object.assign(collections[0], { productIds: ["p4", "p2"] }));
  await press(page, "Publish");
  assert.deepEqual(await differenceIn(dialog(page), "Products picked by hand"), [
    "Item 001 Item 002",
    "2 products Added Item 004 Removed Item 001",
    "3 products Added Item 003",
    "3 products Added Item 004 Item 003 Removed Item 001",
  ]);
  await press(page, "Publish the result");
  await told(page, "The collection is published");
  assert.deepEqual((await published()).collections[0].productIds, ["p4", "p2", "p3"]);

  await show(page, "layouts/app");
  await page.getByLabel("Shows").nth(0).selectOption("Deals");
  await amend(server, ({ layouts }) => Object.assign(layouts[0].rows[2], { collection: "gifts" }));
  await press(page, "Publish");
  assert.deepEqual(await differenceIn(dialog(page), "Row 3"), ["Automatic", "Gifts", "Automatic", "Gifts"]);
  await press(page, "Publish the result");
  await told(page, "The layout is published");
  const [first, , third] = (await published()).layouts[0].rows;
  assert.deepEqual([first.kind, third.collection], ["CAROUSEL_KIND_DEALS", "gifts"]);
});

test("a hide of a brand that neither chose is asked about, and keeping theirs says so", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByRole("radio", { name: "Hide" }).check();
  await amend(server, ({ rules }) => Object.assign(rules[0].target, { brand: "Birch" }));
  const theirs = await published();
  await press(page, "Publish");
  assert.deepEqual(await differenceIn(dialog(page), "Action"), ["Boost", "Boost", "Hide", "Hide"]);
  assert.equal((await differenceIn(dialog(page), "Applies to"))[3], "Birch Brand");
  await press(page, "Keep theirs");
  await told(page, "Nothing of yours was published");
  assert.deepEqual(await published(), theirs);

  await show(page, "rules/boost");
  await amend(server, ({ rules }) => Object.assign(rules[0], { name: "Renamed" }));
  await press(page, "Delete");
  await press(page, "Delete now");
  await press(page, "Keep theirs");
  await page.getByRole("link", { name: "Renamed" }).waitFor();
  await told(page, "Their version stays");
});

test("a draft's review shows pictures, and the product that publishing would pin", async (t) => {
  const pin = { id: "pin", name: "Launch", action: "RULE_ACTION_PIN", target: { productId: "p1" } };
  const banner = { id: "sale", title: "Sale", url: "/sale", imageUrl: "/old.png" };
  const page = await openWith(t, browser, server, { rules: [pin], banners: [banner] }, "banners/sale");
  await page.getByLabel("Picture’s address").fill("/new.png");
  await saveToDraft(page);
  await show(page, "rules/pin");
  await page.getByLabel("Row", { exact: true }).selectOption("Row 2");
  await saveToDraft(page);
  await amend(server, ({ rules }) => Object.assign(rules[0].target, { productId: "p7" }));

  await show(page, "draft");
  const main = page.locator("main");
  assert.deepEqual(await differenceIn(main, "Picture"), ["/old.png", "/new.png"]);
  await page.getByText("Someone has changed this rule since you edited it").waitFor();
  await main.getByRole("definition").getByText("Item 007").waitFor();
  assert.equal(await main.getByText("Item 001").count(), 0);
  await press(page, "Publish 2 changes");
  assert.match((await differenceIn(dialog(page), "Applies to"))[3], /^Item 007/);
});

test("an older tab discards no newer edit of the draft, whether it publishes or saves", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByLabel("Name").fill("First");
  await saveToDraft(page);
  const [review, editor] = [await openTab(page, "draft"), await openTab(page, "rules/boost")];
  await show(page, "rules/boost");
  await page.getByLabel("Name").fill("Second");
  await saveToDraft(page);

  await press(review, "Publish 1 change");
  await told(review, "Your draft has changed");
  await review.getByRole("heading", { name: "Second" }).waitFor();
  assert.equal((await published()).rules[0].name, "Push");
  await editor.getByLabel("Paused").check();
  await press(editor, "Save to draft");
  await press(editor, "Save the result");
  await told(editor, "Saved to your draft");

  await show(page, "draft");
  await press(page, "Publish 1 change");
  await told(page, "Your draft is published");
  const [{ name, timing }] = (await published()).rules;
  assert.deepEqual([name, timing.paused], ["Second", true]);
});

test("a review publishes nothing once another tab has changed the draft", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByRole("radio", { name: "Hide" }).check();
  await saveToDraft(page);
  const review = await openTab(page, "draft");
  await show(page, "rules/boost");
  await page.getByRole("radio", { name: "Boost" }).check();
  await saveToDraft(page);
  await press(review, "Publish 1 change");
  await told(review, "Your draft has changed");
  await review.getByText("Your draft is empty").waitFor();
  assert.equal((await published()).rules[0].action, BOOST.action);
});

/** The server takes the change, and the page never hears of it. */
async function publishUnanswered(page, button = "Publish") {
  const loseReply = async (route) => {
    if (route.request().method() !== "PUT" || route.request().postDataJSON().validateOnly) return route.continue();
    await route.fetch();
    await route.abort();
  };
  await page.route("**/v1/merchandising", loseReply);
  await press(page, button);
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await page.unrouteAll({ behavior: "wait" });
}

test("a change whose reply was lost can be taken back, at once or through the draft", async (t) => {
  for (const isDrafted of [false, true]) {
    const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
    await page.getByRole("radio", { name: "Hide" }).check();
    await publishUnanswered(page);
    await page.getByRole("radio", { name: "Boost" }).check();
    if (isDrafted) {
      await saveToDraft(page);
      await show(page, "draft");
    }
    await press(page, isDrafted ? "Publish 1 change" : "Publish");
    await told(page, "is published");
    assert.equal((await published()).rules[0].action, BOOST.action);
  }
});

test("taking back a change whose reply was lost keeps the colleague's change that went with it", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByRole("radio", { name: "Hide" }).check();
  await amend(server, ({ rules }) => Object.assign(rules[0], { name: "Theirs" }));
  await press(page, "Publish");
  await publishUnanswered(page, "Publish the result");
  await page.getByRole("radio", { name: "Boost" }).check();
  await press(page, "Publish");
  await press(page, "Publish the result");
  await told(page, "The rule is published");
  const { name, action } = (await published()).rules[0];
  assert.deepEqual([name, action], ["Theirs", BOOST.action]);
});

test("a lost reply and a second press make one item, even after a reload and another edit", async (t) => {
  const page = await openWith(t, browser, server, {}, "rules/+new?productId=p5");
  await publishUnanswered(page);
  await page.reload();
  await page.getByLabel("Name").fill("Once");
  await press(page, "Publish");
  await told(page, "The rule is published");
  assert.deepEqual(
    (await published()).rules.map(({ name }) => name),
    ["Once"],
  );
});

test("new collections do not replace each other, whatever their names", async (t) => {
  const page = await openWith(t, browser, server, {}, "collections/+new");
  const colleague = await openConsole(t, browser, server, "collections/+new");
  const fillIn = async (editor, name) => {
    await editor.getByLabel("Name").fill(name);
    await editor.getByLabel("Highest price").fill(editor === page ? "20" : "30");
  };
  const publish = async (editor, choice) => {
    await press(editor, "Publish");
    if (choice) await press(editor, choice);
    await editor.getByRole("link", { name: "New collection" }).click();
  };
  await fillIn(page, "Подарки");
  await fillIn(colleague, "礼物");
  await publish(page);
  await publish(colleague);
  await fillIn(page, "Gifts");
  await fillIn(colleague, "Gifts");
  await publish(page);
  await publish(colleague, "Keep both");
  const all = (await published()).collections.map(({ name, maxPrice }) => `${name} ${Number(maxPrice)}`);
  assert.deepEqual(all, ["Подарки 20", "礼物 30", "Gifts 20", "Gifts 30"]);
});

test("unsaved edits can be reached after a colleague has deleted their item", async (t) => {
  const page = await openWith(t, browser, server, { rules: [BOOST] }, "rules/boost");
  await page.getByLabel("Name").fill("An hour of work");
  await replaceAll(server, {});
  await show(page, "rules");
  await page.getByRole("link", { name: "An hour of work" }).click();
  await page.getByText("Someone has deleted this rule").waitFor();
  await press(page, "Publish");
  await press(page, "Publish mine");
  await told(page, "The rule is published");
  assert.equal((await published()).rules[0].name, "An hour of work");
});

test("an open editor does not bring back a deleted mixcard unasked", async (t) => {
  const page = await openWith(
    t,
    browser,
    server,
    { mixcards: [{ slug: "stars", title: "Stars", coefficients: { units: 1 } }] },
    "mixcards/stars",
  );
  await page.getByLabel("Title").fill("Our stars");
  await server.admin.call("DELETE", "/v1/mixcards?slug=stars");
  await press(page, "Publish");
  await dialog(page).getByText("brings the mixcard back").waitFor();
  await press(page, "Keep theirs");
  await page.getByText("No mixcards yet").waitFor();
  await show(page, "history");
  await page.getByRole("listitem").filter({ hasText: "Removed mixcard Stars" }).waitFor();
});
