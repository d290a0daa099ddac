// A new deployment's first day: an empty shop, an upload, keys and roles. The tests build on each other.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { downloaded, event, openConsole, openTab, press, record, settled, show, told } from "./console.js";
import { assertAccessible, launchBrowser, startVitrine } from "./harness.js";

const CATALOG =
  "Code,title,price,cost,currency,category\nmug,Blue mug,9.50,4,EUR,Kitchen\npan,Iron pan,30,12,EUR,Kitchen\n";

let server;
let browser;
let root;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(["serve"]), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close()]));

const menu = (page) => page.getByRole("navigation", { name: "Screens" }).getByRole("link").allTextContents();

test("an empty shop shows the next step, and every screen an empty state", async (t) => {
  const page = await openConsole(t, browser, server);
  await page.getByText("Next step: add your catalogue").waitFor();
  await assertAccessible(page);
  for (const name of (await menu(page)).slice(1)) {
    await page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name }).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
    await settled(page);
    // Every shop has the built-in titles.
    assert.equal((await page.locator(".empty").count()) > 0, name !== "Titles", name);
    assert.equal(await page.getByRole("alert").count(), 0, name);
  }
});

test("a feed is checked before it is imported, and is then among the runs", async (t) => {
  const page = await openConsole(t, browser, server);
  await page.getByRole("link", { name: "Upload a catalogue" }).click();
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "goods.csv", mimeType: "text/csv", buffer: Buffer.from(CATALOG) });
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Id is under", { exact: true }).fill("Code");
  await page.keyboard.press("Tab");
  await page.getByRole("cell", { name: "Iron pan" }).waitFor();
  await assertAccessible(page);
  assert.equal((await server.admin.get("/v1/catalog")).products, 0);

  await press(page, "Import this file");
  await page.getByRole("link", { name: "Back to the overview" }).click();
  await page.getByText("Next step: add past orders").waitFor();
  assert.equal((await server.admin.get("/v1/catalog")).products, 2);
  await show(page, "feeds");
  await page.getByRole("row", { name: /goods\.csv.*Imported/ }).waitFor();
});

test("a shopper is looked up, exported and erased", async (t) => {
  await record(server, [event("v1", "VIEW", "mug"), event("v1", "PURCHASE", "pan")]);
  const page = await openConsole(t, browser, server, "shopper");
  await page.getByLabel("Find by").selectOption("Visitor id");
  await page.getByRole("textbox", { name: "Shopper" }).fill("v1");
  await page.keyboard.press("Enter");
  await page.getByRole("row", { name: /Iron pan.*Bought/ }).waitFor();
  assert.equal(await page.getByRole("link", { name: "Kitchen", exact: true }).count(), 2);
  assert.equal(JSON.parse(await downloaded(page, "Export")).profile.history.length, 2);
  await press(page, "Erase");
  await press(page, "Erase for good");
  await told(page, "has been erased");
  assert.equal((await server.admin.send("GET", "/v1/profile?visitorId=v1")).status, 404);
});

test("a visitor who was only shown cards can be exported and erased", async (t) => {
  const { attributionToken } = await server.admin.post("/v1/listing/token", { category: "Kitchen" });
  await record(server, [event("passer-by", "IMPRESSION", "mug", { attributionToken })]);
  const page = await openConsole(t, browser, server, "shopper?visitorId=passer-by");
  await page.getByText("No views or purchases").waitFor();
  assert.ok(JSON.parse(await downloaded(page, "Export")).eventHashCount > 0);
  await press(page, "Erase");
  await page.getByRole("dialog").getByText("Backups made earlier still hold them").waitFor();
  await press(page, "Erase for good");
  await page.getByText("No such shopper").waitFor();
  assert.equal((await server.admin.send("GET", "/v1/profile/export?visitorId=passer-by")).status, 404);
});

test("a screen that cannot load says so, and can try again", async (t) => {
  const page = await openConsole(t, browser, server);
  await settled(page);
  await page.context().setOffline(true);
  await show(page, "mixcards");
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await page.context().setOffline(false);
  await press(page, "Try again");
  await page.getByText("No mixcards yet").waitFor();
});

