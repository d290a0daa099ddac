// The home page, a product's page and a collection's landing list.

/** @import {Product, Shopper} from "./api.js" */
import { browseCollection, composeHome, productAt, recordView, sampleShoppers } from "./api.js";
import { carouselSection, element, productCard, productSection } from "./cards.js";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [content, statusLine, switcher] = [byId("content"), byId("status"), byId("shoppers")];
const explain = /** @type {HTMLInputElement} */ (byId("explain"));
const onLanding = location.pathname.startsWith("/collections/");

const newVisitor = () => `guest-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
let visitorId = sessionStorage.getItem("visitorId") ?? newVisitor();
/** @type {HTMLElement[]} What stands above the carousels. */
let heading = [];
let latestRequest = 0;

/** @param {unknown} error */
function report(error) {
  statusLine.textContent = error instanceof Error ? error.message : String(error);
}

/** @param {string} [note] */
async function showHome(note = "") {
  if (onLanding) return;
  const request = ++latestRequest;
  const { carousels = [], degraded = [] } = await composeHome(visitorId, explain.checked);
  if (request !== latestRequest) return;
  const sections = carousels.map((carousel) => carouselSection(carousel, viewInPlace));
  if (!sections.length) sections.push(element("section", "", "The shop has nothing to sell yet."));
  content.replaceChildren(...heading, ...sections);
  statusLine.textContent = degraded.length ? `Composed without: ${degraded.join(", ")}` : note;
}

/** @param {Product} product */
async function view(product) {
  const { accepted } = await recordView(visitorId, product.id);
  await showHome(accepted ? `You viewed ${product.title}.` : "The server did not record the view.");
}

/** @type {import("./cards.js").OnView} */
function viewInPlace(product, click) {
  if (click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  view(product).catch(report);
}

async function showProduct() {
  const product = await productAt(location.pathname);
  heading = [productSection(product)];
  await view(product);
}

async function showLanding() {
  const cardId = new URLSearchParams(location.search).get("card") ?? "";
  const [title, grid, more] = [element("h1", ""), element("div", "grid"), element("button", "", "Show more")];
  let pageToken = "";
  async function addPage() {
    more.disabled = true;
    const page = await browseCollection(cardId, pageToken).finally(() => {
      more.disabled = false;
    });
    title.textContent = page.title;
    // These cards are plain links: the product's own page records the view.
    grid.append(...(page.products ?? []).map((product) => productCard(product, () => {})));
    pageToken = page.nextPageToken ?? "";
    more.hidden = !pageToken;
  }
  more.addEventListener("click", () => addPage().catch(report));
  await addPage();
  content.replaceChildren(element("section", "", title, grid, more));
}

/** @param {Shopper[]} samples */
function showSwitcher(samples) {
  sessionStorage.setItem("visitorId", visitorId);
  const current = samples.find((sample) => sample.visitorId === visitorId);
  const buttons = [undefined, ...samples].map((sample) => {
    const button = element("button", "", sample?.description ?? "New visitor");
    button.ariaPressed = String(sample === current);
    button.addEventListener("click", () => {
      visitorId = sample?.visitorId ?? newVisitor();
      sessionStorage.setItem("visitorId", visitorId);
      for (const other of buttons) other.ariaPressed = String(other === button);
      showHome().catch(report);
    });
    return button;
  });
  switcher.replaceChildren(...buttons);
}

function showPage() {
  if (onLanding) return showLanding();
  if (location.pathname.startsWith("/products/")) return showProduct();
  return showHome("Click a product, and the page is composed again.");
}

explain.addEventListener("change", () => showHome().catch(report));
sampleShoppers().then(showSwitcher).catch(report);
showPage().catch(report);
