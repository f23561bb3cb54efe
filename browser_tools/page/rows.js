// The lists on a page: runs of like rows, found by their shape. All of it rests on the last walk.

import { attr, boxOf, elementsIn, holds, is, nearest, parentOf, queryAll } from "./dom.js";
import { headingBefore, seen, textOf } from "./seen.js";
import { tidy } from "./text.js";
import { last, least, must } from "./util.js";
import { openModal } from "./visibility.js";

export const GRIDS = "[role=grid],[role=treegrid],[role=table]";
const FEWEST_ROWS = 3;
/** The list that was last read or searched. Its last page may have a single row. @type {{key: string, el: El} | null} */
let followed = null;

/** For each element, those of its children that show text or a control. */
export function showing() {
  if (seen.showing) return seen.showing;
  /** @type {Map<El, El[]>} */
  const children = new Map();
  /** @param {El | null} el */
  const note = (el) => {
    if (!el || children.has(el)) return;
    children.set(el, []);
    const parent = parentOf(el);
    note(parent);
    if (parent) must(children.get(parent)).push(el);
  };
  // The tokens give the page's order. They lack what is inside controls.
  for (const token of seen.tokens)
    if (token.kind) note(token.face ?? token.el);
    else if (token.node && seen.pieces.has(token.node)) note(parentOf(token.node));
  for (const node of seen.pieces.keys()) note(parentOf(node));
  for (const control of seen.controls) note(control.face ?? control.el);
  return (seen.showing = children);
}

/** @param {El} el */
export const shownIn = (el) => showing().get(el) ?? [];

/** @param {El} el */
const firstClass = (el) => attr(el, "class").trim().split(/\s/)[0];

/** @template T @param {T[]} items @param {(item: T) => unknown} keyOf */
const commonest = (items, keyOf) => least(Map.groupBy(items, keyOf).values(), (group) => -group.length)[0] ?? [];

/** @param {El} row */
export const isHeadingRow = (row) =>
  row.parentElement?.localName === "thead" ||
  Boolean(row.querySelector("[role=columnheader]")) ||
  (row.localName === "tr" &&
    [...elementsIn(row)].filter((cell) => cell.localName === "th").length > 1 &&
    !row.querySelector("td"));

/** @param {El} el @returns {El[]} */
function rowsIn(el) {
  if (is(el, GRIDS) && el.localName !== "table")
    return queryAll(el, "[role=row],tr").filter(
      (row) => showing().has(row) && row.closest(GRIDS) === el && !isHeadingRow(row),
    );
  if (el.localName === "table")
    return shownIn(el)
      .flatMap((part) => (part.localName === "tbody" ? shownIn(part) : [part]))
      .filter((row) => row.localName === "tr" && !isHeadingRow(row));
  const children = shownIn(el);
  const tagged = commonest(children, (child) => child.localName);
  if (!tagged.length || is(tagged[0], "tr,td,th,tbody,option,[role=row],[role=rowgroup],[role=gridcell]")) return [];
  if (is(tagged[0], "li,article,[role=listitem],[role=option],[role=article]")) return tagged;
  const [byClass, byParts] = [commonest(tagged, firstClass), commonest(tagged, (row) => shownIn(row).length)];
  if (byParts.length < children.length * 0.6 && !(firstClass(byClass[0]) && byClass.length >= children.length * 0.6))
    return [];
  const [name, parts] = [firstClass(byClass[0]), shownIn(byParts[0]).length];
  const classed = byClass.length >= tagged.length * 0.4 || !name;
  const plain = tagged.filter((row) => firstClass(row) === name || (!classed && shownIn(row).length === parts));
  return plain.length === tagged.length || !plain.length ? plain : withRestyled(plain, tagged);
}

/** @param {El} row @returns {El[]} */
const cellsOf = (row) => (shownIn(row).length === 1 ? cellsOf(shownIn(row)[0]) : shownIn(row));

/**
 * A row that is selected, unread or under the pointer may have another class. It still has the cells of the others.
 * A heading or a total at either end has them too, but not with numbers in the same ones.
 * @param {El[]} plain @param {El[]} all
 */
function withRestyled(plain, all) {
  /** @param {El} row */
  const numbersOf = (row) => cellsOf(row).map((cell) => Number(/\d/.test(textOf(cell))));
  const some = plain.slice(0, 30).map(numbersOf);
  const [sizes, patterns] = [new Set(some.map((each) => each.length)), new Set(some.map(String))];
  const [known, first, end] = [new Set(plain), all.indexOf(plain[0]), all.indexOf(last(plain))];
  return all.filter((row, at) => {
    if (known.has(row)) return true;
    const numbers = numbersOf(row);
    if (numbers.length < 2) return false;
    if (at > first && at < end) return sizes.has(numbers.length);
    const shares = [...row.classList].some((each) => plain[0].classList.contains(each));
    const isPlaced = getComputedStyle(row).position === "absolute";
    return patterns.has(String(numbers)) && (numbers.includes(1) || shares || isPlaced);
  });
}

