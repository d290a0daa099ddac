// Segment's own browser library, on a shop's site, sending to Vitrine on another origin.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openPage } from "./harness.js";
import { userToken, useShop } from "./site.js";

const LIBRARY = fileURLToPath(new URL("node_modules/@segment/analytics-next/dist/umd/index.js", import.meta.url));
const GUIDE = await readFile(new URL("../../docs/analytics.md", import.meta.url), "utf8");
const [, EXAMPLE] = GUIDE.match(/```js\n(const analytics = AnalyticsBrowser[^`]*)```/);

const shop = useShop();

/** A page with the library. A request to any other host is blocked, and fails the test. */
async function openWithLibrary(t) {
  const page = await openPage(t, shop.browser);
  const own = [shop.site.url, shop.vitrine.storefront.url];
  const blocked = [];
  // Playwright's own interception would answer every preflight in Vitrine's place, so a policy does the blocking.
  const policy = `default-src ${own.join(" ")} 'unsafe-inline'`;
  shop.site.pages.set("/segment", `<!doctype html><meta http-equiv="content-security-policy" content="${policy}">`);
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && blocked.push(message.text()));
  t.after(() => assert.deepEqual(blocked, []));
  await page.goto(`${shop.site.url}/segment`);
  await page.addScriptTag({ path: LIBRARY });
  return page;
}

/** Runs `script` with `analytics` loaded, and returns the browser's anonymous id. */
function withAnalytics(page, options, script) {
  const load = `AnalyticsNext.AnalyticsBrowser.load(
    { writeKey: "default", cdnURL: "${shop.vitrine.storefront.url}" }, ${JSON.stringify(options)})`;
  return page.evaluate(`${load}.then(async ([analytics]) => { ${script}; return analytics.user().anonymousId(); })`);
}

test("the example of the docs signs a user in, and delivers their events", async (t) => {
  const page = await openWithLibrary(t);
  const example = EXAMPLE.replace("https://vitrine.shop.example", shop.vitrine.storefront.url).replace("boot-17", "p1");
  await page.evaluate(`{
    const { AnalyticsBrowser } = AnalyticsNext;
    const [userId, userToken] = ["ann", "${userToken("ann")}"];
    ${example}
  }`);
  await shop.hasHistory("userId=ann", ["p1"]);
});

test("single calls and batches arrive, and no call is refused", async (t) => {
  const batching = { integrations: { "Segment.io": { deliveryStrategy: { strategy: "batching", config: { size: 4 } } } } };
  for (const [options, path] of [
    [{}, "/v1/t"],
    [batching, "/v1/b"],
  ]) {
    const page = await openWithLibrary(t);
    const answers = [];
    page.on("response", (response) => answers.push([new URL(response.url()).pathname, response.status()]));
    const visitor = await withAnalytics(
      page,
      options,
      `await analytics.page();
       await analytics.screen("Home");
       await analytics.track("Product Viewed", { product_id: "p2" });
       await analytics.track("Order Completed", { order_id: "${path}", products: [{ sku: "SKU-3" }] })`,
    );
    await shop.hasHistory(`visitorId=${visitor}`, ["p3", "p2"]);
    assert.ok(answers.some(([answered]) => answered === path));
    assert.deepEqual(
      answers.filter(([, status]) => status !== 200),
      [],
    );
  }
});

test("an event from a moment offline is sent again, with its count of retries", async (t) => {
  const page = await openWithLibrary(t);
  const retry = page.waitForResponse((response) => response.request().headers()["x-retry-count"] !== undefined);
  const visitor = await withAnalytics(
    page,
    {},
    `const online = window.fetch;
     window.fetch = () => {
       window.fetch = online;
       return Promise.reject(new TypeError("Failed to fetch"));
     };
     await analytics.track("Product Viewed", { product_id: "p4" })`,
  );
  assert.equal((await retry).status(), 200);
  await shop.hasHistory(`visitorId=${visitor}`, ["p4"]);
});

test("the API's own routes still take no authorization from a browser", async (t) => {
  const page = await openWithLibrary(t);
  const attempt = (path) =>
    page.evaluate(
      (url) =>
        fetch(url, { method: "POST", headers: { authorization: `Basic ${btoa("default:")}` }, body: "{}" }).then(
          ({ status }) => status,
          () => "blocked",
        ),
      shop.vitrine.storefront.url + path,
    );
  assert.deepEqual([await attempt("/v1/t"), await attempt("/v1/events")], [200, "blocked"]);
});
