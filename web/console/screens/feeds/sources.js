// Scheduled feeds.

import { call } from "../../api.js";
import { redraw } from "../../place.js";
import { may } from "../../session.js";
import { fromNow } from "../../time.js";
import { h } from "../../ui/element.js";
import { action, toast } from "../../ui/feedback.js";
import { badge, empty, panel, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { kindName } from "./runs.js";

/** @import { Feed } from "../../types/feeds.js" */

/** @param {string} health Of a feed or of a collector. */
export function healthBadge(health) {
  return health.endsWith("HEALTHY")
    ? badge("Healthy", "good")
    : health.endsWith("FAILING")
      ? badge("Failing", "bad")
      : badge("Waiting");
}

/** @param {Feed} feed */
function runNow({ name, running }) {
  const run = async () => {
    const { run } = await call("POST /v1/feeds/run", { feed: name });
    toast(run.message, run.outcome === "FEED_RUN_OUTCOME_FAILED" ? "bad" : "good");
    redraw();
  };
  return running
    ? badge("Running", "info")
    : may("POST /v1/feeds/run") && action("Run now", run, { kind: "small", label: `Run now: ${name}` });
}

export async function sources() {
  /** @type {{ feeds: Feed[] }} */
  const { feeds } = await call("GET /v1/feeds");
  if (!feeds.length)
    return panel(
      "Scheduled feeds",
      empty(
        "history",
        "No scheduled feeds",
        "Whoever runs Vitrine can add a URL, a folder or an SFTP server to its settings, to be read every few minutes.",
      ),
    );
  return panel(
    "Scheduled feeds",
    table(
      "Feeds",
      [
        { title: "Feed", cell: ({ name, source }) => twoLines(h("strong", {}, name), source) },
        { title: "Brings", cell: ({ kind }) => kindName(kind) },
        {
          title: "Health",
          cell: ({ health, lastRun }) => twoLines(healthBadge(health), health.endsWith("FAILING") && lastRun?.message),
        },
        { title: "Last import", cell: ({ importTime }) => (importTime ? fromNow(importTime) : "Never") },
        {
          title: "Next run",
          cell: ({ nextRunTime }) =>
            nextRunTime && Date.parse(nextRunTime) > Date.now() + 60_000 ? fromNow(nextRunTime) : "Any moment",
        },
        { title: "", cell: runNow },
      ],
      feeds,
    ),
  );
}
