// What an action is about to send, judged from the page. Its `stakes` are one of:
//   commit  the user approves first
//   asks    the page will ask with confirm(), and accepting that is the commit
//   acts    its words may mean a deed, so what it then posts to its own site is the commit
//   free    a search, filter, sign-in, sign-out or cookie banner
//   plain   nothing shows that it sends; commits/policy.py still judges the requests that follow

import { changes, listeners } from "./changes.js";
import { isChecked, isField, isSecret, newControl, passwords, PRESSED, TOGGLES, valueOf } from "./controls.js";
import { attr, DIALOGS, focused, holds, idAndClass, is, isNative, nearest, parentOf, queryAll } from "./dom.js";
import {
  allFields,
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
  valuesOf,
  wordsOf,
} from "./forms.js";
import { controlOf, leadsTo } from "./ids.js";
import { unseenTextOf } from "./names.js";
import { headingBefore, piecesOf, seen } from "./seen.js";
import { spaced, tidy } from "./text.js";
import { last, must } from "./util.js";
import { walk } from "./walk.js";
import {
  aboutCookies,
  answersBanner,
  asksForCode,
  asksWho,
  consents,
  destroys,
  fetchesFile,
  goesOn,
  looksUp,
  losesSomething,
  mayAct,
  onlyShows,
  pays,
  saves,
  searches,
  sends,
  signsIn,
  signsOut,
  signsUp,
  turnsPage,
} from "./wording.js";

/**
 * "Remove filter" and "Purchase order search" only change what is shown; "Delete saved search" does more.
 * @param {string} name
 */
const isGrave = (name) =>
  (destroys(name) && (!searches(name) || losesSomething(name))) || (pays(name) && !searches(last(name.split(" "))));

/** @param {Scope} scope */
const carriesWork = (scope) =>
  scope.fields.some((control) => /^(textarea|editor|file)$/.test(control.kind) && !isSearchField(control)) ||
  filesOf(scope).length > 0;

/** @param {Scope} scope @param {string} name */
function isSignIn(scope, name) {
  const typed = scope.fields.filter(typedInto);
  const secret = typed.filter(({ el }) => passwords.has(el));
  const paying = typed.some((control) =>
    /\b(cc|card|cvv|cvc|iban|amount)\b/i.test(`${wordsOf(control)} ${spaced(attr(control.el, "autocomplete"))}`),
  );
  if (carriesWork(scope) || paying || typed.length > 3 || secret.length > 1 || (signsUp(name) && !signsIn(name)))
    return false;
  if (secret.length) {
    const around = `${document.title} ${headingBefore(secret[0].el)}`;
    const joining = secret[0].el.autocomplete === "new-password" || (signsUp(around) && !signsIn(around));
    // A password also guards the last step of closing an account or of paying.
    const guarding =
      isGrave(headingBefore(secret[0].el)) &&
      !typed.some((control) => !secret.includes(control) && asksWho(wordsOf(control)));
    const doesMore = joining || guarding || saves(name) || /^\W*(send|post|publish)/i.test(name);
    return signsIn(name) || (typed.length <= 2 && !doesMore);
  }
  if (signsIn(name)) return typed.every((control) => asksWho(wordsOf(control)) || asksForCode(wordsOf(control)));
  const [only] = typed;
  if (typed.length !== 1) return false;
  if (/one-time-code|username/.test(only.el.autocomplete ?? "")) return true;
  const context = spaced(
    `${document.title} ${location.pathname} ${scope.form ? attr(scope.form, "action") : ""} ${headingBefore(only.el)}`,
  );
  if (asksForCode(wordsOf(only)))
    return (
      signsIn(context) ||
      /\b(two|2) (factor|step)|\b(2fa|mfa|t?otp|authenticat\w+|verification|one time)\b/i.test(
        `${context} ${wordsOf(only)}`,
      )
    );
  return signsIn(context) && goesOn(name) && asksWho(wordsOf(only));
}

