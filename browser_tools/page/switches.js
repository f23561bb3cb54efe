// Switches and tick boxes that are made of plain elements. Their state is read from how they look.

import { colourName, rgba } from "./colours.js";
import { boxOf, queryAll } from "./dom.js";
import { glyphOf } from "./glyphs.js";

/** @param {CSSStyleDeclaration} style */
const isPainted = (style) => rgba(style.backgroundColor)[3] > 0.05 || style.backgroundImage !== "none";

/** @param {CSSStyleDeclaration} style */
const isFramed = (style) =>
  [style.borderLeftWidth, style.borderTopWidth, style.borderRightWidth].every((width) => parseFloat(width) > 0) &&
  rgba(style.borderLeftColor)[3] > 0.05;

/**
 * Where the middle of the knob is, from the track's left edge. A knob is about as wide as high.
 * @param {El} track @param {El[]} parts
 */
function knobIn(track, parts) {
  const { left, top, width, height } = boxOf(track);
  /** @param {number} across @param {number} down */
  const fits = (across, down) =>
    down >= height * 0.5 && down <= height * 1.6 && across > down * 0.8 && across < down * 1.3 && across < width * 0.75;
  for (const part of parts) {
    const box = boxOf(part);
    if (
      fits(box.width, box.height) &&
      Math.abs(box.top + box.height / 2 - top - height / 2) < 5 &&
      isPainted(getComputedStyle(part))
    )
      return box.left + box.width / 2 - left;
  }
  for (const style of ["::before", "::after"].map((part) => getComputedStyle(track, part))) {
    const across = parseFloat(style.width);
    if (style.content === "none" || !fits(across, parseFloat(style.height)) || !isPainted(style)) continue;
    const moved =
      new DOMMatrix(style.transform).e +
      (parseFloat(style.translate) || 0) * (style.translate.includes("%") ? across / 100 : 1);
    return (parseFloat(style.left) || 0) + parseFloat(style.marginLeft) + moved + across / 2;
  }
  return null;
}

/** @param {El} part @param {El[]} parts @returns {Position | null} */
function switchState(part, parts) {
  const { width, height } = boxOf(part);
  if (height < 10 || height > 50 || width < height * 1.4 || width > height * 3.2) return null;
  const style = getComputedStyle(part);
  const knob = isPainted(style) || isFramed(style) ? knobIn(part, parts) : null;
  if (knob === null) return null;
  const along = (knob / width - 0.5) * (style.direction === "rtl" ? -1 : 1);
  // An icon in the middle of a button is no knob.
  return Math.abs(along) < 0.08 ? null : along > 0 ? "on" : "off";
}

/** @param {El} part @returns {Position | null} */
function boxState(part) {
  const { width, height } = boxOf(part);
  if (width < 10 || width > 26 || Math.abs(width - height) > 2 || part instanceof SVGElement) return null;
  const style = getComputedStyle(part);
  if (!(isFramed(style) || isPainted(style)) || style.backgroundImage !== "none") return null;
  const marks = ["::before", "::after"]
    .map((each) => getComputedStyle(part, each))
    .filter((each) => each.content !== "none" && each.display !== "none" && each.opacity !== "0");
  const glyph = glyphOf(part);
  // A tick is often two sides of a box, turned.
  const turned = marks.some(
    (each) =>
      Math.abs(new DOMMatrix(each.transform).b) > 0.5 && !isFramed(each) && parseFloat(each.borderBottomWidth) > 0,
  );
  if (glyph?.shape === "tick" || turned || /^[✓✔]\ufe0f?$/.test(part.innerText?.trim() ?? "")) return "on";
  const bare = !glyph && !marks.length && !part.innerText?.trim() && !part.querySelector("img,span,i,div");
  return bare && isFramed(style) && /^(|white|black|grey)$/.test(colourName(style.backgroundColor)) ? "off" : null;
}

/**
 * Null if `el` looks like neither a switch nor a tick box.
 * @param {El} el @returns {Position | null}
 */
export function positionOf(el) {
  const { width, height } = boxOf(el);
  const parts = width > 170 || height > 60 ? [] : [el, ...queryAll(el, ":not(svg *)")];
  if (parts.length > 7) return null;
  for (const part of parts) {
    const state = switchState(part, parts) ?? boxState(part);
    if (state) return state;
  }
  return null;
}
