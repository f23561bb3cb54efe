// The fields that belong together, with or without a form.

import { faceOf, isField } from "./controls.js";
import { asTag, attr, holds, is, isDialog, isNative, linked, nearest, parentOf, queryAll } from "./dom.js";
import { textBeside, withoutMark } from "./labels.js";
import { seen, textOf } from "./seen.js";
import { hasWords, tidy } from "./text.js";

/** Fields that a step has changed, and the names of the files that steps have handed over. */
export const touched = new WeakSet();
/** @type {Set<string>} */
export const handedOver = new Set();

/** @param {El} el @returns {El | null} */
export const formOf = (el) => el.form ?? nearest(el, "form");

/** @param {El} el */
export const submits = (el) =>
  is(el, "button,input") &&
  (el.type === "submit" || el.type === "image") &&
  Boolean(el.form ?? (attr(el, "type") && formOf(el)));

/** @param {Control} control */
export const typedInto = (control) =>
  isNative(control.el) && !/^(select|checkbox|radio|file|slider)$/.test(control.kind);

export const allFields = () => seen.controls.filter(isField);

/** @param {Control} control */
export const isSearchField = ({ el }) =>
  el.type === "search" || el.role === "searchbox" || nearest(el, "search,[role=search]") !== null;

/**
 * The fields that go with `el`: its form's, else those of the nearest part of the page that has some.
 * @param {El} el @returns {Scope}
 */
export function scopeOf(el) {
  const form = formOf(el);
  /** @param {El} outer */
  const within = (outer) => allFields().filter((control) => holds(outer, control.el) || control.el.form === outer);
  if (form) return { form, outer: form, fields: within(form) };
  const others = allFields().filter((control) => control.el === el || !isSearchField(control));
  const changed = others.filter((control) => touched.has(control.el));
  const sought = changed.length ? changed : others.filter((control) => !formOf(control.el));
  const [around, dialog] = [new Set(), nearest(el, isDialog)];
  for (const control of sought)
    for (let each = parentOf(control.el); each && !around.has(each); each = parentOf(each)) around.add(each);
  let outer = nearest(el, (each) => around.has(each) || each === dialog);
  // Take in the rest of what was filled, and for a field the button that goes with it.
  /** @param {El} each */
  const complete = (each) =>
    each === dialog ||
    (changed.every((control) => holds(each, control.el)) &&
      (!isNative(el) || each.querySelector("button,[type=button],[type=submit],[role=button]")));
  outer = outer && (nearest(outer, complete) ?? outer);
  // Another form's fields are not sent with this control, unless a script takes what was just put there.
  const fields = outer ? within(outer).filter((control) => touched.has(control.el) || !formOf(control.el)) : [];
  return {
    form: null,
    outer,
    fields: fields.some((control) => others.includes(control))
      ? fields.filter((control) => others.includes(control))
      : fields,
  };
}

/** @param {Control} control */
export function groupOf(control) {
  const { el, kind } = control;
  const group = nearest(el, "[role=radiogroup],fieldset,[role=group]");
  const name = attr(el, "name");
  const peers = seen.controls.filter((each) => each.kind === kind);
  const named = name ? peers.filter((each) => attr(each.el, "name") === name && each.el.form === el.form) : [];
  if (named.length > 1) return named;
  const outer = group ?? nearest(el, (each) => peers.some((other) => other !== control && holds(each, other.el)), 4);
  return outer ? peers.filter((each) => holds(outer, each.el)) : [control];
}

/** @param {Control} control */
export function questionOf(control) {
  const [first] = groupOf(control);
  const before = seen.tokens.slice(0, seen.tokens.indexOf(first));
  let at = before.length;
  while (at && before[at - 1].labels === first) at--;
  const group = nearest(first.el, "[role=radiogroup],fieldset");
  const titles = group ? linked(group, "aria-labelledby").map(textOf) : [];
  const said = [textBeside(at, -1)?.text, titles.join(" "), group?.ariaLabel, group?.querySelector("legend")?.textContent];
  return said.map((text) => withoutMark({}, tidy(text ?? ""))).find(hasWords) ?? control.name;
}

/** Pages renew these by themselves, so they may change while an approval waits. */
const TOKEN =
  /token|[cx]srf|nonce|captcha|turnstile|timestamp|viewstate|eventvalidation|^_*(ts|stamp|sig|signature|hash)$/i;
const OPAQUE = /^[\w+/=.:~-]{200,}$/;

/** @param {El | null} form @returns {[string, string][]} */
export const hiddenValues = (form) =>
  (form ? queryAll(form, "input[type=hidden][name]") : [])
    .map((el) => asTag(el, "input"))
    .filter((el) => el.value && !TOKEN.test(el.name) && !OPAQUE.test(el.value))
    .map((el) => [el.name, el.value]);

/** @param {Scope} scope */
export function filesOf({ outer, fields }) {
  if (!outer) return [];
  const chosen = [
    ...queryAll(outer, "input[type=file]"),
    ...fields.filter((control) => control.kind === "file").map(({ el }) => el),
  ];
  const shown = handedOver.size
    ? outer.textContent + [...outer.querySelectorAll("input")].map((el) => el.value).join(" ")
    : "";
  return [
    ...new Set([
      ...chosen.flatMap((el) => [...(el.files ?? [])].map((file) => file.name)),
      ...[...handedOver].filter((name) => shown.includes(name)),
    ]),
  ];
}

/** @type {El | null} */
export let lastFilled = null;

/** @param {El} el */
export function noteFilled(el) {
  touched.add(el);
  lastFilled = el;
}

/** @param {Control} control */
export function focusOn(control) {
  const el = faceOf(control);
  /** @type {El | null} */
  const inner = control.kind === "select" && control.face ? el.querySelector("input,[tabindex]") : null;
  const taker =
    inner ??
    nearest(
      control.el,
      (each) => (each.tabIndex ?? -1) >= 0 || each.isContentEditable || each.hasAttribute("tabindex"),
      4,
    );
  taker?.focus?.();
}
