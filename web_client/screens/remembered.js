// One item of memory, as the memory and plans screens both show and edit it.

import { api, path } from "../app/api.js";
import { button, fill, h, iconButton, toast } from "../app/dom.js";
import { day, dotted, shorten } from "../app/format.js";
import { threadLink } from "../app/place.js";
import { confirmDelete, field, form, group, help, loading, nothing, row, sheet, toggle } from "./kit.js";

/**
 * @typedef {object} Remembered
 * @property {number} id
 * @property {string} kind
 * @property {string} text
 * @property {string} name
 * @property {"user" | "gofer" | "outside"} origin
 * @property {string} source
 * @property {string | null} site
 * @property {string | null} thread
 * @property {number} seq
 * @property {string} at
 * @property {boolean} past
 * @property {boolean} core
 * @property {boolean} sealed
 * @property {boolean} thread_sealed
 * @property {string | null} due
 * @property {string | null} repeats How it repeats, in words.
 * @property {{moves: {step: {do: string}}[]} | null} data
 * @property {Record<string, string>} fields
 * @property {Record<string, string[]>} options What some of those fields can be set to.
 * @property {Record<string, string[]>} untouched The fields that a routine leaves alone, with their options.
 */

/** @param {Remembered} item */
export function provenance({ origin, source, site, at }) {
  const who = { user: "From you", gofer: "Noted by Gofer", outside: `Claimed by ${source || "a page or mail"}` }[
    origin
  ];
  return dotted(who, site && !who.includes(site) && site, day(at));
}

/** @param {string} [value] */
export const textBox = (value = "") =>
  h("textarea", { className: "input", rows: 3, required: true, dir: "auto", value });

/** @param {Remembered} item */
export const sourceRow = ({ thread, seq }) =>
  thread ? row({ icon: "search", title: "Where it came from", to: threadLink(thread, "record", seq) }) : null;

/** @param {Remembered} item */
export const sealRow = ({ id, sealed, thread_sealed }) =>
  thread_sealed
    ? row({ icon: "lock", title: "Sealed with its thread" })
    : toggle("Sealed", "Never used in another thread", sealed, (on) =>
        api("PATCH", path`/memory/${id}`, { sealed: on }),
      );

/** @param {Remembered} item */
const titleOf = ({ kind, name, text }) => shorten(kind === "routine" ? name : text, 120);

/** @param {Remembered} item */
export const restore = ({ id }) => api("POST", path`/memory/forgotten/${id}/restore`);

/** @param {Remembered} item @param {() => void} done @param {() => unknown} restored */
export function forgetRow(item, done, restored) {
  const [title, question] = item.due ? ["Cancel it", "Cancel this?"] : ["Forget", "Forget this?"];
  const fate = { task: "will not be run", reminder: "will not come up" }[item.kind] ?? "is no longer used";
  const consequence = `“${titleOf(item)}” ${fate}. For 30 days you can bring it back, under Recently removed.`;
  const undo = async () => {
    await restore(item);
    toast("It is back.");
    await restored();
  };
  const forget = async () => {
    if (!(await confirmDelete(question, consequence, title, path`/memory/${item.id}`))) return;
    done();
    toast("Removed.", button("", undo, "Undo"));
  };
  return row({ icon: "trash", title, red: true, to: forget });
}

/** Nothing, unless an earlier Gofer stored a card's security code. @param {() => unknown} removed */
export async function cardCodesOffer(removed) {
  const url = path`/memory/card-codes`;
  const { items } = await api("GET", url);
  const where = items === 1 ? "A routine or lesson holds" : `${items} routines or lessons hold`;
  const consequence = "The codes are erased from memory. The routines and lessons stay, and threads keep their text.";
  const remove = async () => (await confirmDelete("Remove the codes?", consequence, "Remove", url)) && removed();
  const detail = `${where} one from an earlier version. No model is shown it.`;
  return items > 0 && group("", [row({ icon: "alert", title: "Remove card security codes", detail, to: remove })]);
}

/** @param {() => unknown} closed */
export function removedRow(closed) {
  /** A row keeps its place, so that a second tap cannot land on the next. @param {Remembered} item */
  const removed = (item) => {
    /** @param {string} detail */
    const settle = (detail) => {
      element.style.minHeight = `${element.offsetHeight}px`;
      fill(element, ...row({ title: titleOf(item), detail }).children);
    };
    const erase = async () => {
      const url = path`/memory/forgotten/${item.id}`;
      if (await confirmDelete("Erase this now?", "That cannot be undone.", "Erase", url)) settle("Erased");
    };
    const element = row({ title: titleOf(item), detail: item.kind === "entry" ? item.name : provenance(item) });
    element.append(
      button("button", () => restore(item).then(() => settle("Back again")), "Bring back"),
      iconButton("trash", `Erase ${titleOf(item)}`, erase),
    );
    return element;
  };
  const list = async () => {
    /** @type {Remembered[]} */
    const items = await api("GET", path`/memory/forgotten`);
    return [group("", items.map(removed)) || nothing("Nothing was removed in the last 30 days.")];
  };
  const show = () => sheet("Recently removed", () => [loading(list)]).then(closed);
  return row({ icon: "trash", title: "Recently removed", detail: "Kept for 30 days", to: show });
}

/**
 * What a `datetime-local` field shows for an instant.
 * @param {string} at
 */
export function localTime(at) {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {string | null} now */
function repeatList(now) {
  const ways = { hourly: "Every hour", daily: "Every day", weekdays: "Monday to Friday", weekly: "Every week", monthly: "Every month", yearly: "Every year" };
  const options = { "": now ? `As now (${now})` : "Never", ...(now && { once: "Never" }), ...ways };
  return h("select", "input", ...Object.entries(options).map(([value, words]) => h("option", { value }, words)));
}

/** @param {Remembered} item @param {string} title @param {() => unknown} changed */
export function edit(item, title, changed) {
  /** @param {object} changes */
  const change = (changes) => api("PATCH", path`/memory/${item.id}`, changes);
  const text = textBox(item.text);
  const was = item.due && localTime(item.due);
  const due = was ? h("input", { className: "input", type: "datetime-local", required: true, value: was }) : null;
  const repeat = due && item.kind !== "goal" ? repeatList(item.repeats) : null;
  const save = async () => {
    const moved = due && due.value !== was ? new Date(due.value) : undefined;
    const isOnce = repeat && (repeat.value === "once" || !(repeat.value || item.repeats));
    if (isOnce && moved && moved.getTime() < Date.now() - 60_000) throw new Error("That time has passed. Choose a later one.");
    await change({ text: text.value.trim(), due: moved?.toISOString(), repeat: repeat?.value || undefined });
  };
  const isFact = ["fact", "decision", "trait"].includes(item.kind);
  return sheet(title, (done) => [
    help(provenance(item)),
    form("Save", () => save().then(done), field("Text", text), due && field("When", due), repeat && field("Repeat", repeat)),
    group("", [
      sourceRow(item),
      item.kind === "trait" && toggle("Always in mind", "Known in every errand", item.core, (core) => change({ core })),
      isFact && toggle("No longer true", "Kept, marked as past", item.past, (past) => change({ past })),
      sealRow(item),
      forgetRow(item, done, changed),
    ]),
  ]).then(changed);
}
