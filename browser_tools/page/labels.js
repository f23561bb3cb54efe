// The names of fields, from their labels or the text beside them.

import { headingOver } from "./cells.js";
import { nameFromCode } from "./codes.js";
import { newControl, PRESSED, TOGGLES } from "./controls.js";
import { attr, holds, isNative, isTag, linked, nearest, parentOf } from "./dom.js";
import { nameOfHost, setNames, spokenName, tooltipOf, unseenTextOf } from "./names.js";
import { BREAK, joined, piecesOf, register, seen, textOf } from "./seen.js";
import { hasWords, tidy } from "./text.js";

export const REQUIRED_MARK = /^\s*[*＊]\s*|\s*(?:[*＊]|\(required\))\s*(?=:?\s*$)/gi;

/**
 * A label without its mark for "required", which is noted on the control.
 * @param {{starred?: boolean}} control @param {string} label
 */
export function withoutMark(control, label) {
  const bare = label.replace(REQUIRED_MARK, "");
  if (bare !== label) control.starred = true;
  return bare.replace(/\s*[:：]$/, "");
}

/**
 * The run of text next to the token at `at`, going by `way`, and whether it is on the same line or row.
 * @param {number} at @param {1 | -1} way
 */
export function textBeside(at, way, pastButtons = false) {
  /** @type {Piece[]} */
  const pieces = [];
  let sameLine = true;
  for (
    let step = at + way, token;
    (token = seen.tokens[step]) && Math.abs(step - at) < (pastButtons ? 200 : 40);
    step += way
  ) {
    if (pastButtons && token.kind && !hasWords(joined(pieces)) && (PRESSED.has(token.kind) || token.face)) continue;
    if (token.kind || token.labels) break;
    if (token.sign) continue;
    if (token.node) pieces.push(token);
    else if (hasWords(joined(pieces))) break;
    else if (token === BREAK) sameLine = false;
  }
  if (way < 0) pieces.reverse();
  const text = tidy(joined(pieces));
  return hasWords(text) && text.length <= 90 && text[0] !== "(" ? { pieces, text, sameLine } : null;
}

/**
 * The heading of the column that a field stands in.
 * @param {El} el
 */
function columnOf(el) {
  const cell = nearest(el, "td", 3);
  if (!isTag(cell, "td")) return "";
  // A script can put a cell anywhere, also outside a table.
  const [row, head] = [cell.parentElement, cell.closest("table")?.rows[0]];
  if (!head || !isTag(row, "tr") || head === row || head.cells.length !== row.cells.length) return "";
  return isTag(head.parentElement, "thead") || !head.querySelector("td")
    ? tidy(textOf(head.cells[cell.cellIndex]))
    : "";
}

/** @param {Control} control @param {number} at */
function guessLabel(control, at) {
  // An editor's toolbar stands between it and its label.
  const [before, after] = [
    textBeside(at, -1) ?? (/editor|textarea/.test(control.kind) ? textBeside(at, -1, true) : null),
    textBeside(at, 1),
  ];
  const row = nearest(control.el, "tr", 4);
  /** @param {ReturnType<typeof textBeside>} guess */
  const inRow = (guess) => (guess && (guess.sameLine || (row && holds(row, guess.pieces[0].node))) ? guess : null);
  if (TOGGLES.has(control.kind)) return inRow(after) || inRow(before) || after;
  return inRow(before) || (row && inRow(after)) || before || inRow(after);
}

/**
 * Names a field by its labels. Their text is then said once, in the field's name.
 * @param {Control} control
 */
export function labelField(control) {
  const { el } = control;
  const labels =
    seen.labels.get(el) ??
    seen.labels.get(control.face) ??
    (isNative(el) ? [] : (seen.labels.get(el.querySelector("input")) ?? []));
  const sources = labels.length ? labels : linked(el, "aria-labelledby").filter((each) => !holds(el, each));
  const pieces = sources
    .flatMap((label) => piecesOf(label))
    .filter(
      (piece) =>
        !holds(el, piece.node) && !(piece.zone & Region.ERROR && piece.block !== piecesOf(sources[0])[0]?.block),
    );
  // A link that ends a field's label, such as one for a lost password, is no part of its name.
  while (
    !TOGGLES.has(control.kind) &&
    pieces.at(-1)?.control &&
    pieces.some((piece) => !piece.control && hasWords(piece.text))
  )
    pieces.pop();
  const visible = withoutMark(control, tidy(joined(pieces)) || tidy(control.caption ?? ""));
  const unseen = visible ? "" : withoutMark(control, sources.map(unseenTextOf).join(" ").trim());
  const spoken = labels.length || !sources.length ? withoutMark(control, spokenName(el)) : "";
  // A label that is only a sign, as a rating's star is, says what it means in its title.
  const titles = hasWords(visible) ? [] : sources.map((label) => tidy(attr(label, "aria-label")) || tooltipOf(label));
  setNames(control, visible || unseen, spoken, titles);
  if (labels.length > 1) control.aliases.push(...labels.map((label) => tidy(textOf(label))));
  for (const piece of pieces) piece.labels = control;
}

