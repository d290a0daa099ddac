import { banners } from "./kinds/banners.js";
import { campaigns } from "./kinds/campaigns.js";
import { collections } from "./kinds/collections.js";
import { experiments } from "./kinds/experiments.js";
import { facets } from "./kinds/facets.js";
import { layouts } from "./kinds/layouts.js";
import { mixcards } from "./kinds/mixcards.js";
import { pairings } from "./kinds/pairings.js";
import { rules } from "./kinds/rules.js";
import { titles } from "./kinds/titles.js";

/** @import { List } from "../types.js" */
/** @import { Described } from "./items.js" */

/** @type {Record<List, Described<any>>} */
export const KINDS = {
  rules,
  layouts,
  collections,
  pairings,
  mixcards,
  banners,
  campaigns,
  experiments,
  facets,
  titles,
};
