// Every screen of a busy shop, whose catalogue has products that try to run as code.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { amend, downloaded, event, openConsole, record, settled, show } from "./console.js";
import { assertAccessible, DESKTOP, launchBrowser, PHONE, startVitrine } from "./harness.js";
import { catalogue } from "./site.js";

const SCRIPT = "<script>window.ran = true</script><img src=x onerror='window.ran = true'>";
const LINK = "javascript:window.ran = true";
const ODD_FACET = `facets/${encodeURIComponent(`brand:${SCRIPT}`)}`;

const SCREENS = [
  ["overview", "preview", "audience", "cards", "shopper?visitorId=big-spender", "history", "draft", "nowhere"],
  ["products", "opportunities", "listings", "cards", "slots"].map((report) => `engagement/${report}`),
  ["runs", "upload", "collected"].map((tab) => `feeds/${tab}`),
  ["rules", "layouts", "collections", "pairings", "mixcards", "banners", "campaigns"].flatMap((list) => [list, `${list}/odd`]),
  ["experiments", "experiments/odd", "experiments/+new"],
  ["facets", "facets?within=price", "facets/changed", ODD_FACET, "titles", "titles/deals_in"],
].flat();

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(), launchBrowser()]);
  const odd = { price: "99999", brand: SCRIPT, category: [SCRIPT], url: LINK, imageUrl: LINK };
  await server.admin.post("/v1/products", {
    products: [
      { id: "script", title: SCRIPT, ...odd },
      { id: "sum", title: "=1+1", ...odd },
    ],
  });
  const { attributionToken } = await server.admin.post("/v1/listing/token", { search: SCRIPT });
  const deeds = ["VIEW", "ADD_TO_CART", "PURCHASE"];
  await record(
    server,
    ["script", "sum"].flatMap((id) => deeds.map((type) => event("big-spender", type, id, { attributionToken }))),
  );
  await server.admin.call("PUT", "/v1/mixcards", {
    mixcard: { slug: "odd", title: SCRIPT, coefficients: { revenue: 1 }, brand: SCRIPT },
  });
  const named = { id: "odd", name: SCRIPT };
  await amend(server, ({ rules, layouts, banners, collections, pairings, campaigns, experiments, facets, titles }) => {
    rules.push({ id: "odd", action: "RULE_ACTION_PIN", target: { productId: "script" }, row: 1 });
    banners.push({ id: "odd", title: SCRIPT, text: SCRIPT, url: "/sale" });
    layouts.push({ ...named, rows: [{ banners: ["odd"] }, { kind: "CAROUSEL_KIND_DEALS", title: SCRIPT }, {}] });
    collections.push({ slug: "odd", name: SCRIPT, productIds: ["script", "sum"] });
    pairings.push({ ...named, category: SCRIPT, relatedProductIds: ["script"], relatedCategories: [SCRIPT] });
    campaigns.push({ ...named, start: "2099-01-01T00:00", layout: "odd" });
    experiments.push({ ...named, arms: [{ id: "a" }, { id: "b", layout: "odd" }] });
    facets.push({ id: `brand:${SCRIPT}`, name: SCRIPT, names: { de: SCRIPT } });
    titles.push({ id: "deals_in", text: `${SCRIPT} {}`, texts: { sv: `${SCRIPT} {}` } });
  });
  await server.admin.post("/v1/shops", { shop: "new" });
  await server.admin.post("/v1/products", {
    shop: "new",
    products: catalogue(60, { brand: SCRIPT, url: LINK, imageUrl: LINK }),
  });
  await server.admin.post("/v1/pages/await", { shop: "new" });
  await server.admin.post("/v1/pages/await", {});
});
after(() => Promise.all([server?.stop(), browser?.close()]));

/** Runs in the page. A link within a sentence is no control, and a checkbox's label is its target. */
function smallControls() {
  const isInSentence = (link) =>
    getComputedStyle(link).display === "inline" && link.parentElement.textContent.trim() !== link.textContent.trim();
  return [...document.querySelectorAll("a[href], button, input, select, summary")]
    .filter((control) => control.checkVisibility() && !(control.matches("a") && isInSentence(control)))
    .map((control) => (control.matches('[type="checkbox"], [type="radio"]') ? control.closest("label") : control))
    .filter((control) => control.offsetWidth < 44 || control.offsetHeight < 44)
    .map((control) => `${control.offsetWidth}x${control.offsetHeight} ${control.outerHTML.slice(0, 120)}`);
}

test("on a phone, every control is at least 44 px each way", async (t) => {
  const page = await openConsole(t, browser, server, "", { viewport: PHONE });
  await settled(page);
  const small = {};
  for (const screen of SCREENS) {
    await show(page, screen);
    await page.getByRole("button", { name: "Menu" }).click();
    const found = await page.evaluate(smallControls);
    if (found.length) small[screen] = found.slice(0, 3);
  }
  assert.deepEqual(small, {});
});

for (const [device, options] of Object.entries({
  desktop: { viewport: DESKTOP },
  "dark phone": { viewport: PHONE, colorScheme: "dark" },
})) {
  test(`on a ${device}, every screen loads, fits, and passes axe`, async (t) => {
    const page = await openConsole(t, browser, server, "", options);
    const assertSound = async (screen) => {
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], screen);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        `${screen} scrolls sideways`,
      );
      await assertAccessible(page);
    };
    await settled(page);
    for (const screen of SCREENS) {
      await show(page, screen);
      await assertSound(screen);
    }
    await page.goto(`${server.admin.url}/#/new/overview`);
    await page.getByRole("heading", { name: "A new visitor’s page" }).waitFor();
    await settled(page);
    await assertSound("a new shop's overview");
  });
}

test("a title that is markup or a formula, and a link that is a script, stay text", async (t) => {
  const page = await openConsole(t, browser, server);
  const assertInert = async (where) => {
    await page.getByText(SCRIPT).filter({ visible: true }).first().waitFor();
    assert.equal(
      await page.locator('body script, [onerror], [href^="javascript"], [src^="javascript"]').count(),
      0,
      where,
    );
    assert.equal(await page.evaluate(() => window.ran), undefined, where);
  };
  await settled(page);
  for (const screen of [
    "overview",
    "shopper?visitorId=big-spender",
    "rules",
    "rules/odd",
    "mixcards/odd",
    "collections/odd",
    "facets?text=onerror",
    "facets/changed",
    ODD_FACET,
    "titles",
    "history",
    "preview",
  ]) {
    await show(page, screen);
    await assertInert(screen);
  }
  await page.getByRole("button", { name: SCRIPT }).first().click();
  await assertInert("a card's reasons");
  assert.equal(await page.getByRole("dialog").getByRole("link", { name: SCRIPT, exact: true }).count(), 0);

  await show(page, "engagement");
  await assertInert("the report");
  await page.getByText("=1+1", { exact: true }).waitFor();
  const csv = await downloaded(page, "Export CSV");
  assert.ok(csv.includes(`"sum","'=1+1"`) && csv.includes(`"script","${SCRIPT}"`), csv);
});

test("the policy lets no string become markup, and no other site frame the console", async (t) => {
  const policy = (await server.admin.send("GET", "/")).headers.get("content-security-policy");
  assert.match(policy, /script-src 'self';.*frame-ancestors 'none'/);
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(server.admin.url);
  await assert.rejects(
    page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>")),
    /TrustedHTML/,
  );
});
