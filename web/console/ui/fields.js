// Form controls, each bound to one value. Every change sends an `input` event up to the form.

import { timeZone } from "../session.js";
import { fromWallClock, wallClock } from "../time.js";
import { fill, h, setStyle, uniqueId } from "./element.js";

/** @import { Attribute, Content } from "./element.js" */
/** @template T @typedef {{ get: () => T, set: (value: T) => void }} Bound */
/** @typedef {{ hint?: string } & Record<string, Attribute>} Extras */

/**
 * @template {object} Model
 * @template {keyof Model} Name
 * @param {Model} model @param {Name} name @param {() => void} [changed]
 * @returns {Bound<Model[Name]>}
 */
export function bind(model, name, changed) {
  return {
    get: () => model[name],
    set(value) {
      model[name] = value;
      changed?.();
    },
  };
}

/** For a change that no native control has made. @param {Element} source */
export const announceChange = (source) => source.dispatchEvent(new Event("input", { bubbles: true }));

/** @param {string} label @param {HTMLElement} control @param {string} [hint] @param {Content} [shown] */
export function field(label, control, hint, shown = control) {
  const id = uniqueId();
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h("div", "field", h("label", { for: id }, label), shown, hint && h("small", { id: `${id}-hint` }, hint));
}

/** @param {string} label @param {Bound<string>} bound @param {Extras} [extras] */
export function textField(label, bound, { hint, ...attributes } = {}) {
  const oninput = () => bound.set(input.value);
  /** @type {HTMLInputElement} */
  const input = h("input", {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    value: bound.get(),
    oninput,
    ...attributes,
  });
  return field(label, input, hint);
}

/** An empty field is 0. @param {string} label @param {Bound<number>} bound @param {Extras} [extras] */
export function numberField(label, bound, extras) {
  /** @type {Bound<string>} */
  const asText = { get: () => String(bound.get() || ""), set: (text) => bound.set(Number(text)) };
  return textField(label, asText, { type: "number", ...extras });
}

/** @param {string} label @param {Bound<string | undefined>} bound In RFC 3339. @param {Extras} [extras] */
export function timeField(label, bound, extras) {
  const time = bound.get();
  /** @type {Bound<string>} */
  const asShown = {
    get: () => (time ? wallClock(new Date(time)) : ""),
    set: (shown) => bound.set(shown ? fromWallClock(shown) : undefined),
  };
  return textField(label, asShown, {
    type: "datetime-local",
    max: "9999-01-01T00:00",
    hint: `In ${timeZone()}.`,
    ...extras,
  });
}

/**
 * @template {string | number} Value
 * @param {string} label @param {Bound<Value>} bound @param {(readonly [Value, string])[]} options @param {Extras} [extras]
 */
export function selectField(label, bound, options, { hint, ...attributes } = {}) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === bound.get() }, text));
  /** @type {HTMLSelectElement} */
  const select = h("select", { oninput: () => bound.set(options[select.selectedIndex][0]), ...attributes }, items);
  return field(label, select, hint);
}

/** @param {string} label @param {Bound<boolean>} bound @param {string} [hint] */
export function checkField(label, bound, hint) {
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "checkbox", checked: bound.get(), oninput: () => bound.set(input.checked) });
  return h("label", "check", input, h("span", {}, h("bdi", {}, label), hint && h("small", {}, hint)));
}

/** The values stay in the order in which they were ticked. @param {string} label @param {Bound<string[]>} bound @param {(readonly [string, string])[]} options */
export function checkList(label, bound, options) {
  const boxes = options.map(([value, text]) => {
    const set = (/** @type {boolean} */ isOn) =>
      bound.set([...bound.get().filter((other) => other !== value), ...(isOn ? [value] : [])]);
    return checkField(text, { get: () => bound.get().includes(value), set });
  });
  return h("fieldset", "field", h("legend", {}, label), boxes);
}

/**
 * Radio buttons side by side. Those with a hint are drawn as cards.
 * @template {string | number} Value
 * @param {string} label @param {Bound<Value>} bound @param {(readonly [Value, string, string?])[]} options
 */
export function choiceField(label, bound, options) {
  const name = uniqueId();
  const items = options.map(([value, text, hint]) => {
    const input = h("input", { type: "radio", name, checked: value === bound.get(), oninput: () => bound.set(value) });
    return h("label", {}, input, h("span", {}, text), hint && h("small", {}, hint));
  });
  return h("fieldset", "field", h("legend", {}, label), h("div", options[0][2] ? "option-cards" : "segments", items));
}

/**
 * @param {string} label @param {Bound<number>} bound
 * @param {{ min: number, max: number, step: number, show: (value: number) => string, hint?: string }} scale
 */
export function sliderField(label, bound, { min, max, step, show, hint }) {
  const [value, output] = [bound.get(), h("span", { class: "slider-value", "aria-hidden": "true" })];
  // A value that was set through the API may lie beyond the usual scale.
  const input = h("input", { type: "range", min: Math.min(min, value), max: Math.max(max, value), step, value });
  const tell = () => {
    input.ariaValueText = show(bound.get());
    fill(output, input.ariaValueText);
    // The track is coloured from 0, or from its start, to the thumb.
    const [low, high] = [Number(input.min), Number(input.max)];
    const ends = [Math.max(low, 0), input.valueAsNumber]
      .sort((a, b) => a - b)
      .map((end) => `${(100 * (end - low)) / (high - low)}%`);
    setStyle(input, { "--from": ends[0], "--to": ends[1] });
  };
  input.addEventListener("input", () => {
    bound.set(input.valueAsNumber);
    tell();
  });
  tell();
  const node = field(label, input, hint, [output, input]);
  node.classList.add("slider");
  return node;
}

/** @param {...Content} fields */
export const fieldRow = (...fields) => h("div", "field-row", ...fields);

/** A part of a form that is drawn again when a choice changes what it should ask. @param {() => Content} draw */
export function varying(draw) {
  const node = h("div", "stack varying", draw());
  return { node, redraw: () => void fill(node, draw()) };
}

/** A form that Enter does not send, since what it saves reaches shoppers. @param {() => void} oninput @param {...Content} content */
export function editingForm(oninput, ...content) {
  return h(
    "form",
    { class: "stack", oninput, onsubmit: (/** @type {Event} */ event) => event.preventDefault() },
    content,
  );
}
