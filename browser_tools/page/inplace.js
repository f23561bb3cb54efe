// Text that turns into a field when it is clicked, as a grid's cells do.

import { pause } from "./changes.js";
import { faceOf, isField, isSecret, TOGGLES, valueOf } from "./controls.js";
import { boxOf, focused, holds, nearest, parentOf } from "./dom.js";
import { controlOf, summary } from "./ids.js";
import { shownBefore } from "./lists.js";
import { piecesOf, seen } from "./seen.js";
import { tidy } from "./text.js";
import { must } from "./util.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

const GRID_CELLS = "td,[role=cell],[role=gridcell]";

/** The elements around the text that is being edited, innermost first: a redraw may replace some. @type {El[]} */
let editedIn = [];

/**
 * Call before the first click. Gives the only box of the row, and whether the text is in a cell.
 * @param {number} id @returns {Reply.Cell}
 */
export function beforeEditing(id) {
  const { el } = controlOf(id);
  const cell = nearest(el, GRID_CELLS, 4);
  editedIn = [];
  for (let each = /** @type {El | null} */ (cell ?? el); each; each = parentOf(each)) editedIn.push(each);
  const row = nearest(el, "tr,li,[role=row],[role=listitem]", 6);
  // A grid may draw one row in several parts.
  /** @param {El} box */
  const inRow = (box) =>
    row && (holds(row, box) || (row.ariaRowIndex && box.closest("[role=row]")?.ariaRowIndex === row.ariaRowIndex && row.closest("[role$=grid]")?.contains(box)));
  const boxes = seen.controls.filter((each) => each.kind === "checkbox" && inRow(each.el));
  const own = boxes.filter((each) => cell && holds(cell, each.el));
  const [box, ...others] = own.length ? own : boxes;
  return { gridded: cell !== null, box: box && !others.length ? summary(box) : null };
}

const stillAround = () => must(editedIn.find((el) => el.isConnected && el.checkVisibility()));

/**
 * The field that has appeared in the text's place.
 * @returns {Reply.Target | null}
 */
export function fieldInPlace() {
  walk();
  const place = boxOf(stillAround());
  /** @param {Control} control */
  const covers = (control) => {
    const { left, right, top, bottom } = boxOf(faceOf(control));
    return left < place.right && right > place.left && top < place.bottom - 3 && bottom > place.top + 3;
  };
  const fresh = seen.controls.filter(
    (each) => isField(each) && !TOGGLES.has(each.kind) && !shownBefore.has(each.el) && covers(each),
  );
  const field = fresh.find((each) => holds(each.el, focused())) ?? (fresh.length === 1 ? fresh[0] : null);
  return field && summary(field);
}

/**
 * One way to end an edit. No key or click is real, since Enter would also send a form. True if the field has gone.
 * @param {number} id @param {"enter" | "away"} how
 */
export async function endEditing(id, how) {
  const control = controlOf(id);
  const isOpen = () => control.el.isConnected && (drawn(control.el) || drawn(faceOf(control))) && !(control.el === editedIn[0] && !control.el.isContentEditable);
  const everywhere = { bubbles: true, cancelable: true, composed: true };
  if (isOpen() && how === "enter") {
    const key = { key: "Enter", code: "Enter", keyCode: 13, which: 13, ...everywhere };
    for (const type of ["keydown", "keypress", "keyup"])
      if (control.el.isConnected && !control.el.dispatchEvent(new KeyboardEvent(type, key))) break;
  } else if (isOpen()) {
    focused()?.blur?.();
    const outside = nearest(stillAround(), "table,[role$=grid]") ?? parentOf(stillAround());
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
      outside?.dispatchEvent(new PointerEvent(type, everywhere));
  }
  for (const end = performance.now() + 200; isOpen() && performance.now() < end;) await pause(10);
  return !isOpen();
}

/**
 * What stands where the text was, with the values of any fields there.
 * @returns {string[]}
 */
export function textInPlace() {
  walk();
  const outer = stillAround();
  const fields = seen.controls.filter((each) => isField(each) && !isSecret(each.el) && holds(outer, each.el));
  const texts = piecesOf(outer).map((piece) => piece.text);
  return [...fields.map(valueOf), texts.join(""), ...texts].map(tidy).filter(Boolean).slice(0, 3000);
}
