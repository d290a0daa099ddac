// A page's rows, and why each card is there.

import { counted, percent, words } from "../../format.js";
import { ACTIONS, rules } from "../../merchandising/kinds/rules.js";
import { ruleLinks } from "../../merchandising/rule-links.js";
import { linkTo } from "../../place.js";
import { h } from "../../ui/element.js";
import { ask } from "../../ui/feedback.js";
import { picture, pictured, price, shopLink } from "../../ui/goods.js";
import { badge, meter } from "../../ui/parts.js";

/** @import { Card, Carousel, Explanation, Merchandising } from "../../types.js" */

/** @type {Record<string, string>} */
const SIGNALS = {
  popularity: "Does well with all shoppers",
  seen: "They looked at it",
  bought: "They bought it before",
  viewed_next: "Viewed after what they viewed",
  bought_with: "Bought with what they chose",
  alike: "Chosen by similar shoppers",
  similar: "Described like what they chose",
  nearby: "From a category next to theirs",
  affinity: "Matches their interests",
};

/** @param {Explanation} [explanation] */
export function signals(explanation) {
  const items = (explanation?.signals ?? []).map(({ name, share }) =>
    h("li", {}, SIGNALS[name] ?? words(name), h("b", {}, percent(share, 0)), meter(share)),
  );
  return items.length > 0 && h("div", {}, h("h3", {}, "What its score comes from"), h("ol", "ranking", items));
}

/** @param {Card} card @param {Merchandising} document */
const rulesOn = ({ explanation }, document) => document.rules.filter(({ id }) => explanation?.rules.includes(id));

/** The server names a rule by its id, which means nothing to a reader. @param {Card} card */
function reasonOf({ explanation }) {
  return explanation?.rules.reduce(
    (reason, id) => reason.replace(`The rule ${id} `, "A rule ").replace(`the rule ${id} `, "a rule "),
    explanation.reason,
  );
}

/** @param {Card} card */
const imageOf = (card) => card.product?.imageUrl ?? card.imageUrl;

/** @param {Card} card */
const detailOf = (card) =>
  card.kind === "CARD_KIND_COLLECTION"
    ? counted(card.productCount, "product")
    : card.product
      ? price(card.product)
      : card.text;

/** @param {Card} card @param {{ row: number, column: number }} place @param {Merchandising} document */
function explain(card, place, document) {
  /** @type {Partial<Record<Card["kind"], string>>} */
  const targets = { CARD_KIND_PRODUCT: "productId", CARD_KIND_COLLECTION: "cardId" };
  const target = targets[card.kind];
  const content = [
    pictured(imageOf(card), shopLink(card.title, card.url), detailOf(card)),
    h("p", {}, h("strong", {}, `Row ${place.row}, place ${place.column}. `), reasonOf(card)),
    rulesOn(card, document).map((rule) =>
      h(
        "p",
        {},
        `${ACTIONS[rule.action].done} by the rule `,
        h("a", { href: linkTo(`rules/${rule.id}`) }, rules.title(rule)),
      ),
    ),
    signals(card.explanation),
    target && ruleLinks({ [target]: card.id, ...place }),
  ];
  ask("Why this card is here", content, []);
}

/** @param {Carousel} row @param {number} index @param {Merchandising} document */
export function carousel({ title, kind, cards }, index, document) {
  const cells = cards.map((card, nth) => {
    const [rule] = rulesOn(card, document);
    const onclick = () => explain(card, { row: index + 1, column: nth + 1 }, document);
    const text = [
      h("strong", { dir: "auto" }, card.title),
      h("small", {}, detailOf(card)),
      h("small", "reason", reasonOf(card)),
    ];
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", class: "card", onclick },
        picture(imageOf(card)),
        rule && badge(ACTIONS[rule.action].done, "warn"),
        text,
      ),
    );
  });
  const head = h("header", {}, h("h2", { dir: "auto" }, title || "Banners"), h("small", {}, `Row ${index + 1}`));
  return h("section", kind === "CAROUSEL_KIND_BANNERS" ? "banner-row" : "", head, h("ul", "card-row", cells));
}
