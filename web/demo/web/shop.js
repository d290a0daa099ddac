// Starts whichever of the demo's pages this is, and the controls above it.

import { find, recall, remember, tag } from "./browser.js";
import { cartLines, saveCart, sellFrom, showCart, showCount } from "./cart.js";

const VISITOR = /(?:^|; )vitrine_visitor=([^;]+)/;

/** The tag takes whatever id its cookie holds, and without one makes its own. @param {string | null} visitorId */
function become(visitorId) {
  tag("signOut");
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
  if (visitorId) document.cookie = `vitrine_visitor=${visitorId}; path=/; samesite=lax`;
  saveCart([]);
  location.assign("/");
}

function offerShoppers() {
  const choice = /** @type {HTMLSelectElement} */ (find("#shopper"));
  const visitorId = () => VISITOR.exec(document.cookie)?.[1];
  const sample = [...choice.options].find((option) => option.value === visitorId());
  choice.value = sample?.value ?? "";
  choice.addEventListener("change", () => {
    if (!sample) remember("self", visitorId() ?? null);
    become(choice.value || recall("self"));
  });
  find("#forget").addEventListener("click", () => become(null));
}

/** The server reads the cookie too, for the prices on a product's page. A cart has the prices of one market. */
function offerMarkets() {
  const choice = /** @type {HTMLSelectElement} */ (find("#market"));
  choice.addEventListener("change", () => {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
    document.cookie = `demo_market=${choice.value}; path=/; samesite=lax`;
    saveCart([]);
    location.reload();
  });
}

function offerReasons() {
  const toggle = /** @type {HTMLInputElement} */ (find("#explain"));
  const apply = () => document.querySelector("vitrine-home")?.toggleAttribute("explain", toggle.checked);
  toggle.checked = recall("explain") ?? false;
  toggle.addEventListener("change", () => {
    remember("explain", toggle.checked);
    apply();
  });
  apply();
}

/** `/?layout=sale` shows a layout that was made in the console. */
function chooseLayout() {
  const layout = new URLSearchParams(location.search).get("layout");
  if (layout) document.querySelector("vitrine-home")?.setAttribute("layout", layout);
}

function showPage() {
  showCount();
  if (document.querySelector("#lines")) showCart();
  document.querySelector("vitrine-home")?.setAttribute("cart", cartLines().map((line) => line.productId).join());
}

offerShoppers();
offerMarkets();
offerReasons();
chooseLayout();
showPage();
if (document.querySelector("#product")) sellFrom(/** @type {HTMLFormElement} */ (find("#product")));
for (const link of document.querySelectorAll("a")) {
  if (link.closest("header nav") && link.href === location.href) link.ariaCurrent = "page";
}
document.querySelector("vitrine-collection")?.addEventListener("vitrine-load", (event) => {
  document.title = document.title.replace("Collection", () => /** @type {CustomEvent} */ (event).detail.title);
});
document.querySelector("#reload")?.addEventListener("click", () => location.reload());
// Another tab may change the cart.
addEventListener("storage", ({ key }) => key === "demo:cart" && showPage());
// The back button brings a page back as it was left.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  showPage();
  /** @type {{ refresh?(): void } | null} */ (document.querySelector("vitrine-home"))?.refresh?.();
});
