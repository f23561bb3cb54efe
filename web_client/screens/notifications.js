// Web push for this device, why it may be unavailable, and the messengers that work without it.

import { api, path } from "../app/api.js";
import { button, h, toast } from "../app/dom.js";
import { showCode } from "./devices.js";
import { save, saved } from "../app/saved.js";
import { ask, bar, confirmDelete, field, group, input, loading, row, screen, sheet, toggle } from "./kit.js";

const installed = matchMedia("(display-mode: standalone)").matches;
// Only Safari on an iPhone or iPad has this property together with a touch screen.
const ios = "standalone" in navigator && navigator.maxTouchPoints > 0;

function obstacle() {
  if (!isSecureContext)
    return "Notifications need HTTPS or another app. This address is plain HTTP, so add a service below.";
  if (ios && !installed) return "On an iPhone or iPad, notifications work only once Gofer is on the Home Screen.";
  if (!("PushManager" in window && "Notification" in window)) return "This browser has no web push.";
  return (
    Notification.permission === "denied" && "Notifications are blocked for Gofer. Allow them in this phone's settings."
  );
}

async function subscription() {
  return (await navigator.serviceWorker.ready).pushManager.getSubscription();
}

/** @param {string} key */
async function turnOn(key) {
  // First, since iOS asks only straight after a tap.
  if ((await Notification.requestPermission()) !== "granted") throw new Error("Notifications were not allowed.");
  await subscribe(key);
}

/** @param {string} key */
async function subscribe(key) {
  await (await subscription())?.unsubscribe(); // It may be for the key of another Gofer at this address.
  const { pushManager } = await navigator.serviceWorker.ready;
  const fresh = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  await api("PUT", path`/push`, { ...fresh.toJSON(), origin: location.origin });
  save("push", true);
}

/** A browser may drop or replace a subscription without a word, so the app checks it whenever it is opened. */
export async function renew() {
  /** @type {{key: string, endpoint: string | null}} */
  const { key, endpoint } = await api("GET", path`/push`);
  if (!endpoint && !saved("push", false)) return;
  if ((await subscription())?.endpoint === endpoint) return save("push", true);
  // Safari subscribes only straight after a tap.
  await subscribe(key).catch(() => toast("Notifications have stopped. Turn them on again under Settings."));
}

async function turnOff() {
  await api("DELETE", path`/push`);
  save("push", false);
  await (await subscription())?.unsubscribe();
}

/** @param {() => Promise<void>} reload */
async function pushRows(reload) {
  /** @type {{key: string, endpoint: string | null}} */
  const { key, endpoint } = await api("GET", path`/push`);
  const on = (await subscription())?.endpoint === endpoint;
  const test = () => api("POST", path`/push/test`).then(() => toast("The push service took it."));
  const detail = "When Gofer needs you, is done, or has news";
  return [
    toggle("Notify this phone", detail, on, (wanted) => (wanted ? turnOn(key) : turnOff()).then(reload)),
    on && row({ icon: "bell", title: "Try a notification", to: test }),
  ];
}

/** @typedef {{id: string, service: string | null, fixed: boolean, failing: boolean}} Messenger */

/** @param {() => Promise<void>} reload */
async function messengerGroup(reload) {
  /** @type {{messengers: Messenger[], with_text: boolean}} */
  const { messengers, with_text } = await api("GET", path`/messengers`);
  const rows = messengers.map((messenger) =>
    row({
      icon: messenger.service && !messenger.failing ? "bell" : "alert",
      title: messenger.service ?? "A URL that cannot be used",
      detail: messenger.failing ? "It did not take the last message" : messenger.fixed && "Set where Gofer runs",
      to: () => showMessenger(messenger).then(reload),
    }),
  );
  const telling = toggle("Say what it is about", "The service can then read it", with_text, (wanted) =>
    api("PUT", path`/messengers/text`, { with_text: wanted }),
  );
  return group(
    "Through another app",
    [...rows, row({ icon: "plus", title: "Add a service", to: () => addMessenger().then(reload) }), rows.length > 0 && telling],
    "ntfy, Telegram, Signal and others. They work with Gofer closed and without HTTPS, and carry only the kind of news and a link, unless you let them say more.",
  );
}

function addMessenger() {
  const url = input({ required: true, inputMode: "url", placeholder: "ntfys://ntfy.sh/a-long-secret-topic" });
  const add = () => api("POST", path`/messengers`, { url: url.value, origin: location.origin }, 60_000);
  const hint = "For ntfy: ntfys://ntfy.sh/ and a long topic that you make up, which you then follow in the ntfy app. For Telegram: tgram://BOT_TOKEN/CHAT_ID. It is kept encrypted, and never shown again.";
  return ask("Add a service", "Try it and add", add, field("Its address (an Apprise URL)", url, hint));
}

/** @param {Messenger} messenger */
function showMessenger({ id, service, fixed }) {
  const test = () => api("POST", path`/messengers/${id}/test`, undefined, 60_000).then(() => toast("It took the message."));
  const remove = () => confirmDelete(`Remove ${service ?? "this service"}?`, "No more notifications go there.", "Remove", path`/messengers/${id}`);
  return sheet(service ?? "Service", (done) => [
    group("", [
      row({ icon: "bell", title: "Send a trial message", to: () => (done(), test()) }),
      !fixed && row({ icon: "trash", title: "Remove", red: true, to: async () => (await remove()) && done() }),
    ]),
  ]);
}

function installing() {
  const steps = ios
    ? "Tap Share, then Add to Home Screen. The app there starts signed out, so take a code along."
    : "Choose “Install app” or “Add to Home screen” in the browser's menu. If it asks for a code, make one here.";
  return h(
    "section",
    "card",
    h("h2", {}, "Add Gofer to the Home Screen"),
    h("p", "muted", steps),
    button("button", showCode, "Make a pairing code"),
  );
}

export function open() {
  const content = loading(async (reload) => {
    const why = obstacle();
    const push = why ? h("p", "warning", why) : group("", await pushRows(reload));
    return [push, await messengerGroup(reload), !installed && installing()];
  });
  return screen(bar("Notifications", "#/settings"), content);
}
