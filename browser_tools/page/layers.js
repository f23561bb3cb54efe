// What lies behind an open dialog, and pages that are painted on a canvas under a transparent layer.

import { boxOf, elementAt, holds, isFloating, nearest, parentOf, queryAll, rootOf } from "./dom.js";
import { seen } from "./seen.js";
import { openModal } from "./visibility.js";

/** @param {El} el */
function isOnTop(el) {
  const { left, top, width, height } = boxOf(el);
  const hit = top < innerHeight && top + height > 0 && elementAt(left + Math.min(width / 2, 12), top + height / 2);
  return Boolean(hit && holds(el, hit));
}

/**
 * Whether an open dialog keeps the pointer from `el`. A list or calendar that the dialog opens is often not inside it.
 * @param {El} el
 */
export function isBehindDialog(el) {
  const layers = (seen.layers ??= { modal: openModal(), onTop: new Map() });
  const { modal, onTop } = layers;
  if (!modal || holds(modal, el)) return false;
  /** @param {El} each */
  const floats = (each) => !holds(each, modal) && isFloating(each);
  const layer = nearest(el, floats);
  if (!layer) return !isOnTop(el);
  const outer = nearest(parentOf(layer), floats) ?? layer;
  if (!onTop.has(outer)) onTop.set(outer, !holds(outer, elementAt(2, innerHeight / 2)) && isOnTop(outer));
  return !onTop.get(outer) && !isOnTop(el);
}

/** Whether a canvas fills most of the window. Such a page keeps its words in transparent nodes for screen readers. */
export function isPaintedPage() {
  /** @param {ParentNode} root @param {number} depth @returns {El[]} */
  const canvasesIn = (root, depth) =>
    [...root.children]
      .slice(0, 12)
      .flatMap((el) => (el.localName === "canvas" ? [el] : depth ? canvasesIn(rootOf(el) ?? el, depth - 1) : []));
  /** @param {El} canvas */
  const fills = (canvas) =>
    boxOf(canvas).width * boxOf(canvas).height > 0.6 * innerWidth * innerHeight &&
    canvas.checkVisibility({ opacityProperty: true });
  return (seen.painted ??=
    Boolean(document.body) &&
    document.body.childElementCount < 30 &&
    canvasesIn(document.documentElement, 8).some(fills));
}

/**
 * Whether `el` is, or is in, a layer of roles and labels over a painted page.
 * @param {El} el
 */
export const describesPainting = (el) =>
  (nearest(el, "[role],[aria-label]", 3) || el.querySelector("[role],[aria-label]")) !== null && isPaintedPage();

const switchedOn = new WeakSet();

/** Some painted pages make that layer only once a screen reader has pressed an unseen button for it. */
export function askForDescription() {
  const [button] = queryAll(document, "[role=button][aria-label*=accessibility i]:empty");
  if (!button || switchedOn.has(button) || boxOf(button).width > 2 || document.body.innerText.trim()) return;
  seen.painted = undefined;
  if (!isPaintedPage()) return;
  switchedOn.add(button);
  button.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}
