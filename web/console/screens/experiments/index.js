// An experiment is edited until it starts, and read from then on.

import { call, ifMissing } from "../../api.js";
import { loadDocuments } from "../../merchandising/document.js";
import { draft } from "../../merchandising/draft.js";
import { editor } from "../../merchandising/editor.js";
import { armName } from "../../merchandising/field-names.js";
import { armInWords, experiments, shares } from "../../merchandising/kinds/experiments.js";
import { screenOf } from "../../merchandising/list.js";
import { deleteButton } from "../../merchandising/saving.js";
import { stateBadge } from "../../merchandising/timing.js";
import { go, linkTo, redraw } from "../../place.js";
import { may } from "../../session.js";
import { moment } from "../../time.js";
import { h } from "../../ui/element.js";
import { action, ask, confirmed, toast } from "../../ui/feedback.js";
import { live } from "../../ui/live.js";
import { backLink, heading, linkButton, notice, panel } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { results } from "./results.js";

/** @import { Place } from "../../place.js" */
/** @import { Experiment, Merchandising } from "../../types.js" */

/** @param {Experiment} experiment @param {Merchandising} document */
function controls(experiment, document) {
  const { id, startTime, stopTime } = experiment;
  /** @param {string} verb @param {string} message */
  const switchTo = async (verb, message) => {
    await call(`POST /v1/experiments/${verb}`, { id });
    toast(message);
    redraw();
  };
  const start = async () => {
    const advice = h(
      "p",
      {},
      "Shoppers are split at once. From then on it cannot be edited, and neither can the layouts that it compares.",
    );
    if (await ask("Start this experiment?", advice, [["Start now", "yes", "primary"]]))
      await switchTo("start", "The experiment is running.");
  };
  const stop = async () => {
    if (
      await confirmed(
        "Stop this experiment?",
        "Every shopper gets the usual page again. Its results stay, but it cannot be restarted.",
        "Stop for good",
      )
    )
      await switchTo("stop", "The experiment has stopped.");
  };
  const deleted = (/** @type {string} */ message) => {
    toast(message);
    go("experiments");
  };
  if (stopTime)
    return deleteButton(
      { kind: experiments, edit: { list: "experiments", id, before: experiment }, leave: deleted },
      experiment,
      document,
    );
  return startTime
    ? action("Stop", stop, { kind: "danger" })
    : [linkButton("Edit", linkTo(`experiments/${id}`, { edit: "yes" })), action("Start", start, { kind: "primary" })];
}

/** @param {Experiment} experiment @param {Merchandising} document @param {boolean} isDeleted */
function plan(experiment, document, isDeleted) {
  const { id, layout, arms } = experiment;
  /** @param {string} arm @param {number} index */
  const preview = (arm, index) =>
    !isDeleted &&
    may("POST /v1/home/preview") &&
    linkButton("Preview", linkTo("preview", { layout, arm: `${id}/${arm}` }), {
      kind: "small",
      label: `Preview ${armName(index)}`,
    });
  return panel(
    "What is compared",
    table(
      "Arms",
      [
        { title: "Arm", cell: (_, index) => h("strong", {}, armName(index)) },
        { title: "Shoppers get", cell: (arm) => armInWords(arm, document) },
        {
          title: "Traffic",
          cell: (_, index) => shares(experiment)[index],
        },
        { title: "", cell: (arm, index) => preview(arm.id, index) },
      ],
      arms,
    ),
  );
}

/** @param {Experiment} experiment @param {Merchandising} document */
function reading(experiment, document) {
  const { startTime, stopTime } = experiment;
  const isDeleted = !document.experiments.includes(experiment);
  const span = startTime && ` Started ${moment(startTime)}${stopTime ? `, stopped ${moment(stopTime)}` : ""}.`;
  const report = startTime
    ? live(async () =>
        results(
          await call("GET /v1/experiments/report", { id: experiment.id }),
          Boolean(stopTime),
          experiment.arms.map((arm) => armInWords(arm, document)),
        ),
      ).node
    : notice("info", "Nobody takes part until you start it.");
  return [
    backLink("Experiments", linkTo("experiments")),
    heading(
      experiments.title(experiment),
      [stateBadge(experiments.state(experiment, document)), span],
      !isDeleted && may("POST /v1/experiments/start") && controls(experiment, document),
    ),
    isDeleted && notice("info", "It has been deleted. Its results go once none of the latest 50 versions has it."),
    report,
    plan(experiment, document, isDeleted),
  ];
}

/** @param {Place} place */
export function experimentsScreen(place) {
  const { item, query } = place;
  if (!item) return screenOf(experiments)(place);
  return live(async () => {
    const documents = await loadDocuments();
    const published = documents.published.experiments.find(({ id }) => id === item);
    const isRead = published && (published.startTime || !(query.edit || draft.editOf("experiments", item)));
    if (isRead) return reading(published, documents.published);
    const isGone = !published && item !== "+new" && !draft.editOf("experiments", item);
    const report = isGone ? await call("GET /v1/experiments/report", { id: item }).catch(ifMissing) : undefined;
    return report?.experiment.startTime
      ? reading(report.experiment, documents.published)
      : editor(experiments, item, {}, documents);
  }).node;
}