test("once there are keys, each role signs in to its own screens and shops", async (t) => {
  const { secret } = await server.admin.post("/v1/keys", { name: "root", role: "ROLE_ADMIN", allShops: true });
  root = server.admin.withKey(secret);
  await root.post("/v1/shops", { shop: "uk" });
  const page = await openConsole(t, browser, server, "engagement");
  const signIn = async (key) => {
    await page.getByLabel("Key").fill(key);
    await page.keyboard.press("Enter");
  };
  const signInAs = async (role) => {
    const issued = await root.post("/v1/keys", { name: role, role: `ROLE_${role}` });
    await signIn(issued.secret);
    await page.getByRole("button", { name: "Sign out" }).waitFor();
    await settled(page);
    return issued.key;
  };
  const has = async (role, name) => (await page.getByRole(role, { name, exact: true }).count()) > 0;

  const marginTile = page.locator(".tiles .panel").filter({ hasText: "Margin" });

  await signIn("not a key");
  await page.getByRole("alert").getByText("The key is unknown").waitFor();
  await assertAccessible(page);

  await signInAs("MERCHANDISER");
  assert.deepEqual([await has("columnheader", "Conversion"), await has("columnheader", "Margin")], [true, false]);
  assert.ok(!(await downloaded(page, "Export CSV")).includes("margin"));
  assert.deepEqual([await has("link", "Shopper"), await has("combobox", "Shop")], [false, false]);
  await show(page, "shopper?visitorId=v1");
  await page.getByText("There is no such screen").waitFor();
  await show(page, "overview");
  assert.equal(await marginTile.count(), 0);
  await show(page, "rules");
  assert.ok(await has("link", "New rule"));
  await press(page, "Sign out");

  await signInAs("FINANCE");
  await show(page, "engagement");
  assert.ok(await has("columnheader", "Margin"));
  await show(page, "overview");
  assert.match(await marginTile.innerText(), /€18\s+On the 100% of revenue/);
  await show(page, "rules");
  assert.ok(!(await has("link", "New rule")));
  await show(page, "mixcards/+new");
  await page.getByLabel("Margin").press("End");
  await page.locator(".top-list li").first().getByText("Iron pan").waitFor();
  await press(page, "Sign out");

  const { id } = await signInAs("SERVICE");
  assert.deepEqual([await has("link", "Shopper"), await has("link", "Engagement")], [true, false]);
  await root.call("DELETE", `/v1/keys?id=${id}`);
  await page.getByRole("link", { name: "Card index" }).click();
  await page.getByRole("alert").getByText("revoked").waitFor();

  await signIn(secret);
  // In one go, so that the shop is switched before the overview has been drawn.
  await page.getByRole("combobox", { name: "Shop" }).evaluate((shops) => {
    document.querySelector("nav a[href$='/overview']").click();
    shops.value = "uk";
    shops.dispatchEvent(new Event("input"));
  });
  await page.waitForURL(/#\/uk\/overview$/);
  await page.getByText("Next step: add your catalogue").waitFor();
});

test("a draft is shown to nobody else, and goes when its author signs out", async (t) => {
  const issue = async (name) => (await root.post("/v1/keys", { name, role: "ROLE_MERCHANDISER" })).secret;
  const [first, second] = [await issue("first"), await issue("second")];
  const page = await openConsole(t, browser, server, "rules/+new?productId=mug");
  const signIn = async (tab, key) => {
    await tab.getByLabel("Key").fill(key);
    await tab.keyboard.press("Enter");
    await tab.getByRole("button", { name: "Sign out" }).waitFor();
    await settled(tab);
  };
  const drafts = (tab) => tab.getByRole("complementary", { name: "Draft" }).count();
  await signIn(page, first);
  await press(page, "Save to draft");
  await told(page, "Saved to your draft");

  const next = await openTab(page, "rules");
  await signIn(next, second);
  assert.deepEqual([await drafts(page), await drafts(next)], [1, 0]);

  await press(page, "Sign out");
  await press(page, "Discard and sign out");
  await signIn(page, first);
  assert.equal(await drafts(page), 0);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});
