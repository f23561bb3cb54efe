// From a target to the controls that it may mean. A lower rank is a better fit; twins have equal ranks.

import { listeners } from "./changes.js";
import { isDisabled, isField, newControl, PRESSED, TOGGLES } from "./controls.js";
import { holds, isElement, nearest, parentOf } from "./dom.js";
import { isBehindDialog } from "./layers.js";
import { headingBefore, joined, piecesOf, seen } from "./seen.js";
import { grader, hasWords, keyOf, tidy, WHOLE } from "./text.js";
import { effectOf, inFilledForm } from "./twins.js";
import { least, must } from "./util.js";

/** @param {Control} control */
const isBehind = (control) => isBehindDialog((control.opener ?? control).face ?? (control.opener ?? control).el);

/**
 * How well a control suits `verb`: 0 best, Infinity if it cannot take it.
 * @param {string} verb @param {Control} control
 */
export function preference(verb, control) {
  const { kind } = control;
  if (kind === "frame") return verb === "fill" && control.el.title ? 2 : Infinity;
  if (verb === "fill") return isField(control) && kind !== "file" ? 0 : control.el.ariaPressed ? 1 : Infinity;
  if (verb === "upload") return kind === "file" ? 0 : PRESSED.has(kind) ? 1 : Infinity;
  if (verb === "press") return isField(control) ? 0 : 1;
  if (verb === "download" && isField(control)) return Infinity;
  return PRESSED.has(kind) ? 0 : 1;
}

/** @param {string} target @param {string} verb @returns {Candidate[]} */
export function byName(target, verb) {
  const grade = grader(target);
  const found = [];
  for (const control of [...seen.controls, ...seen.closed]) {
    const preferred = preference(verb, control);
    if (preferred === Infinity) continue;
    const own = grade(control.name);
    const fit = Math.min(own, ...control.aliases.map(grade));
    // A card or a row is also called by any one of its lines, and is clicked there.
    const piece =
      fit > WHOLE &&
      control.pieces &&
      control.pieces.length > 1 &&
      control.pieces.find((each) => grade(each.text) <= WHOLE);
    if (fit < Infinity) {
      const tier =
        control.opener && !control.onHover
          ? fit <= WHOLE
            ? Match.NAME_IN_MENU
            : Match.PART_IN_MENU
          : fit <= WHOLE
            ? Match.NAME
            : Match.PART;
      const closeness = piece ? WHOLE : fit <= WHOLE && own > WHOLE ? WHOLE + 1 : fit;
      control.words = fit > WHOLE ? control.pieces?.find((each) => grade(each.text) < Infinity) : undefined;
      found.push({ control, rank: [tier, preferred, closeness] });
    } else if (control.codes?.some((code) => grade(code) <= WHOLE))
      found.push({ control, rank: [Match.CODE, preferred, 0] });
  }
  return found;
}

/**
 * Runs of plain text that hold `target`, each with the place of its last token.
 * @param {string} target
 */
export function byText(target) {
  const grade = grader(target);
  /** @type {TextMatch[]} */
  const found = [];
  /** @type {Piece[]} */
  let run = [];
  /** @param {number} at */
  const close = (at) => {
    const fit = run.length ? grade(joined(run)) : Infinity;
    if (fit < Infinity) {
      const [piece] = least(run, (each) => grade(each.text));
      const words =
        piece ?? run.find((each) => hasWords(each.text) && keyOf(target).includes(keyOf(each.text))) ?? run[0];
      const el = isElement(words.node) ? words.node : must(parentOf(words.node));
      const best = Math.min(fit, grade(words.text));
      const name = best <= WHOLE && fit > WHOLE ? tidy(words.text) : tidy(joined(run));
      found.push({ at, fit: best, control: newControl(el, "words", { name, words, run, wanted: target }) });
    }
    run = [];
  };
  seen.tokens.forEach((token, at) => (token.node ? run.push(token) : close(at)));
  close(seen.tokens.length);
  return found;
}

/**
 * The control that text introduces: a question's choices, or a list made of plain elements.
 * @param {TextMatch} match @param {string} verb @returns {Candidate[]}
 */
function introducedBy({ at, fit, control: words }, verb) {
  let skipped = 0;
  for (const token of seen.tokens.slice(at, at + 40)) {
    const control = token.becomes ?? token;
    if (control.node && !control.labels && hasWords(control.text) && ++skipped > 2) break;
    if (!control.kind) continue;
    const fits =
      verb === "upload"
        ? control.kind === "file"
        : isField(control)
          ? TOGGLES.has(control.kind) || !skipped
          : control.kind !== "link" && !skipped;
    if (!fits) break;
    control.question = words.name;
    return [
      {
        control,
        rank: [
          fit <= WHOLE && isField(control) ? Match.TEXT_BEFORE : fit <= WHOLE ? Match.TEXT : Match.PART_OF_TEXT,
          0,
          skipped,
        ],
      },
    ];
  }
  return [];
}

