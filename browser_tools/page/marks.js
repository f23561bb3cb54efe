// How one row or button stands out from those beside it. Only a snapshot needs that, so no other walk pays for it.

import { isChecked, PRESSED, TOGGLES } from "./controls.js";
import { boxOf, is, parentOf } from "./dom.js";
import { rowLists, shownIn } from "./rows.js";
import { isBold, piecesOf, seen } from "./seen.js";
import { hasWords } from "./text.js";
import { last } from "./util.js";

const MOST_ROWS = 200;
const TYPED_OR_CHOSEN = "input:not([type=checkbox],[type=hidden]),select,textarea";

/**
 * The only one of three or more that has another background, unless the pointer gives it that.
 * @param {El[]} peers
 */
function oddOne(peers) {
  const groups = [...Map.groupBy(peers, (el) => getComputedStyle(el).backgroundColor).values()];
  const odd = groups.length === 2 && peers.length > 2 ? groups.find((group) => group.length === 1)?.[0] : undefined;
  return odd && !is(odd, ":hover") ? odd : undefined;
}

/** @param {Piece} piece @param {"bold" | "selected" | "highlighted"} look */
function mark(piece, look) {
  const control = piece.control ?? piece.labels;
  if (control && look === "highlighted") control.highlighted = true;
  else if (control) control.look = [control.look, look].filter(Boolean).join(" ");
  else piece.zone |= { bold: Region.BOLD, selected: Region.SELECTED, highlighted: Region.HIGHLIGHTED }[look];
}

/** Unread mail is bold, and the one that is open has another colour. @param {RowList} list */
function markRows(list) {
  const rows = list.rows
    .slice(0, MOST_ROWS)
    .map((el) => ({ el, pieces: piecesOf(el).filter((piece) => hasWords(piece.text) && !piece.sign) }))
    .filter(({ pieces }) => pieces.length > 1 && pieces.length < 30 && pieces[0].block !== last(pieces).block)
    .filter(({ el }) => boxOf(el).height < 120 && !el.querySelector(TYPED_OR_CHOSEN));
  if (rows.length < 2 || rows.length < list.rows.slice(0, MOST_ROWS).length * 0.8) return;
  const bold = rows.map(({ pieces }) => pieces.filter((piece) => isBold(piece) && !(piece.zone & Region.HEADING)));
  const headed = bold[0].length === rows[0].pieces.length && !bold[0].some((piece) => /\d/.test(piece.text));
  // A sender may be bold in every row, and the subject only in some.
  const fewest = Math.min(...bold.map((pieces) => pieces.length));
  for (const pieces of bold.slice(Number(headed))) if (pieces[fewest]?.text.trim()[1]) mark(pieces[fewest], "bold");
  // Three striped rows have an odd one too.
  const odd = rows.length > 3 ? oddOne(rows.slice(Number(headed)).map(({ el }) => el)) : undefined;
  for (const { el, pieces } of rows) {
    const said = () =>
      seen.byElement.get(el)?.el.ariaSelected === "true" ||
      seen.controls.some((each) => TOGGLES.has(each.kind) && el.contains(each.el) && isChecked(each.el));
    const look = el.ariaSelected === "true" ? "selected" : el === odd ? "highlighted" : "";
    if (look && !said()) mark(last(pieces), look);
  }
}

/** Of buttons that touch, as tabs do, the one in another colour is the chosen one. */
function markChoices() {
  const pressed = seen.controls.filter((control) => PRESSED.has(control.kind) && hasWords(control.caption ?? ""));
  for (const [parent, group] of Map.groupBy(pressed, (control) => parentOf(control.el))) {
    if (!parent || group.length < 3 || group.length > 12 || shownIn(parent).length !== group.length) continue;
    const boxes = group.map(({ el }) => boxOf(el));
    const touching = boxes.every((box, at) => !at || Math.abs(box.left - boxes[at - 1].right) < 3);
    const odd = touching && seen.byElement.get(oddOne(group.map(({ el }) => el)));
    if (odd) odd.highlighted = true;
  }
}

export function markLooks() {
  for (const list of rowLists().slice(0, 40)) markRows(list);
  markChoices();
}
