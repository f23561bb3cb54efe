// Typing into fields, and reading them back.

import { builtValue, segmentsOf } from "./built.js";
import { partnerOf } from "./calendar.js";
import { askProbe, changes, pause } from "./changes.js";
import { faceOf, isField, isSecret, passwords, secrets, valueOf } from "./controls.js";
import {
  asTag,
  attr,
  boxOf,
  elementAt,
  fire,
  focused,
  holds,
  idAndClass,
  isFloating,
  isNative,
  keyEvent,
  nearest,
  parentOf,
  queryAll,
  selectAll,
} from "./dom.js";
import { focusOn, groupOf, isSearchField, noteFilled, typedInto } from "./forms.js";
import { controlOf } from "./ids.js";
import { intentOfChange } from "./intent.js";
import { noteSetting, wordsAround } from "./kept.js";
import { beforeOpening, seenBefore, shownBefore, valueBefore } from "./lists.js";
import { reach } from "./pointer.js";
import { joined, piecesOf, seen, textOf } from "./seen.js";
import { spaced, tidy } from "./text.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

const SUGGESTS = /auto-?complete|typeahead|suggest|combo/i;
const DATE_FIELD = /(?<!vali|up)date|calendar|pick/i;

const SEARCH_WORD = /\b(search|find|filter|look ?up|suchen?|rechercher?|buscar)\b|검색|検索|搜索/i;

/**
 * A guess, which decides only how a field is typed into and that no secret goes there.
 * @param {Control} control
 */
const looksLikeSearch = (control) =>
  isSearchField(control) ||
  /^(q|s|_q|kw|keywords?)$/.test(attr(control.el, "name")) ||
  SEARCH_WORD.test(spaced([control.name, ...control.aliases, ...(control.codes ?? [])].join(" ")));

const CODE_BOX = "input[maxlength='1']";

/**
 * The boxes of a code that is asked for one character to a box.
 * @param {El} el @param {number} levels
 */
function codeBoxesAround(el, levels) {
  const outer = nearest(el, (each) => each.querySelectorAll(CODE_BOX).length > 1, levels);
  return outer ? queryAll(outer, CODE_BOX) : [];
}

/** @param {Control} control */
function listedOptions(control) {
  if (control.kind === "radio") return groupOf(control).map((each) => each.name);
  return control.kind === "select" ? queryAll(control.el, "option").map((each) => tidy(asTag(each, "option").label)) : [];
}

/**
 * All that filling needs to know about a field before it starts.
 * @param {number} id @returns {Reply.FieldFacts}
 */
export function inspect(id) {
  const control = controlOf(id);
  const { el, kind } = control;
  const typable = kind === "editor" || (typedInto(control) && !el.readOnly);
  const cover = control.unseen ? null : reach(control).cover;
  const boxes = el.maxLength === 1 ? codeBoxesAround(el, 3) : [];
  return {
    origin,
    typable,
    cover: cover?.fixed ? cover : null,
    native: isNative(el) && !control.face,
    password: passwords.has(el),
    readonly: Boolean(el.readOnly),
    addressed: /^get$/i.test(el.form?.getAttribute("method") ?? ""),
    toggles: Boolean(el.ariaPressed),
    search: looksLikeSearch(control) && !control.face && el.ariaHasPopup !== "listbox",
    suggests:
      kind === "combobox" ||
      Boolean(el.ariaAutoComplete) ||
      (!el.list && SUGGESTS.test(`${idAndClass(el)} ${idAndClass(parentOf(el) ?? el)}`)),
    dated: DATE_FIELD.test(idAndClass(el)),
    format: `${el.placeholder ?? ""} ${control.name} ${attr(el, "data-date-format")} ${attr(el, "title")}`,
    value: isSecret(el) || !isField(control) ? "" : valueOf(control).slice(0, 200),
    plain: !isField(control),
    segmented: el.role === "group" && Boolean(control.face),
    code: kind === "editor" && (Boolean(control.face) || /mono/i.test(getComputedStyle(el).fontFamily)),
    sides: control.sides?.map((piece) => tidy(piece.text)) ?? [],
    options: listedOptions(control),
    partner: partnerOf(control),
    boxes: boxes.length - boxes.indexOf(el),
    intent: intentOfChange(control),
  };
}

/**
 * Focuses a field and selects what it holds. False if the page keeps the focus away.
 * @param {number} id
 */
export function begin(id) {
  const { el } = controlOf(id);
  noteFilled(el);
  selectAll(el);
  return holds(el, focused());
}

