import { svg } from "./element.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";

const PATHS = {
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  preview: "M2 12q4-7 10-7t10 7q-4 7-10 7T2 12M12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6",
  shopper: "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8M5 21q0-6 7-6t7 6",
  audience: "M9 5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M3 20q0-5 6-5t6 5M16 5a3.5 3.5 0 0 1 0 7M18 15q3 1 3 5",
  cards: "M4 8h13v12H4zM8 4h13v12",
  engagement: "M4 4v16h16M8 15l4-5 3 3 5-7",
  mixcards: "M4 6h16M4 12h16M4 18h16M9 4v4M16 10v4M7 16v4",
  rules: "M9 3h6M10 3v6l-4 5h12l-4-5V3M12 14v7",
  layouts: "M4 4h16v16H4zM4 10h16M4 15h16M10 10v10",
  banners: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 4M16 9h.1",
  campaigns: "M4 6h16v14H4zM4 11h16M8 3v5M16 3v5",
  collections: "M3 4h8l10 10-7 7L3 11zM7.5 8.5h.1",
  pairings: "M9 7a5 5 0 1 0 0 10a5 5 0 0 0 0-10M15 7a5 5 0 1 0 0 10a5 5 0 0 0 0-10",
  experiments: "M9 3h6M10 3v6L4 20h16L14 9V3M7 15h10",
  facets: "M4 5h16l-6 8v6l-4 2v-8z",
  titles: "M5 8V5h14v3M12 5v14M9 19h6",
  feeds: "M12 16V4M7 9l5-5 5 5M4 15v5h16v-5",
  history: `${RING}M12 7v5l3 2`,
  download: "M12 4v12M7 11l5 5 5-5M4 20h16",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  back: "M14 6l-6 6 6 6",
  hide: "M2 12q4-7 10-7t10 7q-4 7-10 7T2 12M4 20L20 4",
  menu: "M4 7h16M4 12h16M4 17h16",
  info: `${RING}M12 11v5M12 8h.1`,
  warning: "M12 4l10 16H2zM12 10v4M12 17h.1",
  leave: "M10 4H4v16h6M9 12h12M17 8l4 4-4 4",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
