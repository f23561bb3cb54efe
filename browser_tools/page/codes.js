// For a control with no words at all: what its author called it or its picture.

import { attr, idAndClass, parentOf, queryAll } from "./dom.js";
import { spaced } from "./text.js";
import { last } from "./util.js";

const VAGUE =
  /^(fa[srlb]?|bi|mdi|icon|icons|ico|glyphicon|btn|button|ui|js|svg|img|image|material|symbols|outlined|only|fw|sm|md|lg|xs|primary|secondary|\w?|\d+)$/i;

/** Tools that make up names mix digits or capitals into them, as in "css-1p1oehi" and "sc-bdVaJa". */
const MADE_UP =
  /[a-z]\d+[a-z]|\d[a-z]+\d|\d{3}|[:[/]|(^|[-_])(?=[a-z]*\d)(?![a-z]{3,}\d{1,2}$)\w{5,}$|[A-Z][a-z]?[A-Z][a-z]?[A-Z]|^(css|sc|jsx|ng|_?mat|svelte)-|^(mui|headlessui|radix|rc|ember|ext|el|pv|pn)[-_\w]*\d$/;

/** A library gives all its icons and buttons the same classes for their base, size and colour. */
const STYLING =
  /-(root$|(font)?size|colou?r)|--|^(is|has)-|^fa-(solid|regular|light|brands|spin|\dx)$|^(hydrated|notranslate)$/i;
/** Each of these stands for one style rule. */
const UTILITY =
  /^-?([mp][trblxyse]?|[whz]|size|gap|top|left|right|bottom|inset|space-[xy])-(\d|px|auto|full)|^(min|max|text|bg|items|justify|self|opacity|cursor|duration|font|ring|fill|stroke|overflow|d|float|pull|align|hover)-|^(border|rounded|shadow|flex|grid|inline|outline|transition|shrink|grow|group)(-|$)|^(block|absolute|relative|fixed|hidden)$/;

/** Of "Toolbar_archive__3xK9a", the middle is the author's. @param {string} identifier */
function unhashed(identifier) {
  const [, name, hash] = /^[\w-]*?_([a-z][a-zA-Z-]+)__?([\w-]{5})(?:_\d+)?$/.exec(identifier) ?? [];
  return name && /[\dA-Z]/.test(hash) ? name : identifier;
}

/** @param {string} identifiers */
function meaningfulWords(identifiers) {
  const chosen = identifiers
    .split(/\s+/)
    .map(unhashed)
    .filter((each) => !MADE_UP.test(each) && !STYLING.test(each) && !UTILITY.test(each));
  // What stands before the first hyphen and is this short marks a library, and says nothing of the control.
  return [...new Set(spaced(chosen.map((each) => each.replace(/^[a-z]{1,2}-/, "")).join(" ")).split(" "))]
    .filter((word) => !VAGUE.test(word))
    .slice(0, 4)
    .join(" ");
}

/**
 * "app-view-zoom-out" inside "app-view" is "zoom out". "" if nothing around `el` begins as `identifier` does.
 * @param {El} el @param {string} identifier
 */
function ownPart(el, identifier) {
  const words = identifier.split(/[-_]+/);
  let shared = 0;
  for (let outer = parentOf(el), levels = 0; words.length > 2 && outer && levels < 4; outer = parentOf(outer), levels++)
    for (const other of idAndClass(outer).split(/\s+/)) {
      const theirs = other.split(/[-_]+/);
      const differing = words.findIndex((word, at) => word !== theirs[at] && `${word}s` !== theirs[at]);
      shared = Math.max(shared, differing);
    }
  return shared > 1 ? meaningfulWords(words.slice(shared).join(" ")) : "";
}

/** @param {El} el */
export const iconsIn = (el) => queryAll(el, "img,i,svg,[class*=icon]:empty,[icon],[name]:empty:not(input)").slice(0, 4);

/**
 * A set of icons gives each its own name after that of the set, as in "pi pi-download".
 * @param {El} icon
 */
function nameInSet(icon) {
  const classes = [...icon.classList];
  const given = ["data-icon", "icon", "svgicon", "data-testid", "name"].map((name) => attr(icon, name)).find(Boolean);
  const inSet = classes.filter((each) => each.includes("-") && classes.includes(each.split("-")[0]));
  const names = inSet
    .filter((each) => !STYLING.test(each) && !UTILITY.test(each))
    .map((each) => each.replace(/^\w+-/, ""));
  return [given?.replace(/^\w+:/, "") ?? "", names.join(" ")].map(meaningfulWords).find(Boolean) ?? "";
}

/**
 * The name of the icon that `el` shows now. A toggle often holds one for each of its states.
 * @param {El} el
 */
export function iconName(el) {
  const icons = iconsIn(el);
  const icon = icons.find((each) => each.checkVisibility()) ?? icons[0];
  const picture = attr(icon ?? el, "src") || attr(icon?.querySelector("use") ?? el, "href");
  const file = picture.startsWith("data:") ? "" : last(picture.split("?")[0].split(/[/#]/)).replace(/\.\w+$/, "");
  // Many classes on one element are there for its looks.
  const classes = icon && icon.classList.length <= 6 ? attr(icon, "class") : "";
  return (icon && nameInSet(icon)) || meaningfulWords(classes) || meaningfulWords(file);
}

/** @param {El} el */
export function swapsIcons(el) {
  const shown = iconsIn(el).map((icon) => icon.checkVisibility());
  return shown.includes(true) && shown.includes(false);
}

/** @param {El} el */
export function nameFromCode(el) {
  const id = attr(el, "id");
  if (id && id.length < 60 && !MADE_UP.test(id) && (ownPart(el, id) || id.length < 40)) return ownPart(el, id) || id;
  const address = el.localName === "a" ? (attr(el, "href").split(/[?#]/)[0].split("/").findLast(Boolean) ?? "") : "";
  const own = () => [...el.classList].map((each) => ownPart(el, each)).find(Boolean);
  const classes = el.classList.length <= 4 ? attr(el, "class") : "";
  // Tests also mark cells and rows, which says nothing of what they do.
  const tested = /b(ut)?to?n/i.test(attr(el, "data-testid")) ? attr(el, "data-testid") : "";
  return (
    meaningfulWords(attr(el, "name")) ||
    // Its name must stay when its icon changes.
    (swapsIcons(el) && own()) ||
    iconName(el) ||
    ([tested, classes, address].map(meaningfulWords).find(Boolean) ?? "")
  );
}