/** @param {El} el @param {string} text */
function insert(el, text) {
  selectAll(el);
  keyEvent(el, "keydown", text.at(-1) ?? "Backspace");
  // The command goes to whatever has the focus, which the page may just have moved.
  if (!holds(el, focused())) return false;
  document.execCommand(text ? "insertText" : "delete", false, text);
  keyEvent(el, "keyup", text.at(-1) ?? "Backspace");
  return true;
}

/** The field that is being typed into, until it is left. @type {{el: El, words: string[]} | null} */
let typing = null;

/**
 * Types without leaving the document, so that a secret cannot end up in another frame.
 * @param {number} id @param {string} text @param {{secret: boolean, boxes: number, leaving: boolean, wary?: boolean}} how
 * @returns {Promise<Reply.FieldValue | null>}
 */
export async function typeInto(id, text, { secret, boxes, leaving, wary }) {
  const { el } = controlOf(id);
  const before = changes;
  beforeOpening(id);
  noteFilled(el);
  seen.typedIn = true;
  typing = { el, words: wordsAround(controlOf(id)) };
  if (secret) conceal(el);
  if (boxes > 1 && text.length > 1) return typeAcross(boxesFrom(el, codeBoxesAround(el, Infinity)), text, secret);
  const groups = secret && /^\d{12,19}$/.test(text) ? digitGroups(el, text.length) : [];
  if (groups.length > 1) return typeAcross(groups, text, secret);
  const lookup = !secret && el.type === "text";
  const under = lookup ? justUnder(el) : null;
  if (/^(date|time|datetime-local|month|week|color|range)$/.test(el.type ?? "")) {
    el.focus?.();
    el.value = text;
    fire(el, "input", "change");
  } else if (!insert(el, text)) return null;
  await pause();
  // Typing is one change. More, or a timer, may be a list of suggestions on its way, which leaving would close.
  const stirred = changes - before > 1 || askProbe().timer <= 1000;
  const listing = () => wary || el.autocomplete === "off" || (lookup && (hasListInWait(el) || justUnder(el) !== under));
  return leaving && !(stirred && listing()) ? leave(id) : { ...heldBy(el), stirred, staying: true };
}

/**
 * What floats just under a field, where its suggestions would.
 * @param {El} el
 */
function justUnder(el) {
  const { left, bottom, width } = boxOf(el);
  /** @param {El} each */
  const floats = (each) => !holds(each, el) && isFloating(each);
  return nearest(elementAt(left + width / 2, bottom + 18), floats, 5);
}

/**
 * Whether an empty or hidden list stands just after a field.
 * @param {El} el
 */
function hasListInWait(el) {
  /** @param {El | null | undefined} each */
  const waits = (each) =>
    each && /^(ul|ol|div)$/.test(each.localName) && !drawn(each) && (each.localName !== "div" || getComputedStyle(each).position === "absolute");
  /** @param {El} each */
  const followed = (each) => waits(each.nextElementSibling) || waits(each.nextElementSibling?.nextElementSibling);
  return nearest(el, followed, 2) !== null;
}

/**
 * Gives a code editor the text as a paste, which it neither indents nor completes. False if it takes none.
 * @param {number} id @param {string} text
 */
export function pasteInto(id, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return !controlOf(id).el.dispatchEvent(paste);
}

/**
 * The parts of a date field. With `at`, that one gets the focus.
 * @param {number} id @param {number | null} at @returns {Reply.Segment[]}
 */
export function segments(id, at) {
  const { el } = controlOf(id);
  const parts = segmentsOf(el);
  noteFilled(el);
  if (at !== null) parts[at]?.focus?.();
  return parts.map((part) => ({
    most: Number(part.ariaValueMax),
    numeric: attr(part, "inputmode") === "numeric" || /\d/.test(part.textContent),
    now: part.ariaValueNow ? Number(part.ariaValueNow) : null,
    text: tidy(part.textContent),
    focused: part === focused(),
  }));
}

/** @param {number} id */
export function isRefused(id) {
  const { el } = controlOf(id);
  return el.ariaInvalid === "true" || el.querySelector("[aria-invalid=true]") !== null;
}

/** @param {El} el */
function conceal(el) {
  secrets.add(el);
  if (el.type !== "password" && el.style) el.style.webkitTextSecurity = "disc";
}

/** @param {El} first @param {El[]} all */
const boxesFrom = (first, all) => all.slice(all.indexOf(first));

