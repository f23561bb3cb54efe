// Scripted lists and menus: opening them, and the choices that they then offer.

import { askProbe, changes, listeners, nextFrame } from "./changes.js";
import { faceOf, isDisabled, isSecret, newControl, PRESSED, TOGGLES, valueOf } from "./controls.js";
import { attr, boxOf, focused, holds, is, isFloating, linked, nearest, parentOf } from "./dom.js";
import { touched, typedInto } from "./forms.js";
import { controlOf, known, remember, summary } from "./ids.js";
import { goesOn } from "./paging.js";
import { rowLists } from "./rows.js";
import { scrollerOf } from "./scroll.js";
import { joined, seen } from "./seen.js";
import { grader, hasWords, keyOf, tidy, WHOLE } from "./text.js";
import { least, must } from "./util.js";
import { drawn, fadingIn } from "./visibility.js";
import { walk } from "./walk.js";

/** @type {Set<Node>} */
export let shownBefore = new Set();
export let valueBefore = "";
/** The walk that `shownBefore` is from. */
export let seenBefore = seen;
let wrapped = false;

/**
 * Call before opening a list: what appears after this belongs to it.
 * @param {number} id
 */
export function beforeOpening(id) {
  const control = controlOf(id);
  const own = new Set(control.menu?.map(({ el }) => el));
  shownBefore = new Set([...seen.pieces.keys(), ...seen.controls.map(({ el }) => el).filter((el) => !own.has(el))]);
  valueBefore = isSecret(control.el) ? "" : valueOf(control);
  [seenBefore, wrapped] = [seen, false];
  touched.add(control.el);
}

