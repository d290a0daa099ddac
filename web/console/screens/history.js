import { call, failedWith, ifMissing } from "../api.js";
import { words } from "../format.js";
import { isSame } from "../merchandising/compare.js";
import { beforeAndAfter } from "../merchandising/differences.js";
import { loadPublished } from "../merchandising/document.js";
import { confirmExposure } from "../merchandising/exposure.js";
import { find, idField, itemsOf, keyOf, orUnedited } from "../merchandising/items.js";
import { isConfidential } from "../merchandising/kinds/mixcards.js";
import { KINDS } from "../merchandising/kinds.js";
import { linkToItem, redraw } from "../place.js";
import { may } from "../session.js";
import { moment } from "../time.js";
import { fill, h } from "../ui/element.js";
import { action, ask, toast } from "../ui/feedback.js";
import { live } from "../ui/live.js";
import { badge, empty, heading, panel, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Described } from "../merchandising/items.js" */
/** @import { Item, Merchandising, Revision } from "../types.js" */
/** @typedef {{ kind: Described<any>, before?: Item, after?: Item }} Change */

/** @type {Revision} */
const BEGINNING = { number: 0, author: "", note: "", changes: [] };

/** @param {Merchandising} from @param {Merchandising} to @returns {Change[]} */
function changesBetween(from, to) {
  return Object.values(KINDS).flatMap((kind) => {
    const { list } = kind;
    const items = [from, to].flatMap((document) => itemsOf(document, list));
    const ids = new Set(items.map((item) => keyOf(list, item[idField(list)])));
    return [...ids]
      .map((id) => [from, to].map((document) => orUnedited(kind, id, find(document, list, id))))
      .filter(([before, after]) => !isSame(before, after))
      .map(([before, after]) => ({ kind, before, after }));
  });
}

/** @param {Change[]} changes @param {[added: string, changed: string, removed: string]} verbs @param {Merchandising[]} documents */
function changeList(changes, [added, changed, removed], ...documents) {
  return changes.map(({ kind, before, after }) => {
    const what = !after ? badge(removed, "bad") : before ? badge(changed, "info") : badge(added, "good");
    const head = h("header", {}, twoLines(h("strong", {}, kind.title(after ?? before)), words(kind.noun)), what);
    return h("div", "change", head, beforeAndAfter(before, after, ...documents));
  });
}

/** Number 0 is the document that a shop starts with. Nothing, if it is no longer kept. @param {number} number */
async function documentAt(number) {
  const found = await loadPublished({ revision: number + 1, previous: true }).catch(ifMissing);
  return found?.merchandising;
}

/** @param {Revision} revision */
async function compare({ number }) {
  const [before, after] = await Promise.all([documentAt(number - 1), documentAt(number)]);
  if (!before || !after) throw new Error("The version before it is no longer kept.");
  const list = changeList(changesBetween(before, after), ["Added", "Changed", "Removed"], before, after);
  ask(`What version ${number} changed`, list.length ? list : h("p", {}, "No item changed."), []);
}

/** A rollback leaves these as they are. @param {Change} change */
const staysPut = ({ kind, before, after }) =>
  kind.list === "experiments" ||
  (kind.list === "mixcards" && [before, after].some((/** @type {any} */ item) => item && isConfidential(item)));

/** @param {Revision} target */
async function rollBack({ number }) {
  const [{ merchandising: latest, revision }, earlier] = await Promise.all([loadPublished(), documentAt(number)]);
  if (!earlier) throw new Error("That version is no longer kept.");
  const all = changesBetween(latest, earlier);
  const changes = all.filter((change) => !staysPut(change));
  const staying = all.some(({ kind }, nth) => kind.list === "mixcards" && staysPut(all[nth]))
    ? "Experiments, and mixcards that weigh margin, stay as they are."
    : "Experiments stay as they are.";
  if (!changes.length) return toast(`That would change nothing. ${all.length ? staying : ""}`);
  const content = [
    changeList(changes, ["Returns", "Changes back", "Goes"], latest, earlier),
    h("p", "muted", `It takes effect at once, as a new version, so it can be undone too. ${staying}`),
  ];
  if (!(await ask(`Roll back to version ${number}?`, content, [["Roll back now", "yes", "primary"]]))) return;
  if (!(await confirmExposure(latest, earlier))) return;
  const request = { revision: number, baseRevision: revision.number, note: `Back to version ${number}` };
  await call("POST /v1/merchandising/rollback", request).then(
    () => toast(`Version ${number} is in force again.`),
    (error) => {
      if (!failedWith(error, "ABORTED")) throw error;
      toast(
        "Someone has just published another change, so nothing was rolled back. Look at theirs, and try again.",
        "bad",
      );
    },
  );
  redraw();
}

