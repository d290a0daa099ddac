import { call } from "../../api.js";
import { count } from "../../format.js";
import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { moment } from "../../time.js";
import { h } from "../../ui/element.js";
import { ask } from "../../ui/feedback.js";
import { badge, button, empty, linkButton, panel, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { inFormWords } from "./labels.js";

/** @import { FeedRun } from "../../types.js" */

/** @param {string} kind */
export const kindName = (kind) => (kind === "FEED_KIND_CATALOG" ? "Catalogue" : "Orders and events");

/** @param {FeedRun} run */
export const reports = ({ imports }) => imports.map(({ report }) => h("pre", {}, inFormWords(report)));

/** @param {FeedRun} run */
export const hasFailed = ({ outcome }) => outcome === "FEED_RUN_OUTCOME_FAILED";

/** @param {FeedRun} run */
const isIncomplete = ({ outcome }) => outcome === "FEED_RUN_OUTCOME_INCOMPLETE";

/** @param {FeedRun} run @returns {"good" | "warn" | "bad"} */
export function toneOf(run) {
  if (hasFailed(run) || isIncomplete(run)) return "bad";
  return Number(run.rowsSkipped) ? "warn" : "good";
}

/** @param {FeedRun} run */
function outcome(run) {
  if (hasFailed(run) || (isIncomplete(run) && run.dryRun)) return badge(run.dryRun ? "Failed its check" : "Failed", "bad");
  if (isIncomplete(run)) return badge("Incomplete", "bad");
  if (run.outcome === "FEED_RUN_OUTCOME_UNCHANGED") return badge("Nothing new");
  return run.dryRun ? badge("Checked") : badge("Imported", toneOf(run));
}

export async function runs() {
  /** @type {{ runs: FeedRun[] }} */
  const { runs } = await call("GET /v1/feeds/runs", { limit: 50 });
  const upload =
    may("POST /v1/feeds/upload") &&
    linkButton("Upload a file", linkTo("feeds/upload"), { kind: "primary", icon: "feeds" });
  if (!runs.length)
    return panel(
      "Latest runs",
      empty(
        "feeds",
        "Nothing has run yet",
        "Each upload and each run of a feed is listed here, with its report.",
        upload,
      ),
    );
  /** @param {FeedRun} run */
  const open = (run) => ask(`Run of ${moment(run.endTime)}`, [h("p", {}, inFormWords(run.message)), reports(run)], []);
  return panel(
    { title: "Latest runs", actions: upload },
    table(
      "Runs",
      [
        {
          title: "From",
          cell: ({ feed, kind, imports }) =>
            twoLines(h("strong", {}, feed === "upload" ? (imports[0]?.files ?? "An upload") : feed), kindName(kind)),
        },
        { title: "When", cell: ({ endTime }) => moment(endTime) },
        { title: "Outcome", cell: outcome },
        { title: "Rows stored", cell: ({ rowsStored }) => count(rowsStored), isFigure: true },
        { title: "Skipped", cell: ({ rowsSkipped }) => count(rowsSkipped), isFigure: true },
        { title: "", cell: (run) => button("Report", () => open(run), { kind: "small" }) },
      ],
      runs,
    ),
  );
}
