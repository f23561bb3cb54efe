// Fields that a script builds of several elements: code editors, dates in parts, lists that show their choice
// beside the input, and switches. Each is known by how it is drawn.

import { listeners } from "./changes.js";
import { rgba } from "./colours.js";
import { boxOf, FIELDS, holds, is, isNative, linked, nearest, parentOf, queryAll } from "./dom.js";
import { piecesOf, seen } from "./seen.js";
import { hasWords, keyOf, tidy } from "./text.js";
import { least } from "./util.js";
import { drawn } from "./visibility.js";

/** @param {El} el */
const isLaidOut = (el) => el.checkVisibility({ visibilityProperty: true });

/** @param {El} el */
function hasFrame(el) {
  const style = getComputedStyle(el);
  const lined = parseFloat(style.borderBottomWidth) > 0 && rgba(style.borderBottomColor)[3] > 0.05;
  return lined || style.boxShadow !== "none";
}

/**
 * The box that a person takes for the field, around an input that has none of its own.
 * @param {El} el
 */
export function frameAround(el) {
  const outer = nearest(el, (each) => hasFrame(each) || is(each, "form,body") || boxOf(each).height > 160, 5);
  return outer && outer !== el && hasFrame(outer) && boxOf(outer).height <= 160 ? outer : null;
}

/**
 * The part of a code editor that draws its text.
 * @param {El} outer
 */
const paperIn = (outer) =>
  queryAll(outer, "div")
    .slice(0, 60)
    .find((each) => getComputedStyle(each).cursor === "text" && boxOf(each).width > 50 && boxOf(each).height > 8);

/**
 * The editor that draws its own text, and takes keys through `el`.
 * @param {El} el
 */
function editorAround(el) {
  if (el.isContentEditable) {
    const gutter = el.previousElementSibling;
    return gutter?.ariaHidden === "true" && /^\d/.test(gutter.textContent) ? parentOf(el) : null;
  }
  const hidden = !drawn(el) || boxOf(el).height < 5 || boxOf(parentOf(el) ?? el).height < 1;
  if (el.readOnly || el.disabled || !(hidden || el.editContext) || !isLaidOut(el)) return null;
  const outer = nearest(parentOf(el), (each) => boxOf(each).height > 12 && boxOf(each).width > 50, 2);
  return outer && outer !== document.body && paperIn(outer) ? outer : null;
}

/**
 * The lines that an editor has drawn. It may keep them in any order.
 * @param {El} outer
 */
export function drawnLines(outer) {
  const texts = document.createTreeWalker(paperIn(outer) ?? outer, NodeFilter.SHOW_TEXT);
  /** @type {{top: number, bottom: number, text: string}[]} */
  const lines = [];
  const range = new Range();
  while (texts.nextNode()) {
    const el = /** @type {El} */ (texts.currentNode.parentElement);
    if (!isLaidOut(el) || getComputedStyle(el).cursor !== "text") continue;
    range.selectNodeContents(texts.currentNode);
    const { top, bottom } = range.getBoundingClientRect();
    const line = lines.findLast((each) => top + 6 > each.top && top + 6 < each.bottom);
    const text = (texts.currentNode.nodeValue ?? "").replaceAll("\xa0", " ").replace(/[\u200b\u200c]/g, "");
    if (line) Object.assign(line, { text: line.text + text, bottom: Math.max(line.bottom, bottom - 2) });
    else lines.push({ top, bottom, text });
  }
  return lines
    .sort((one, other) => one.top - other.top)
    .map((line) => line.text)
    .join("\n");
}

/**
 * The parts of a date or time, such as day, month and year, that each take their own keys.
 * @param {El} el
 */
export const segmentsOf = (el) => queryAll(el, "[role=spinbutton]:not(input)");

/**
 * Enters each widget under the element that takes its input, so that the walk lists it as one field.
 * @param {Root} root
 */
export function noteBuiltFields(root) {
  for (const el of queryAll(root, "textarea,[role=textbox]")) {
    const outer = editorAround(el);
    if (outer && !seen.standIns.has(outer)) seen.standIns.set(outer, el);
  }
  for (const part of queryAll(root, "[role=group] [role=spinbutton]:not(input)")) {
    const group = part.closest("[role=group]");
    const dated = group && segmentsOf(group).some((each) => /^(12|59)$/.test(each.ariaValueMax ?? ""));
    if (dated && segmentsOf(group).length > 1) seen.standIns.set(group, group);
  }
  for (const el of queryAll(root, "input[role=switch]")) {
    const track = trackOf(el);
    if (track) seen.standIns.set(track, el).set(el, null);
  }
}

/**
 * What a script draws for a switch whose input is out of sight. The script sets the input, so its label may not.
 * @param {El} el
 */
