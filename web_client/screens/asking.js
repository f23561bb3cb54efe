// Which commits get a card, and the endpoints that the user has marked as only reading.

import { api, path } from "../app/api.js";
import { button, byId, h, toast } from "../app/dom.js";
import { dotted, hostOf, moment } from "../app/format.js";
import { bar, group, loading, row, screen } from "./kit.js";

const CHOICES = {
  final: ["Only before what is final", "Paying, sending, deleting for good. Changes that you asked for are listed."],
  every: ["Before every change", "Also a date, a label, a basket or a draft."],
};

/** @param {string} ask */
async function choose(ask) {
  await api("PUT", path`/settings/ask`, { ask });
  dispatchEvent(new Event("asking"));
}

/** @param {Visit} visit */
export function open({ signal }) {
  const content = loading(async (reload) => {
    /** @type {[{ask: string, fixed: string[]}, {endpoint: string, at: string}[]]} */
    const [{ ask, fixed }, endpoints] = await Promise.all([
      api("GET", path`/settings`),
      api("GET", path`/reading-endpoints`),
    ]);
    const disabled = fixed.includes("ask");
    const choices = Object.entries(CHOICES).map(([value, [title, detail]]) => {
      const onchange = () => choose(value).catch((error) => (toast(error), reload()));
      const radio = h("input", { type: "radio", name: "ask", checked: value === ask, disabled, onchange });
      return h("label", "row check", radio, h("span", {}, title, h("small", {}, detail)));
    });
    const reading = endpoints.map(({ endpoint, at }) => {
      const remove = () => api("DELETE", path`/reading-endpoints?endpoint=${endpoint}`).then(reload);
      const [, address, ...operation] = endpoint.split(" ");
      const detail = dotted([address.replace(/^\w+:\/\/[^/]*/, ""), ...operation].join(" "), moment(at));
      return row({ title: hostOf(address), detail, end: button("button plain", remove, "Remove") });
    });
    return [
      group("Ask me", choices, disabled ? "GOFER_ASK is set where Gofer runs, and can be changed only there." : ""),
      group(
        "Requests that only read",
        reading.length ? reading : [row({ title: "None" })],
        "Gofer lets these pass without asking. “This only reads” on an approval adds one.",
      ),
    ];
  });
  addEventListener("asking", content.reload, { signal });
  return screen(bar("When Gofer asks", "#/settings"), content);
}

/**
 * For a home that an earlier version made. It stands above every screen until it is answered, on any phone.
 * @param {AbortSignal} signal
 */
export function offer(signal) {
  const answer = (/** @type {string} */ ask) => choose(ask).then(() => toast("Saved. You can change it under Settings, When Gofer asks."));
  const strip = h(
    "section",
    { className: "switch", "aria-label": "Fewer approvals" },
    h("b", {}, "Gofer can now ask less"),
    h("p", {}, "So far it asks before every change. It could ask only before paying, sending or deleting, and list what else it changed for you."),
    h(
      "div",
      "pair",
      button("button", () => answer("every"), "Keep asking"),
      button("button primary", () => answer("final"), "Ask less"),
    ),
  );
  const remove = () => strip.remove();
  const check = async () => strip.isConnected && !(await api("GET", path`/me`)).may_ask_less && remove();
  addEventListener("asking", remove, { signal });
  for (const type of ["visibilitychange", "hashchange"]) addEventListener(type, () => check().catch(console.warn), { signal });
  signal.addEventListener("abort", remove);
  byId("frame").prepend(strip);
}
