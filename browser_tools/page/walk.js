// One pass over the document as it is drawn. It leaves in `seen` a flat list of tokens:
// pieces of text, controls, and the breaks between them.

const BREAK = {};
const CELL = {};
// Zones, as bits. `Zone` in reading.py mirrors them.
const [ERROR, NOTICE, DIALOG, FORM, NAVIGATION, HEADING, BULK, RED] = [1, 2, 4, 8, 16, 32, 64, 128];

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
const ZONES = {
  form: FORM,
  dialog: DIALOG,
  alertdialog: DIALOG,
  nav: NAVIGATION,
  navigation: NAVIGATION,
  footer: NAVIGATION,
  contentinfo: NAVIGATION,
  banner: NAVIGATION,
  menu: NAVIGATION,
  menubar: NAVIGATION,
  toolbar: NAVIGATION,
  h1: HEADING,
  h2: HEADING,
  h3: HEADING,
  h4: HEADING,
  h5: HEADING,
  h6: HEADING,
  heading: HEADING,
};
const BAD_NEWS = /(?<!no-|no_)(error|invalid|danger|fail)/i;
const NEWS = /success|notice|flash|toast|snackbar|confirmation|warning|(^|[\s_-])alert/i;
const BADGE = /badge|pill|chip|(^|[\s_-])(tag|status)|label-danger/i;

let seen;

function zoneOf(el, tag, role) {
  const zone = ZONES[role] ?? ZONES[tag] ?? 0;
  const called = marks(el);
  const live = role === "alert" || role === "status" || tag === "output";
  if (!live && called.length < 5) return zone | 0;
  if (/(^|\s)modal(\s|$)/.test(called)) return DIALOG;
  const bad = BAD_NEWS.test(called);
  if (!(live || bad || NEWS.test(called)) || /^(body|label|tr|a|button)$/.test(tag) || /btn|button/.test(called))
    return zone | 0;
  // A badge in a list gives the state of its own entry.
  if (!live && BADGE.test(called) && el.closest("td,li,[role=row]")) return zone | 0;
  // A field's wrapper or a whole section can carry such a class too.
  if (el.querySelector(FIELDS) || el.textContent.length > 2000) return zone | 0;
  return zone | (bad ? ERROR : NOTICE);
}

function register(control) {
  seen.controls.push(control);
  seen.byElement.set(control.el, control);
  return control;
}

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
}

/** An element out of sight may still be a field that is worked through something else, or a closed menu. */
function visitUnseen(el, outer) {
  const input =
    el.localName === "input"
      ? el
      : el.childElementCount === 1 && el.firstElementChild.localName === "input"
        ? el.firstElementChild
        : null;
  if (input?.type === "file")
    return seen.tokens.push(register({ el: input, kind: "file", zone: outer.zone, unseen: true }));
  if (input && TOGGLES.has(input.type) && !outer.control) {
    const overlay =
      input.offsetWidth > 4 && input.checkVisibility({ visibilityProperty: true }) && !offPage(boxOf(input));
    const face = seen.labels.get(input)?.find(drawn) ?? (overlay ? input : null);
    if (face) return seen.tokens.push(register({ el: input, kind: input.type, face, zone: outer.zone }));
  }
  seen.unseen.push(el);
}

function visitText(node, el, style, context) {
  const { tokens } = seen;
  if (!/\S/.test(node.data)) {
    const last = tokens.at(-1);
    if (last?.node && !last.text.endsWith(" ")) last.text += " ";
    return;
  }
  context.ink ??= inkOf(el, style, seen.backdrops);
  if (context.ink !== "plain" && context.ink !== "red") return void (seen.lastUnseenInk = context.ink);
  const zone = context.zone | (context.ink === "red" ? RED : 0);
  const piece = { text: node.data, node, zone, block: context.block };
  seen.pieces.set(node, piece);
  if (!node.data.includes("\n") || !style.whiteSpaceCollapse.startsWith("preserve")) return void tokens.push(piece);
  node.data.split("\n").forEach((text, at) => tokens.push(...(at ? [BREAK] : []), { ...piece, text }));
}

