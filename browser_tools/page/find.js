// Finding the control that a step names, by name or by number.

import { isField, TOGGLES } from "./controls.js";
import { attr, holds } from "./dom.js";
import { inspect } from "./fields.js";
import { allFields } from "./forms.js";
import { known, summary } from "./ids.js";
import { inRows } from "./inrows.js";
import { bestOf, byName, candidates, narrowedByContext, preference, surroundings } from "./match.js";
import { unseenTextOf } from "./names.js";
import { inOpenedMenu } from "./pointer.js";
import { frameState } from "./read.js";
import { seen, textOf } from "./seen.js";
import { keyOf } from "./text.js";
import { must } from "./util.js";
import { drawn } from "./visibility.js";
import { walk } from "./walk.js";

/**
 * Typing that changed nothing else leaves the next field where the last walk saw it.
 * @param {string} target
 */
function fieldSeenBefore(target) {
  if (!seen.typedIn || seen.mutated) return null;
  seen.typedIn = false;
  const best = bestOf(byName(target, "fill"));
  return best.length === 1 && best[0].rank[0] === Match.NAME && drawn(best[0].control.el) ? best : null;
}

/** @param {string} target @param {string} verb */
export function bestNow(target, verb) {
  walk();
  const best = bestOf(candidates(target, verb));
  if (best.length) return verb === "click" ? inOpenedMenu(best) : best;
  const { found, others } = inRows(target, verb);
  if (found.length === 1 || target.includes(" | ")) return found;
  const narrowed = narrowedByContext(target, verb).filter(
    ({ control }) => !others.some((row) => holds(row, control.el)),
  );
  return narrowed.length ? narrowed : found;
}

/**
 * Saves a second walk, just after the lists were asked for the same target.
 * @param {string} target @param {string} verb
 */
function soughtJustNow(target, verb) {
  const { sought } = seen;
  seen.sought = undefined;
  return sought?.words === `${verb} ${target}` && !seen.mutated && performance.now() - sought.at < 100 && sought.best;
}

/** @param {string} target @param {string} verb @returns {Reply.Found} */
export function find(target, verb) {
  const best = (verb === "fill" && fieldSeenBefore(target)) || soughtJustNow(target, verb) || bestNow(target, verb);
  const state = frameState();
  // Another frame may hold the twin.
  const mayHaveTwin = best.length > 1 || (best.length && (state.frames.length || window.parent !== window));
  const around = mayHaveTwin ? surroundings(best.map(({ control }) => control)) : [];
  /** @type {Reply.Target[]} */
  const found = best.slice(0, 12).map(({ control, rank }, at) => ({ ...summary(control, rank), around: around[at] ?? "" }));
  // Saves a round trip for each field of a form.
  if (verb === "fill" && found.length === 1 && found[0].rank[0] === Match.NAME) found[0].field = inspect(found[0].id);
  return { found, count: best.length, ...state };
}

/**
 * The control with that number, if it is still what it was.
 * @param {number} id @param {string} verb @returns {Reply.Found}
 */
export function findAgain(id, verb) {
  const old = known.get(id);
  walk();
  let control = seen.controls.find((each) => each.id === id);
  /** @param {Control} of */
  const sameNamed = (of) =>
    seen.controls.filter((each) => each.name === of.name && preference(verb, each) === preference(verb, of));
  const unlisted = old && (old.kind === "words" || old.opener) && old.el.isConnected;
  if (
    unlisted &&
    (old.opener ? unseenTextOf(old.el) === old.name : textOf(old.el).includes(must(old.words).text.trim()))
  ) {
    control = old.opener ? (seen.byElement.get(old.el) ?? old) : old;
  }
  // A form that is drawn anew still has the same fields.
  if (!control && old && isField(old) && !TOGGLES.has(old.kind) && !old.el.isConnected && attr(old.el, "name")) {
    const same = sameNamed(old).filter((each) => attr(each.el, "name") === attr(old.el, "name"));
    if (same.length === 1) [control] = same;
  }
  if (!control) return { found: [], count: 0, ...frameState() };
  const twins = sameNamed(control);
  const around = twins.length > 1 && twins.includes(control) ? surroundings(twins)[twins.indexOf(control)] : "";
  return { found: [{ ...summary(control), around, twinned: Boolean(around) }], count: 1, ...frameState() };
}

/**
 * What `verb` could take instead, the most alike first.
 * @param {string} target @param {string} verb @returns {Reply.Found}
 */
export function alternatives(target, verb) {
  /** @param {string} text */
  const pairs = (text) => new Set([...keyOf(text)].map((letter, at, all) => letter + (all[at + 1] ?? "")));
  const wanted = pairs(target);
  /** @param {string} name */
  const likeness = (name) =>
    (2 * [...pairs(name)].filter((pair) => wanted.has(pair)).length) / (wanted.size + pairs(name).size);
  const takers = [...seen.controls, ...seen.closed].filter((control) => control.name && preference(verb, control) < 2);
  const scored = takers
    .slice(0, 3000)
    .map((control) => ({ score: likeness(control.name), control }))
    .sort((one, other) => other.score - one.score);
  return { found: scored.slice(0, 8).map(({ score, control }) => summary(control, [-score])), ...frameState() };
}

/**
 * A frame that holds just one field, as editors and card fields do, stands for that field.
 * @returns {Reply.Target | null}
 */
export function onlyField() {
  walk();
  return allFields().length === 1 ? summary(allFields()[0]) : null;
}
