// Going through a list that is not all drawn at once, and finding a row in it.

import { askProbe, nextFrame, pause } from "./changes.js";
import { columnsOf, contentOf, shortTables, tableOf } from "./cells.js";
import { isField } from "./controls.js";
import { drawnCount } from "./counts.js";
import { boxOf, holds, isNative, nearest, parentOf } from "./dom.js";
import { bestNow } from "./find.js";
import { isInRow, leadsTo, summary } from "./ids.js";
import { isLoading } from "./loading.js";
import { candidates } from "./match.js";
import { goesOn, pagerOf, totalOf } from "./paging.js";
import { frameState } from "./read.js";
import {
  isMenu,
  keyOfList,
  listByKey,
  paneOf,
  portOf,
  rowLists,
  runOf,
  titleOf,
  undrawnOf,
  weightOf,
} from "./rows.js";
import { piecesOf, seen } from "./seen.js";
import { grader, WHOLE } from "./text.js";
import { last, least } from "./util.js";
import { openModal } from "./visibility.js";
import { walk } from "./walk.js";

const MOST_SCREENS_ACROSS = 12;

/** @returns {Reply.Lists} */
export function listsOnPage() {
  walk();
  const lists = [...rowLists(), ...shortTables()]
    .map((list) => ({ list, weight: weightOf(list) * (goesOn(list) ? 10 : 1) }))
    .sort((one, other) => other.weight - one.weight)
    .slice(0, 12)
    .map(({ list, weight }) => ({ key: keyOfList(list), title: titleOf(list), weight, menu: isMenu(list) }));
  return { lists, ...frameState() };
}

/** Whether leaving the page would lose something that has been entered on it. */
const holdsEntries = () =>
  seen.controls.some(({ el }) => {
    const field = /** @type {HTMLInputElement} */ (el);
    return (
      isNative(el) &&
      el.localName !== "select" &&
      el.type !== "search" &&
      (field.checked !== field.defaultChecked ||
        (field.value !== field.defaultValue && !/checkbox|radio/.test(field.type)))
    );
  });

