// The frame around every screen: the menu, the shop switch and the draft's bar.

import { counted, words } from "./format.js";
import { forgetNames } from "./lookup.js";
import { draft, draftsOfAllShops } from "./merchandising/draft.js";
import { here, linkTo } from "./place.js";
import { GROUPS } from "./screens.js";
import { may, session } from "./session.js";
import { fill, h } from "./ui/element.js";
import { confirmed } from "./ui/feedback.js";
import { selectField } from "./ui/fields.js";
import { icon } from "./ui/icon.js";
import { brand, button, empty, heading, linkButton, panel, twoLines } from "./ui/parts.js";

/** @import { Screen } from "./screens.js" */

/** @param {Screen[]} screens */
const permitted = (screens) => screens.filter(({ route }) => may(route));

/** @param {string} current */
function menu(current) {
  return Object.entries(GROUPS).map(([title, screens]) => {
    const links = permitted(screens).flatMap(({ name, title, icon: picture }) =>
      picture ? h("a", { href: linkTo(name), "aria-current": name === current && "page" }, icon(picture), title) : [],
    );
    return (
      links.length > 0 &&
      h("div", { role: "group", "aria-label": title || "Home" }, title && h("small", {}, title), links)
    );
  });
}

function shopSwitch() {
  const { shops } = session.caller;
  const bound = {
    get: () => session.shop,
    set: (/** @type {string} */ shop) => location.assign(`#/${shop}/${here().screen}`),
  };
  return (
    shops.length > 1 &&
    selectField(
      "Shop",
      bound,
      shops.map(({ shop }) => [shop, shop]),
    )
  );
}

/** Leaves nothing of this person's work in the browser. */
async function signOut() {
  const edits = draftsOfAllShops.size();
  const loss = `You have ${counted(edits, "change")} that you have not published. Signing out discards your drafts.`;
  if (edits && !(await confirmed("Sign out?", loss, "Discard and sign out"))) return;
  draftsOfAllShops.discard();
  sessionStorage.clear();
  location.replace(location.pathname);
}

function account() {
  const { role, keyNeeded } = session.caller;
  const who = twoLines(words(role, "ROLE_"), keyNeeded ? `Shop: ${session.shop}` : "No key is set up yet");
  return h(
    "div",
    "account",
    who,
    keyNeeded && button("", signOut, { kind: "quiet", icon: "leave", label: "Sign out" }),
  );
}

function draftBar() {
  const edits = draft.edits().length;
  if (!edits || !may("PUT /v1/merchandising") || here().screen === "draft") return [];
  const links = [
    linkButton("Preview", linkTo("preview"), { kind: "small" }),
    linkButton("Review and publish", linkTo("draft"), { kind: "small" }),
  ];
  return h(
    "aside",
    { class: "draft-bar", "aria-label": "Draft" },
    `Your draft has ${counted(edits, "change")}.`,
    h("div", "actions", links),
  );
}

/** @param {string} title @param {string} advice */
const deadEnd = (title, advice) => [heading("Not available", ""), panel("", empty("search", title, advice))];

/** The address's shop, if the key has it. */
function wantedShop() {
  const shops = session.caller.shops.map(({ shop }) => shop);
  return [here().shop, session.shop].find((shop) => shops.includes(shop)) ?? shops[0];
}

/** Completes an address that names no shop or no screen. */
function settle() {
  const { shop, screen } = here();
  const [first] = permitted(Object.values(GROUPS).flat());
  if (!screen) history.replaceState(null, "", `#/${shop || session.shop}/${first.name}`);
  return here();
}

export function shell() {
  session.shop = wantedShop();
  const [bar, main] = [h("div"), h("main", { tabindex: -1 })];
  const drawer = h("div", { class: "drawer", id: "drawer" });
  const toggle = button("Menu", () => toggle.setAttribute("aria-expanded", String(toggle.ariaExpanded !== "true")), {
    icon: "menu",
  });
  toggle.setAttribute("aria-controls", drawer.id);

  function draw() {
    // Another shop gets a new page, so that no work under way can end up in the wrong one.
    if (wantedShop() !== session.shop) return location.reload();
    const place = settle();
    const screen = permitted(Object.values(GROUPS).flat()).find(({ name }) => name === place.screen);
    forgetNames();
    toggle.ariaExpanded = "false";
    document.title = `${screen?.title ?? "Not available"} · Vitrine`;
    fill(drawer, shopSwitch(), h("nav", { "aria-label": "Screens" }, menu(place.screen)), account());
    fill(bar, draftBar());
    if (place.shop !== session.shop)
      fill(main, deadEnd("There is no such shop", "It may have been deleted, or your key is for another."));
    else
      fill(
        main,
        screen
          ? screen.draw(place)
          : deadEnd("There is no such screen", "The address may be wrong, or the screen is not for your role."),
      );
    scrollTo(0, 0);
  }

  // Another tab's change to the draft comes as a storage event.
  for (const change of ["vitrine:draft", "storage"]) addEventListener(change, () => fill(bar, draftBar()));
  const skip = h(
    "button",
    { type: "button", class: "skip button", onclick: () => main.focus() },
    "Skip to the content",
  );
  return {
    node: h("div", "shell", h("header", "sidebar", skip, brand(), toggle, drawer), h("div", "work", bar, main)),
    draw,
  };
}
