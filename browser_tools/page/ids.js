// The numbers by which Python knows controls.

import { isDisabled, isField, TOGGLES } from "./controls.js";
import { attr, boxOf, nearest } from "./dom.js";
import { seen } from "./seen.js";
import { must } from "./util.js";

let lastId = 0;
/** @typedef {{id: number, name: string, lead: string, mark: string, place: string, row: El | null}} Numbering */
/** @type {WeakMap<El, Numbering>} */
const numbers = new WeakMap();
/** By the name of a control and all that its row says: its number, or 0 if several have fitted that at once. */
const byMark = new Map();
/** Each numbered control as it was last seen. @type {Map<number, Control>} */
export const known = new Map();

/** @param {number} id */
export const controlOf = (id) => must(known.get(id));

/**
 * The row that a control belongs to. That is the largest part which holds none of its `twins`, where no markup says.
 * @param {El} el @param {El[]} twins The controls of its name before and after it.
 */
function rowAround(el, twins) {
  /** @param {El} each */
  const repeated = (each) =>
    each !== el &&
    each.className &&
    [each.nextElementSibling, each.previousElementSibling].some((other) => other?.className === each.className);
  const marked = el.closest("tr,li,article,[role=row],[role=listitem]");
  const earlier = numbers.get(el)?.row;
  if (marked || earlier?.contains(el)) return marked ?? earlier ?? null;
  /** @param {El} each */
  const isWidest = (each) => twins.some((twin) => each.parentElement?.contains(twin));
  const widest = twins.length ? nearest(el, isWidest, 6) : null;
  return widest && widest !== el && !twins.some((twin) => widest.contains(twin)) ? widest : nearest(el, repeated, 3);
}

/**
 * What a row starts with, leaving out `el`.
 * @param {El} row @param {El} el
 */
function leadOf(row, el) {
  for (let part = row.firstChild; part; part = part.nextSibling) {
    const text = part.nodeType !== Node.COMMENT_NODE && !part.contains(el) && part.textContent?.trim();
    if (text) return text.slice(0, 60);
  }
  return "";
}

/** @param {El} row */
function factsOfRow(row) {
  const list = row.parentElement ?? row;
  const place = `${row.ariaRowIndex ?? Math.round(boxOf(row).top - boxOf(list).top + list.scrollTop)} ${list.style?.transform}`;
  return { text: row.textContent.slice(0, 400), place };
}

/** @param {Control} control @param {Numbering} old */
const isRenamed = (control, { name }) =>
  name !== control.name &&
  // A field's label may grow a counter or an error, and a scripted list is often named by its choice.
  !(
    isField(control) &&
    (control.kind === "combobox" || control.name.startsWith(`${name} `) || name.startsWith(`${control.name} `))
  );

/** Scripts reuse a row's elements for other rows, and draw the same row with new ones. A number goes with the row. */
function number() {
  /** @type {Map<El, ReturnType<typeof factsOfRow>>} */
  const rows = new Map();
  const now = [...Map.groupBy(seen.controls, (control) => `${control.kind} ${control.name}`)].flatMap(
    ([called, twins]) =>
      twins.map((control, at) => {
        const { el, name } = control;
        const typed = isField(control) && !TOGGLES.has(control.kind);
        const row =
          typed && twins.length < 2 ? null : rowAround(el, [twins[at - 1]?.el, twins[at + 1]?.el].filter(Boolean));
        if (row && !rows.has(row)) rows.set(row, factsOfRow(row));
        const { text = "", place = "" } = (row && rows.get(row)) ?? {};
        const mark =
          text.trim().length > name.length + 1 ? `${location.pathname} ${location.hash} ${called} ${text}` : "";
        return { control, numbering: { id: 0, name, lead: row && !typed ? leadOf(row, el) : "", mark, place, row } };
      }),
  );
  const alike = Map.groupBy(now, ({ numbering }) => numbering.mark);
  const taken = new Set([0]);
  /** @param {(control: Control, numbering: Numbering, old?: Numbering) => number | false | undefined} idFor */
  const give = (idFor) => {
    for (const { control, numbering } of now) {
      const id = (!numbering.id && idFor(control, numbering, numbers.get(control.el))) || 0;
      if (!taken.has(id)) taken.add((numbering.id = id));
    }
  };
  give(
    (control, { mark, lead }, old) =>
      old && old.mark === mark && old.lead === lead && !isRenamed(control, old) && old.id,
  );
  give((_, { mark }) => alike.get(mark)?.length === 1 && byMark.get(mark));
  give(
    (control, { lead, place }, old) =>
      old &&
      old.lead === lead &&
      (old.place === place || !old.row || !control.el.closest("[style*=px]")) &&
      !isRenamed(control, old) &&
      old.id,
  );
  give(() => ++lastId);
  if (byMark.size > 20000) byMark.clear();
  for (const { control, numbering } of now) {
    const old = numbers.get(control.el);
    if (old?.id === numbering.id && old.mark !== numbering.mark) byMark.delete(old.mark);
    if (numbering.mark)
      byMark.set(
        numbering.mark,
        alike.get(numbering.mark)?.length === 1 && byMark.get(numbering.mark) !== 0 ? numbering.id : 0,
      );
    numbers.set(control.el, numbering);
    known.set((control.id = numbering.id), control);
  }
}

/** @param {number} id */
export const isInRow = (id) => Boolean(known.has(id) && numbers.get(controlOf(id).el)?.row);

export function numberControls() {
  if (known.size > 2 * seen.controls.length + 5000)
    for (const [id, control] of known) if (!control.el.isConnected) known.delete(id);
  number();
  /** @type {Map<string, number>} */
  const addresses = new Map();
  for (const control of seen.controls) {
    const address = control.kind === "link" && leadsTo(control.el);
    if (!address) continue;
    if (addresses.has(address)) control.same = addresses.get(address);
    else addresses.set(address, control.id);
  }
}

/**
 * Where a link goes, if going there is all that it does.
 * @param {El} el
 */
export function leadsTo(el) {
  const address = attr(el, "href").trim();
  // Each row's "#edit" is run by a script that knows the row.
  const scripted =
    /^#[\w-]+$/.test(address) &&
    nearest(el, "tr,[role=row]") &&
    !document.getElementById(address.slice(1))?.checkVisibility();
  return scripted || /^(#?$|#!$|javascript:)/i.test(address) || el.hasAttribute("data-method") ? "" : address;
}

/**
 * Gives a number to something that no snapshot lists: plain text, a closed menu's item, a point.
 * @param {Control} control
 */
export function remember(control) {
  control.id ||= ++lastId;
  known.set(control.id, control);
  return control;
}

/** @param {number} id */
export function elementOf(id) {
  return controlOf(id).el;
}

/**
 * A link in a drawing, or an element that only has the role of one, has no `href` that gives its address.
 * @param {El} el
 */
const addressOf = (el) =>
  el instanceof HTMLAnchorElement ? el.href : (URL.parse(leadsTo(el), el.baseURI)?.href ?? leadsTo(el));

/**
 * A control as plain data, for a step to act on.
 * @param {Control} control @returns {Reply.Target}
 */
export function summary(control, rank = [0]) {
  const { id, el, kind, name, opener, question } = remember(control);
  return {
    id,
    kind,
    name,
    rank,
    question,
    opener: opener?.id,
    disabled: isDisabled(el),
    address: kind === "link" && leadsTo(el) ? addressOf(el) : "",
  };
}
