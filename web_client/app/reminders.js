// A strip above every screen for the reminders that no phone has shown yet, one at a time.

import { api, path } from "./api.js";
import { byId, fill, h, iconButton } from "./dom.js";
import { icon } from "./icons.js";
import { threadLink, threadsChanged } from "./place.js";

const POLL_MS = 10_000;

/** @param {AbortSignal} signal */
export function followReminders(signal) {
  const strip = byId("reminder");
  let shown = "";
  const draw = async () => {
    /** @type {{thread: string, seq: number, text: string, is_reminder: boolean}[]} */
    const unseen = await api("GET", path`/unseen-reminders`);
    // The oldest first, since dismissing one also dismisses those before it in its thread.
    const [due, ...more] = unseen.filter(({ thread }) => location.hash !== threadLink(thread));
    const key = JSON.stringify([due, more.length]);
    if (key === shown || signal.aborted) return;
    shown = key;
    if (!due) return fill(strip);
    const dismiss = () => api("POST", path`/threads/${due.thread}/seen`, { seq: due.seq }).then(threadsChanged);
    const text = due.is_reminder ? `Reminder: ${due.text}` : due.text;
    const link = h("a", { href: threadLink(due.thread) }, icon("bell"), h("span", {}, text));
    fill(strip, link, more.length > 0 && h("b", {}, `+${more.length} more`), iconButton("close", "Dismiss the reminder", dismiss));
  };
  const check = () => document.hidden || draw().catch(console.warn);
  const timer = setInterval(check, POLL_MS);
  for (const type of ["threads", "hashchange", "visibilitychange"]) addEventListener(type, check, { signal });
  signal.addEventListener("abort", () => (clearInterval(timer), fill(strip)));
  check();
  followNotifications(signal);
}

/** Follows a tap on a notification, and keeps this phone's push subscription alive. @param {AbortSignal} signal */
function followNotifications(signal) {
  if (!("serviceWorker" in navigator && "Notification" in window)) return;
  // The worker leaves the address in a cache too, since an app that was asleep may miss its message.
  const follow = async () => {
    const cache = await caches.open("tapped");
    const tapped = await (await cache.match("/tapped"))?.json();
    if ((await cache.delete("/tapped")) && Date.now() - tapped?.at < 60_000) location.assign(tapped.link);
  };
  const wake = () => {
    if (document.hidden) return;
    follow().catch(console.warn);
    if (Notification.permission === "granted") import("../screens/notifications.js").then(({ renew }) => renew()).catch(console.warn);
  };
  navigator.serviceWorker.addEventListener("message", () => follow().catch(console.warn), { signal });
  navigator.serviceWorker.startMessages();
  addEventListener("visibilitychange", wake, { signal });
  wake();
}
