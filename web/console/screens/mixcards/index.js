import { call } from "../../api.js";
import { listed } from "../../format.js";
import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { h } from "../../ui/element.js";
import { live } from "../../ui/live.js";
import { badge, empty, heading, linkButton, panel } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { editor } from "./editor.js";
import { METRICS } from "./metrics.js";

/** @import { Place } from "../../place.js" */
/** @import { Mixcard } from "../../types/reports.js" */

/** @returns {Promise<Mixcard[]>} */
export const loadMixcards = async () => (await call("GET /v1/mixcards")).mixcards;

/** @param {Mixcard} mixcard */
function recipe({ coefficients }) {
  const used = METRICS.filter(({ name }) => coefficients[name]);
  return listed(used.map(({ name, title }) => `${title} × ${coefficients[name]}`));
}

/** @param {Place} place */
export function mixcards({ item }) {
  if (item) return live(async () => editor(item, loadMixcards, await loadMixcards())).node;
  const create = () =>
    linkButton(may("PUT /v1/mixcards") ? "New mixcard" : "Try a mix", linkTo("mixcards/+new"), {
      kind: "primary",
      icon: "add",
    });
  const body = live(async () => {
    const all = await loadMixcards();
    if (!all.length)
      return panel(
        "",
        empty(
          "mixcards",
          "No mixcards yet",
          "Mix conversion, revenue and trend into a ranking of your own, and give it a row of the home page.",
        ),
      );
    return panel(
      "",
      table(
        "Mixcards",
        [
          {
            title: "Mixcard",
            cell: ({ slug, title }) =>
              h("a", { href: linkTo(`mixcards/${slug}`), class: "name", dir: "auto" }, title || slug),
          },
          { title: "Mix", cell: recipe },
          { title: "Products", cell: ({ category, brand }) => [brand, category].filter(Boolean).join(", ") || "All" },
          { title: "Home page", cell: ({ homeRow }) => (homeRow ? badge(`Row ${homeRow}`, "good") : badge("No row")) },
        ],
        all,
      ),
    );
  });
  return [heading("Mixcards", "Rankings by your own measure.", create()), body.node];
}
