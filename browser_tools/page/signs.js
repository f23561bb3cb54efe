// What is shown without words and cannot be clicked: a tick, a coloured dot, a bar, text that a style rule adds.

import { iconName } from "./codes.js";
import { colourName } from "./colours.js";
import { attr, boxOf, is, queryAll } from "./dom.js";
import { glyphOf } from "./glyphs.js";
import { tooltipOf } from "./names.js";
import { hasWords, tidy } from "./text.js";
import { ICON_FONT, shows } from "./visibility.js";

/** @param {string} colour */
export const isColourful = (colour) => !/^(|black|white|grey)$/.test(colour);

/**
 * The words that `::before` or `::after` put in an empty element.
 * @param {El} el
 */
export function generatedText(el) {
  return ["::before", "::after"]
    .map((part) => getComputedStyle(el, part))
    .filter((style) => /^"[^"]{1,40}"$/.test(style.content) && style.display !== "none" && style.opacity !== "0")
    .filter((style) => !ICON_FONT.test(style.fontFamily) && style.visibility === "visible")
    .map((style) => tidy(style.content.slice(1, -1)))
    .filter((text) => hasWords(text) && !/^\p{L}$/u.test(text))
    .join(" ");
}

/** @param {El} el */
function progressOf(el) {
  if (!is(el, "progress[value],meter,[role=progressbar][aria-valuenow],[role=meter]")) return "";
  const most = Number(el.ariaValueMax ?? (attr(el, "max") || (el.role ? 100 : 1)));
  return el.ariaValueText ?? `${Math.round((100 * Number(el.ariaValueNow ?? attr(el, "value"))) / most)}%`;
}

/** @param {El} el */
function labelOf(el) {
  const label = attr(el, "aria-label") || attr(el, "alt") || tooltipOf(el);
  const text = tidy(label || (el.querySelector(":scope > title")?.textContent ?? ""));
  return text.length <= 40 && !/logo|photo|avatar|image|picture/i.test(text) ? text : "";
}

/** @param {El} el */
function dotColour(el) {
  const { width, height } = boxOf(el);
  if (el.firstElementChild || width < 5 || width > 24 || Math.abs(width - height) > 2) return "";
  const { backgroundColor, borderRadius } = getComputedStyle(el);
  return parseFloat(borderRadius) > 0 && colourName(backgroundColor) ? `${colourName(backgroundColor)} dot` : "";
}

/** Only an icon that tells a state: most are there for their looks. @param {El} cell */
function stateIcon(cell) {
  const { shape = "", colour = "" } = glyphOf(cell) ?? {};
  const named = iconName(cell);
  const told = /check|tick|times|xmark|cross|^x$|close|lock|warn|alert|error|clip|attach|flag|ban/i.test(named)
    ? named
    : /tick|cross|star|heart|circle/.exec(shape) && shape;
  return told ? tidy(`${isColourful(colour) ? colour : ""} ${told}`) : "";
}

/**
 * @param {El} cell It has no text.
 * @returns {{el: El, text: string} | null}
 */
export function signIn(cell) {
  const parts = [...queryAll(cell, ":not(svg *)").slice(0, 6).filter(shows), cell];
  for (const read of [progressOf, labelOf, dotColour])
    for (const el of parts) {
      // A grid labels its cells for screen readers, the empty ones too.
      const text = el === cell && read === labelOf && is(cell, "td,[role$=cell]") ? "" : read(el);
      if (text) return { el, text };
    }
  const text = parts.length > 1 || is(cell, "svg,i") ? stateIcon(cell) : "";
  return text ? { el: parts[0], text } : null;
}
