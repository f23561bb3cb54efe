// How each item of the timeline looks.

import { button, h, withCode } from "../app/dom.js";
import { count, dotted, forPhone, hostOf, money } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { bubble, HAND_BACK } from "./bubble.js";
import { approvalCard, fileCard, fileLink, passwordOffer, questionCard } from "./cards.js";
import { markdown } from "./markdown.js";
import { changeList, closingLine, receiptCard } from "./receipts.js";
import { answerText, reason } from "./words.js";

const HINTS = { queued: "Queued", read: "Read", kept: "Queued for next time" };
const ENDINGS = { done: "Done", stuck: "Stuck", failed: "Failed", interrupted: "Interrupted" };
/** @type {Record<string, string>} */
const CAUSES = {
  channel: "the connection",
  browser: "the browser",
  site: "the site",
  model: "the model",
  mail: "the mailbox",
  storage: "the disk",
  gofer: "Gofer itself",
};
/** A stuck turn's text lists its calls. The fold of steps above it tells of them in words. */
const STEP_LOG = /^(What was done.*:(\n- .*)*|Last page: .*)\n?/gm;

/** @param {Item} item @param {Actions} actions @returns {HTMLElement} */
export function render(item, actions) {
  const { event } = item;
  if (item.lines && item.barred) return h("div", "stack", steps(item.lines), barredCard(item.barred, actions.thread));
  if (item.lines) return steps(item.lines);
  if (item.commits) return changeList(item.commits, item.untold ?? [], actions.thread);
  switch (event.type) {
    case "said": {
      if (event.id.startsWith(HAND_BACK)) return h("p", "note", icon("screen"), "You took over, then handed back");
      const mark = item.hint && h("span", {}, icon(item.hint === "read" ? "check" : "clock"), HINTS[item.hint]);
      return bubble(event.text, mark || { schedule: "Scheduled", mcp: "From an MCP client" }[event.via]);
    }
    case "answer":
      return h("div", "answer", markdown(answerText(event)), needsModel(event) && modelLink("Choose a model"), ...lastLines(item));
    case "approval":
      return approvalCard(event, item, actions);
    case "receipt":
      return receiptCard(event, item.approval, actions.thread);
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
        h("p", "eyebrow", icon("bell"), event.source ? "From a watch" : "Reminder"),
        h("p", { className: "text", dir: "auto" }, event.text),
      );
    case "notice":
      if (event.kind === "watch") return h("p", "warning", icon("alert"), event.text);
      return h("p", "note", forPhone(event.text));
    case "turn_ended":
      return ending(event, item, actions);
    default:
      return h("p", "note", icon("alert"), "This part of the record is damaged.");
  }
}

/** @param {Stored<"answer">} answer */
const needsModel = ({ cause, text }) => cause === "input" && text.startsWith("This needs a model");

/** @param {string} label */
const modelLink = (label) => h("a", { className: "button", href: "#/model" }, label);

/** @param {Item} item */
function lastLines({ closing, usd, paused, byHand }) {
  // "Nothing was submitted" would stand right above what the user then sent by hand.
  const isOvertaken = (paused || byHand) && closing?.result === "nothing";
  return [
    closingLine(isOvertaken ? undefined : closing),
    usd ? h("p", "note cost", `This turn cost ${money(usd)}`) : null,
    byHand && !paused && h("p", "warning", icon("screen"), `While you had the page, it sent something to ${byHand.join(" and ")}.`),
  ];
}

/** @param {Stored<"step">} step @param {string} thread */
function barredCard({ url, text }, thread) {
  return h(
    "section",
    "card",
    h("p", "eyebrow", icon("alert"), `Turned away by ${hostOf(url)}`),
    h("p", { className: "text", dir: "auto" }, reason(text)),
    h("a", { className: "button primary", href: threadLink(thread, "live", "stuck") }, icon("screen"), "Take over"),
  );
}

/** @param {Line[]} lines */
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

/** @param {Stored<"turn_ended">} event @param {Item} item @param {Actions} actions */
function ending({ outcome, cause, seq }, item, { thread, say }) {
  const { text = "" } = item;
  if (outcome === "done") return h("div", "answer", ...lastLines(item));
  const resume = item.waits && button("button", () => say("Continue"), "Continue");
  if (outcome === "stopped") {
    const words = item.paused ? "Paused" : "Stopped (conversation context kept)";
    const line = h("div", "note offer", icon("stop"), h("span", {}, words), resume);
    return h("div", "answer", line, ...lastLines(item));
  }
  const record = h("a", { className: "button", href: threadLink(thread, "record", seq) }, "See why");
  const isCapped = outcome === "stuck" && /^.*\(GOFER_MAX_/.test(text);
  return h(
    "section",
    "card ending",
    h("p", "eyebrow", icon("alert"), dotted(ENDINGS[outcome], isCapped ? "at a limit" : cause && CAUSES[cause])),
    h("p", { className: "text sentence", dir: "auto" }, ...withCode(forPhone(text).replace(`${ENDINGS[outcome]}: `, "").replace(STEP_LOG, ""))),
    ...lastLines(item),
    resume && h("div", "pair", record, resume),
    resume && outcome === "failed" && cause === "model" && modelLink("Check the model's settings"),
    resume && isCapped && modelLink("Change the limits"),
  );
}
