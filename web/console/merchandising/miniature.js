// A small copy of the page, as it would be with an edit.

import { call } from "../api.js";
import { freshId, sentence } from "../format.js";
import { session } from "../session.js";
import { wallClock, wallClockName } from "../time.js";
import { h } from "../ui/element.js";
import { picture } from "../ui/goods.js";
import { live } from "../ui/live.js";
import { empty, notice } from "../ui/parts.js";
import { check } from "./document.js";
import { withEdits } from "./items.js";
import { about, briefly, inWords } from "./problems.js";

/** @import { Card, Carousel, Merchandising, Preview } from "../types.js" */
/** @import { Edit, Kind } from "./items.js" */

/** @param {Carousel} carousel @param {string} id @param {boolean} hasCaptions */
function row({ title, kind, cards }, id, hasCaptions) {
  /** @param {Card} card */
  const cell = (card) => {
    const isOwn = card.explanation?.rules.includes(id);
    return h(
      "li",
      { class: isOwn && "marked", title: card.title },
      picture(card.product?.imageUrl ?? card.imageUrl),
      h(
        "span",
        { class: hasCaptions ? "caption" : "unseen", dir: "auto" },
        card.title,
        isOwn && " (placed by this rule)",
      ),
    );
  };
  return h(
    "div",
    kind === "CAROUSEL_KIND_BANNERS" ? "banner-row" : "",
    h("h3", { dir: "auto" }, title || "Banners"),
    h("ul", {}, cards.slice(0, 8).map(cell)),
  );
}

/** @param {string} id Of a pin. @param {Preview} preview */
const isLeftOut = (id, { rules, page }) =>
  rules.includes(id) && !page.carousels.some(({ cards }) => cards.some((card) => card.explanation?.rules.includes(id)));

/** @param {Kind<any>} kind @param {Merchandising} working @param {() => Edit} currentEdit @param {() => boolean} isComplete */
export function miniature(kind, working, currentEdit, isComplete) {
  return live(async () => {
    const edit = isComplete() ? currentEdit() : undefined;
    const draft = withEdits(working, edit ? [edit] : []);
    const { problems, warnings } = await check(draft);
    if (problems.length) return (await inWords(problems, draft)).map((problem) => notice("warn", problem));
    const scene = edit && kind.previewAt?.(edit.after, draft);
    const { localTime = "", market, layout, locale, firstRow, ...arm } = scene ?? {};
    const later = localTime > wallClock(new Date()) ? localTime : "";
    const sample = firstRow && { id: freshId("sample"), rows: [firstRow, {}, {}] };
    const shown = { ...draft, layouts: sample ? [...draft.layouts, sample] : draft.layouts };
    // A layout's editor shows that layout, and not one that a campaign puts in its place.
    if (kind.list === "layouts") shown.campaigns = draft.campaigns.map((campaign) => ({ ...campaign, layout: "" }));
    /** @type {Preview} */
    const preview = await call("POST /v1/home/preview", {
      shop: undefined,
      page: { shop: session.shop, layout: sample?.id ?? layout, locale, market },
      localTime: later,
      draft: shown,
      ...arm,
    });
    if (!preview.page.carousels.length) return empty("preview", "The page is empty", "It needs products in stock.");
    const own = about(warnings, edit?.after, draft).map((warning) => briefly(warning, draft));
    // The server's warnings are about today's page.
    if (later && !own.length && edit?.after?.action === "RULE_ACTION_PIN" && isLeftOut(edit.id, preview))
      own.push("This page leaves it out, since no row can take it, or it is sold out or hidden.");
    const isOff = edit && kind.list === "rules" && !preview.rules.includes(edit.id);
    const isWording = Boolean(kind.unedited);
    const noun = isWording ? "change" : kind.noun;
    return [
      h(
        "p",
        "muted",
        `A new shopper’s page${market ? ` in ${market}` : ""} ${later ? `on ${wallClockName(later)}` : "now"}, ${edit ? `with this ${noun}${sample ? " as its first row" : ""}` : `until this ${noun} is filled in`}.`,
      ),
      own.map((warning) => notice("warn", warning)),
      kind.list === "layouts" && preview.page.warnings.map((warning) => notice("warn", sentence(warning))),
      isOff &&
        notice(
          "info",
          edit.after?.lists?.length && !edit.after.lists.includes("home")
            ? "The rule is for other lists, so it changes nothing on this page."
            : "The rule is off for this shopper at this time. Save it to your draft to preview it for others.",
        ),
      h(
        "div",
        "miniature",
        preview.page.carousels.map((carousel) => row(carousel, edit?.id ?? "", isWording)),
      ),
    ];
  });
}
