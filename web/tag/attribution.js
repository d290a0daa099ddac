// Carries a listing's token from the click on a product to its view and its cart.

import { MINUTE } from "./settings.js";
import { memorise, memory } from "./shopper.js";

/** @import { Lead } from "./shopper.js" */

export const TOKEN_LIFE = 30 * MINUTE;
/** As long and as many as the server remembers for an order. */
const LEAD_LIFE = 24 * 60 * MINUTE;
const MOST_LEADS = 20;

/** Latest first. */
export const leads = () => (memory().leads ?? []).filter((lead) => Date.now() - lead.at < LEAD_LIFE);

/** However long the shopper browses, what is in the cart keeps its lead. @param {Lead} lead */
export function noteLead(lead) {
  const all = [lead, ...leads().filter(({ id }) => id !== lead.id)];
  memorise({ leads: all.filter(({ added }, place) => place < MOST_LEADS * (added ? 2 : 1)) });
}

/** @param {(lead: Lead) => boolean} matches */
export const freshLead = (matches) => leads().find((lead) => Date.now() - lead.at < TOKEN_LIFE && matches(lead));

/** An order uses up the leads of the cart. */
export const dropCartLeads = () => memorise({ leads: leads().filter(({ added }) => !added) });