function visitChildren(el, style, context) {
  const root = rootOf(el);
  if (root) noteRoot(root);
  const closed = el.localName === "details" && !el.open;
  const count = el.childElementCount;
  const repeated = count > 40 && elementsIn(el)[20].localName;
  const later =
    repeated && repeated === elementsIn(el)[21].localName && !/^(p|br|span|a)$/.test(repeated)
      ? { ...context, zone: context.zone | BULK }
      : context;
  let at = 0;
  for (const node of childrenOf(el)) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (!closed) visitText(node, el, style, context);
    } else if (node.nodeType === Node.ELEMENT_NODE) {
      if (closed && node.localName !== "summary") seen.unseen.push(node);
      else visit(node, ++at > 10 && at < count - 1 && node.localName === repeated ? later : context);
    }
  }
}

function isList(el) {
  if (/^(ul|ol|table|tbody|svg|g)$/.test(el.localName)) return true;
  const [first, second] = elementsIn(el);
  return (
    Boolean(second) && first.localName === "div" && second.localName === "div" && first.className === second.className
  );
}

/** Puts the parts of a row on one line, unless it only lays out larger things. */
function joinRow(start, cells) {
  const { tokens } = seen;
  if (tokens.length - start > 160) return;
  let [lines, length, broken] = [0, 0, true];
  for (let at = start; at < tokens.length; at++) {
    const gap = tokens[at] === BREAK || tokens[at] === CELL;
    if (!gap && broken) lines++;
    if (!gap) length += tokens[at].text?.length ?? 10;
    if (tokens[at].zone & (HEADING | ERROR | NOTICE) && lines > 1) return;
    broken = gap;
  }
  if (lines > cells + 2 || length > 600) return;
  for (let at = start; at < tokens.length; at++) if (tokens[at] === BREAK) tokens[at] = CELL;
}

/** Replaces the tokens from `start` on, which are what `control` shows, with the control itself. */
function enclose(control, start) {
  const inner = seen.tokens.splice(start);
  const first = inner.findIndex((token) => token.kind);
  const nested =
    first >= 0 && (control.kind === "item" || control.kind === "combobox")
      ? inner.splice(first)
      : inner.filter((token) => token.kind);
  const pieces = inner.filter((token) => token.node);
  const caption = inner.map((token) => (token.kind ? " " : (token.text ?? " "))).join("");
  if (!hasWords(caption) && nested.length && control.kind === "item") return seen.tokens.push(...nested);
  if (!pieces.length && seen.lastUnseenInk === "camouflaged" && control.kind === "link") return;
  for (const piece of pieces) {
    piece.control = control;
    control.zone |= piece.zone & (HEADING | RED);
  }
  control.ligature = seen.lastUnseenInk === "icon";
  if (!isField(control) || TOGGLES.has(control.kind)) Object.assign(control, { caption, pieces });
  seen.tokens.push(register(control), ...nested);
}

/** Whether an element that only a script or the cursor marks as clickable is one thing to click. */
function isOneThing(el, start, pointer) {
  let [length, blocks] = [0, new Set()];
  for (let at = start; at < seen.tokens.length; at++) {
    const token = seen.tokens[at];
    if (token.kind || (length += token.text?.length ?? 0) > 300) return false;
    if (token.node) blocks.add(token.block);
  }
  const { width, height } = boxOf(el);
  if (length) return pointer || blocks.size === 1 || (height < 100 && !isList(el));
  return (
    width > 3 && height > 3 && width * height < 90000 && !/spacer|resizer|splitter|divider|separator/.test(marks(el))
  );
}

