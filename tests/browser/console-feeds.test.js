// A scheduled feed and a collector, both reading from a shop's site on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { openConsole, press, show, told } from "./console.js";
import { assertAccessible, eventually, launchBrowser, startVitrine } from "./harness.js";

const KETTLE = {
  "@type": "Product",
  sku: "kettle",
  name: "Copper kettle",
  image: "/kettle.jpg",
  offers: { price: "40.00", priceCurrency: "EUR", availability: "InStock" },
};
const files = {
  "/feed.csv": "id,title,price,currency\nmug,Blue mug,9.50,EUR\n",
  "/products/kettle": `<html><script type="application/ld+json">${JSON.stringify(KETTLE)}</script><h1>Copper kettle</h1>`,
  "/products/blank": "<html><p>Nothing here",
};
const site = createServer(({ url }, response) =>
  response
    .writeHead(url in files ? 200 : 404, { "content-type": url.endsWith(".csv") ? "text/csv" : "text/html" })
    .end(files[url]),
);

let origin;
let server;
let browser;

before(async () => {
  await once(site.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${site.address().port}`;
  origin = `http://${host}`;
  const settings = `
    [shops.default]
    fetch = { hosts = ["${host}"], requests_per_second = 100.0 }
    collectors.pages = { paths = ["/products/*"] }
    [feeds.default.nightly]
    kind = "catalog"
    source = "${origin}/feed.csv"
    every = "24h"`;
  [server, browser] = await Promise.all([startVitrine(["serve"], {}, settings), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close(), site.close()]));

test("a feed's health follows its runs, on its own screen and in the overview", async (t) => {
  await eventually("the feed's first run", async () => (await server.admin.get("/v1/feeds")).feeds[0].importTime);
  const page = await openConsole(t, browser, server, "feeds");
  await page.getByRole("row", { name: /nightly.*Healthy/ }).waitFor();
  delete files["/feed.csv"];
  await press(page, "Run now: nightly");
  await told(page, "404");
  await page.getByRole("row", { name: /nightly.*Failed/ }).waitFor();
  await assertAccessible(page);
  await show(page, "overview");
  assert.match(await page.getByRole("listitem").filter({ hasText: "nightly" }).textContent(), /Failing/);
});

test("the latest collected items are listed, with the pages that gave none", async (t) => {
  await server.admin.post("/v1/collectors/run", {
    collector: "pages",
    urls: ["kettle", "blank"].map((name) => `${origin}/products/${name}`),
  });
  const page = await openConsole(t, browser, server, "feeds/collected");
  assert.equal(
    await page.getByRole("link", { name: "Copper kettle" }).getAttribute("href"),
    `${origin}/products/kettle`,
  );
  await page.getByText("1 page gave no item").click();
  await page.getByRole("link", { name: "/products/blank" }).waitFor();
  await assertAccessible(page);
});
