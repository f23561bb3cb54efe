// All that was filed; and under a thread's address, one case with its evidence and its follow-up.

import { api, path } from "../app/api.js";
import { button, h } from "../app/dom.js";
import { count, day, dotted, moment, shorten } from "../app/format.js";
import { replacePlace, threadLink } from "../app/place.js";
import { newId, saved } from "../app/saved.js";
import { ask, bar, downloadRow, field, group, help, input, loading, nothing, row, screen, sheet } from "./kit.js";

/**
 * @typedef {{until: string, ends: string, state: keyof typeof FOLLOW_UPS, news: string, at: string}} FollowUp
 * @typedef {{at: number, sender: string, subject: string, text: string, files: string[]}} Mail
 * @typedef {object} Case
 * @property {string} thread
 * @property {number} seq
 * @property {string} at
 * @property {keyof typeof STATES} state
 * @property {string} title
 * @property {string} site
 * @property {string[]} recipients
 * @property {string | null} reference
 * @property {boolean} confirmed
 * @property {string} evidence
 * @property {Record<string, string>} fields
 * @property {string[]} files
 * @property {string | null} page
 * @property {FollowUp[]} follow_ups
 * @property {Mail[]} mails
 */

const STATES = {
  filed: "Filed",
  unconfirmed: "Not confirmed",
  following: "Being followed up",
  overdue: "Overdue",
  closed: "Closed",
};
const FOLLOW_UPS = { watching: "Watching", paused: "Paused", met: "Seen to happen", ended: "Not seen in time" };

/** @param {Case} filed */
const iconOf = ({ state }) => (state === "following" ? "clock" : ["filed", "closed"].includes(state) ? "check" : "alert");

/** @param {Case} filed */
const receiver = ({ recipients, site }) => shorten(recipients.join(", "), 80) || site;

/** @param {Visit} visit */
export function open({ thread, rest: [seq, wish] }) {
  return thread && seq ? oneCase(thread, seq, wish === "follow") : allCases();
}

function allCases() {
  let pages = 1;
  const content = loading(async (reload) => {
    /** @type {Case[]} */
    const cases = [];
    let more = true;
    for (let page = 0; more && page < pages; page++) {
      const found = await api("GET", path`/cases?before=${cases.at(-1)?.at ?? ""}`);
      cases.push(...found.cases);
      more = found.more;
    }
    if (!cases.length) return [nothing("What Gofer files for you will be listed here, with its evidence.")];
    /** @param {string} title @param {Case["state"][]} states */
    const part = (title, ...states) => group(title, cases.filter(({ state }) => states.includes(state)).map(caseRow));
    return [
      part("To look into", "overdue", "unconfirmed"),
      part("Being followed up", "following"),
      part("Filed", "filed"),
      part("Closed", "closed"),
      more && button("button", () => (pages++, reload()), "Show older"),
    ];
  });
  return screen(bar("Filed", "#/threads"), content);
}

/** @param {Case} filed */
const caseRow = (filed) =>
  row({
    icon: iconOf(filed),
    title: dotted(filed.reference, shorten(filed.title, 80)),
    detail: h(
      "div",
      {},
      dotted(STATES[filed.state], day(filed.at), receiver(filed)),
      h("p", "sentence", shorten(filed.evidence.replace(/^Not confirmed: /, ""), 90)),
    ),
    to: threadLink(filed.thread, "cases", filed.seq),
  });

/** @param {string} thread @param {string} seq @param {boolean} following The receipt's offer was tapped. */
function oneCase(thread, seq, following) {
  const address = path`/threads/${thread}/cases/${seq}`;
  const content = loading(async (reload) => {
    /** @type {Case} */
    const filed = await api("GET", address);
    const closed = filed.state === "closed";
    if (following && content.isConnected) followUp(filed);
    following = false;
    return [
      group("", [
        row({ icon: iconOf(filed), title: STATES[filed.state], detail: dotted(receiver(filed), `sent ${moment(filed.at)}`) }),
        row({ title: filed.title, detail: filed.reference && `Reference ${filed.reference}` }),
      ]),
      group("Evidence", [row({ title: filed.evidence }), ...filed.mails.map(mailRow)]),
      group("Follow-up", [
        ...filed.follow_ups.map(followUpRow),
        !closed && row({ icon: "plus", title: "Follow it up", to: () => followUp(filed) }),
      ]),
      group("What was sent", [
        ...Object.entries(filed.fields).map(([label, value]) => row({ title: value || "(empty)", detail: label })),
        ...filed.files.map((name) => row({ icon: "file", title: name })),
      ]),
      group("", [
        downloadRow("Save as PDF", "With the evidence and the mails", `${address}/pdf`),
        row({ icon: "menu", title: "Open its thread", to: threadLink(thread) }),
        row({
          icon: closed ? "write" : "check",
          title: closed ? "Open the case again" : "Close the case",
          detail: filed.state === "following" && "That ends its follow-up",
          to: () => api("PUT", `${address}/closed`, { closed: !closed }).then(reload),
        }),
      ]),
    ];
  });
  return screen(bar("Case", "#/cases"), content);
}

/** @param {FollowUp} followUp */
const followUpRow = ({ until, ends, state, news, at }) =>
  row({
    title: until,
    detail: dotted(FOLLOW_UPS[state], at ? moment(at) : `ends ${day(ends)}`, news),
    to: at ? undefined : "#/plans",
  });

/** @param {Mail} mail */
function mailRow({ at, sender, subject, text, files }) {
  const from = dotted(sender, moment(new Date(at * 1000).toISOString()));
  const body = () => [help(from), h("p", { className: "text", dir: "auto" }, text), files.length > 0 && help(`Attached: ${files.join(", ")}`)];
  return row({ icon: "mail", title: subject || "A mail", detail: from, to: () => sheet(subject || "A mail", body) });
}

/**
 * The wish goes to the thread as the user's own message, so that the model finds the page that will show it.
 * @param {Case} filed
 */
function followUp({ thread, seq, reference, title, page, recipients: [recipient] }) {
  const hasModel = Boolean(saved("me", /** @type {Me | null} */ (null))?.model);
  const usual = recipient ? "a reply has come" : hasModel ? "it has been carried out" : "";
  const what = h("input", { className: "input", required: true, maxLength: 200, value: usual });
  const where = input({ type: "url", required: true, value: page ?? "" });
  const days = input({ type: "number", min: "1", max: "365", required: true, value: "14" });
  const id = `follow-up-${seq}-${newId()}`;
  const send = async () => {
    const [words, span] = [what.value.trim(), count(Number(days.value), "day")];
    const source = recipient ? `mail for from:${recipient}` : where.value.trim();
    // The title is the site's own text, and must not become the user's words.
    const text = hasModel
      ? `Follow up ${reference ?? "what you filed"}: watch until ${words}. If not within ${span}, tell me.`
      : `watch ${source} until "${words.replaceAll('"', " ")}" for ${span}`;
    await api("POST", path`/threads/${thread}/frames`, { type: "say", id, text });
    replacePlace(threadLink(thread));
  };
  return ask(
    "Follow it up",
    "Follow up",
    send,
    help(shorten(title, 120)),
    hasModel || recipient ? field("Check that", what, "Such as: the miles have posted") : field("Words that will appear", what, "Once it has been carried out. Such as: Paid"),
    !hasModel && !recipient && field("On the page", where),
    field("Days to wait", days, "If it has not happened by then, Gofer tells you."),
  );
}
