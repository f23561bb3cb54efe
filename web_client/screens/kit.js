// The parts that the lazily loaded screens are made of.

import { api } from "../app/api.js";
import { button, fill, h, iconButton, sentence, toast, withCode } from "../app/dom.js";
import { icon } from "../app/icons.js";
import { goBack } from "../app/place.js";

/** @typedef {import("../app/dom.js").Child} Child @typedef {import("../app/icons.js").IconName} IconName */

/** @param {Child} title @param {string} parent @param {Child[]} tools */
export const bar = (title, parent, ...tools) =>
  h(
    "header",
    "bar",
    iconButton("back", "Back", () => goBack(parent)),
    title instanceof Node ? title : h("div", "titles", h("h1", { tabIndex: -1 }, title)),
    ...tools,
  );

/** @param {HTMLElement} header @param {Child[]} children */
export const screen = (header, ...children) =>
  h("div", "screen", header, h("div", { className: "scroller", tabIndex: 0 }, h("div", "content", ...children)));

/**
 * A part of a screen that is drawn from the server's data. Of several loads under way, the latest wins.
 * @param {(reload: () => Promise<void>) => Promise<Child[]>} draw
 */
export function loading(draw) {
  const element = h("div", "sections");
  let latest = 0;
  const reload = async () => {
    const mine = ++latest;
    const children = await draw(reload).catch((error) => [problem(error), button("button", reload, "Try again")]);
    if (mine === latest) fill(element, ...children);
  };
  reload();
  return Object.assign(element, { reload });
}

/** @param {unknown} error */
export const problem = (error) => h("p", { className: "warning bad", role: "alert" }, icon("alert"), h("span", {}, ...withCode(sentence(error))));

/** @param {string} text */
export const nothing = (text) => h("p", "empty-note", text);

/** @param {Child[]} text */
export const help = (...text) => h("p", "muted small", ...text);

/** @param {string} title @param {Child[]} children */
export const folded = (title, ...children) => h("details", "fold", h("summary", {}, h("span", {}, title), icon("next")), ...children);

/**
 * Nothing, if there are no rows.
 * @param {string} title
 * @param {Child[]} rows
 * @param {string} [note]
 */
export const group = (title, rows, note) =>
  rows.some(Boolean) &&
  h("section", "group", title ? h("h2", {}, title) : null, h("div", "rows", ...rows), note ? help(note) : null);

/**
 * A line of a list. With `to`, an address or an action, the whole row can be tapped; else `end` may hold a control.
 * @param {{icon?: IconName, title: Child, detail?: Child, to?: string | (() => unknown), end?: Child,
 *   red?: boolean}} parts
 */
export function row({ icon: name, title, detail, to, end, red }) {
  const className = red ? "row red" : "row";
  const element = !to
    ? h("div", className)
    : typeof to === "string"
      ? h("a", { className, href: to })
      : button(className, to);
  const words = h("span", {}, h("span", { dir: "auto" }, title), detail ? h("small", { dir: "auto" }, detail) : null);
  return fill(element, name && icon(name), words, end ?? (typeof to === "string" && icon("next")));
}

/**
 * A row that switches something at once, and back if the server refuses.
 * @param {string} title
 * @param {string} detail
 * @param {boolean} checked
 * @param {(on: boolean) => Promise<unknown>} change
 */
export function toggle(title, detail, checked, change) {
  const box = h("input", { type: "checkbox", checked });
  box.onchange = () =>
    change(box.checked).catch((error) => {
      box.checked = !box.checked;
      toast(error);
    });
  return h("label", "row check", box, h("span", {}, title, detail ? h("small", {}, detail) : null));
}

/**
 * For names, addresses and keys, which a phone must not "correct".
 * @param {Partial<HTMLInputElement>} [props]
 */
export function input(props = {}) {
  const element = h("input", { className: "input", autocapitalize: "none", autocomplete: "off", spellcheck: false });
  element.setAttribute("autocorrect", "off");
  Object.assign(element, props);
  return element;
}

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export const field = (label, control, hint) =>
  h("label", "field", h("b", {}, label), control, hint ? h("small", {}, hint) : null);

/** @param {string} label @param {(words: string) => void} changed */
export function searchBox(label, changed) {
  const box = input({ type: "search", placeholder: label, enterKeyHint: "search" });
  box.setAttribute("aria-label", label);
  let timer = 0;
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => changed(box.value.trim()), 150);
  };
  return box;
}

/**
 * A form that shows why it was refused and keeps what was typed.
 * @param {string} verb
 * @param {() => Promise<unknown>} submit
 * @param {Child[]} fields
 */
export function form(verb, submit, ...fields) {
  const send = h("button", "button primary", verb);
  const element = h("form", "form", ...fields, send);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (send.classList.contains("busy")) return;
    element.querySelector("[role=alert]")?.remove();
    fill(send, "One moment…").classList.add("busy");
    try {
      await submit();
    } catch (error) {
      send.before(problem(error));
      send.scrollIntoView({ block: "nearest" });
    }
    fill(send, verb).classList.remove("busy");
  };
  return element;
}

/**
 * A dialog over the screen. Resolves to whether `done` closed it. Going back closes it too.
 * @param {string} className @param {string} label @param {(done: () => void, close: HTMLElement) => Child[]} content
 * @returns {Promise<boolean>}
 */
export async function modal(className, label, content) {
  const dialog = h("dialog", { className, "aria-label": label });
  const close = () => dialog.close();
  fill(dialog, ...content(() => dialog.close("done"), iconButton("close", "Close", close)));
  dialog.addEventListener("click", ({ target, offsetY }) => target === dialog && offsetY < 0 && close());
  addEventListener("hashchange", close);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  removeEventListener("hashchange", close);
  document.body.append(...dialog.querySelectorAll("#toast"));
  dialog.remove();
  return dialog.returnValue === "done";
}

/** @param {string} title @param {(done: () => void) => Child[]} content */
export const sheet = (title, content) =>
  modal("sheet", title, (done, close) => [h("header", {}, h("h2", {}, title), close), ...content(done)]);

/**
 * A sheet with one form.
 * @param {string} title
 * @param {string} verb
 * @param {() => Promise<unknown>} submit
 * @param {Child[]} fields
 */
export const ask = (title, verb, submit, ...fields) =>
  sheet(title, (done) => [form(verb, () => submit().then(done), ...fields)]);

/**
 * Ask first, then DELETE. Resolves to whether it was done.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {string} url
 * @param {string} [warning]
 */
export function confirmDelete(title, consequence, verb, url, warning) {
  return sheet(title, (done) => {
    const words = [warning && h("p", "warning", icon("alert"), warning), h("p", "muted", consequence)];
    const element = form(verb, () => api("DELETE", url).then(done), ...words);
    element.querySelector("button")?.classList.add("danger");
    return [element];
  });
}

/** @param {string} title @param {string} detail @param {string} url */
export function downloadRow(title, detail, url) {
  const link = row({ icon: "save", title, detail, to: url, end: false });
  link.setAttribute("download", "");
  return link;
}
