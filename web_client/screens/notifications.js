// Web push for this device, and why it may be unavailable.

import { api, path } from "../app/api.js";
import { button, h, toast } from "../app/dom.js";
import { showCode } from "./devices.js";
import { bar, group, loading, row, screen, toggle } from "./kit.js";

const installed = matchMedia("(display-mode: standalone)").matches;
// Only Safari on an iPhone or iPad has this property together with a touch screen.
const ios = "standalone" in navigator && navigator.maxTouchPoints > 0;

function obstacle() {
  if (!isSecureContext)
    return "Notifications need HTTPS, and this address is plain HTTP. Gofer's guide to remote access sets that up.";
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
  await (await subscription())?.unsubscribe(); // It may be for the key of another Gofer at this address.
  const { pushManager } = await navigator.serviceWorker.ready;
  const fresh = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  await api("PUT", path`/push`, { ...fresh.toJSON(), origin: location.origin });
}

async function turnOff() {
  await api("DELETE", path`/push`);
  await (await subscription())?.unsubscribe();
}

/** @param {() => Promise<void>} reload */
async function pushRows(reload) {
  /** @type {{key: string, endpoint: string | null}} */
  const { key, endpoint } = await api("GET", path`/push`);
  const on = (await subscription())?.endpoint === endpoint;
  const test = () => api("POST", path`/push/test`).then(() => toast("The push service took it."));
  const detail = "When Gofer needs you, is done, or has a reminder";
  return [
    toggle("Notify this phone", detail, on, (wanted) => (wanted ? turnOn(key) : turnOff()).then(reload)),
    on && row({ icon: "bell", title: "Try a notification", to: test }),
  ];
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
    return [why ? h("p", "warning", why) : group("", await pushRows(reload)), !installed && installing()];
  });
  return screen(bar("Notifications", "#/settings"), content);
}
