// What a collector needs to know of this page: where it is, and whether it has changed or gone.

import { attempt } from "./settings.js";

const ITEM_TYPE = /(Product|ProductGroup|Article|Posting)\b/i;
/** These differ from shopper to shopper or from hour to hour, while the item stays the same. */
const RESTLESS = /review|rating|comment|interaction|validUntil|validFrom|shipping|isRelatedTo|isSimilarTo/i;
const TRACKING = /^(utm_|mc_|_)|clid$|^srsltid$/;
const METAS = ["og:title", "og:description", "og:image", "og:price", "og:availability", "product:", "article:"];
const PROPERTIES = ["price", "availability", "dateModified"];

/** @param {string} selector @param {ParentNode} within */
const select = (selector, within = document) => [...within.querySelectorAll(selector)];

/** @param {Element | null} element */
const said = (element) => element?.getAttribute("content") ?? element?.getAttribute("href") ?? element?.textContent;

/** The page's own product or article, in JSON-LD and in microdata or RDFa. The first is taken for it. */
function described() {
  const nodes = select('script[type="application/ld+json"]')
    .flatMap((block) => attempt(() => JSON.parse(block.textContent ?? "")))
    .flatMap((node) => node?.["@graph"] ?? node);
  const isItem = (/** @type {unknown} */ type) => ITEM_TYPE.test(`${type}`);
  return {
    node: nodes.find((node) => isItem(node?.["@type"])),
    scope: select("[itemtype],[typeof]").find((it) => isItem(it.getAttribute("itemtype") ?? it.getAttribute("typeof"))),
    isTyped: isItem(said(document.querySelector('meta[property="og:type"]'))),
  };
}

/** FNV-1a, of only what the page says about its item. */
function contentHash() {
  const { node, scope } = described();
  const metas = select(METAS.map((name) => `meta[property^="${name}"]`).join()).map(said);
  const properties = PROPERTIES.map((name) => said(scope?.querySelector(`[itemprop=${name}],[property$=${name}]`) ?? null));
  const heading = !node && !metas.length && said(document.querySelector("h1"));
  const text = JSON.stringify([node, metas, properties, heading], (key, value) => (RESTLESS.test(key) ? undefined : value));
  let hash = 0x811c9dc5;
  for (let place = 0; place < text.length; place++) hash = Math.imul(hash ^ text.charCodeAt(place), 0x1000193);
  return (hash >>> 0).toString(16);
}

const looksNotFound = () =>
  /\b(not found|sorry|404)\b/i.test(`${document.title} ${said(document.querySelector('meta[name="description"]'))}`);

export const isWorthReporting = () => looksNotFound() || Object.values(described()).some(Boolean);

/** An error page's canonical URL is not that of the page which has gone. @param {string} [itemId] */
export function pageReport(itemId) {
  const url = new URL(location.href);
  url.hash = "";
  for (const name of [...url.searchParams.keys()]) if (TRACKING.test(name)) url.searchParams.delete(name);
  const link = /** @type {HTMLLinkElement | null} */ (document.querySelector("link[rel=canonical]"));
  const gone = looksNotFound();
  return { itemId, url: (!gone && link?.href) || url.href, contentHash: contentHash(), looksNotFound: gone };
}
