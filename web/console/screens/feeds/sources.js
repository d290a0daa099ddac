// Scheduled feeds.

import { call } from "../../api.js";
import { linkTo, redraw } from "../../place.js";
import { may } from "../../session.js";
import { fromNow } from "../../time.js";
import { h } from "../../ui/element.js";
import { action, toast } from "../../ui/feedback.js";
import { badge, empty, linkButton, panel, twoLines } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { inFormWords } from "./labels.js";
import { hasFailed, kindName, toneOf } from "./runs.js";

/** @import { Feed } from "../../types.js" */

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
    toast(inFormWords(run.message), toneOf(run) === "bad" ? "bad" : "good");
    redraw();
  };
  return running
    ? badge("Running", "info")
    : may("POST /v1/feeds/run") && action("Run now", run, { kind: "small", label: `Run now: ${name}` });
}

/** @param {Feed} feed */
function healthOf({ health, lastRun, incompleteRun }) {
  const cause = lastRun && hasFailed(lastRun) ? lastRun : incompleteRun;
  return twoLines(healthBadge(health), cause && inFormWords(cause.message));
}

/** @param {Feed} feed */
function buttons(feed) {
  const { name, setup } = feed;
  const edit = setup && linkButton("Edit", linkTo("feeds/feed", { name }), { kind: "small", label: `Edit ${name}` });
  return h("div", "actions", runNow(feed), edit);
}

export async function sources() {
  const add = may("PUT /v1/feeds") && linkButton("Add a feed", linkTo("feeds/feed"), { icon: "add" });
  /** @type {{ feeds: Feed[] }} */
  const { feeds } = await call("GET /v1/feeds");
  if (!feeds.length)
    return panel(
      "Scheduled feeds",
      empty(
        "history",
        "No scheduled feeds",
        "An admin can have a URL, a folder or an SFTP server read on a schedule.",
        add,
      ),
    );
  return panel(
    { title: "Scheduled feeds", actions: add },
    table(
      "Feeds",
      [
        { title: "Feed", cell: ({ name, source }) => twoLines(h("strong", {}, name), source) },
        { title: "Brings", cell: ({ kind }) => kindName(kind) },
        { title: "Health", cell: healthOf },
        { title: "Last import", cell: ({ importTime }) => (importTime ? fromNow(importTime) : "Never") },
        {
          title: "Next run",
          cell: ({ nextRunTime }) =>
            nextRunTime && Date.parse(nextRunTime) > Date.now() + 60_000 ? fromNow(nextRunTime) : "Any moment",
        },
        { title: "", cell: buttons },
      ],
      feeds,
    ),
  );
}