/**
 * "added rule hide-acme" gets the rule's own name. One that has been deleted is looked up in a version that had it.
 * @param {string} change @param {number} number @param {Merchandising} latest @param {typeof documentAt} load
 */
function changeLine(change, number, latest, load) {
  const [verb, noun, ...rest] = change.split(" ");
  const id = rest.join(" ");
  const kind = Object.values(KINDS).find((kind) => kind.noun === noun);
  if (!kind) return h("li", {}, words(change));
  // What is added or removed is only the change to a facet or a title.
  const done = kind.unedited ? (verb === "removed" ? "Reset" : "Changed") : words(verb);
  const link = (/** @type {Item} */ item) => h("a", { href: linkToItem(kind.list, id) }, kind.title(item));
  const item = orUnedited(kind, id, find(latest, kind.list, id));
  if (item) return h("li", {}, `${done} ${noun} `, link(item));
  const line = h("li", {}, `${done} ${noun} `, h("span", "pending-label", "…"));
  load(verb === "removed" ? number - 1 : number).then((document) => {
    const gone = document && find(document, kind.list, id);
    // A deleted experiment's page still has its results.
    fill(
      line,
      `${done} ${noun} `,
      gone && (gone.startTime && noun === "experiment" ? link(gone) : h("bdi", {}, kind.title(gone))),
    );
  });
  return line;
}

async function body() {
  /** @type {[{ revisions: Revision[] }, { merchandising: Merchandising }]} */
  const [{ revisions }, { merchandising }] = await Promise.all([
    call("GET /v1/merchandising/revisions"),
    loadPublished(),
  ]);
  if (!revisions.length)
    return panel(
      "",
      empty(
        "history",
        "Nothing has been published yet",
        "Every change to rules, layouts, collections, mixcards, banners, campaigns, facets and titles will be listed here.",
      ),
    );
  const documents = new Map();
  /** @type {typeof documentAt} */
  const load = (number) =>
    documents.get(number) ??
    documents
      .set(
        number,
        documentAt(number).catch(() => undefined),
      )
      .get(number);
  /** @param {Revision} revision @param {number} index */
  const controls = (revision, index) => {
    const { number } = revision;
    const back = action("Roll back", () => rollBack(revision), {
      kind: "small",
      label: `Roll back to version ${number}`,
    });
    return h(
      "div",
      "actions",
      index ? may("POST /v1/merchandising/rollback") && back : badge("In force", "good"),
      number > 0 &&
        action("Differences", () => compare(revision), { kind: "small", label: `Differences in version ${number}` }),
    );
  };
  return panel(
    "",
    table(
      "Versions",
      [
        {
          title: "Version",
          cell: ({ number, saveTime }) => twoLines(h("strong", {}, `Version ${number}`), saveTime && moment(saveTime)),
        },
        { title: "By", cell: ({ author }) => author },
        {
          title: "Changes",
          cell: ({ number, changes, note }) =>
            h(
              "div",
              {},
              h(
                "ul",
                {},
                changes.map((change) => changeLine(change, number, merchandising, load)),
              ),
              !number && "Before anything was published",
              note && h("small", {}, `“${note}”`),
            ),
        },
        { title: "", cell: controls },
      ],
      revisions.at(-1)?.number === 1 ? [...revisions, BEGINNING] : revisions,
    ),
  );
}

export const history = () => [
  heading("History", "Who published what, and a way back to any of the latest 50 versions."),
  live(body).node,
];
