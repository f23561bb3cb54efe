// What a browser draws outside its picture of the page, as the app's own: lists, dates, files, dialogs and the address.

import { api, path, upload } from "../app/api.js";
import { button, fill, h, iconButton, toast } from "../app/dom.js";
import { size } from "../app/format.js";
import { icon } from "../app/icons.js";
import { field, form, group, input, nothing, row, searchBox, sheet } from "./kit.js";

/** @typedef {(input: object) => Promise<unknown>} Send @typedef {import("./watch.js").Choice} Choice */
/** @typedef {import("./watch.js").Page} Page */

/** @type {Record<string, string>} */
const PICKED = { date: "Date", time: "Time", "datetime-local": "Date", month: "Month", week: "Week", color: "Colour" };
const SEARCHED_FROM = 10;
const MOST_SHOWN = 300;
const FILE_BYTES = 100 * 2 ** 20;

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {import("./watch.js").Field} focused */
export const hasPicker = ({ kind }) => kind === "select" || Object.hasOwn(PICKED, kind);

/**
 * Offer a list's options, or the phone's picker for that kind of value.
 * @param {import("./watch.js").Field} focused @param {Send} send
 */
export function picker({ kind, choices, multiple }, send) {
  if (kind === "select") return listSheet(choices, multiple, send);
  const box = h("input", { className: "input", type: kind, required: true });
  // The page's value is never sent to the phone, so an untouched box must not wipe it.
  return sheet("Choose", (done) => {
    const set = (/** @type {string} */ value) => send({ type: "choose", value }).then(done);
    return [form("Set", () => set(box.value), field(PICKED[kind], box)), kind !== "color" && button("button plain", () => set(""), "Leave it empty")];
  });
}

/** @param {Choice[]} choices @param {boolean} multiple @param {Send} send */
function listSheet(choices, multiple, send) {
  const chosen = new Set(choices.filter((each) => each.selected));
  /** @param {Choice[]} picked */
  const choose = (picked) => send({ type: "choose", picked: picked.map(({ at, label }) => [at, label]) });
  return sheet("Choose", (done) => {
    /** @param {Choice} choice */
    const line = (choice) => {
      const title = choice.label || "(none)";
      if (!multiple) return row({ title, to: () => choose([choice]).then(done), end: choice.selected && icon("check") });
      const box = h("input", { type: "checkbox", checked: chosen.has(choice) });
      box.onchange = () => chosen[box.checked ? "add" : "delete"](choice);
      return h("label", "row check", box, h("span", { dir: "auto" }, title));
    };
    const list = h("div", { className: "sections options", tabIndex: 0 });
    /** @param {string} words */
    const draw = (words) => {
      const wanted = folded(words).split(/\s+/);
      const found = choices.filter(({ label, group }) => wanted.every((word) => folded(`${label} ${group}`).includes(word)));
      /** @type {Choice[][]} */
      const runs = [];
      for (const [at, choice] of found.slice(0, MOST_SHOWN).entries()) {
        if (choice.group !== found[at - 1]?.group) runs.push([]);
        runs[runs.length - 1].push(choice);
      }
      const more = found.length > MOST_SHOWN && nothing(`${found.length - MOST_SHOWN} more. Search to find them.`);
      fill(list, ...runs.map((run) => group(run[0].group, run.map(line))), more, !found.length && nothing("No option fits."));
    };
    draw("");
    return [
      choices.length > SEARCHED_FROM && searchBox("Search the list", draw),
      list,
      multiple && button("button primary", () => choose([...chosen]).then(done), "Set"),
    ];
  });
}

