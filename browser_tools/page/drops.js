// Where to drop a dragged thing, and where it ended up. A board is known by its like columns side by side.

import { faceOf } from "./controls.js";
import { boxOf, elementAt, elementsIn, holds, is, parentOf, queryAll } from "./dom.js";
import { controlOf } from "./ids.js";
import { joined, piecesOf, seen } from "./seen.js";
import { hasWords, tidy } from "./text.js";
import { least, must } from "./util.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

/** @param {El} el */
const acrossOf = (el) => boxOf(el).left + boxOf(el).width / 2;

/** @param {El} column @param {El} el */
const spans = (column, el) => boxOf(column).left <= acrossOf(el) && acrossOf(el) <= boxOf(column).right;

/** A class often ends in the number of its column or card. @param {El} el */
const classesOf = (el) => [...el.classList].map((name) => name.replace(/\d+/g, ""));

/** @param {El} one @param {El} other */
const areAlike = (one, other) => one.localName === other.localName && classesOf(one)[0] === classesOf(other)[0];

/** @param {El} el */
const firstWords = (el) => tidy(piecesOf(el).find((piece) => hasWords(piece.text))?.text ?? "");

/**
 * The column that `el` is in, and the like one beside it that `other` is in, over or under.
 * @param {El} el @param {El} other @returns {[El, El] | null}
 */
function columnsAround(el, other) {
  for (let own = /** @type {El | null} */ (el); own && own !== document.body; own = parentOf(own)) {
    const [column, box] = [own, boxOf(own)];
    /** @param {El} each */
    const isBeside = (each) =>
      each !== column &&
      each.localName === column.localName &&
      Math.abs(boxOf(each).top - box.top) < 4 &&
      (is(each, "td,th") || Math.abs(boxOf(each).width - box.width) < box.width * 0.15);
    const row = [...elementsIn(own.parentElement ?? own)].filter(isBeside);
    const beside = row.find((each) => spans(each, other));
    if (beside && (areAlike(beside, own) || row.length > 1)) return [own, beside];
  }
  return null;
}

/**
 * A column's heading takes no drops. What is under it, and built like the card or its list, does.
 * @param {El} card @param {El} heading
 */
function listUnder(card, heading) {
  const [from, to] = columnsAround(card, heading) ?? [];
  const [column] = columnsAround(heading, card) ?? [];
  const heads = column && boxOf(heading).top - boxOf(column).top < 60 && boxOf(heading).bottom <= boxOf(card).top;
  if (!from || !to || !heads) return null;
  const inner = queryAll(to, "*").filter(drawn);
  for (let own = card; own !== from; own = must(parentOf(own))) {
    const likes = inner.filter((each) => areAlike(each, own) && boxOf(own).width > boxOf(from).width / 2);
    if (own.classList.length && likes.some((each) => holds(each, heading))) return null;
    const below = likes.find((each) => boxOf(each).top >= boxOf(heading).bottom - 2);
    if (below) return below;
  }
  return holds(to, heading) ? null : to;
}

/** A thing on the page, in a way that outlives a redraw. @typedef {{el: El, text: string, box: DOMRect}} Noted */

/** @param {El} el @returns {Noted} */
const noted = (el) => ({ el, text: firstWords(el), box: boxOf(el) });

/** @param {string} text */
const allSaying = (text) =>
  [...seen.pieces.values()]
    .filter((piece) => text && tidy(piece.text) === text && !(piece.zone & (Region.NOTICE | Region.ERROR)))
    .map((piece) => must(parentOf(piece.node)));

/** @type {{card: Noted, goal: Noted, zone: El | null, board: boolean, likes: El[], text: string}} */
let dragged;

/**
 * Call with the point that is about to be grabbed. Gives the way to the goal.
 * @param {number} id The goal. @param {number} x @param {number} y @returns {Reply.Middle}
 */
export function beforeDrag(id, x, y) {
  walk();
  const [card, goal] = [elementAt(x, y) ?? document.body, faceOf(controlOf(id))];
  const [from] = columnsAround(card, goal) ?? [];
  // In a row of things that are reordered, each is a column with nothing else in it.
  const board = Boolean(from && boxOf(from).width > 60 && boxOf(card).top > boxOf(from).top + 12) || listUnder(card, goal) !== null;
  dragged = {
    card: noted(card),
    goal: noted(goal),
    zone: listUnder(card, goal),
    board,
    likes: allSaying(firstWords(card)).filter((el) => !holds(card, el)),
    text: joined([...seen.pieces.values()]),
  };
  return middleOf(goal, dragged.zone);
}

/** @param {El} goal @param {El | null} zone @returns {Reply.Middle} */
function middleOf(goal, zone) {
  const { x, y, width, height } = boxOf(zone ?? goal);
  return { x: x + width / 2, y: y + Math.min(height / 2, zone ? 30 : Infinity), size: Math.min(width, height) };
}

/**
 * Brings the place to drop on into view. It need not be on top.
 * @param {number} id @returns {Reply.Middle}
 */
export function dropPlace(id) {
  const goal = faceOf(controlOf(id));
  const zone = dragged?.goal.el === goal && dragged.zone?.isConnected ? dragged.zone : null;
  const [el, { x, y }] = [zone ?? goal, middleOf(goal, zone)];
  if (!holds(el, elementAt(x, y))) el.scrollIntoViewIfNeeded(false);
  return middleOf(goal, zone);
}

/** @param {Noted} thing @param {El[]} others Those that said the same before. */
function foundAgain({ el, text, box }, others) {
  if (el.isConnected && drawn(el) && firstWords(el) === text) return el;
  const all = allSaying(text).filter((each) => !others.includes(each));
  return least(all, (each) => Math.hypot(boxOf(each).x - box.x, boxOf(each).y - box.y))[0] ?? null;
}

/** @returns {Reply.Drop} */
export function afterDrop() {
  walk();
  const [card, goal] = [foundAgain(dragged.card, dragged.likes), foundAgain(dragged.goal, [])];
  const changed = joined([...seen.pieces.values()]) !== dragged.text;
  if (!card || !goal) return { changed, stayed: false, column: null };
  /** @param {"x" | "y"} axis */
  const shift = (axis) => boxOf(card)[axis] - boxOf(goal)[axis] - (dragged.card.box[axis] - dragged.goal.box[axis]);
  const stayed = Math.hypot(shift("x"), shift("y")) < 2;
  const [wanted, actual] = (dragged.board && columnsAround(goal, card)) || [];
  if (!wanted || !actual || spans(wanted, card)) return { changed, stayed, column: null };
  // A card may be copied, and the board may be drawn anew with another of the same name in it.
  const all = allSaying(dragged.card.text);
  const copied = all.some((el) => spans(wanted, el) && !dragged.likes.includes(el) && !holds(goal, el));
  return copied ? { changed, stayed: false, column: null } : { changed, stayed, column: firstWords(actual) };
}
