// What the last walk of the document found: a flat list of tokens, which are pieces of text, controls and gaps.

import { childrenOf, isElement, isNative, parentOf } from "./dom.js";
import { tidy } from "./text.js";
import { must } from "./util.js";

/** Tokens for the end of a line and the start of a cell. @type {Gap} */
export const BREAK = { zone: 0 };
/** @type {Gap} */
export const CELL = { zone: 0 };
/** An empty cell. @type {Gap} */
export const BLANK = { zone: 0, text: "" };

/** @returns {Seen} */
const nothingSeen = () => ({
  tokens: [],
  controls: [],
  closed: [],
  unseen: [],
  byElement: new Map(),
  pieces: new Map(),
  labels: new Map(),
  standIns: new Map(),
  backdrops: new Map(),
  tallRows: [],
  emptyCells: 0,
});

export let seen = nothingSeen();

export function forgetSeen() {
  seen = nothingSeen();
}

/** @param {Token} token @returns {token is Piece} */
export const isPiece = (token) => token.node !== undefined;

/** @param {Token} token @returns {token is Control} */
export const isControl = (token) => token.kind !== undefined;

/**
 * Adds a control to what the walk has found.
 * @param {Control} control
 */
export function register(control) {
  seen.controls.push(control);
  seen.byElement.set(control.el, control);
  return control;
}

/**
 * The pieces of visible text within `el`, leaving out what its fields hold.
 * @param {El} el @param {Piece[]} found
 */
export function piecesOf(el, found = []) {
  for (const node of childrenOf(el)) {
    const piece = seen.pieces.get(node);
    if (piece) found.push(piece);
    else if (isElement(node) && !isNative(node) && !seen.standIns.has(node)) piecesOf(node, found);
  }
  return found;
}

/**
 * The text of `pieces`, with a space between those of different blocks.
 * @param {{text?: string, block?: El, zone: number}[]} pieces
 */
export const joined = (pieces) =>
  pieces.map((piece, at) => (at && piece.block !== pieces[at - 1].block ? " " : "") + piece.text).join("");

/** @param {Piece} piece */
export const isBold = (piece) => Number(getComputedStyle(parentOf(piece.node) ?? piece.block).fontWeight) >= 600;

/** @param {El} el */
export const textOf = (el) => joined(piecesOf(el));

/** @param {El} el */
export function headingBefore(el) {
  const heading = seen.tokens.findLast(
    (token) =>
      token.zone & Region.HEADING &&
      (token.kind ? token.el : must(token.node)).compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  return tidy((heading?.kind ? heading.name : heading?.text) ?? "");
}