/** @param {Scope} scope @param {string} name */
function isSearch(scope, name) {
  const { form, fields } = scope;
  if (carriesWork(scope) || fields.some(({ el }) => passwords.has(el))) return false;
  if (saves(name) || (sends(name) && !/^\W*submit( query| search)?\W*$/i.test(name))) return false;
  if (searches(name)) return true;
  const typed = fields.filter(typedInto);
  if (typed.length === 1 && isSearchField(typed[0]) && fields.length <= 4) return true;
  if (!form) return false;
  if (looksUp(name) && typed.length <= 4 && !typed.some(({ el }) => /^cc-/.test(el.autocomplete ?? ""))) return true;
  const got = !/post|dialog/i.test(attr(form, "method"));
  const called = spaced(
    `${idAndClass(form)} ${attr(form, "name")} ${attr(form, "aria-label")} ${attr(form, "action").split("?")[0]}`,
  );
  if ((nearest(form, "search,[role=search]") || searches(called)) && (got || typed.length <= 1)) return true;
  // A form that states GET asks for a page. One that states nothing may be sent by a script.
  const stated = got && (form.hasAttribute("method") || form.hasAttribute("action"));
  const personal = typed.some(({ kind }) => kind === "email" || kind === "tel");
  const justGoes = /^\W*(apply|go|ok)?\W*$/i.test(name);
  if (got && onlyShows(name)) return true;
  return stated ? !personal && !sends(name) && (justGoes || !typed.length) : got && justGoes && !typed.length;
}

/** @param {El} el */
const isLayer = (el) => is(el, DIALOGS) || /fixed|sticky/.test(getComputedStyle(el).position);

/** @param {El} el */
const markedAsBanner = (el) => aboutCookies(spaced(idAndClass(el))) && !el.querySelector("main,h1");

/**
 * Whether `outer` is about cookies, as against a page with a link to a policy or with a banner somewhere else.
 * @param {El} outer @param {El} el @param {string} name
 */
function speaksOfCookies(outer, el, name) {
  if (markedAsBanner(outer) || (outer === el && aboutCookies(name))) return true;
  const linksCount = !submits(el) && isLayer(outer) && (outer.innerText?.length ?? Infinity) < 600;
  /** @param {El} each */
  const apart = (each) =>
    !holds(each, el) &&
    (is(each, "footer,nav,[role=contentinfo]") ||
      (!linksCount && is(each, "a[href],button")) ||
      isLayer(each) ||
      (markedAsBanner(each) && each.querySelector("button")));
  return piecesOf(outer).some(({ node, text }) => aboutCookies(text) && !nearest(parentOf(node), apart));
}

/** @param {El} el @param {string} name */
function isCookieBanner(el, name) {
  const banner =
    answersBanner(name) &&
    nearest(
      el,
      (each) => each !== document.documentElement && each.textContent.length < 6000 && speaksOfCookies(each, el, name),
      6,
    );
  if (!banner || allFields().some((control) => holds(banner, control.el) && !TOGGLES.has(control.kind))) return false;
  return banner !== document.body || window !== top || aboutCookies(name) || document.body.innerText.length < 600;
}