/**
 * The words beside a box may open their row, in a row that can be clicked all over. A click on them is then not a tick.
 * @param {Piece[]} pieces @param {El} box
 */
function offerAsLink(pieces, box) {
  const el = parentOf(pieces[0].node);
  if (!el || holds(el, box) || pieces[0].control || nearest(el, "label")?.control) return;
  if (getComputedStyle(el).cursor !== "pointer" && !nearest(el, "a", 2)) return;
  const name = tidy(joined(pieces));
  const control = register(
    newControl(el, "item", { name, aliases: [name], caption: name, pieces, zone: pieces[0].zone }),
  );
  for (const piece of pieces) piece.labels = piece.control = control;
  pieces[0].becomes = control;
}

/** @param {Control} control @param {number} at */
export function nameField(control, at) {
  const { el } = control;
  const own = [el.placeholder ?? el.dataset?.placeholder ?? el.ariaPlaceholder ?? "", attr(el, "title") || nameOfHost(el)].map((text) =>
    withoutMark(control, tidy(text)),
  );
  let guess = hasWords(control.name) ? null : guessLabel(control, at);
  const unnamed = !hasWords(control.name) && !TOGGLES.has(control.kind);
  const column = unnamed && (columnOf(el) || (!guess?.sameLine && !own.some(hasWords) && headingOver(el)));
  // In two columns, the first holds the labels.
  if (column && !(guess?.sameLine && el.closest("tr")?.cells.length === 2)) {
    control.name = withoutMark(control, column);
    if (guess?.sameLine) control.aliases.push(guess.text);
    guess = null;
  }
  const table = guess && nearest(parentOf(guess.pieces[0].node), "table");
  const sentence =
    guess &&
    !/[:?*=]$/.test(guess.text) &&
    (guess.text.split(" ").length > 6 ||
      /: \S/.test(guess.text) ||
      (/[.!]$/.test(guess.text) && guess.text.length > 20));
  if (guess && sentence && !TOGGLES.has(control.kind)) control.aliases.push(guess.text);
  else if (guess && (!table || holds(table, el)) && (guess.sameLine || /\p{L}/u.test(guess.text))) {
    const label = withoutMark(control, guess.text);
    const heading = guess.pieces.some((piece) => piece.zone & (Region.HEADING | Region.ERROR));
    const sure =
      !heading &&
      (guess.sameLine || /[:*]$/.test(guess.text) || nearest(parentOf(guess.pieces[0].node), "label,th,dt,td", 2));
    if (sure || !own.some(hasWords)) control.name = label;
    if (control.name === label && !heading && !control.el.closest("td ~ td ~ td"))
      for (const piece of guess.pieces) piece.labels = control;
    control.aliases.push(label);
    if (TOGGLES.has(control.kind) && isNative(el)) offerAsLink(guess.pieces, el);
  }
  // A box that has only a link beside it is filled by that name. A click on the name goes to the link.
  const beside = seen.tokens
    .slice(at + 1, at + 4)
    .find((token) => token.kind || token === BREAK || hasWords(token.text ?? ""));
  if (
    !control.name &&
    !own.some(hasWords) &&
    TOGGLES.has(control.kind) &&
    beside?.kind &&
    /link|item/.test(beside.kind)
  )
    control.name = beside.name;
  control.aliases.push(...own);
  control.codes = [attr(el, "name"), attr(el, "id")];
  if (!hasWords(control.name) && hasWords(own[1]) && control.name) control.name = own[1];
  control.name ||=
    own.find(hasWords) ??
    (tidy(
      control.codes
        .find((code) => code && !/[\da-f]{8}-[\da-f]{4}|^[:_«]r\w+[:_»]$/i.test(code))
        ?.replace(/[[\]]/g, " ") ?? "",
    ) ||
      (control.kind === "editor" ? "" : nameFromCode(el)));
}
