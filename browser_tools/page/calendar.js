// Working a calendar that a date field opened. It is known by its run of days from 1 to 28 or more.

import { frameAround } from "./built.js";
import { changes, pause } from "./changes.js";
import { isDisabled, isField, isSecret, newControl, PRESSED, valueOf } from "./controls.js";
import { asTag, attr, boxOf, fire, holds, idAndClass, isFloating, isNative, isTag, keyEvent } from "./dom.js";
import { nearest, parentOf, queryAll } from "./dom.js";
import { submits, typedInto } from "./forms.js";
import { controlOf, summary } from "./ids.js";
import { shownBefore } from "./lists.js";
import { piecesOf, seen } from "./seen.js";
import { hasWords, keyOf } from "./text.js";
import { last, least, must } from "./util.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

const TURNING_MS = 3000;
const ANSWER_MS = 1500;
const CONFIRMS = /^(ok(ay)?|apply|done|confirm|select|choose|set|übernehmen|anwenden|fertig|valider|appliquer|aplicar|aceptar|确定|確定|확인)\b/iu;

function monthNames() {
  /** @type {Map<string, number>} */
  const names = new Map();
  for (const language of new Set([document.documentElement.lang, "en", "de", "fr", "es", "it", "pt", "nl"])) {
    if (!/^[a-z]{2,3}(-[a-z]{2})?$/i.test(language)) continue;
    for (const month of /** @type {const} */ (["long", "short"])) {
      const format = new Intl.DateTimeFormat(language, { month });
      for (let at = 0; at < 12; at++) {
        const name = keyOf(format.format(new Date(2000, at, 15)));
        if (!names.has(name)) names.set(name, at);
      }
    }
  }
  return names;
}
/** @type {Map<string, number>} */
let months;

/**
 * Months since year 0 that a heading such as "March 2026" or "2026년 3월" stands for.
 * @param {string} text
 */
function monthIn(text) {
  months ??= monthNames();
  const year = text.match(/(?<!\d)(1[89]|2[01])\d\d(?!\d)/)?.[0];
  if (!year) return null;
  const rest = text.replace(year, " ");
  const named = (rest.match(/\p{L}{3,}/gu) ?? [])
    .map((word) => months.get(keyOf(word)))
    .find((month) => month !== undefined);
  const month = named ?? Number(rest.match(/(?<!\d)(1[0-2]|0?[1-9])(?!\d)/)?.[0]) - 1;
  return Number.isNaN(month) ? null : Number(year) * 12 + month;
}

function dayRuns() {
  /** @type {Piece[][]} */
  const runs = [];
  for (const piece of seen.pieces.values()) {
    if (!/^\s*\d\d?\s*$/.test(piece.text)) continue;
    const day = Number(piece.text);
    if (day === 1) runs.push([piece]);
    else if (runs.length && day === last(runs).length + 1) last(runs).push(piece);
  }
  return runs.filter((run) => run.length >= 28);
}

