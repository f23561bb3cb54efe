// Watching a document change, and waiting until it has stopped.

import { askForDescription } from "./layers.js";
import { seen } from "./seen.js";

/** Elements that listen for the pointer. */
export const listeners = new WeakSet();
/** Panes whose scrolling the page listens for, and elements that it waits to see. */
export const watchers = { scrolled: new WeakSet(), sighted: /** @type {WeakRef<El>[]} */ ([]) };
const observed = new WeakSet();
export let changes = 0;
let changedAt = 0;
/** @type {((value?: unknown) => void) | null} */
let onChange = null;

const observer = new MutationObserver(() => {
  seen.mutated = true;
  noteChange();
});

function noteChange() {
  changes++;
  changedAt = performance.now();
  onChange?.();
}

/** @param {Root} root */
export function watchRoot(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["input", "change", "toggle"]) root.addEventListener(type, noteChange, true);
}
watchRoot(document);

/**
 * What probe.js answers, or `answer` where it does not run.
 * @param {string} about @param {string} answer
 */
export function probeSays(about, answer) {
  /** @param {Event} event */
  const hear = (event) => (answer = String(/** @type {CustomEvent<unknown>} */ (event).detail));
  /** @param {Event} event */
  const mark = (event) => {
    const [el, { detail }] = [/** @type {El} */ (event.composedPath()[0]), /** @type {CustomEvent<unknown>} */ (event)];
    if (detail === "sight") watchers.sighted = [...watchers.sighted.slice(-200), new WeakRef(el)];
    else (detail === "scroll" ? watchers.scrolled : listeners).add(el);
  };
  addEventListener(`${CHANNEL}-answer`, hear);
  if (about) addEventListener(`${CHANNEL}-listens`, mark, true);
  dispatchEvent(new CustomEvent(`${CHANNEL}-ask`, { detail: about }));
  removeEventListener(`${CHANNEL}-answer`, hear);
  if (about) removeEventListener(`${CHANNEL}-listens`, mark, true);
  return answer;
}

/** The shortest delay among the page's pending timers, how many closed shadow roots it has made, and if it printed. */
export function askProbe(about = "") {
  const [timer, closedRoots, printed] = probeSays(about, "Infinity 0 0").split(" ").map(Number);
  return { timer, closedRoots, printed: printed === 1 };
}

/** Whether the document is as the last walk saw it, and has nothing planned. */
export const standsStill = () => !seen.mutated && askProbe().timer > 5000;

// Timers do not fire in a frame whose sandbox forbids scripts; the scheduler's tasks do.
export const pause = (delay = 0) => scheduler.postTask(() => {}, { delay });
export const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), pause(50)]);

/** @param {Animation & Partial<CSSTransition>} animation */
export const transitionOf = (animation) => animation.transitionProperty;

/** @param {Animation} animation */
export const runsBriefly = (animation) =>
  animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= 1000;

const moving = () =>
  document.getAnimations().some((animation) => {
    const property = transitionOf(animation) ?? "opacity";
    return (
      runsBriefly(animation) && /opacity|transform|height|width|top|left|right|visib|translate|scale/.test(property)
    );
  });

const LOADING =
  /^\W*(loading|please wait|searching|processing|uploading|saving|sending|submitting|one moment)\b.{0,30}$/im;

export function saysLoading() {
  return Boolean(document.querySelector("[aria-busy=true]")) || LOADING.test(document.body?.innerText ?? "");
}

function isUnfinished() {
  if (document.readyState !== "loading") return document.readyState !== "complete";
  // A page that writes itself anew, and does not close the document, says "loading" for ever.
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return !entry?.domContentLoadedEventStart;
}

/**
 * Waits up to `limit` ms for the document to be loaded and still, with no timer of `horizon` ms or less pending.
 * A horizon of 0 is the quick look between two steps.
 * @param {number} horizon @param {number} limit @returns {Promise<Reply.LoadState>}
 */
export async function calm(horizon, limit) {
  const start = performance.now();
  await pause();
  for (;;) {
    if (horizon) askForDescription();
    const now = performance.now();
    const { timer, printed } = askProbe();
    const unfinished = isUnfinished();
    const parsing = unfinished && document.readyState === "loading";
    const loading = unfinished && now < 2500;
    // What never stops moving is not waited for long.
    const changing = horizon > 0 && now - start < 700 && (now - changedAt < 30 || moving());
    const due = timer <= Math.max(horizon, 10) || (horizon > 0 && timer <= 5000 && saysLoading());
    const busy = parsing || loading || changing || due;
    if (!busy || now - start >= limit)
      return { busy, parsing, changes, printed, expecting: timer <= 5000, type: document.contentType };
    await pause(horizon && due ? 15 : 4);
  }
}

const refreshesSoon = () =>
  performance.now() <
  1000 +
    1000 *
      Math.min(parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? ""), 15);

/**
 * Resolves at the next change, or after `limit` ms.
 * @param {number} limit @returns {Promise<Reply.Change>}
 */
export async function change(limit) {
  await Promise.race([new Promise((resolve) => (onChange = resolve)), pause(limit)]);
  await pause(15);
  return { expecting: askProbe().timer <= 5000 || isUnfinished() || refreshesSoon() };
}

/** @param {number} delay */
export function rest(delay) {
  return pause(delay);
}
