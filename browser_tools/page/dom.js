// The tree as it is drawn, through shadow roots and slots.

/** @type {WeakMap<El, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Node} node @returns {node is Text} */
export const isText = (node) => node.nodeType === Node.TEXT_NODE;

/** @param {Node} node @returns {node is El} */
export const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/**
 * @template {keyof HTMLElementTagNameMap} Tag @param {Element | null | undefined} el @param {Tag} tag
 * @returns {el is HTMLElementTagNameMap[Tag]}
 */
export const isTag = (el, tag) => el?.localName === tag;

/**
 * For an element whose tag is known, where the types cannot tell.
 * @template {keyof HTMLElementTagNameMap} Tag @param {Element} el @param {Tag} _tag
 */
export const asTag = (el, _tag) => /** @type {HTMLElementTagNameMap[Tag]} */ (el);

/** @param {ParentNode} root @param {string} selector @returns {El[]} */
export const queryAll = (root, selector) => [...root.querySelectorAll(selector)];

/** @param {El} el */
export const rootOf = (el) => el.shadowRoot ?? closedRoots.get(el);

/** @param {Node & Partial<Slottable>} node @returns {El | null} */
export const parentOf = (node) =>
  node.assignedSlot ?? node.parentElement ?? /** @type {ShadowRoot | null} */ (node.parentNode)?.host ?? null;

// A form's fields shadow its properties: a field may well be named `id`, `action`, `children` or `matches`.
const { getAttribute, matches } = Element.prototype;

/** @param {El} el @param {string} name */
export const attr = (el, name) => getAttribute.call(el, name) ?? "";

/** @param {El} el @param {string} selector */
export const is = (el, selector) => matches.call(el, selector);

/** @param {El} el @returns {HTMLCollection} */
export const elementsIn = (el) => Reflect.get(Element.prototype, "children", el);

/** @param {El} el */
export const idAndClass = (el) => `${attr(el, "id")} ${attr(el, "class")}`;

/** @param {El} el */
export const boxOf = (el) => el.getBoundingClientRect();

/** @param {El} el @param {string} id @returns {El | null} */
export const byId = (el, id) =>
  /** @type {Partial<Root>} */ (el.getRootNode()).getElementById?.(id) ?? document.getElementById(id);

/**
 * The elements whose ids an attribute of `el` lists.
 * @param {El} el @param {string} name
 */
export const linked = (el, name) =>
  attr(el, name)
    .split(/\s+/)
    .map((id) => (id ? byId(el, id) : null))
    .filter((each) => each !== null);

export const FIELDS = "input:not([type=hidden]),select,textarea";
export const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";

/** @param {El} el @returns {Node[]} */
export function childrenOf(el) {
  const slotted = isTag(el, "slot") ? el.assignedNodes() : [];
  if (slotted.length) return slotted;
  const children = [];
  for (let child = (rootOf(el) ?? el).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * The nearest of `el` and its ancestors that fits a selector or a test.
 * @param {El | null} el @param {string | ((each: El) => unknown)} test @returns {El | null}
 */
export function nearest(el, test, levels = Infinity) {
  const fits = typeof test === "string" ? (/** @type {El} */ each) => is(each, test) : test;
  for (let each = el; each && levels-- >= 0; each = parentOf(each)) if (fits(each)) return each;
  return null;
}

/** @param {El} el */
export const isFloating = (el) => /absolute|fixed/.test(getComputedStyle(el).position);

/**
 * Whether `node` is `outer` or inside it.
 * @param {El} outer @param {Node | null} node
 */
export function holds(outer, node) {
  for (let each = node; each; each = parentOf(each)) if (each === outer) return true;
  return false;
}

/** @returns {El | null} */
export function focused() {
  let el = document.activeElement;
  for (let inner; el && (inner = rootOf(el)?.activeElement);) el = inner;
  return el;
}

/** @param {number} x @param {number} y @returns {El | null} */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el && (inner = rootOf(el)?.elementFromPoint(x, y)) && inner !== el && holds(el, inner);) el = inner;
  return el;
}

/** @param {El} el @param {string[]} types */
export const fire = (el, ...types) =>
  types.forEach((type) => el.dispatchEvent(new Event(type, { bubbles: true, composed: true })));

/** @param {El} el @returns {el is NativeField} */
export const isNative = (el) => el.localName === "input" || el.localName === "textarea" || el.localName === "select";

/** @param {El} el @param {string} type @param {string} key */
export function keyEvent(el, type, key) {
  el.dispatchEvent(new KeyboardEvent(type, { key, bubbles: true, cancelable: true, composed: true }));
}

/** @param {El} el */
export function selectAll(el) {
  el.focus?.();
  if (el.select) el.select();
  else getSelection()?.selectAllChildren(el);
}

/**
 * A dialog by its role, or a short layer that lies over the whole page.
 * @param {El} el
 */
export function isDialog(el) {
  if (is(el, DIALOGS) || el.classList.contains("modal")) return true;
  if (getComputedStyle(el).position !== "fixed") return false;
  const { width, height } = boxOf(el);
  const own = el.innerText?.length ?? Infinity;
  return width > innerWidth * 0.9 && height > innerHeight * 0.9 && own < 1500 && document.body.innerText.length > own + 50;
}
