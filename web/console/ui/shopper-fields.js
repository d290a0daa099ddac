// Naming a shopper. Ids are stored only as hashes, so there is no list to pick from.

import { bind, selectField, textField } from "./fields.js";

/** @typedef {{ visitorId?: string, userId?: string }} Shopper */

/** @param {Record<string, string>} query @returns {Shopper | undefined} */
export function shopperIn({ visitorId, userId }) {
  return (userId && { userId }) || (visitorId && { visitorId }) || undefined;
}

/** @param {Shopper | undefined} who */
export function shopperFields(who) {
  const model = { kind: who?.visitorId ? "visitorId" : "userId", id: who?.visitorId ?? who?.userId ?? "" };
  const nodes = [
    selectField("Find by", bind(model, "kind"), [
      ["userId", "Customer number or e-mail"],
      ["visitorId", "Visitor id"],
    ]),
    textField("Shopper", bind(model, "id"), { required: true, maxlength: 256, spellcheck: "false" }),
  ];
  return { nodes, read: () => shopperIn({ [model.kind]: model.id.trim() }) };
}
