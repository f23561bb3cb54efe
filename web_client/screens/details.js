// A thread's details: its working state, its cost, and what can be done with it.

import { api, path } from "../app/api.js";
import { h, toast } from "../app/dom.js";
import { count, duration, money, shorten, size } from "../app/format.js";
import { threadLink, threadsChanged } from "../app/place.js";
import { fileLink } from "../thread/cards.js";
import { ask, bar, confirmDelete, downloadRow, field, group, loading, nothing, row, screen, toggle } from "./kit.js";

/**
 * @typedef {{goal: string | null, facts: {text: string, source: number}[], decisions: string[],
 *   next: string | null}} State
 * @typedef {Record<"rounds" | "model_ms" | "tool_ms" | "input_tokens" | "output_tokens" | "rereads"
 *   | "repeated_downloads" | "failed_steps", number> & {usd: number | null}} Stats
 */

const PLANS = {
  reminder: "upcoming reminder",
  task: "scheduled task",
  watch: "watched condition",
  goal: "goal",
  entry: "list item",
  routine: "routine",
};

/** @param {Visit} visit */
export function open({ thread, signal }) {
  const content = loading(async () => {
    /** @type {[ThreadSummary, State, Stored<"file">[]]} */
    const [about, state, files] = await Promise.all([
      api("GET", path`/threads/${thread}`),
      api("GET", path`/threads/${thread}/state`),
      api("GET", path`/threads/${thread}/files`),
    ]);
    if (!about.updated_at) return [nothing("This thread begins with your first message.")];
    const fileRows = files.map(({ name, size: bytes }) => {
      const link = row({ icon: "file", title: name, detail: size(bytes), to: fileLink(thread, name) });
      link.setAttribute("target", "_blank");
      return link;
    });
    return [
      ...workingState(thread, state),
      group("Files", fileRows),
      // Counting goes through the whole record, so the rest does not wait for it.
      h(
        "section",
        "group",
        h("h2", {}, "So far"),
        loading(async () => [figures(await api("GET", path`/threads/${thread}/stats`))]),
      ),
      ...management(about),
    ];
  });
  addEventListener("threads", content.reload, { signal });
  return screen(bar("Thread details", threadLink(thread)), content);
}

/** @param {string} thread @param {State} state */
function workingState(thread, { goal, facts, decisions, next }) {
  return [
    group("Where it stands", [
      goal ? row({ title: shorten(goal, 200), detail: "Goal" }) : null,
      next ? row({ title: next, detail: "Next" }) : null,
    ]),
    group(
      "Facts",
      facts.map(({ text, source }) => row({ title: text, to: threadLink(thread, "record", source) })),
      "Each leads to where it came from.",
    ),
    group(
      "Decisions",
      decisions.map((title) => row({ title })),
    ),
  ];
}

/** @param {Stats} stats */
function figures(stats) {
  const shown = {
    Rounds: stats.rounds.toLocaleString(),
    Cost: stats.usd !== null ? money(stats.usd) : stats.input_tokens ? "Unknown" : "–",
    Tokens: (stats.input_tokens + stats.output_tokens).toLocaleString(),
    "In the model": duration(stats.model_ms),
    "In tools": duration(stats.tool_ms),
    "Failed or repeated steps": String(stats.rereads + stats.repeated_downloads + stats.failed_steps),
  };
  return h(
    "dl",
    "card figures",
    ...Object.entries(shown).map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );
}

/** @param {Record<string, number>} plans */
function plansLost(plans) {
  const lost = Object.entries(PLANS).flatMap(([kind, noun]) => (plans[kind] ? [count(plans[kind], noun)] : []));
  return lost.length ? `You also lose ${new Intl.ListFormat("en-GB").format(lost)} from Plans.` : "";
}

/** @param {ThreadSummary} about */
function management({ id, title, sealed }) {
  const rename = () => {
    const name = h("input", {
      className: "input",
      value: title,
      required: true,
      maxLength: 120,
      autofocus: true,
      dir: "auto",
    });
    return ask(
      "Rename",
      "Save",
      () => api("PATCH", path`/threads/${id}`, { title: name.value }).then(threadsChanged),
      field("Title", name),
    );
  };
  /** @param {boolean} on */
  const seal = (on) => api("PUT", path`/threads/${id}/seal`, { sealed: on }).then(threadsChanged);
  const reflect = () =>
    api("POST", path`/threads/${id}/reflect`).then(() => toast("The lessons will appear in the thread."));
  const remove = async () => {
    const { doubt } = await api("GET", path`/threads/${id}`);
    const consequence = [
      "Its messages, files, receipts and what Gofer learned from it are erased.",
      plansLost(await api("GET", path`/threads/${id}/plans`)),
      "This cannot be undone.",
    ].join(" ");
    // The thread's own screen gets the "deleted" frame, and closes.
    await confirmDelete("Delete this thread?", consequence, "Delete", path`/threads/${id}`, doubt);
  };
  return [
    group("", [
      row({
        icon: "search",
        title: "Record",
        detail: "All that happened, and what the model saw",
        to: threadLink(id, "record"),
      }),
      row({ icon: "write", title: "Rename", to: rename }),
      row({ icon: "model", title: "Reflect", detail: "Draw lessons for next time", to: reflect }),
      toggle("Sealed", "Nothing from it reaches another thread", sealed, seal),
    ]),
    group("", [
      downloadRow("Export the conversation", "Markdown, with passwords masked", path`/threads/${id}/export`),
      downloadRow("Export the record", "JSON lines, with passwords masked", path`/threads/${id}/export?form=jsonl`),
    ]),
    group("", [row({ icon: "trash", title: "Delete thread", red: true, to: remove })]),
  ];
}
