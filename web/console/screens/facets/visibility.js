import { badge } from "../../ui/parts.js";

/** @import { Visibility } from "../../merchandising/found-facets.js" */
/** @import { Tone } from "../../ui/parts.js" */

/** @type {Record<Visibility, { name: string, tone: Tone, meaning: string }>} */
export const VISIBILITIES = {
  public: { name: "Public", tone: "good", meaning: "Cards and rows may be named after it." },
  unsuited: {
    name: "Not offered",
    tone: "warn",
    meaning:
      "It reads as a code or a placeholder, or is your own brand. Pages offer no card with it until you publish it.",
  },
  private: { name: "Private", tone: "plain", meaning: "No title shows it to shoppers." },
  locked: {
    name: "Locked private",
    tone: "plain",
    meaning: "The server’s settings keep it private, so it cannot be published here.",
  },
};

/** @param {Visibility} visibility */
export const visibilityBadge = (visibility) => badge(VISIBILITIES[visibility].name, VISIBILITIES[visibility].tone);
