// All that live/gestures.py may call while a person works the page by hand. It runs among the page's own scripts.

import { asTag, focused } from "./dom.js";

/** @param {El} el */
const isSelect = (el) => el.matches("select");

/**
 * Null for an element that takes no input. Never the field's value.
 * @param {El} el @returns {Reply.InputKind | null}
 */
function inputKind(el) {
  if (isSelect(el)) {
    const options = [...asTag(el, "select").options].filter((option) => !option.disabled);
    return { kind: "select", options: options.map((option) => option.label) };
  }
  if (!el.matches(":read-write")) return null;
  const { inputMode, type } = asTag(el, "input");
  const digits = ["numeric", "decimal"].includes(inputMode) && type !== "password";
  return { kind: digits ? "number" : el.matches("input") ? type : "text", options: [] };
}

/** @param {El} el */
const hasFocus = (el) => /** @type {Root} */ (el.getRootNode()).activeElement === el;

const nothingHasFocus = () => document.activeElement === document.body;

/** @param {El} el */
const dropFocus = (el) => el.blur?.();

const isFirstPage = () => history.length < 2 || navigation.canGoBack === false;

export const live = {
  focused,
  isSelect,
  inputKind,
  hasFocus,
  nothingHasFocus,
  dropFocus,
  isFirstPage,
};
