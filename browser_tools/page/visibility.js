// Whether a person could see an element or its text.

import { alike, isRed, over, rgba } from "./colours.js";
import { boxOf, DIALOGS, elementAt, elementsIn, is, isFloating, nearest, parentOf, queryAll } from "./dom.js";

export const ICON_FONT = /material (icons|symbols)|icomoon|glyphicon/i;

/** @param {El} el */
export const shows = (el) => el.checkVisibility({ visibilityProperty: true, opacityProperty: true });

/**
 * Whether `el` takes up room on the page and can be seen.
 * @param {El} el
 */
export function drawn(el) {
  if (!shows(el)) return false;
  const box = boxOf(el);
  return box.width > 2 && box.height > 2 && !offPage(box) && !clippedAway(getComputedStyle(el));
}

/** @param {DOMRect} box */
export function offPage(box) {
  const leftEdge = document.dir === "rtl" ? innerWidth - document.documentElement.scrollWidth : 0;
  return (
    (box.right + scrollX <= leftEdge && box.left + scrollX < leftEdge) ||
    (box.bottom + scrollY <= 0 && box.top + scrollY < 0)
  );
}

/**
 * The nearest pane around `el` that has been scrolled.
 * @param {El} el
 */
export const scrolledBy = (el) =>
  nearest(parentOf(el), (each) => each !== document.scrollingElement && (each.scrollTop || each.scrollLeft));

/** @param {CSSStyleDeclaration} style */
function clippedAway(style) {
  const edges =
    style.clip === "auto" || style.position === "static" ? null : style.clip.match(/-?[\d.]+/g)?.map(Number);
  if (edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1)) return true;
  return /^inset\((50|[5-9]\d|100)%\)|^circle\(0/.test(style.clipPath);
}

/** @param {El} el */
export const fadingIn = (el) => el.getAnimations().some((each) => each.playState === "running");

/** @param {CSSStyleDeclaration} style */
export const isTransparent = (style) => Number(style.opacity) < 0.06 || /opacity\(0\)/.test(style.filter);

/**
 * Whether `el` and all within it is out of sight. Its ancestors are taken to be in sight.
 * @param {El} el @param {CSSStyleDeclaration} style @param {string} display
 */
export function outOfSight(el, style, display) {
  if (display === "none" || el.hidden === "until-found") return true;
  if (display === "contents") return false;
  if (Number(style.opacity) < 0.06 && !fadingIn(el)) return true;
  if (style.visibility !== "visible" && !Array.prototype.some.call(el.querySelectorAll("*"), shows)) return true;
  const position = style.position;
  if (display === "inline" && position === "static") return false;
  if (clippedAway(style) || style.contentVisibility === "hidden" || /opacity\(0\)/.test(style.filter)) return true;
  const placed = position === "absolute" || position === "fixed";
  const clips = style.overflow !== "visible";
  const transformed = style.transform !== "none" || style.scale !== "none";
  if (!placed && !clips && !transformed) return false;
  const box = boxOf(el);
  if (transformed && box.width < 2 && box.height < 2 && (el.offsetWidth ?? 0) > 2) return !fadingIn(el);
  if (
    clips &&
    el !== document.body &&
    ((box.width <= 1 && style.overflowX !== "visible") || (box.height <= 1 && style.overflowY !== "visible"))
  ) {
    return !Array.prototype.some.call(el.querySelectorAll("*"), (inner) => escapes(inner, el));
  }
  if (!placed || !box.width || !box.height) return false;
  if (position === "fixed" && (box.left >= innerWidth || box.top >= innerHeight || box.bottom <= 0))
    return !fadingIn(el);
  const farOut = box.left + scrollX > 3 * innerWidth && el.offsetParent === document.body;
  return farOut || (offPage(box) && !scrolledBy(el) && !fadingIn(el));
}

/**
 * Whether `inner` is positioned so that the overflow of `outer` does not clip it.
 * @param {El} inner @param {El} outer
 */
function escapes(inner, outer) {
  if (!inner.offsetHeight || (inner.offsetParent && outer.contains(inner.offsetParent))) return false;
  return isFloating(inner) && drawn(inner);
}

/**
 * The colour behind the text of `el`, as its ancestors paint it; null over a picture.
 * @param {El | null} el @param {Seen["backdrops"]} cache @returns {Colour | null}
 */
function backdrop(el, cache) {
  if (!el) return /^dark/.test(getComputedStyle(document.documentElement).colorScheme) ? [18, 18, 18] : [255, 255, 255];
  if (!cache.has(el)) {
    const style = getComputedStyle(el);
    const own = rgba(style.backgroundColor);
    const under = style.backgroundImage !== "none" ? null : own[3] === 1 ? own : backdrop(parentOf(el), cache);
    cache.set(el, under && own[3] ? over(own, under) : under);
  }
  return cache.get(el) ?? null;
}

