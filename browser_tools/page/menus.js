// Items of closed menus. Something out of sight counts as a menu only if a control in sight opens it.

import { listeners } from "./changes.js";
import { nameFromCode } from "./codes.js";
import { isDisabled, kindOf, newControl, PRESSED } from "./controls.js";
import { attr, DIALOGS, FIELDS, idAndClass, is, isNative, linked } from "./dom.js";
import { hoverHostOf } from "./hover.js";
import { remember } from "./ids.js";
import { REQUIRED_MARK } from "./labels.js";
import { unseenTextOf } from "./names.js";
import { joined, piecesOf, register, seen } from "./seen.js";
import { hasWords, tidy } from "./text.js";
import { must } from "./util.js";

const MENU_ITEMS = `a[href],button,[role^=menuitem],[role=option],[onclick],${FIELDS}`;
const MENU_LIKE = /menu|drop-?down|drdn|popup|popover|flyout|sub-?nav/i;

/** Controls in sight, by the ids that their attributes mention. */
function openersById() {
  /** @type {Map<string, Control>} */
  const openers = new Map();
  for (const control of seen.controls) {
    if (!PRESSED.has(control.kind)) continue;
    for (const { name, value } of control.el.attributes) {
      const points =
        /^(aria-(controls|owns)|popovertarget|commandfor|data-.*)$/.test(name) || (name === "href" && value[0] === "#");
      const id = points && value.replace(/^#/, "");
      if (id && !openers.has(id)) openers.set(id, control);
    }
  }
  return openers;
}

/** @param {El} menu @param {Map<string, Control>} openers */
function openerOf(menu, openers) {
  /** @param {El | null} el */
  const controlIn = (el) =>
    el &&
    (seen.byElement.get(el) ??
      [...el.querySelectorAll("*")]
        .slice(0, 8)
        .map((each) => seen.byElement.get(each))
        .findLast(Boolean));
  /** @param {Control | null | undefined} control */
  const pressed = (control) => (control && PRESSED.has(control.kind) ? control : null);
  if (menu.parentElement?.localName === "details") return controlIn(menu.parentElement.querySelector("summary"));
  if (is(menu, DIALOGS) || /modal|dialog/i.test(idAndClass(menu))) return null;
  const named = openers.get(attr(menu, "id")) ?? pressed(controlIn(linked(menu, "aria-labelledby")[0]));
  if (named) return named;
  const before = menu.previousElementSibling;
  const beside = pressed(controlIn(before));
  const listed = is(menu, "ul,ol,menu,nav,[role=menu]") || MENU_LIKE.test(idAndClass(menu));
  if (beside)
    return listed ||
      beside.el.ariaHasPopup ||
      beside.el.ariaExpanded ||
      MENU_LIKE.test(idAndClass(menu.parentElement ?? menu))
      ? beside
      : null;
  // A menu that opens on hover often hangs from bare text.
  const parent = menu.parentElement;
  const pieces =
    listed &&
    parent &&
    parent !== document.body &&
    !parent.querySelector(FIELDS) &&
    (parent.localName === "li" || MENU_LIKE.test(idAndClass(parent)) || MENU_LIKE.test(idAndClass(menu)))
      ? piecesOf(parent)
      : [];
  const caption = tidy(joined(pieces));
  if (!caption || caption.length > 40 || pieces[0].control) return null;
  const control = newControl(pieces[0].node.parentElement ?? must(parent), "item", {
    name: caption,
    aliases: [caption],
    zone: pieces[0].zone,
  });
  for (const piece of pieces) piece.labels = piece.control = control;
  pieces[0].becomes = control;
  return register(control);
}

/** @param {El} menu @param {Control} opener */
function itemsOf(menu, opener) {
  let elements = is(menu, MENU_ITEMS) ? [menu] : [...menu.querySelectorAll(MENU_ITEMS)];
  if (!elements.length)
    elements = [...menu.querySelectorAll("*")].filter((el) => listeners.has(el) && !el.firstElementChild);
  if (!elements.length) elements = [...menu.querySelectorAll("li")].filter((item) => !item.querySelector("li"));
  const items = [];
  for (const el of elements) {
    if (seen.byElement.has(el) || isDisabled(el) || el.querySelector(MENU_ITEMS)) continue;
    const kind = kindOf(el, el.localName, attr(el, "role")) ?? "item";
    const label = PRESSED.has(kind)
      ? isNative(el)
        ? el.value
        : unseenTextOf(el)
      : unseenTextOf(seen.labels.get(el)?.[0] ?? el);
    const name = tidy(
      label || attr(el, "aria-label") || attr(el, "title") || (el.querySelector("svg,i,img") ? nameFromCode(el) : ""),
    ).replace(REQUIRED_MARK, "");
    if (hasWords(name) && name.length <= 60)
      items.push(newControl(el, kind, { name, aliases: [name], opener, closedIn: menu }));
  }
  return items;
}

/** The controls in `part`, if it shows while the pointer is over its row. @param {El} part */
function shownOnHover(part) {
  const host = hoverHostOf(part);
  if (!host) return [];
  const name = tidy(joined(piecesOf(host))).slice(0, 200);
  const opener = newControl(host, "words", { name, words: piecesOf(host).find((piece) => !piece.control) });
  return itemsOf(part, remember(opener)).map((item) => ({ ...item, onHover: true }));
}

export function findMenus() {
  if (!seen.unseen.length) return;
  const openers = openersById();
  for (const menu of seen.unseen) {
    const filled = menu.firstElementChild || menu.parentElement?.localName === "details";
    const few = !is(menu, "ul,ol,menu,nav,[role=menu]") && !MENU_LIKE.test(idAndClass(menu));
    const opener = filled && !(few && hoverHostOf(menu)) ? openerOf(menu, openers) : null;
    if (!opener) seen.closed.push(...shownOnHover(menu));
    if (!opener || isDisabled(opener.el)) continue;
    const items = itemsOf(menu, opener);
    if (items.length) opener.menu = [...(opener.menu ?? []), ...items];
    seen.closed.push(...items);
  }
}
