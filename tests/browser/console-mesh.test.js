// The console on a composer of a mesh on Kafka, while one role at a time is down. It needs a build with the
// `cluster` feature. The tests build on each other.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { event, openConsole, pick, press, publishedBy, record, show, stock, told } from "./console.js";
import { eventually, launchBrowser, startVitrine } from "./harness.js";

const KAFKA = process.env.VITRINE_TEST_KAFKA;
const CALLED = ["profile", "cards", "ranking", "ingest", "harvester"];
const SCREENS = [
  "preview",
  "engagement",
  "audience",
  "cards",
  "rules",
  "layouts",
  "collections",
  "mixcards",
  "facets",
  "titles",
  "experiments",
  "feeds",
  "history",
];

/** Finds a port for each role. They lie below those that the kernel hands out, so they stay free while a role is down. */
async function freePorts() {
  const ports = [];
  for (let port = 18_000 + (process.pid % 90) * 10; ports.length < CALLED.length; port++) {
    const probe = createServer().listen(port, "127.0.0.1");
    if (!(await once(probe, "listening").catch(() => false))) continue;
    await once(probe.close(), "close");
    ports.push(port);
  }
  return Object.fromEntries(CALLED.map((role, nth) => [role, `127.0.0.1:${ports[nth]}`]));
}

describe("on a mesh", { skip: !KAFKA && "VITRINE_TEST_KAFKA names no broker" }, () => {
  const roles = {};
  let folder;
  let browser;
  let startRole;

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), "vitrine-mesh-"));
    const addresses = await freePorts();
    const settings = [
      `kafka = { brokers = "${KAFKA}", topic_prefix = "test-${randomBytes(8).toString("hex")}", partitions = 4, replication_factor = 1 }`,
      `snapshots = { folder = ${JSON.stringify(join(folder, "snapshots"))}, publish = "2s" }`,
      `composer.deadline = "1s"`,
      ...CALLED.map((role) => `mesh.peers.${role} = ["${addresses[role]}"]`),
    ].join("\n");
    startRole = async (role) => {
      const env = { VITRINE__MESH__LISTEN: addresses[role] ?? "127.0.0.1:0" };
      roles[role] = await startVitrine(["serve", "--role", role, "--data", join(folder, role)], env, settings);
    };
    await Promise.all(["composer", ...CALLED].map(startRole));
    browser = await launchBrowser();
    await eventually("every role to answer", async () => (await problems()).length === 0);
    await eventually("the catalogue", () =>
      stock(roles.composer).then(
        () => true,
        () => false,
      ),
    );
  });

  after(async () => {
    await Promise.all([browser?.close(), ...Object.values(roles).map((server) => server.stop())]);
    await rm(folder, { recursive: true, force: true });
  });

  async function problems() {
    const { services } = await roles.composer.admin.get("/v1/overview");
    return services.filter(({ problem }) => problem).map(({ service }) => service);
  }

  async function kill(role) {
    await roles[role].stop();
    delete roles[role];
  }

  /** Gives the ids on a page that was made with every role but the ones that are named. */
  const shown = (visitorId, down = []) =>
    eventually(`a page without just [${down}]`, async () => {
      const { carousels, degraded } = await roles.composer.admin.post("/v1/home", { visitorId });
      const ids = carousels.flatMap(({ cards }) => cards.map(({ product }) => product?.id));
      return ids.length > 0 && String(degraded) === String(down) && ids;
    });

  const service = (page, name) =>
    page
      .getByRole("listitem")
      .filter({ has: page.getByText(name, { exact: true }) })
      .filter({ hasText: /Working|Unwell/ });

  test("every screen loads", async (t) => {
    await record(roles.composer, [event("regular", "VIEW", "p0"), event("regular", "PURCHASE", "p3")]);
    await roles.composer.admin.post("/v1/pages/await", {});
    const page = await openConsole(t, browser, roles.composer);
    await service(page, "Ranking").getByText("Working").waitFor();
    for (const screen of [...SCREENS, "shopper?visitorId=regular"]) {
      await show(page, screen);
      assert.deepEqual(await page.getByRole("alert").allTextContents(), [], screen);
    }
    await page.getByRole("row", { name: /Item 003.*Bought/ }).waitFor();
  });

  test("with ranking down, the overview says so, and rules are still published", async (t) => {
    await kill("ranking");
    const page = await openConsole(t, browser, roles.composer);
    await service(page, "Ranking").getByText("Unwell").waitFor();
    await show(page, "mixcards");
    await page.getByRole("alert").getByText("while ranking is down").waitFor();
    await show(page, "rules/+new?productId=p119&action=RULE_ACTION_PIN&row=1");
    await press(page, "Publish");
    await told(page, "The rule is published");
    await eventually(
      "the pin",
      async () => (await roles.composer.storefront.get("/v1/home")).carousels[0]?.cards[0].id === "p119",
    );

    await startRole("ranking");
    await eventually("ranking to be back", async () => (await problems()).length === 0);
    await show(page, "mixcards/+new");
    await page.getByLabel("Title").fill("Stars");
    await press(page, "Publish");
    await told(page, "The mixcard is published");
    const { rules, mixcards } = await publishedBy(roles.composer);
    assert.deepEqual([rules.length, mixcards.length], [1, 1]);
  });

  test("with profiles down, no shopper is called unknown, and a hide for an audience holds", async (t) => {
    const page = await openConsole(t, browser, roles.composer, "rules/+new?productId=p119&action=RULE_ACTION_HIDE");
    await pick(page, "Only those interested in", "Mugs");
    await press(page, "Publish");
    await told(page, "The rule is published");
    await eventually("the hide", async () => !(await shown("regular")).includes("p119"));
    assert.ok((await shown("stranger")).includes("p119"));

    await kill("profile");
    assert.ok(!(await shown("regular", ["profile"])).includes("p119"));
    await show(page, "overview");
    await service(page, "Shoppers’ profiles").getByText("Unwell").waitFor();
    await show(page, "shopper?visitorId=regular");
    await page.getByRole("alert").getByText("This could not be loaded").waitFor();
    await show(page, "preview?visitorId=regular");
    await page.getByText("made without current shoppers’ profiles").waitFor();
    assert.equal(await page.getByText("counts as a new shopper").count(), 0);
  });
});
