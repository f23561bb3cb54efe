// One pass over the document as it is drawn, which fills `seen`.

import { builtKind, frameAround, isHiddenList, noteBuiltFields, readBuiltFields } from "./built.js";
import { askProbe, listeners, watchRoot } from "./changes.js";
import { rgba } from "./colours.js";
import { isField, kindOf, newControl, PRESSED, standInFor, TOGGLES } from "./controls.js";
import {
  asTag,
  attr,
  boxOf,
  byId,
  childrenOf,
  elementsIn,
  FIELDS,
  idAndClass,
  is,
  isElement,
  isTag,
  isText,
  nearest,
  rootOf,
} from "./dom.js";
import { noteHoverRules } from "./hover.js";
import { nameIcons } from "./icons.js";
import { numberControls } from "./ids.js";
import { labelField, nameField } from "./labels.js";
import { describesPainting } from "./layers.js";
import { findMenus } from "./menus.js";
import { namePressed } from "./names.js";
import { zoneOf } from "./regions.js";
import { BREAK, CELL, forgetSeen, isControl, isPiece, register, seen } from "./seen.js";
import { positionOf } from "./switches.js";
import { hasWords } from "./text.js";
import { appearanceOf, drawn, isTransparent, offPage, outOfSight, scrolledBy } from "./visibility.js";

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
const SHAPES = new Set(["circle", "ellipse", "rect", "polygon", "polyline", "path", "line", "text"]);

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
  for (const node of childrenOf(el)) {
    if (isText(node)) {
      if (!closed) visitText(node, el, style, context);
    } else if (isElement(node)) {
      if (closed && node.localName !== "summary") seen.unseen.push(node);
      else visit(node, ++at > 10 && at < count - 1 && node.localName === repeated ? later : context);
    }
  }
}

/** @param {El} el */
function isList(el) {
  if (/^(ul|ol|table|tbody|svg|g)$/.test(el.localName)) return true;
  const [first, second] = elementsIn(el);
  return (
    Boolean(second) && first.localName === "div" && second.localName === "div" && first.className === second.className
  );
}

/**
 * Puts the parts of a row on one line. False if it only lays out larger things.
 * @param {number} start @param {number} cells
 */
function joinRow(start, cells) {
  const { tokens } = seen;
  if (tokens.length - start > 160) return false;
  let [lines, length, broken] = [0, 0, true];
  for (let at = start; at < tokens.length; at++) {
    const gap = tokens[at] === BREAK || tokens[at] === CELL;
    if (!gap && broken) lines++;
    if (!gap) length += tokens[at].text?.length ?? 10;
    if (tokens[at].zone & (Region.HEADING | Region.ERROR | Region.NOTICE) && lines > 1) return false;
    broken = gap;
  }
  if (lines > cells + 2 || length > 600) return false;
  for (let at = start; at < tokens.length; at++) if (tokens[at] === BREAK) tokens[at] = CELL;
  return true;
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

/**
 * Whether an element that only a script or the cursor marks as clickable is one thing to click.
 * @param {El} el @param {number} start @param {boolean} pointer
 */
function isOneThing(el, start, pointer) {
  let [length, blocks] = [0, new Set()];
  for (let at = start; at < seen.tokens.length; at++) {
    const token = seen.tokens[at];
    if (token.kind || (length += token.text?.length ?? 0) > 300) return false;
    if (token.node) blocks.add(token.block);
  }
  const { width, height } = boxOf(el);
  if (length) return pointer || blocks.size === 1 || (height < 100 && !isList(el));
  const { backgroundColor, backgroundImage } = getComputedStyle(el);
  const blank = !el.querySelector("svg,img,i") && !rgba(backgroundColor)[3] && backgroundImage === "none";
  // Rows keep a blank strip for the scroll bar.
  if (blank && width < 12 && height > 2 * width) return false;
  return (
    width > 3 &&
    height > 3 &&
    width * height < 90000 &&
    !/spacer|resizer|splitter|divider|separator|scrollbar/i.test(idAndClass(el)) &&
    !(getComputedStyle(el).cursor.endsWith("resize") && nearest(el, "th,[role=columnheader]", 4))
  );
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
  } else if (display === "table-row" || role === "row" || (display === "flex" && style.flexDirection === "row")) {
    if (!joinRow(start, el.childElementCount) || el.clientHeight > 130) seen.tallRows.push(el);
  } else if (display === "grid") seen.tallRows.push(el);
  else if (seen.painted && tokens.length === start && el.ariaLabel) {
    tokens.push({ text: ` ${el.ariaLabel} `, node: el, zone: context.zone, block: context.block });
  }
  if (block) tokens.push(BREAK);
  else if (apart) addSpace();
}

/**
 * Of a drawing, the parts that are worked, and the plain shapes of a simple one.
 * @param {El} el @param {string} tag @param {boolean | undefined} worked
 */
function isFigure(el, tag, worked) {
  if (tag !== "svg" && !SHAPES.has(tag)) return false;
  const { width, height } = boxOf(el);
  const top = el.ownerSVGElement ?? el;
  const simple =
    !is(top, "[aria-hidden=true],[role=img]") &&
    top.getElementsByTagName("*").length <= 60 &&
    !top.querySelector("path");
  return width + height > 4 && (worked || simple);
}

/** @param {El} el @param {Kind} kind @param {number} start */
function hasRoom(el, kind, start) {
  if (seen.tokens.length > start) return true;
  const box = boxOf(el);
  const smallest = kind === "frame" ? 9 : 1;
  if (box.width > smallest && box.height > smallest) return !offPage(box) || Boolean(scrolledBy(el));
  return PRESSED.has(kind) && Array.prototype.some.call(elementsIn(el), drawn);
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
