// The cards that ask something of the user or hand something over: approvals, questions, files.

import { path } from "../app/api.js";
import { button, h, iconButton, styled, toast } from "../app/dom.js";
import { count, dotted, hostOf, shorten, size } from "../app/format.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { save, saved } from "../app/saved.js";
import { FROM_PHONE } from "./fold.js";
import { markdown } from "./markdown.js";

const HARMS = { spends: ["Spends money", "payment"], destroys: ["Deletes for good", "deletion"] };
const SITE_LEAVE = "If you allow it, Gofer may open addresses and type there in this thread. The site can read both.";

/** A mail or a draft, and no site's form. @param {string} url */
export const isMail = (url) => /^(smtp|imap)s?:/.test(url);

/** A site's host, or whom a mail is for. @param {string} url @param {Stored<"approval">} [approval] */
export const whereTo = (url, approval) => (isMail(url) && approval?.fields.To ? `To ${shorten(approval.fields.To, 80)}` : hostOf(url));

/** @param {string} thread @param {string} name */
export const fileLink = (thread, name) => path`/threads/${thread}/files/${name}`;

/** @param {string} thread @param {string | null} digest @param {string} label */
export function picture(thread, digest, label) {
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
export function values({ fields, files, old }, thread) {
  /** @param {string} label @param {(Node | string)[]} value */
  const pair = (label, ...value) =>
    h(
      "div",
      value.some((part) => typeof part === "string" && (part.length > 60 || part.trim().includes("\n"))) ? "long" : "",
      h("dt", { dir: "auto" }, label),
      h("dd", { dir: "auto" }, ...value),
    );
  const entries = Object.entries(fields);
  const was = (/** @type {string} */ label) => (Object.hasOwn(old, label) ? old[label].trim() : "");
  const empty = entries.filter(([label, value]) => !value.trim() && !was(label)).map(([label]) => label);
  const links = files.map((name) => h("a", { href: fileLink(thread, name), target: "_blank" }, name));
  return h(
    "dl",
    "values",
    ...entries.map(([label, value]) =>
      was(label)
        ? pair(label, h("del", { dir: "auto" }, was(label)), " → ", value.trim() ? value : "(empty)")
        : value.trim() && pair(label, value),
    ),
    files.length > 0 && pair(files.length > 1 ? "Files" : "File", ...links),
    empty.length > 0 && pair("Left empty", h("span", "muted", empty.join(", "))),
  );
}

/** Like commits stand among the fields, and each repeats the deed. @param {Stored<"approval">} approval @param {string} deed */
function withPlainLikes(approval, deed) {
  const lead = `${deed} in "`;
  const fields = Object.entries(approval.fields).map(([label, value]) => [
    label,
    approval.together > 1 && label.startsWith("And (") && value.startsWith(lead) ? value.slice(lead.length, -1) : value,
  ]);
  return { ...approval, fields: Object.fromEntries(fields) };
}

/** @param {Stored<"decided"> | undefined} decided */
function decision(decided, corrected = false) {
  if (!decided) return "Not decided";
  if (decided.by === "standing") return decided.approve ? "Allowed beforehand" : "Held back: already sent";
  if (decided.by === "correction") return corrected ? "Corrected by you" : "Not sent: you wrote instead";
  if (decided.by === "void") return "No longer valid";
  if (decided.reads) return "You said that it only reads";
  return decided.approve ? "You approved" : "You refused";
}

/** @param {string} url */
const originOf = (url) => `${url.split("/")[0]}//${hostOf(url)}`;

/**
 * The further hosts that a card's requests name. One to the card's own host begins with its path.
 * @param {string} request Such as `POST /claims, PUT files.example/scan`.
 */
const furtherHosts = (request) => [...new Set(Array.from(request.matchAll(/(?:^|, )[A-Z]+ ([^/\s,]+)\//g), ([, host]) => host))];

/**
 * Where it goes, with the exact request behind a fold.
 * @param {Stored<"approval">} approval @param {boolean} leaves A warning has named the site. @param {boolean} open
 */
function destination({ url, request, admits }, leaves, open) {
  if (!admits && !request) return null;
  const summary = h("summary", {}, h("span", {}, admits || leaves ? "The exact address" : `Goes to ${hostOf(url)}`), icon("next"));
  return h("details", { className: "fold where", open }, summary, h("small", "request", admits ? url : request));
}

/** @param {Stored<"approval">} approval @param {Item} item @param {Actions} actions */
export function approvalCard(approval, { waits, decided, corrected }, { thread, decide }) {
  const { id, url, about, sentence, details, harm, admits, together, warning } = approval;
  const page = approval.page || url;
  const [host, leaves] = [hostOf(page), originOf(page) !== originOf(url)];
  const shot = picture(thread, approval.picture, "The page as filled in");
  const given = Object.keys(approval.fields).length;
  const deed = approval.action.replace(` in "${about}"`, "");
  const action = h("p", { className: "muted sentence", dir: "auto" }, dotted(deed, given > 6 && count(given, "value")));
  const further = furtherHosts(approval.request ?? "");
  // With nothing else to go by, the request is all that tells what would happen.
  const isBare = !(given || approval.files.length || about || sentence || details.length || approval.control);
  const body = [
    !isMail(url) && approval.title && h("p", "muted small", "On the page “", h("bdi", {}, approval.title), "”"),
    about && h("b", { dir: "auto" }, about),
    !deed.includes(sentence) && sentence !== about && h("blockquote", { dir: "auto" }, sentence),
    values(withPlainLikes(approval, deed), thread),
    !admits && approval.empty?.length > 0 && h("p", { className: "muted small", dir: "auto" }, `Left empty: ${approval.empty.join(", ")}`),
    details.length > 0 && h("ul", "goods", ...details.map((line) => h("li", { dir: "auto" }, line))),
    leaves && h("p", "warning", icon("alert"), `Goes to another site: ${originOf(url)}`),
    // A card that admits a site mostly has the address among its values.
    !(admits && Object.hasOwn(approval.fields, "Address")) && destination(approval, leaves, isBare),
    further.length > 0 && h("p", "warning", icon("alert"), `Also goes to ${further.join(" and ")}`),
    warning && h("p", "warning", icon("alert"), warning),
  ];
  if (!waits) {
    const summary = h(
      "summary",
      {},
      icon(decided?.approve ? "check" : "close"),
      h("span", {}, dotted(decision(decided, corrected), whereTo(page, approval))),
      icon("next"),
    );
    return h("details", "fold", summary, h("div", "card", h("header", {}, h("div", {}, action), shot), ...body));
  }
  const [danger, noun] = harm ? HARMS[harm] : [];
  const label = admits ? "Allow" : together > 1 ? `Approve all ${together}` : "Approve";
  const always = h("input", { type: "checkbox" });
  const approve = button("button primary", () => decide(id, true, { always: always.checked }), label);
  if (noun && !admits) approve.append(` ${noun}${together > 1 ? "s" : ""}`);
  const reads = button("button plain small", () => decide(id, true, { reads: true }), "This only reads: don't ask again");
  // The card may appear under a finger that was already on its way to something else.
  approve.disabled = reads.disabled = true;
  setTimeout(() => (approve.disabled = reads.disabled = false), 500);
  const eyebrow = h("p", "eyebrow", harm && icon("alert"), danger ?? "Needs your approval");
  const heading = !isMail(url) ? host : approval.level === "final" ? "Send this mail?" : "Save this draft?";
  const leave = approval.card_use ? `May ${admits} have ${approval.card_use.label}?` : `May Gofer use ${admits}?`;
  const title = h("div", {}, eyebrow, h("h2", {}, admits ? leave : heading), action);
  return h(
    "section",
    { className: `card asking ${harm ?? ""}`, "aria-label": `Approval for ${host}` },
    h("header", {}, title, shot),
    ...body,
    admits && !approval.card_use && h("p", "muted small", SITE_LEAVE),
    !(harm === "spends" || isMail(url) || admits || leaves) && h("label", "check", always, "Always for this site"),
    h(
      "div",
      "pair",
      button("button", () => decide(id, false), "Refuse"),
      approve,
    ),
    approval.endpoint && !approval.files.length && reads,
  );
}

/** @param {Stored<"question">} question @param {Item} item @param {Actions} actions */
export function questionCard({ seq, text, choices, take_over, sign_in }, { waits }, { thread, say }) {
  if (!waits) return markdown(text);
  if (sign_in) {
    const card = h("section", "card asking", h("p", "eyebrow", icon("key"), "Needs your sign-in"), markdown(text));
    styled(import("../screens/signin.js")).then(({ signInForm }) => {
      card.append(...signInForm(thread, seq, sign_in, take_over));
      card.scrollIntoView({ block: "nearest" });
    }, toast);
    return card;
  }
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
