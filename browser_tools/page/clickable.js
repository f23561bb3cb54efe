// Whether something that the walk has just visited is worth a control of its own.

import { rgba } from "./colours.js";
import { PRESSED } from "./controls.js";
import { boxOf, elementsIn, idAndClass, is, nearest } from "./dom.js";
import { seen } from "./seen.js";
import { drawn, offPage, scrolledBy } from "./visibility.js";

const SHAPES = new Set(["circle", "ellipse", "rect", "polygon", "polyline", "path", "line", "text"]);

/** @param {El} el */
export function isList(el) {
  if (/^(ul|ol|table|tbody|svg|g)$/.test(el.localName)) return true;
  const [first, second] = elementsIn(el);
  return (
    Boolean(second) && first.localName === "div" && second.localName === "div" && first.className === second.className
  );
}

/**
 * Whether an element that only a script or the cursor marks as clickable is one thing to click.
 * @param {El} el @param {number} start @param {boolean} pointer
 */
export function isOneThing(el, start, pointer) {
  let [length, blocks] = [0, new Set()];
  for (let at = start; at < seen.tokens.length; at++) {
    const token = seen.tokens[at];
    if (token.kind || (length += token.text?.length ?? 0) > 300) return false;
    if (token.node && !token.sign) blocks.add(token.block);
  }
  const { width, height } = boxOf(el);
  if (length) return pointer || blocks.size === 1 || (height < 100 && !isList(el));
  const { backgroundColor, backgroundImage } = getComputedStyle(el);
  const blank = !el.querySelector("svg,img,i") && !rgba(backgroundColor)[3] && backgroundImage === "none";
  // Rows keep a blank strip for the scroll bar.
  if (blank && width < 12 && height > 2 * width) return false;
  return (
    width > 3 &&
    height > 3 &&
    width * height < 90000 &&
    !/spacer|resizer|splitter|divider|separator|scrollbar/i.test(idAndClass(el)) &&
    !(getComputedStyle(el).cursor.endsWith("resize") && nearest(el, "th,[role=columnheader]", 4))
  );
}

/**
 * Of a drawing, the parts that are worked, and the plain shapes of a simple one.
 * @param {El} el @param {string} tag @param {boolean | undefined} worked
 */
export function isFigure(el, tag, worked) {
  if (tag !== "svg" && !SHAPES.has(tag)) return false;
  const { width, height } = boxOf(el);
  const top = el.ownerSVGElement ?? el;
  const simple =
    !is(top, "[aria-hidden=true],[role=img]") &&
    top.getElementsByTagName("*").length <= 60 &&
    !top.querySelector("path");
  return width + height > 4 && (worked || simple);
}

/** @param {El} el @param {Kind} kind @param {number} start */
export function hasRoom(el, kind, start) {
  if (seen.tokens.length > start) return true;
  const box = boxOf(el);
  const smallest = kind === "frame" ? 9 : 1;
  if (box.width > smallest && box.height > smallest) return !offPage(box) || Boolean(scrolledBy(el));
  return PRESSED.has(kind) && Array.prototype.some.call(elementsIn(el), drawn);
}
