// One pass over the document as it is drawn, which fills `seen`.

import { builtKind, frameAround, isHiddenList, noteBuiltFields, readBuiltFields } from "./built.js";
import { askProbe, listeners, watchRoot } from "./changes.js";
import { hasRoom, isFigure, isList, isOneThing } from "./clickable.js";
import { isField, kindOf, newControl, PRESSED, standInFor, TOGGLES } from "./controls.js";
import {
  asTag,
  attr,
  boxOf,
  byId,
  childrenOf,
  elementsIn,
  FIELDS,
  isElement,
  isTag,
  isText,
  rootOf,
} from "./dom.js";
import { noteHoverRules } from "./hover.js";
import { nameIcons } from "./icons.js";
import { numberControls } from "./ids.js";
import { labelField, nameField } from "./labels.js";
import { describesPainting } from "./layers.js";
import { joinGrid, joinRow, noteEmptyCell } from "./layout.js";
import { findMenus } from "./menus.js";
import { namePressed } from "./names.js";
import { zoneOf } from "./regions.js";
import { BREAK, CELL, forgetSeen, isControl, isPiece, register, seen } from "./seen.js";
import { generatedText } from "./signs.js";
import { positionOf } from "./switches.js";
import { hasWords } from "./text.js";
import { appearanceOf, drawn, isTransparent, offPage, outOfSight } from "./visibility.js";

const UNREAD = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "head",
  "link",
  "meta",
  "defs",
  "title",
  "desc",
  "datalist",
  "symbol",
]);
const LEAVES = new Set(["input", "select", "textarea", "iframe", "frame", "canvas", "video", "audio", "img"]);

/** @param {Root} root */
function noteRoot(root) {
  watchRoot(root);
  for (const label of root.querySelectorAll("label")) {
    const field = label.control ?? (label.htmlFor ? byId(label, label.htmlFor) : null);
    if (field) seen.labels.set(field, [...(seen.labels.get(field) ?? []), label]);
  }
  for (const select of root.querySelectorAll("select")) {
    const standIn = standInFor(select);
    if (standIn) seen.standIns.set(standIn, select).set(select, null);
  }
  noteBuiltFields(root);
}

/**
 * An element out of sight may still be a field that is worked through something else, or a closed menu.
 * @param {El} el @param {WalkContext} outer
 */
function visitUnseen(el, outer) {
  const only = el.localName !== "input" && el.childElementCount === 1 ? el.firstElementChild : el;
  const input = isTag(only, "input") ? only : null;
  if (input?.type === "file")
    return seen.tokens.push(register(newControl(input, "file", { zone: outer.zone, unseen: true })));
  if ((input?.type === "checkbox" || input?.type === "radio") && !outer.control) {
    const overlay =
      input.offsetWidth > 4 && input.checkVisibility({ visibilityProperty: true }) && !offPage(boxOf(input));
    const face = seen.labels.get(input)?.find(drawn) ?? (overlay ? input : null);
    if (face) return seen.tokens.push(register(newControl(input, input.type, { face, zone: outer.zone })));
  }
  // A list that grows with what is typed keeps a ruler beside its input.
  const list = input ?? (el.childElementCount === 2 && isTag(el.firstElementChild, "input") && el.firstElementChild);
  if (list && !outer.standIn && isHiddenList(list))
    return seen.tokens.push(
      register(newControl(list, "combobox", { face: frameAround(list) ?? el, zone: outer.zone })),
    );
  seen.unseen.push(el);
}

/** @param {Text} node @param {El} el @param {CSSStyleDeclaration} style @param {WalkContext} context */
function visitText(node, el, style, context) {
  const { tokens } = seen;
  if (!/\S/.test(node.data)) {
    const before = tokens.at(-1);
    if (before?.node && !before.text.endsWith(" ")) before.text += " ";
    return;
  }
  context.appearance ??= appearanceOf(el, style, seen.backdrops);
  if (context.appearance === "camouflaged" && describesPainting(el)) context.appearance = "plain";
  if (context.appearance !== "plain" && context.appearance !== "red")
    return void (seen.lastUnseenText = context.appearance);
  const zone = context.zone | (context.appearance === "red" ? Region.RED : 0);
  const piece = { text: node.data, node, zone, block: context.block, struck: context.struck };
  seen.pieces.set(node, piece);
  if (!node.data.includes("\n") || !style.whiteSpaceCollapse.startsWith("preserve")) return void tokens.push(piece);
  node.data.split("\n").forEach((text, at) => tokens.push(...(at ? [BREAK] : []), { ...piece, text }));
}

