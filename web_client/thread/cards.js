// The cards that ask something of the user or prove something: approvals, receipts, questions, files.

import { path } from "../app/api.js";
import { button, fill, h, iconButton, styled } from "../app/dom.js";
import { count, dotted, hostOf, shorten, size } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { save, saved } from "../app/saved.js";
import { FROM_PHONE } from "./fold.js";
import { markdown } from "./markdown.js";

/**
 * @typedef {import("./fold.js").Item} Item
 * @typedef {object} Actions
 * @property {string} thread
 * @property {(text: string) => void} say
 * @property {(approval: string, approve: boolean, always?: boolean) => Promise<void>} decide
 */

/** @param {string} thread @param {string} name */
export const fileLink = (thread, name) => path`/threads/${thread}/files/${name}`;

/** @param {string} thread @param {string | null} digest @param {string} label */
function picture(thread, digest, label) {
  if (!digest) return null;
  const src = path`/threads/${thread}/pictures/${digest}`;
  const enlarge = async () => (await styled(import("../screens/viewer.js"))).showPicture(src, label);
  const element = button(
    "picture",
    enlarge,
    h("img", { src, alt: label, loading: "lazy", onerror: () => element.remove() }),
  );
  return element;
}

/** @param {Stored<"approval">} approval @param {string} thread */
function values({ fields, files }, thread) {
  /** @param {string} label @param {(Node | string)[]} value */
  const pair = (label, ...value) =>
    h(
      "div",
      String(value[0]).length > 60 && typeof value[0] === "string" ? "long" : "",
      h("dt", { dir: "auto" }, label),
      h("dd", { dir: "auto" }, ...value),
    );
  const entries = Object.entries(fields);
  const empty = entries.filter(([, value]) => !value.trim()).map(([label]) => label);
  const links = files.map((name) => h("a", { href: fileLink(thread, name), target: "_blank" }, name));
  return h(
    "dl",
    "values",
    ...entries.filter(([, value]) => value.trim()).map(([label, value]) => pair(label, value)),
    files.length > 0 && pair(files.length > 1 ? "Files" : "File", ...links),
    empty.length > 0 && pair("Left empty", h("span", "muted", empty.join(", "))),
  );
}

/** @param {Stored<"decided"> | undefined} decided */
function decision(decided) {
  if (!decided) return "Not decided";
  if (decided.by === "standing") return decided.approve ? "Allowed beforehand" : "Held back: already sent";
  if (decided.by === "correction") return "Corrected by you";
  if (decided.by === "void") return "No longer valid";
  return decided.approve ? "You approved" : "You refused";
}

/** @param {Stored<"approval">} approval @param {Item} item @param {Actions} actions */
export function approvalCard(approval, { waits, decided }, { thread, decide }) {
  const host = hostOf(approval.url);
  const shot = picture(thread, approval.picture, "The page as filled in");
  const given = Object.keys(approval.fields).length;
  const many = given > 6 && count(given, "value");
  const action = h("p", { className: "muted sentence", dir: "auto" }, dotted(approval.action, many));
  if (!waits) {
    const summary = h(
      "summary",
      {},
      icon(decided?.approve ? "check" : "close"),
      h("span", {}, dotted(decision(decided), host)),
      icon("next"),
    );
    return h(
      "details",
      "fold",
      summary,
      h("div", "card", h("header", {}, h("div", {}, action), shot), values(approval, thread)),
    );
  }
  const always = h("input", { type: "checkbox" });
  const approve = button("button primary", () => decide(approval.id, true, always.checked), "Approve");
  // The card may appear under a finger that was already on its way to something else.
  approve.disabled = true;
  setTimeout(() => (approve.disabled = false), 500);
  const title = h("div", {}, h("p", "eyebrow", "Needs your approval"), h("h2", {}, host), action);
  return h(
    "section",
    { className: "card asking", "aria-label": `Approval for ${host}` },
    h("header", {}, title, shot),
    values(approval, thread),
    approval.warning && h("p", "warning", icon("alert"), approval.warning),
    h("label", "check", always, "Always for this site"),
    h(
      "div",
      "pair",
      button("button", () => decide(approval.id, false), "Refuse"),
      approve,
    ),
  );
}

/** @param {Stored<"receipt">} receipt @param {string} thread */
export function receiptCard({ confirmed, why, text, url, status, picture: digest }, thread) {
  const title = h(
    "div",
    {},
    h("h2", {}, icon(confirmed ? "check" : "alert"), confirmed ? "Filed" : "Not confirmed"),
    h("p", "muted", dotted(hostOf(url), status && !why.includes(`HTTP ${status}`) && `HTTP ${status}`)),
  );
  return h(
    "section",
    `card receipt ${confirmed ? "good" : "bad"}`,
    h("header", {}, title, picture(thread, digest, "The site's reply")),
    !confirmed && h("p", "sentence", why),
    text && quotation(text),
  );
}

/** @param {string} text */
function quotation(text) {
  const quote = h("blockquote", { dir: "auto" }, text);
  if (text.length <= 200) return quote;
  const more = button("button plain small", () => (fill(quote, text), more.remove()), "Show all");
  return h("div", {}, fill(quote, shorten(text, 140)), more);
}

/** @param {Stored<"question">} question @param {Item} item @param {Actions} actions */
export function questionCard({ text, choices, take_over }, { waits }, { thread, say }) {
  if (!waits) return markdown(text);
  // A menu, so that a choice such as "Send it" is not taken for the composer's button by voice control or a script.
  const options = choices.map((choice) => {
    const option = button("button choice", () => say(choice), choice);
    option.setAttribute("role", "menuitem");
    return option;
  });
  return h(
    "section",
    "card asking",
    h("p", "eyebrow", take_over ? "Needs your hands" : "Needs your answer"),
    markdown(text),
    take_over && h("a", { className: "button primary", href: threadLink(thread, "live") }, icon("screen"), "Take over"),
    options.length > 0 &&
      h("div", { className: "choices", role: "menu", "aria-label": count(options.length, "choice") }, ...options),
  );
}

/** @param {{name: string, size: number, origin: string}} file @param {string} link */
export function fileCard({ name, size: bytes, origin }, link) {
  const mine = origin === FROM_PHONE;
  const words = h(
    "span",
    {},
    h("b", { dir: "auto" }, name),
    h("small", {}, dotted(size(bytes), !mine && hostOf(origin))),
  );
  const download = iconButton("save", `Save ${name}`, `${link}?save=true`);
  download.setAttribute("download", name);
  return h("div", mine ? "file mine" : "file", h("a", { href: link, target: "_blank" }, icon("file"), words), download);
}

/** @param {Stored<"password_typed">} typed */
export function passwordOffer({ id, origin }) {
  const stored = h("p", "note", icon("key"), `Stored for ${hostOf(origin)}`);
  if (saved(`stored ${id}`, false)) return stored;
  const store = async () => {
    if (!(await (await styled(import("../screens/secrets.js"))).keepTyped(id, origin))) return;
    save(`stored ${id}`, true);
    offer.replaceChildren(stored);
  };
  const words = `Keep this password for ${hostOf(origin)}? The model would then never see it.`;
  const offer = h("div", "note offer", icon("key"), h("span", {}, words), button("button", store, "Store"));
  return offer;
}
