// How each item of the timeline looks.

import { button, h } from "../app/dom.js";
import { count, dotted, shorten } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { approvalCard, fileCard, fileLink, passwordOffer, questionCard, receiptCard } from "./cards.js";
import { HAND_BACK } from "./fold.js";
import { markdown } from "./markdown.js";

/** @typedef {import("./fold.js").Item} Item @typedef {import("./cards.js").Actions} Actions */

const HINTS = { queued: "Queued", read: "Read", kept: "Queued for next time" };
const ENDINGS = { done: "Done", stuck: "Stuck", failed: "Failed", interrupted: "Interrupted" };

/** @param {Item} item @param {Actions} actions @returns {HTMLElement} */
export function render(item, actions) {
  const { event } = item;
  if (item.lines) return steps(item.lines);
  switch (event.type) {
    case "said": {
      if (event.id.startsWith(HAND_BACK)) return h("p", "note", icon("screen"), "You took over, then handed back");
      const mark = item.hint && h("span", {}, icon(item.hint === "read" ? "check" : "clock"), HINTS[item.hint]);
      return bubble(event.text, mark || { schedule: "Scheduled", mcp: "From an MCP client" }[event.via]);
    }
    case "answer":
      return h("div", "answer", markdown(event.text), verdictOf(item));
    case "approval":
      return approvalCard(event, item, actions);
    case "receipt":
      return receiptCard(event, actions.thread);
    case "question":
      return questionCard(event, item, actions);
    case "file":
      return fileCard(event, fileLink(actions.thread, event.name));
    case "password_typed":
      return passwordOffer(event);
    case "reminder":
      return h(
        "section",
        "card",
        h("p", "eyebrow", icon("bell"), "Reminder"),
        h("p", { className: "text", dir: "auto" }, event.text),
      );
    case "notice":
      return h("p", "note", event.text);
    case "turn_ended":
      return ending(event, item, actions);
    default:
      return h("p", "note", icon("alert"), "This part of the record is damaged.");
  }
}

/** @param {string} text @param {import("../app/dom.js").Child[]} status */
export function bubble(text, ...status) {
  const long = text.length > 400 || text.split("\n", 10).length > 9;
  const words = h("p", { className: long ? "bubble long" : "bubble", dir: "auto" }, text);
  const unfold = () => {
    words.classList.remove("long");
    more.remove();
  };
  const more = button("button plain small", unfold, "Show all");
  return h("div", "said", words, long && more, status.some(Boolean) && h("p", "status", ...status));
}

/** @param {import("./fold.js").Line[]} lines */
function steps(lines) {
  const failures = lines.filter((line) => line.failed).length;
  const rows = lines.map(({ text, failed }) => h("li", failed ? "failed" : "", text, failed && h("small", {}, failed)));
  const last = lines[lines.length - 1];
  if (lines.length === 1 && !failures) return h("p", "note step", icon("check"), h("span", {}, last.text));
  const tally = h(
    "small",
    {},
    dotted(lines.length > 1 && count(lines.length, "step"), failures && `${failures} failed`),
  );
  const summary = h(
    "summary",
    {},
    icon(last.failed ? "alert" : "check"),
    h("span", {}, last.text),
    tally,
    icon("next"),
  );
  return h("details", "fold", summary, h("ol", "steps", ...rows));
}

/**
 * What the record says was sent, whatever the words above it claim. A confirmed receipt has its own card.
 * @param {Item} item
 */
function verdictOf({ event, verdict }) {
  if (verdict === null) return h("p", "status", "Nothing was submitted in this turn");
  if (!verdict || verdict.confirmed) return null;
  if (event.type === "answer" && event.text.includes(`not confirmed: ${verdict.why}`)) return null;
  const reason = verdict.why + (verdict.text ? `: “${shorten(verdict.text, 160)}”` : "");
  return h("p", "warning bad", icon("alert"), h("span", {}, h("b", {}, "Not confirmed"), ": ", reason));
}

/** @param {Stored<"turn_ended">} event @param {Item} item @param {Actions} actions */
function ending({ outcome, text, cause, seq }, item, { thread, say }) {
  const resume = item.waits && button("button", () => say("Continue"), "Continue");
  if (outcome === "stopped") {
    const words = item.paused ? "Paused" : "Stopped (conversation context kept)";
    const line = h("div", "note offer", icon("stop"), h("span", {}, words), resume);
    return h("div", "answer", line, verdictOf(item));
  }
  const record = h("a", { className: "button", href: threadLink(thread, "record", seq) }, "See why");
  return h(
    "section",
    "card ending",
    h("p", "eyebrow", icon("alert"), dotted(ENDINGS[outcome], cause && `cause: ${cause}`)),
    h("p", { className: "text sentence", dir: "auto" }, text.replace(`${ENDINGS[outcome]}: `, "")),
    verdictOf(item),
    resume && h("div", "pair", record, resume),
  );
}