/** @param {El} el @param {CSSStyleDeclaration} style @param {WalkContext} context */
function visitChildren(el, style, context) {
  const root = rootOf(el);
  if (root) noteRoot(root);
  const closed = el.localName === "details" && !el.open;
  const count = el.childElementCount;
  const repeated = count > 40 && elementsIn(el)[20].localName;
  const later =
    repeated && repeated === elementsIn(el)[21].localName && !/^(p|br|span|a)$/.test(repeated)
      ? { ...context, zone: context.zone | Region.BULK }
      : context;
  let at = 0;
  /** @type {Parameters<typeof joinGrid>[0] | null} */
  const cells = count > 3 && style.display === "grid" ? [] : null;
  for (const node of childrenOf(el)) {
    if (isText(node)) {
      if (!closed) visitText(node, el, style, context);
    } else if (isElement(node)) {
      const start = seen.tokens.length;
      if (closed && node.localName !== "summary") seen.unseen.push(node);
      else visit(node, ++at > 10 && at < count - 1 && node.localName === repeated ? later : context);
      cells?.push({ el: node, start, end: seen.tokens.length });
    }
  }
  if (cells) joinGrid(cells);
}

/**
 * Replaces the tokens from `start` on, which are what `control` shows, with the control itself.
 * @param {Control} control @param {number} start
 */
function enclose(control, start) {
  const inner = seen.tokens.splice(start);
  const first = inner.findIndex((token) => token.kind);
  const nested =
    first >= 0 && (control.kind === "item" || control.kind === "combobox")
      ? inner.splice(first)
      : inner.filter((token) => token.kind);
  const pieces = inner.filter(isPiece);
  const caption = inner.map((token) => (token.kind ? " " : (token.text ?? " "))).join("");
  if (!hasWords(caption) && nested.length && control.kind === "item") return seen.tokens.push(...nested);
  if (!pieces.length && seen.lastUnseenText === "camouflaged" && control.kind === "link") return;
  for (const piece of pieces) {
    piece.control = control;
    control.zone |= piece.zone & (Region.HEADING | Region.RED);
  }
  const plain =
    (control.kind === "item" || control.kind === "button") && !control.el.ariaPressed && !control.el.ariaHasPopup;
  if (plain && /^(on|off|[✓✔]?)$/i.test(caption.trim()) && positionOf(control.el)) control.kind = "checkbox";
  control.ligature = seen.lastUnseenText === "icon";
  if (!isField(control) || TOGGLES.has(control.kind))
    Object.assign(control, { caption: plain && control.kind === "checkbox" ? "" : caption, pieces });
  seen.tokens.push(register(control), ...nested);
}

function addSpace() {
  const before = seen.tokens.at(-1);
  if (before?.node) before.text += " ";
}

