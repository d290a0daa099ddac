// Every screen, with the route that a role needs to have it.

import { banners } from "./merchandising/kinds/banners.js";
import { campaigns } from "./merchandising/kinds/campaigns.js";
import { collections } from "./merchandising/kinds/collections.js";
import { layouts } from "./merchandising/kinds/layouts.js";
import { pairings } from "./merchandising/kinds/pairings.js";
import { rules } from "./merchandising/kinds/rules.js";
import { screenOf } from "./merchandising/list.js";
import { audience } from "./screens/audience.js";
import { cards } from "./screens/cards.js";
import { draftReview } from "./screens/draft.js";
import { engagement } from "./screens/engagement/index.js";
import { experimentsScreen } from "./screens/experiments/index.js";
import { facetsScreen } from "./screens/facets/index.js";
import { feeds } from "./screens/feeds/index.js";
import { history } from "./screens/history.js";
import { mixcardsScreen } from "./screens/mixcards.js";
import { overview } from "./screens/overview/index.js";
import { preview } from "./screens/preview/index.js";
import { shopper } from "./screens/shopper.js";
import { titlesScreen } from "./screens/titles/index.js";

/** @import { Place } from "./place.js" */
/** @import { Content } from "./ui/element.js" */
/** @import { IconName } from "./ui/icon.js" */
/** @typedef {{ name: string, title: string, icon?: IconName, route: string, draw: (place: Place) => Content }} Screen */

const DOCUMENT = "GET /v1/merchandising";

/** @param {IconName} name @param {string} title @param {string} route @param {Screen["draw"]} draw @returns {Screen} */
const listed = (name, title, route, draw) => ({ name, title, icon: name, route, draw });

/** A screen without an icon is not in the menu. @type {Record<string, Screen[]>} */
export const GROUPS = {
  "": [
    listed("overview", "Overview", "GET /v1/overview", overview),
    listed("preview", "Preview", "POST /v1/home/preview", preview),
  ],
  Understand: [
    listed("engagement", "Engagement", "GET /v1/engagement", engagement),
    listed("audience", "Audience", "GET /v1/audience", audience),
    listed("cards", "Card index", "GET /v1/cards", cards),
    listed("shopper", "Shopper", "GET /v1/profile", shopper),
  ],
  Merchandise: [
    listed("rules", "Rules", DOCUMENT, screenOf(rules)),
    listed("layouts", "Layouts", DOCUMENT, screenOf(layouts)),
    listed("collections", "Collections", DOCUMENT, screenOf(collections)),
    listed("pairings", "Pairings", DOCUMENT, screenOf(pairings)),
    listed("mixcards", "Mixcards", "GET /v1/mixcards", mixcardsScreen),
    listed("banners", "Banners", DOCUMENT, screenOf(banners)),
    listed("campaigns", "Campaigns", DOCUMENT, screenOf(campaigns)),
    listed("facets", "Facets", "GET /v1/facets", facetsScreen),
    listed("titles", "Titles", "GET /v1/titles", titlesScreen),
    listed("experiments", "Experiments", "GET /v1/experiments/report", experimentsScreen),
    { name: "draft", title: "Draft", route: "PUT /v1/merchandising", draw: draftReview },
  ],
  Manage: [
    listed("feeds", "Feeds", "GET /v1/feeds", feeds),
    listed("history", "History", "GET /v1/merchandising/revisions", history),
  ],
};
