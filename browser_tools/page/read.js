// The walk's tokens as lines, and other facts about the whole document.

import { askProbe } from "./changes.js";
import { describe, isField, isSecret, TOGGLES, valueOf } from "./controls.js";
import { closedRoots, isElement, parentOf } from "./dom.js";
import { isBehindDialog } from "./layers.js";
import { showsWaiting } from "./loading.js";
import { markLooks } from "./marks.js";
import { notesOnPage } from "./notes.js";
import { BLANK, BREAK, CELL, joined, seen } from "./seen.js";
import { grader, hasWords, keyOf, struckOut, tidy } from "./text.js";
import { last } from "./util.js";
import { walk } from "./walk.js";

/**
 * "Cabin:" and what follows it belong on one line.
 * @param {Token[]} line
 */
const awaitsValue = (line) =>
  line.length < 5 &&
  line.every(
    (token) =>
      token.text !== undefined && !token.labels && !(token.zone & ~(Region.FORM | Region.DIALOG | Region.BULK)),
  ) &&
  /^[^:]{1,30}:$/.test(tidy(joined(line)));

/** The tokens grouped by line. */
function tokenLines() {
  /** @type {Token[][]} */
  const lines = [[]];
  for (const token of seen.tokens) {
    if (token !== BREAK) last(lines).push(token.becomes ?? token);
    else if (last(lines).length && !awaitsValue(last(lines))) lines.push([]);
    else if (last(lines).length) last(lines).push({ text: " ", zone: 0 });
  }
  return lines;
}

/**
 * [zone, ...parts], where a part is text or a described control.
 * @param {Token[]} tokens
 */
function lineOf(tokens) {
  /** @type {Reply.Line} */
  const line = [0];
  let [text, cell, blanks] = ["", false, 0];
  const flush = () => {
    if ((text = tidy(text))) line.push(text);
    text = "";
  };
  for (const token of tokens) {
    if (token === CELL) cell = line.length > 1 || /\S/.test(text);
    if (token === BLANK) blanks++;
    if (token === CELL || token === BLANK || token.labels) continue;
    line[0] |= token.zone;
    if (cell && (blanks || !(token.kind && !text && typeof last(line) === "object"))) text += " | ";
    text += "| ".repeat(blanks);
    [cell, blanks] = [false, 0];
    if (token.kind) {
      flush();
      line.push(describe(token));
    } else if (token.node && token.struck) text = (text + struckOut(token.text)).replace(/~~(\s*)~~/, "$1");
    else text += token.text;
  }
  flush();
  return line;
}

/** @param {Token} token */
const elementFor = (token) =>
  token.kind
    ? (token.face ?? token.el)
    : token.node
      ? isElement(token.node)
        ? token.node
        : parentOf(token.node)
      : null;

/**
 * The lines, with Gofer's notes between them. A column's note starts a line, since short cards may share one.
 * @param {Token[][]} lines
 */
function withNotes(lines) {
  const { before, after } = notesOnPage();
  /** @type {Map<El, Token>[]} */
  const [firsts, lasts] = [new Map(), new Map()];
  for (const token of before.size || after.size ? lines.flat() : [])
    for (let el = elementFor(token); el; el = parentOf(el)) {
      if (before.has(el) && !firsts.has(el)) firsts.set(el, token);
      if (after.has(el)) lasts.set(el, token);
    }
  const opening = new Map([...firsts].map(([el, token]) => [token, before.get(el) ?? ""]));
  const closing = Map.groupBy(lasts.keys(), (el) => lasts.get(el));
  return lines.flatMap((tokens) => {
    const el = tokens.map(elementFor).find(Boolean);
    const behind = el && isBehindDialog(el) ? Region.BEHIND : 0;
    const starts = [0, ...[...tokens.keys()].filter((at) => at && opening.has(tokens[at]))];
    /** @param {string | undefined} text @returns {Reply.Line[]} */
    const note = (text) => (text ? [[Region.NOTE, text]] : []);
    const written = [
      ...starts.flatMap((start, at) => [
        ...note(opening.get(tokens[start])),
        lineOf(tokens.slice(start, starts[at + 1])),
      ]),
      ...tokens.flatMap((token) => closing.get(token) ?? []).flatMap((each) => note(after.get(each))),
    ];
    for (const line of written) line[0] |= behind;
    return written;
  });
}

/** What the page is telling the user just now, as [zone, text]. */
function news() {
  /** @type {Reply.News} */
  const said = [];
  const anyTold = seen.tokens.some((token) => (token.becomes ?? token).zone & (Region.ERROR | Region.NOTICE));
  if (!anyTold || location.protocol === "chrome-error:") return said;
  for (const tokens of tokenLines()) {
    const told = tokens.filter(
      (token) =>
        token.zone & (Region.ERROR | Region.NOTICE) &&
        !token.labels &&
        (token.node || (token.kind && token.caption && /link|item/.test(token.kind))),
    );
    const text = tidy(told.map((token) => (token.kind ? token.name : token.text)).join(""));
    if (hasWords(text)) said.push([told[0].zone, text]);
  }
  return said;
}

/** @returns {Reply.DocumentLines} */
export function read() {
  walk();
  markLooks();
  const lines = withNotes(tokenLines()).filter((line) => line.length > 1);
  if (showsWaiting()) lines.push([Region.NOTE | Region.WAITING, "the page shows that it is still loading"]);
  return {
    url: location.href,
    title: tidy(document.title),
    type: document.contentType,
    lines,
    news: news(),
    ...shadowState(),
  };
}

/**
 * Closed shadow roots are reached only from outside the page. Says whether there may be new ones.
 * @returns {Reply.ShadowRoots}
 */
const shadowState = () => ({ scriptedRoots: askProbe().closedRoots, parsed: document.readyState !== "loading" });

/** @param {ShadowRoot[]} roots */
export function adoptRoots(...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
}

/**
 * Only the errors and notices.
 * @returns {Reply.News}
 */
export function glance() {
  walk();
  return news();
}

export function mediaType() {
  return document.contentType;
}

export function pageStatus() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return entry?.responseStatus;
}

/**
 * What comes with the answer to each question that is put to all frames.
 * @returns {Reply.FrameState}
 */
export function frameState() {
  return {
    frames: seen.controls.filter((control) => control.kind === "frame").map((control) => control.id),
    news: news(),
    ...shadowState(),
  };
}

/** @param {string} text @returns {Reply.TextPresence} */
export function hasText(text) {
  walk();
  const grade = grader(text);
  /** @param {Token} token */
  const shown = (token) =>
    token === CELL
      ? " "
      : token.kind
        ? ` ${token.name} ${isField(token) && !TOGGLES.has(token.kind) && !isSecret(token.el) ? valueOf(token) : ""} `
        : token.text;
  const all = tokenLines()
    .map((tokens) =>
      tokens
        .filter((token) => !token.labels)
        .map(shown)
        .join(""),
    )
    .join(" ");
  return {
    present: grade(all) < Infinity || (keyOf(text).length > 3 && keyOf(all).includes(keyOf(text))),
    ...frameState(),
  };
}
