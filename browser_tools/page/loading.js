// Signs that a page or a list is still waiting for what it is to show.

import { attr, boxOf, holds, is, nearest, parentOf, queryAll } from "./dom.js";
import { pagePane, paneOf, portOf, runOf, shownIn } from "./rows.js";
import { seen, textOf } from "./seen.js";
import { hasWords, tidy } from "./text.js";
import { last } from "./util.js";
import { drawn } from "./visibility.js";

const REACH = 120;
/** "Processing" alone is as often the state of an order, so most words need their dots. */
const WAITING =
  /^(loading( more)?( \p{L}+)?|please wait)\W*$|^(loading|fetching|connecting|syncing|initiali[sz]ing|searching|processing|chargement|cargando|carregando|caricamento|laden|lädt|laddar|wird gel|загрузка|加载|読み込|로딩).{0,50}(…|\.\.\.)$/iu;

/**
 * What turns or shimmers for ever, and bars that give no value.
 * @param {El} el Its shadow root, if it is in one, has animations of its own.
 * @returns {El[]}
 */
function spinnersAround(el) {
  const roots = [...new Set([document, /** @type {Root} */ (el.getRootNode())])];
  const turning = roots
    .flatMap((root) => root.getAnimations())
    .filter((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime === Infinity)
    .map((each) => /** @type {KeyframeEffect} */ (each.effect).target)
    .filter((each) => each !== null);
  const bars = roots.flatMap((root) => queryAll(root, "[role=progressbar]:not([aria-valuenow]),progress:not([value])"));
  return [...turning, ...bars].filter((each) => !hasWords(textOf(each)));
}

/** A control with such words offers to do that. */
const waitingWords = () =>
  [...seen.pieces.values()]
    .filter(({ text, control, labels }) => text.length < 80 && WAITING.test(text.trim()) && !control && !labels)
    .map(({ node }) => parentOf(node));

/**
 * Whether the box that a script has sized for all the rows has room in view, under the last that is drawn.
 * @param {RowList} list
 */
function hasEmptyRoom(list) {
  const [pane, run, holder] = [paneOf(list), runOf(list), parentOf(last(list.rows))];
  if (!pane.scrollTop || run.length < 3 || !holder) return false;
  const sized = nearest(holder, (each) => each === pane || /(^|[; ])height: ?[\d.]+px/.test(attr(each, "style")), 4);
  if (!sized || sized === pane || boxOf(sized).height < pane.clientHeight + 20) return false;
  const lowest = Math.max(last(run).bottom, ...shownIn(holder).map((each) => boxOf(each).bottom));
  return lowest + last(run).height <= Math.min(boxOf(sized).bottom, portOf(pane).bottom) + 2;
}

/**
 * A sign counts over the list or just under it, and only in view: one at the foot of an endless list is always there.
 * In a row that says something, it is about that row.
 * @param {RowList} list
 */
export function isLoading(list) {
  if (nearest(list.el, "[aria-busy=true]", 3) || list.rows.some((row) => is(row, "[aria-busy=true]"))) return true;
  const [box, port] = [boxOf(list.el), portOf(paneOf(list))];
  const top = Math.max(box.top - 10, port.top - 10, 0);
  const bottom = Math.min(box.bottom + REACH, port.bottom + (paneOf(list) === pagePane() ? 0 : 10), innerHeight);
  /** @param {El | null} sign */
  const counts = (sign) => {
    if (!sign || holds(sign, list.el)) return false;
    const own = boxOf(sign);
    if (own.bottom <= top || own.top >= bottom || own.right <= box.left || own.left >= box.right) return false;
    const said = tidy(textOf(list.rows.find((row) => holds(row, sign)) ?? sign));
    return drawn(sign) && (!hasWords(said) || WAITING.test(said));
  };
  return [...spinnersAround(list.el), ...waitingWords()].some(counts) || hasEmptyRoom(list);
}

/** For a whole page, where much moves only for its looks: something that turns, or several blanks that shimmer. */
export function showsWaiting() {
  if (!document.body) return false;
  /** @param {El | null} el */
  const counts = (el) => {
    if (!el || !drawn(el) || boxOf(el).top > innerHeight || boxOf(el).bottom < 0) return false;
    const said = tidy(textOf(nearest(el, "tr,li,[role=row]", 4) ?? el));
    return !hasWords(said) || WAITING.test(said);
  };
  const moving = spinnersAround(document.body).slice(0, 30).filter(counts);
  /** @param {El} el */
  const turns = (el) =>
    is(el, "progress,[role=progressbar]") ||
    el
      .getAnimations({ subtree: true })
      .some((each) => /rotate/.test(JSON.stringify(/** @type {KeyframeEffect} */ (each.effect).getKeyframes())));
  const blanks = moving.filter((el) => boxOf(el).width > 60 && boxOf(el).height < 300);
  return (
    blanks.length > 2 ||
    moving.some((el) => turns(el) && boxOf(el).height < 130) ||
    [...waitingWords(), ...queryAll(document, "[aria-busy=true]:empty")].some(counts)
  );
}