/** @param {RowList} list @returns {Reply.Ways} */
function waysOf(list) {
  const [pager, pane, hollow] = [pagerOf(list), paneOf(list), Boolean(undrawnOf(list))];
  const next = pager?.next ?? pager?.more;
  const leaves = [next, pager?.back].some((control) => control && /^[^#]/.test(leadsTo(control.el)));
  return {
    hollow,
    scrolls: hollow || (!pager && pane.scrollHeight > pane.clientHeight + 2),
    scrolled: pane.scrollTop,
    above: undrawnOf(list)?.above ?? 0,
    count: drawnCount(list),
    total: totalOf(list),
    loading: isLoading(list),
    page: pager?.page ?? 0,
    pages: pager?.pages ?? 0,
    grows: Boolean(pager?.more),
    entries: leaves && holdsEntries(),
    mark: `${list.rows.length} ${hollow && pane.scrollHeight} ${contentOf(list.rows[0])} ${contentOf(last(list.rows))}`,
    next: next && summary(next),
    back: pager?.back && summary(pager.back),
  };
}

/** @param {string} key @returns {Reply.ListState} */
export function listState(key) {
  walk();
  const list = listByKey(key);
  return { ways: list ? waysOf(list) : null, ...frameState() };
}

/**
 * The rows that are drawn now. A grid that draws only some of its columns is scrolled across for the rest.
 * @param {string} key @returns {Promise<Reply.Rows>}
 */
export async function drawnRows(key) {
  walk();
  let list = listByKey(key);
  if (!list) return { headings: [], rows: [], ways: null, ...frameState() };
  const table = tableOf(list);
  const pane =
    Number(list.el.ariaColCount) > table.headings.length &&
    nearest(
      parentOf(last(list.rows)),
      (each) => each.scrollWidth > each.clientWidth + 20 && /auto|scroll/.test(getComputedStyle(each).overflowX),
    );
  if (pane) {
    const start = pane.scrollLeft;
    const stride = pane.clientWidth * 0.8;
    const stops = Array.from(
      { length: Math.min(Math.ceil((pane.scrollWidth - pane.clientWidth) / stride) + 1, MOST_SCREENS_ACROSS) },
      (_, at) => at * stride,
    );
    for (const left of [...stops.filter((each) => each !== start), start]) {
      pane.scrollTo({ left, behavior: "instant" });
      await nextFrame().then(nextFrame).then(nextFrame);
      walk();
      list = listByKey(key) ?? list;
      const more = tableOf(list);
      table.headings = [...new Map([...table.headings, ...more.headings])];
      for (const row of table.rows)
        row.cells = [...new Map([...row.cells, ...(more.rows.find(({ top }) => top === row.top)?.cells ?? [])])];
    }
  }
  return { ...table, ways: waysOf(list), ...frameState() };
}

/**
 * Scrolls to a place, or with null on by `pace` of the way to the last row that is drawn. True if that moved the list.
 * @param {string} key @param {number | null} place @param {number} pace
 */
export async function scrollRows(key, place, pace) {
  walk();
  const list = listByKey(key);
  if (!list) return false;
  const pane = paneOf(list);
  const [before, port, end] = [pane.scrollTop, portOf(pane), last(runOf(list))];
  const height = port.bottom - port.top;
  // Headings may lie over the top of the pane, and rows drawn ahead may be blanks that are filled once in view.
  const stride = undrawnOf(list)
    ? Math.max(Math.min(end.top - port.top, height * 2) - Math.min(height / 3, 2 * end.height + 30), height / 3)
    : Math.max(end.bottom - port.top - height / 2, height);
  askProbe("input");
  pane.scrollTo({ top: place ?? before + stride * pace, behavior: "instant" });
  const moved = pane.scrollTop !== before;
  await nextFrame().then(nextFrame);
  for (let tries = 0; moved && tries < 40 && !isDrawnInView(key, pane); tries++) await pause(50);
  return moved;
}

/** @param {string} key @param {El} pane */
function isDrawnInView(key, pane) {
  walk();
  const [list, port] = [listByKey(key), portOf(pane)];
  if (!list) return false;
  const run = runOf(list);
  const left = pane.scrollHeight - pane.scrollTop - (port.bottom - port.top);
  return (
    run.length > 0 &&
    (left < 2 ||
      last(run).bottom > port.bottom - 2 * last(run).height ||
      (!undrawnOf(list) && last(run).bottom > port.top))
  );
}

/**
 * Scrolling to a row makes its list draw other rows in the same elements, and ignore clicks for a moment. So that is
 * done before the step finds it.
 * @param {El} el @param {RowList} list
 */
async function bringIntoView(el, list) {
  const [box, port] = [boxOf(el), portOf(paneOf(list))];
  const margin = paneOf(list).scrollTop ? Math.min((port.bottom - port.top) / 4, 70) : 0;
  if (box.top >= Math.max(port.top + margin, 0) && box.bottom <= Math.min(port.bottom, innerHeight)) return;
  askProbe("input");
  el.scrollIntoView({ block: "center", behavior: "instant" });
  await nextFrame().then(nextFrame).then(nextFrame);
}

/** @param {number} id */
export async function steadyRow(id) {
  if (!isInRow(id)) return;
  walk();
  const control = seen.controls.find((each) => each.id === id);
  const list = control && rowLists().find((each) => each.rows.some((row) => holds(row, control.el)) && undrawnOf(each));
  if (list) await bringIntoView(control.el, list);
}

/**
 * Whether a target is on the page, and else the list that may hold it among rows that are not drawn.
 * @param {string} target @param {string} verb @param {string} key The list that is being searched, or "".
 * @returns {Promise<Reply.RowSearch>}
 */
export async function searchRows(target, verb, key) {
  const best = bestNow(target, verb);
  const modal = openModal();
  const lists = key
    ? [listByKey(key)].filter((list) => list !== undefined)
    : rowLists().filter((list) => goesOn(list) && (!modal || holds(modal, list.el)));
  const splits = [...target.matchAll(/ in /g)].map(({ index }) => [target.slice(0, index), target.slice(index + 4)]);
  /** @param {RowList} list @param {El} el */
  const rowWith = (list, el) => list.rows.find((row) => holds(row, el));
  const el = best[0] && (best[0].control.opener ?? best[0].control).el;
  const home = el && lists.find((list) => rowWith(list, el));
  if (el && !home && !key) {
    seen.sought = { words: `${verb} ${target}`, at: performance.now(), best };
    return { fit: "outside", key: "", expected: false, ways: null, ...frameState() };
  }
  /** @param {RowList} list */
  const offers = (list) =>
    splits.some(
      ([name]) =>
        columnsOf(list).heads.some((head) => grader(name)(contentOf(head)) <= WHOLE) ||
        candidates(name, verb).some(({ control }) => rowWith(list, (control.opener ?? control).el)),
    );
  const list = home || least(lists, (each) => (offers(each) ? 0 : 1e9) - weightOf(each))[0];
  /** @type {Reply.RowSearch["fit"]} */
  let fit = "none";
  if (el && home) {
    const row = rowWith(home, el) ?? el;
    const names = [target, ...splits.map(([, scope]) => scope)];
    const texts = [best[0].control.name, ...piecesOf(row).map((piece) => piece.text), contentOf(row)];
    const grade = Math.min(...names.flatMap((name) => texts.map(grader(name))));
    const numbered = /\d/.test(last(names));
    fit = grade <= WHOLE || numbered || (isField(best[0].control) && !splits.length) ? "whole" : "loose";
    if (undrawnOf(home) || !pagerOf(home)) await bringIntoView(el, home);
  }
  const ways = list ? waysOf(list) : null;
  return {
    fit,
    key: key || (list ? keyOfList(list) : ""),
    expected: Boolean(list) && fit === "none" && offers(list),
    ways,
    ...frameState(),
  };
}
