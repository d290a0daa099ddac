// The cart, which lives in the browser. Tabs share it, so each change starts from what is stored at that moment.

import { find, recall, remember, tag } from "./browser.js";

/**
 * @typedef {object} Line
 * @property {string} productId
 * @property {string} variantId
 * @property {string} title
 * @property {string} size
 * @property {string} picture
 * @property {number} cents
 * @property {number} quantity
 */

const money = new Intl.NumberFormat("en-US", { style: "currency", currency: document.documentElement.dataset.currency });

/** @returns {Line[]} */
export const cartLines = () => recall("cart") ?? [];

export function showCount() {
  find("#count").textContent = String(cartLines().reduce((count, line) => count + line.quantity, 0));
}

/** @param {Line[]} lines */
export function saveCart(lines) {
  remember("cart", lines);
  showCount();
}

/** @param {HTMLFormElement} form */
export function sellFrom(form) {
  const { id: productId = "", title = "", picture = "" } = form.dataset;
  const chosenSize = () => /** @type {HTMLInputElement | null} */ (form.querySelector(":checked"));
  tag("view", { productId });
  form.addEventListener("change", () => {
    const { price = "", regular = "" } = chosenSize()?.dataset ?? {};
    find(".price b", form).textContent = price;
    find(".price s", form).textContent = regular;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const choice = chosenSize();
    const variantId = choice?.value ?? productId;
    const size = choice?.parentElement?.textContent ?? "";
    const cents = Number((choice ?? form).dataset.cents);
    const lines = cartLines();
    const held = lines.find((line) => line.variantId === variantId);
    if (held) Object.assign(held, { cents, quantity: held.quantity + 1 });
    else lines.push({ productId, variantId, title, size, picture, cents, quantity: 1 });
    saveCart(lines);
    tag("addToCart", { productId, variantId });
    const link = Object.assign(document.createElement("a"), { href: "/cart", textContent: "View cart" });
    find("#added").replaceChildren("Added to your cart. ", link);
  });
}

export function showCart() {
  const lines = cartLines();
  find("#lines").replaceChildren(...lines.map(lineView));
  find("vitrine-related").setAttribute("products", lines.map((line) => line.productId).join());
  find("#order").onclick = placeOrder;
  showTotals();
}

function showTotals() {
  const lines = cartLines();
  const cents = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
  for (const total of document.querySelectorAll(".total")) total.textContent = money.format(cents / 100);
  find("#empty").hidden = lines.length > 0;
  find("#full").hidden = lines.length === 0;
}

/** An order empties the cart, so a second click finds nothing to order. */
function placeOrder() {
  const items = cartLines();
  if (!items.length) return;
  saveCart([]);
  tag("order", { orderId: `demo-${Date.now()}`, items });
  location.assign("/order");
}

/** @param {string} variantId @param {number} quantity With 0, the line is removed. */
function setQuantity(variantId, quantity) {
  const lines = cartLines().map((line) => (line.variantId === variantId ? { ...line, quantity } : line));
  saveCart(lines.filter((line) => line.quantity > 0));
  showTotals();
}

/** @param {Line} line */
function lineView(line) {
  const template = /** @type {HTMLTemplateElement} */ (find("#line"));
  const view = document.importNode(find("li", template.content), true);
  const quantity = /** @type {HTMLInputElement} */ (find("input", view));
  const showPrice = () => find("b", view).replaceChildren(money.format((line.cents * line.quantity) / 100));
  find("img", view).setAttribute("src", line.picture);
  Object.assign(find("a", view), { href: `/products/${encodeURIComponent(line.productId)}`, textContent: line.title });
  find("p", view).textContent = line.size && `Size ${line.size}`;
  quantity.valueAsNumber = line.quantity;
  quantity.addEventListener("change", () => {
    if (quantity.value && quantity.validity.valid) line.quantity = quantity.valueAsNumber;
    quantity.valueAsNumber = line.quantity;
    showPrice();
    setQuantity(line.variantId, line.quantity);
  });
  find("button", view).addEventListener("click", () => {
    view.remove();
    setQuantity(line.variantId, 0);
  });
  showPrice();
  return view;
}
