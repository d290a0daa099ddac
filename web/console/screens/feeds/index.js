import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { live } from "../../ui/live.js";
import { heading, tabs } from "../../ui/parts.js";
import { collected } from "./collected.js";
import { runs } from "./runs.js";
import { sources } from "./sources.js";
import { upload } from "./upload.js";

/** @import { Place } from "../../place.js" */
/** @import { Content } from "../../ui/element.js" */

/** @type {{ name: string, title: string, route: string, draw: (query: Record<string, string>) => Content }[]} */
const TABS = [
  {
    name: "runs",
    title: "Feeds and runs",
    route: "GET /v1/feeds/runs",
    draw: () => live(() => Promise.all([sources(), runs()])).node,
  },
  { name: "upload", title: "Upload", route: "POST /v1/feeds/upload", draw: upload },
  { name: "collected", title: "Collected items", route: "GET /v1/collectors", draw: () => live(collected).node },
];

/** @param {Place} place */
export function feeds({ item, query }) {
  const permitted = TABS.filter(({ route }) => may(route));
  const current = permitted.find(({ name }) => name === item) ?? permitted[0];
  return [
    heading("Feeds", "How products, stock and orders reach Vitrine."),
    tabs(
      "Feeds",
      permitted.map(({ name, title }) => [title, linkTo(`feeds/${name}`), name === current.name]),
    ),
    current.draw(query),
  ];
}
