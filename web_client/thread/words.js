// Tool calls and steps as short lines that a person would say.

import { forPhone, shorten } from "../app/format.js";

/** @param {unknown} value */
const quoted = (value) => `“${shorten(String(value ?? ""), 60)}”`;

/** @param {string} url */
const placeOf = (url) => shorten(url.replace(/^https?:\/\/(www\.)?|\/?([?#].*)?$/g, ""), 60);

/** @type {Record<string, string>} */
const PLACEHOLDERS = { secret: "a stored secret", "new-secret": "a new password", card: "your card's details" };

/** @param {string | null} value */
const filledWith = (value) => PLACEHOLDERS[value?.match(/\{\{\s*(secret|new-secret|card):/)?.[1] ?? ""] ?? quoted(value);

/** @param {string | null} target @param {string} [known] The control's name, if the target is only its ref. */
const nameOf = (target, known) => shorten(/^\[?@\d+\b/.test(target ?? "") ? known || "a part of the page" : (target ?? ""), 50);

/**
 * The verb as in "could not …", as done, and what follows it.
 * @param {Stored<"step">} event @returns {[string, string, string]}
 */
function partsOf({ step: { do: verb, target, value }, control }) {
  const name = nameOf(target, control?.name);
  const isHidden = /pass|\bpin\b/i.test(name) || ["password", "code"].includes(control?.kind ?? "");
  switch (verb) {
    case "goto":
      return ["open", "Opened", placeOf(value ?? name)];
    case "click":
      return ["click", "Clicked", name];
    case "fill":
      return ["fill", "Filled", `${name} with ${isHidden ? "••••" : filledWith(value)}`];
    case "press":
      return ["press", "Pressed", value ?? name];
    case "upload":
      return ["attach", "Attached", value ?? name];
    case "download":
      return ["download", "Downloaded", name || "the open document"];
    case "wait":
      return ["wait", "Waited", `for ${value ? quoted(value) : "the page"}`];
    case "dialog":
      return ["answer", value === "dismiss" ? "Dismissed" : "Accepted", "the page's dialog"];
    case "hover":
      return ["point", "Pointed", `at ${name}`];
    case "drag":
      return ["drag", "Dragged", `${name} to ${nameOf(value)}`];
    case "scroll":
      return ["scroll", "Scrolled", name];
    case "read":
      return ["read", "Read", `the list${name && ` for ${name}`}${value ? ` into ${value}` : ""}`];
    case "each":
      return ["choose", "Chose", `the rows ${name ? `for ${name}` : "to go through"}`];
    case "back":
      return ["go", "Went", "back"];
    case "tab":
      return ["switch", "Switched", "tabs"];
    case "profile":
      return ["switch", "Switched", `to the profile ${quoted(value ?? name)}`];
    case "end":
      return ["finish", "Finished", "the rows"];
    default:
      return ["use", "Used", `${verb} ${value ?? name}`];
  }
}

/** A failure is worded for the model, which chooses by ref or id. @param {string} text */
const withoutRefs = (text) =>
  text
    .replace(/\[@\d+ [\w-]+ "(.*?)"\]/g, "“$1”")
    .replace(/^@\d+ is not on the page any more;.*/, "It is not on the page any more.")
    .replace(/\[m\w+\] | Give the id of one:/g, "");

/** A further sentence or clause that tells the model what to do next. */
const ADVICE = /[;.] [^.;:"“]*\b(?:the user|refs?|the target|goto|dialog step|use ask)\b[^.;:"“]*(?=[.;:]|$)/gi;

/** Why a step or call failed, for a person. @param {string} text */
export const reason = (text) =>
  forPhone(withoutRefs(text))
    .replace(/, HTTP \d+(?=\))/g, "")
    .replace(ADVICE, "");

/** What plain commands answer keeps a mail's id for scripts, and names near controls by ref. @param {Stored<"answer">} answer */
export const answerText = ({ text, cause }) =>
  (cause ? forPhone(text).replace(/The nearest: .*/, withoutRefs) : text).replace(/^(\d+\. )\[m[a-z2-7]{9}\] /gm, "$1");

/** @param {Stored<"step">} event */
export function stepLine(event) {
  const [plain, done, rest] = partsOf(event);
  return `${event.ok ? done : `Could not ${plain}`} ${rest}`.trim();
}

/** @param {Stored<"looked">} event */
export function lookedLine({ why, url }) {
  if (why === "named") return `Went to ${placeOf(url)}`;
  return why === "lost" ? "The page had been closed, so its values are entered again" : "";
}

/**
 * The line while the call runs, and once it is done.
 * @param {Stored<"tool_call">} call @returns {[string, string]}
 */
export function callLines({ name, arguments: given }) {
  /** @type {Record<string, [string, string, string]>} */
  const known = {
    act: ["Working", "Worked", "in the browser"],
    look: ["Looking", "Looked", given.find ? `for ${quoted(given.find)}` : "at the page"],
    read_file: ["Reading", "Read", shorten(String(given.name), 50)],
    mail_search: ["Searching", "Searched", `mail for ${quoted(given.query)}`],
    write_file: ["Making", "Made", shorten(String(given.name), 50)],
    mail_wait: ["Waiting", "Waited", `for a mail with ${quoted(given.query)}`],
    mail_send: ["Writing", "Wrote", given.draft ? "a draft" : "a mail"],
    mail_read: ["Reading", "Read", "a mail"],
    recall: ["Searching", "Searched", `memory for ${quoted(given.query)}`],
    remember: ["Remembering", "Remembered", quoted(given.text)],
    forget: ["Looking", "Looked", `for what to ${given.undo ? "bring back" : "forget"}`],
    list: given.add || given.remove ? ["Changing", "Changed", "a list"] : ["Reading", "Read", "a list"],
    routine: ["Running", "Ran", "a routine"],
    convert_file: ["Converting", "Converted", shorten(String(given.name), 50)],
    watch: given.stop
      ? ["Stopping", "Stopped", "a watch"]
      : given.until
        ? ["Setting", "Set", `a watch: ${quoted(given.until)}`]
        : ["Listing", "Listed", "the watches"],
    remind: ["Setting", "Set", `a reminder: ${quoted(given.text)}`],
  };
  const [doing, done, rest] = Object.hasOwn(known, name) ? known[name] : ["Using", "Used", name.replaceAll("_", " ")];
  return [`${doing} ${rest}`, `${done} ${rest}`];
}
