// Uploading a file. It is first checked without storing anything.

import { queryOf, send } from "../../api.js";
import { count, words } from "../../format.js";
import { linkTo } from "../../place.js";
import { session } from "../../session.js";
import { fill, h } from "../../ui/element.js";
import { action } from "../../ui/feedback.js";
import { bind, choiceField, field, varying } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { empty, facts, linkButton, notice, panel, stack } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { noOptions, optionFields, optionsQuery } from "./options.js";
import { reports } from "./runs.js";

/** @import { FeedRun } from "../../types/feeds.js" */
/** @typedef {{ run: FeedRun, records: string[] }} Answer */

const SAMPLE_COLUMNS = ["id", "title", "price", "availability", "timestamp", "type", "product_id", "quantity"];

/** @param {Answer} answer */
function summary({ run, records }) {
  const hasFailed = run.outcome === "FEED_RUN_OUTCOME_FAILED";
  const rows = records.slice(0, 5).map((record) => JSON.parse(record));
  const columns = SAMPLE_COLUMNS.filter((name) => rows.some((row) => name in row));
  return [
    notice(hasFailed ? "bad" : Number(run.rowsSkipped) ? "warn" : "good", run.message),
    !hasFailed &&
      facts([
        ["Rows read", count(run.rowsRead)],
        [run.dryRun ? "To be stored" : "Stored", count(run.rowsStored)],
        ["Skipped", count(run.rowsSkipped)],
      ]),
    rows.length > 0 &&
      table(
        "The first rows",
        columns.map((name) => ({
          title: words(name),
          cell: (/** @type {Record<string, unknown>} */ row) => String(row[name] ?? ""),
        })),
        rows,
      ),
    h("details", { open: hasFailed || Number(run.rowsSkipped) > 0 }, h("summary", {}, "Full report"), reports(run)),
  ];
}

/** @param {Record<string, string>} query */
export function upload(query) {
  const choice = { kind: query.kind === "events" ? "FEED_KIND_EVENTS" : "FEED_KIND_CATALOG" };
  const input = h("input", { type: "file" });
  const outcome = h("div", { class: "stack", "aria-live": "polite" });
  let options = noOptions();

  /** @param {File} file @param {boolean} dryRun @returns {Promise<Answer>} */
  async function post(file, dryRun) {
    // Stock is as old as its file, so an old export revives nothing that has sold out since.
    const about = {
      shop: session.shop,
      kind: choice.kind,
      name: file.name.slice(-50),
      modifyTime: new Date(file.lastModified).toISOString(),
    };
    return (
      await send("POST", `/v1/feeds/upload${queryOf({ ...about, dryRun, ...optionsQuery(options) })}`, file)
    ).json();
  }

  /** @param {File} file */
  async function trial(file) {
    const answer = await post(file, true);
    const store = async () =>
      fill(
        outcome,
        summary(await post(file, false)),
        h("div", "actions", linkButton("Back to the overview", linkTo(""))),
      )
        .querySelector("a")
        ?.focus();
    const isFit = answer.run.outcome !== "FEED_RUN_OUTCOME_FAILED";
    return [summary(answer), isFit && h("div", "actions", action("Import this file", store, { kind: "primary" }))];
  }

  function check() {
    const file = input.files?.[0];
    fill(
      outcome,
      file
        ? live(() => trial(file)).node
        : empty("feeds", "No file yet", "A file is checked first. Nothing is stored until you choose to import it."),
    );
  }

  const more = varying(() => optionFields(options, choice.kind));
  const kindChanged = () => {
    options = noOptions();
    more.redraw();
  };
  const form = h(
    "div",
    { class: "stack", onchange: check },
    choiceField("The file holds", bind(choice, "kind", kindChanged), [
      ["FEED_KIND_CATALOG", "Products", "A catalogue or a translation"],
      ["FEED_KIND_EVENTS", "Orders or events", "What shoppers did"],
    ]),
    field(
      "File",
      input,
      "CSV, TSV, JSON Lines, XML or Parquet. Exports from Shopify, WooCommerce, Magento, Google Merchant and GA4 work as they are.",
    ),
    more.node,
  );
  check();
  return h("div", "columns", panel("Upload a file", stack(form)), panel("What Vitrine makes of it", outcome));
}
