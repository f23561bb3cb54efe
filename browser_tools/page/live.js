// All that live/ may call while a person works the page by hand. It runs among the page's own scripts.

import { asTag, elementAt, fire, focused } from "./dom.js";

/** @typedef {{name: string, type: string, parts: Blob[]}[]} Parcel */

/**
 * "select" or an input's type. Null for an element that takes no input.
 * @param {El} el
 */
function inputKind(el) {
  if (el.matches("select")) return "select";
  if (el.matches("input[type=color]")) return "color";
  if (!el.matches(":read-write")) return null;
  const { inputMode, type } = asTag(el, "input");
  const digits = ["numeric", "decimal"].includes(inputMode) && type !== "password";
  return digits ? "number" : el.matches("input") ? type : "text";
}

/**
 * Whether several may be chosen, and for each option on offer its place, label, group and whether it is chosen.
 * @param {HTMLSelectElement} list
 */
function choicesOf(list) {
  const offered = [...list.options].filter((each) => !each.matches(":disabled") && !each.closest("[hidden]"));
  const shown = offered.filter((each) => getComputedStyle(each).display !== "none");
  return [list.multiple, shown.map((each) => [each.index, each.label, each.closest("optgroup")?.label ?? "", each.selected])];
}

/**
 * False, with nothing changed, if an option is no longer where it was.
 * @param {HTMLSelectElement} list @param {[number, string][]} picked
 */
function pickOptions(list, picked) {
  if (!picked.every(([at, label]) => list.options[at]?.label.startsWith(label))) return false;
  const places = new Set(picked.map(([at]) => at));
  if (!list.multiple) list.selectedIndex = picked[0]?.[0] ?? -1;
  else for (const each of list.options) if (!each.matches(":disabled")) each.selected = places.has(each.index);
  fire(list, "input", "change");
  return true;
}

/** The focus stays, since the next field is found from here. @param {El} el */
function closePicker(el) {
  if (!hasFocus(el)) return;
  el.blur?.();
  el.focus?.({ preventScroll: true });
}

/**
 * The length of a field's text and how far the cursor is into it, of which one changes with each key that it takes.
 * Null where they do not tell.
 * @param {El} el
 */
function typingProgress(el) {
  const { type, value, selectionStart } = asTag(el, "input");
  const tells = hasFocus(el) && el.matches("input, textarea") && /^(text|textarea|password|tel|search|url|email)$/.test(type);
  return tells ? [value.length, [...value.slice(0, selectionStart ?? value.length)].length] : null;
}

/** @param {[number, number]} point */
const elementUnder = ([x, y]) => elementAt(x, y);

/** @param {El} frame @param {[number, number]} point */
function pointWithin(frame, [x, y]) {
  const { left, top } = frame.getBoundingClientRect();
  return [x - left - frame.clientLeft, y - top - frame.clientTop];
}

/** @param {El} el */
function focusIfMultiple(el) {
  const list = /** @type {El | null} */ (el.closest("select[multiple]:enabled"));
  list?.focus?.();
  return Boolean(list);
}

/** @param {Parcel} parcel @param {[string, string, string, boolean]} given */
function addToParcel(parcel, [name, type, base64, isFirst]) {
  if (isFirst) parcel.push({ name, type, parts: [] });
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  parcel[parcel.length - 1].parts.push(new Blob([bytes]));
}

/** @param {HTMLInputElement} field @param {Parcel} parcel */
function deliverParcel(field, parcel) {
  const transfer = new DataTransfer();
  for (const { name, type, parts } of parcel) transfer.items.add(new File(parts, name, { type }));
  field.files = transfer.files;
  fire(field, "input", "change");
}

/** @param {El} el */
const hasFocus = (el) => /** @type {Root} */ (el.getRootNode()).activeElement === el;

const nothingHasFocus = () => document.activeElement === document.body;

/** @param {El} el */
const dropFocus = (el) => el.blur?.();

export const live = {
  focused,
  inputKind,
  choicesOf,
  pickOptions,
  closePicker,
  typingProgress,
  elementUnder,
  pointWithin,
  focusIfMultiple,
  addToParcel,
  deliverParcel,
  hasFocus,
  nothingHasFocus,
  dropFocus,
};
