// An admin sets up feeds and a collector in the console, against an HTTPS site and an SFTP server on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { openConsole, press, settled, show, told } from "./console.js";
import { assertAccessible, eventually, launchBrowser, startVitrine } from "./harness.js";

const TOKEN = "Bearer only-for-this-test";
const SHOPIFY_SECRET = "a-secret-only-for-tests";
const SSHD = process.env.VITRINE_TEST_SSHD;
const KETTLE = { "@type": "Product", sku: "kettle", name: "Copper kettle", offers: { price: "40.00" } };

const folder = mkdtempSync(join(tmpdir(), "vitrine-sources-"));
const ofSshd = (name) => readFileSync(join(SSHD, name), "utf8").trim();
const files = {
  "/feed.csv": "id,title\nmug,Blue mug\n",
  "/products/kettle": `<html><script type="application/ld+json">${JSON.stringify(KETTLE)}</script><h1>Copper kettle</h1>`,
};

let site;
let origin;
let server;
let browser;

/** Makes an authority, and a certificate of its for 127.0.0.1. */
function certificate() {
  const issue = (name, more) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const words = `req -x509 -days 2 -subj /CN=${name} ${key} -out ${name}.pem ${more}`;
    execFileSync("openssl", words.trim().split(" "), { cwd: folder, stdio: "pipe" });
  };
  issue("ca", "");
  issue("site", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
  return { key: readFileSync(join(folder, "site.key")), cert: readFileSync(join(folder, "site.pem")) };
}

