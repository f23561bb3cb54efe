// The names that a person would use for controls, from what the controls themselves show.

import { nameFromCode } from "./codes.js";
import { colourName } from "./colours.js";
import { attr, childrenOf, isElement, isNative, isTag, isText, linked } from "./dom.js";
import { textOf } from "./seen.js";
import { hasWords, keyOf, tidy } from "./text.js";

/**
 * All text within `el`, in sight or not. Past a label's length it is not a label.
 * @param {El} el
 */
export function unseenTextOf(el) {
  /** @param {Node} node @returns {string} */
  const gather = (node) => {
    if (isText(node)) return node.data;
    if (!isElement(node) || isNative(node) || /^(script|style|desc)$/.test(node.localName)) return "";
    // Two elements with nothing between them are a name and its hint or shortcut.
    /** @param {Node} child */
    const part = (child) => (child.previousSibling && isElement(child.previousSibling) && isElement(child) ? " " : "");
    return node.alt || childrenOf(node).reduce((text, child) => text + part(child) + gather(child), "");
  };
  const text = tidy(gather(el));
  return text.length <= 80 ? text : "";
}

/** @param {Control} control @param {string} visible @param {string} spoken @param {string[]} others */
export function setNames(control, visible, spoken, others) {
  /** @param {string} long @param {string} short */
  const covers = (long, short) => keyOf(long).includes(keyOf(short));
  const names = [visible, spoken, ...others].filter(Boolean);
  control.name =
    spoken && (!hasWords(visible) || covers(spoken, visible)) ? spoken : (names.find(hasWords) ?? names[0] ?? "");
  if (spoken && !covers(control.name, spoken)) control.also = spoken;
  control.aliases = names;
}

/**
 * The name that a screen reader would give `el`.
 * @param {El} el
 */
export function spokenName(el) {
  const sources = el.hasAttribute("aria-labelledby") ? linked(el, "aria-labelledby").filter((each) => each !== el) : [];
  return tidy(sources.map((each) => tidy(textOf(each)) || unseenTextOf(each)).join(" ") || attr(el, "aria-label"));
}

/**
 * The words that would show under the pointer. They are often given to a wrapper, or kept for a script to show.
 * @param {El} el
 */
export function tooltipOf(el) {
  const wrapper =
    el.parentElement?.childElementCount === 1 && !el.parentElement.textContent.trim() ? [el.parentElement] : [];
  const given = [el, ...wrapper].flatMap((each) => [...each.attributes]);
  return tidy(
    given.find(
      ({ name, value }) =>
        /^(data-.*)?(title|[\w-]*tooltip|tip)(-content)?$/.test(name) && /^[^<]{2,80}$/.test(value) && value !== "true",
    )?.value ?? "",
  );
}

/**
 * A component that wraps one control is given that control's name.
 * @param {El} el
 */
export function nameOfHost(el) {
  const root = el.getRootNode();
  if (!(root instanceof ShadowRoot) || root.querySelectorAll("button,a,input,select,textarea").length > 1) return "";
  return tidy(attr(root.host, "aria-label") || attr(root.host, "label") || tooltipOf(root.host)).slice(0, 80);
}

/**
 * Names a control that is named by what it shows.
 * @param {Control} control
 */
export function namePressed(control) {
  const { el } = control;
  const caption = isTag(el, "input")
    ? el.alt || el.value || { submit: "Submit", reset: "Reset" }[el.type] || ""
    : control.caption;
  const visible = tidy(caption ?? "");
  const title = tidy(attr(el, "title")) || (hasWords(visible) ? "" : tooltipOf(el) || nameOfHost(el));
  if (control.kind === "shape") return nameShape(control, visible);
  if (hasWords(visible)) return setNames(control, visible, spokenName(el), [title]);
  const inner = el.querySelector("[alt]:not([alt='']),[title],[aria-label]");
  const pictured = tidy(
    attr(el, "alt") || (inner ? attr(inner, "alt") || attr(inner, "aria-label") || attr(inner, "title") : ""),
  );
  const unseen = control.kind !== "item" || el.role || el.localName === "a" ? unseenTextOf(el) : "";
  setNames(control, visible, spokenName(el), control.ligature ? [title, unseen] : [unseen, title, pictured]);
  if (hasWords(control.name)) return;
  const coded = nameFromCode(el);
  const colour = control.kind === "link" || visible ? "" : colourName(getComputedStyle(el).backgroundColor);
  Object.assign(control, { coded: !visible, nameless: !visible && !coded });
  control.placed =
    control.kind === "item" && !visible && (!coded || Math.min(el.offsetWidth ?? 0, el.offsetHeight ?? 0) > 60);
  control.name = /^[ -~×‹›«»←→]+$/.test(visible) ? visible : coded || visible || colour;
  if (control.kind === "item" && colour && control.name !== colour) control.also = colour;
  control.aliases.push(coded, coded && attr(el, "id"), control.name, control.kind === "item" ? colour : "");
}

/** @param {Control} control @param {string} text */
function nameShape(control, text) {
  const { el } = control;
  const { fill, stroke } = getComputedStyle(el);
  const [inside, outline] = [fill, stroke].map((paint) =>
    /^(svg|canvas)$/.test(el.localName) || /^(none|url|context)/.test(paint) ? "" : colourName(paint),
  );
  const form =
    el.points?.length === 3 && el.localName === "polygon"
      ? "triangle"
      : el.localName === "svg"
        ? "drawing"
        : el.localName;
  const paint = form === "line" ? outline : inside || (outline && `${outline} outline`);
  const title = spokenName(el) || tidy(el.querySelector(":scope > title")?.textContent ?? "");
  control.name = tidy(`${paint} ${form} ${text || title}`);
  control.aliases = [control.name, text, title, attr(el, "id")];
}
