import { after, before, test } from "node:test";
import { assertAccessible, launchBrowser, openPage, startVitrine } from "./harness.js";

let vitrine, browser;
before(async () => {
  [vitrine, browser] = await Promise.all([startVitrine(), launchBrowser()]);
});
after(() => Promise.all([vitrine?.stop(), browser?.close()]));

test("the home page shows products, and axe finds no serious violation", async (t) => {
  const page = await openPage(t, browser);
  await page.goto(vitrine.storefront.url);
  await page.locator("a[href*='/products/']").first().waitFor();
  await assertAccessible(page);
});
