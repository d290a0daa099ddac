import { linkTo } from "../place.js";
import { may } from "../session.js";
import { h } from "../ui/element.js";
import { linkButton } from "../ui/parts.js";
import { ACTIONS } from "./kinds/rules.js";

/** Starts a rule of each action. @param {Record<string, string | number>} about What the rule's form begins with. */
export function ruleLinks(about) {
  const links = Object.entries(ACTIONS).map(([action, { verb, icon }]) =>
    linkButton(verb, linkTo("rules/+new", { ...about, action }), { icon }),
  );
  return may("PUT /v1/merchandising") && h("div", "actions", links);
}
