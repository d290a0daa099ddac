// Setting up a collector.

import { call } from "../../api.js";
import { listed, words } from "../../format.js";
import { h } from "../../ui/element.js";
import { bind, choiceField, fieldRow, textField } from "../../ui/fields.js";
import { stack } from "../../ui/parts.js";
import { commaList, entry, spaceList } from "./bindings.js";
import { periodField, setupScreen, unavailable } from "./setup.js";

/** @import { AllowedSources, Collector, CollectorSetup } from "../../types.js" */

/** @type {import("./setup.js").Subject} */
const COLLECTOR = {
  noun: "collector",
  path: "/v1/collectors",
  list: "feeds/collected",
  deletion: "The products and articles that it has collected go too. Those that a feed has stay.",
};

const SELECTED_FIELDS = ["id", "title", "price", "availability", "category", "image_url"];

/** @param {CollectorSetup} setup */
function extraction(setup) {
  const selectors = SELECTED_FIELDS.map((name) =>
    textField(`${words(name)} is in`, entry(setup.selectors, name), { placeholder: "A CSS selector" }),
  );
  const soldOut = textField("Words for sold out", commaList(bind(setup, "outOfStockWords")), {
    hint: "With commas between.",
  });
  return h("details", {}, h("summary", {}, "My pages are misread"), stack(fieldRow(selectors), soldOut));
}

/** @param {Record<string, string>} query */
export async function collectorEditor({ name = "" }) {
  /** @type {[{ collectors: Collector[] }, AllowedSources]} */
  const [{ collectors }, { hosts }] = await Promise.all([call("GET /v1/collectors"), call("GET /v1/feeds/allowed")]);
  const saved = collectors.find((collector) => collector.name === name)?.setup;
  if (name && !saved) {
    return unavailable(COLLECTOR, "This collector cannot be edited", "It is gone, or is in the settings file.");
  }
  if (!saved && !hosts.length) {
    const advice = "Whoever runs Vitrine must first list your site in its settings, under fetch.hosts.";
    return unavailable(COLLECTOR, "No host is allowed", advice);
  }

  /** @type {CollectorSetup} */
  const setup = saved ?? {
    type: "ITEM_TYPE_PRODUCT",
    paths: [],
    sitemaps: [],
    periodSeconds: 180,
    selectors: {},
    outOfStockWords: [],
    queryParameters: [],
    required: [],
  };
  const fields = [
    !saved &&
      choiceField("It collects", bind(setup, "type"), [
        ["ITEM_TYPE_PRODUCT", "Products", "They join the catalogue"],
        ["ITEM_TYPE_ARTICLE", "Articles", "They get a row on the page"],
      ]),
    textField("Pages", spaceList(bind(setup, "paths")), {
      placeholder: "/products/*",
      hint: "With spaces between. Left empty, it reads every page.",
    }),
    textField("Sitemaps", spaceList(bind(setup, "sitemaps")), {
      placeholder: "https://host/sitemap.xml",
      hint: `On ${listed(hosts)}. Without one, pages are read as shoppers visit them.`,
    }),
    periodField(bind(setup, "periodSeconds")),
    extraction(setup),
  ];
  return setupScreen(COLLECTOR, { name, taken: collectors.map(({ name }) => name), setup, fields });
}