before(async () => {
  site = createServer(certificate(), ({ url, headers }, response) => {
    const isRefused = url.endsWith(".csv") && headers.authorization !== TOKEN;
    response.writeHead(isRefused ? 401 : url in files ? 200 : 404).end(isRefused ? "" : files[url]);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const hosts = [site.address().port, ...(SSHD ? [ofSshd("port")] : [])].map((port) => `127.0.0.1:${port}`);
  origin = `https://${hosts[0]}`;
  files["/sitemap.xml"] = `<urlset><url><loc>${origin}/products/kettle</loc></url></urlset>`;
  const settings = `
    server.shopify_secrets.default = "${SHOPIFY_SECRET}"
    shops.default.shopify.max_silence.products = "1s"
    shops.other = {}
    [shops.default.fetch]
    hosts = ${JSON.stringify(hosts)}
    requests_per_second = 100.0
    secrets.token = { env = "FEED_TOKEN" }
    ${SSHD ? `secrets.key = { file = ${JSON.stringify(join(SSHD, "client"))} }` : ""}`;
  const env = { FEED_TOKEN: TOKEN, SSL_CERT_FILE: join(folder, "ca.pem") };
  [server, browser] = await Promise.all([startVitrine(["serve"], env, settings), launchBrowser()]);
});
after(async () => {
  await Promise.all([server?.stop(), browser?.close(), site?.close()]);
  rmSync(folder, { recursive: true });
});

const field = (page, label) => page.getByLabel(label, { exact: true });

/** Waits for the feed's next run, and returns its row on the screen. */
async function rowOf(page, name, health) {
  await eventually(`${name} to be ${health}`, async () => {
    const { feeds } = await server.admin.get("/v1/feeds");
    return feeds.some((feed) => feed.name === name && !feed.running && feed.health.endsWith(health.toUpperCase()));
  });
  await page.reload();
  const row = page.getByRole("region", { name: "Feeds" }).getByRole("row", { name: new RegExp(`${name}.*${health}`) });
  await row.waitFor();
  return row;
}

test("a feed over HTTPS is set up, mended with a named secret, and deleted", async (t) => {
  const page = await openConsole(t, browser, server, "feeds");
  await page.getByRole("link", { name: "Add a feed" }).click();
  await field(page, "Name").fill("nightly");
  await field(page, "Address").fill("https://127.0.0.1:1/feed.csv");
  await press(page, "Save");
  await told(page, "not among");
  await field(page, "Address").fill(`${origin}/feed.csv`);
  await assertAccessible(page);
  await press(page, "Save");
  await told(page, "Saved nightly");
  assert.match(await (await rowOf(page, "nightly", "Failing")).textContent(), /401/);

  await page.getByRole("link", { name: "Edit nightly" }).click();
  await field(page, "Header’s value").selectOption("token");
  assert.ok(!(await page.content()).includes(TOKEN));
  await press(page, "Save");
  await told(page, "Saved nightly");
  assert.ok((await (await rowOf(page, "nightly", "Healthy")).textContent()).includes(origin));
  assert.equal((await server.admin.get("/v1/catalog")).products, 1);

  files["/feed.csv"] = "id,title\nmug,Blue mug\npan,\n";
  await press(page, "Run now: nightly");
  await page.locator(".toast.bad").getByText("Over a tenth").waitFor();
  await page.getByRole("row", { name: /nightly.*Incomplete/ }).waitFor();
  await press(page, "Run now: nightly");
  await told(page, "Nothing is new");
  assert.match(await (await rowOf(page, "nightly", "Failing")).textContent(), /Over a tenth/);

  await page.getByRole("link", { name: "Edit nightly" }).click();
  await press(page, "Delete this feed");
  await press(page, "Delete");
  await page.getByText("No scheduled feeds").waitFor();
});

test("a feed over SFTP is set up and seen", { skip: !SSHD && "VITRINE_TEST_SSHD is not set" }, async (t) => {
  const file = join(folder, "stock.csv");
  writeFileSync(file, "id,title\ncup,Cup\njug,Jug\n");
  utimesSync(file, new Date(2020, 0), new Date(2020, 0));
  const page = await openConsole(t, browser, server, "feeds/feed");
  await field(page, "Name").fill("warehouse");
  await page.getByRole("radio", { name: "An SFTP server" }).check();
  await field(page, "Address").fill(`sftp://127.0.0.1:${ofSshd("port")}${folder}`);
  await field(page, "Files").fill("*.csv");
  await field(page, "User name").fill(ofSshd("user"));
  await field(page, "Private key").selectOption("key");
  await field(page, "Server’s public key").fill(ofSshd("ed25519.pub"));
  await press(page, "Save");
  await told(page, "Saved warehouse");
  assert.match(await (await rowOf(page, "warehouse", "Healthy")).textContent(), /sftp:\/\/127\.0\.0\.1/);
  await page.getByRole("row", { name: /warehouse.*Imported 2 0/ }).waitFor();
});

test("a collector is set up, and deleted with its items", async (t) => {
  const page = await openConsole(t, browser, server, "feeds/collected");
  await page.getByRole("link", { name: "Add a collector" }).click();
  await field(page, "Name").fill("pages");
  await field(page, "Pages").fill("/products/*");
  await field(page, "Sitemaps").fill(`${origin}/sitemap.xml`);
  await assertAccessible(page);
  await press(page, "Save");
  await told(page, "Saved pages");
  await press(page, "Collect now");
  await page.getByRole("link", { name: "Copper kettle" }).waitFor();

  await page.getByRole("link", { name: "Add a collector" }).click();
  await field(page, "Name").fill("pages");
  await press(page, "Save");
  await told(page, "called pages already");

  await show(page, "feeds/collector?name=pages");
  assert.equal(await field(page, "Pages").inputValue(), "/products/*");
  await press(page, "Delete this collector");
  await press(page, "Delete");
  await page.getByText("No collector is set up").waitFor();
});

test("a shop that the settings file allows nothing is told whom to ask", async (t) => {
  const page = await openConsole(t, browser, server);
  await settled(page);
  // The console loads again for another shop.
  await Promise.all([page.waitForEvent("load"), page.goto(`${server.admin.url}/#/other/feeds/feed`)]);
  await page.getByText("No host or folder is allowed").waitFor();
});

test("webhooks that have stopped are in the overview, and the Feeds screen says how to catch up", async (t) => {
  const body = JSON.stringify({ id: 1, handle: "hat", title: "Hat", updated_at: new Date(), variants: [{}] });
  const signature = createHmac("sha256", SHOPIFY_SECRET).update(body).digest("base64");
  const headers = { "x-shopify-topic": "products/update", "x-shopify-hmac-sha256": signature };
  assert.equal((await fetch(`${server.storefront.url}/v1/shopify`, { method: "POST", headers, body })).status, 200);
  await eventually("the silence", async () => (await server.admin.get("/v1/webhooks")).webhooks[1].silent);

  const page = await openConsole(t, browser, server, "overview");
  await page.getByText("webhooks for products have stopped").waitFor();
  await show(page, "feeds");
  assert.match(await page.getByRole("listitem").filter({ hasText: "Last came" }).textContent(), /Products.*Silent/);
  await page.getByRole("alert").getByText("add again each one that is missing").waitFor();
  await assertAccessible(page);
});