/** @param {string} target @param {string} verb @returns {Candidate[]} */
export function candidates(target, verb) {
  const found = byName(target, verb);
  if (found.some(({ control, rank }) => rank[0] === Match.NAME && !isBehind(control))) return found;
  const texts = byText(target);
  if (verb === "fill" || verb === "upload") found.push(...texts.flatMap((text) => introducedBy(text, verb)));
  /** @param {Control} control */
  const live = ({ el }) =>
    getComputedStyle(el).cursor === "pointer" ||
    nearest(el, (each) => listeners.has(each) && each !== document.body, 3);
  /** @param {TextMatch} match */
  const rankOf = ({ control, fit }) => [fit <= WHOLE ? Match.TEXT : Match.PART_OF_TEXT, live(control) ? 1 : 2, fit];
  if (verb !== "fill") return [...found, ...texts.map((text) => ({ control: text.control, rank: rankOf(text) }))];
  // A list made of plain elements may be called by what it shows.
  const lists = byName(target, "click").filter(
    ({ control, rank }) =>
      rank[0] === Match.NAME && (control.menu || control.kind === "item" || control.el.ariaHasPopup),
  );
  // Text may turn into a field at a click, or stand for the box in its row.
  const cells = texts.filter(
    ({ control, fit }) => fit <= WHOLE && (live(control) || nearest(control.el, "td,li,[role$=cell],[tabindex]", 3)),
  );
  return [
    ...found,
    ...lists.map(({ control }) => ({ control, rank: [Match.PART_IN_MENU, 0, 0] })),
    ...cells.map(({ control }) => ({ control, rank: [Match.PART_OF_TEXT, 1, 0] })),
  ];
}

/** @param {Candidate[]} found @returns {Candidate[]} */
export function bestOf(found) {
  // However well it fits, what is behind a dialog cannot be meant while a control in front fits too.
  const covered = new Set(found.length > 1 ? found.filter(({ control }) => isBehind(control)) : []);
  const inFront = found.filter((each) => !covered.has(each));
  const open = inFront.some(({ rank }) => rank[0] <= Match.TEXT) ? inFront : found;
  const ranked = open.map((candidate) => {
    const {
      control,
      rank: [tier, preferred, closeness],
    } = candidate;
    const behind = covered.has(candidate) ? 1 : 0;
    return { control, rank: [tier, behind, preferred, isDisabled(control.el) ? 1 : 0, closeness] };
  });
  const best = least(ranked, ({ rank }) => rank.reduce((sum, part) => sum * 10 + part));
  if (best.length < 2) return best;
  return [
    ...new Map(
      inFilledForm(best)
        .reverse()
        .map((each) => [effectOf(each.control), each]),
    ).values(),
  ].reverse();
}

/** @param {El} el @param {string} text */
const isRow = (el, text) =>
  text.length > 3 &&
  [el.nextElementSibling, el.previousElementSibling].some(
    (other) =>
      other?.localName === el.localName &&
      other.className === el.className &&
      (el.className || /^(tr|li)$/.test(el.localName)),
  );

/**
 * For each of several controls with one name, the text that is around it and around none of the others.
 * @param {Control[]} twins
 */
export function surroundings(twins) {
  /** @type {Map<El | null, number>} */
  const shared = new Map();
  /** @param {Control} control */
  const anchorOf = (control) => (control.opener ?? control).el;
  for (const control of twins)
    for (let each = /** @type {El | null} */ (anchorOf(control)); each; each = parentOf(each))
      shared.set(each, (shared.get(each) ?? 0) + 1);
  return twins.map((control) => {
    let [own, text] = [anchorOf(control), control.opener?.name ?? ""];
    while (shared.get(parentOf(own)) === 1 && text.length < 200 && !isRow(own, text)) {
      own = must(parentOf(own));
      const pieces = piecesOf(own).filter((piece) => piece.labels !== control && !holds(control.el, piece.node));
      text = tidy(`${own.ariaLabel ?? ""} ${pieces.map((piece) => piece.text).join(" ")}`);
    }
    return text || (twins.length < 50 ? headingBefore(control.el) : "") || (window === top ? "" : tidy(document.title));
  });
}

/**
 * The ways to read a target as a name and the text around it: "Delete in Order 12", or "Shipping City".
 * @param {string} target
 */
function splitsOf(target) {
  const scoped = [...target.matchAll(/ in /g)].map(({ index }) => ({
    name: target.slice(0, index),
    scope: target.slice(index + 4),
    worst: Infinity,
  }));
  const led = [...target.matchAll(/ /g)]
    .slice(0, 5)
    .map(({ index }) => ({ name: target.slice(index + 1), scope: target.slice(0, index), worst: Match.NAME }));
  return [...scoped, ...led];
}

/**
 * Of several controls with one name, those that have the rest of the target around them.
 * @param {string} target @param {string} verb
 */
export function narrowedByContext(target, verb) {
  for (const { name, scope, worst } of splitsOf(target)) {
    const twins = bestOf(candidates(name, verb)).filter(({ rank }) => rank[0] <= worst);
    if (worst === Match.NAME && twins.length < 2) continue;
    const grade = grader(scope);
    const around = surroundings(twins.map(({ control }) => control));
    /** @param {number} at */
    const fits = (at) =>
      Math.min(grade(around[at]), twins.length < 50 ? grade(headingBefore(twins[at].control.el)) + 5 : Infinity);
    const chosen = least(twins.keys(), fits).map((at) => twins[at]);
    if (chosen.length) return chosen;
  }
  return [];
}
