// Where to put the pointer for a control, and making sure that it lands there.

import { changes, listeners, nextFrame, runsBriefly, transitionOf } from "./changes.js";
import { nameFromCode } from "./codes.js";
import { faceOf, isSecret, newControl, PRESSED } from "./controls.js";
import {
  asTag,
  attr,
  boxOf,
  DIALOGS,
  elementAt,
  fire,
  holds,
  is,
  isFloating,
  isText,
  nearest,
  parentOf,
  rootOf,
  selectAll,
} from "./dom.js";
import { controlOf, summary } from "./ids.js";
import { exposedAt, intentOfClick } from "./intent.js";
import { piecesOf, seen, textOf } from "./seen.js";
import { keyOf, tidy, wordsPattern } from "./text.js";
import { must } from "./util.js";
import { openModal } from "./visibility.js";
import { walk } from "./walk.js";

/** @param {Control} control */
function rangeOf(control) {
  const node = control.words?.node;
  if (!node || !isText(node) || !node.isConnected) return null;
  const range = new Range();
  range.selectNodeContents(node);
  const match = control.wanted && wordsPattern(control.wanted, false).exec(node.data);
  if (match) {
    range.setStart(node, match.index);
    range.setEnd(node, match.index + match[0].length);
  }
  return range;
}

/** @param {Control} control */
function pointsOf(control) {
  const el = faceOf(control);
  /** @param {Iterable<DOMRect>} boxes */
  const sized = (boxes) => [...boxes].filter((box) => box.width > 0 && box.height > 0);
  let boxes = sized((rangeOf(control) ?? el).getClientRects());
  if (!boxes.length) boxes = sized([...el.querySelectorAll("*")].slice(0, 5).map(boxOf));
  const points = [];
  for (const box of boxes.slice(0, 3)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const [across, down] of [
      [0.5, 0.5],
      [0.2, 0.5],
      [0.8, 0.5],
      [0.5, 0.15],
      [0.5, 0.85],
      [0.04, 0.5],
    ]) {
      points.push({ x: left + width * across, y: top + height * down });
    }
  }
  return points;
}

/**
 * Whether `el` is a control of its own inside `control`, which was not in sight when that was named: one that is
 * transparent, or comes under the pointer.
 * @param {El} el @param {Control} control
 */
function isLurking(el, control) {
  if (!listeners.has(el) && !is(el, "a[href],button,[role=button],[role=link],[role=menuitem],[onclick]")) return false;
  const called = keyOf(el.textContent) || keyOf(el.ariaLabel ?? attr(el, "title"));
  const known = control.pieces ?? (control.words ? [control.words] : []);
  if (!known.length || !called || keyOf(control.name) === called) return false;
  return !known.some((piece) => holds(el, piece.node)) && !is(control.el, "a[href],button");
}

/**
 * Whether a click on `hit` is a click on `control`.
 * @param {El | null} hit @param {Control} control
 */
function reaches(hit, control) {
  const el = faceOf(control);
  if (!hit) return false;
  const pressed = nearest(hit, (each) => each === el || PRESSED.has(seen.byElement.get(each)?.kind));
  if (holds(el, hit) && !control.face && nearest(hit, (each) => each === el || isLurking(each, control)) !== el) return false;
  if (holds(el, hit))
    return (
      pressed === el ||
      !pressed ||
      Boolean(control.face && control.kind === "select" && seen.byElement.get(pressed)?.kind === "item")
    );
  if (hit === control.el || nearest(hit, "label")?.control === control.el) return true;
  if (holds(hit, el))
    return rootOf(hit)
      ? true
      : hit !== document.body &&
          hit !== document.documentElement &&
          (control.kind === "words" || control.kind === "shape" || getComputedStyle(el).pointerEvents === "none");
  // Decoration lies over many controls: a drawn tick, a floating label, a link stretched over its card.
  const [own, other] = [boxOf(el), boxOf(hit)];
  const wrapper = nearest(el, (each) => holds(each, hit), 2);
  const small = other.width * other.height < 4 * own.width * own.height;
  return (
    Boolean(wrapper) && wrapper !== document.body && small && !pressed && getComputedStyle(hit).position !== "fixed"
  );
}

/**
 * The layer that `hit` belongs to, in words, with its buttons.
 * @param {El} hit @param {El} el @returns {Reply.Cover}
 */
