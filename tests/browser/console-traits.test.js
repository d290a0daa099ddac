// The console, with traits that were set through the API.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { amend, openConsole, press, settled, show, told } from "./console.js";
import { launchBrowser, startVitrine } from "./harness.js";

let server;
let browser;

before(async () => {
  [server, browser] = await Promise.all([startVitrine(), launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close()]));

test("the editors of rules and banners show an audience's traits, and keep them", async (t) => {
  const traits = [{ name: "tier", values: ["gold", "platinum"] }];
  await amend(server, ({ rules, banners }) => {
    rules.push({ id: "members", action: "RULE_ACTION_BOOST", target: { productId: "p1" }, audience: { traits } });
    banners.push({ id: "members", title: "Lounge", url: "/lounge", audience: { traits } });
  });
  const page = await openConsole(t, browser, server);
  for (const kind of ["rule", "banner"]) {
    await show(page, `${kind}s/members`);
    await page.getByText("whose tier is gold or platinum").first().waitFor();
    await page.getByRole("radio", { name: "Returning shoppers" }).check();
    await press(page, "Publish");
    await told(page, `The ${kind} is published`);
    const { merchandising } = await server.admin.get("/v1/merchandising");
    const { audience } = merchandising[`${kind}s`].find(({ id }) => id === "members");
    assert.deepEqual([audience.shoppers, audience.traits], ["SHOPPER_KIND_RETURNING", traits]);
  }
});

test("a shopper who has only traits can be looked up", async (t) => {
  await server.admin.call("PUT", "/v1/profile/traits", { userId: "1042", traits: { tier: "gold" } });
  const page = await openConsole(t, browser, server, "shopper?userId=1042");
  await settled(page);
  await page.getByText("Last active").waitFor();
  await page.getByRole("button", { name: "Export" }).waitFor();
});