/** @returns {RowList[]} */
export function rowLists() {
  if (seen.lists) return seen.lists;
  /** @type {RowList[]} */
  const lists = [];
  for (const [el, children] of showing()) {
    const known = el === followed?.el || (children.length > 0 && is(el, `table,${GRIDS}`));
    const rows = known || children.length >= FEWEST_ROWS ? rowsIn(el) : [];
    /** @param {El} each */
    const isControl = (each) => (seen.byElement.get(each)?.kind ?? "item") !== "item";
    if (!rows.length || nearest(el, isControl, 3)) continue;
    const stacked = () => rows.slice(1, 12).some((row) => Math.abs(boxOf(row).top - boxOf(rows[0]).top) > 8);
    if (known || (rows.length >= FEWEST_ROWS && stacked())) lists.push({ el, rows });
  }
  return (seen.lists = lists);
}

/** @param {El} el */
function pathOf(el) {
  const path = [];
  for (let each = /** @type {El | null} */ (el); each; each = parentOf(each))
    path.push(path.length < 2 && each !== document.body ? `${each.localName}.${firstClass(each)}` : each.localName);
  return path.join("<");
}

/** @param {string} path */
const elementsAt = (path) => [...showing().keys()].filter((el) => path.startsWith(el.localName) && pathOf(el) === path);

/**
 * The same on each page of a paged list.
 * @param {RowList} list
 */
export const keyOfList = ({ el }) => `${pathOf(el)} ${elementsAt(pathOf(el)).indexOf(el)}`;

/** @param {string} key */
export function listByKey(key) {
  const [path, at] = key.split(" ");
  const el = followed?.key === key && showing().has(followed.el) ? followed.el : elementsAt(path)[Number(at)];
  if (el && el !== followed?.el) seen.lists = seen.pagers = undefined;
  if (el) followed = { key, el };
  return rowLists().find((list) => list.el === el);
}

/** @param {RowList} list */
export const titleOf = ({ el }) =>
  tidy(attr(el, "aria-label") || textOf(el.querySelector(":scope > caption") ?? new Image()) || headingBefore(el));

const ASIDES = "nav,aside,footer,header,[role=navigation],[role=menu],[role=tree],[role=complementary]";

/**
 * Short entries in a landmark for such, or in a narrow column at the window's edge with the page beside it.
 * @param {RowList} list
 */
export function isMenu({ el, rows }) {
  const some = rows.slice(0, 30);
  if (some.reduce((sum, row) => sum + tidy(textOf(row)).length, 0) > 40 * some.length) return false;
  if (nearest(el, ASIDES)) return true;
  /** @param {El} each */
  const isSidebar = (each) => {
    const { left, right, width, height } = boxOf(each);
    const beside = shownIn(parentOf(each) ?? each).some((other) => boxOf(other).width > 2 * width);
    return beside && width < innerWidth / 4 && height > innerHeight / 2 && (left < 80 || right > innerWidth - 80);
  };
  return Boolean(nearest(el, isSidebar));
}

/**
 * How likely it is to be the list that the page is about.
 * @param {RowList} list
 */
export function weightOf({ el, rows }) {
  const text = rows.slice(0, 60).reduce((sum, row) => sum + Math.min(tidy(textOf(row)).length, 120), 0);
  const place = isMenu({ el, rows }) ? 0.001 : nearest(el, ASIDES) ? 0.05 : 1;
  const modal = openModal();
  return text * (is(el, `table,${GRIDS}`) ? 2 : 1) * place * (modal && !holds(modal, el) ? 0.0001 : 1);
}

export const pagePane = () => /** @type {El} */ (document.scrollingElement ?? document.documentElement);

/**
 * What scrolls the rows. A script may scroll a pane that shows no bar.
 * @param {RowList} list
 */
export const paneOf = (list) =>
  (list.pane ??=
    nearest(
      parentOf(last(list.rows)),
      (each) =>
        each !== document.body &&
        each !== pagePane() &&
        each.scrollHeight > each.clientHeight + 20 &&
        /auto|scroll|hidden/.test(getComputedStyle(each).overflowY),
    ) ?? pagePane());

/**
 * The part of the window through which the pane shows its content.
 * @param {El} pane
 */
