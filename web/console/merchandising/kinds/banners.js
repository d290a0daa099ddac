import { freshId } from "../../format.js";
import { fill, h } from "../../ui/element.js";
import { bind, textField } from "../../ui/fields.js";
import { picture } from "../../ui/goods.js";
import { notice, panel, stack, twoLines } from "../../ui/parts.js";
import { audienceInWords, audiencePanel } from "../audience.js";
import { always, startOf, stateOf, timingInWords, timingPanel } from "../timing.js";
import { translations } from "../translations.js";

/** @import { Banner, Merchandising } from "../../types.js" */
/** @import { Kind } from "../items.js" */

const ADDRESS = {
  pattern: "(https?://|/).*",
  title: "An address that starts with https://, or a path that starts with /",
  spellcheck: "false",
};

/** @param {Banner} banner @param {Merchandising} document */
const layoutWith = ({ id }, { layouts }) =>
  layouts.find(({ rows }) => rows.some(({ banners }) => banners.includes(id)));

/** @param {Banner} banner @param {Merchandising} document */
function form(banner, document) {
  const sample = h("div", "banner-sample");
  const draw = () => fill(sample, picture(banner.imageUrl), twoLines(banner.title || "Your banner", banner.text));
  draw();
  const content = stack(
    sample,
    textField("Title", bind(banner, "title"), { required: true, maxlength: 120, onchange: draw }),
    textField("Text", bind(banner, "text"), { maxlength: 500, onchange: draw }),
    textField("Link", bind(banner, "url"), { ...ADDRESS, required: true, placeholder: "/sale" }),
    textField("Picture’s address", bind(banner, "imageUrl"), { ...ADDRESS, placeholder: "https://", onchange: draw }),
    translations({ title: banner.titles, text: banner.texts }),
  );
  const advice =
    !layoutWith(banner, document) && notice("info", "Shoppers see a banner once a layout has it in a row of banners.");
  return [advice, panel("Content", content), audiencePanel(banner), timingPanel(banner, document)];
}

/** @type {Kind<Banner>} */
export const banners = {
  list: "banners",
  noun: "banner",
  lead: "Cards with a picture and a link, for a layout’s row of banners.",
  advice: "Announce a sale, a launch or free delivery, to everyone or to some shoppers.",
  blank: ({ campaign }) => ({
    timing: always(campaign),
    id: "",
    title: "",
    text: "",
    url: "",
    imageUrl: "",
    titles: {},
    texts: {},
  }),
  newId: ({ title }) => freshId(title),
  title: ({ title }) => title,
  facts: (banner, document) => [
    ["Text", banner.text],
    ["Link", banner.url],
    ["For", audienceInWords(banner.audience)],
    ["When", timingInWords(banner.timing, document)],
  ],
  state: (banner, document) => (layoutWith(banner, document) ? stateOf(banner.timing, document) : "In no layout"),
  form,
  previewAt: (banner, document) => ({
    localTime: startOf(banner.timing, document),
    firstRow: { banners: [banner.id] },
  }),
};
