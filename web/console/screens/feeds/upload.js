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
import { inFormWords, rethrowInFormWords } from "./labels.js";
import { CATALOG, changeKind, defaultOptions, EVENTS, KINDS, optionFields, optionsQuery } from "./options.js";
import { hasFailed, reports, toneOf } from "./runs.js";

/** @import { Upload as Answer } from "../../types.js" */

const SAMPLE_COLUMNS = [
  ["id", "title", "timestamp", "type", "product_id", "quantity"],
  ["price", "cost", "currency", "availability"],
].flat();

/** @param {Answer} answer */
const overallTone = ({ run, warnings }) => (toneOf(run) === "good" && warnings.length ? "warn" : toneOf(run));

/** @param {Answer} answer */
function summary(answer) {
  const { run, records, warnings } = answer;
  const rows = records.slice(0, 5).map((record) => JSON.parse(record));
  const columns = SAMPLE_COLUMNS.filter((name) => rows.some((row) => name in row));
  return [
    notice(
      overallTone(answer),
      [...warnings, run.message].map((text) => h("p", {}, inFormWords(text))),
    ),
    !hasFailed(run) &&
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
    h("details", { open: toneOf(run) !== "good" }, h("summary", {}, "Full report"), reports(run)),
  ];
}

/** Opens the folded parts of a form that have a field which `advice` names. @param {Element} form @param {string} advice */
function unfold(form, advice) {
  for (const label of form.querySelectorAll("details :is(summary, .field > label, .check bdi)")) {
    if (advice.includes(`“${label.textContent}”`)) label.closest("details")?.setAttribute("open", "");
  }
}

/** @param {Record<string, string>} query */
export async function upload(query) {
  const choice = { kind: query.kind === "events" ? EVENTS : CATALOG };
  const input = h("input", { type: "file" });
  const outcome = h("div", { class: "stack", "aria-live": "polite" });
  const options = await defaultOptions();

  /** @param {File} file @param {boolean} dryRun @returns {Promise<Answer>} */
  async function post(file, dryRun) {
    // Stock is as old as its file, so an old export revives nothing that has sold out since.
    const about = {
      shop: session.shop,
      kind: choice.kind,
      name: file.name.slice(-50),
      modifyTime: new Date(file.lastModified).toISOString(),
    };
    const path = `/v1/feeds/upload${queryOf({ ...about, dryRun, ...optionsQuery(options) })}`;
    return (await send("POST", path, file).catch(rethrowInFormWords)).json();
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
    const shown = stack(summary(answer));
    unfold(form, shown.textContent ?? "");
    const kind = overallTone(answer) === "bad" ? "danger" : "primary";
    return [shown, !hasFailed(answer.run) && h("div", "actions", action("Import this file", store, { kind }))];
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
    changeKind(options);
    more.redraw();
  };
  const form = h(
    "div",
    { class: "stack", onchange: check },
    choiceField("The file holds", bind(choice, "kind", kindChanged), KINDS),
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
