// Parts that stand side by side: putting them on one line during the walk, and keeping the place of an empty one.

import { attr, boxOf, elementsIn, is, isTag, nearest } from "./dom.js";
import { BLANK, BREAK, CELL, seen } from "./seen.js";
import { signIn } from "./signs.js";

const MOST_EMPTY_CELLS = 600;

/** @param {Token} token */
const isContent = (token) => token.node || token.kind;

/**
 * Puts the parts of a row on one line. False if it only lays out larger things.
 * @param {number} start @param {number} most How many lines it may have had.
 */
export function joinRow(start, most, end = seen.tokens.length) {
  const { tokens } = seen;
  if (end - start > 160) return false;
  let [lines, length, broken] = [0, 0, true];
  for (let at = start; at < end; at++) {
    const gap = tokens[at] === BREAK || tokens[at] === CELL || tokens[at] === BLANK;
    if (!gap && broken) lines++;
    if (!gap) length += tokens[at].text?.length ?? 10;
    if (tokens[at].zone & (Region.HEADING | Region.ERROR | Region.NOTICE) && lines > 1) return false;
    broken = gap;
  }
  if (lines > most || length > 600) return false;
  for (let at = start; at < end; at++) if (tokens[at] === BREAK) tokens[at] = CELL;
  return true;
}

/**
 * A grid of style rules has no element for a row. Those of its lines are joined whose cells hold one line each.
 * @param {{el: El, start: number, end: number}[]} cells
 */
export function joinGrid(cells) {
  if (cells.length < 4) return;
  const placed = cells.map((cell) => ({ ...cell, box: boxOf(cell.el) })).filter(({ box }) => box.width > 0);
  for (let first = 0, next = 1; first < placed.length; first = next++) {
    while (placed[next]?.box.left >= placed[next - 1].box.right - 1 && placed[next].box.top <= placed[first].box.bottom)
      next++;
    const line = placed.slice(first, next);
    const [start, end] = [line[0].start + 1, line[line.length - 1].end - 1];
    if (line.length < 2 || line.some(({ box }) => box.height > 90)) continue;
    const filled = line.filter((cell) => seen.tokens.slice(cell.start, cell.end).some(isContent));
    if (!joinRow(start, filled.length, end)) continue;
    for (const cell of line.slice(1))
      if (!filled.includes(cell) && cell.end - cell.start > 1 && cell.box.width >= 40) seen.tokens[cell.start] = BLANK;
  }
}

/**
 * The rows that show whether the column of `cell` is in use. None if it is no cell of a row among like rows.
 * @param {El} cell @returns {El[]}
 */
function rowsBeside(cell) {
  const row = cell.parentElement;
  if (!row || row.childElementCount < 2) return [];
  const head = isTag(row, "tr") && row.closest("table")?.rows[0];
  if (head) return head !== row && head.querySelector("th") && head.cells.length === row.cells.length ? [head] : [];
  if (row.childElementCount < 3 || row.clientWidth < 400 || row.clientHeight > 90) return [];
  const others = [row.previousElementSibling, row.nextElementSibling, row.parentElement?.firstElementChild];
  return others
    .filter((other) => other !== null && other !== undefined)
    .filter((other) => other !== row && other.childElementCount === row.childElementCount);
}

/**
 * For a cell that shows no text and no control: what its picture says, or else a blank, so that an amount after it
 * does not move under another heading.
 * @param {El} cell @param {WalkContext} context
 */
export function noteEmptyCell(cell, { zone, block }) {
  if (seen.emptyCells > MOST_EMPTY_CELLS || nearest(cell, "[role=option],[role^=menuitem],[role=tab]", 3)) return;
  const beside = rowsBeside(cell);
  const marked = is(cell, "td,[role=cell],[role=gridcell]");
  if (!beside.length && !marked) return;
  seen.emptyCells++;
  const sign = signIn(cell);
  if (sign) {
    const piece = { text: ` (${sign.text}) `, node: sign.el, zone, block, sign: true };
    if (sign.el !== cell) seen.pieces.set(sign.el, piece);
    return void seen.tokens.push(piece);
  }
  const at = Array.prototype.indexOf.call(elementsIn(cell.parentElement ?? cell), cell);
  const used = attr(cell, "role") || beside.some((row) => elementsIn(row)[at].textContent.trim());
  if (used && cell.clientWidth >= (isTag(cell, "td") ? 0 : 60)) seen.tokens.push(BLANK);
}
