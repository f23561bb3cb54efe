// Setting the clock that stands with a calendar. Its parts are known by the bare buttons just above and below each.

import { openLayer, pressByScript } from "./calendar.js";
import { pause } from "./changes.js";
import { PRESSED } from "./controls.js";
import { boxOf, holds, parentOf } from "./dom.js";
import { submits } from "./forms.js";
import { controlOf } from "./ids.js";
import { piecesOf, seen } from "./seen.js";
import { hasWords } from "./text.js";
import { must } from "./util.js";

const STEPPING_MS = 3000;
const STEP_MS = 500;
const BUTTON_GAP = 30;
const HALF = /^\s*([ap])\.?m\.?\s*$/i;

/** @param {El} field */
function dialsOf(field) {
  const layer = openLayer(field);
  if (!layer) return [];
  // A script's click on a submit button would send the form.
  const buttons = seen.controls
    .filter(({ el, kind }) => PRESSED.has(kind) && holds(layer, el) && !hasWords(el.textContent) && !submits(el))
    .map(({ el }) => ({ el, box: boxOf(el) }));
  return piecesOf(layer).flatMap(({ node, text }) => {
    if (!/^\s*\d\d?\s*$/.test(text) && !HALF.test(text)) return [];
    const el = must(parentOf(node));
    const { left, width, top, bottom } = boxOf(el);
    const inLine = buttons.filter(({ box }) => box.left < left + width / 2 && left + width / 2 < box.right);
    const up = inLine.find(({ box }) => box.top < top && top - box.bottom < BUTTON_GAP)?.el;
    const down = inLine.find(({ box }) => box.bottom > bottom && box.top - bottom < BUTTON_GAP)?.el;
    return up && down ? [{ el, up, down }] : [];
  });
}

/**
 * Turns the open calendar's clock for a few seconds. False if there is more to turn.
 * The caller reads the field back, so a clock that is missing or will not go there just ends it.
 * @param {number} id @param {number} hour @param {number} minute @param {number} second
 */
export async function turnClock(id, hour, minute, second) {
  const { el: field } = controlOf(id);
  let dials = dialsOf(field);
  const isDrawn = () => dials.every(({ el, up, down }) => el.isConnected && up.isConnected && down.isConnected);
  const shown = () => (dials = isDrawn() ? dials : dialsOf(field)).map(({ el }) => el.textContent);
  const passed = new Set();
  for (const end = performance.now() + STEPPING_MS; performance.now() < end;) {
    const texts = shown();
    const half = texts.findIndex((text) => HALF.test(text));
    const numbers = [...texts.keys()].filter((at) => at !== half);
    if (numbers.length < 2 || numbers.length > 3 || passed.has(texts.join())) return true;
    passed.add(texts.join());
    const wanted = [half < 0 ? hour : hour % 12 || 12, minute, second];
    // The smallest part first, since it may carry into the next.
    const at = numbers.findLast((each, place) => Number(texts[each]) !== wanted[place]);
    if (at !== undefined) pressByScript(dials[at][Number(texts[at]) < wanted[numbers.indexOf(at)] ? "up" : "down"]);
    else if (half >= 0 && /p/i.test(texts[half]) !== hour >= 12) pressByScript(dials[half].up);
    else return true;
    await pause();
    for (const due = performance.now() + STEP_MS; shown().join() === texts.join() && performance.now() < due;)
      await pause(10);
  }
  return false;
}
