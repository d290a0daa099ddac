// Signs in at the deployment's OpenID Connect provider. The tab keeps the attempt while it is away.

import { send } from "./api.js";
import { key } from "./session.js";

const ATTEMPT = "vitrine.sign-in";

/** The provider's host, if there is one. @returns {Promise<string | null>} */
export function findProvider() {
  return send("GET", "/console/sign-in")
    .then(async (response) => (await response.json()).provider)
    .catch(() => null);
}

export async function leaveForProvider() {
  const { url, state, verifier } = await (await send("POST", "/console/sign-in/begin")).json();
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ state, verifier, screen: location.hash }));
  location.assign(url);
}

export const isBackFromProvider = () => new URLSearchParams(location.search).has("state");

/** Trades the provider's answer for a session, and returns to the screen that was asked for. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "null");
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.pathname + (attempt?.screen ?? ""));
  if (attempt?.state !== answer.get("state")) throw new Error("That sign-in did not begin in this tab. Try again.");
  const code = answer.get("code");
  if (!code) throw new Error(`The provider did not sign you in: ${answer.get("error_description") ?? answer.get("error")}`);
  const body = JSON.stringify({ code, verifier: attempt.verifier });
  key.set((await (await send("POST", "/console/sign-in/finish", body)).json()).session);
}