/** @param {Piece[]} days @returns {Sheet | null} */
function sheetOf(days) {
  const grid = nearest(parentOf(days[0].node), (el) => holds(el, last(days).node));
  /** @param {El} el */
  const headingOf = (el) => {
    const fields = seen.controls.filter((control) => isField(control) && holds(el, control.el)).map(valueOf);
    const words = piecesOf(el).filter(
      (piece) =>
        !/^\s*\d\d?\s*$/.test(piece.text) &&
        piece.node.compareDocumentPosition(days[0].node) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    return [...fields, ...words.map((piece) => piece.text)].join(" ");
  };
  const outer = nearest(grid, (el) => monthIn(headingOf(el)) !== null, 6);
  return outer && { days, outer, month: must(monthIn(headingOf(outer))) };
}

/** The months on show, those that have just opened if there are any. */
function openSheets() {
  walk();
  const sheets = dayRuns()
    .map(sheetOf)
    .filter((sheet) => sheet !== null);
  const opened = sheets.filter(({ days }) => !shownBefore.has(days[0].node));
  return opened.length ? opened : sheets;
}

/** @param {El} el */
const calledOf = (el) =>
  `${idAndClass(el)} ${attr(el, "aria-label")} ${attr(el, "title")} ${attr(el, "data-action")} ${el.childElementCount < 2 ? el.textContent : ""}`;

/**
 * What may turn the calendar that way, each under a key that outlives a redraw. Failing names, any bare button does.
 * @param {Sheet} sheet @param {boolean} forward
 */
function arrowsOf(sheet, forward) {
  const words = forward ? /next|forward|right|later|^\s*[›>→▶❯»]+\s*$/i : /prev|back|left|earlier|^\s*[‹<←◀❮«]+\s*$/i;
  const grid = must(nearest(parentOf(sheet.days[0].node), (el) => holds(el, last(sheet.days).node)));
  // A script's click on a submit button would send the form.
  /** @param {El} el */
  const usable = (el) =>
    !/\d\s*$/.test(el.textContent) &&
    drawn(el) &&
    boxOf(el).width <= 120 &&
    !submits(nearest(el, "button,input") ?? el);
  /** @param {El} el */
  const isNamed = (el) => (words.test(calledOf(el)) || words.test(el.textContent)) && usable(el) && !holds(grid, el);
  const outer = nearest(sheet.outer, (each) => each !== document.body && queryAll(each, "*").some(isNamed), 3);
  const named = outer ? queryAll(outer, "*").filter(isNamed) : [];
  const { top, left, width } = boxOf(grid);
  /** @param {Control} control */
  const isBare = ({ el, kind }) =>
    PRESSED.has(kind) &&
    holds(sheet.outer, el) &&
    !hasWords(el.textContent) &&
    boxOf(el).bottom <= top &&
    boxOf(el).left > left + width / 2 === forward &&
    usable(el);
  const arrows = named.length
    ? named.filter((el) => !named.some((other) => other !== el && holds(el, other)))
    : seen.controls.filter(isBare).map(({ el }) => el);
  return arrows.map((el, at) => ({
    el,
    key: `${forward} ${at}`,
    far: /year|super|double|[«»]/i.test(`${calledOf(el)} ${calledOf(nearest(el, "button,a", 2) ?? el)}`),
  }));
}

/**
 * Sets the year where the calendar has a field for it, which saves turning month by month.
 * @param {Sheet} sheet @param {number} year
 */
function jumpToYear(sheet, year) {
  const field = seen.controls.find(
    (control) => holds(sheet.outer, control.el) && isNative(control.el) && /^\d{4}$/.test(valueOf(control)),
  );
  if (!field || Number(valueOf(field)) === year) return false;
  const { el } = field;
  const [option] = isTag(el, "select") ? least(el.options, (each) => Math.abs(Number(each.label) - year)) : [];
  if (option?.selected) return false;
  el.value = option?.value ?? String(year);
  fire(el, "input", "change");
  if (!option) keyEvent(el, "keyup", "0");
  return true;
}

/** How many months each arrow was seen to turn. Their names seldom tell a month from a year. @type {Map<string, number>} */
const strides = new Map();

/** @param {Sheet} sheet @param {number} distance */
function bestArrow(sheet, distance) {
  const arrows = [...arrowsOf(sheet, distance > 0), ...arrowsOf(sheet, distance < 0)];
  /** @param {{key: string}} arrow */
  const left = ({ key }) => Math.abs(distance - (strides.get(key) ?? 0));
  const [known] = least(arrows, (each) => (left(each) < Math.abs(distance) ? left(each) : Infinity));
  const far = Math.abs(distance) > 8;
  if (known && (!far || Math.abs(must(strides.get(known.key))) >= 12)) return known;
  const untried = arrows.filter(({ key }) => !strides.has(key) && (!known || key.startsWith(String(distance > 0))));
  return least(untried, (each) => Number(each.far !== far) + 2 * Number(!each.key.startsWith(String(distance > 0))))[0] ?? known;
}

/**
 * The sheets once they show other months than `before`, or as they are after a while.
 * @param {Sheet[]} before
 */
async function turnedFrom(before) {
  const months = before.map((sheet) => sheet.month).join();
  for (let looked = -1, end = performance.now() + ANSWER_MS; performance.now() < end; await pause(10)) {
    await pause();
    if (looked === changes) continue;
    looked = changes;
    const now = openSheets();
    // While one month slides over another, both are drawn under one heading.
    const sliding = new Set(now.map((sheet) => sheet.month)).size < now.length;
    if (now.length && !sliding && now.map((sheet) => sheet.month).join() !== months) return now;
  }
  return openSheets();
}

/** @param {El} el */
export function pressByScript(el) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    el.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
}

