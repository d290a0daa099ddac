// Asking what to do when someone else has changed an item too.

import { h } from "../ui/element.js";
import { ask } from "../ui/feedback.js";
import { isSame } from "./compare.js";
import { differences } from "./differences.js";
import { merge } from "./merge.js";

/** @import { Item, Merchandising } from "../types.js" */
/** @import { Described } from "./items.js" */

/**
 * @typedef {object} Rivalry
 * @property {Described<any>} kind
 * @property {Item} [before]
 * @property {Item} [mine]
 * @property {Item} [theirs]
 * @property {Merchandising[]} documents
 * @property {"Publish" | "Save"} verb
 * @property {string} cause Where their version comes from.
 */

/** @param {Rivalry} rivalry @param {boolean} hasClash */
function advice({ kind, before, mine, theirs, verb }, hasClash) {
  if (!before) return "You can have two, or put yours in the place of theirs.";
  if (!theirs) return `“${verb} mine” brings the ${kind.noun} back.`;
  if (!mine) return `“${verb} mine” deletes the ${kind.noun}, with their changes.`;
  return hasClash
    ? `“${verb} mine” gives the result: yours where you both changed something, and otherwise each one’s changes.`
    : "The result has the changes of both of you. Neither of you has seen it, so check that it makes sense.";
}

/**
 * Gives the version to go on with, and asks unless it is one that somebody has made. It ends with nothing if the user
 * gives up. With the choice "both", mine is to be a separate item.
 * @param {Rivalry} rivalry
 * @returns {Promise<{ choice: "mine" | "theirs" | "both", item?: Item } | undefined>}
 */
export async function reconcile(rivalry) {
  const { kind, before, mine, theirs, documents, verb, cause } = rivalry;
  const { merged, hasClash } = merge(before, mine, theirs);
  if (!hasClash && (isSame(merged, mine) || isSame(merged, theirs))) return { choice: "mine", item: merged };
  /** @type {[string, Item | undefined][]} */
  const versions = [
    ["Theirs", theirs],
    ["Yours", mine],
  ];
  if (before) versions.unshift(["Before", before]);
  if (before && mine && theirs) versions.push(["Result", merged]);
  const content = [
    h("p", {}, h("strong", {}, kind.title(mine ?? theirs)), `. ${cause}`),
    differences(versions, ...documents),
    h("p", {}, advice(rivalry, hasClash), " “Keep theirs” drops your edits. If you cancel, they stay with you."),
  ];
  const choice = await ask(
    before ? `You both changed this ${kind.noun}` : `You both made a ${kind.noun} of this name`,
    content,
    before
      ? [
          ["Keep theirs", "theirs"],
          [hasClash ? `${verb} mine` : `${verb} the result`, "mine", "primary"],
        ]
      : [
          ["Keep theirs", "theirs"],
          ["Replace theirs", "mine"],
          ["Keep both", "both", "primary"],
        ],
  );
  return choice && { choice, item: choice === "theirs" ? theirs : merged };
}
