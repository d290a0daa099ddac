import { call, failedWith } from "../api.js";
import { words } from "../format.js";
import { loadPublished } from "../merchandising/document.js";
import { confirmExposure } from "../merchandising/exposure.js";
import { find, idField, itemsOf, keyOf } from "../merchandising/items.js";
import { KINDS } from "../merchandising/kinds.js";
import { isSame } from "../merchandising/merge.js";
import { linkToItem, redraw } from "../place.js";
import { may } from "../session.js";
import { moment } from "../time.js";
import { h } from "../ui/element.js";
import { action, ask, toast } from "../ui/feedback.js";
import { live } from "../ui/live.js";
import { badge, empty, heading, panel, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Merchandising, Revision } from "../types/merchandising.js" */

/** What going from one document to the other would do. A rollback leaves experiments alone. @param {Merchandising} from @param {Merchandising} to */
function consequences(from, to) {
  return Object.values(KINDS)
    .filter(({ list }) => list !== "experiments")
    .flatMap(({ list, noun, title, unedited }) => {
      const items = [from, to].flatMap((document) => itemsOf(document, list));
      const ids = new Set(items.map((item) => keyOf(list, item[idField(list)])));
      return [...ids]
        .map((id) => [from, to].map((document) => find(document, list, id) ?? unedited?.(id)))
        .filter(([now, then]) => !isSame(now, then))
        .map(([now, then]) =>
          h(
            "li",
            {},
            twoLines(title(then ?? now), words(noun)),
            !then ? badge("Goes", "bad") : now ? badge("Changes back", "info") : badge("Returns", "good"),
          ),
        );
    });
}

/** @param {Revision} target */
async function rollBack({ number }) {
  const [latest, earlier] = await Promise.all([loadPublished(), call("GET /v1/merchandising", { revision: number })]);
  const changes = consequences(latest.merchandising, earlier.merchandising);
  if (!changes.length) return toast("That version is the same as the current one.");
  const content = [
    h("ul", "lines", changes),
    h(
      "p",
      "muted",
      "It takes effect at once, as a new version, so it can be undone too. Experiments and mixcards stay as they are.",
    ),
  ];
  if (!(await ask(`Roll back to version ${number}?`, content, [["Roll back now", "yes", "primary"]]))) return;
  if (!(await confirmExposure(latest.merchandising, earlier.merchandising))) return;
  await call("POST /v1/merchandising/rollback", { revision: number, baseRevision: latest.revision.number }).then(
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

/** "added rule hide-acme" gets the rule's own name, while there is one. @param {string} change @param {Merchandising} document */
function changeLine(change, document) {
  const [verb, noun, ...rest] = change.split(" ");
  const id = rest.join(" ");
  const kind = Object.values(KINDS).find((kind) => kind.noun === noun);
  const item = kind && (find(document, kind.list, id) ?? kind.unedited?.(id));
  if (!item) return h("li", {}, words(change));
  // What is added or removed is only the change to a facet or a title.
  const done = kind.unedited ? (verb === "removed" ? "Reset" : "Changed") : words(verb);
  return h("li", {}, `${done} ${noun} `, h("a", { href: linkToItem(kind.list, id) }, kind.title(item)));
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
        "Every change to rules, layouts, collections, banners, campaigns, facets and titles will be listed here.",
      ),
    );
  /** @param {Revision} revision @param {number} index */
  const control = (revision, index) => {
    if (!index) return badge("In force", "good");
    return (
      may("POST /v1/merchandising/rollback") &&
      action("Roll back", () => rollBack(revision), { kind: "small", label: `Roll back to version ${revision.number}` })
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
          cell: ({ changes, note }) =>
            h(
              "div",
              {},
              h(
                "ul",
                {},
                changes.map((change) => changeLine(change, merchandising)),
              ),
              note && h("small", {}, `“${note}”`),
            ),
        },
        { title: "", cell: control },
      ],
      revisions,
    ),
  );
}

export const history = () => [
  heading("History", "Who published what, and a way back to any of the latest 50 versions."),
  live(body).node,
];