/**
 * The boxes over which a card's number is spread, from this one on. Nothing, if they have no room for it.
 * @param {El} first @param {number} digits
 */
function digitGroups(first, digits) {
  /** @param {El} each */
  const isShort = (each) => Number(each.maxLength) > 2 && Number(each.maxLength) < 7;
  const outer = isShort(first) && nearest(first, (each) => queryAll(each, "input").filter(isShort).length > 2, 4);
  const groups = [];
  let room = 0;
  for (const box of outer ? boxesFrom(first, queryAll(outer, "input:not([type=hidden])")) : []) {
    if (room >= digits || !isShort(box)) break;
    groups.push(box);
    room += Number(box.maxLength);
  }
  return room >= digits ? groups : [];
}

/** @param {El[]} boxes @param {string} text @param {boolean} secret @returns {Promise<Reply.FieldValue>} */
async function typeAcross(boxes, text, secret) {
  let rest = text;
  for (const box of boxes) {
    if (!rest) break;
    if (secret) conceal(box);
    noteFilled(box);
    insert(box, rest.slice(0, box.maxLength));
    rest = rest.slice(box.maxLength);
    await pause();
  }
  return { value: boxes.map((box) => box.value).join(""), problem: "", beside: "", stirred: true };
}

/** @param {El} el @returns {Reply.FieldValue} */
function heldBy(el) {
  const value = isNative(el) ? el.value : (el.innerText ?? "");
  const { valid, valueMissing, badInput } = el.validity ?? { valid: true };
  const problem =
    valid || (valueMissing && !badInput)
      ? ""
      : isSecret(el)
        ? "it does not fit the field's rules"
        : (el.validationMessage ?? "");
  // The page may have removed the field as soon as it was typed into or left.
  const parent = isNative(el) ? parentOf(el) : null;
  const beside = parent && parent.textContent.length < 20000 ? (parent.innerText?.slice(0, 80) ?? "") : "";
  return { value, problem, beside };
}

/**
 * Moves the focus away, which is when many pages check, reformat or send a value.
 * @param {number} id @returns {Promise<Reply.FieldValue>}
 */
export async function leave(id) {
  const { el } = controlOf(id);
  const before = changes;
  (holds(el, focused()) ? focused() : el)?.blur?.();
  // Pickers that open on focus close at a press elsewhere, not on blur.
  if (DATE_FIELD.test(idAndClass(el)))
    for (const type of ["mousedown", "mouseup"]) parentOf(el)?.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  await pause();
  for (const end = performance.now() + 250; askProbe().timer <= 150 && performance.now() < end;) await pause(10);
  if (typing?.el === el && controlOf(id).kind !== "combobox") noteSetting(controlOf(id), valueBefore, el.value ?? "", typing.words);
  typing = null;
  return { ...heldBy(el), stirred: changes - before > 1 || askProbe().timer <= 10 };
}

/** @param {number} id @returns {Reply.FieldValue} */
export function heldNow(id) {
  const control = controlOf(id);
  const held = heldBy(control.el);
  return control.kind === "editor" ? { ...held, value: builtValue(control) ?? held.value } : held;
}

/** @param {number} id */
export function focus(id) {
  const { el } = controlOf(id);
  focusOn(controlOf(id));
  noteFilled(el);
  return holds(el, focused());
}

/**
 * What a control shows now, and the text just around it.
 * @param {number} id @returns {Reply.ShownValue | null}
 */
export function shownBy(id) {
  const { el } = controlOf(id);
  walk();
  if (!el.isConnected) return null;
  const control = seen.byElement.get(el) ?? controlOf(id);
  const value = isSecret(el) ? "" : valueOf(control);
  const wrapper = nearest(faceOf(control), (each) => tidy(textOf(each)), 3);
  const pieces = wrapper ? piecesOf(wrapper) : [];
  const [all, earlier] = [seen, seenBefore].map((each) => [...each.pieces.values()]);
  const fresh = all.filter(
    (piece) => !shownBefore.has(piece.node) || seenBefore.pieces.get(piece.node)?.text !== piece.text,
  );
  return {
    value,
    before: valueBefore,
    around: tidy(joined(pieces)),
    troubled: [...pieces, ...fresh].some((piece) => piece.zone & (Region.ERROR | Region.RED)),
    fresh: tidy(joined(fresh)).slice(0, 2000),
    changed: joined(all) !== joined(earlier),
  };
}
