// A shop's own site, on another origin than the `vitrine serve` whose tag it uses.

import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before } from "node:test";
import { eventually, launchBrowser, openPage, startVitrine } from "./harness.js";

const TOKEN_SECRET = "a-secret-only-for-these-tests";
const CATEGORIES = ["Shoes", "Hats", "Bags", "Lamps", "Mugs", "Tents"];
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 4"><path d="M0 0h3v4H0z" fill="teal"/></svg>';

const GUIDE = readFileSync(new URL("../../docs/tag.md", import.meta.url), "utf8");

/** The lines that docs/tag.md gives for a page's head. */
export const snippet = (url, attributes = "") =>
  GUIDE.match(/```html\n(.*?)```/s)[1].replace('"https://vitrine.shop.example/vitrine.js"', `"${url}/vitrine.js" ${attributes}`);

/** A script for the start of each page. It lifts the tag's time limits, so that a busy machine changes nothing. */
export function withoutTimeLimits() {
  window.vitrine = Object.assign((...call) => window.vitrine.q.push(call), { q: [["config", { patience: 600_000 }]] });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(":not(:defined) { animation-play-state: paused !important }");
  document.adoptedStyleSheets = [sheet];
}

export function userToken(userId, seconds = 3600) {
  const expiry = Math.floor(Date.now() / 1000) + seconds;
  return `${expiry}.${createHmac("sha256", TOKEN_SECRET).update(`default:${userId}:${expiry}`).digest("hex")}`;
}

/** `p0`, `p1`, … Every third is on sale. */
export const catalogue = (length, fields = {}) =>
  Array.from({ length }, (_, n) => ({
    id: `p${n}`,
    sku: `SKU-${n}`,
    title: `Product ${n}${n % 4 ? "" : " with a title that is long enough to run over several lines"}`,
    category: [CATEGORIES[n % CATEGORIES.length]],
    brand: `Brand ${n % 5}`,
    price: "1234.50",
    salePrice: n % 3 ? "" : "999.90",
    currency: "EUR",
    url: `/products/p${n}`,
    imageUrl: `/pictures/${n}.svg`,
    ...fields,
  }));

/** Serves `pages`, by path, and keeps what is posted to it. Any other path is a page with nothing on it. */
export async function startSite() {
  const site = { pages: new Map(), posted: [] };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, site.url);
    if (request.method === "POST") site.posted.push({ pathname, body: JSON.parse(Buffer.concat(await request.toArray())) });
    const isPicture = pathname.endsWith(".svg");
    response.setHeader("content-type", isPicture ? "image/svg+xml" : "text/html; charset=utf-8");
    response.end(isPicture ? PICTURE : (site.pages.get(pathname) ?? "<!doctype html><title>Blank</title>"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}`;
  site.stop = () => server.close().closeAllConnections();
  return site;
}

/** Starts a site, a Vitrine that lists it and a browser, for the tests of one file. `settingsFor(site)` gives more TOML. */
export function useShop(settingsFor = () => "", launch = launchBrowser) {
  const shop = {
    /** Fills a shop, and returns the id of the collection card of all its products. */
    async stock(products, name = "default") {
      const { admin } = shop.vitrine;
      await admin.post("/v1/products", { shop: name, products });
      const collection = { slug: "everything", name: "Everything", productIds: products.map(({ id }) => id) };
      await admin.call("PUT", "/v1/collections", { shop: name, collection });
      await admin.post("/v1/pages/await", { shop: name });
      const { cards } = await admin.get(`/v1/cards?shop=${name}&text=Everything&limit=200`);
      return cards.find(({ title }) => title === "Everything")?.id;
    },

    /** Puts a page with the tag on the site, and returns its URL. */
    page(path, body, { head = "<title>Shop</title>", html = 'lang="en"', script = "", site = shop.site, tag } = {}) {
      tag ??= snippet(shop.vitrine.storefront.url, script);
      const viewport = '<meta name="viewport" content="width=device-width">';
      site.pages.set(path, `<!doctype html><html ${html}>${viewport}${head}${tag}<main>${body}</main></html>`);
      return site.url + path;
    },

    /** A new shopper's page, with the requests for home pages and the events that it sends. */
    async shopper(t, { hasTimeLimits = false, ...options } = {}) {
      const page = await openPage(t, shop.browser, options);
      if (!hasTimeLimits) await page.context().addInitScript(withoutTimeLimits);
      const [homes, events] = [[], []];
      page.context().on("request", (request) => {
        if (request.url().endsWith("/v1/home")) homes.push(request.postDataJSON());
        if (request.url().endsWith("/v1/events")) events.push(...request.postDataJSON().events);
      });
      const sent = (type) => events.filter((event) => event.type === `EVENT_TYPE_${type}`);
      return { page, homes, events, sent };
    },

    /** Waits until the server has this history, latest first, for `who`: a query such as `visitorId=v1`. */
    async hasHistory(who, productIds) {
      await eventually(`${who} to have ${productIds}`, async () => {
        const { profile } = await (await shop.vitrine.admin.send("GET", `/v1/profile?${who}`)).json();
        return profile?.history.map(({ productId }) => productId).join() === productIds.join();
      });
    },
  };
  before(async () => {
    shop.site = await startSite();
    const settings = `[server]
      allowed_origins = ["${shop.site.url}"]
      user_token_secrets = { default = "${TOKEN_SECRET}" }
      ${settingsFor(shop.site)}`;
    [shop.vitrine, shop.browser] = await Promise.all([startVitrine(["serve"], {}, settings), launch()]);
    shop.card = await shop.stock(catalogue(120));
  });
  after(() => Promise.all([shop.site?.stop(), shop.vitrine?.stop(), shop.browser?.close()]));
  return shop;
}

/** Returns once every element on the page has drawn its answer. */
export async function loaded(page) {
  await page.waitForFunction(() => customElements.get("vitrine-home") && !document.querySelector("[aria-busy]"));
}

/** The line with which a page says who is signed in. */
export const signIn = (userId, seconds) =>
  `<script>vitrine("signIn", ${JSON.stringify(userId && { userId, userToken: userToken(userId, seconds) })})</script>`;

export const call = (page, name, argument) => page.evaluate((call) => window.vitrine(...call), [name, argument]);

/** The sum of the page's layout shifts since it began, with or without input before them. */
export function layoutShift(page) {
  return page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().reduce((sum, { value }) => sum + value, 0);
  });
}

/** The controls that a finger could miss. A checkbox is as large as its label. */
export function smallControls(page) {
  return page.locator(":is(a, button, select, input):visible").evaluateAll((controls) => {
    const isSmall = ({ width, height }) => Math.min(width, height) < 44;
    return controls.filter((it) => isSmall((it.labels?.[0] ?? it).getBoundingClientRect())).map((it) => it.outerHTML);
  });
}

/** Holds back the requests that match, until the function that it returns is called. */
export async function holdBack(page, pattern) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.fallback()));
  return release;
}
