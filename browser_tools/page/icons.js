// What controls without words are called, and how one differs from the others of its name.

import { columnsOf, contentOf } from "./cells.js";
import { PRESSED } from "./controls.js";
import { boxOf, holds } from "./dom.js";
import { glyphOf } from "./glyphs.js";
import { rowLists } from "./rows.js";
import { seen } from "./seen.js";
import { hasWords, tidy } from "./text.js";

const MOST_ICONS = 400;

/** @param {string} colour */
const isColourful = (colour) => !/^(|black|white|grey)$/.test(colour);

/** A star that is yellow in one row and grey in the next shows a state. */
function tellApart(/** @type {Control[]} */ twins) {
  const glyphs = twins.map(({ el }) => glyphOf(el));
  /** @param {keyof Glyph} part */
  const differs = (part) => new Set(glyphs.map((glyph) => glyph?.[part]).filter(Boolean)).size > 1;
  const colours = differs("colour") && glyphs.some((glyph) => glyph && isColourful(glyph.colour));
  twins.forEach((control, at) => {
    const { shape = "", colour = "" } = glyphs[at] ?? {};
    const stateful = /^(filled|empty) |^tick/.test(shape);
    const coloured = colours || (control.coded && stateful && isColourful(colour));
    const look = tidy(`${coloured ? colour : ""} ${stateful && (control.coded || differs("shape")) ? shape : ""}`);
    if (look) control.look = look;
  });
}

/** An empty cell that can be clicked is called by the heading of its column. */
function nameByColumns(/** @type {Control[]} */ nameless) {
  for (const list of rowLists()) {
    const cells = nameless.filter((control) => !control.name && holds(list.el, control.el));
    const heads = cells.length
      ? columnsOf(list).heads.map((head) => ({ box: boxOf(head), text: tidy(contentOf(head)) }))
      : [];
    for (const control of cells) {
      const { left, right } = boxOf(control.el);
      const head = heads.find(
        ({ box, text }) => hasWords(text) && box.left < (left + right) / 2 && (left + right) / 2 < box.right,
      );
      if (head) Object.assign(control, { name: head.text, look: "empty", placed: false });
    }
  }
}

export function nameIcons() {
  const mute = seen.controls
    .filter((control) => PRESSED.has(control.kind) && !tidy(control.caption ?? control.el.value ?? ""))
    .slice(0, MOST_ICONS);
  const blank = [];
  for (const control of mute.filter((each) => each.nameless)) {
    const glyph = glyphOf(control.el);
    if (!glyph) blank.push(control);
    else
      Object.assign(control, {
        name: `${glyph.shape.replace(/^(filled|empty) |^tick in (filled )?/, "")} icon`.trim(),
        coded: true,
        placed: false,
      });
  }
  if (blank.length > 1) nameByColumns(blank);
  for (const twins of Map.groupBy(mute, (control) => control.name).values())
    if (twins.length > 1 || twins[0].coded) tellApart(twins);
}
