import { banners } from "./kinds/banners.js";
import { campaigns } from "./kinds/campaigns.js";
import { collections } from "./kinds/collections.js";
import { experiments } from "./kinds/experiments.js";
import { layouts } from "./kinds/layouts.js";
import { rules } from "./kinds/rules.js";

/** @import { List } from "../types/merchandising.js" */
/** @import { Kind } from "./items.js" */

/** @type {Record<List, Kind<any>>} */
export const KINDS = { rules, layouts, collections, banners, campaigns, experiments };
