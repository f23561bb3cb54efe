// The list of threads: a screen on a phone, a sidebar on a tablet.

import { api, path } from "../app/api.js";
import { h, iconButton } from "../app/dom.js";
import { clock, day, dotted, money, shorten } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { saved, savedUnder } from "../app/saved.js";
import * as outbox from "../thread/outbox.js";
import { bar, loading, nothing, row, screen, searchBox } from "./kit.js";

const REFRESH_MS = 10_000;
const OUTCOMES = { done: "", stopped: "Stopped", stuck: "Stuck", failed: "Failed", interrupted: "Interrupted" };
const RESULTS = { filed: "Filed", changed: "Changed", not_confirmed: "Not confirmed", maybe_saved: "May have been saved", nothing: "" };

/** @typedef {ThreadSummary & {passage?: string, news?: boolean, outcome?: keyof typeof OUTCOMES | null, result?: Result | null, verdict?: Verdict | null}} Listed */

/** The search and the place in the list, for when the user comes back to it. */
let left = { depth: -1, words: "", top: 0, to: "" };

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
  // A step back finds the entry of the history as it was left. A new visit has no mark.
  const { listed, depth } = history.state ?? {};
  // A thread's own button for the list is a step forward, and on a Home Screen the only way back.
  const isReturn = listed ? depth === left.depth : depth === left.depth + 2 && left.to.startsWith("#/t/");
  const place = (left = isReturn ? { ...left, depth } : { depth, words: "", top: 0, to: "" });
  signal.addEventListener("abort", () => (place.to = location.hash));
  history.replaceState({ ...history.state, listed: true }, "");
  const list = threadList(signal, place.words);
  const box = searchBox("Search threads", (words) => list.search((place.words = words)));
  box.value = place.words;
  const element = withDock(screen(bar("Threads", "#/"), box, list));
  const scroller = /** @type {HTMLElement} */ (element.querySelector(".scroller"));
  const drawn = new MutationObserver(() => {
    drawn.disconnect();
    scroller.scrollTop = place.top;
    scroller.onscroll = scroller.onclick = () => void (signal.aborted || (place.top = scroller.scrollTop));
  });
  drawn.observe(list, { childList: true });
  return element;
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
function threadList(signal, words = "") {
  const list = loading(async () => {
    /** @type {Listed[]} */
    const threads = await api("GET", words ? path`/search?q=${words}` : path`/threads`);
    const drafts = words ? [] : draftRows(threads);
    if (!threads.length && !drafts.length) return [nothing(words ? "No thread has these words." : "Your errands will be listed here.")];
    /** @type {Map<string, HTMLElement[]>} */
    const sections = new Map([["Waiting for you", []], ["Not sent yet", drafts]]);
    for (const thread of threads) {
      const heading = thread.waiting || thread.reminder || isHeldBack(thread.id) ? "Waiting for you" : day(thread.updated_at);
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

/** @param {string} thread */
const isHeldBack = (thread) => outbox.messages(thread).some(outbox.obstacle);

/** Threads that so far exist only on this phone. @param {Listed[]} known */
function draftRows(known) {
  const local = new Set([...outbox.all().map(({ thread }) => thread), ...savedUnder("draft ")]);
  for (const { id } of known) local.delete(id);
  return [...local].flatMap((id) => {
    const title = shorten(outbox.messages(id)[0]?.text ?? saved(`draft ${id}`, ""), 80);
    return title ? [row({ title, detail: "Draft", to: threadLink(id), end: false })] : [];
  });
}

/** @param {Listed} thread */
function threadRow({ id, title, sealed, usd, updated_at, open, waiting, reminder, news, passage, outcome, result, verdict }) {
  const badge = waiting ? "Needs you" : news ? "News" : reminder ? "Reminder" : isHeldBack(id) && "Not sent";
  const ending = !open && outcome && (dotted(OUTCOMES[outcome], verdict || (result && RESULTS[result])) || "Done");
  const amiss = ending && (!["done", "stopped"].includes(outcome) || result === "not_confirmed" || result === "maybe_saved");
  const state = badge ? h("b", "badge", badge) : open ? h("i", "pulse") : amiss ? icon("alert") : sealed && icon("lock");
  const detail =
    passage ||
    reminder ||
    dotted(ending, open && !waiting ? "Working" : clock(updated_at), usd && money(usd), sealed && "Sealed");
  const element = row({ title: title || "Untitled", detail, to: threadLink(id), end: state || false });
  if (location.hash.split("/")[2] === id) element.setAttribute("aria-current", "page");
  return element;
}
