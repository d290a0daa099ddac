import { key } from "../session.js";
import { leaveForProvider } from "../single-sign-on.js";
import { h } from "../ui/element.js";
import { action, whileBusy } from "../ui/feedback.js";
import { field } from "../ui/fields.js";
import { brand, notice } from "../ui/parts.js";

/** @param {string} problem @param {string | null} provider @param {() => Promise<void>} enter */
export function signIn(problem, provider, enter) {
  const input = h("input", { type: "password", autocomplete: "current-password", required: true, pattern: "[ -~]+" });
  const submit = h("button", provider ? "button" : "button primary", "Sign in");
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
      provider && action(`Continue with ${provider}`, leaveForProvider, { kind: "primary" }),
      field("Key", input, "It is kept in this tab until you close it."),
      submit,
    ),
    h("p", "muted", "No key? An admin can issue you one with ", h("code", {}, "vitrine keys issue"), "."),
  );
}
