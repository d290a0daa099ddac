// What the forms of a feed and of a collector share.

import { call } from "../../api.js";
import { go, linkTo } from "../../place.js";
import { h } from "../../ui/element.js";
import { action, confirmed, toast } from "../../ui/feedback.js";
import { bind, editingForm, selectField, textField } from "../../ui/fields.js";
import { backLink, empty, heading, linkButton, panel } from "../../ui/parts.js";
import { rethrowInFormWords } from "./labels.js";

/** @import { Content } from "../../ui/element.js" */
/** @import { Bound } from "../../ui/fields.js" */

/**
 * @typedef {object} Subject
 * @property {"feed" | "collector"} noun Also the field that names it in a request.
 * @property {string} path Of its routes.
 * @property {string} list The screen that lists it.
 * @property {string} deletion What deleting it does.
 */

/** @type {[number, string][]} */
const PERIODS = [
  [180, "3 minutes"],
  [900, "15 minutes"],
  [3_600, "hour"],
  [21_600, "6 hours"],
  [86_400, "day"],
];

/** @param {Bound<number>} seconds */
export function periodField(seconds) {
  /** @type {[number, string][]} */
  const own = PERIODS.some(([period]) => period === seconds.get()) ? [] : [[seconds.get(), `${seconds.get()} seconds`]];
  return selectField(
    "Runs",
    seconds,
    [...own, ...PERIODS].map(([period, name]) => [period, `Every ${name}`]),
  );
}

/** A screen that has no form to show. @param {Subject} subject @param {string} title @param {string} advice */
export function unavailable({ noun, list }, title, advice) {
  return [heading(`Set up a ${noun}`, ""), panel("", empty("feeds", title, advice, linkButton("Back", linkTo(list))))];
}

/**
 * @param {Subject} subject
 * @param {{ name: string, taken: string[], setup: object, fields: Content }} form The name is empty for a new one.
 */
export function setupScreen({ noun, path, list, deletion }, { name, taken, setup, fields }) {
  const given = { name };
  const nameField = textField("Name", bind(given, "name"), {
    required: true,
    pattern: "[a-z0-9_\\-]{1,60}",
    hint: "Lower-case letters, digits, - and _.",
  });
  const form = editingForm(() => {}, !name && nameField, fields);

  async function save() {
    if (!form.reportValidity()) return;
    if (!name && taken.includes(given.name)) throw new Error(`There is a ${noun} called ${given.name} already.`);
    await call(`PUT ${path}`, { [noun]: given.name, setup }).catch(rethrowInFormWords);
    toast(`Saved ${given.name}.`);
    go(list);
  }

  async function remove() {
    if (!(await confirmed(`Delete ${name}?`, deletion, "Delete"))) return;
    await call(`DELETE ${path}`, { [noun]: name });
    toast(`Deleted ${name}.`);
    go(list);
  }

  const actions = [action("Save", save, { kind: "primary" }), name && action(`Delete this ${noun}`, remove)];
  return [
    backLink("Feeds", linkTo(list)),
    heading(name || `Set up a ${noun}`, "It can use only the hosts, folders and secrets of Vitrine’s settings file."),
    panel("", h("div", "stack", form, h("div", "actions", actions))),
  ];
}
