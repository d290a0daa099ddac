import { linkTo } from "../../place.js";
import { may } from "../../session.js";
import { live } from "../../ui/live.js";
import { heading, tabs } from "../../ui/parts.js";
import { collected } from "./collected.js";
import { collectorEditor } from "./collector-editor.js";
import { feedEditor } from "./feed-editor.js";
import { runs } from "./runs.js";
import { sources } from "./sources.js";
import { upload } from "./upload.js";
import { webhooks } from "./webhooks.js";

/** @import { Place } from "../../place.js" */
/** @import { Content } from "../../ui/element.js" */

/** @type {{ name: string, title: string, route: string, draw: (query: Record<string, string>) => Content }[]} */
const TABS = [
  {
    name: "runs",
    title: "Feeds and runs",
    route: "GET /v1/feeds/runs",
    draw: () => live(() => Promise.all([webhooks(), sources(), runs()])).node,
  },
  { name: "upload", title: "Upload", route: "POST /v1/feeds/upload", draw: (query) => live(() => upload(query)).node },
  { name: "collected", title: "Collected items", route: "GET /v1/collectors", draw: () => live(collected).node },
];

const EDITORS = [
  { name: "feed", route: "PUT /v1/feeds", draw: feedEditor },
  { name: "collector", route: "PUT /v1/collectors", draw: collectorEditor },
];

/** @param {Place} place */
export function feeds({ item, query }) {
  const editor = EDITORS.find(({ name, route }) => name === item && may(route));
  if (editor) return live(() => editor.draw(query)).node;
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
