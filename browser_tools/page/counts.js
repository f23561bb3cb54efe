// The counts that a page writes beside a list, and those among them that count records and not pages.

import { isChecked, isField, PRESSED, TOGGLES } from "./controls.js";
import { boxOf, holds, parentOf } from "./dom.js";
import { pagePane, paneOf, rowLists } from "./rows.js";
import { joined, piecesOf, seen, textOf } from "./seen.js";
import { hasWords, tidy } from "./text.js";

const COUNT = "(\\d{1,3}(?:[,. ]\\d{3})+|\\d+)";
/** As in "1–25 of 120" and "(1-25/120)", in any language. */
const RANGE = new RegExp(`${COUNT} ?(?:[-–—]|\\p{L}{1,3}) ?${COUNT} ?(?:/|\\p{L}{1,5}|out of) ?${COUNT}`, "u");
/** As in "Showing 20 of 120". */
const PART = new RegExp(`(?<![\\d/.,-])${COUNT} (?:\\p{L}{2,4}|out of) ${COUNT}`, "u");
const NEAR = 150;

/** @param {RegExp} pattern @param {string} text */
const numbersIn = (pattern, text) =>
  pattern
    .exec(tidy(text))
    ?.slice(1)
    .map((count) => Number(count.replace(/\D/g, "")));

/**
 * [first, last, total], if the text gives such a range.
 * @param {string} text
 */
export function rangeIn(text) {
  const range = numbersIn(RANGE, text);
  return range && range[0] <= range[1] && range[1] <= range[2] ? range : null;
}

/** A grid may draw one row in several parts. @param {RowList} list */
export const drawnCount = ({ rows }) => new Set(rows.map((row) => row.ariaRowIndex ?? row)).size;

/** The short lines that may give a count. */
const countingLines = () =>
  (seen.counting ??= [...Map.groupBy(seen.pieces.values(), (piece) => piece.block)]
    .map(([el, pieces]) => ({ el, text: pieces.length < 12 ? joined(pieces) : "" }))
    .filter(({ text }) => text.length < 100 && /\d.*[\p{L}/].*\d/u.test(text) && (rangeIn(text) || PART.test(text)))
    .slice(0, 200));

/**
 * The total of a line just over or under the list that also gives the number of its rows; else 0.
 * @param {RowList} list
 */
export function countBeside(list) {
  const count = drawnCount(list);
  for (const { el, text } of countingLines()) {
    const range = rangeIn(text);
    const [shown, total] = range ? [range[1] - range[0] + 1, range[2]] : (numbersIn(PART, text) ?? []);
    // The headings may pass for a row. Small numbers agree by chance, as in "Step 3 of 5".
    if ((shown !== count && shown !== count - 1) || total <= count || (!range && count < 8)) continue;
    const pane = paneOf(list);
    const [own, box] = [boxOf(el), boxOf(pane === pagePane() || holds(pane, el) ? list.el : pane)];
    const near = Math.max(own.top - box.bottom, box.top - own.bottom) < NEAR && own.right > box.left && own.left < box.right;
    if (near && !list.rows.some((row) => holds(row, el))) return total;
  }
  return 0;
}

/**
 * Whether the rows are the labelled values or fields of one record, or the entries of a menu.
 * @param {RowList} list
 */
function isOneRecord({ rows }) {
  const fields = seen.controls.filter((control) => isField(control) && !TOGGLES.has(control.kind));
  const labels = rows.map((row) => {
    const first = piecesOf(row).find((piece) => hasWords(piece.text));
    const labelled = first?.labels && fields.includes(first.labels);
    return labelled || /^[^:\d]{1,30}:(\s|$)/.test(tidy(textOf(row))) ? tidy(first?.text ?? "").split(":")[0] : "";
  });
  return new Set(labels.filter(Boolean)).size > rows.length / 2;
}

/**
 * Whether a record's heading or fields stand between a strip and the list under it.
 * @param {El} strip @param {RowList} list
 */
function recordBetween(strip, list) {
  const [top, bottom] = [boxOf(strip).bottom, boxOf(list.el).top];
  /** @param {El | null} el */
  const between = (el) => el && boxOf(el).top >= top - 2 && boxOf(el).bottom <= bottom + 2;
  const box = boxOf(list.el);
  /** @param {El | null} el */
  const over = (el) => el && between(el) && boxOf(el).right > box.left && boxOf(el).left < box.right;
  return seen.tokens.some((token) =>
    token.node
      ? (token.zone & Region.HEADING || (token.labels && !TOGGLES.has(token.labels.kind))) && over(parentOf(token.node))
      : false,
  );
}

/** @param {El} row */
const isChosen = (row) =>
  row.ariaSelected === "true" ||
  /selected|active|current/.test(row.getAttribute("class") ?? "") ||
  seen.controls.some((control) => TOGGLES.has(control.kind) && holds(row, control.el) && isChecked(control.el));

/**
 * "Previous 3 / 12 Next" also steps from one record to the next. It is asked only of a strip that names no page.
 * @param {El} strip @param {RowList} list @param {{page: number, pages: number}} place @param {boolean} goesOn
 */
export function stepsThroughRecords(strip, list, { page, pages }, goesOn) {
  const inToolbar = seen.controls.filter((each) => PRESSED.has(each.kind) && holds(strip, each.el)).length > 6;
  const countsRows = page > 0 && pages === list.rows.length && isChosen(list.rows[page - 1]);
  // Only a last page is ever that short.
  const tooShort = goesOn && list.rows.length < 3;
  const parts = rowLists().filter((each) => each === list || holds(list.el, each.el));
  const record = isOneRecord(list) || (list.rows.length < 6 && parts.filter(isOneRecord).length === 1);
  return inToolbar || countsRows || tooShort || record || recordBetween(strip, list);
}
