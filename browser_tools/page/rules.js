// What a field says it takes, for values that Gofer makes or spells itself.

import { passwords } from "./controls.js";
import { asTag, attr, linked, nearest, queryAll } from "./dom.js";
import { scopeOf, submits } from "./forms.js";
import { controlOf } from "./ids.js";
import { seen, textOf } from "./seen.js";
import { tidy } from "./text.js";

/**
 * The field, and for a password the one after it in which it is to be repeated.
 * @param {El} el
 */
function withRepeats(el) {
  const all = scopeOf(el).fields.map((control) => control.el);
  const later = passwords.has(el) ? all.slice(all.indexOf(el) + 1) : [];
  return [el, ...later.filter((each) => passwords.has(each) && each.autocomplete !== "current-password").slice(0, 1)];
}

/**
 * The button that sends the field's form, if there is no doubt which.
 * @param {El} el
 */
function senderOf(el) {
  const { form, outer } = scopeOf(el);
  const buttons = seen.controls.filter((each) => each.kind === "button" && outer?.contains(each.el));
  const sending = form ? buttons.filter((each) => submits(each.el)) : buttons;
  return sending.length === 1 ? sending[0] : null;
}

/** @param {number} id @returns {Reply.FieldRules} */
export function rulesOf(id) {
  const { el, name } = controlOf(id);
  const fields = withRepeats(el);
  const around = scopeOf(el).outer ?? nearest(el, (each) => Boolean(tidy(textOf(each))), 3);
  const sender = senderOf(el);
  return {
    shortest: Math.max(0, ...fields.map((each) => Number(attr(each, "minlength")) || 0)),
    longest: Math.min(...fields.map((each) => Number(attr(each, "maxlength")) || 1000)),
    pattern: attr(el, "pattern"),
    declared: attr(el, "passwordrules"),
    hint: [name, el.placeholder ?? "", attr(el, "title"), ...linked(el, "aria-describedby").map(textOf)].join("\n"),
    around: (around?.innerText ?? "").slice(0, 3000),
    options: queryAll(el, "option").map((option) => tidy(asTag(option, "option").label)),
    sender: sender && [sender.id, sender.name],
  };
}

/**
 * The place of the first value that fits the field's length and pattern, or -1. Nothing is put into the page.
 * @param {number} id @param {string[]} values
 */
export function firstFitting(id, values) {
  const fields = withRepeats(controlOf(id).el);
  const trial = document.createElement("input");
  /** @param {El} el @param {string} value */
  const fits = (el, value) => {
    Object.assign(trial, { pattern: attr(el, "pattern") || ".*", value });
    const [shortest, longest] = [Number(attr(el, "minlength")) || 0, Number(attr(el, "maxlength")) || Infinity];
    return !trial.validity.patternMismatch && value.length >= shortest && value.length <= longest;
  };
  return values.findIndex((value) => fields.every((el) => fits(el, value)));
}

/**
 * So that sending it is final, whatever the page calls the field.
 * @param {number} id
 */
export function markAsNewPassword(id) {
  const { el } = controlOf(id);
  el.setAttribute("autocomplete", "new-password");
  passwords.add(el);
}
