// Gofer's own notes among a page's lines: how a list goes on, which column follows, what the pointer brings up.

import { contentOf, gridHeads } from "./cells.js";
import { boxOf, elementsIn, nearest, parentOf, queryAll } from "./dom.js";
import { extentOf } from "./paging.js";
import { rowLists, shownIn } from "./rows.js";
import { piecesOf, seen } from "./seen.js";
import { hasWords, tidy } from "./text.js";

/** @param {El} cell */
function looksLikeHeading(cell) {
  const el = parentOf(piecesOf(cell).find((piece) => hasWords(piece.text))?.node ?? cell);
  if (!el || cell.localName === "td") return false;
  const { fontWeight, textTransform } = getComputedStyle(el);
  return cell.localName === "th" || Number(fontWeight) >= 500 || textTransform === "uppercase";
}

/** A group's row is bold too, and has its sums where headings would be. @param {El} cell */
const isFigures = (cell) => !hasWords(contentOf(cell)) || /^[^\p{L}]*\d[.,]\d\d[^\p{L}]*$/u.test(contentOf(cell));

const CARDS = "[draggable=true],[data-rbd-draggable-id],[data-rfd-draggable-id],.cdk-drag,[aria-roledescription]";

/** @param {El} row */
const holdsCards = (row) => shownIn(row).length > 0 && shownIn(row).every((column) => column.querySelector(CARDS));

/** @param {El} head */
const nameOfColumn = (head) =>
  tidy(piecesOf(head).find((piece) => /\p{L}/u.test(piece.text))?.text ?? contentOf(head)).slice(0, 60);

/**
 * A board that is one grid of style rules has its headings and its columns as the same element's children.
 * @param {El} grid @returns {[El, string][]}
 */
function gridColumns(grid) {
  const heads = gridHeads(grid);
  const columns = shownIn(grid).slice(heads.length);
  if (!heads.length || !columns.some((column) => shownIn(column).length > 1 && boxOf(column).height > 45)) return [];
  return columns.flatMap((column) =>
    heads
      .filter((head) => Math.abs(boxOf(head).left - boxOf(column).left) < 16)
      .map((head) => /** @type {[El, string]} */ ([column, nameOfColumn(head)])),
  );
}

/** Rows of columns that are low, since they hold few cards. */
function lowBoards() {
  const columns = new Set(queryAll(document, CARDS).slice(0, 200).map(parentOf));
  const rows = [...columns].map((column) => nearest(column, (el) => el.childElementCount > 1 && el !== column, 2));
  return rows.filter((row) => row !== null).filter(holdsCards);
}

/**
 * A board's headings stand in one row and its cards in the next, so the cards alone do not say where they are.
 * @param {El} row @returns {[El, string][]} Its columns, each with its heading.
 */
function headedColumns(row) {
  const columns = [...elementsIn(row)].filter((each) => boxOf(each).width > 60);
  if (columns.length < 2 || boxOf(columns[1]).left <= boxOf(columns[0]).left + 60) return [];
  /** @param {El} other @returns {El[] | null} */
  const headsIn = (other) => {
    const cells = [...elementsIn(other)].filter((each) => boxOf(each).width > 60);
    if (cells.length === 1) return headsIn(cells[0]);
    const over =
      cells.length === columns.length &&
      cells.every((cell, at) => Math.abs(boxOf(cell).left - boxOf(columns[at]).left) < 16 && !isFigures(cell));
    // Over cards that can be dragged, plain words are headings too.
    /** @param {El} cell */
    const heads = (cell) =>
      looksLikeHeading(cell) || (holdsCards(row) && !cell.querySelector(CARDS) && contentOf(cell).length < 30);
    return over && boxOf(other).height < 90 && cells.every(heads) ? cells : null;
  };
  for (let inner = row, outer, levels = 0; levels < 4 && (outer = parentOf(inner)); inner = outer, levels++) {
    const earlier = shownIn(outer).slice(0, Math.max(shownIn(outer).indexOf(inner), 0));
    const heads = [...earlier.slice(-12).reverse(), ...earlier.slice(0, 1)].map(headsIn).find(Boolean);
    if (heads) return columns.map((column, at) => [column, nameOfColumn(heads[at])]);
  }
  return [];
}

/** @returns {{before: Map<El, string>, after: Map<El, string>}} By the element that a note stands before or after. */
export function notesOnPage() {
  const [before, after] = [new Map(), new Map()];
  for (const row of new Set([...seen.tallRows.slice(0, 40), ...lowBoards()]))
    for (const [column, heading] of [...headedColumns(row), ...gridColumns(row)])
      if (shownIn(column).length) before.set(column, `column: ${heading}`);
  const told = new Set();
  for (const [host, items] of Map.groupBy(
    seen.closed.filter((item) => item.onHover && !nearest(item.el, "th,[role=columnheader]")),
    (item) => item.opener?.el ?? item.el,
  )) {
    const names = [...new Set(items.map((item) => item.name))].slice(0, 12).join("|");
    if (!told.has(names)) after.set(host, `on hover, here and in like rows: ${names}`);
    told.add(names);
  }
  for (const list of rowLists()) {
    const extent = extentOf(list);
    if (extent) after.set(list.el, extent);
  }
  return { before, after };
}
