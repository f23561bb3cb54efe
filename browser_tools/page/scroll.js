// Scrolling the page or a pane in it.

import { nextFrame, pause } from "./changes.js";
import { faceOf } from "./controls.js";
import { boxOf, elementAt, holds, nearest, queryAll } from "./dom.js";
import { controlOf } from "./ids.js";
import { least } from "./util.js";
import { openModal } from "./visibility.js";

/** @param {El | null} el @param {boolean} sideways */
export function scrollerOf(el, sideways) {
  /** @param {El} each */
  const scrolls = (each) => {
    const style = getComputedStyle(each);
    const spare = sideways ? each.scrollWidth - each.clientWidth : each.scrollHeight - each.clientHeight;
    return spare > 2 && /auto|scroll/.test(sideways ? style.overflowX : style.overflowY);
  };
  const page = document.scrollingElement ?? document.documentElement;
  if (el) return nearest(el, (each) => each !== document.body && scrolls(each)) ?? page;
  const modal = openModal();
  if (!modal && (sideways ? page.scrollWidth > innerWidth : page.scrollHeight > innerHeight + 2)) return page;
  const panes = [...(modal ?? document).querySelectorAll("*")].filter(
    (each) => each.clientHeight > 30 && scrolls(each),
  );
  return least(panes, (each) => -each.clientWidth * each.clientHeight)[0] ?? page;
}

/**
 * Scrolls by screens or pixels; Infinity is spelled as a large number. Says how far along it now is.
 * @param {number | null} id @param {boolean} sideways @param {number} screens @param {number} pixels
 * @returns {Promise<Reply.Scrolled>}
 */
export async function scrollPane(id, sideways, screens, pixels) {
  const el = id ? faceOf(controlOf(id)) : null;
  const native = scrollerOf(el, sideways);
  const pane = clipperOf(el, native, sideways) ?? native;
  const side = sideways ? "Left" : "Top";
  const size = sideways ? "clientWidth" : "clientHeight";
  const whole = sideways ? "scrollWidth" : "scrollHeight";
  const before = pane[`scroll${side}`];
  const scripted = pane !== native || pane[whole] - pane[size] <= 2;
  if (!scripted) pane.scrollBy({ [side.toLowerCase()]: pixels + screens * pane[size] * 0.9, behavior: "instant" });
  if (el && pane !== document.scrollingElement) pane.scrollIntoViewIfNeeded(false);
  await nextFrame().then(nextFrame);
  return {
    moved: pane[`scroll${side}`] !== before,
    percent: Math.round((100 * pane[`scroll${side}`]) / (pane[whole] - pane[size] || 1)),
    scripted,
    screen: Math.max(1, Math.round(pane[size] * 0.9)),
    point: wheelPoint(scripted && el && pane === native ? el : pane),
  };
}

/**
 * A pane around `el` that hides what overflows it, and so is moved by a script if at all.
 * @param {El | null} el @param {El} native @param {boolean} sideways
 */
function clipperOf(el, native, sideways) {
  /** @param {El} each */
  const clips = (each) => {
    const [own, inner] = [boxOf(each), boxOf(each.firstElementChild ?? each)];
    const spare = sideways
      ? Math.max(each.scrollWidth, inner.width) - own.width
      : Math.max(each.scrollHeight, inner.height) - own.height;
    return own.height > 60 && spare > own.height / 2 && getComputedStyle(each).overflow === "hidden";
  };
  const found = nearest(el, (each) => each === native || each === document.body || clips(each));
  return found === native || found === document.body ? null : found;
}

/**
 * A place on the pane that is on no field, whose value the wheel would change.
 * @param {El} pane @returns {Reply.Point | null}
 */
function wheelPoint(pane) {
  const box = pane === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(pane);
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  const points = [0.5, 0.25, 0.75, 0.05].map((share) => ({ x: left + width * share, y: top + height * share }));
  /** @param {El | null} hit */
  const isFree = (hit) => holds(pane, hit) && !nearest(hit, "input,select,iframe,[role=slider],[role=spinbutton]");
  return points.find(({ x, y }) => isFree(elementAt(x, y))) ?? null;
}

/** @type {{heard: Promise<unknown>, before: string}} */
let wheel;

/** What is in sight shifts when a script scrolls, whichever way it does that. */
const inSight = () => `${document.body?.innerText.length} ${queryAll(document, "body *").slice(0, 2000).map((el) => Math.round(boxOf(el).top + boxOf(el).left))}`;

export function beforeWheel() {
  const heard = new Promise((resolve) => addEventListener("wheel", resolve, { once: true, capture: true, passive: true }));
  wheel = { heard, before: inSight() };
}

/** Whether the turn of the wheel moved anything. */
export async function afterWheel() {
  await Promise.race([wheel.heard, pause(1000)]);
  await nextFrame().then(nextFrame);
  return inSight() !== wheel.before;
}