function visit(el, outer) {
  const tag = el.localName;
  if (UNREAD.has(tag)) return;
  const { tokens } = seen;
  if (tag === "br") return void tokens.push(BREAK);
  const standsFor = seen.standIns.get(el);
  if (standsFor === null) return;
  const style = getComputedStyle(el);
  const display = style.display;
  if (outOfSight(el, style, display)) return void visitUnseen(el, outer);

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
    control:
      outer.control || (kind && kind !== "item") || (tag === "label" && el.control && !TOGGLES.has(el.control.type)),
    label: outer.label || tag === "label",
    editing: outer.editing || kind === "editor",
    standIn: outer.standIn || standsFor,
    drawing: outer.drawing || (tag === "svg" && !outer.control && el.clientWidth > 40 && el.clientHeight > 40),
  };
  const gap = cell ? CELL : block ? BREAK : null;
  // Letters are boxed one by one to be animated.
  const apart = !gap && display !== "inline" && el.firstChild?.length !== 1;
  if (gap) tokens.push(gap);
  else if (apart && tokens.at(-1)?.node) tokens.at(-1).text += " ";
  if (
    role &&
    el.ariaLabel &&
    !outer.standIn &&
    (/^(radiogroup|listbox)$/.test(role) || (role === "group" && el.querySelector(FIELDS)))
  ) {
    tokens.push({ text: el.ariaLabel.length < 60 ? el.ariaLabel : "", node: el, zone: context.zone, block: el }, BREAK);
  }

  const start = tokens.length;
  if (kind) seen.lastUnseenInk = null;
  if (!LEAVES.has(tag)) visitChildren(el, style, context);
  if (standsFor) {
    const offered = tokens
      .splice(start)
      .filter((token) => token.kind === "button" || (token.kind === "item" && token.el.ariaSelected !== "true"));
    tokens.push(
      register({ el: standsFor, kind: "select", face: el, zone: context.zone }),
      ...offered.filter((token) => token.el.role),
    );
  } else if (kind) {
    if (style.visibility === "visible" && hasRoom(el, kind, start)) enclose({ el, kind, zone: context.zone }, start);
  } else if (tag === "canvas" || (context.drawing && isFigure(el, tag, scripted || pointer))) {
    if (tag === "text") enclose({ el, kind: "shape", zone: context.zone }, start);
    else tokens.splice(start, 0, register({ el, kind: "shape", zone: context.zone }));
  } else if (
    scripted &&
    !context.control &&
    !context.label &&
    !context.standIn &&
    el !== document.body &&
    isOneThing(el, start, pointer)
  ) {
    enclose({ el, kind: "item", zone: context.zone }, start);
  } else if (
    tag === "img" &&
    !outer.control &&
    el.alt &&
    el.alt.length <= 40 &&
    el.width > 8 &&
    !/logo|photo|avatar|image|picture|icon/i.test(el.alt)
  ) {
    tokens.push({ text: ` ${el.alt} `, node: el, zone: context.zone, block: context.block });
  } else if (display === "table-row" || role === "row" || (display === "flex" && style.flexDirection === "row")) {
    joinRow(start, el.childElementCount);
  }
  if (block) tokens.push(BREAK);
  else if (apart && tokens.at(-1)?.node) tokens.at(-1).text += " ";
}

/** Of a drawing, the parts that are worked, and the plain shapes of a simple one. */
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

function hasRoom(el, kind, start) {
  if (seen.tokens.length > start) return true;
  const box = boxOf(el);
  const least = kind === "frame" ? 9 : 1;
  if (box.width > least && box.height > least) return !offPage(box) || Boolean(scrolledBy(el));
  return PRESSED.has(kind) && Array.prototype.some.call(elementsIn(el), drawn);
}

function walk() {
  askProbe("listeners");
  noteHoverCursors();
  seen = {
    tokens: [],
    controls: [],
    closed: [],
    unseen: [],
    byElement: new Map(),
    pieces: new Map(),
    labels: new Map(),
    standIns: new Map(),
    backdrops: new Map(),
  };
  noteRoot(document);
  const top = document.body ?? document.documentElement;
  if (top) visit(top, { zone: 0, block: top });
  for (const control of seen.controls) (isField(control) ? labelField : namePressed)(control);
  seen.tokens.forEach((token, at) => token.kind && isField(token) && nameField(token, at));
  findMenus();
  numberControls();
}
