// The watches, as Plans lists and edits them.

import { api, path } from "../app/api.js";
import { h } from "../app/dom.js";
import { count, day, dotted, hostOf, moment, shorten } from "../app/format.js";
import { threadLink } from "../app/place.js";
import { confirmDelete, field, form, group, help, problem, row, sheet, toggle } from "./kit.js";
import { localTime, textBox } from "./remembered.js";

/**
 * @typedef {object} Watch
 * @property {number} id
 * @property {string} thread
 * @property {"watching" | "paused"} state
 * @property {string} until
 * @property {string | null} url
 * @property {string | null} mail
 * @property {string | null} then
 * @property {number} every
 * @property {string} ends
 * @property {string | null} checked_at
 * @property {string | null} problem
 */

const PACES = [300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400];
/** @type {[number, string][]} */
const UNITS = [[86_400, "day"], [3600, "hour"], [60, "minute"]];

/** @param {number} seconds */
function pace(seconds) {
  const [size, unit] = UNITS.find(([size]) => seconds % size === 0) ?? [1, "second"];
  return `every ${seconds === size ? unit : count(seconds / size, unit)}`;
}

/** @param {() => Promise<void>} reload */
export async function watchRows(reload) {
  /** @type {{watches: Watch[], floor_s: number}} */
  const { watches, floor_s } = await api("GET", path`/watches`);
  return watches.map((watch) =>
    row({
      icon: watch.problem ? "alert" : watch.url ? "search" : "mail",
      title: watch.until,
      detail: dotted(
        watch.url ? hostOf(watch.url) : "Your mail",
        watch.state === "paused" ? "Paused" : watch.problem ? "Cannot be checked just now" : pace(watch.every),
        `ends ${day(watch.ends)}`,
      ),
      to: () => edit(watch, floor_s).then(reload),
    }),
  );
}

/** @param {Watch} watch @param {number} floor */
function edit(watch, floor) {
  const address = path`/watches/${watch.id}`;
  const until = textBox(watch.until);
  const then = Object.assign(textBox(watch.then ?? ""), { required: false });
  const paces = [...new Set([watch.every, ...PACES.filter((seconds) => seconds >= floor)])].sort((a, b) => a - b);
  const options = paces.map((each) => h("option", { value: String(each), selected: each === watch.every }, pace(each)));
  const every = h("select", "input", ...options);
  const was = localTime(watch.ends);
  const ends = h("input", { className: "input", type: "datetime-local", required: true, value: was });
  const save = () =>
    api("PATCH", address, {
      until: until.value,
      then: then.value,
      every: Number(every.value),
      ends: ends.value === was ? undefined : new Date(ends.value).toISOString(),
    });
  /** @param {() => void} done */
  const stop = async (done) =>
    (await confirmDelete("Stop watching?", `You will not be told when “${shorten(watch.until, 120)}”.`, "Stop watching", address)) && done();
  return sheet("Watch", (done) => [
    help(dotted(shorten(watch.url ?? `New mail with: ${watch.mail || "anything"}`, 120), watch.checked_at && `Last checked: ${moment(watch.checked_at)}`)),
    watch.problem && problem(watch.problem),
    form(
      "Save",
      () => save().then(done),
      field("Waiting for", until),
      field("Then do", then, "Optional. It asks for your approval as any errand does."),
      field("Check", every),
      field("Give up on", ends),
    ),
    group("", [
      toggle("Paused", "Nothing is checked", watch.state === "paused", (paused) => api("PATCH", address, { paused })),
      row({ icon: "menu", title: "Open its thread", to: threadLink(watch.thread) }),
      row({ icon: "trash", title: "Stop watching", red: true, to: () => stop(done) }),
    ]),
  ]);
}
