// The facts about an action that is about to be taken. What they mean is for commits/policy.py to say.

import { changes, listeners } from "./changes.js";
import { isChecked, isField, isSecret, newControl, passwords, PRESSED, secrets, TOGGLES } from "./controls.js";
import { attr, focused, holds, is, isElement, isNative, nearest, parentOf, queryAll } from "./dom.js";
import { fieldsOf } from "./entries.js";
import {
  filesOf,
  focusOn,
  hiddenValues,
  isSearchField,
  lastFilled,
  questionOf,
  scopeOf,
  submits,
  touched,
  typedInto,
} from "./forms.js";
import { controlOf, leadsTo } from "./ids.js";
import { unseenTextOf } from "./names.js";
import { seen } from "./seen.js";
import { headings, rowOf, selectedRows, sentenceOf } from "./surroundings.js";
import { last } from "./util.js";
import { walk } from "./walk.js";

const OPENERS = "[role=tab],[role=option],summary,label,[aria-haspopup]:not([aria-haspopup=false])";

/** @param {El | null} el */
const asksFirst = (el) =>
  el !== null &&
  (["onclick", "onsubmit"].some((name) => /\bconfirm\s*\(/.test(attr(el, name))) ||
    is(el, "[data-confirm],[data-turbo-confirm],[hx-confirm]"));

/** Whose page this is. A frame without an address of its own belongs to whoever made it, whatever its <base> says. */
const pageAddress = () =>
  /^https?:/.test(location.href)
    ? location.href
    : ([origin, ...location.ancestorOrigins].find((each) => each !== "null") ?? location.href);

/**
 * Why the browser itself would not send the form.
 * @param {El | null} form @param {El | null} submitter
 */
function objections(form, submitter) {
  if (!form || form.hasAttribute("novalidate") || submitter?.formNoValidate) return [];
  const invalid = [...queryAll(document, ":invalid"), ...queryAll(form, ":invalid")].filter(
    (el) => el.form === form && el.willValidate,
  );
  const said = invalid.map((el) => {
    const control = seen.byElement.get(el);
    const label = control?.kind === "radio" ? questionOf(control) : (control?.name ?? attr(el, "name"));
    return `${label}: ${isSecret(el) && el.validity?.typeMismatch ? "not valid" : el.validationMessage}`;
  });
  return [...new Set(said)];
}

/** @param {El} form */
const defaultButton = (form) =>
  [...queryAll(document, "button,input"), ...queryAll(form, "button,input")].find(
    (each) => each.form === form && submits(each),
  ) ?? null;

/**
 * In a search landmark, or sending nothing but a search box.
 * @param {El} el @param {Scope} scope
 */
function isSearch(el, { form, fields }) {
  if (nearest(el, "search,[role=search]")) return true;
  const own = seen.byElement.get(el);
  // A list that is searched by typing is there to choose a value.
  if (own && isField(own)) return isSearchField(own) && own.kind !== "combobox" && !el.ariaAutoComplete && !el.ariaHasPopup;
  const boxes = fields.filter((control) => typedInto(control) || touched.has(control.el));
  return form !== null && el === defaultButton(form) && boxes.length === 1 && isSearchField(boxes[0]);
}

/**
 * @param {Reply.Intent["kind"]} kind @param {Control} own @param {Scope} scope
 * @param {El | null} [submitter] Null if the form is sent without a button. @returns {Reply.Intent}
 */
function intentOf(kind, own, scope, submitter) {
  const { el } = own;
  const form = submitter === undefined ? null : scope.form;
  /** @param {string} name */
  const stated = (name) => submitter?.getAttribute(`form${name}`) ?? form?.getAttribute(name) ?? null;
  const scripted = (el.dataset?.method ?? el.dataset?.turboMethod ?? "").toUpperCase();
  const address = form ? (stated("action") ?? "") : kind === "link" || scripted ? attr(el, "href") : null;
  const url = address === null ? null : URL.parse(address, address ? document.baseURI : location.href);
  // A form that states neither a method nor an address is most likely sent by a script.
  const method = form ? (stated("method") ?? (stated("action") === null ? "" : "get")).toUpperCase() : scripted;
  const pressed = kind === "button" || kind === "link";
  const row = pressed || kind === "opener" ? rowOf(own) : "";
  const under = headings();
  return {
    kind,
    name: own.name,
    aliases: own.aliases,
    page: pageAddress(),
    url: url && /^https?:$/.test(url.protocol) ? url.href : pageAddress(),
    method: /^(GET|POST|PUT|PATCH|DELETE)$/.test(method) ? method : "",
    submits: form !== null,
    asks: pressed && (asksFirst(el) || asksFirst(form)),
    search: isSearch(el, scope),
    row,
    selected: pressed && !nearest(el, "tr,[role=row],article") ? selectedRows() : [],
    ...(pressed ? sentenceOf(own) : { sentence: "", dialog: "", choices: [] }),
    heading: under.get(el) ?? "",
    fields: fieldsOf(kind === "link" && !scripted ? { ...scope, fields: [] } : scope, own, under),
    files: kind === "link" ? [] : filesOf(scope),
    unseen: JSON.stringify(hiddenValues(scope.form)),
    objections: objections(form, submitter ?? null),
  };
}

/** @param {El} hit @param {Control} control @returns {Reply.Intent} */
export function intentOfClick(hit, control) {
  const inner = nearest(hit, "a[href],button,input,label,summary,[role=button]", 6);
  /** @type {El} */
  const el = (inner?.localName === "label" ? inner.control : inner) ?? hit;
  const own = seen.byElement.get(el) ?? { ...control, el };
  const scope = scopeOf(el);
  if (submits(el) && el.form) return intentOf("button", own, scope, el);
  if (TOGGLES.has(own.kind)) {
    touched.add(own.el);
    const becomes = own.kind === "radio" ? own.name : isChecked(own.el) ? "no" : "yes";
    return { ...intentOfChange(own), becomes };
  }
  if (isField(own)) return intentOfChange(own);
  if (el.localName === "a" && leadsTo(el)) return intentOf("link", own, scope);
  const inert =
    own.kind === "words" &&
    (own.name.length > 30 ||
      (getComputedStyle(hit).cursor !== "pointer" && !nearest(hit, (each) => listeners.has(each), 2)));
  return intentOf(inert ? "other" : is(el, OPENERS) ? "opener" : "button", own, scope);
}

/**
 * For a control that is not clicked yet.
 * @param {number} id
 */
export function intentOfControl(id) {
  const control = controlOf(id);
  return isField(control) ? null : intentOfClick(control.el, control);
}

/** @param {Control} control @returns {Reply.Intent} */
export const intentOfChange = (control) => intentOf("field", control, scopeOf(control.el));

/**
 * What a key or a drag at `el` could edit, copy or carry off.
 * @param {El} el @returns {Reply.Exposed}
 */
export function exposedAt(el) {
  const selection = getSelection();
  const node = selection && !selection.isCollapsed ? selection.getRangeAt(0).commonAncestorContainer : null;
  const around = node && parentOf(isElement(node) ? node : (parentOf(node) ?? node));
  return {
    secret: secrets.has(el) && !passwords.has(el) && Boolean(el.value),
    held: isNative(el) ? el.value : el === document.body ? "" : (el.innerText ?? ""),
    selected: around?.innerText ?? (node ? (document.body?.innerText ?? "") : ""),
  };
}

/**
 * `id` is the control to focus, if any; the key goes to whatever then has the focus.
 * @param {number | null} id @param {string} key @returns {Reply.KeyTarget | Reply.FocusedFrame}
 */
export function intentOfKey(id, key) {
  walk();
  if (id) focusOn(controlOf(id));
  else if (lastFilled?.isConnected && focused() === document.body) lastFilled.focus?.();
  const el = focused() ?? document.documentElement;
  const control = seen.byElement.get(el) ?? newControl(el, "words");
  if (control.kind === "frame") return { frame: control.id };
  const intent = intentOfPress(control, key);
  return { intent, changes, origin, password: passwords.has(el), field: isField(control), exposed: exposedAt(el) };
}

/** @param {Control} control @param {string} key @returns {Reply.Intent} */
function intentOfPress(control, key) {
  const { el, kind } = control;
  const [enter, space] = [/(^|\+)(Numpad)?Enter$/.test(key), /(^|\+)(Space| )$/.test(key)];
  const chord = /(Control|Meta|Alt)\w*\+/.test(key);
  const clicks = isField(control) ? TOGGLES.has(kind) && space : el !== document.body && (enter || space);
  if (clicks) return intentOfClick(el, control);
  const accessKey =
    key.includes("Alt+") &&
    queryAll(document, "[accesskey]").find((each) => each.accessKey?.toLowerCase() === last(key).toLowerCase());
  if (accessKey) return intentOfClick(accessKey, newControl(accessKey, "button", { name: unseenTextOf(accessKey) }));
  const scope = scopeOf(el);
  if (!isField(control)) {
    // Outside a field, this key deletes whatever is selected.
    const deletes = /(^|\+)(Delete|Backspace)$/.test(key);
    return intentOf(deletes ? "button" : "other", newControl(el, "words", { name: deletes ? "Delete" : "" }), scope);
  }
  if (/(^|\+)(Tab|Escape)$/.test(key)) return intentOfChange(control);
  touched.add(el);
  const picking = el.ariaExpanded === "true" && el.hasAttribute("aria-activedescendant") && !scope.form;
  const multiline = kind === "textarea" || kind === "editor";
  // In a box for a message, Enter may start a line or send it; with no form, that is the usual way to send.
  const startsLine = multiline && !chord && (scope.form !== null || key.includes("Shift"));
  if (!enter || picking || startsLine) return intentOfChange(control);
  if (scope.form) {
    const button = defaultButton(scope.form);
    const name = button ? button.value || unseenTextOf(button) : "";
    const sender = seen.byElement.get(button) ?? newControl(button ?? el, "button", { name });
    return intentOf("button", sender, scope, multiline ? undefined : button);
  }
  const buttons = seen.controls.filter((each) => PRESSED.has(each.kind) && scope.outer && holds(scope.outer, each.el));
  const only = buttons.length === 1 && buttons[0].kind === "button" && !isSearchField(control);
  return intentOf("button", only ? buttons[0] : control, scope);
}
