// The upload form, in a shop in Berlin. The tests build on each other.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openConsole, press, show } from "./console.js";
import { assertAccessible, eventually, launchBrowser, startVitrine } from "./harness.js";

const products = (length) =>
  `id,title,price\n${Array.from({ length }, (_, n) => `p${n},Product ${n},9.50\n`).join("")}`;

let server;
let browser;

before(async () => {
  const settings = 'shops.default.time_zone = "Europe/Berlin"';
  [server, browser] = await Promise.all([startVitrine(["serve"], {}, settings), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close()]));

async function check(t, content, kind = "catalog") {
  const page = await openConsole(t, browser, server, `feeds/upload?kind=${kind}`);
  const file = { name: "file.csv", mimeType: "text/csv", buffer: Buffer.from(content) };
  await page.getByLabel("File", { exact: true }).setInputFiles(file);
  return page;
}

const said = (page, tone, text) => page.locator(`.notice.${tone}`).filter({ hasText: text }).waitFor();

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Tab");
}

async function importFile(page, tone, text) {
  await press(page, "Import this file");
  await said(page, tone, text);
}

test("prices with no currency are not green until one is chosen, and the next file gets the shop's", async (t) => {
  const page = await check(t, products(80));
  await said(page, "warn", "name it with “Currency”");
  await page.getByLabel("Currency", { exact: true }).selectOption("EUR");
  await said(page, "good", "80 rows would be stored");
  await importFile(page, "good", "Imported 1 file");

  const next = await check(t, products(1));
  await said(next, "good", "would be stored");
  await next.getByRole("cell", { name: "EUR" }).waitFor();
});

test("a check of the whole catalogue says how many products will go, and its advice names the form's fields", async (t) => {
  const page = await check(t, products(45));
  await page.getByLabel("This is the whole catalogue").check();
  await said(page, "warn", "lacks 35 of the 80 published products");
  await assertAccessible(page);

  await enter(page, "Most that may go, in percent", "10");
  await said(page, "bad", "set “Most that may go, in percent” to 44");
  assert.doesNotMatch(await page.locator("main").textContent(), /--[a-z]/);
  await enter(page, "Most that may go, in percent", "44");
  await said(page, "warn", "lacks 35 of the 80");
  assert.equal((await server.admin.get("/v1/catalog")).sellable, 80);
  await importFile(page, "good", "Imported 1 file");
  assert.equal((await server.admin.get("/v1/catalog")).sellable, 45);
});

test("a cost column is mapped, and another column left out", async (t) => {
  const page = await check(t, "Code,title,price,Einkauf,colour,Supplier\nmug,Mug,9.50,4.25,Red,Acme\n");
  await said(page, "bad", "under “My columns have other headings”");
  await enter(page, "Id is under", "Code");
  await enter(page, "Cost is under", "Einkauf");
  await page.getByRole("cell", { name: "4.25" }).waitFor();
  await page.getByText("Full report").click();
  await page.getByText('"supplier"').waitFor();
  await enter(page, "Columns to leave out", "Supplier");
  await page.getByText(/attributes: "colour"$/).waitFor({ state: "attached" });
});

test("events get their types, their products' titles and the shop's time zone", async (t) => {
  const file = "timestamp,visitor_id,type,product_id,Artikel\n2026-01-15 12:00,v1,pv,pan,Iron pan\n";
  const page = await check(t, `${file}2026-01-15 12:05,v1,kauf,pan,Iron pan\n`, "events");
  await page.getByText("My events have other names").click();
  await enter(page, "View is called", "pv, seen");
  await enter(page, "Purchase is called", "kauf");
  await page.getByLabel("Add the products that the catalogue lacks").check();
  await page.getByText("My columns have other headings", { exact: true }).click();
  const checked = page.waitForResponse(/title%3DArtikel/);
  await enter(page, "Title is under", "Artikel");
  await checked;
  await page.getByRole("row", { name: /2026-01-15T11:05:00Z.*purchase/ }).waitFor();
  await importFile(page, "good", "2 rows stored");
  const found = () => server.admin.get("/v1/products/find?ids=pan");
  await eventually("the new product", async () => (await found()).products[0]?.product.title === "Iron pan");
});

test("a file that loses over a tenth of its rows is no success, and its cells are quoted as they are", async (t) => {
  const page = await check(t, `${products(5)}odd,Odd,--full\n`);
  await said(page, "bad", "Over a tenth");
  await page.getByText('"--full"').waitFor();
  await importFile(page, "bad", "Imported 1 file");
  await show(page, "feeds");
  await page.locator("tbody tr").first().locator(".badge.bad").getByText("Incomplete").waitFor();
});
