// The record as it is stored: every event in order, with the version that wrote it and each round's exact prompt.

import { api, path } from "../app/api.js";
import { button, fill, h, toast } from "../app/dom.js";
import { count, day, dotted, duration, forPhone, money, shorten } from "../app/format.js";
import { threadLink } from "../app/place.js";
import { answerText, callLines, reason, stepLine } from "../thread/words.js";
import { bar, folded, loading, nothing, screen } from "./kit.js";

const PAGE = 60;
/** @type {Record<string, string>} */
const KINDS = {
  said: "Message",
  turn_started: "Turn began",
  heard: "Message read",
  model_call: "Model asked",
  noted: "Notes",
  tool_call: "Action",
  step: "Step",
  wrote: "Sent by the page",
  looked: "Page read",
  tool_result: "Result",
  file: "File",
  approval: "Approval",
  decided: "Decision",
  sending: "Sending",
  receipt: "Receipt",
  question: "Question",
  password_typed: "Password typed",
  nudge: "Advice to the model",
  notice: "Notice",
  reminder: "Reminder",
  answer: "Answer",
  turn_ended: "Turn ended",
  unreadable: "Damaged",
};
const DECIDERS = { user: "by you", standing: "beforehand", correction: "as you wrote instead", void: "as it was no longer valid", errand: "as you had asked for it" };

/**
 * `rest` may name an event to open at.
 * @param {Visit} visit
 */
export function open({ thread, rest }) {
  const wanted = Number(rest[0]) || 0;
  /** @param {number} before @param {number} limit @returns {Promise<Stored[]>} */
  const fetchPage = (before, limit) =>
    api("GET", path`/threads/${thread}/events?limit=${limit}` + (before ? `&before=${before}` : ""));

  const content = loading(async () => {
    const events = await fetchPage(wanted && wanted + PAGE / 2, PAGE);
    if (!events.length) return [nothing("Nothing is recorded here. The thread is new, or was deleted.")];
    let [first, last] = [events[0].seq, events[events.length - 1].seq];
    const list = h("div", "rows", ...events.map((event) => entry(thread, event, event.seq === wanted)));
    const showEarlier = async () => {
      const page = await fetchPage(first, PAGE);
      const top = list.firstElementChild;
      list.prepend(...page.map((event) => entry(thread, event)));
      first = page[0]?.seq ?? 1;
      earlier.hidden = first === 1;
      top?.scrollIntoView({ block: "center" });
    };
    const showLater = async () => {
      const page = (await fetchPage(last + PAGE + 1, PAGE)).filter(({ seq }) => seq > last);
      list.append(...page.map((event) => entry(thread, event)));
      last = page.at(-1)?.seq ?? last;
      if (!page.length) toast("That is the whole record.");
    };
    const earlier = button("button plain", showEarlier, "Show earlier");
    earlier.hidden = first === 1;
    requestAnimationFrame(() => (list.querySelector(".wanted") ?? list.lastElementChild)?.scrollIntoView());
    return [earlier, list, button("button plain", showLater, "Show later")];
  });
  const conversation = h("a", { className: "button plain", href: threadLink(thread) }, "Open thread");
  return screen(bar("Record", threadLink(thread), conversation), content);
}

/** @param {Stored} event */
function gist(event) {
  switch (event.type) {
    case "model_call":
      return dotted(
        event.model,
        count(event.input_tokens + event.output_tokens, "token"),
        duration(event.ms),
        event.usd && money(event.usd),
      );
    case "tool_call":
      return callLines(event)[0];
    case "step":
      return stepLine(event);
    case "tool_result":
      return event.ok ? "It worked" : event.kind === "steps" ? "It did not finish" : reason(event.text.split("\n")[0]);
    case "answer":
      return answerText(event);
    case "notice":
    case "turn_ended":
      return forPhone(event.text);
    case "looked":
      return event.url;
    case "noted":
      return dotted(...Object.values(event.notes).flat());
    case "decided":
      return `${event.approve ? "Approved" : "Not approved"} ${DECIDERS[event.by]}`;
    default:
      return "text" in event ? event.text : "name" in event ? event.name : "url" in event ? event.url : "";
  }
}

/** @param {string} thread @param {Stored} event */
function entry(thread, event, wanted = false) {
  const time = event.at && `${day(event.at)}, ${new Date(event.at).toLocaleTimeString()}`;
  const stamp = h("small", {}, dotted(KINDS[event.type] ?? event.type, time, event.version && `v${event.version}`));
  const summary = h("summary", "row", h("span", {}, stamp, h("span", { dir: "auto" }, shorten(gist(event), 140))));
  const element = h("details", { className: wanted ? "event wanted" : "event", open: wanted }, summary);
  element.ontoggle = () => element.children.length > 1 || element.append(whole(thread, event, wanted));
  return element;
}

/** @param {string} thread @param {Stored} event @param {boolean} wanted */
function whole(thread, event, wanted) {
  const { text, prompt, ...fields } = /** @type {Stored & {text?: string, prompt?: unknown}} */ (event);
  const exact = text && text !== gist(event) && h("p", { className: "text", dir: "auto" }, text);
  const isForModel = ["step", "tool_result", "looked"].includes(event.type);
  const holder = h("div", "stack");
  const showPrompt = async () =>
    fill(holder, h("pre", { dir: "auto" }, await api("GET", path`/threads/${thread}/prompts/${event.seq}`)));
  return h(
    "div",
    "stack",
    h("p", { className: "text", dir: "auto" }, gist(event)),
    event.type === "step" && !event.ok && h("p", { dir: "auto" }, reason(event.text)),
    exact && Object.assign(folded(isForModel ? "As the model was given it" : "With its technical details", exact), { open: wanted && isForModel }),
    event.type === "model_call" && fill(holder, button("button", showPrompt, "Show the exact prompt")),
    folded("As it is stored", h("pre", {}, JSON.stringify(fields, null, 1))),
  );
}
