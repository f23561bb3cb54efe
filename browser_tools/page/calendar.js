// Working a calendar that a date field opened. It is known by its run of days from 1 to 28 or more.

import { pause } from "./changes.js";
import { isDisabled, isField, newControl, valueOf } from "./controls.js";
import { attr, boxOf, fire, holds, idAndClass, isNative, isTag, keyEvent, nearest, parentOf } from "./dom.js";
import { submits } from "./forms.js";
import { summary } from "./ids.js";
import { shownBefore } from "./lists.js";
import { piecesOf, seen } from "./seen.js";
import { keyOf } from "./text.js";
import { last, least, must } from "./util.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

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

/** @param {Sheet} sheet @param {boolean} forward */
function arrowOf(sheet, forward) {
  const [words, signs] = forward
    ? [/next|forward|right|later/i, /^[›>→▶❯»]$/]
    : [/prev|back|left|earlier/i, /^[‹<←◀❮«]$/];
  /** @param {El} el */
  const fits = (el) => {
    const called = `${idAndClass(el)} ${attr(el, "aria-label")} ${attr(el, "title")} ${attr(el, "data-action")} ${el.childElementCount < 2 ? el.textContent : ""}`;
    if (/\d\s*$/.test(el.textContent) || /year/i.test(called) || !drawn(el) || boxOf(el).width > 120) return Infinity;
    return words.test(called)
      ? 0
      : signs.test(el.textContent.trim())
        ? 1 + Number(/[«»]/.test(el.textContent))
        : Infinity;
  };
  for (
    let outer = /** @type {El | null} */ (sheet.outer), levels = 0;
    outer && outer !== document.body && levels < 4;
    outer = parentOf(outer), levels++
  ) {
    const [arrow] = least(outer.querySelectorAll("*"), fits);
    if (arrow) return arrow;
  }
  return null;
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

/**
 * One move towards a date: the day to click if its month is showing, else a turn of the calendar.
 * @param {number} year @param {number} month @param {number} day @param {boolean} mayJump
 * @returns {Promise<Reply.Calendar>}
 */
export async function turnCalendar(year, month, day, mayJump) {
  walk();
  const sheets = dayRuns()
    .map(sheetOf)
    .filter((sheet) => sheet !== null);
  const opened = sheets.filter(({ days }) => !shownBefore.has(days[0].node));
  const [first] = opened.length ? opened : sheets;
  if (!first) return { open: false };
  const wanted = year * 12 + month - 1;
  const piece = (opened.length ? opened : sheets).find((sheet) => sheet.month === wanted)?.days[day - 1];
  if (piece) {
    const el = must(parentOf(piece.node));
    const barred = nearest(
      el,
      (each) => isDisabled(each) || /disabled|unselectable|unavailable/i.test(attr(each, "class")),
      2,
    );
    return {
      open: true,
      day: { ...summary(newControl(el, "words", { name: String(day), words: piece })), disabled: Boolean(barred) },
    };
  }
  if (!(mayJump && Math.abs(wanted - first.month) > 12 && jumpToYear(first, year))) {
    const arrow = arrowOf(first, wanted > first.month);
    // A script's click on a submit button would send the form.
    if (arrow && !submits(nearest(arrow, "button,input") ?? arrow)) {
      for (const type of ["mousedown", "mouseup", "click"])
        arrow.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
    }
  }
  await pause();
  return { open: true, month: first.month };
}