/** @param {El} el */
const asksFirst = (el) =>
  ["onclick", "onsubmit"].some((name) => /\bconfirm\s*\(/.test(attr(el, name))) ||
  is(el, "[data-confirm],[data-turbo-confirm],[hx-confirm]");

/** @param {El} el */
const isPager = (el) => /paginat|pager\b/i.test(`${idAndClass(el)} ${attr(el, "aria-label")}`);

/** @param {Control} control */
const takesAnswer = (control) => (typedInto(control) || control.kind === "radio") && !isSearchField(control);

/** @param {Scope} scope @param {string} name @returns {Reply.Stakes} */
function stakesOfSubmit(scope, name) {
  if (isGrave(name)) return "commit";
  return isSignIn(scope, name) || isSearch(scope, name) ? "free" : "commit";
}

/** @param {El} el @param {Scope} scope @param {string[]} names @returns {Reply.Stakes} */
function stakesOfClick(el, scope, names) {
  const [name] = names;
  const grave = names.some(isGrave);
  const written = scope.fields.some((control) => touched.has(control.el) && !isSearchField(control));
  if (!grave && signsOut(name) && !(submits(el) && written)) return "free";
  if (!grave && isCookieBanner(el, name)) return "free";
  // Among fields to fill, "Next page" sends the answers.
  const paging = turnsPage(name) || (/^\W*(\d*|next|prev\w*)\W*$/i.test(name) && nearest(el, isPager, 4));
  if (!grave && paging && !written && !(submits(el) && scope.fields.some(takesAnswer))) return "free";
  if (
    !grave &&
    fetchesFile(name) &&
    !carriesWork(scope) &&
    !scope.fields.some((control) => typedInto(control) && control.kind !== "date" && control.el.value)
  )
    return "free";
  if (submits(el)) {
    if (attr(must(scope.form), "method") === "dialog" && !grave && !sends(name) && !scope.fields.length) return "plain";
    return grave ? "commit" : stakesOfSubmit(scope, name);
  }
  if (
    is(el, "[data-method],[data-turbo-method]") &&
    /delete/i.test(el.dataset?.method ?? el.dataset?.turboMethod ?? "")
  )
    return "commit";
  if (
    (isNative(el) && el.type !== "button") ||
    is(el, "[role=tab],[role=option],summary,label,[aria-haspopup]:not([aria-haspopup=false])")
  )
    return "plain";
  if (el.localName === "a" && leadsTo(el)) {
    // Most links only lead to the page where the thing is done.
    const direct =
      name.split(" ").length <= 4 &&
      (destroys(name) ||
        (pays(name) && /now|\d/i.test(name)) ||
        ((pays(name) || sends(name)) && /[?\d]/.test(`${el.pathname ?? ""}${el.search ?? ""}`)));
    return (grave && direct) || (direct && sends(name)) ? "commit" : "plain";
  }
  if (grave) return "commit";
  if (isSignIn(scope, name) && (signsIn(name) || scope.fields.some(({ el: field }) => touched.has(field))))
    return "free";
  if (searches(name) && isSearch(scope, name)) return "free";
  if (names.some(sends)) return scope.fields.length && isSearch(scope, name) ? "free" : "commit";
  // Among the fields of a filter, "Save" leads to where the filter is saved.
  if (scope.form && /^get$/i.test(attr(scope.form, "method"))) return "plain";
  const filled = scope.fields.some(
    (control) => !isSearchField(control) && (touched.has(control.el) || /^\W*save/i.test(name)),
  );
  if (filled && names.some(saves)) return "commit";
  return names.some(mayAct) || (consents(name) && nearest(el, (each) => is(each, DIALOGS))) ? "acts" : "plain";
}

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

/**
 * @param {Reply.Stakes} stakes @param {Scope} scope @param {string} name
 * @param {{submitter?: El | null, about?: string}} [details] @returns {Reply.Intent}
 */
function intentOf(stakes, scope, name, { submitter, about = "" } = {}) {
  const { form, fields } = scope;
  const action = form && URL.parse(submitter?.getAttribute("formaction") ?? attr(form, "action"), document.baseURI);
  const here = /^https?:/.test(location.href) ? location.href : document.baseURI;
  const changed = allFields().filter(
    (control) => touched.has(control.el) && !isSearchField(control) && !isSecret(control.el),
  );
  return {
    stakes,
    name,
    about,
    url: action?.host && action.host !== URL.parse(here)?.host ? action.href : here,
    fields: valuesOf(scope),
    files: filesOf(scope),
    unseen: JSON.stringify([action?.href, hiddenValues(form)]),
    typed: changed.flatMap((control) =>
      TOGGLES.has(control.kind) ? [control.el.name ?? ""] : [valueOf(control), control.el.value ?? ""],
    ),
    labels: fields
      .filter((control) => !TOGGLES.has(control.kind) && control.kind !== "file" && (form || touched.has(control.el)))
      .map((control) => control.name),
    submits: submitter !== undefined,
    objections: submitter === undefined ? [] : objections(form, submitter),
  };
}

/** @param {El} hit @param {Control} control @returns {Reply.Intent} */
export function intentOfClick(hit, control) {
  const inner = nearest(hit, "a[href],button,input,label,summary,[role=button]", 6);
  /** @type {El} */
  const el = (inner?.localName === "label" ? inner.control : inner) ?? hit;
  const own = seen.byElement.get(el) ?? control;
  const inert =
    own.kind === "words" &&
    (own.name.length > 30 ||
      (getComputedStyle(hit).cursor !== "pointer" && !nearest(hit, (each) => listeners.has(each), 2)));
  const names =
    inert || (isField(own) && !submits(el))
      ? [""]
      : [own.name, ...own.aliases].filter(Boolean).map((text) => (/\s/.test(text) ? text : spaced(text)));
  const scope = scopeOf(el);
  let stakes = stakesOfClick(el, scope, names.length ? names : [""]);
  if (stakes === "commit" && (asksFirst(el) || (submits(el) && asksFirst(must(scope.form))))) stakes = "asks";
  if (stakes === "plain" && TOGGLES.has(own.kind)) {
    touched.add(own.el);
    const intent = intentOfChange(own);
    const [label, value] =
      own.kind === "radio" ? [questionOf(own), own.name] : [own.name, isChecked(own.el) ? "no" : "yes"];
    return { ...intent, fields: [...intent.fields.filter(([name]) => name !== label), [label, value]], labels: [] };
  }
  const row = nearest(el, "tr,li,article,[role=row],[role=listitem]", 4);
  const about =
    row && stakes !== "plain"
      ? tidy(
          piecesOf(row)
            .filter((piece) => piece.control?.kind !== "button" && piece.control !== own)
            .map((piece) => piece.text)
            .join(" "),
        )
      : "";
  return intentOf(stakes, scope, own.name, { submitter: submits(el) && el.form ? el : undefined, about });
}

/** @param {Control} control @returns {Reply.Intent} */
export function intentOfChange(control) {
  const scope = scopeOf(control.el);
  const buttons = seen.controls.filter((each) => PRESSED.has(each.kind) && scope.outer && holds(scope.outer, each.el));
  const sender = buttons.find(
    (each) => submits(each.el) || sends(each.name) || saves(each.name) || pays(each.name) || signsIn(each.name),
  );
  const free =
    isSearchField(control) ||
    onlyShows(control.name) ||
    (scope.form && isSearch(scope, sender?.name ?? "")) ||
    isSignIn(scope, sender?.name ?? "");
  return { ...intentOf(free ? "free" : "plain", scope, control.name), editing: Boolean(sender), labels: [] };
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
  const [enter, space, chord] = [
    /(^|\+)(Numpad)?Enter$/.test(key),
    /(^|\+)(Space| )$/.test(key),
    /(Control|Meta|Alt)\w*\+/.test(key),
  ];
  /** @param {Reply.Intent} intent */
  const answer = (intent) => ({ intent, changes, origin, password: passwords.has(el) });
  if (!isField(control) && el !== document.body && (enter || space)) return answer(intentOfClick(el, control));
  const accessKey =
    chord &&
    key.includes("Alt") &&
    queryAll(document, "[accesskey]").find((each) => each.accessKey?.toLowerCase() === last(key).toLowerCase());
  if (accessKey)
    return answer(intentOfClick(accessKey, newControl(accessKey, "button", { name: unseenTextOf(accessKey) })));
  const scope = scopeOf(el);
  if (!isField(control)) return answer(intentOf("plain", scope, ""));
  touched.add(el);
  const picking = el.ariaExpanded === "true" && el.hasAttribute("aria-activedescendant") && !scope.form;
  if (!enter || picking) return answer(intentOfChange(control));
  const inScope = seen.controls.filter(
    (each) => PRESSED.has(each.kind) && scope.outer && (holds(scope.outer, each.el) || each.el.form === scope.outer),
  );
  const submitter =
    scope.form &&
    [...queryAll(document, "button,input"), ...queryAll(scope.form, "button,input")].find(
      (each) => each.form === scope.form && submits(each),
    );
  const sender =
    seen.byElement.get(submitter) ??
    inScope.find(
      (each) =>
        each.kind !== "link" &&
        (submits(each.el) || [isGrave, sends, saves, signsIn, searches].some((test) => test(each.name))),
    );
  const name = sender?.name ?? (submitter ? submitter.value || unseenTextOf(submitter) : "");
  const multiline = control.kind === "textarea" || control.kind === "editor";
  if (scope.form && !multiline)
    return answer(intentOf(stakesOfSubmit(scope, name), scope, name, { submitter: submitter ?? null }));
  if (isSearchField(control)) return answer(intentOf("free", scope, name));
  // In a box for a message, Enter may start a line or send it; with no form, that is the usual way to send.
  const maySend = multiline ? chord || (!scope.form && !key.includes("Shift") && sends(name)) : Boolean(sender);
  return answer(
    intentOf(maySend ? stakesOfSubmit(scope, name) : isSignIn(scope, name) ? "free" : "plain", scope, name),
  );
}
