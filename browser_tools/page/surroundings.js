// What a control stands in: its row, its dialog or sentence, and the rows that are selected.

import { isChecked, isField, PRESSED } from "./controls.js";
import { holds, is, isDialog, isNative, nearest, parentOf, queryAll } from "./dom.js";
import { isPiece, joined, piecesOf, seen } from "./seen.js";
import { hasWords, tidy } from "./text.js";
import { last } from "./util.js";

const ROWS = "tr,li,article,[role=row],[role=listitem]";
const LONGEST_ROW = 400;
const SHORTEST_SENTENCE = 8;
const MOST_SELECTED = 100;

/** Text that is no control's caption or label. @param {Piece} piece */
const isLoose = (piece) => !piece.control && !piece.labels;

/**
 * The words of `outer` without those of its buttons, its labels and `own`.
 * @param {El} outer @param {Control | null} own @param {El | null} [apart] A part to leave out.
 */
const proseOf = (outer, own, apart) =>
  tidy(
    joined(
      piecesOf(outer).filter(
        ({ node, control, labels }) =>
          !labels && !(apart && holds(apart, node)) && (!control || (control !== own && control.kind !== "button")),
      ),
    ),
  );

/**
 * Among fields, only headings and whole sentences say anything: the rest is units, hints and marks.
 * @param {El} outer
 */
function statementsOf(outer) {
  const blocks = [...Map.groupBy(piecesOf(outer).filter(isLoose), (piece) => piece.block).values()];
  const said = blocks.filter((pieces) => pieces[0].zone & Region.HEADING || /[.!?。？]$/.test(tidy(joined(pieces))));
  return tidy(joined(said.flat()));
}

/**
 * A list's entry or a table's row; failing that, all that goes with this one of several like controls.
 * @param {Control} own
 */
export function rowOf(own) {
  /** @param {El} each */
  const says = (each) => is(each, ROWS) && each.textContent.length < 20000 && hasWords(proseOf(each, own));
  let row = nearest(parentOf(own.el), says, 8);
  if (!row) {
    const twins = seen.controls.filter((each) => each !== own && each.name === own.name && each.kind === own.kind);
    /** @param {El} each */
    const isLast = (each) => twins.some((twin) => holds(parentOf(each) ?? each, twin.el));
    row = twins.length ? nearest(own.el, isLast, 8) : null;
  }
  if (!row || row === nearest(own.el, isDialog)) return "";
  // The other entries of the control's own menu say nothing of the row.
  /** @param {El} each */
  const isMenu = (each) => !piecesOf(each).some(isLoose) && new Set(piecesOf(each).map(({ control }) => control)).size > 2;
  let menu = null;
  for (let each = parentOf(own.el); each && each !== row; each = parentOf(each)) if (isMenu(each)) menu = each;
  const text = proseOf(row, own, menu);
  return text.length <= LONGEST_ROW ? text : "";
}

/** The rows that a bulk action would work on. */
export function selectedRows() {
  const ticked = seen.controls.filter(({ el, kind }) => kind === "checkbox" && isChecked(el));
  const marked = queryAll(document, ":is(tr,[role=row]):is([aria-selected=true],.selected)");
  const rows = new Set([...marked, ...ticked.map(({ el }) => nearest(el, "tr,[role=row]", 6))]);
  const entries = [...rows].filter((row) => row !== null).filter((row) => !nearest(row, "thead"));
  const texts = entries.map((row) => proseOf(row, null)).filter((text) => text && text.length <= LONGEST_ROW);
  const more = texts.length - MOST_SELECTED;
  return more > 0 ? [...texts.slice(0, MOST_SELECTED), `and ${more} more`] : texts;
}

/**
 * @param {Control} own
 * @returns {Pick<Reply.Intent, "sentence" | "dialog" | "choices">}
 */
export function sentenceOf(own) {
  const dialog = nearest(own.el, isDialog);
  /** @param {El} each */
  const says = (each) => is(each, "body,main") || joined(piecesOf(each).filter(isLoose)).trim().length >= SHORTEST_SENTENCE;
  const outer = dialog ?? nearest(parentOf(own.el), says, 4);
  const buttons = seen.controls.filter(
    (each) => PRESSED.has(each.kind) && outer && holds(outer, each.el) && (each.kind !== "link" || own.kind === "link"),
  );
  // A cross in a corner is no answer, nor is a title that can be clicked.
  const worded = buttons.filter(
    (each) => !(each.zone & Region.HEADING) && (isNative(each.el) || hasWords(each.caption ?? "")),
  );
  const choices = worded.map((each) => each.name).slice(0, 20);
  const inForm = seen.controls.some((each) => isField(each) && outer && holds(outer, each.el));
  const text = !outer || is(outer, "body,main") ? "" : inForm ? statementsOf(outer) : proseOf(outer, own);
  if (dialog) return { sentence: text.slice(0, 500), dialog: dialog.role === "alertdialog" ? "alertdialog" : "dialog", choices };
  if (text && text.length <= 300) return { sentence: text, dialog: "", choices };
  // Loose on a page, a button may still answer the question just before it.
  const before = seen.tokens.slice(0, Math.max(seen.tokens.indexOf(own), 0)).filter(isPiece);
  const block = last(before.filter((piece) => !piece.control && hasWords(piece.text)))?.block;
  const question = tidy(joined(before.filter((piece) => piece.block === block && !piece.control)));
  return { sentence: /[?？]$/.test(question) && question.length <= 300 ? question : "", dialog: "", choices };
}

/** The heading that each control stands under. */
export function headings() {
  /** @type {Map<El, string>} */
  const under = new Map();
  /** @type {Token[]} */
  let heading = [];
  let within = false;
  for (const token of seen.tokens) {
    if (token.zone & Region.HEADING) heading = within ? [...heading, token] : [token];
    else if (token.kind) under.set(token.el, tidy(heading.map((each) => (each.kind ? each.name : each.text)).join("")));
    within = Boolean(token.zone & Region.HEADING);
  }
  return under;
}