/** @param {El} el @param {WalkContext} outer */
function visit(el, outer) {
  const tag = el.localName;
  if (UNREAD.has(tag)) return;
  const { tokens } = seen;
  if (tag === "br") return void tokens.push(BREAK);
  const standsFor = seen.standIns.get(el);
  if (standsFor === null) return;
  const style = getComputedStyle(el);
  const display = style.display;
  if (outOfSight(el, style, display) && !(display !== "none" && isTransparent(style) && describesPainting(el)))
    return void visitUnseen(el, outer);

  const role = attr(el, "role");
  const cell = display === "table-cell";
  const block = !cell && !display.startsWith("inline") && display !== "contents" && !display.startsWith("ruby");
  const pointer = /^(pointer|move|grab)$/.test(style.cursor);
  const scripted =
    listeners.has(el) || (el.draggable === true && tag !== "img") || (pointer && (!outer.pointer || outer.list));
  let kind = standsFor || outer.editing ? null : kindOf(el, tag, role);
  if (outer.standIn && kind && !PRESSED.has(kind)) kind = null;
  const context = {
    zone: outer.zone | zoneOf(el, tag, role),
    block: block || cell ? el : outer.block,
    pointer,
    list: pointer && !kind && (scripted || outer.list) && isList(el),
    control: Boolean(
      outer.control ||
      (kind && kind !== "item") ||
      (tag === "label" && el.control && !TOGGLES.has(asTag(el.control, "input").type)),
    ),
    struck: outer.struck || style.textDecorationLine.includes("line-through"),
    label: outer.label || tag === "label",
    editing: outer.editing || kind === "editor",
    standIn: outer.standIn || Boolean(standsFor),
    row: display === "table-row" || role === "row" || (/flex$/.test(display) && style.flexDirection === "row"),
    drawing: outer.drawing || (tag === "svg" && !outer.control && el.clientWidth > 40 && el.clientHeight > 40),
  };
  const gap = cell ? CELL : block ? BREAK : null;
  // Letters are boxed one by one to be animated.
  const apart = !gap && display !== "inline" && el.firstChild?.nodeValue?.length !== 1;
  if (gap) tokens.push(gap);
  else if (apart) addSpace();
  if (
    role &&
    el.ariaLabel &&
    !outer.standIn &&
    (/^(radiogroup|listbox)$/.test(role) || (role === "group" && el.querySelector(FIELDS)))
  ) {
    tokens.push({ text: el.ariaLabel.length < 60 ? el.ariaLabel : "", node: el, zone: context.zone, block: el }, BREAK);
  }

  const start = tokens.length;
  if (kind) seen.lastUnseenText = null;
  if (!LEAVES.has(tag)) visitChildren(el, style, context);
  if (standsFor) {
    const offered = tokens
      .splice(start)
      .filter(isControl)
      .filter((token) => token.kind === "button" || (token.kind === "item" && token.el.ariaSelected !== "true"));
    tokens.push(
      register(newControl(standsFor, builtKind(standsFor), { face: el, zone: context.zone })),
      ...offered.filter((token) => token.el.role),
    );
  } else if (kind) {
    if (style.visibility === "visible" && hasRoom(el, kind, start))
      enclose(newControl(el, kind, { zone: context.zone }), start);
  } else if (tag === "canvas" || (context.drawing && isFigure(el, tag, scripted || pointer))) {
    if (tag === "text") enclose(newControl(el, "shape", { zone: context.zone }), start);
    else tokens.splice(start, 0, register(newControl(el, "shape", { zone: context.zone })));
  } else if (
    scripted &&
    !context.control &&
    (!context.label || tag === "a") &&
    !context.standIn &&
    el !== document.body &&
    isOneThing(el, start, pointer)
  ) {
    enclose(newControl(el, "item", { zone: context.zone }), start);
  } else if (
    isTag(el, "img") &&
    !outer.control &&
    el.alt &&
    el.alt.length <= 40 &&
    el.width > 8 &&
    !/logo|photo|avatar|image|picture|icon/i.test(el.alt)
  ) {
    tokens.push({ text: ` ${el.alt} `, node: el, zone: context.zone, block: context.block });
  } else if (context.row && tokens.length > start) {
    if (!joinRow(start, el.childElementCount + 2) || el.clientHeight > 130) seen.tallRows.push(el);
  } else if (display === "grid") seen.tallRows.push(el);
  else if (seen.painted && tokens.length === start && el.ariaLabel) {
    tokens.push({ text: ` ${el.ariaLabel} `, node: el, zone: context.zone, block: context.block });
  }
  if (!context.control && !kind && !context.standIn && style.visibility === "visible") noteWordless(el, start, outer);
  if (block) tokens.push(BREAK);
  else if (apart) addSpace();
}

/** @param {El} el @param {number} start @param {WalkContext} outer */
function noteWordless(el, start, outer) {
  const { tokens } = seen;
  for (let at = start; at < tokens.length; at++) if (tokens[at].node || tokens[at].kind) return;
  const text = !el.firstChild && /^(span|div)$/.test(el.localName) && attr(el, "class") ? generatedText(el) : "";
  if (text) tokens.push({ text: ` ${text} `, node: el, zone: outer.zone, block: outer.block, sign: true });
  else if (outer.row) noteEmptyCell(el, outer);
}

export function walk() {
  askProbe("listeners");
  noteHoverRules();
  forgetSeen();
  noteRoot(document);
  const top = document.body ?? document.documentElement;
  if (top) visit(top, { zone: 0, block: top });
  for (const control of seen.controls) (isField(control) ? labelField : namePressed)(control);
  readBuiltFields();
  seen.tokens.forEach((token, at) => token.kind && isField(token) && nameField(token, at));
  nameIcons();
  findMenus();
  numberControls();
}
