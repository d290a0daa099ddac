// Signing in by OpenID Connect, at a real provider on loopback.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import Provider from "oidc-provider";
import { openConsole, press, settled } from "./console.js";
import { assertAccessible, launchBrowser, startVitrine } from "./harness.js";

const KEY = "a-key-only-for-tests";
const SECRET = "a-client-secret-only-for-tests";
const GROUPS = { buyer: ["staff", "buyers"], operator: ["buyers", "ops"], visitor: ["staff"] };

let browser;
let server;
let providerServer;
let issuer;
/** Who signs in at the provider next. With nobody, the sign-in is declined. */
let account;

async function listen(listener) {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${listener.address().port}`;
}

/** The provider's own pages load a web font, so these settings and `logIn` stand in for them. */
function newProvider(redirectUrl) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const claims = (sub) => ({ sub, email: `${sub}@shop.example`, email_verified: true, groups: GROUPS[sub] });
  return new Provider(issuer, {
    clients: [{ client_id: "vitrine", client_secret: SECRET, redirect_uris: [redirectUrl] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [SECRET] },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    pkce: { required: () => true },
    ttl: Object.fromEntries(["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((kind) => [kind, 600])),
    features: { devInteractions: { enabled: false } },
    findAccount: (_, accountId) => ({ accountId, claims: () => claims(accountId) }),
    renderError: (context, error) => Object.assign(context, { body: error }),
  });
}

async function logIn(provider, request, response) {
  if (!account) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId: account, clientId: "vitrine" });
  grant.addOIDCScope("openid email profile");
  const result = { login: { accountId: account }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

before(async () => {
  providerServer = createServer().unref();
  issuer = await listen(providerServer);
  // The settings must name the console's port before the server has taken it.
  const placeholder = createServer();
  const consoleUrl = await listen(placeholder);
  await once(placeholder.close(), "close");
  const provider = newProvider(`${consoleUrl}/`);
  const answer = provider.callback();
  providerServer.on("request", (request, response) =>
    request.url.startsWith("/interaction/") ? logIn(provider, request, response) : answer(request, response),
  );
  const settings = `
    shops.uk = {}
    [server.oidc]
    issuer = "${issuer}"
    client_id = "vitrine"
    client_secret = "${SECRET}"
    redirect_url = "${consoleUrl}/"
    grants = [{ value = "ops", role = "admin" }, { value = "buyers", role = "merchandiser", shop = "default" }]`;
  const started = startVitrine(["serve"], { VITRINE__SERVER__KEYS__TEST: KEY }, settings, new URL(consoleUrl).host);
  [server, browser] = await Promise.all([started, launchBrowser()]);
});
after(() => Promise.all([server?.stop(), browser?.close(), providerServer?.close().closeAllConnections()]));

async function signInAs(t, who, screen) {
  account = who;
  const page = await openConsole(t, browser, server, screen);
  await press(page, "Continue with 127.0.0.1");
  return page;
}

async function sessionOf(page) {
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await settled(page);
  return page.evaluate(() => sessionStorage.getItem("vitrine.key"));
}

test("a person gets the role and the shop of their group, and the screen that they asked for", async (t) => {
  const page = await signInAs(t, "buyer", "engagement");
  const session = await sessionOf(page);
  assert.equal(page.url(), `${server.admin.url}/#/default/engagement`);
  const buyer = server.admin.withKey(session);
  const { name, role, shops } = await buyer.get("/v1/caller");
  assert.deepEqual([name, role, shops.map(({ shop }) => shop)], ["buyer@shop.example", "ROLE_MERCHANDISER", ["default"]]);
  assert.equal((await buyer.send("GET", "/v1/keys")).status, 403);
  assert.equal((await buyer.send("GET", "/v1/catalog?shop=uk")).status, 403);

  await press(page, "Sign out");
  await page.getByRole("button", { name: "Continue with" }).waitFor();
  await assertAccessible(page);
});

test("an admin's session is for all shops, and is no key to the storefront", async (t) => {
  const session = await sessionOf(await signInAs(t, "operator"));
  const { role, shops } = await server.admin.withKey(session).get("/v1/caller");
  assert.deepEqual([role, shops.length], ["ROLE_ADMIN", 2]);
  assert.equal((await server.storefront.withKey(session).send("GET", "/v1/home")).status, 401);
});

test("a person with no grant, or who declines, is told why and can still use a key", async (t) => {
  const stranger = await signInAs(t, "visitor");
  await stranger.getByRole("alert").getByText(/visitor@shop.example has no role/i).waitFor();
  const page = await signInAs(t, undefined);
  await page.getByRole("alert").getByText("access_denied").waitFor();
  await page.getByLabel("Key").fill(KEY);
  await page.keyboard.press("Enter");
  assert.equal(await sessionOf(page), KEY);
});

test("a code is good only once, and only in the tab that asked for it", async (t) => {
  const other = await openConsole(t, browser, server);
  await other.goto(`${server.admin.url}/?code=any&state=another-tabs`);
  await other.getByRole("alert").getByText("did not begin in this tab").waitFor();

  account = "operator";
  const { url, verifier } = await server.admin.post("/console/sign-in/begin");
  const code = new URL((await other.request.get(url)).url()).searchParams.get("code");
  const finish = async (verifier) => (await server.admin.send("POST", "/console/sign-in/finish", { code, verifier })).status;
  const another = (await server.admin.post("/console/sign-in/begin")).verifier;
  assert.deepEqual([await finish(another), await finish(verifier), await finish(verifier)], [401, 200, 401]);
});

test("while the provider is down, sessions go on and a sign-in says why it fails", async (t) => {
  const session = await sessionOf(await signInAs(t, "buyer"));
  providerServer.close().closeAllConnections();
  await server.admin.withKey(session).get("/v1/caller");
  const page = await signInAs(t, "buyer");
  await page.getByText("The sign-in provider cannot be used").waitFor();
});
