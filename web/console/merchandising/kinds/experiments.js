import { freshId, listed, percent } from "../../format.js";
import { moment } from "../../time.js";
import { h } from "../../ui/element.js";
import { bind, checkField, fieldRow, numberField, selectField, textField } from "../../ui/fields.js";
import { listEditor } from "../../ui/list-editor.js";
import { panel, stack } from "../../ui/parts.js";
import { armName } from "../field-names.js";
import { LIST_KINDS, listsField, listsInWords } from "../lists.js";
import { existingLayouts, layoutName, layoutOptions } from "./layouts.js";

/** @import { Arm, Experiment, Merchandising, Ranking } from "../../types.js" */
/** @import { Kind } from "../items.js" */

const USUAL_WEIGHT = 50;

/** The choices that the form offers for each setting, and what they are called. @type {[keyof Ranking, string, [number | boolean, string][]][]} */
const SETTINGS = [
  [
    "clickWeight",
    "Weight of clicks",
    [
      [0, "clicks ignored"],
      [1, "clicks count double"],
      [2, "clicks count four times"],
    ],
  ],
  [
    "conversionWeight",
    "Weight of conversion",
    [
      [0.5, "conversion counts a little"],
      [1, "conversion counts"],
      [2, "conversion counts a lot"],
    ],
  ],
  [
    "personalWeight",
    "Weight of the shopper in related lists",
    [
      [0, "related lists ignore the shopper"],
      [1, "related lists lean on the shopper"],
    ],
  ],
  [
    "groupShare",
    "Variety in a row",
    [
      [0.25, "more variety"],
      [0.75, "less variety"],
      [1, "no limit on one brand or category"],
    ],
  ],
  [
    "collectionRow",
    "Row of collection cards",
    [
      [true, "always a row of collection cards"],
      [false, "no row of collection cards"],
    ],
  ],
];

/** @param {Arm} arm @param {Merchandising} document */
export function armInWords({ layout, unpersonalised, ranking = {} }, document) {
  const settings = SETTINGS.map(
    ([name, label, choices]) =>
      ranking[name] !== undefined && (new Map(choices).get(ranking[name]) ?? `${label.toLowerCase()} ${ranking[name]}`),
  );
  const changes = [
    unpersonalised && "not personalised",
    layout && `the layout ${layoutName(layout, document)}`,
    ...settings,
  ];
  return (
    listed(changes.filter((change) => typeof change === "string").filter(Boolean)).replace(/^./, (first) =>
      first.toUpperCase(),
    ) || "The page as usual"
  );
}

/** @param {Arm[]} arms @returns {Arm} */
function newArm(arms) {
  const id = [..."abcdefgh"].find((letter) => arms.every((arm) => arm.id !== letter)) ?? "";
  return { id, weight: USUAL_WEIGHT, layout: "", unpersonalised: false };
}

/** @param {Arm} arm @param {Merchandising} document */
function armFields(arm, document) {
  arm.ranking ??= {};
  const ranking = /** @type {Record<string, unknown>} */ (arm.ranking);
  const settings = SETTINGS.map(([name, label, choices]) => {
    const own = JSON.stringify(ranking[name]) ?? "";
    const options = new Map([
      ["", "As usual"],
      [own, own || "As usual"],
      ...choices.map(([value, text]) => /** @type {const} */ ([String(value), text[0].toUpperCase() + text.slice(1)])),
    ]);
    return selectField(
      label,
      { get: () => own, set: (text) => bind(ranking, name).set(text ? JSON.parse(text) : undefined) },
      [...options],
    );
  });
  return [
    fieldRow(
      selectField("Layout", bind(arm, "layout"), [["", "As usual"], ...existingLayouts(document)]),
      numberField("Parts of the traffic", bind(arm, "weight"), { min: 1, max: 1000, placeholder: USUAL_WEIGHT }),
    ),
    checkField("Not personalised", bind(arm, "unpersonalised"), "A holdout, to measure what personalising earns."),
    h("details", { open: Object.keys(ranking).length > 0 }, h("summary", {}, "Ranking settings"), fieldRow(settings)),
  ];
}

/** @param {Experiment} experiment @param {Merchandising} document */
function form(experiment, document) {
  const { arms } = experiment;
  const on = { get: () => experiment.layout || "home", set: bind(experiment, "layout").set };
  const list = listEditor(arms, {
    noun: "a variant",
    fewest: 2,
    most: 8,
    blank: () => newArm(arms),
    title: armName,
    fields: (arm) => armFields(arm, document),
  });
  return [
    panel(
      "",
      stack(
        fieldRow(
          textField("Name", bind(experiment, "name"), { required: true, maxlength: 120 }),
          selectField("Runs on", on, layoutOptions(document)),
        ),
        listsField(
          "Only these lists",
          experiment,
          LIST_KINDS.filter(([kind]) => kind !== "picks"),
        ),
      ),
    ),
    panel(
      { title: "What is compared", lead: "Each shopper always gets the same one. The preview shows the last." },
      list,
    ),
  ];
}

/** @param {Experiment} experiment */
export function shares({ arms }) {
  const weights = arms.map(({ weight }) => weight || USUAL_WEIGHT);
  return weights.map((weight) => percent(weight / weights.reduce((sum, each) => sum + each), 0));
}

/** @type {Kind<Experiment>} */
export const experiments = {
  list: "experiments",
  noun: "experiment",
  lead: "Split shoppers between layouts or ranking settings, and see which earns more.",
  advice: "A good first one: hold some shoppers out of personalisation, to see what it earns you.",
  blank: () => ({ id: "", name: "", layout: "", lists: [], arms: [newArm([]), newArm([newArm([])])] }),
  newId: ({ name }) => freshId(name),
  title: ({ id, name }) => name || id,
  facts: (experiment, document) => [
    [
      "Compares",
      h(
        "ol",
        "chips",
        experiment.arms.map((arm) => h("li", {}, armInWords(arm, document))),
      ),
    ],
    ["Split", [shares(experiment).join(" / "), listsInWords(experiment.lists)].filter(Boolean).join(" on ")],
    ["Started", experiment.startTime ? moment(experiment.startTime) : "Not yet"],
  ],
  state: ({ startTime, stopTime }) => (stopTime ? "Stopped" : startTime ? "Running" : "Not started"),
  afterDeletion: ({ startTime }) =>
    startTime
      ? "History links to its results for as long as one of the latest 50 versions has it. After that they are gone."
      : "The history keeps what it was.",
  form,
  previewAt: ({ id, layout, arms }) => ({ layout, experiment: id, arm: arms[arms.length - 1].id }),
};
