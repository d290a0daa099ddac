import { call } from "../api.js";
import { percent, rate } from "../format.js";
import { facetKinds } from "../lookup.js";
import { linkTo, note } from "../place.js";
import { may } from "../session.js";
import { h } from "../ui/element.js";
import { bind, selectField, textField, varying } from "../ui/fields.js";
import { live } from "../ui/live.js";
import { empty, heading, linkButton, meter, panel, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Place } from "../place.js" */
/** @import { AudienceInterest } from "../types.js" */

const MOST_SHOWN = 40;

/** @param {AudienceInterest[]} interests */
function ranking(interests) {
  /** @param {AudienceInterest} row */
  const links = ({ interest: { id, label } }) => [
    linkButton("Cards", linkTo("cards", { interest: id }), { kind: "small", label: `Cards for ${label}` }),
    may("PUT /v1/merchandising") &&
      linkButton("New rule", linkTo("rules/+new", { interestId: id }), {
        kind: "small",
        label: `New rule for ${label}`,
      }),
  ];
  return table(
    "Interests",
    [
      { title: "Interest", cell: ({ interest }) => twoLines(h("strong", {}, interest.label), facetKinds(interest)) },
      {
        title: "Share of activity",
        cell: ({ share }) => h("span", "metered", percent(share), meter(rate(share, interests[0].share))),
      },
      { title: "", cell: links },
    ],
    interests,
  );
}

/** @param {Place} place */
export function audience({ query }) {
  const filter = { text: query.text ?? "", kind: query.kind ?? "" };
  const body = live(async () => {
    /** @type {{ interests: AudienceInterest[] }} */
    const { interests } = await call("GET /v1/audience", { limit: 200 });
    if (!interests.length)
      return panel("", empty("audience", "No interests yet", "They appear as soon as shoppers view or buy products."));
    const list = varying(() => {
      const matching = interests.filter(
        ({ interest }) =>
          (!filter.kind || facetKinds(interest) === filter.kind) &&
          interest.label.toLowerCase().includes(filter.text.trim().toLowerCase()),
      );
      return matching.length
        ? [
            ranking(matching.slice(0, MOST_SHOWN)),
            matching.length > MOST_SHOWN && h("p", "muted", `The strongest ${MOST_SHOWN}. Search to find others.`),
          ]
        : empty("search", "No interest matches", "Only the 200 strongest are listed here.");
    });
    const changed = () => {
      note(filter);
      list.redraw();
    };
    const kinds = [...new Set(interests.map(({ interest }) => facetKinds(interest)))].sort();
    const filters = [
      textField("Search", bind(filter, "text", changed), { type: "search" }),
      selectField("Made of", bind(filter, "kind", changed), [
        ["", "Anything"],
        ...kinds.map((kind) => /** @type {const} */ ([kind, kind])),
      ]),
    ];
    return [h("div", "filters", filters), panel("", list.node)];
  });
  return [
    heading(
      "Audience",
      "What all your shoppers care about lately. A product counts for each of its interests, so shares overlap.",
    ),
    body.node,
  ];
}
