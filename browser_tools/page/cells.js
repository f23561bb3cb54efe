// A list's rows as a table: the cells of each row, under the headings of their columns.

import { isChecked, isField, isSecret, TOGGLES, valueOf } from "./controls.js";
import { boxOf, childrenOf, elementsIn, FIELDS, holds, is, isTag, nearest, parentOf, queryAll } from "./dom.js";
import { GRIDS, isHeadingRow, paneOf, rowLists, showing, shownIn } from "./rows.js";
import { isBold, piecesOf, seen } from "./seen.js";
import { hasWords, struckOut, tidy } from "./text.js";
import { least } from "./util.js";

/** Cells under no heading come after those under one. */
const UNHEADED = 1000;
const CELLS = "td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]";

/**
 * What `el` shows, with the values of its fields.
 * @param {El} el @returns {string}
 */
export function contentOf(el) {
  const control = seen.byElement.get(seen.standIns.get(el) ?? el);
  if (control && TOGGLES.has(control.kind)) return isChecked(control.el) ? " ✓ " : "";
  if (control && isField(control)) return isSecret(control.el) ? "" : ` ${valueOf(control)} `;
  /** @param {Node} node */
  const part = (node) => {
    const piece = seen.pieces.get(node);
    if (piece) return piece.struck ? struckOut(piece.text) : piece.text;
    const child = /** @type {El} */ (node);
    if (child.localName === "br") return " ";
    if (!shown.has(child)) return "";
    return getComputedStyle(child).display === "inline" ? contentOf(child) : ` ${contentOf(child)} `;
  };
  const shown = new Set(shownIn(el));
  return childrenOf(el).map(part).join("");
}

/**
 * The parts of a row that each hold one run of text.
 * @param {El} el @param {El} outermost The largest element that holds only what `el` does.
 * @returns {El[]}
 */
function cellsIn(el, outermost = el) {
  const parts = shownIn(el);
  const worded = childrenOf(el).some((node) => hasWords(seen.pieces.get(node)?.text ?? ""));
  const digits =
    parts.every((part) => getComputedStyle(part).display === "inline") && /^\W*[\d.,]+\W*$/.test(contentOf(el));
  if (is(el, CELLS) || worded || digits || !parts.length) return [outermost];
  return parts.flatMap((part) => cellsIn(part, parts.length === 1 && !is(part, CELLS) ? outermost : part));
}

/** @param {El} row */
const cellsOfRow = (row) =>
  shownIn(row).length === 1 && !childrenOf(row).some((node) => seen.pieces.has(node))
    ? cellsIn(shownIn(row)[0])
    : cellsIn(row);

/**
 * Whether the cells of `heading` stand over those of the rows.
 * @param {El} heading @param {El[]} rows
 */
function standsOver(heading, rows) {
  const cells = cellsOfRow(heading).filter((cell) => hasWords(contentOf(cell)));
  const boxes = cells.map(boxOf);
  if (cells.length < 2 || boxes.some((box, at) => box.top > boxes[0].bottom || contentOf(cells[at]).length > 40))
    return false;
  const under = rows.slice(0, 8).flatMap(cellsOfRow).map(boxOf);
  /** @param {DOMRect} box */
  const aligned = (box) =>
    under.some((other) => Math.min(Math.abs(other.left - box.left), Math.abs(other.right - box.right)) < 24);
  return boxes.filter(aligned).length >= Math.max(2, cells.length * 0.6);
}

/**
 * The cells that head the list's columns, and its rows without any that only does that.
 * @param {RowList} list @returns {{heads: El[], rows: El[]}}
 */
export function columnsOf({ el, rows }) {
  if (is(el, GRIDS) && el.querySelector("[role=columnheader]")) {
    const all = queryAll(el, "[role=columnheader]").filter((cell) => boxOf(cell).width);
    // Of several tiers, the lowest that has words names the columns.
    const lowest = Math.max(...all.filter((cell) => hasWords(contentOf(cell))).map((cell) => boxOf(cell).bottom));
    return { heads: all.filter((cell) => Math.abs(boxOf(cell).bottom - lowest) < 4), rows };
  }
  const gridded = gridHeads(el);
  if (gridded.length) return { heads: gridded, rows: shownIn(el).slice(gridded.length) };
  const own =
    isTag(el, "table") &&
    [...el.rows]
      .slice(0, 4)
      .filter(isHeadingRow)
      .findLast((row) => hasWords(contentOf(row)));
  if (own) return { heads: [...elementsIn(own)], rows };
  const [first, second] = rows;
  /** @param {El} row */
  const weight = (row) => Number(getComputedStyle(shownIn(cellsOfRow(row)[0])[0] ?? cellsOfRow(row)[0]).fontWeight);
  if (second && !/\d/.test(contentOf(first)) && weight(first) > weight(second) && standsOver(first, rows.slice(1)))
    return { heads: cellsOfRow(first), rows: rows.slice(1) };
  for (let inner = first, outer, levels = 0; levels < 9 && (outer = parentOf(inner)); inner = outer, levels++) {
    const before = shownIn(outer)[shownIn(outer).indexOf(inner) - 1];
    if (!before || rows.some((row) => holds(before, row))) continue;
    // A row for a new entry may stand between the headings and the list.
    const others = [shownIn(before)[0], shownIn(outer)[shownIn(outer).indexOf(before) - 1]].filter(
      (each) => each && before.querySelector(FIELDS) && !each.querySelector(FIELDS),
    );
    const heading = [...others, before].find((each) => standsOver(each, rows));
    return { heads: heading ? cellsOfRow(heading) : [], rows };
  }
  return { heads: [], rows };
}

