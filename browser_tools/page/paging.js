// How a list goes on beyond the rows that are drawn: by scrolling, by loading more, or on other pages.

import { watchers } from "./changes.js";
import { isDisabled, PRESSED } from "./controls.js";
import { countBeside, drawnCount, rangeIn, stepsThroughRecords } from "./counts.js";
import { attr, boxOf, holds, idAndClass, is, nearest, parentOf } from "./dom.js";
import { pagePane, paneOf, rowLists, statedCount, undrawnOf, weightOf } from "./rows.js";
import { piecesOf, seen, textOf } from "./seen.js";
import { fold, tidy } from "./text.js";
import { last, least } from "./util.js";

const NEXT =
  /^(go to )?(next|older|suivante?|page suivante|weiter|nachste|siguiente|pagina siguiente|proxim[ao]|seguinte|successiv[ao]|volgende|nasta|次へ|下一页|다음)( (page|seite|pagina|posts|entries|results|\d+))?$/;
const PREVIOUS =
  /^(go to )?(prev|previous|newer|precedente?|page precedente|zuruck|vorherige|anterior|pagina anterior|vorige|foregaende|前へ|上一页|이전)( (page|seite|pagina|posts|entries|results|\d+))?$/;
const MORE =
  /^((load|show|view|see)( \d+)? (more|older|earlier)( \w+){0,2}|more results|mehr (laden|anzeigen)|(voir|afficher|charger) plus|(cargar|ver|mostrar|carregar) mai?s|(carica|mostra) altri|meer laden|もっと見る|加载更多|더 ?보기)$/;
/** As in "Page 2 of 5". */
const PLACE = /(?<![\d/.-])(\d{1,4}) ?(?:\/|\p{L}{2,4}) ?(\d{1,5})(?![\d/.-]\d)/u;
const PAGE_WORD = /\b(p[aá]g|p\.|seite|sid[ae]|stron)|стр|页|頁|ページ|페이지/i;

/** @param {string} name */
const wordsOfName = (name) => tidy(fold(name).replace(/[^\p{L}\p{N}]+/gu, " "));

/** @param {Control} control */
const pageNumberOf = ({ name, caption }) =>
  Number(/^(?:\p{L}+ ){0,3}(\d{1,5})$/u.exec(tidy(caption || name))?.[1] ?? NaN);

/** A calendar has numbers and arrows too. @param {Control} control */
const isDay = ({ el, name }) => /\D(19|20)\d\d\b/.test(name) || Boolean(nearest(el, "[role=gridcell]", 2));

/** @param {Control} control @param {RegExp} words @param {RegExp} signs @param {string} rel */
const leads = (control, words, signs, rel) =>
  is(control.el, `[rel~=${rel}]`) ||
  [control.name, ...control.aliases].some(
    (name) => name.length < 30 && (words.test(wordsOfName(name)) || signs.test(name)),
  );

/** An arrow that has no name but that of its icon. @param {Control} control @param {string} way */
const pointsTo = ({ coded, name }, way) =>
  Boolean(coded) && new RegExp(`\\b(${way})\\b`, "i").test(name) && !/double|angles|chevrons|first|last/i.test(name);

/**
 * A pager's own words, and the page that it is on. That is the number which is marked, or which is no link.
 * @param {El} pager @param {Control[]} numbered
 */
function placeIn(pager, numbered) {
  const text = piecesOf(pager)
    .filter((piece) => !piece.control)
    .map((piece) => piece.text)
    .join(" ");
  const marked = numbered.find(
    ({ el }) =>
      isDisabled(el) ||
      nearest(
        el,
        (each) =>
          each !== pager &&
          ((each.ariaCurrent ?? "false") !== "false" || /active|current|selected/i.test(idAndClass(each))),
        1,
      ),
  );
  const plain = numbered.length
    ? piecesOf(pager).find((piece) => !piece.control && /^\s*\d{1,5}\s*$/.test(piece.text))
    : null;
  const counted = rangeIn(text);
  const [, at, of] = (!counted && PLACE.exec(tidy(text))?.map(Number)) || [];
  const page = (marked ? pageNumberOf(marked) : at <= of ? at : Number(plain?.text)) || 0;
  return { page, pages: Math.max(at <= of ? of : 0, ...numbered.map(pageNumberOf), page), total: counted?.[2] ?? 0 };
}

