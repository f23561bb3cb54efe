// What controls without words are called, and how one differs from the others of its name.

import { headingOver } from "./cells.js";
import { iconName, swapsIcons } from "./codes.js";
import { PRESSED } from "./controls.js";
import { glyphOf } from "./glyphs.js";
import { seen } from "./seen.js";
import { isColourful } from "./signs.js";
import { hasWords, spaced, tidy } from "./text.js";

const MOST_ICONS = 400;

/** What a control without words shows: its sign, the word that its icon font draws, or its icon's name. */
const faceName = (/** @type {Control} */ { el, caption, ligature }) =>
  tidy(caption ?? "") || (ligature ? spaced(el.textContent) : iconName(el));

/** A star that is yellow in one row and grey in the next shows a state. So does another icon under the same name. */
function tellApart(/** @type {Control[]} */ twins) {
  const [glyphs, faces] = [twins.map(({ el }) => glyphOf(el)), twins.map(faceName)];
  /** @param {(string | undefined)[]} values */
  const differ = (values) => new Set(values.filter(Boolean)).size > 1;
  const [shapes, colours] = [glyphs.map((glyph) => glyph?.shape ?? ""), glyphs.map((glyph) => glyph?.colour ?? "")];
  const [byShape, byFace, byColour] = [differ(shapes), differ(faces), differ(colours) && colours.some(isColourful)];
  twins.forEach((control, at) => {
    const [shape, colour, face] = [shapes[at], colours[at], faces[at]];
    const stateful = /^(filled|empty) |^tick/.test(shape);
    const alone = control.nameless || (control.coded && /star|heart/.test(shape));
    const drawing = stateful && (alone || byShape) ? shape : "";
    const swapped = byFace || swapsIcons(control.el) || /^[★☆♥♡]$/.test(face);
    const shown = swapped && face && face !== control.name ? `shows ${face}` : drawing;
    const look = tidy(`${byColour || (alone && stateful && isColourful(colour)) ? colour : ""} ${shown}`);
    if (look) control.look = look;
  });
}

export function nameIcons() {
  const mute = seen.controls
    .filter((control) => PRESSED.has(control.kind) && !hasWords(control.caption ?? control.el.value ?? ""))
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
  for (const control of blank.filter((each) => !each.name && each.kind === "item")) {
    const name = headingOver(control.el);
    if (name) Object.assign(control, { name, look: "empty", placed: false });
  }
  for (const twins of Map.groupBy(mute, (control) => control.name).values())
    if (twins.length > 1 || twins[0].coded || twins[0].caption || swapsIcons(twins[0].el)) tellApart(twins);
}
