// Starts the tag: takes over `vitrine()`, makes the calls that came early, and defines the elements.

import { flush } from "./api.js";
import { Home, Related } from "./carousels.js";
import { Collection } from "./collection.js";
import { commands, reportPage, views } from "./commands.js";
import { Listing } from "./listing.js";
import { guarded, warn } from "./settings.js";
import { reportSightings } from "./tracking.js";

/** @import { View } from "./view.js" */

/** @param {string} name @param {unknown} [argument] */
const vitrine = (name, argument) =>
  Object.hasOwn(commands, name) ? guarded(() => commands[name](argument)) : warn(`there is no call named ${name}`);

function start() {
  const host = /** @type {{ vitrine?: Function & { q?: [string, unknown][] } }} */ (window);
  const early = host.vitrine?.q ?? [];
  host.vitrine = vitrine;
  // Whatever their order, no early call may store or send what a later one forbids.
  const isTerm = (/** @type {[string, unknown]} */ [name]) => name === "config" || name === "consent";
  for (const [name, argument] of [...early.filter(isTerm), ...early.filter((call) => !isTerm(call))]) vitrine(name, argument);

  const elements = { home: Home, related: Related, collection: Collection, listing: Listing };
  for (const [name, element] of Object.entries(elements)) customElements.define(`vitrine-${name}`, element);

  document.addEventListener("prerenderingchange", flush);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) reportSightings();
    else for (const view of views) /** @type {View} */ (view).refreshIfStale();
  });
  if (document.readyState === "complete") reportPage();
  else addEventListener("load", reportPage);
}

// A tag manager may add the script twice.
if (!customElements.get("vitrine-home")) start();