/**
 * The heading of the column that `el` stands in, in a list or in a lone row, as one for a new entry is.
 * @param {El} el
 */
export function headingOver(el) {
  /** @param {El} each */
  const isRow = (each) => each.childElementCount > 2 && each.clientWidth > 300 && each.clientHeight < 90;
  const row = nearest(parentOf(el), isRow, 5);
  const holder = row && parentOf(row);
  if (!row || !holder) return "";
  const list = rowLists().find(({ rows }) => rows.some((each) => holds(each, row) && each.clientHeight < 90));
  const { heads } = list ? (list.columns ??= columnsOf(list)) : columnsOf({ el: holder, rows: [row] });
  const { left, right } = boxOf(el);
  const head = heads.find((each) => boxOf(each).left < (left + right) / 2 && (left + right) / 2 < boxOf(each).right);
  const text = head && !holds(head, el) ? tidy(contentOf(head)) : "";
  return hasWords(text) && (list || !heads.some((each) => /\d/.test(contentOf(each)))) ? text : "";
}

/**
 * In a grid of style rules, each child is a cell. The bold ones of its first line head the others.
 * @param {El} el
 */
export function gridHeads(el) {
  const cells = getComputedStyle(el).display === "grid" ? shownIn(el) : [];
  const line = cells.slice(0, 30).filter((cell) => boxOf(cell).top < boxOf(cells[0]).bottom - 2);
  /** @param {El} cell */
  const isHead = (cell) => boxOf(cell).height < 70 && piecesOf(cell).length > 0 && piecesOf(cell).every(isBold);
  return line.length > 1 && cells[line.length] && line.every(isHead) && !cells.every(isHead) ? line : [];
}

/**
 * One or two rows of plain boxes are a list only by the headings that stand over their cells.
 * @returns {RowList[]}
 */
export function shortTables() {
  /** @param {El} row */
  const isRow = (row) => {
    const { width, height } = boxOf(row);
    const boxes = width > 300 && height < 90 && shownIn(row).length > 2 ? shownIn(row).map(boxOf) : [];
    return boxes.length > 0 && boxes.every((box) => box.top < boxes[0].bottom);
  };
  /** @param {El} el @returns {boolean} */
  const wrapsRow = (el) => (shownIn(el).length === 1 ? wrapsRow(shownIn(el)[0]) : isRow(el));
  const listed = rowLists().filter((list) => is(list.el, `table,${GRIDS}`) || list.rows.every(wrapsRow));
  const found = [...showing()]
    .filter(([el, rows]) => rows.length && rows.length < 3 && !listed.some((list) => holds(list.el, el)))
    .map(([el, rows]) => ({ el, rows }))
    .filter((list) => list.rows.every(wrapsRow) && columnsOf(list).heads.length > 2);
  return found.filter((list) => !found.some((outer) => outer !== list && holds(outer.el, list.el)));
}

/**
 * The rows that are drawn, each with its place in the pane. A grid may draw one row in several parts, side by side.
 * @param {RowList} list @returns {Pick<Reply.Rows, "headings" | "rows">}
 */
export function tableOf(list) {
  const { heads, rows } = columnsOf(list);
  const columns = heads.map((cell) => ({ cell, box: boxOf(cell) })).sort((one, other) => one.box.left - other.box.left);
  /** A grid that draws only some of its columns numbers them. @param {number} at */
  const numberOf = (at) => Number(columns[at].cell.ariaColIndex) || at + 1;
  /** @param {El} cell @param {number} at */
  const columnFor = (cell, at) => {
    if (!columns.length) return Number(cell.ariaColIndex) || (isTag(cell, "td") ? cell.cellIndex : at) + 1;
    const { left, right } = boxOf(cell);
    /** @param {DOMRect} box */
    const gap = (box) =>
      box.right <= left || box.left >= right
        ? Infinity
        : Math.min(Math.abs(box.left - left), Math.abs(box.right - right) + 1);
    const [over] = least(columns.keys(), (each) => gap(columns[each].box));
    return (
      (heads[0].ariaColIndex && Number(cell.ariaColIndex)) || (over === undefined ? UNHEADED + at : numberOf(over))
    );
  };
  const pane = paneOf(list);
  const origin = (pane === document.scrollingElement ? 0 : boxOf(pane).top) - pane.scrollTop;
  /** @type {Map<unknown, Reply.Row>} */
  const found = new Map();
  const byLine = gridHeads(list.el).length > 0;
  let line = -Infinity;
  for (const el of rows) {
    const box = boxOf(getComputedStyle(el).display === "contents" ? (shownIn(el)[0] ?? el) : el);
    if (byLine && box.top > line - 2) line = box.bottom;
    const key = byLine ? line : (el.ariaRowIndex ?? el);
    const row = found.get(key) ?? {
      top: Math.round(box.top - origin),
      height: Math.round(box.height),
      left: Math.round(box.left),
      cells: [],
    };
    found.set(key, row);
    cellsOfRow(el).forEach((cell, at) => {
      const text = tidy(contentOf(cell));
      if (text) row.cells.push([columnFor(cell, at), text]);
    });
  }
  return {
    headings: columns.map(({ cell }, at) => [numberOf(at), tidy(contentOf(cell).replace(/[✓▲▼↑↓⇅▴▾]/g, ""))]),
    rows: [...found.values()].filter((row) => row.cells.length),
  };
}
