// What kind of control an element is, and what it holds.

import { builtValue } from "./built.js";
import { asTag, attr, boxOf, idAndClass, is, isNative, isTag, nearest } from "./dom.js";
import { joined, textOf } from "./seen.js";
import { positionOf } from "./switches.js";
import { hasWords, keyOf, tidy } from "./text.js";
import { drawn } from "./visibility.js";

/** @type {Record<string, Kind>} */
const ROLE_KINDS = {
  button: "button",
  link: "link",
  checkbox: "checkbox",
  switch: "checkbox",
  menuitemcheckbox: "checkbox",
  radio: "radio",
  menuitemradio: "radio",
  combobox: "combobox",
  slider: "slider",
  spinbutton: "slider",
  tab: "item",
  menuitem: "item",
  option: "item",
  treeitem: "item",
};
/** @type {Record<string, Kind | null>} */
const INPUT_KINDS = {
  submit: "button",
  button: "button",
  reset: "button",
  image: "button",
  range: "slider",
  hidden: null,
};
/** @type {Set<string | undefined>} */
export const PRESSED = new Set(["link", "button", "item"]);
/** @type {Set<string | undefined>} */
export const TOGGLES = new Set(["checkbox", "radio"]);
const NOT_FILLED = new Set([...PRESSED, "shape", "words", "frame"]);

/** @param {El} el @param {Kind} kind @param {Partial<Control>} [details] @returns {Control} */
export const newControl = (el, kind, details) => ({ el, kind, name: "", aliases: [], zone: 0, id: 0, ...details });

/** @param {Control} control */
export const isField = (control) => !NOT_FILLED.has(control.kind);

/** @param {Control} control */
export const faceOf = (control) => control.face ?? control.el;

export const passwords = new WeakSet();
/** Fields that were given a secret. Like passwords, their values never leave the page. */
export const secrets = new WeakSet();

/** @param {El} el */
export const isSecret = (el) => passwords.has(el) || secrets.has(el);

/** @param {El} el @param {string} tag @param {string} role @returns {Kind | null} */
export function kindOf(el, tag, role) {
  if (isTag(el, "input")) {
    // Lists claim to want a new password, to keep the browser's own suggestions away.
    if (el.type === "password" || (/-password/.test(el.autocomplete) && role !== "combobox")) passwords.add(el);
    else if (getComputedStyle(el).webkitTextSecurity !== "none") secrets.add(el);
    if (el.type in INPUT_KINDS) return INPUT_KINDS[el.type];
    return role === "combobox" ? "combobox" : /** @type {Kind} */ (el.type);
  }
  if (tag === "select" || tag === "textarea") return tag;
  if (tag === "iframe" || tag === "frame") return "frame";
  if (el.isContentEditable && (el === document.body || !el.parentElement?.isContentEditable)) return "editor";
  // The older pattern puts the role on a wrapper of the real field.
  if (role === "combobox" && Array.prototype.some.call(el.querySelectorAll("input"), drawn)) return null;
  if (Object.hasOwn(ROLE_KINDS, role)) return ROLE_KINDS[role];
  if (el.ariaHasPopup === "listbox") return "combobox";
  if (tag === "button" || tag === "summary") return "button";
  if (tag === "a" && el.hasAttribute("href")) return "link";
  if (el.hasAttribute("tabindex") && /slider.*(handle|thumb)/i.test(idAndClass(el))) return "slider";
  return null;
}

/**
 * The widget that a script drew in place of a list which it then hid.
 * @param {El} select
 */
export function standInFor(select) {
  /** @param {El | null} el */
  const isWidget = (el) =>
    el &&
    !isNative(el) &&
    el.localName !== "label" &&
    drawn(el) &&
    !el.querySelector("select") &&
    (is(el, "[role=combobox],[aria-haspopup]") ||
      el.querySelector("[role=combobox],[aria-haspopup]") ||
      /select|dropdown|combo|chosen/i.test(idAndClass(el)));
  const parent = select.parentElement;
  const wrapped = parent?.childElementCount === 1 && !drawn(parent) && getComputedStyle(parent).overflow === "hidden";
  if (!wrapped && drawn(select)) return null;
  const hidden = wrapped ? parent : select;
  const beside = [hidden.nextElementSibling, hidden.previousElementSibling].find(isWidget);
  if (beside) return beside;
  const wrapper = nearest(select.parentElement, "[role=combobox],[role=listbox],[aria-haspopup]", 2);
  return wrapper && drawn(wrapper) ? wrapper : null;
}

/** @param {El} el */
export const isDisabled = (el) =>
  is(el, ":disabled") || el.ariaDisabled === "true" || el.classList.contains("disabled");

/** @param {El} el */
export const isChecked = (el) =>
  isTag(el, "input")
    ? el.checked
    : (el.ariaChecked ?? el.ariaPressed ?? (positionOf(el) === "on" && "true")) === "true";

