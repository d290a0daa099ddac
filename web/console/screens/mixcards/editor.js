import { call } from "../../api.js";
import { slugFor } from "../../format.js";
import { brands, categories } from "../../lookup.js";
import { isSame } from "../../merchandising/merge.js";
import { go, linkTo } from "../../place.js";
import { may, session } from "../../session.js";
import { h } from "../../ui/element.js";
import { action, ask, confirmed, toast } from "../../ui/feedback.js";
import { bind, editingForm, selectField, sliderField, textField } from "../../ui/fields.js";
import { live } from "../../ui/live.js";
import { backLink, empty, heading, notice, panel, stack } from "../../ui/parts.js";
import { pickOne } from "../../ui/picker.js";
import { unsaved } from "../../ui/unsaved.js";
import { METRICS } from "./metrics.js";
import { topList } from "./top-list.js";

/** @import { Mixcard } from "../../types/reports.js" */

/** @type {Mixcard} */
const BLANK = { slug: "", title: "", coefficients: { conversion: 1, revenue: 1 }, category: "", brand: "", homeRow: 0 };

/** Finance may rank by margin, and only an admin may save that. @param {Mixcard} mixcard @param {() => void} changed */
function sliders({ coefficients }, changed) {
  const scale = {
    min: -3,
    max: 3,
    step: 0.1,
    show: (/** @type {number} */ weight) => (weight ? `× ${weight.toFixed(1)}` : "Off"),
  };
  return METRICS.map(({ name, title }, nth) => {
    /** @param {number} weight */
    const set = (weight) => {
      if (weight) coefficients[name] = weight;
      else delete coefficients[name];
      changed();
    };
    return (
      (name !== "margin" || session.caller.seesCost) &&
      h("div", `series-${nth}`, sliderField(title, { get: () => coefficients[name] ?? 0, set }, scale))
    );
  });
}

/**
 * A mixcard has no history, so a colleague's change is replaced only on request.
 * @param {Mixcard} mixcard @param {Mixcard | undefined} before @param {Mixcard[]} latest
 * @returns {Promise<Mixcard | undefined>}
 */
async function toSave(mixcard, before, latest) {
  const separate = {
    ...mixcard,
    slug: slugFor(
      mixcard.title,
      latest.map(({ slug }) => slug),
    ),
  };
  const theirs = latest.find(({ slug }) => slug === mixcard.slug);
  if (!before) return separate;
  if (!theirs || isSame(theirs, before)) return mixcard;
  const advice = h("p", {}, "You can save yours beside it, without a row of the home page, or put yours in its place.");
  const choice = await ask("Someone else has changed this mixcard", advice, [
    ["Replace theirs", "mine"],
    ["Keep both", "both", "primary"],
  ]);
  return choice && (choice === "mine" ? mixcard : { ...separate, homeRow: 0 });
}

/** @param {string} slug @param {() => Promise<Mixcard[]>} reload @param {Mixcard[]} all */
export function editor(slug, reload, all) {
  const stored = all.find((mixcard) => mixcard.slug === slug);
  const back = backLink("Mixcards", linkTo("mixcards"));
  if (!stored && slug !== "+new")
    return [
      back,
      heading("Mixcard", ""),
      panel("", empty("search", "There is no such mixcard", "It may have been deleted.")),
    ];
  if (stored?.coefficients.margin && !session.caller.seesCost) {
    return [
      back,
      heading(stored.title || slug, ""),
      notice("info", "This mixcard weighs margin, so only an admin can open it."),
    ];
  }
  const work = unsaved(`mixcards/${slug}`, { before: stored, item: stored ?? BLANK });
  const { item: mixcard, before } = work.state;
  const top = live(() => topList(mixcard));
  const changed = () => top.reloadIn(80);

  async function save() {
    const saved = form.reportValidity() && (await toSave(mixcard, before, await reload()));
    if (!saved) return;
    await call("PUT /v1/mixcards", { mixcard: saved });
    leave(
      saved.homeRow ? `Saved. It fills row ${saved.homeRow} of the home page in a moment.` : "The mixcard is saved.",
    );
  }

  async function remove() {
    if (
      !(await confirmed(
        "Delete this mixcard?",
        "Any row that it fills becomes automatic. This cannot be undone.",
        "Delete",
      ))
    )
      return;
    await call("DELETE /v1/mixcards", { slug });
    leave("The mixcard is deleted.");
  }

  /** @param {string} message */
  function leave(message) {
    work.forget();
    toast(message);
    go("mixcards");
  }

  const maySave = may("PUT /v1/mixcards");
  const submit = action("Save", save, { kind: "primary" });
  const rows = Array.from(
    { length: 11 },
    (_, row) => /** @type {const} */ ([row, row ? `Row ${row}` : "No row of its own"]),
  );
  const controls = stack(
    maySave &&
      panel(
        "",
        stack(
          textField("Title", bind(mixcard, "title"), {
            required: true,
            maxlength: 120,
            hint: "Shoppers read it above the row.",
          }),
          selectField("On the home page", bind(mixcard, "homeRow"), rows),
        ),
      ),
    panel(
      { title: "The mix", lead: "Right favours a measure. Left counts against it." },
      h("div", "sliders", sliders(mixcard, changed)),
    ),
    panel(
      "Only these products",
      stack(
        pickOne("Category", categories, bind(mixcard, "category", changed)),
        pickOne("Brand", brands, bind(mixcard, "brand", changed)),
      ),
    ),
  );
  const form = editingForm(
    work.keep,
    back,
    heading(stored ? stored.title || slug : "New mixcard", ""),
    work.notice,
    h(
      "div",
      "columns narrow-first",
      controls,
      h(
        "div",
        "sticky",
        panel({ title: "Live top list", lead: "Products in stock, by the last 24 hours and 7 days." }, top.node),
      ),
    ),
    maySave && h("div", "actions save-bar", stored && action("Delete", remove, { kind: "danger" }), submit),
  );
  return form;
}
