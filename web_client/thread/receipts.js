// What came of commits: a receipt, a turn's list of changes, and its closing line.

import { button, fill, h } from "../app/dom.js";
import { count, dotted, hostOf, shorten } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { isMail, picture, values, whereTo } from "./cards.js";
import { isDoubt, isTrouble, NO_REPLY, stateOf } from "./changes.js";

const EVIDENCE = {
  words: "The site said:",
  created: "The site answered that it was created.",
  shown: "The site now shows:",
  read_back: "Read back from the site:",
  gone: "The site no longer lists it.",
};
const STATES = {
  changed: "Changed",
  step: "A step on the way",
  sending: "Under way",
  refused: "Refused by the site",
  unsure: "Not confirmed",
  unsent: "Not sent",
};

/** @param {Stored<"receipt">} receipt @param {Stored<"approval"> | undefined} approval @param {string} thread */
export function receiptCard({ confirmed, more, why, text, evidence, verdict, url, picture: digest, seq }, approval, thread) {
  if (more) return h("p", "note", icon("next"), h("span", {}, "The site asks for more", text && `: “${shorten(text, 160)}”`));
  /** @param {string} label @param {(string | number)[]} rest */
  const caseLink = (label, ...rest) => h("a", { className: "button", href: threadLink(thread, "cases", ...rest) }, label);
  const done = verdict ?? (!approval ? "Confirmed" : approval.level === "change" ? "Changed" : "Filed");
  const mailed = isMail(url) && (done === "Changed" ? "Draft saved" : "Mail sent");
  const title = h(
    "div",
    {},
    h("h2", {}, icon(confirmed ? "check" : "alert"), confirmed ? dotted(done, mailed) : "Not confirmed"),
    words("muted", whereTo(url, approval)),
    words("muted", shorten(approval?.about ?? "", 120)),
  );
  return h(
    "section",
    `card receipt ${confirmed ? "good" : "bad"}`,
    h("header", {}, title, picture(thread, digest, "The site's reply")),
    ...(confirmed && isMail(url)
      ? [mailServerFold(url, text)]
      : [words("sentence", !confirmed ? why : evidence && EVIDENCE[evidence]), text && quotation(text)]),
    done === "Filed" && confirmed && h("div", "pair", caseLink("Follow it up", seq, "follow"), caseLink("Open the case", seq)),
  );
}

/** @param {string} className @param {string | null | undefined} text */
const words = (className, text) => text && h("p", { className, dir: "auto" }, text);

/** Its own words are a code and an id. @param {string} url @param {string} text */
function mailServerFold(url, text) {
  const summary = h("summary", {}, h("span", {}, "Your mail server took it"), icon("next"));
  return h("details", "fold", summary, h("small", "request", dotted(hostOf(url), text)));
}

/** @param {string} text */
function quotation(text) {
  const quote = h("blockquote", { dir: "auto" }, text);
  if (text.length <= 200) return quote;
  const more = button("button plain small", () => (fill(quote, text), more.remove()), "Show all");
  return h("div", {}, fill(quote, shorten(text, 140)), more);
}

/**
 * What went well is folded away; what did not stands below the fold.
 * @param {Commit[]} commits @param {string[]} sentences @param {string} thread
 */
export function changeList(commits, sentences, thread) {
  /** @param {boolean} trouble */
  const rows = (trouble) => [
    ...commits.filter((commit) => isTrouble(commit) === trouble).map((commit) => changeRow(commit, thread)),
    ...sentences.filter((line) => isDoubt(line) === trouble).map((line) => h("li", "", words("", line))),
  ];
  const [folded, open] = [rows(false), rows(true)];
  const tally = (/** @type {string} */ state) => commits.filter((commit) => stateOf(commit) === state).length;
  const [steps, sending] = [tally("step"), tally("sending")];
  const done = folded.length - steps - sending;
  const title = dotted(done && count(done, "change"), steps && `${count(steps, "step")} on the way`, sending && "Saving…");
  const summary = h("summary", {}, icon("write"), h("span", {}, title), icon("next"));
  return h(
    "section",
    { className: "changes", "aria-label": "Changes" },
    folded.length > 0 && h("details", "fold", summary, h("ul", {}, ...folded)),
    open.length > 0 && h("ul", "doubts", ...open),
  );
}

/** @param {Commit} commit @param {string} thread */
function changeRow(commit, thread) {
  const { approval, receipt } = commit;
  if (!approval) return null;
  const state = stateOf(commit);
  const why = receipt ? (receipt.evidence ? EVIDENCE[receipt.evidence] : receipt.why) : state === "unsure" && NO_REPLY;
  const fields = Object.fromEntries(Object.entries(approval.fields).filter(([label]) => Object.hasOwn(approval.old, label)));
  return h(
    "li",
    state,
    h("b", {}, dotted(STATES[state], hostOf(approval.url))),
    words("sentence", dotted(approval.title, approval.action)),
    values({ ...approval, fields }, thread),
    words("sentence small", [why, receipt?.text && `“${shorten(receipt.text, 160)}”`].filter(Boolean).join(receipt?.confirmed ? " " : ": ")),
  );
}

/**
 * What the record says was sent, whatever the words above it claim.
 * @param {Closing} [closing]
 */
export function closingLine(closing) {
  const lines = closing?.lines.filter(Boolean) ?? [];
  if (!closing || !lines.length) return null;
  const look = { not_confirmed: "warning bad", maybe_saved: "warning", nothing: "note", filed: "", changed: "" }[closing.result];
  return h(
    "div",
    `closing ${closing.result} ${look || "note good"}`,
    look !== "note" && icon(look ? "alert" : "check"),
    h("div", {}, ...lines.map((line) => words("", line))),
  );
}