/** @param {string} url @param {Send} send */
export function addressSheet(url, send) {
  const box = input({ value: url, inputMode: "url", enterKeyHint: "go", required: true });
  box.onfocus = () => box.select();
  return sheet("Address", (done) => {
    /** @param {string} type @param {string} label */
    const travel = (type, label) => button("button", () => (done(), send({ type })), label);
    const go = async () => {
      // Words to search for would lead nowhere, and away from a page that may be half filled in.
      if (/^(\w+:\/\/)?[^/?#]*\s/.test(box.value.trim())) throw new Error("That is not an address. One looks like example.com.");
      await send({ type: "open", url: box.value }).then(done);
    };
    return [
      form("Go", go, field("Address", box)),
      url && h("div", "pair", travel("forward", "Go forward"), travel("reload", "Reload")),
    ];
  });
}

/** @param {NonNullable<Page["dialog"]>} dialog @param {Send} send */
export function dialogCard({ kind, message, suggested }, send) {
  const text = input({ value: suggested });
  /** @param {boolean} accept */
  const answer = (accept) => send({ type: "dialog", accept, text: kind === "prompt" ? text.value : null });
  const buttons = h(
    "div",
    "pair",
    button("button", () => answer(false), "Cancel"),
    button("button primary", () => answer(true), "OK"),
  );
  const words = kind === "prompt" ? field(message, text) : h("p", { className: "text", dir: "auto" }, message);
  return h("div", "card", h("p", "eyebrow", "The page asks"), words, buttons);
}

/** @param {Page["notices"]} notices @param {string} thread @param {Send} send */
export function noticesCard(notices, thread, send) {
  const lines = notices.flatMap(({ text, is_pages, file }) => [
    is_pages && h("p", "eyebrow", "The page says"),
    h("p", { className: "text", dir: "auto" }, text),
    file && h("a", { className: "button plain", href: path`/threads/${thread}/files/${file}?save=true`, download: file }, icon("save"), file),
  ]);
  return h("div", { className: "card", role: "alert" }, ...lines, button("button", () => send({ type: "dismiss" }), "OK"));
}

/**
 * A phone opens its file picker only at a tap of its own, so this asks for one. The files stay in the thread.
 * @param {NonNullable<Page["wants_file"]>} wanted @param {string} thread @param {import("./watch.js").Watch} watch
 */
export function fileCard({ accept, multiple }, thread, watch) {
  const box = h("input", { type: "file", accept, multiple, hidden: true });
  const bar = h("progress", { "aria-label": "Uploaded so far", hidden: true });
  let uploading = new AbortController();
  /** The phone's own picker hides the app, and so closes its socket. @param {string[]} names */
  const give = (names) => watch.ready().then(() => watch.send({ type: "files", names }, 300_000));

  /** @param {File} file @returns {Promise<string>} */
  const hold = async (file) => {
    if (file.size > FILE_BYTES) throw new Error(`${file.name} is over the limit of 100 MB for one file.`);
    const url = path`/threads/${thread}/files?name=${file.name}`;
    return (await upload(url, file, (share) => (bar.value = share), uploading.signal)).name;
  };
  box.onchange = async () => {
    uploading.abort();
    const { signal } = (uploading = new AbortController());
    bar.hidden = false;
    try {
      const names = [];
      for (const file of [...(box.files ?? [])]) names.push(await hold(file));
      if (names.length) await give(names);
    } catch (error) {
      if (!signal.aborted) toast(error);
    }
    bar.hidden = true;
    box.value = "";
  };

  const fromThread = async () => {
    /** @type {Stored<"file">[]} */
    const held = (await api("GET", path`/threads/${thread}/files`)).reverse();
    const choices = held.map(({ name, size: bytes }, at) => ({ at, label: `${name} (${size(bytes)})`, group: "", selected: false }));
    if (!held.length) return toast("This thread has no files yet.");
    listSheet(choices, multiple, (/** @type {any} */ { picked }) => give(picked.map((/** @type {number[]} */ [at]) => held[at].name)));
  };
  return h(
    "div",
    "card",
    h(
      "div",
      "closable",
      h("p", "eyebrow", multiple ? "The page asks for files" : "The page asks for a file"),
      iconButton("close", "Cancel", () => (uploading.abort(), give([]))),
    ),
    box,
    bar,
    h(
      "div",
      "keys",
      button("button", fromThread, "From this thread"),
      button("button primary", () => box.click(), "From this phone"),
    ),
  );
}
