// Watches, reminders, scheduled tasks, goals, lists and routines.

import { api, path } from "../app/api.js";
import { button, h, iconButton } from "../app/dom.js";
import { dotted, moment } from "../app/format.js";
import { icon } from "../app/icons.js";
import { ask, bar, field, group, input, loading, nothing, row, screen } from "./kit.js";
import { cardCodesOffer, edit, provenance, removedRow, restore } from "./remembered.js";
import { routine } from "./routine.js";
import { watchRows } from "./watches.js";

/** @typedef {import("./remembered.js").Remembered} Remembered */

const REFRESH_MS = 10_000;

/** @param {string} kinds */
async function everything(kinds) {
  /** @type {Remembered[]} */
  const all = [];
  for (let more = true; more;) {
    const page = await api("GET", path`/memory?kind=${kinds}` + (all.length ? `&before=${all.at(-1)?.id}` : ""));
    all.push(...page.items);
    more = page.more;
  }
  return all.filter(({ past }) => !past).reverse();
}

/** @param {Visit} visit */
export function open({ signal }) {
  /** These keep their places while the screen is open, so a second tap hits no other. @type {Map<number, Remembered>} */
  const ticked = new Map();
  const content = loading(async (reload) => {
    const [stored, watches] = await Promise.all([everything("reminder,task,goal,entry,routine"), watchRows(reload)]);
    const gone = [...ticked.values()].filter(({ id }) => !stored.some((item) => item.id === id));
    const items = [...stored, ...gone].sort((a, b) => a.id - b.id);
    /** @param {string[]} kinds */
    const of = (...kinds) => items.filter(({ kind }) => kinds.includes(kind));
    /** @param {Remembered} item */
    const timed = (item) =>
      row({
        icon: item.kind === "task" ? "clock" : "bell",
        title: item.text,
        detail: dotted(
          item.due && moment(item.due),
          item.repeats && `repeats ${item.repeats}`,
          item.kind === "task" && "runs by itself",
        ),
        to: () => edit(item, item.kind === "task" ? "Scheduled task" : "Reminder", reload),
      });
    /** @param {Remembered} item */
    const entry = (item) => {
      const tick = () => {
        ticked.set(item.id, item);
        return api("DELETE", path`/memory/${item.id}`).then(reload);
      };
      if (!gone.includes(item)) return row({ title: item.text, end: iconButton("box", `Tick off ${item.text}`, tick) });
      const undo = button("button", () => restore(item).then(() => ticked.delete(item.id)).then(reload), "Undo");
      const element = row({ title: h("span", "past", item.text), end: undo });
      element.append(h("div", "round", icon("check")));
      return element;
    };
    /** @param {string} name */
    const list = (name) =>
      group(name, [
        ...of("entry")
          .filter((item) => item.name === name)
          .map(entry),
        row({ icon: "plus", title: `Add to ${name}`, to: () => addEntry(name).then(reload) }),
      ]);
    const removed = group("", [removedRow(reload)]);
    if (!items.length && !watches.length)
      return [nothing("Nothing planned. Ask in a thread: “remind me on Friday to claim the return flight”."), removed];
    return [
      await cardCodesOffer(reload),
      group(
        "Coming up",
        of("reminder", "task")
          .sort((a, b) => Date.parse(a.due ?? "") - Date.parse(b.due ?? ""))
          .map(timed),
      ),
      group("Watching", watches),
      group(
        "Goals",
        of("goal").map((item) =>
          row({ title: item.text, detail: item.due && moment(item.due), to: () => edit(item, "Goal", reload) }),
        ),
      ),
      ...[...new Set(of("entry").map(({ name }) => name))].map(list),
      group(
        "Routines",
        of("routine").map((item) =>
          row({ title: item.name, detail: provenance(item), to: () => routine(item, reload, of("routine")).then(reload) }),
        ),
        "The steps of errands that worked. A routine asks for your approval as any errand does.",
      ),
      removed,
    ];
  });
  // What has fired must leave the list while the screen stays open.
  const timer = setInterval(() => document.hidden || document.querySelector("dialog") || content.reload(), REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return screen(
    bar(
      "Plans",
      "#/threads",
      iconButton("plus", "Add to a list", () => addEntry("").then(content.reload)),
    ),
    content,
  );
}

/** @param {string} list */
function addEntry(list) {
  const name = input({ required: true, value: list, placeholder: "groceries" });
  const text = h("input", { className: "input", required: true, autofocus: Boolean(list) });
  const store = () => api("POST", path`/memory`, { kind: "entry", name: name.value.trim(), text: text.value.trim() });
  return ask("Add to a list", "Add", store, field("List", name), field("Entry", text));
}
