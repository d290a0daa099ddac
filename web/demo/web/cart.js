// The cart, which lives in the browser.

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

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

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
  const { id: productId = "", title = "", picture = "", cents } = form.dataset;
  tag("view", { productId });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const choice = /** @type {HTMLInputElement | null} */ (form.querySelector(":checked"));
    const [variantId, size] = [choice?.value ?? productId, choice?.parentElement?.textContent ?? ""];
    const lines = cartLines();
    const held = lines.find((line) => line.variantId === variantId);
    if (held) held.quantity += 1;
    else lines.push({ productId, variantId, title, size, picture, cents: Number(cents), quantity: 1 });
    saveCart(lines);
    tag("addToCart", { productId, variantId });
    const link = Object.assign(document.createElement("a"), { href: "/cart", textContent: "View cart" });
    find("#added").replaceChildren("Added to your cart. ", link);
  });
}

export function showCart() {
  const lines = cartLines();
  const update = () => {
    saveCart(lines);
    const cents = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
    for (const total of document.querySelectorAll(".total")) total.textContent = dollars.format(cents / 100);
    find("#empty").hidden = lines.length > 0;
    find("#full").hidden = lines.length === 0;
  };
  find("#lines").replaceChildren(...lines.map((line) => lineView(line, lines, update)));
  find("vitrine-related").setAttribute("products", lines.map((line) => line.productId).join());
  find("#order").onclick = () => {
    tag("order", { orderId: `demo-${Date.now()}`, items: lines });
    saveCart([]);
    location.assign("/order");
  };
  update();
}

/** @param {Line} line @param {Line[]} lines @param {() => void} update */
function lineView(line, lines, update) {
  const template = /** @type {HTMLTemplateElement} */ (find("#line"));
  const view = document.importNode(find("li", template.content), true);
  const quantity = /** @type {HTMLInputElement} */ (find("input", view));
  const showPrice = () => find("b", view).replaceChildren(dollars.format((line.cents * line.quantity) / 100));
  find("img", view).setAttribute("src", line.picture);
  Object.assign(find("a", view), { href: `/products/${line.productId}`, textContent: line.title });
  find("p", view).textContent = line.size && `Size ${line.size}`;
  quantity.valueAsNumber = line.quantity;
  quantity.addEventListener("change", () => {
    if (quantity.value && quantity.validity.valid) line.quantity = quantity.valueAsNumber;
    quantity.valueAsNumber = line.quantity;
    showPrice();
    update();
  });
  find("button", view).addEventListener("click", () => {
    lines.splice(lines.indexOf(line), 1);
    view.remove();
    update();
  });
  showPrice();
  return view;
}
