// Whether the fields that were just set have kept their values. A page may put the old one back a moment later.

import { askProbe } from "./changes.js";
import { isChecked, isSecret, TOGGLES, valueOf } from "./controls.js";
import { attr, holds, is, nearest, parentOf } from "./dom.js";
import { groupOf } from "./forms.js";
import { seen } from "./seen.js";
import { keyOf } from "./text.js";
import { walk } from "./walk.js";

/** @type {{control: Control, before: string, after: string, words: string[]}[]} */
let settings = [];

/** @param {Control} control */
const stateOf = (control) => (TOGGLES.has(control.kind) ? String(isChecked(control.el)) : valueOf(control));

/**
 * Tells a field from one that took its place, as the next question of a survey does.
 * @param {El} el
 */
function textAround(el) {
  let outer = el;
  for (let levels = 0; levels < 4 && outer !== document.body; levels++) outer = parentOf(outer) ?? outer;
  return outer.textContent;
}

/** @param {Control} control */
export const wordsAround = (control) => textAround(control.el).slice(0, 3000).split(/\s+/);

/**
 * Call when a field has been, or is about to be, set from `before` to `after`.
 * @param {Control} control @param {string} before @param {string} after
 */
export function noteSetting(control, before, after, words = wordsAround(control)) {
  /** @param {Control} other */
  const isReplaced = (other) => other.el === control.el || (other.kind === "radio" && control.kind === "radio" && attr(other.el, "name") === attr(control.el, "name"));
  settings = settings.filter((each) => !isReplaced(each.control));
  if (before !== after && !isSecret(control.el)) settings.push({ control, before, after, words });
}

// After a button or Enter, a form may rightly be emptied.
for (const type of ["click", "keydown"])
  addEventListener(
    type,
    (event) => {
      const el = /** @type {El} */ (event.composedPath()[0]);
      const ends = event instanceof KeyboardEvent ? event.key === "Enter" : el instanceof Element && nearest(el, "a,button,[role=button],[type=submit],[type=button],[type=reset]", 4);
      if (ends) settings = settings.filter(({ control }) => type === "click" && holds(control.el, el));
    },
    true,
  );

/** @param {Control} old */
function asDrawnNow(old) {
  if (old.el.isConnected) return seen.byElement.get(old.el);
  const likes = seen.controls.filter(
    ({ el, kind, name }) => name && name === old.name && kind === old.kind && attr(el, "name") === attr(old.el, "name"),
  );
  return likes.length === 1 ? likes[0] : undefined;
}

/**
 * The first field that has its old value again. Unless `final`, a timer of the page's has to run first.
 * @param {boolean} final @returns {Reply.Kept}
 */
export function sprungBack(final) {
  if (settings.length && !final && askProbe().timer <= 1000) return { waiting: true };
  // Ticking one box may rightly clear another, such as "All".
  const lastBox = settings.findLast(({ control }) => TOGGLES.has(control.kind));
  const doubtful = settings.filter(
    (each) =>
      (each.control.kind !== "checkbox" || each === lastBox) &&
      (!each.control.el.isConnected || stateOf(each.control) === each.before),
  );
  settings = [];
  if (doubtful.length) walk();
  for (const { control: old, before, after, words } of doubtful) {
    const control = asDrawnNow(old);
    if (!control || stateOf(control) !== before) continue;
    const around = textAround(control.el);
    // A field that adds its entry to the page empties itself.
    const blank = !control.el.value && is(control.el, "input,select,textarea") && !TOGGLES.has(control.kind);
    const texts = [...seen.pieces.values()].filter((piece) => !(piece.zone & (Region.ERROR | Region.RED)));
    if (blank && texts.some((piece) => keyOf(piece.text).includes(keyOf(after)))) continue;
    if (!words.every((word) => around.includes(word))) continue;
    const chosen = control.kind === "radio" && groupOf(control).find((each) => isChecked(each.el));
    return { waiting: false, field: { name: control.name, value: chosen ? chosen.name : before, blank } };
  }
  return { waiting: false };
}