export function portOf(pane) {
  const top = pane === pagePane() ? 0 : boxOf(pane).top + pane.clientTop;
  return { top, bottom: top + (pane === pagePane() ? innerHeight : pane.clientHeight) };
}

/**
 * The boxes of the rows from top to bottom. Scripts reuse rows out of order, and keep the focused one when it is far away.
 * @param {RowList} list
 */
export function runOf(list) {
  const boxes = list.rows
    .map(boxOf)
    .filter((box) => box.height)
    .sort((one, other) => one.top - other.top);
  /** @type {DOMRect[][]} */
  const runs = [];
  boxes.forEach((box, at) =>
    at && box.top - boxes[at - 1].bottom < 3 * box.height + 60 ? last(runs).push(box) : runs.push([box]),
  );
  return least(runs, (run) => -run.length)[0] ?? [];
}

/**
 * Whether a script has given `el`, or an empty child of it, a size of at least `pixels`.
 * @param {El} el @param {number} pixels
 */
const keepsRoom = (el, pixels) =>
  [
    el,
    ...[...elementsIn(el)].filter((child) => !showing().has(child)).flatMap((child) => [child, ...elementsIn(child)]),
  ]
    .flatMap((each) => attr(each, "style").match(/[\d.]+(?:e\+?\d+)?(?=px)/g) ?? [])
    .some((size) => Number(size) >= pixels);

/**
 * For a list that keeps room for rows that it has not drawn: about how many of them are above and below.
 * @param {RowList} list @returns {{above: number, below: number, drawn: number} | null}
 */
export function undrawnOf(list) {
  if (list.undrawn !== undefined) return list.undrawn;
  list.undrawn = null;
  const pane = paneOf(list);
  const port = portOf(pane);
  if (pane.scrollHeight < port.bottom - port.top + 20 || list.rows.length < FEWEST_ROWS || list.rows.length > 600)
    return null;
  const run = runOf(list);
  if (run.length < FEWEST_ROWS) return null;
  const [top, bottom] = [run[0].top, last(run).bottom];
  const lines = new Set(run.map((box) => Math.round(box.top))).size;
  const pitch = lines > 1 ? (last(run).top - top) / (lines - 1) : run[0].height;
  let [above, below, scripted] = [0, 0, getComputedStyle(last(list.rows)).position === "absolute"];
  const others = { above: 0, below: 0 };
  for (let inner = last(list.rows), outer; inner !== pane && (outer = parentOf(inner)); inner = outer) {
    const beside =
      inner === last(list.rows) ? [] : shownIn(outer).filter((each) => !holds(each, list.rows[0]) && each !== inner);
    for (const each of beside)
      others[each.compareDocumentPosition(inner) & Node.DOCUMENT_POSITION_FOLLOWING ? "above" : "below"] +=
        boxOf(each).height;
    if (others.above + others.below > 4 * pitch + 60 || outer === document.body) break;
    const edge = outer === pane ? port.top - pane.scrollTop : boxOf(outer).top;
    above = Math.max(above, top - edge - others.above);
    below = Math.max(below, edge + (outer === pane ? pane.scrollHeight : boxOf(outer).height) - bottom - others.below);
    scripted ||= outer === pane || keepsRoom(outer, (above + below) / 2.5 + pitch);
  }
  // A list that only stands in a tall box leaves its pane empty where it ends.
  const fills =
    (below < pitch || bottom > port.bottom - 2 * pitch) && (above < pitch || top < port.top + 4 * pitch + 60);
  const elsewhere = top > port.bottom || bottom < port.top;
  const spans = bottom - top > Math.min((port.bottom - port.top) / 2, 250);
  if (!scripted || !spans || above + below < 1.5 * pitch + 20 || !(fills || elsewhere)) return null;
  const across = Math.round(run.length / lines);
  /** @param {number} room */
  const rowsFor = (room) => Math.round(room / pitch) * (is(list.el, GRIDS) ? 1 : across);
  return (list.undrawn = {
    above: rowsFor(above),
    below: rowsFor(below),
    drawn: is(list.el, GRIDS) ? lines : run.length,
  });
}

/**
 * How many rows the list says that it has, for screen readers; 0 if it does not.
 * @param {RowList} list
 */
export function statedCount({ el, rows }) {
  const headings = new Set(
    queryAll(el, "[aria-rowindex]")
      .filter(isHeadingRow)
      .map((row) => row.ariaRowIndex),
  ).size;
  const count = el.ariaRowCount ? Number(el.ariaRowCount) - headings : Number(rows[0].ariaSetSize);
  return count > 0 ? count : 0;
}
