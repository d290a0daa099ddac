// <vitrine-listing>: measures cards that the shop draws itself.

import { track } from "./tracking.js";

export class Listing extends HTMLElement {
  #changes = new MutationObserver(() => this.#scan());

  connectedCallback() {
    const attributeFilter = ["token", "start", "data-product-id", "data-card-id"];
    this.#changes.observe(this, { subtree: true, childList: true, attributeFilter });
    this.#scan();
  }

  disconnectedCallback() {
    this.#changes.disconnect();
  }

  /** Themes repeat a product's id on the buttons inside its card. */
  #scan() {
    const selector = "[data-product-id],[data-card-id]";
    let position = Number(this.getAttribute("start")) || 1;
    for (const card of this.querySelectorAll(selector)) {
      if (this.contains(card.parentElement?.closest(selector) ?? null)) continue;
      const { productId, cardId } = /** @type {HTMLElement} */ (card).dataset;
      track(card, this.getAttribute("token"), { productId, cardId, position: position++ });
    }
  }
}
