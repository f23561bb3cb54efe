// Controls with one name that are known to do the same, so that it does not matter which is taken.

import { listeners } from "./changes.js";
import { isField } from "./controls.js";
import { asTag, attr, is, nearest, queryAll } from "./dom.js";
import { formOf, submits, touched, typedInto } from "./forms.js";
import { leadsTo } from "./ids.js";

/** @param {string} address @param {El} el */
function withoutTracking(address, el) {
  const url = URL.parse(address, el.baseURI);
  for (const name of [...(url?.searchParams.keys() ?? [])]) if (name.startsWith("utm_")) url?.searchParams.delete(name);
  return url?.href ?? address;
}

/** A handler that looks at its own element may do another thing for each. @param {string} code */
const isSelfless = (code) => !/\b(this|event|parent\w+|\w+Sibling|closest|dataset|value|id|form)\b/.test(code);

/**
 * Where a form goes and with what. Null for one that a script may read more into.
 * @param {El} el The control in it. @param {boolean} pressed
 */
function requestOf(el, pressed) {
  const form = formOf(el);
  const [action, handler] = [attr(el, "formaction") || (form && attr(form, "action")), form ? attr(form, "onsubmit") : ""];
  if (!form || !(action || handler) || !isSelfless(handler) || Object.keys(form.dataset ?? {}).length) return null;
  const fields = queryAll(form, "[name]:is(input,select,textarea):not([type=submit])").map((each) => asTag(each, "input"));
  const entries = fields.map((each) => [each.name, each === el ? "" : each.value, each.checked]);
  const method = (attr(el, "formmethod") || attr(form, "method") || "get").toLowerCase();
  const address = withoutTracking(action ?? "", el);
  const own = attr(el, "name") && [attr(el, "name"), pressed && el.value];
  return method === "get" && !entries.length && !own && !handler ? address : JSON.stringify([method, address, handler, entries, own]);
}

/**
 * The same for two controls that do the same; else the element.
 * @param {Control} control
 */
export function effectOf(control) {
  const { el, kind } = control;
  if (kind === "link" && leadsTo(el)) return withoutTracking(leadsTo(el), el);
  if (kind === "link" && el.dataset?.method) return `${el.dataset.method} ${attr(el, "href")}`;
  if (isField(control)) return (typedInto(control) && isOnlyField(el) && !isInItem(el) && requestOf(el, false)) || el;
  const [code, data] = [attr(el, "onclick"), JSON.stringify(el.dataset)];
  if (!isSelfless(code) || (isInItem(el) && !/location/.test(code))) return el;
  if (!submits(el)) return code ? code + data : el;
  const request = requestOf(el, true);
  if (request) return code || data !== "{}" ? request + code + data : request;
  // Two buttons of one form send the same.
  const plain = !code && data === "{}" && !attr(el, "name") && !listeners.has(el);
  return plain && is(el, "[type=submit]") ? (formOf(el) ?? el) : el;
}

/**
 * Whether `el` is in one of several like items. A script that listens further up may tell those apart.
 * @param {El} el
 */
function isInItem(el) {
  /** @param {El} each @param {El | null} other */
  const isAnother = (each, other) =>
    other?.localName === each.localName &&
    attr(other, "class") === attr(each, "class") &&
    other.textContent !== each.textContent &&
    queryAll(other, el.localName).some((like) => like.textContent === el.textContent);
  /** @param {El} each */
  const isItem = (each) => isAnother(each, each.nextElementSibling) || isAnother(each, each.previousElementSibling);
  return nearest(el, isItem, 5) !== null;
}

/** As in a search. Two long forms may look alike and be for two people. @param {El} el */
const isOnlyField = (el) =>
  formOf(el)?.querySelectorAll("textarea,input:not([type=hidden],[type=submit],[type=image],[type=button])").length === 1;

/**
 * Of twins in several forms, only one of which a step has filled, the one in that form.
 * @param {Candidate[]} twins
 */
export function inFilledForm(twins) {
  const forms = twins.map(({ control }) => formOf(control.el));
  const goals = new Set(twins.map(({ control }, at) => isOnlyField(control.el) && attr(forms[at] ?? control.el, "action")));
  const filled = twins.filter((_, at) => queryAll(forms[at] ?? document.head, "input").some((el) => touched.has(el) && el.value));
  const searches = forms.every((form) => form && !/post/i.test(attr(form, "method")));
  return goals.size === 1 && [...goals][0] && searches && filled.length === 1 ? filled : twins;
}
