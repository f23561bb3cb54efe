// Mailboxes: adding one by password or OAuth, checking it, turning sending on and off, removing it.

import { api, ApiError, path } from "../app/api.js";
import { button, fill, h, toast } from "../app/dom.js";
import { count, dotted } from "../app/format.js";
import {
  ask,
  bar,
  confirmDelete,
  field,
  form,
  group,
  help,
  input,
  loading,
  nothing,
  problem,
  row,
  screen,
  sheet,
} from "./kit.js";

/**
 * @typedef {{name: string, user: string, host: string, port: number, indexed: number, problem: string | null,
 *   smtp: string | null, sender: string | null, known_smtp: string | null}} Mailbox
 * @typedef {{id: string, label: string, domains: string[], sign_in: string[], help: string, help_url: string,
 *   oauth_help: string | null, needs_secret: boolean, by_code: boolean}} Preset
 * @typedef {{flow: string, url: string, code: string | null, interval: number}} Flow
 */

const SIGN_IN_MS = 60_000;

export function open() {
  const content = loading(async (reload) => {
    /** @type {Mailbox[]} */
    const mailboxes = await api("GET", path`/mailboxes`);
    const rows = mailboxes.map((mailbox) => {
      const { name, host, indexed, smtp, problem: trouble } = mailbox;
      const facts = dotted(host, indexed && count(indexed, "mail"), smtp && "can send");
      const detail = trouble ? h("span", "problem", trouble) : facts;
      return row({ icon: "mail", title: name, detail, to: () => options(mailbox).then(reload) });
    });
    return [
      group("", rows) || nothing("No mailboxes yet."),
      button("button primary", () => add().then(reload), "Add a mailbox"),
    ];
  });
  const note = help(
    "Gofer searches and reads these directly. It never moves or deletes mail, and marks nothing as read. " +
      "It sends only where you turn that on, and shows you each mail first.",
  );
  return screen(bar("Mailboxes", "#/settings"), note, content);
}

/** @param {Mailbox} mailbox */
function options(mailbox) {
  const { name, user, host, port, smtp, sender } = mailbox;
  return sheet(name, (done) => {
    const check = async () => {
      const { problem: trouble } = await api("POST", path`/mailboxes/${name}/check`, {}, SIGN_IN_MS);
      toast(trouble ?? "Signed in without trouble.");
      done();
    };
    const remove = () =>
      confirmDelete(
        `Remove ${name}?`,
        "Gofer forgets its password. The mail itself is untouched.",
        "Remove",
        path`/mailboxes/${name}`,
      ).then(done);
    const stopSending = () => api("DELETE", path`/mailboxes/${name}/sending`).then(done);
    const rows = [
      smtp
        ? row({ icon: "mail", title: "Turn sending off", detail: `Sends from ${sender}`, to: stopSending })
        : row({ icon: "mail", title: "Turn sending on", to: () => startSending(mailbox).then(done) }),
      row({ icon: "check", title: "Check the sign-in", to: check }),
      row({ icon: "trash", title: "Remove", red: true, to: remove }),
    ];
    return [help(`${user} at ${host}:${port}`), group("", rows)];
  });
}

/** @param {string} server */
const smtpAddress = (server) => (server.includes("://") ? server : `smtp${/:(587|25)$/.test(server) ? "" : "s"}://${server}`);

const SMTP_HINT = "A host, or host:port. For STARTTLS, begin with smtp://.";

/** @param {Mailbox} mailbox */
function startSending({ name, user, known_smtp }) {
  const server = input({ required: true, inputMode: "url", placeholder: "smtp.example.com", value: known_smtp ?? "" });
  const from = input({ required: true, inputMode: "email", value: user.includes("@") ? user : "" });
  const wanted = () => ({ smtp: smtpAddress(server.value.trim()), sender: from.value.trim() });
  return ask(
    `Send from ${name}`,
    "Turn on",
    () => api("PUT", path`/mailboxes/${name}/sending`, wanted(), SIGN_IN_MS),
    field("Sending server", server, SMTP_HINT),
    field("From", from, "An address, or Your Name <address>."),
  );
}

/** @param {string} href @param {string} label */
const outward = (href, label, className = "button") =>
  h("a", { className, href, target: "_blank", rel: "noopener noreferrer" }, label);

/** @param {string} user @param {string} server */
function imapAddress(user, server) {
  const [, scheme, place] = server.match(/^(imaps?:\/\/)?(.*)/i) ?? [];
  return `${scheme ?? (place.endsWith(":143") ? "imap://" : "imaps://")}${encodeURIComponent(user)}@${place}`;
}

