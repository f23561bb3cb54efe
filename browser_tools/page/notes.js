// Gofer's own notes among a page's lines: how a list goes on, which column follows, what the pointer brings up.

import { contentOf } from "./cells.js";
import { boxOf, elementsIn, nearest, parentOf } from "./dom.js";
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
      cells.every((cell, at) => Math.abs(boxOf(cell).left - boxOf(columns[at]).left) < 16 && hasWords(contentOf(cell)));
    return over && boxOf(other).height < 90 && cells.every(looksLikeHeading) ? cells : null;
  };
  for (let inner = row, outer, levels = 0; levels < 4 && (outer = parentOf(inner)); inner = outer, levels++) {
    const earlier = shownIn(outer).slice(0, Math.max(shownIn(outer).indexOf(inner), 0));
    const heads = [...earlier.slice(-12).reverse(), ...earlier.slice(0, 1)].map(headsIn).find(Boolean);
    /** @param {El} head */
    const nameOf = (head) => piecesOf(head).find((piece) => /\p{L}/u.test(piece.text))?.text ?? contentOf(head);
    if (heads) return columns.map((column, at) => [column, tidy(nameOf(heads[at])).slice(0, 60)]);
  }
  return [];
}

/** @returns {{before: Map<El, string>, after: Map<El, string>}} By the element that a note stands before or after. */
export function notesOnPage() {
  const [before, after] = [new Map(), new Map()];
  for (const row of seen.tallRows.slice(0, 40))
    for (const [column, heading] of headedColumns(row))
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
