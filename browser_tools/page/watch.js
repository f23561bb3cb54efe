// Watching a document until it has done what it was going to do.

const listeners = new WeakSet();
const observed = new WeakSet();
let changes = 0;
let changedAt = 0;
let onChange = null;

const observer = new MutationObserver(() => {
  if (seen) seen.mutated = true;
  noteChange();
});

function noteChange() {
  changes++;
  changedAt = performance.now();
  onChange?.();
}

function watchRoot(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of ["input", "change", "toggle"]) root.addEventListener(type, noteChange, true);
}
watchRoot(document);

/** The shortest delay among the page's pending timers, and how many closed shadow roots it has made. */
function askProbe(about = "") {
  let answer = "Infinity 0";
  const hear = (event) => (answer = String(event.detail));
  const mark = (event) => listeners.add(event.composedPath()[0]);
  addEventListener(`${CHANNEL}-answer`, hear);
  addEventListener(`${CHANNEL}-listens`, mark, true);
  dispatchEvent(new CustomEvent(`${CHANNEL}-ask`, { detail: about }));
  removeEventListener(`${CHANNEL}-answer`, hear);
  removeEventListener(`${CHANNEL}-listens`, mark, true);
  const [timer, closedRoots] = answer.split(" ").map(Number);
  return { timer, closedRoots };
}

let hoverRules = { sheets: -1, selector: "" };

/** Elements that get the pointing cursor only under the pointer say so in the style sheets alone. */
function noteHoverCursors() {
  if (hoverRules.sheets !== document.styleSheets.length) {
    const rulesOf = (sheet) =>
      !sheet.href || sheet.href.startsWith(`${origin}/`) ? (attempt(() => [...sheet.cssRules]) ?? []) : [];
    const rules = [...document.styleSheets].flatMap(rulesOf).filter((rule) => rule.style?.cursor === "pointer");
    const selectors = rules
      .flatMap((rule) => rule.selectorText?.split(",") ?? [])
      .filter((each) => /\S:hover\s*$/.test(each));
    hoverRules = { sheets: document.styleSheets.length, selector: `:is(${selectors.join().replaceAll(":hover", "")})` };
  }
  if (hoverRules.selector !== ":is()")
    for (const el of attempt(() => document.querySelectorAll(hoverRules.selector)) ?? []) listeners.add(el);
}

/** Sheets from elsewhere, and selectors cut at a comma, are refused by the browser. */
function attempt(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof DOMException) return null;
    throw error;
  }
}

// Timers do not fire in a frame whose sandbox forbids scripts; the scheduler's tasks do.
const pause = (delay = 0) => scheduler.postTask(() => {}, { delay });
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), pause(50)]);

const moving = () =>
  document.getAnimations().some((animation) => {
    const { endTime } = animation.effect?.getComputedTiming() ?? {};
    const frames = animation.transitionProperty ?? "opacity";
    return (
      animation.playState === "running" &&
      endTime <= 1000 &&
      /opacity|transform|height|width|top|left|right|visib|translate|scale/.test(frames)
    );
  });

const LOADING =
  /^\W*(loading|please wait|searching|processing|uploading|saving|sending|submitting|one moment)\b.{0,30}$/im;

function saysLoading() {
  return Boolean(document.querySelector("[aria-busy=true]")) || LOADING.test(document.body?.innerText ?? "");
}

/**
 * Waits up to `limit` ms for the document to be loaded and still, with no timer of `horizon` ms or less pending.
 * A horizon of 0 is the quick look between two steps.
 */
async function calm(horizon, limit) {
  const start = performance.now();
  await pause();
  for (;;) {
    const now = performance.now();
    const { timer } = askProbe();
    const parsing = document.readyState === "loading";
    const loading = document.readyState !== "complete" && now < 2500;
    // What never stops moving is not waited for long.
    const stirring = horizon > 0 && now - start < 700 && (now - changedAt < 30 || moving());
    const due = timer <= Math.max(horizon, 10) || (horizon > 0 && timer <= 5000 && saysLoading());
    const busy = parsing || loading || stirring || due;
    if (!busy || now - start >= limit)
      return { busy, parsing, changes, expecting: timer <= 5000, type: document.contentType };
    await pause(horizon && due ? 15 : 4);
  }
}

const refreshesSoon = () =>
  performance.now() <
  1000 + 1000 * Math.min(parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content), 15);

/** Resolves at the next change, or after `limit` ms. */
async function change(limit) {
  await Promise.race([new Promise((resolve) => (onChange = resolve)), pause(limit)]);
  await pause(15);
  return { expecting: askProbe().timer <= 5000 || document.readyState !== "complete" || refreshesSoon() };
}

function rest(delay) {
  return pause(delay);
}
