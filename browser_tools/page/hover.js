// What the style sheets do under the pointer: the cursors that they set, and the controls that they show.

import { listeners } from "./changes.js";
import { is, nearest, parentOf } from "./dom.js";

let hoverRules = { count: -1, cursors: "", reveals: "" };

/**
 * Sheets from elsewhere, and selectors cut at a comma, are refused by the browser.
 * @template T @param {() => T} read
 */
function attempt(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof DOMException) return null;
    throw error;
  }
}

/** @typedef {CSSRule & Partial<CSSStyleRule>} Rule */

/**
 * Each rule that speaks of the pointer, with the selectors of the rules around it put in.
 * @param {Iterable<Rule>} rules @param {string} outer @param {{selector: string, style: CSSStyleDeclaration}[]} found
 */
function gatherHoverRules(rules, outer, found) {
  for (const rule of rules) {
    const selector = (outer ? rule.selectorText?.replaceAll("&", `:is(${outer})`) : rule.selectorText) ?? outer;
    if (selector.includes(":hover") && rule.style) found.push({ selector, style: rule.style });
    if (rule.cssRules?.length) gatherHoverRules(rule.cssRules, selector, found);
  }
  return found;
}

/** Elements that get the pointing cursor only under the pointer say so in the style sheets alone. */
export function noteHoverRules() {
  /** @param {CSSStyleSheet} sheet */
  const rulesOf = (sheet) =>
    (!sheet.href || sheet.href.startsWith(`${origin}/`) ? attempt(() => sheet.cssRules) : null) ?? [];
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].map(rulesOf);
  const count = sheets.reduce((sum, rules) => sum + rules.length, 0);
  if (hoverRules.count !== count) {
    const rules = sheets.flatMap((each) => gatherHoverRules(each, "", []));
    /** @param {(style: CSSStyleDeclaration) => unknown} does @param {RegExp} place */
    const selecting = (does, place) =>
      rules
        .filter(({ style }) => does(style))
        .flatMap(({ selector }) => selector.split(/,(?![^(]*\))/))
        .filter((each) => place.test(each))
        .join()
        .replace(/(?<!\\):hover/g, "");
    hoverRules = {
      count,
      cursors: selecting((style) => style.cursor === "pointer", /\S:hover\s*$/),
      reveals: selecting(
        (style) =>
          style.visibility === "visible" ||
          parseFloat(style.opacity) > 0.2 ||
          (style.display && style.display !== "none"),
        /\S:hover[^ >]*[ >]+[^ +~]/,
      ),
    };
  }
  if (hoverRules.cursors)
    for (const el of attempt(() => document.querySelectorAll(`:is(${hoverRules.cursors})`)) ?? []) listeners.add(el);
}

/**
 * For something out of sight that the pointer brings up: the row or card to point at.
 * @param {El} el
 */
export function hoverHostOf(el) {
  if (!hoverRules.reveals || !attempt(() => is(el, `:is(${hoverRules.reveals})`))) return null;
  return nearest(parentOf(el), (each) => each !== document.body && each.innerText?.trim(), 5);
}
