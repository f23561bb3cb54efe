// The numbers by which Python knows controls.

import { isDisabled, isField, TOGGLES } from "./controls.js";
import { attr, nearest } from "./dom.js";
import { seen } from "./seen.js";
import { must } from "./util.js";

let lastId = 0;
/** @type {WeakMap<El, {id: number, name: string, lead: string}>} */
const numbers = new WeakMap();
/** Each numbered control as it was last seen. @type {Map<number, Control>} */
export const known = new Map();

/** @param {number} id */
export const controlOf = (id) => must(known.get(id));

/**
 * What a row of a list starts with. Scripts reuse a row's elements for other rows, so this helps to identify them.
 * @param {El} el
 */
function rowLead(el) {
  /** @param {El} each */
  const repeated = (each) =>
    each !== el &&
    each.className &&
    [each.nextElementSibling, each.previousElementSibling].some((other) => other?.className === each.className);
  const row = el.closest("tr,li,article,[role=row],[role=listitem]") ?? nearest(el, repeated, 3);
  for (let part = row?.firstChild; part; part = part.nextSibling) {
    const text = part.nodeType !== Node.COMMENT_NODE && !part.contains(el) && part.textContent?.trim();
    if (text) return text.slice(0, 60);
  }
  return "";
}

/** @param {Control} control */
function number(control) {
  const { el, kind, name } = control;
  const lead = isField(control) && !TOGGLES.has(kind) ? "" : rowLead(el);
  const old = numbers.get(el);
  // A field's label may grow a counter or an error, and a scripted list is often named by its choice.
  const renamed =
    old &&
    old.name !== name &&
    !(isField(control) && (kind === "combobox" || name.startsWith(`${old.name} `) || old.name.startsWith(`${name} `)));
  if (!old || renamed || old.lead !== lead) numbers.set(el, { id: ++lastId, name, lead });
  control.id = must(numbers.get(el)).id;
  known.set(control.id, control);
}

export function numberControls() {
  if (known.size > 2 * seen.controls.length + 5000)
    for (const [id, control] of known) if (!control.el.isConnected) known.delete(id);
  /** @type {Map<string, number>} */
  const addresses = new Map();
  for (const control of seen.controls) {
    number(control);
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
  return /^(#?$|#!$|javascript:)/i.test(address) || el.hasAttribute("data-method") ? "" : address;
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