function coverOf(hit, el) {
  /** @param {El} each */
  const floats = (each) =>
    !holds(each, el) && (is(each, DIALOGS) || /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  let layer = hit;
  for (let each = /** @type {El | null} */ (hit); each; each = parentOf(each)) if (floats(each)) layer = each;
  if (!tidy(textOf(layer))) layer = openModal() ?? layer;
  const buttons = seen.controls.filter((control) => PRESSED.has(control.kind) && holds(layer, control.el));
  return {
    text:
      tidy(
        piecesOf(layer)
          .filter((piece) => !piece.control)
          .map((piece) => piece.text)
          .join(" "),
      ) ||
      layer.ariaLabel ||
      attr(layer.querySelector("[title]") ?? layer, "title") ||
      nameFromCode(layer) ||
      layer.localName,
    buttons: buttons.slice(0, 6).map((control) => summary(control)),
    fixed:
      Boolean(nearest(hit, (each) => !holds(each, el) && getComputedStyle(each).position === "fixed")) ||
      is(layer, DIALOGS),
  };
}

/**
 * Scrolls the control into view. Gives a point on it, or what covers it.
 * @param {Control} control @returns {Reply.Aim}
 */
export function reach(control) {
  const el = faceOf(control);
  if (!el.isConnected) return { gone: true };
  let cover = null;
  for (const block of /** @type {const} */ ([null, "center", "start", "end"])) {
    if (block)
      (control.words?.node.parentElement ?? el).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    const points = pointsOf(control);
    const point = points.find(({ x, y }) => reaches(elementAt(x, y), control));
    if (point) return { point };
    if (points.length && (block === "center" || !cover)) cover = elementAt(points[0].x, points[0].y);
  }
  return cover ? { cover: coverOf(cover, el) } : { gone: true };
}

/** @type {{control: Control, until: number, landed?: boolean} | null} */
let aimed = null;

/**
 * The page may move or swap things between aim and click. Then the click is swallowed, and tried again.
 * @param {MouseEvent} event
 */
function guardClick(event) {
  if (!aimed || !event.isTrusted) return;
  // A click that comes late, or whose start the page kept to itself, goes through and must not be repeated.
  if (performance.now() > aimed.until) aimed.landed = true;
  aimed.landed ??= event.type !== "pointerdown" || reaches(elementAt(event.clientX, event.clientY), aimed.control);
  if (aimed.landed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {number} id @param {boolean} clicking @returns {Promise<Reply.Aim>} */
export async function aim(id, clicking) {
  const control = controlOf(id);
  /** @param {El} el */
  const travels = (el) =>
    el.getAnimations().some((each) => runsBriefly(each) && !/color|shadow|outline/.test(transitionOf(each) ?? ""));
  for (let frames = 0; frames < 40 && nearest(faceOf(control), travels); frames++) await nextFrame();
  const reached = reach(control);
  if (!reached.point || !clicking) return reached;
  for (const type of /** @type {const} */ (["pointerdown", "mousedown", "pointerup", "mouseup", "click"]))
    addEventListener(type, guardClick, true);
  aimed = { control, until: performance.now() + 3000 };
  const hit = elementAt(reached.point.x, reached.point.y);
  const pressed = holds(control.el, hit) || control.face || !nearest(hit, "a,button") ? control.el : must(hit);
  const intent = intentOfClick(pressed, control);
  shownAtOpener = intent.kind === "opener" ? new Set(seen.controls.map(({ el }) => el)) : null;
  return { ...reached, changes, intent };
}

/** The controls that showed when a menu was asked for, until the next click. @type {Set<El> | null} */
let shownAtOpener = null;

/**
 * Of twins, the one in the menu that the last click opened.
 * @param {Candidate[]} twins
 */
export function inOpenedMenu(twins) {
  const fresh = twins.filter(({ control: { el } }) => shownAtOpener && !shownAtOpener.has(el) && nearest(el, isFloating));
  return fresh.length === 1 ? fresh : twins;
}

/** False if the last click was swallowed, null if it never came to this document. */
export function landed() {
  const outcome = aimed?.landed ?? null;
  aimed = null;
  return outcome;
}

/**
 * Carries a point in a child frame's viewport over to this one's.
 * @param {number} id @param {Reply.Point} point @param {boolean} settle @returns {Promise<Reply.Aim>}
 */
export async function throughFrame(id, point, settle) {
  const { el } = controlOf(id);
  const place = () => {
    const [box, style] = [boxOf(el), getComputedStyle(el)];
    const scale = box.width / asTag(el, "iframe").offsetWidth || 1;
    return {
      x: box.left + (el.clientLeft + parseFloat(style.paddingLeft) + point.x) * scale,
      y: box.top + (el.clientTop + parseFloat(style.paddingTop) + point.y) * scale,
    };
  };
  let at = place();
  if (elementAt(at.x, at.y) !== el) {
    el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
    at = place();
  }
  // The browser routes a click to another process by the last frame that it drew.
  if (settle) await nextFrame().then(nextFrame);
  const hit = elementAt(at.x, at.y);
  return hit === el ? { point: at } : hit ? { cover: coverOf(hit, el) } : { gone: true };
}

/**
 * What is at a point of the viewport: a frame to look into, or something to click.
 * @param {number} x @param {number} y @returns {Reply.Hit | Reply.FrameHit | null}
 */
export function atPoint(x, y) {
  walk();
  const hit = elementAt(x, y);
  if (!hit) return null;
  const control = seen.byElement.get(nearest(hit, (el) => seen.byElement.has(el))) ?? newControl(hit, "words");
  if (control.kind !== "frame")
    return { changes, intent: intentOfClick(hit, control), name: control.name, exposed: exposedAt(hit) };
  const box = boxOf(hit);
  return { frame: control.id, x: x - box.left - hit.clientLeft, y: y - box.top - hit.clientTop };
}

/**
 * Selects the text that was found, or all of a control's, as a drag across it would.
 * @param {number} id
 */
export function selectText(id) {
  const control = controlOf(id);
  if (control.el.select) {
    selectAll(control.el);
    return isSecret(control.el) ? "" : (control.el.value ?? "");
  }
  let range = control.words && wordsPattern(control.wanted ?? "", false).test(control.words.text) && rangeOf(control);
  if (!range) {
    range = new Range();
    range.selectNodeContents(control.run?.[0].block ?? control.el);
  }
  nearest(control.el, "[contenteditable]")?.focus?.();
  getSelection()?.removeAllRanges();
  getSelection()?.addRange(range);
  fire(control.el, "mouseup");
  return String(getSelection());
}
