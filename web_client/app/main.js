// Starts the app and shows the screen that the address names. Only the thread screen is loaded up front.

import { keepFlushing, unsent } from "../thread/outbox.js";
import { Thread } from "../thread/thread.js";
import { api, path } from "./api.js";
import { byId, fill, styled, toast } from "./dom.js";
import { followPlace, goBack, replacePlace, threadLink } from "./place.js";
import { followReminders } from "./reminders.js";
import { newId, save, saved, savedUnder } from "./saved.js";
import { followViewport } from "./viewport.js";

/** Each is a module in screens/ whose `open` takes a `Visit`. */
const SCREENS =
  "asking cases details devices documents live mail memory model notifications plans record secrets settings threads trusted".split(" ");

const main = byId("main");
const paired = new AbortController();
/** The thread stays connected, and keeps its place, under the screens opened from it. */
let current = /** @type {Thread | null} */ (null);
let stay = new AbortController();
let visit = new AbortController();

/** A new thread that was left with a draft and nothing else. */
const unbegun = () => savedUnder("draft ").find((id) => !saved(`knows ${id}`, null) && !unsent(id).length);

/** @param {string[]} parts */
async function show(parts) {
  if (paired.signal.aborted) return;
  const thread = parts[0] === "t" && /^[\w-]{1,64}$/.test(parts[1] ?? "") ? parts[1] : "";
  const [name, ...rest] = thread ? parts.slice(2) : parts;
  if (!thread && !SCREENS.includes(name)) {
    return replacePlace(threadLink(name === "new" ? (unbegun() ?? newId()) : saved("thread", newId())));
  }
  visit.abort();
  const { signal } = (visit = new AbortController());
  if (thread && thread !== current?.thread) {
    stay.abort();
    stay = new AbortController();
    current = new Thread(thread, stay.signal);
    fill(main, current.element);
    save("thread", thread);
  }
  let screen = null;
  if (SCREENS.includes(name)) {
    const loaded = await styled(import(`../screens/${name}.js`)).catch(toast);
    if (signal.aborted) return;
    if (!loaded) return goBack("#/");
    screen = loaded.open({ thread, rest, signal, current });
  }
  for (const child of [...main.children]) if (child !== current?.element) child.remove();
  if (current) current.element.hidden = screen !== null;
  if (screen) main.append(screen);
  screen?.querySelector("h1")?.focus();
}

async function greet() {
  const me = await api("GET", path`/me`);
  save("me", me);
  if (me.may_ask_less) styled(import("../screens/asking.js")).then(({ offer }) => offer(paired.signal), console.warn);
  current?.redraw();
  api("PUT", path`/me`, { zone: Intl.DateTimeFormat().resolvedOptions().timeZone }).catch(console.warn);
}

async function showPairing() {
  save("me", null);
  paired.abort();
  visit.abort();
  stay.abort();
  fill(byId("side"));
  fill(main, (await styled(import("../screens/pair.js"))).open());
}

function showListWhenWide() {
  const wide = matchMedia("(min-width: 740px)");
  const place = async () => {
    if (!wide.matches || paired.signal.aborted) return;
    wide.onchange = null;
    fill(byId("side"), (await styled(import("../screens/threads.js"))).sidebar(paired.signal));
  };
  wide.onchange = place;
  place().catch(console.warn);
}

async function keepForOffline() {
  await navigator.serviceWorker.register("/worker.js");
  const { active } = await navigator.serviceWorker.ready;
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  active?.postMessage(["/", ...loaded, "/thread/history.js", "/styles/history.css"]);
}

/**
 * An app on the Home Screen has no Back button, so a file must not take its place.
 * @param {MouseEvent} event
 */
function openFileInApp(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (link?.origin !== location.origin || !link.pathname.startsWith("/api/")) return;
  event.preventDefault();
  styled(import("../screens/file.js")).then(({ showFile }) => showFile(link.href)).catch(toast);
}

followViewport();
if ("standalone" in navigator && navigator.standalone) addEventListener("click", openFileInApp);
addEventListener("unpaired", showPairing, { once: true });
// A phone that has signed in before opens at once, so that with no connection a message can still go in the outbox.
const greeting = greet().catch(console.warn);
if (!saved("me", null)) await greeting;
if (!paired.signal.aborted) {
  followPlace(show);
  showListWhenWide();
  keepFlushing(paired.signal);
  followReminders(paired.signal);
  if ("serviceWorker" in navigator) keepForOffline().catch(console.warn);
}