/** @param {HTMLSelectElement | HTMLDataListElement} select */
const optionsOf = (select) => [...select.options].filter((option) => !option.hidden && tidy(option.label));

/** @param {Control} control @returns {string} */
export function valueOf(control) {
  const { el, kind } = control;
  if (kind === "select") return [...asTag(el, "select").selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (kind === "file") return [...(el.files ?? [])].map((file) => file.name).join(", ");
  const built = builtValue(control);
  if (built !== null) return built;
  if (kind === "editor") return (el.innerText ?? "").replace(/\n+/g, "\n").trim();
  if (isNative(el)) return el.value;
  if (kind === "slider") return el.ariaValueText ?? el.ariaValueNow ?? "";
  return tidy(textOf(el));
}

/** @param {Control} control @returns {[string, string][]} */
function limitsOf({ el, kind }) {
  if (!isNative(el))
    return Object.entries({ min: el.ariaValueMin ?? "", max: el.ariaValueMax ?? "" }).filter(([, value]) => value);
  const names = kind === "file" ? ["accept"] : ["minlength", "maxlength", "min", "max", "step", "pattern"];
  return names.filter((name) => attr(el, name)).map((name) => [name, attr(el, name)]);
}

/** @param {Control} control */
function statesOf(control) {
  const { el, kind } = control;
  const field = isField(control);
  /** @param {El} each */
  const chosen = (each) =>
    [each.ariaSelected, each.ariaPressed].includes("true") || /^(on|active|checked)$/.test(attr(each, "data-state"));
  const selected =
    !field && (chosen(el) || (kind === "item" && /(^|[\s_-])(selected|active|checked)\b/.test(attr(el, "class"))));
  const current = !field && !selected && !/^(false|)$/.test(el.ariaCurrent ?? "");
  /** @type {Record<string, unknown>} */
  const states = {
    checked: TOGGLES.has(kind) && isChecked(el),
    "neither yes nor no":
      kind === "checkbox" && ((isTag(el, "input") && el.indeterminate) || el.ariaChecked === "mixed"),
    [control.look ?? ""]: control.look,
    "struck out": control.pieces?.length && control.pieces.every((piece) => piece.struck),
    selected,
    current,
    highlighted: control.highlighted && !selected && !current,
    open: el.ariaExpanded === "true" && !field,
    closed: el.ariaExpanded === "false" && el.role === "treeitem",
    disabled: isDisabled(el),
    readonly: field && el.readOnly && kind !== "combobox",
    multiple: field && el.multiple,
    invalid: field && el.ariaInvalid === "true",
    filled: field && isSecret(el) && el.value,
    required: field && (el.required || el.ariaRequired === "true" || control.starred),
  };
  return Object.keys(states).filter((state) => states[state]);
}

/**
 * Where a thing is on the screenshot.
 * @param {El} el
 */
function placeOf(el) {
  /** @param {Reply.Point} point */
  const point = ({ x, y }) => `${Math.round(x)},${Math.round(y)}`;
  if (el instanceof SVGLineElement) {
    /** @param {SVGAnimatedLength} x @param {SVGAnimatedLength} y */
    const end = (x, y) =>
      point(new DOMPoint(x.baseVal.value, y.baseVal.value).matrixTransform(el.getScreenCTM() ?? undefined));
    return `from ${end(el.x1, el.y1)} to ${end(el.x2, el.y2)}`;
  }
  const { x, y, width, height } = boxOf(el);
  return `centre ${point({ x: x + width / 2, y: y + height / 2 })} size ${Math.round(width)}x${Math.round(height)}`;
}

/**
 * A control as plain data, for the snapshot. Nothing is cut short here: secrets are masked first, outside.
 * @param {Control} control
 */
export function describe(control) {
  const { el, kind, id, name, also, same, menu } = control;
  /** @type {Reply.Control} */
  const plain = { id, kind, name, also, same };
  // A card that can be clicked may show its old price beside the new.
  const struck = (control.pieces ?? []).filter((piece) => piece.struck);
  if (struck.length && struck.length < (control.pieces?.length ?? 0))
    plain.also = `struck out: ${tidy(joined(struck))}`;
  const key = keyOf(name);
  if (key !== name) plain.key = key;
  const states = kind === "frame" ? [] : statesOf(control);
  if (states.length) plain.states = states;
  if (menu) plain.menu = [...new Set(menu.map((item) => item.name))];
  if (!isField(control) && !hasWords(control.caption ?? "")) plain.mute = true;
  if (kind === "shape" || (control.placed && window === top)) plain.place = placeOf(el);
  if (!isField(control) || TOGGLES.has(kind)) return plain;
  if (!isSecret(el)) plain.value = valueOf(control);
  if (!plain.value && el.placeholder && !key.includes(keyOf(el.placeholder))) plain.hint = tidy(el.placeholder);
  plain.limits = limitsOf(control);
  const list = kind === "select" ? asTag(el, "select") : el.list;
  if (list) plain.options = optionsOf(list).map((option) => tidy(option.label));
  return plain;
}