const NO_CHOICE =
  /^\W*(no (results?|match|options?|items?|data)|nothing|not found|searching|loading|please (enter|type|wait)|type to|(add|create)\b.*["“…]|\d+ results?)/i;

/** @param {Control} control */
function offeredBy(control) {
  const face = faceOf(control);
  const owners = [control.el, face, ...face.querySelectorAll("[aria-controls],[aria-owns]")];
  const owned = owners.flatMap((el) => [...linked(el, "aria-controls"), ...linked(el, "aria-owns")]);
  /** @param {Node} node */
  const fresh = (node) => !shownBefore.has(node);
  const items = seen.controls.filter((each) => each !== control && (PRESSED.has(each.kind) || TOGGLES.has(each.kind)));
  /** @param {El} el */
  const inOpen = (el) => holds(face, el) && stillOpen(control.id);
  const options = items.filter(
    ({ el }) => el.role === "option" && (fresh(el) || inOpen(el) || owned.some((list) => holds(list, el))),
  );
  if (options.length) return options;
  const earlier = Map.groupBy(seenBefore.pieces.values(), (piece) => piece.block);
  /** Text that is merely drawn anew is no choice. @param {Piece} piece */
  const isNew = (piece) => fresh(piece.node) && !earlier.get(piece.block)?.some(({ text }) => text === piece.text);
  const blocks = Map.groupBy(
    [...seen.pieces.values()].filter(
      (piece) => isNew(piece) && !piece.control && !piece.labels && !(piece.zone & (Region.ERROR | Region.NOTICE)),
    ),
    (piece) => piece.block,
  );
  const plain = [...blocks.values()].map((pieces) =>
    newControl(must(parentOf(pieces[0].node)), "words", { name: tidy(joined(pieces)), words: pieces[0] }),
  );
  const opened = items.filter(({ el, pieces }) => (pieces?.length ? pieces.some(isNew) : fresh(el)));
  // A scroll bar that a script draws has only a class for a name.
  const worded = opened.filter(({ el, kind }) => kind !== "item" || hasWords(el.textContent) || is(el, "[title],[aria-label]"));
  const rows = otherRowsOf(control);
  return [...(worded.length ? worded : opened), ...plain].filter(({ el }) => !rows.some((row) => holds(row, el)));
}

/**
 * The other rows of a long list that a control stands in. Scrolling draws new ones, and their cells are no choices.
 * @param {Control} control
 */
function otherRowsOf({ el }) {
  const list = rowLists().find((each) => each.rows.some((row) => holds(row, el)) && goesOn(each));
  return list?.rows.filter((row) => !holds(row, el)) ?? [];
}

/**
 * Whether `el` is in a box that floats just under or over a field, and takes clicks.
 * @param {Control} control @param {El} el
 */
function hangsFrom(control, el) {
  const layer = nearest(el, isFloating, 5);
  const live = getComputedStyle(el).cursor === "pointer" || nearest(el, (each) => listeners.has(each), 3);
  const [own, box] = [boxOf(faceOf(control)), boxOf(layer ?? nearest(el, (each) => each.childElementCount > 1, 3) ?? el)];
  const near = Math.min(Math.abs(box.top - own.bottom), Math.abs(own.top - box.bottom)) < 60;
  return near && box.left < own.right && box.right > own.left && Boolean(live || (layer && !holds(layer, control.el) && layer.querySelector("* + *")));
}

/**
 * The open list's choices that fit `wanted`, and whether there is a box to search it by.
 * @param {number} id @param {string} wanted @returns {Reply.Choices}
 */
export function choices(id, wanted) {
  const control = controlOf(id);
  walk();
  const all = offeredBy(control).filter((each) => each.name && !NO_CHOICE.test(each.name));
  const offered = all.filter((each) => !isDisabled(each.el));
  const grade = grader(wanted);
  const words = wanted.split(/[\s,]+/).filter(hasWords).map(grader);
  /** @param {Control} each */
  const fit = (each) =>
    Math.min(
      grade(each.name),
      ...(each.pieces ?? []).map((piece) => grade(piece.text) + 2.5),
      words.length > 1 && words.every((word) => word(each.name) <= WHOLE + 1) ? 7 : Infinity,
    );
  // Disabled choices are matched too, or the next best would be taken in their place.
  const best = least(all, fit).filter(
    (each) => offered.includes(each) || !offered.some((other) => other.name === each.name),
  );
  const barred = best.length > 0 && !best.some((each) => offered.includes(each));
  const box = focused();
  const searchable =
    box?.localName === "input" && !box.readOnly
      ? box
      : seen.controls.find((each) => typedInto(each) && !shownBefore.has(each.el))?.el;
  const distinct = best.every((each) => each.name === best[0].name) ? best.slice(0, 1) : best;
  return {
    fitting: barred ? [] : distinct.slice(0, 12).map((each) => summary(each)),
    disabled: barred ? best[0].name : null,
    whole: best.length > 0 && fit(best[0]) <= WHOLE,
    offered: offered.map((each) => each.name),
    listed: offered.some(({ el, kind }) => kind !== "words" || nearest(el, "li", 2) || hangsFrom(control, el)),
    anchor: offered.length ? remember(offered[offered.length >> 1]).id : null,
    box: searchable ? remember(newControl(searchable, "text")).id : null,
  };
}

/**
 * Scrolls a list that draws only some of its choices. It may open anywhere, so it goes round once. False at its end.
 * @param {number} id
 */
export async function scrollChoices(id) {
  const { el } = controlOf(id);
  if (!el.isConnected) return true;
  /** A list that scrolls by script hides its overflow. @param {El} each */
  const clips = (each) => each.scrollHeight > each.clientHeight + 20 && getComputedStyle(each).overflowY !== "visible";
  const pane = nearest(parentOf(el), clips, 4) ?? scrollerOf(el, false);
  if (pane === document.scrollingElement || pane === document.body) return false;
  const before = pane.scrollTop;
  pane.scrollBy({ top: pane.clientHeight, behavior: "instant" });
  if (pane.scrollTop === before && !wrapped) {
    wrapped = true;
    pane.scrollTo({ top: 0, behavior: "instant" });
  }
  const moved = pane.scrollTop !== before;
  await nextFrame().then(nextFrame);
  return moved;
}

/** Lets the list be gone through once more. */
export function rewindChoices() {
  wrapped = false;
}

/**
 * The choices that a list shows. What was typed to search it is none of them.
 * @param {number} id
 */
export function chosenIn(id) {
  walk();
  const control = controlOf(id);
  const shown = typedInto(control) && !control.el.readOnly ? control.shows : valueOf(control);
  return shown ? shown.split(", ") : [];
}

/** @param {Control} control */
const expanders = (control) => [control.el, faceOf(control), ...faceOf(control).querySelectorAll("[aria-expanded]")];

/** @param {number} id */
export function stillOpen(id) {
  return expanders(controlOf(id)).some((el) => el.ariaExpanded === "true");
}

/**
 * Whether a field that was typed into says that it has a list which is still closed.
 * @param {number} id
 */
export function wantsOpening(id) {
  return controlOf(id).el.ariaExpanded === "false";
}

/** @param {number} id */
export function takesSeveral(id) {
  const control = controlOf(id);
  const lists = expanders(control).flatMap((el) => linked(el, "aria-controls"));
  // The input may stand in a list of what has been chosen.
  const amongChosen = typedInto(control) && nearest(parentOf(control.el), "[role=listbox]", 1);
  return Boolean(control.el.multiple || amongChosen) || lists.some((list) => list.ariaMultiSelectable === "true");
}

/** The controls that were in sight before a menu was opened. @type {Seen["byElement"]} */
let beforeMenu = new Map();

/**
 * The control that opens the menu which hides an item; null once the item is in sight.
 * @param {number} id @returns {Reply.Target | null}
 */
export function openerFor(id) {
  const item = controlOf(id);
  walk();
  if (seen.byElement.has(item.el) || drawn(item.el)) return null;
  beforeMenu = seen.byElement;
  return summary(seen.closed.find(({ el }) => el === item.el)?.opener ?? must(item.opener));
}

/**
 * Many menus stay hidden, and a copy of them is shown. The item's number then goes to its copy.
 * @param {number} id
 */
function adoptCopy(id) {
  const item = controlOf(id);
  walk();
  const copies = seen.controls.filter(
    ({ el, name }) => !beforeMenu.has(el) && keyOf(name) === keyOf(item.name) && attr(el, "href") === attr(item.el, "href"),
  );
  if (copies.length === 1) known.set(id, { ...copies[0], id });
  return copies.length === 1;
}

/**
 * Waits up to `limit` ms for the menu around a closed item to open.
 * @param {number} id @param {number} limit
 */
export async function appears(id, limit) {
  const { el } = controlOf(id);
  const menu = seen.closed.find((item) => item.el === el)?.closedIn ?? el;
  const shows = () => drawn(el) || (!is(menu, "details > *") && drawn(menu) && !fadingIn(menu));
  for (let looked = -1, start = performance.now(); !shows(); await nextFrame()) {
    if (looked !== changes && adoptCopy(id)) return true;
    looked = changes;
    if (performance.now() - start >= (askProbe().timer <= 600 ? Math.max(limit, 800) : limit)) return false;
  }
  return true;
}
