// Building elements. Text only ever enters the page as text nodes and attribute values.

import { forPhone } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * A string for `props` is the class name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | (Partial<HTMLElementTagNameMap[Tag]> & {[aria: `aria-${string}`]: string})} [props]
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof props === "string" ? props && { className: props } : props)) {
    if (name === "role" || name.startsWith("aria-")) element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  return fill(element, ...children);
}

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node).filter(Boolean));
  return element;
}

/**
 * A button that ignores taps while `act` runs, and shows its failure.
 * @param {string} className @param {() => unknown} act @param {Child[]} children
 */
export function button(className, act, ...children) {
  const element = h("button", { type: "button", className }, ...children);
  element.onclick = async () => {
    if (element.classList.contains("busy")) return;
    element.classList.add("busy");
    try {
      await act();
    } catch (error) {
      toast(error);
    } finally {
      element.classList.remove("busy");
    }
  };
  return element;
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {string | (() => unknown)} to An address or an action.
 */
export function iconButton(name, label, to) {
  const element = typeof to === "string" ? h("a", { className: "round", href: to }) : button("round", to);
  element.setAttribute("aria-label", label);
  element.title = label;
  return fill(element, icon(name));
}

/** @type {Record<string, Promise<unknown>>} */
const sheets = {};

/** @param {string} name */
const sheet = (name) =>
  (sheets[name] ??= new Promise((onload, reject) => {
    const onerror = () => reject(delete sheets[name]);
    document.head.append(h("link", { rel: "stylesheet", href: `/styles/${name}.css`, onload, onerror }));
  }));

/**
 * A module that is loaded on demand, once its styles are in as well. Screens reuse the looks of a thread's history.
 * @template Module @param {Promise<Module>} loading
 */
export async function styled(loading, styles = ["history", "screens"]) {
  try {
    return (await Promise.all([loading, ...styles.map(sheet)]))[0];
  } catch {
    throw new Error("That screen could not be loaded. Reload once Gofer can be reached.");
  }
}

let toastTimer = 0;

/** @param {unknown} message A sentence or an error. @param {HTMLElement} [action] */
export function toast(message, action) {
  const holder = byId("toast");
  const text = sentence(message);
  // All outside an open sheet is dimmed or covered.
  const top = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (holder.parentElement !== top) top.append(holder);
  fill(holder, h("p", {}, text, action));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), (action ? 8000 : 2500) + text.length * 45);
}

/** @param {unknown} error */
export const sentence = (error) => forPhone(error instanceof Error ? error.message : String(error));

/** The server's sentences put a command between backticks. @param {string} text */
export const withCode = (text) => text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