/**
 * Turns towards a date for a few seconds. Gives the day to click once its month is showing.
 * @param {number} year @param {number} month @param {number} day @param {boolean} afresh
 * @returns {Promise<Reply.Calendar>}
 */
export async function turnCalendar(year, month, day, afresh) {
  if (afresh) strides.clear();
  const [wanted, end] = [year * 12 + month - 1, performance.now() + TURNING_MS];
  for (let sheets = openSheets(); sheets.length;) {
    const piece = sheets.find((sheet) => sheet.month === wanted)?.days[day - 1];
    if (piece) return { open: true, day: dayOf(piece) };
    if (performance.now() > end) return { open: true };
    const [first, final] = [sheets[0].month, last(sheets).month];
    const distance = wanted - (wanted > final ? final : first);
    const jumped = Math.abs(distance) > 12 && !strides.has("year") && jumpToYear(sheets[0], year);
    const arrow = jumped ? null : bestArrow(sheets[0], distance);
    if (!jumped && !arrow) return { open: true, stuck: true };
    if (arrow && nearest(arrow.el, isDisabled, 2)) {
      strides.set(arrow.key, 0);
      continue;
    }
    if (arrow) pressByScript(arrow.el);
    sheets = await turnedFrom(sheets);
    if (sheets.length) strides.set(arrow?.key ?? "year", sheets[0].month - first || last(sheets).month - final);
  }
  return { open: false };
}

/** @param {Piece} piece @returns {Reply.Target} */
function dayOf(piece) {
  const el = must(parentOf(piece.node));
  /** @param {El} each */
  const barred = (each) => isDisabled(each) || /(?<!:)\b(disabled|unselectable|unavailable)(?![:=\]])/i.test(attr(each, "class").replaceAll("_", " "));
  const day = newControl(el, "words", { name: piece.text.trim(), words: piece });
  return { ...summary(day), disabled: Boolean(nearest(el, barred, 2)) };
}

/**
 * What hangs over the page with a field's calendar in it.
 * @param {El} field @param {Sheet | undefined} sheet
 */
export const openLayer = (field, sheet = openSheets()[0]) =>
  sheet && nearest(sheet.outer, (each) => !holds(each, field) && isFloating(each));

/**
 * Whether a calendar hangs over the page, and the button in it that takes its date.
 * @param {number} id @returns {Reply.Picker}
 */
export function pickerOf(id) {
  const { el } = controlOf(id);
  const [sheet] = openSheets();
  const layer = sheet && openLayer(el, sheet);
  if (!layer) return { open: Boolean(sheet) && !shownBefore.has(sheet.days[0].node), confirm: null };
  const buttons = seen.controls.filter(
    (each) => PRESSED.has(each.kind) && holds(layer, each.el) && !isDisabled(each.el) && !submits(each.el),
  );
  const confirm = buttons.findLast(({ name }) => CONFIRMS.test(name) && !/\b(year|month|time|date)\b/i.test(name) || /^[确確확]/.test(name));
  return { open: true, confirm: confirm ? summary(confirm) : null };
}

/**
 * Closes a calendar that waits for a press outside its field. One on the page itself might close a dialog too.
 * @param {number} id
 */
export function pressBeside(id) {
  const { el } = controlOf(id);
  const [label] = asTag(el, "input").labels ?? [];
  const beside = nearest(el, (each) => (label ? holds(each, label) : each === el.form), 6);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
    beside?.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}

/** The field whose day was clicked, while its calendar waits for the other end. @type {El | null} */
let rangeBegun = null;

/** @param {number | null} id */
export function beginRange(id) {
  rangeBegun = id ? controlOf(id).el : null;
}

/**
 * The other field in the same box, as the two ends of a range have it.
 * @param {Control} control @returns {Reply.Partner | null}
 */
export function partnerOf(control) {
  const box = typedInto(control) && /text|combobox/.test(control.kind) ? frameAround(control.el) : null;
  const both = box ? seen.controls.filter((each) => typedInto(each) && holds(box, each.el)) : [];
  const other = both.length === 2 ? both.find((each) => each.el !== control.el) : null;
  if (!other || !/text|combobox/.test(other.kind) || isSecret(other.el)) return null;
  return { target: summary(other), value: valueOf(other), starts: other === both[0], begun: other.el === rangeBegun };
}
