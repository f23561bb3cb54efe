// The vault, by name. Only a password that Gofer made or replaced is ever shown again.

import { api, path } from "../app/api.js";
import { button, fill, h, iconButton, toast } from "../app/dom.js";
import { count, dotted, hostOf } from "../app/format.js";
import { ask, bar, confirmDelete, field, form, group, help, input, loading, nothing, row, screen, searchBox, sheet } from "./kit.js";

/**
 * @typedef {{name: string, origin: string, totp: boolean, user: string, can_be_shown: boolean, unsent: boolean,
 *   locked: boolean}} Secret
 * @typedef {{passwords: number, seeds: number, known: number, warning: string,
 *   unusable: {line: number, title: string, reason: string}[]}} Imported
 */

const NAME_HINT = "Letters, digits and . _ @ - only.";
const LISTED = 50;

export function open() {
  const content = loading(async (reload) => {
    /** @type {[Secret[], {name: string, label: string}[]]} */
    const [secrets, cards] = await Promise.all([api("GET", path`/secrets`), api("GET", path`/payment-cards`)]);
    const list = h("div", "sections");
    const show = (/** @type {string} */ words) => fill(list, ...secretList(secrets, words.toLowerCase(), reload));
    show("");
    const cardRows = cards.map(({ name, label }) => {
      const remove = () =>
        confirmDelete(`Delete ${label}?`, "Gofer can no longer pay with it.", "Delete", path`/payment-cards/${name}`);
      return row({ icon: "lock", title: label, end: iconButton("trash", `Delete ${label}`, () => remove().then(reload)) });
    });
    return [
      h(
        "div",
        "stack",
        button("button primary", () => add().then(reload), "Add a secret"),
        button("button", () => addCard().then(reload), "Add a payment card"),
        button("button", () => importFile().then(reload), "Import from a password manager"),
      ),
      group("Payment cards", cardRows, "A card is typed into a site only after you approve that."),
      secrets.length > 10 && searchBox("Search secrets", show),
      list,
    ];
  });
  const note = help(
    "A secret is stored encrypted and is typed only into its own site. The model sees its name, never its value.",
  );
  return screen(bar("Secrets", "#/settings"), note, content);
}

/** @param {Secret[]} secrets @param {string} words @param {() => unknown} reload */
function secretList(secrets, words, reload) {
  const found = secrets.filter(({ name, origin, user }) => `${name} ${origin} ${user}`.toLowerCase().includes(words));
  const rows = found.slice(0, LISTED).map(({ name, origin, totp, user, can_be_shown, unsent, locked }) => {
    const remove = () =>
      confirmDelete(`Delete ${name}?`, "Gofer can no longer sign in with it.", "Delete", path`/secrets/${name}`).then(
        reload,
      );
    const reveal = can_be_shown && !locked && button("button small", () => showPassword(name).catch(toast), "Show");
    if (reveal) reveal.setAttribute("aria-label", `Show ${name}`);
    const state = locked ? "locked: the server's key is missing" : unsent && "made, but not sent by Gofer";
    const element = row({
      icon: totp ? "clock" : "key",
      title: name,
      detail: dotted(origin, user, totp && "one-time codes", state),
      end: reveal,
    });
    element.append(iconButton("trash", `Delete ${name}`, remove));
    return element;
  });
  const more = found.length > LISTED ? `Showing ${LISTED} of ${found.length}. Search to find the others.` : "";
  return [group("Passwords and codes", rows, more) || nothing(words ? "Nothing matches." : "No passwords yet.")];
}

/** @param {string} name */
async function showPassword(name) {
  const { value } = await api("POST", path`/secrets/${name}/show`);
  const box = input({ value, readOnly: true, onfocus: () => box.select() });
  return sheet(name, () => [h("div", "form", field("Password", box, "Copy it into your own password manager."))]);
}

function addCard() {
  const number = input({ required: true, inputMode: "numeric", autocomplete: "cc-number" });
  const expiry = input({ required: true, inputMode: "numeric", autocomplete: "cc-exp", placeholder: "MM/YY" });
  const holder = input({ autocomplete: "cc-name", autocapitalize: "words" });
  const code = input({ type: "password", inputMode: "numeric" });
  const store = () =>
    api("POST", path`/payment-cards`, { number: number.value, expiry: expiry.value, holder: holder.value, code: code.value });
  return ask(
    "Add a payment card",
    "Store",
    store,
    field("Card number", number),
    field("Expiry", expiry),
    field("Name on the card", holder),
    field("Security code", code, "Leave it empty to be asked at each payment."),
  );
}

function importFile() {
  const file = input({ type: "file", required: true });
  return sheet("Import passwords", (done) => {
    const send = async () => {
      const imported = await api("POST", path`/secrets/import`, file.files?.[0], 120_000);
      element.replaceWith(h("div", "form", ...importReport(imported), button("button primary", done, "Done")));
    };
    const hint = "As exported by Chrome, Firefox, Apple Passwords, Bitwarden or 1Password.";
    const element = form("Import", send, field("CSV file", file, hint));
    return [element];
  });
}

/** @param {Imported} imported */
function importReport({ passwords, seeds, known, warning, unusable }) {
  const keys = seeds > 0 ? ` and ${count(seeds, "key")} for one-time codes` : "";
  const rows = unusable.map(({ line, title, reason }) => row({ title: dotted(`Line ${line}`, title), detail: h("p", "sentence", reason) }));
  return [
    h("p", { role: "status" }, `Imported ${count(passwords, "password")}${keys}.`, known > 0 && ` ${known} were here already.`, warning && ` ${warning}`),
    help("The file holds your passwords unencrypted: delete it now."),
    group("Not used", rows),
  ];
}

function add() {
  const site = input({ required: true, inputMode: "url", placeholder: "mail.example.com" });
  const name = input({ required: true, placeholder: "webmail" });
  const value = input({ required: true, type: "password", autocomplete: "new-password" });
  const user = input();
  const totp = h("input", { type: "checkbox" });
  const store = () =>
    api("POST", path`/secrets`, {
      name: name.value.trim(),
      site: site.value,
      value: value.value,
      totp: totp.checked,
      user: user.value,
    });
  return ask(
    "Add a secret",
    "Store",
    store,
    field("Site", site, "The address of its sign-in page."),
    field("Name", name, `${NAME_HINT} The same name replaces a secret.`),
    field("Account", user, "Optional: the mail address or login that goes with it. The model sees this."),
    field("Password or key", value),
    h("label", "check", totp, "This is a key for one-time codes (TOTP)"),
  );
}

/**
 * Store a password that was typed in chat; the server has its value.
 * @param {string} id
 * @param {string} site
 */
export async function keepTyped(id, site) {
  /** @type {Secret[]} */
  const stored = await api("GET", path`/secrets`);
  const host = hostOf(site)
    .replace(/^www\./, "")
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 60);
  let free = host;
  for (let number = 2; stored.some(({ name }) => name === free); number++) free = `${host}-${number}`;
  const name = input({ required: true, value: free });
  const store = () => api("POST", path`/secrets/typed`, { id, site, name: name.value.trim() });
  return ask(
    "Store this password",
    "Store",
    store,
    help(`It will be typed only into ${site}.`),
    field("Name", name, NAME_HINT),
  );
}