function trackOf(el) {
  const [parent, track] = [el.parentElement, el.nextElementSibling];
  const scripted = parent && listeners.has(parent) && !el.closest("label") && boxOf(el).width < 3;
  return scripted && track && drawn(track) && !hasWords(track.textContent) ? track : null;
}

/**
 * The kind of the field that `el` is behind a widget.
 * @param {El} el @returns {Kind}
 */
export function builtKind(el) {
  if (is(el, "select,input")) return el.localName === "select" ? "select" : "checkbox";
  if (el.role !== "group") return "editor";
  const limits = segmentsOf(el).map((each) => Number(each.ariaValueMax));
  const [dated, timed] = [limits.some((most) => most > 100), limits.includes(59)];
  return dated && timed ? "datetime-local" : timed ? "time" : "date";
}

/**
 * What a built field shows as its value. Null for any other field.
 * @param {Control} control
 */
export function builtValue({ el, kind, face, shows }) {
  if (kind === "editor") return face && !el.isContentEditable ? drawnLines(face) : null;
  if (isNative(el) || el.role !== "group") return shows && !el.value ? shows : null;
  const parts = segmentsOf(el);
  const row = nearest(parts[0], (each) => holds(each, parts[parts.length - 1]));
  return row && parts.some((each) => each.ariaValueNow) ? tidy(row.textContent) : "";
}

/**
 * A list's input that is out of sight until it is typed into.
 * @param {El} el
 */
export const isHiddenList = (el) => el.role === "combobox" && isLaidOut(el) && frameAround(el) !== null;

/**
 * A list that is searched by typing shows its choice in other elements, which then are its value.
 * @param {Control} control
 */
function takeShownChoice(control) {
  const { el, name } = control;
  const box = frameAround(el);
  if (!box || seen.controls.some((each) => each !== control && is(each.el, FIELDS) && holds(box, each.el))) return [];
  const own = boxOf(el);
  /** @param {El} outer */
  const liesUnder = (outer) => {
    const { left, right, top, bottom } = boxOf(outer);
    return !holds(outer, el) && left < own.right && right > own.left && top < own.bottom - 4 && bottom > own.top + 4;
  };
  const pieces = piecesOf(box).filter(
    ({ node, labels, text }) =>
      !labels &&
      hasWords(text) &&
      keyOf(text) !== keyOf(name) &&
      !nearest(parentOf(node), "legend,[role=option],[role=listbox],[aria-live]", 4) &&
      (name || nearest(parentOf(node), liesUnder, 1)),
  );
  control.shows = pieces.map((piece) => tidy(piece.text)).join(", ");
  if (control.shows) control.aliases.push(control.shows);
  if (!drawn(el) || pieces.length) control.face = box;
  return pieces.filter((piece) => !piece.control);
}

/**
 * The two answers of a switch that has one written on each side of its track.
 * @param {Control} control
 */
function sidesOf({ el, face }) {
  const label = el.closest("label");
  const pieces = label && face ? piecesOf(label).filter((piece) => hasWords(piece.text) && !piece.control) : [];
  const texts = new Set(pieces.map((piece) => tidy(piece.text)));
  if (!label || texts.size !== 2 || [...texts].some((text) => text.length > 25)) return undefined;
  const [left, right] = [pieces[0], pieces[pieces.length - 1]];
  const [one, other] = [left, right].map(({ node }) => /** @type {El} */ (parentOf(node)));
  const between = queryAll(label, "*").filter(
    (each) =>
      one.compareDocumentPosition(each) === Node.DOCUMENT_POSITION_FOLLOWING &&
      other.compareDocumentPosition(each) === Node.DOCUMENT_POSITION_PRECEDING,
  );
  const level = least([one, other], (each) => Math.round(boxOf(each).top / 8)).length === 2;
  return level && left.text !== right.text && between.some((each) => boxOf(each).width > 10 && drawn(each))
    ? [left, right]
    : undefined;
}

/** Call once fields have their labels, and before they are named by the text beside them. */
export function readBuiltFields() {
  /** @type {Set<Token>} */
  const shown = new Set();
  for (const control of seen.controls) {
    const { el, kind } = control;
    if (kind === "combobox" && isNative(el)) for (const piece of takeShownChoice(control)) shown.add(piece);
    control.sides = kind === "checkbox" ? sidesOf(control) : undefined;
    if (!control.sides) continue;
    const answers = control.sides.map((piece) => tidy(piece.text));
    const question = tidy(el.ariaLabel ?? linked(el, "aria-labelledby").map((each) => each.textContent).join(" "));
    control.name = tidy(`${question.replace(/\s*\*$/, "")} (${answers.join(" / ")})`);
    control.aliases = [question, ...answers];
    control.also = undefined;
  }
  if (!shown.size) return;
  seen.tokens = seen.tokens.filter((token) => !shown.has(token));
  for (const { node } of shown) if (node) seen.pieces.delete(node);
}