async function add() {
  /** @type {Preset[]} */
  const presets = await api("GET", path`/mailboxes/presets`);
  const address = input({ required: true, inputMode: "email", placeholder: "you@example.com" });
  const provider = h(
    "select",
    "input",
    h("option", { value: "" }, "Another IMAP server"),
    ...presets.map(({ id, label }) => h("option", { value: id }, label)),
  );
  const server = input({ required: true, inputMode: "url", placeholder: "imap.example.com" });
  const password = input({ required: true, type: "password", autocomplete: "new-password" });
  const clientId = input({ required: true });
  const clientSecret = input({ required: true, type: "password", autocomplete: "new-password" });
  const wantsOauth = h("input", { type: "checkbox" });
  const byCode = h("input", { type: "checkbox" });
  const sends = h("input", { type: "checkbox" });
  const outgoing = input({ required: true, inputMode: "url", placeholder: "smtp.example.com" });
  const certificate = h("textarea", { className: "input", rows: 3, spellcheck: false, autocapitalize: "none" });
  const ownCertificate = h("input", { type: "checkbox" });
  const rest = h("div", "form");

  const chosen = () => presets.find(({ id }) => id === provider.value);
  const byOauth = () =>
    chosen()?.sign_in.includes("oauth") && (wantsOauth.checked || !chosen()?.sign_in.includes("password"));
  const draw = () => {
    const preset = chosen();
    const oauth = byOauth();
    fill(
      rest,
      preset
        ? help(oauth ? preset.oauth_help : preset.help)
        : field("Server", server, "A host, or host:port. For STARTTLS, begin with imap://."),
      oauth ? field("Client ID", clientId) : field("Password", password),
      oauth && preset?.needs_secret && field("Client secret", clientSecret),
      preset?.sign_in.length === 2 && h("label", "check", wantsOauth, "Use OAuth instead"),
      oauth && preset?.by_code && h("label", "check", byCode, "Type a code instead of pasting an address"),
      h("label", "check", sends, "Let Gofer send from it"),
      sends.checked && !preset && field("Outgoing (SMTP)", outgoing, SMTP_HINT),
      !preset && h("label", "check", ownCertificate, "It has a self-signed certificate"),
      !preset && ownCertificate.checked && field("Certificate", certificate, "Paste it whole, from BEGIN CERTIFICATE on."),
      preset?.help_url ? outward(preset.help_url, `Help from ${preset.label}`, "button plain") : null,
    );
  };
  provider.onchange = wantsOauth.onchange = sends.onchange = ownCertificate.onchange = draw;
  address.oninput = () => {
    const domain = address.value.trim().toLowerCase().split("@").at(-1) ?? "";
    provider.value = presets.find(({ domains }) => domains.includes(domain))?.id ?? provider.value;
    draw();
  };
  draw();

  await sheet("Add a mailbox", (done) => {
    const signIn = async () => {
      const account = {
        address: address.value.trim(),
        preset: chosen()?.id,
        smtp: !sends.checked ? undefined : chosen() ? "on" : smtpAddress(outgoing.value.trim()),
        certificate: (!chosen() && ownCertificate.checked && certificate.value.trim()) || undefined,
      };
      if (byOauth()) {
        const client = { client_id: clientId.value.trim(), client_secret: clientSecret.value.trim() || undefined };
        const wanted = { ...account, ...client, paste: !byCode.checked };
        return element.replaceWith(consent(await api("POST", path`/mailboxes/oauth`, wanted, SIGN_IN_MS), done));
      }
      if (!chosen()) account.address = imapAddress(account.address, server.value.trim());
      await api("POST", path`/mailboxes`, { ...account, password: password.value }, SIGN_IN_MS);
      done();
    };
    const element = form("Sign in", signIn, field("Address or user name", address), field("Provider", provider), rest);
    return [element];
  });
}

/**
 * The provider's own sign-in: by a code to type there, or by pasting the address that it ends on.
 * @param {Flow} flow
 * @param {() => void} done
 */
function consent({ flow, url, code, interval }, done) {
  /** @param {object} body */
  const finish = async (body) => (await api("POST", path`/mailboxes/oauth/${flow}`, body, SIGN_IN_MS)).done && done();
  const link = outward(url, "Open the sign-in page");
  if (!code) {
    const pasted = input({ required: true, inputMode: "url" });
    const hint = "After you agree, the browser ends on a page that does not load. Copy its whole address here.";
    return form(
      "Finish",
      () => finish({ pasted: pasted.value.trim() }),
      link,
      field("The address it ended on", pasted, hint),
    );
  }
  const element = h(
    "div",
    "form",
    help("Type this code on the sign-in page, then come back. This closes by itself."),
    h("p", "code", code),
    link,
  );
  const poll = async () => {
    if (!element.isConnected) return;
    try {
      await finish({});
    } catch (error) {
      // The phone cuts this page's requests off while the user is on the provider's.
      if (!(error instanceof ApiError) || error.final) return fill(element, problem(error));
    }
    setTimeout(poll, interval * 1000);
  };
  setTimeout(poll, interval * 1000);
  return element;
}