/**
 * The list that a pager or a button stands just under, or just over.
 * @param {El} el
 */
function listBeside(el) {
  const own = boxOf(el);
  /** @param {RowList} list */
  const isBeside = (list) => {
    const pane = paneOf(list);
    const [box, outer] = [boxOf(list.el), boxOf(pane === pagePane() || holds(pane, el) ? list.el : pane)];
    const row = list.rows.find((each) => holds(each, el));
    const away = Math.max(own.top - Math.min(box.bottom, outer.bottom), Math.max(box.top, outer.top) - own.bottom);
    const height = list.el.localName === "table" || list.el.role ? 600 : 200;
    return (!row || (row === last(list.rows) && textOf(row).length < 100)) && away < height && !holds(el, list.el);
  };
  for (let outer = parentOf(el), levels = 0; outer && levels < 10; outer = parentOf(outer), levels++) {
    const around = outer;
    const near = rowLists().filter(
      (list) =>
        holds(around, list.el) &&
        isBeside(list) &&
        list.rows.some((row) => textOf(row).trim().length > 5 && !holds(row, el)) &&
        !(holds(list.el, el) && textOf(list.el).length < 100),
    );
    if (near.length) return least(near, (list) => -weightOf(list))[0];
  }
  return null;
}

/**
 * The strip that a control stands in, with the counts beside it.
 * @param {El} el
 */
function pagerAround(el) {
  /** @param {El} outer */
  const isStrip = (outer) =>
    textOf(outer).length < 160 &&
    boxOf(outer).height < 140 &&
    !rowLists().some((list) => holds(outer, list.el) && (list.rows.length > 2 || !holds(list.el, el)));
  let pager = el;
  for (let outer, levels = 0; levels < 5 && (outer = parentOf(pager)) && isStrip(outer); levels++) pager = outer;
  return pager;
}

/** Each pager and each button that loads more, by the list that it belongs to. */
function pagers() {
  if (seen.pagers) return seen.pagers;
  /** @type {Map<RowList["el"], Pager>} */
  const found = (seen.pagers = new Map());
  const pressed = seen.controls.filter((control) => PRESSED.has(control.kind) && control.name.length < 30);
  const onward = pressed.filter((control) => leads(control, NEXT, /^[›>→»]$/, "next"));
  const back = pressed.filter((control) => leads(control, PREVIOUS, /^[‹<←«]$/, "prev"));
  const arrows = ["right|next", "left|before|prev"].map((way) => pressed.filter((control) => pointsTo(control, way)));
  const numbers = pressed.filter(
    (control) => pageNumberOf(control) >= 1 && /^\d+$/.test(tidy(control.caption ?? "")) && !isDay(control),
  );
  const done = new Set();
  const firsts = numbers.filter((control) => pageNumberOf(control) <= 2);
  for (const { el } of [...[...onward, ...back, ...firsts].slice(0, 20), ...arrows[1].slice(-3)]) {
    const pager = pagerAround(el);
    if (done.has(pager)) continue;
    done.add(pager);
    /** @param {Control[]} controls */
    const within = (controls) => controls.filter((control) => holds(pager, control.el));
    const numbered = within(numbers);
    const place = placeIn(pager, numbered);
    /** @param {number} page */
    const toPage = (page) => (place.page ? numbered.find((control) => pageNumberOf(control) === page) : undefined);
    // Of "›" and "»", the second leads to the end.
    const [next, previous] = [within(onward), within(back)].map(
      (controls, way) =>
        least(controls, (control) => Number(/^[»«]$/.test(control.name)))[0] ??
        (place.total || place.page ? within(arrows[way]).at(way ? -1 : 0) : undefined),
    );
    const named = [next, previous].some(
      (control) => control && (is(control.el, "[rel~=next],[rel~=prev]") || /page/i.test(control.name)),
    );
    // A bare "Next" also leads through forms, so it counts only as a link, or with a count or a mark beside it.
    const linked = [next, previous].some((control) => control?.kind === "link" && /\d/.test(attr(control.el, "href")));
    const marked = nearest(el, (each) => /pag(er|in)/i.test(`${idAndClass(each)} ${each.ariaLabel}`), 4);
    const plainly =
      place.total ||
      (place.page && (numbered.length > 1 || PAGE_WORD.test(textOf(pager)))) ||
      [next, previous].some((control) => control && (PAGE_WORD.test(control.name) || /\bpage\b/.test(attr(control.el, "href"))));
    const paged =
      plainly || (place.page && numbered.length) || named || linked || marked || (next && previous && !next.el.form);
    const list = paged && listBeside(pager);
    if (!list || found.has(list.el)) continue;
    /** @param {Control | undefined} control */
    const usable = (control) => (control && !nearest(control.el, isDisabled, 1) ? control : undefined);
    const ways = {
      next: toPage(place.page + 1) ?? (place.page && place.page >= place.pages && !next ? undefined : usable(next)),
      back: place.page === 1 ? undefined : (toPage(1) ?? usable(previous)),
    };
    if (!plainly && stepsThroughRecords(pager, list, place, Boolean(ways.next))) continue;
    if (ways.next || ways.back) found.set(list.el, { ...place, ...ways });
  }
  for (const more of pressed
    .filter((control) => MORE.test(wordsOfName(control.name)) && !isDisabled(control.el))
    .slice(0, 5)) {
    const list = listBeside(more.el);
    const under =
      list &&
      boxOf(more.el).top >= boxOf(last(list.rows)).top &&
      !list.rows.slice(0, -1).some((row) => holds(row, more.el));
    const alone = pressed.filter((control) => control.name === more.name).length === 1;
    if (list && under && alone && !found.has(list.el)) found.set(list.el, { page: 0, pages: 0, total: 0, more });
  }
  return found;
}

