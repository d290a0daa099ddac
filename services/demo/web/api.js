// Calls to the server. Protobuf's JSON may leave out a field that is empty or zero.

/**
 * @typedef {object} Product
 * @property {string} id
 * @property {string} title
 * @property {string} [url]
 * @property {string} [imageUrl]
 * @property {string} [brand]
 * @property {string} [price] In minor units.
 * @property {string} [regularPrice]
 * @property {string} [currency]
 *
 * @typedef {object} Card
 * @property {string} kind
 * @property {string} title
 * @property {string} [url]
 * @property {number} [productCount]
 * @property {Product} [product]
 * @property {{reason?: string}} [explanation]
 *
 * @typedef {{title: string, cards?: Card[]}} Carousel
 * @typedef {{title: string, products?: Product[], nextPageToken?: string}} Landing
 * @typedef {{visitorId: string, description: string}} Shopper
 */

/**
 * @param {string} path
 * @param {object} [body] Makes the call a POST.
 */
async function call(path, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`The server answered ${response.status}. ${await response.text()}`);
  return response.json();
}

/** @type {(visitorId: string, explain: boolean) => Promise<{carousels?: Carousel[], degraded?: string[]}>} */
export const composeHome = (visitorId, explain) => call("/v1/home", { visitorId, explain });

/** @type {(card: string, pageToken: string) => Promise<Landing>} */
export const browseCollection = (card, pageToken) =>
  call(`/v1/collection?${new URLSearchParams({ card, pageToken })}`);

/** @type {(visitorId: string, productId: string) => Promise<{accepted?: number}>} */
export const recordView = (visitorId, productId) =>
  call("/v1/events", { events: [{ visitorId, type: "EVENT_TYPE_VIEW", items: [{ productId }] }] });

/** @type {() => Promise<Shopper[]>} */
export const sampleShoppers = () => call("/demo/shoppers");

/** @type {(path: string) => Promise<Product>} */
export const productAt = (path) => call(`/demo${path}`);
