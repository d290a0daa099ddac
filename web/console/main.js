// Signs in, and then draws whichever screen the address names.

import { failedWith, messageOf, send } from "./api.js";
import { signIn } from "./screens/sign-in.js";
import { key, session } from "./session.js";
import { shell } from "./shell.js";
import { findProvider, isBackFromProvider, returnFromProvider } from "./single-sign-on.js";
import { fill } from "./ui/element.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
/** @type {(() => void) | undefined} */
let drawScreen;

async function start() {
  const isReturning = isBackFromProvider();
  try {
    if (isReturning) await returnFromProvider();
    session.caller = await (await send("GET", "/v1/caller")).json();
  } catch (error) {
    const hasNoKeyYet = failedWith(error, "UNAUTHENTICATED") && !key.get() && !isReturning;
    if (failedWith(error, "UNAUTHENTICATED")) key.forget();
    fill(app, signIn(hasNoKeyYet ? "" : messageOf(error), await findProvider(), start));
    /** @type {HTMLElement | null} */ (app.querySelector("button, input"))?.focus();
    return;
  }
  const { node, draw } = shell();
  fill(app, node);
  drawScreen = draw;
  draw();
}

addEventListener("hashchange", () => {
  drawScreen?.();
  app.querySelector("main")?.focus({ preventScroll: true });
});
// The key has been revoked or has expired. Unsaved edits wait in the tab for the next sign-in.
addEventListener("vitrine:refused", () => {
  if (!drawScreen) return;
  drawScreen = undefined;
  start();
});
start();
