// The list of threads: a screen on a phone, a sidebar on a tablet.

import { api, path } from "../app/api.js";
import { h, iconButton } from "../app/dom.js";
import { clock, day, dotted, money } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { bar, loading, nothing, row, screen, searchBox } from "./kit.js";

const REFRESH_MS = 10_000;

/** @type {[import("../app/icons.js").IconName, string, string][]} */
const TABS = [
  ["memory", "Memory", "#/memory"],
  ["clock", "Plans", "#/plans"],
  ["check", "Filed", "#/cases"],
  ["file", "Files", "#/documents"],
  ["settings", "Settings", "#/settings"],
];

/** @param {Visit} visit */
export function open({ signal }) {
  const list = threadList(signal);
  return withDock(screen(bar("Threads", "#/"), searchBox("Search threads", list.search), list));
}

/** @param {AbortSignal} signal */
export function sidebar(signal) {
  const list = threadList(signal);
  const box = searchBox("Search threads", list.search);
  box.hidden = true;
  const search = iconButton("search", "Search", () => {
    box.hidden = !box.hidden;
    box.focus();
    list.search((box.value = ""));
  });
  addEventListener("hashchange", list.reload, { signal });
  return withDock(screen(h("div", "bar", h("div", "titles", h("h2", {}, "Threads")), search), box, list));
}

/** @param {HTMLElement} element */
function withDock(element) {
  const tabs = TABS.map(([name, label, href]) => h("a", { href }, icon(name), label));
  const start = h("a", { className: "button primary", href: "#/new" }, icon("write"), "New thread");
  element.classList.add("threads");
  element.append(h("div", "dock", start, h("div", "tabs", ...tabs)));
  return element;
}

/** @param {AbortSignal} signal */
function threadList(signal) {
  let words = "";
  const list = loading(async () => {
    /** @type {(ThreadSummary & {passage?: string})[]} */
    const threads = await api("GET", words ? path`/search?q=${words}` : path`/threads`);
    if (!threads.length) return [nothing(words ? "No thread has these words." : "Your errands will be listed here.")];
    /** @type {Map<string, HTMLElement[]>} */
    const sections = new Map([["Waiting for you", []]]);
    for (const thread of threads) {
      const heading = thread.waiting || thread.reminder ? "Waiting for you" : day(thread.updated_at);
      if (!sections.has(heading)) sections.set(heading, []);
      sections.get(heading)?.push(threadRow(thread));
    }
    return [...sections].map(
      ([heading, rows]) => rows.length > 0 && h("section", "group", h("h2", {}, heading), ...rows),
    );
  });
  const timer = setInterval(() => document.hidden || words || !list.offsetParent || list.reload(), REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  addEventListener("threads", list.reload, { signal });
  /** @param {string} wanted */
  const search = (wanted) => {
    words = wanted;
    list.reload();
  };
  return Object.assign(list, { search });
}

/** @param {ThreadSummary & {passage?: string}} thread */
function threadRow({ id, title, sealed, usd, updated_at, open, waiting, reminder, passage }) {
  const badge = waiting ? "Needs you" : reminder && "Reminder";
  const state = badge ? h("b", "badge", badge) : open ? h("i", "pulse") : sealed && icon("lock");
  const detail =
    passage ||
    reminder ||
    dotted(open && !waiting ? "Working" : clock(updated_at), usd && money(usd), sealed && "Sealed");
  const element = row({ title: title || "Untitled", detail, to: threadLink(id), end: state || false });
  if (location.hash.split("/")[2] === id) element.setAttribute("aria-current", "page");
  return element;
}
