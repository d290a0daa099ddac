import { messageOf } from "../api.js";
import { fill, h } from "./element.js";
import { button, empty } from "./parts.js";

/** @import { Content } from "./element.js" */

/**
 * A region that loads what it shows. What it last showed stays while it loads again, and only the
 * latest answer is drawn.
 * @param {() => Promise<Content>} draw
 */
export function live(draw) {
  const node = h("div", "live stack", h("div", { class: "skeleton", role: "img", "aria-label": "Loading" }));
  let [turn, timer] = [0, 0];

  /** @param {unknown} error */
  function failure(error) {
    const advice = empty("warning", "This could not be loaded", messageOf(error), button("Try again", reload));
    return h("div", { class: "failure", role: "alert" }, advice);
  }

  async function reload() {
    const own = ++turn;
    node.ariaBusy = "true";
    const content = await draw().catch(failure);
    if (own !== turn) return;
    const focused = node.querySelector(":focus")?.getAttribute("data-focus");
    fill(node, content).ariaBusy = null;
    if (focused) /** @type {HTMLElement?} */ (node.querySelector(`[data-focus="${focused}"]`))?.focus();
  }

  /** Waits for a pause in typing or dragging, and for the last answer. Does nothing once the screen has gone. */
  function reloadIn(milliseconds = 150) {
    clearTimeout(timer);
    timer = setTimeout(() => node.isConnected && (node.ariaBusy ? reloadIn(milliseconds) : reload()), milliseconds);
  }

  reload();
  return { node, reload, reloadIn };
}
