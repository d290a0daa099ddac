// <vitrine-collection>: a collection card's products, a page at a time.

import { blankCards, cardElement, make, productCard } from "./cards.js";
import { inQuery } from "./settings.js";
import { View } from "./view.js";

/**
 * @import { BrowseCollectionResponse } from "../types/api.js"
 * @import { Locale } from "./locale.js"
 */

const USUAL_PAGE_SIZE = 24;

export class Collection extends View {
  static observedAttributes = ["card", "page-size", "filter", "locale", "preview"];

  get #pageSize() {
    return Math.min(Number(this.getAttribute("page-size")) || USUAL_PAGE_SIZE, 200);
  }

  /** A card's link brings the card, and the filter of the page that it was on. @param {string} name */
  option(name) {
    return this.getAttribute(name) ?? inQuery(name);
  }

  subject() {
    return super.subject() + this.option("card") + this.option("filter");
  }

  placeholders() {
    const head = make("div", "head", make("div", "heading"));
    return [make("section", "grid waiting", head, make("ul", "", ...blankCards(this.#pageSize)))];
  }

  /** @param {Locale} locale */
  async load(locale) {
    const card = this.option("card");
    const preview = this.hasAttribute("preview");
    const [list, progress] = [make("ul", "cards"), make("div", "note")];
    const more = make("button", "more", locale.label("more"));
    const problem = make("div", "problem");
    let pageToken = "";

    const addPage = async () => {
      const fields = { card, pageSize: this.#pageSize, pageToken, preview };
      /** @type {BrowseCollectionResponse} */
      const page = await this.askAsShopper("collection", locale, fields);
      const token = preview ? "" : page.attributionToken;
      for (const product of page.products) {
        const position = list.children.length + 1;
        list.append(cardElement(productCard(product), { locale, token, position, isFirst: position < 5 }));
      }
      progress.textContent = [list.children.length, page.productCount].map((count) => locale.number(count)).join(" / ");
      pageToken = page.nextPageToken;
      more.hidden = !pageToken;
      return page;
    };
    more.onclick = async () => {
      if (more.ariaDisabled) return;
      const place = list.children.length;
      more.ariaDisabled = "true";
      problem.textContent = "";
      await addPage().catch((error) => {
        problem.textContent = locale.label("failed");
        this.announce(error);
      });
      more.ariaDisabled = null;
      list.children[place]?.querySelector("a")?.focus({ preventScroll: true });
    };
    [list.role, progress.role, problem.role] = ["list", "status", "alert"];

    const reply = await addPage();
    const head = make("div", "head", this.headingOf(reply.title, 1), progress);
    return { reply, sections: reply.products.length ? [make("section", "grid", head, list, more, problem)] : [] };
  }
}