/** @param {RowList} list */
export const pagerOf = (list) => pagers().get(list.el);

/**
 * How many rows the page says that the list has; 0 if it does not.
 * @param {RowList} list
 */
export const totalOf = (list) => pagerOf(list)?.total || statedCount(list) || countBeside(list);

/**
 * Whether the page watches for the list's end to come into view. Only scrolling there tells if more will come.
 * @param {RowList} list
 */
export function mayLoadMore(list) {
  if (list.el.role === "feed" || list.el.ariaRowCount === "-1" || list.rows[0].ariaSetSize === "-1") return true;
  if (list.rows.length < 8) return false;
  const pane = paneOf(list);
  const [end, bottom] = [
    boxOf(last(list.rows)),
    (pane === pagePane() ? 0 : boxOf(pane).top) + pane.scrollHeight - pane.scrollTop,
  ];
  if (
    watchers.scrolled.has(pane) &&
    bottom - end.bottom < (pane === pagePane() ? 300 : 150) &&
    pane.scrollHeight > pane.clientHeight + 20
  )
    return true;
  const marks = [...watchers.sighted].map((ref) => ref.deref()).filter((el) => el?.isConnected);
  // Pictures that load late are watched in every row.
  const inRows = marks.filter((el) => el && holds(list.el, el)).length;
  return marks.some(
    (el) =>
      el &&
      inRows < 3 &&
      el.localName !== "img" &&
      boxOf(el).top >= end.top - 1 &&
      boxOf(el).top < end.bottom + 100 &&
      (holds(list.el, el) || textOf(el).length < 30),
  );
}

/** @param {RowList} list */
export const goesOn = (list) => Boolean(undrawnOf(list) || pagerOf(list) || mayLoadMore(list));

/**
 * What a snapshot says under a list that goes on, or "".
 * @param {RowList} list
 */
export function extentOf(list) {
  const [undrawn, pager] = [undrawnOf(list), pagerOf(list)];
  const facts = [];
  if (undrawn) {
    const { above, below, drawn } = undrawn;
    const total = (!pager && statedCount(list)) || `about ${above + drawn + below}`;
    facts.push(`rows ${above + 1}-${above + drawn} of ${total} are shown, more on scrolling`);
  }
  if (pager?.more) facts.push("more rows can be loaded");
  else if (pager) {
    const total = pager.total || (totalOf(list) > list.rows.length && totalOf(list));
    facts.push(
      pager.page ? `page ${pager.page}${pager.pages > pager.page ? ` of ${pager.pages}` : ""}` : "it has more pages",
    );
    if (total) facts.push(`${total} rows in all`);
  } else if (!undrawn && mayLoadMore(list)) facts.push("more rows may load on scrolling");
  else if (!undrawn && countBeside(list)) return `list: ${drawnCount(list)} of ${countBeside(list)} rows are shown`;
  return facts.length ? `list: ${facts.join(", ")}; read gets all rows; each finds, changes and checks many, so needs no read before or after` : "";
}
