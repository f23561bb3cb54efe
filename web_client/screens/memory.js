// What Gofer knows: to see, search, add to, correct, seal, forget and export.

import { api, path } from "../app/api.js";
import { button, h, iconButton } from "../app/dom.js";
import { dotted } from "../app/format.js";
import { icon } from "../app/icons.js";
import { ask, bar, downloadRow, field, group, help, loading, nothing, row, screen, searchBox } from "./kit.js";
import { cardCodesOffer, edit, provenance, removedRow, textBox } from "./remembered.js";

/** @typedef {import("./remembered.js").Remembered} Remembered */

const SECTIONS = {
  "About you": "trait",
  "Facts and decisions": "fact,decision",
  "Lessons about sites": "lesson,sign-in",
};
const PAGE = 30;

export function open() {
  let words = "";
  const list = loading(async (reload) => {
    const sections = words ? { "Best matches": Object.values(SECTIONS).join() } : SECTIONS;
    const drawn = await Promise.all(
      Object.entries(sections).map(([title, kinds]) => section(title, kinds, words, reload)),
    );
    const empty = words
      ? "Nothing in memory matches."
      : "Nothing yet. What Gofer learns in your errands is listed here.";
    return [
      !words && (await cardCodesOffer(reload)),
      drawn[0].note ? help(drawn[0].note) : null,
      ...drawn.map(({ element }) => element),
      !drawn.some(({ element }) => element) && nothing(empty),
      !words && group("", [removedRow(reload), downloadRow("Export memory", "All of it, as JSON", path`/memory/export`)]),
    ];
  });
  const search = searchBox("Search memory", (wanted) => {
    words = wanted;
    list.reload();
  });
  return screen(
    bar(
      "Memory",
      "#/threads",
      iconButton("plus", "Add to memory", () => add().then(list.reload)),
    ),
    search,
    list,
  );
}

/** @param {string} title @param {string} kinds @param {string} words @param {() => Promise<void>} reload */
async function section(title, kinds, words, reload) {
  /** @param {Remembered} item */
  const itemRow = (item) =>
    row({
      title: h("span", item.past ? "past" : "", item.text),
      detail: dotted(item.past && "No longer true", (item.sealed || item.thread_sealed) && "Sealed", provenance(item)),
      to: () => edit(item, "In memory", reload),
      end: (item.sealed || item.thread_sealed) && icon("lock"),
    });
  /** @param {string} [before] @returns {Promise<{rows: (HTMLElement | false)[], note: string}>} */
  const page = async (before = "") => {
    /** @type {{items: Remembered[], more: boolean, note: string}} */
    const { items, more, note } = await api("GET", path`/memory?kind=${kinds}&q=${words}&limit=${PAGE}` + before);
    const showMore = async () =>
      next.replaceWith(...(await page(`&before=${items.at(-1)?.id}`)).rows.filter((node) => node !== false));
    const next = button("row plain", showMore, "Show more");
    return { rows: [...items.map(itemRow), more && !words && next], note };
  };
  const { rows, note } = await page();
  return { element: group(title, rows), note };
}

function add() {
  const text = textBox();
  const trait = h("input", { type: "checkbox" });
  const store = () => api("POST", path`/memory`, { kind: trait.checked ? "trait" : "fact", text: text.value.trim() });
  return ask("Add to memory", "Remember", store, field("Text", text), h("label", "check", trait, "This is about me"));
}
