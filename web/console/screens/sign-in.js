import { key } from "../session.js";
import { h } from "../ui/element.js";
import { whileBusy } from "../ui/feedback.js";
import { field } from "../ui/fields.js";
import { brand, notice } from "../ui/parts.js";

/** @param {string} problem @param {() => Promise<void>} enter */
export function signIn(problem, enter) {
  const input = h("input", { type: "password", autocomplete: "current-password", required: true, pattern: "[ -~]+" });
  const submit = h("button", "button primary", "Sign in");
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(input.value.trim());
    whileBusy(submit, enter);
  };
  document.title = "Sign in · Vitrine";
  return h(
    "main",
    "sign-in",
    brand(),
    h(
      "form",
      { class: "panel stack", onsubmit },
      h("h1", {}, "Sign in to the console"),
      problem && notice("bad", problem),
      field("Key", input, "It is kept in this tab until you close it."),
      submit,
    ),
    h("p", "muted", "No key? An admin can issue you one with ", h("code", {}, "vitrine keys issue"), "."),
  );
}
