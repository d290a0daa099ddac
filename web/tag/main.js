// Starts the tag: takes over `vitrine()`, makes the calls that came early, and defines the elements.

import { TOKEN_LIFE } from "./attribution.js";
import { Home, Related } from "./carousels.js";
import { Collection } from "./collection.js";
import { commands, followPlatform, reportPage } from "./commands.js";
import { acceptUser, flush } from "./events.js";
import { Listing } from "./listing.js";
import { guarded, MINUTE, settings, warn } from "./settings.js";
import { followShopify } from "./shopify.js";
import { reportSightings } from "./tracking.js";
import { refreshViews, waitFor } from "./view.js";

/** No event tells every browser of another tab's cookie, or of an address that a router has pushed. */
const WATCH_PERIOD = 250;

/** @param {string} name @param {unknown} [argument] */
const vitrine = (name, argument) =>
  Object.hasOwn(commands, name) ? guarded(() => commands[name](argument)) : warn(`there is no call named ${name}`);

function start() {
  const host = /** @type {{ vitrine?: Function & { q?: [string, unknown][] } }} */ (window);
  const early = host.vitrine?.q ?? [];
  host.vitrine = vitrine;
  // Whatever their order, no early call may store or send what a later one forbids.
  const isTerm = (/** @type {[string, unknown]} */ [name]) => name === "config" || name === "consent";
  for (const call of early) if (isTerm(call)) vitrine(...call);
  waitFor(followShopify(followPlatform));
  for (const call of early) if (!isTerm(call)) vitrine(...call);
  waitFor(flush());
  setTimeout(acceptUser, +settings.patience);

  const elements = { home: Home, related: Related, collection: Collection, listing: Listing };
  for (const [name, element] of Object.entries(elements)) customElements.define(`vitrine-${name}`, element);

  document.addEventListener("prerenderingchange", flush);
  document.addEventListener("visibilitychange", () => {
    // A shopper who comes back to an old tab must click on tokens that are still valid.
    if (!document.hidden) return refreshViews(TOKEN_LIFE - 5 * MINUTE);
    reportSightings();
    acceptUser();
  });
  addEventListener("pageshow", () => refreshViews());
  setInterval(() => document.hidden || refreshViews(), WATCH_PERIOD);
  if (document.readyState === "complete") reportPage();
  else addEventListener("load", reportPage);
}

// A tag manager may add the script twice.
if (!customElements.get("vitrine-home")) start();