const MEDIA = new Set(["img", "video", "canvas", "svg", "picture", "iframe"]);

/** @param {CSSStyleDeclaration} style @param {Colour} ink */
const paints = (style, ink) => {
  const fill = rgba(style.backgroundColor);
  return style.backgroundImage !== "none" || (fill[3] > 0.2 && !alike(fill, ink));
};

/**
 * Whether something that is no ancestor, such as a photo under a caption, may make the text of `el` readable.
 * @param {El} el @param {Colour} ink
 */
function standsOutFromNeighbour(el, ink) {
  const box = boxOf(el);
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  /** @param {El} other @returns {boolean} */
  const behind = (other) => {
    const { left, right, top, bottom } = boxOf(other);
    if (x < left || x > right || y < top || y > bottom) return false;
    return (
      MEDIA.has(other.localName) ||
      paints(getComputedStyle(other), ink) ||
      Array.prototype.some.call(elementsIn(other), behind)
    );
  };
  /** @param {El} each */
  const decorated = (each) =>
    ["::before", "::after"].some((part) => {
      const style = getComputedStyle(each, part);
      return style.content !== "none" && style.position === "absolute" && paints(style, ink);
    });
  for (let each = /** @type {El | null} */ (el), levels = 0; each && levels < 8; each = parentOf(each), levels++) {
    if (decorated(each)) return true;
    const siblings = each.parentElement ? elementsIn(each.parentElement) : [];
    if (siblings.length < 50 && Array.prototype.some.call(siblings, (other) => other !== each && behind(other)))
      return true;
    if (rgba(getComputedStyle(each).backgroundColor)[3] === 1) break;
  }
  return false;
}

/**
 * How the text directly in `el` appears. Camouflaged text has the colour of its background.
 * @param {El} el @param {CSSStyleDeclaration} style @param {Seen["backdrops"]} backdrops @returns {Appearance}
 */
export function appearanceOf(el, style, backdrops) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 4 || parseFloat(style.textIndent) < -300)
    return "absent";
  const box = boxOf(el);
  if (offPage(box) && !scrolledBy(el)) return "absent";
  if (ICON_FONT.test(style.fontFamily)) return "icon";
  const ink = rgba(el instanceof SVGElement && style.fill.startsWith("rgb") ? style.fill : style.webkitTextFillColor);
  if (ink[3] < 0.06)
    return nearest(el, (each) => getComputedStyle(each).backgroundClip === "text", 3) ? "plain" : "camouflaged";
  const behind = backdrop(el, backdrops);
  if (behind && alike(over(ink, behind), behind) && style.textShadow === "none" && !standsOutFromNeighbour(el, ink))
    return "camouflaged";
  return isRed(ink) ? "red" : "plain";
}

/**
 * A panel that has no role, over a veil that darkens the whole window.
 * @param {El} veil
 */
function panelOver(veil) {
  const { backgroundColor, opacity } = getComputedStyle(veil);
  const shade = rgba(backgroundColor)[3] * Number(opacity);
  if (shade < 0.1 || shade > 0.9 || boxOf(veil).height < innerHeight - 20) return undefined;
  const points = [
    [innerWidth / 2, innerHeight / 2],
    [innerWidth - 30, innerHeight / 2],
    [innerWidth / 2, innerHeight / 5],
    [innerWidth / 2, innerHeight - 10],
  ];
  return points
    .map(([x, y]) => nearest(elementAt(x, y), (el) => getComputedStyle(el).position === "fixed"))
    .filter((el) => el !== null)
    .find((el) => el.querySelector("button,input,a[href],[role=button]"));
}

/** @returns {El | undefined} */
export function openModal() {
  const corner = elementAt(2, innerHeight / 2);
  // A component keeps its dialog in a shadow root, beside the veil.
  const roots = new Set([document, /** @type {Root} */ (corner?.getRootNode() ?? document)]);
  const modals = [...roots].flatMap((root) => queryAll(root, `${DIALOGS},.modal`)).filter(drawn);
  const veiled =
    corner && nearest(corner, (el) => getComputedStyle(el).position === "fixed" && boxOf(el).width >= innerWidth - 20);
  /** A popover may need no veil, as it makes the page inert. @param {El} dialog */
  const stillsPage = (dialog) =>
    !dialog.closest("[inert]") &&
    corner &&
    is(corner, "html,body") &&
    queryAll(document, "body > [inert]").some((page) => drawn(page) && boxOf(page).width >= innerWidth - 20);
  const marked = modals.findLast((el) => veiled || is(el, ":modal,[aria-modal=true]") || stillsPage(el));
  return marked ?? (veiled ? panelOver(veiled) : undefined);
}
