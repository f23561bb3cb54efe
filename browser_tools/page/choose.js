// Fields that are set without typing: native lists, groups of boxes, and sliders.

import { askProbe, changes, pause } from "./changes.js";
import { isChecked, newControl } from "./controls.js";
import { asTag, boxOf, fire, idAndClass, is, nearest, parentOf } from "./dom.js";
import { groupOf, noteFilled } from "./forms.js";
import { controlOf, summary } from "./ids.js";
import { noteSetting } from "./kept.js";
import { seen } from "./seen.js";
import { grader, tidy, WHOLE } from "./text.js";
import { least, must } from "./util.js";
import { walk } from "./walk.js";

/**
 * The items that fit `wanted` best. Several mean that it is not clear which.
 * @template T @param {T[]} items @param {string} wanted @param {(item: T) => string} labelOf
 */
function fitting(items, wanted, labelOf) {
  const grade = grader(wanted);
  return least(items, (item) => grade(labelOf(item)));
}

/**
 * Chooses in a native list. With `dry`, only says what would be chosen.
 * @param {number} id @param {string} wanted @param {boolean} dry @returns {Promise<Reply.Selection>}
 */
export async function chooseOptions(id, wanted, dry) {
  const el = asTag(controlOf(id).el, "select");
  // Disabled options are matched too, or the next best would be taken in their place.
  /** @param {HTMLOptionElement} option */
  const off = (option) => is(option, ":disabled");
  const options = [...el.options].filter((option) => !option.hidden && (option.value || !off(option)));
  /** @param {HTMLOptionElement} option */
  const labelOf = (option) => tidy(option.label);
  /** @param {string} text */
  const match = (text) => {
    const [named, coded] = [fitting(options, text, labelOf), options.filter((option) => option.value === text)];
    const best = coded.length && !(named.length && grader(text)(labelOf(named[0])) <= WHOLE) ? coded : named;
    const found = best.filter((one) => !off(one) || !best.some((other) => !off(other) && other.label === one.label));
    return found.every((option) => option.value === found[0].value) ? found.slice(0, 1) : found;
  };
  const whole = match(wanted);
  const matches =
    el.multiple && whole.length !== 1
      ? wanted
          .split(/\s*[,;|\n]\s*/)
          .filter(Boolean)
          .map(match)
      : [whole];
  const unclear = matches.find((found) => found.length !== 1);
  if (unclear) {
    const offered = unclear.length ? unclear : options.filter((option) => !off(option));
    return { several: unclear.length > 1, offered: offered.map(labelOf).filter(Boolean) };
  }
  const chosen = matches.flat();
  const barred = chosen.find((option) => off(option) && !option.selected);
  if (barred) return { disabled: labelOf(barred) };
  const held = [...el.selectedOptions];
  const answer = {
    chosen: chosen.map(labelOf),
    already: held.length === chosen.length && chosen.every((option) => option.selected),
    held: held.map(labelOf),
  };
  noteFilled(el);
  if (dry || answer.already) return answer;
  const [before, shown] = [changes, seen.byElement];
  noteSetting(controlOf(id), answer.held.join(", "), answer.chosen.join(", "));
  el.focus?.();
  for (const option of el.options) option.selected = false;
  for (const option of chosen) option.selected = true;
  fire(el, "input", "change");
  await pause();
  // A list that adds its choice to the page then goes back to blank, and often strikes the choice off.
  /** @param {HTMLOptionElement} option */
  const added = (option) => (
    walk(),
    seen.controls.some((each) => !shown.has(each.el) && each.name === labelOf(option))
  );
  const kept =
    !el.isConnected ||
    chosen.every((option) => option.selected || option.disabled || !option.isConnected || added(option));
  return { ...answer, kept, stirred: changes - before > 2 || askProbe().timer <= 10 };
}

/**
 * The choices of a radio or checkbox group that `wanted` names.
 * @param {number} id @param {string} wanted @returns {Reply.Members}
 */
export function members(id, wanted) {
  const control = controlOf(id);
  const group = groupOf(control);
  /** @param {string} text */
  const match = (text) => {
    const named = fitting(group, text, (each) => each.name);
    return named.length ? named : group.filter(({ el }) => el.value === text);
  };
  const whole = match(wanted);
  const matches = whole.length !== 1 && control.kind === "checkbox" ? wanted.split(/\s*[,;|]\s*/).map(match) : [whole];
  const clear = matches.every((found) => found.length === 1);
  const exact = clear && grader(wanted)(matches[0][0].name) <= WHOLE;
  return {
    exact,
    chosen: clear ? matches.flat().map((each) => summary(each)) : [],
    offered: group.map((each) => each.name),
  };
}

/**
 * Null if the box has gone. One that is neither on nor off is "mixed". It is about to be set to `wanted`.
 * @param {number} id @param {boolean} [wanted]
 */
export function checked(id, wanted) {
  const { el } = controlOf(id);
  if (wanted !== undefined) noteSetting(controlOf(id), String(isChecked(el)), String(wanted));
  return !el.isConnected ? null : is(el, "[type=checkbox]:indeterminate,[aria-checked=mixed]") ? "mixed" : isChecked(el);
}

/**
 * The words on one side of a switch, which a click on its track would not choose between.
 * @param {number} id @param {number} side @returns {Reply.Target}
 */
export function sideOf(id, side) {
  const words = must(controlOf(id).sides)[side];
  return summary(newControl(must(parentOf(words.node)), "words", { name: tidy(words.text), words }));
}

/**
 * A slider's value and where its handle and track are. One without ARIA shows its value somewhere near.
 * @param {number} id @returns {Reply.Slider}
 */
export function sliderState(id) {
  const { el } = controlOf(id);
  const handle = boxOf(el);
  const upright = el.ariaOrientation === "vertical" || /vertical/.test(idAndClass(parentOf(el) ?? el));
  const start = upright ? "top" : "left";
  const length = upright ? "height" : "width";
  const outer =
    handle[length] > 60
      ? el
      : (nearest(
          parentOf(el),
          (each) => boxOf(each)[length] > 2.5 * handle[length] && boxOf(each)[upright ? "width" : "height"] > 0,
          4,
        ) ?? el);
  /** @param {El} each */
  const numbersIn = (each) =>
    `${each.innerText} ${[...each.querySelectorAll("input")].map((input) => input.value).join(" ")}`.match(
      /-?\d[\d,]*\.?\d*/g,
    ) ?? [];
  const near = el.ariaValueNow
    ? [el.ariaValueNow]
    : numbersIn(nearest(outer, (each) => numbersIn(each).length, 3) ?? outer);
  const track = boxOf(outer);
  return {
    upright,
    draggable: el.role !== "spinbutton",
    numbers: near.map((text) => Number(text.replaceAll(",", ""))),
    bounds: el.ariaValueMin && el.ariaValueMax ? [Number(el.ariaValueMin), Number(el.ariaValueMax)] : null,
    ends: [0, track[length]].map((offset) => track[start] + offset - handle[start] - handle[length] / 2),
  };
}
