// All that the phone sends to a thread waits here, and goes out in order: messages, decisions and Stop.
// Each has an id, so sending one again is harmless.

import { api, ApiError, path } from "../app/api.js";
import { toast } from "../app/dom.js";
import { threadsChanged } from "../app/place.js";
import { newId, save, saved } from "../app/saved.js";

/** When to try beside a request that has no answer yet: its connection may only look open. */
const TRIES_MS = [0, 1500, 6000];
const GONE = 410;

/** The uploads under way. @type {Upload[]} */
let running = [];
let stopWaiting = () => {};

/** @returns {Unsent[]} */
export const all = () => saved("outbox", []);

/** @param {string} thread */
export const unsent = (thread) => all().filter((entry) => entry.thread === thread);

/** @param {string} thread */
export const messages = (thread) => unsent(thread).filter(({ frame }) => !frame);

/** @param {(entry: Unsent) => Partial<Unsent> | false} change */
const amend = (change) => save("outbox", all().map((entry) => ({ ...entry, ...change(entry) })));

/** @param {(entry: Unsent) => unknown} unwanted */
export const discard = (unwanted) => save("outbox", all().filter((entry) => !unwanted(entry)));

/** @param {string} thread @param {Partial<Unsent>} entry */
const add = (thread, entry) => save("outbox", [...all(), { thread, id: newId(), text: "", at: Date.now(), ...entry }]);

/** What the user does next overrules a decision that has not gone out. @param {string} thread */
const dropDecisions = (thread) => discard((entry) => entry.thread === thread && entry.frame?.type === "decide");

/** @param {string} thread @param {string} id @param {string} text @param {string[]} replaces */
export function say(thread, id, text, replaces) {
  dropDecisions(thread);
  const awaits = running.filter((upload) => upload.thread === thread);
  add(thread, { id, text, replaces, awaits, knows: saved(`knows ${thread}`, { seq: 0 }) });
  flush();
}

/** @param {string} thread @param {object} decision */
export function decide(thread, decision) {
  dropDecisions(thread);
  add(thread, { frame: { type: "decide", ...decision, after_message: messages(thread).at(-1)?.id } });
  return flush();
}

/** No message that still waits may start a turn after Stop. @param {string} thread */
export function stop(thread) {
  dropDecisions(thread);
  for (const message of messages(thread).filter(({ refused }) => !refused)) {
    const refused = message.tried ? "Taken back: you pressed Stop." : "Not sent: you pressed Stop.";
    amend(({ id }) => id === message.id && { refused });
    withdraw(message);
  }
  add(thread, { frame: { type: "stop" } });
  stopWaiting();
  return flush();
}

/**
 * Take a message out, to edit it.
 * @param {string} id @returns {string[]} What its next version replaces.
 */
export function takeBack(id) {
  const message = all().find((entry) => entry.id === id);
  if (!message) return [id];
  discard((entry) => entry.id === id);
  withdraw(message);
  stopWaiting();
  flush();
  return [...(message.replaces ?? []), ...(message.tried ? [id] : [])];
}

/** @param {Unsent} message */
const withdraw = ({ thread, id, tried }) => tried && add(thread, { frame: { type: "withdraw", message: id } });

/**
 * Empties a deleted thread's outbox and draft into the draft of a new thread.
 * @param {string} thread @returns {string} The new thread.
 */
export function rescue(thread) {
  const next = newId();
  const texts = [...messages(thread).map(({ text }) => text), saved(`draft ${thread}`, "")];
  save(`draft ${next}`, texts.join("\n").trim() || null);
  for (const key of ["draft", "knows", "replaces"]) save(`${key} ${thread}`, null);
  if (saved("thread", "") === thread) save("thread", next);
  discard((entry) => entry.thread === thread);
  return next;
}

/**
 * Why a message is not being sent; empty if it is. An upload that failed, or ended with its page, is awaited for good.
 * @param {Unsent} message
 */
export function obstacle({ refused, awaits = [] }) {
  const lost = awaits.find(({ key }) => !running.some((upload) => upload.key === key));
  if (refused) return refused;
  if (lost) return `Not sent: ${lost.name} was not attached.`;
  return awaits.length ? `Waiting for ${awaits[0].name}` : "";
}

/**
 * Keeps the messages written meanwhile from overtaking a file. Announces its end as an "uploaded" event.
 * @param {string} thread @param {string} name @param {Promise<unknown>} arrival
 */
export async function sendFirst(thread, name, arrival) {
  const key = newId();
  running.push({ key, thread, name });
  try {
    await arrival;
    amend(({ awaits }) => ({ awaits: awaits?.filter((upload) => upload.key !== key) }));
    flush();
  } finally {
    running = running.filter((upload) => upload.key !== key);
    dispatchEvent(new Event("uploaded"));
  }
}

let flushing = Promise.resolve();
let busy = false;

/** Send all that waits. Announces each try as a "sending" event, and each outcome as an "outbox" event. */
export const flush = () => (flushing = flushing.then(sendAll));

/** @param {AbortSignal} signal */
export function keepFlushing(signal) {
  addEventListener("online", () => (stopWaiting(), flush()), { signal });
  const timer = setInterval(() => busy || flush(), 3000);
  signal.addEventListener("abort", () => clearInterval(timer));
  flush();
}

/** @param {Unsent} entry */
function frameOf({ id, text, frame, knows, replaces, at = Date.now() }) {
  if (!frame) return { type: "say", id, text, knows, replaces };
  return { ...frame, once: id, waited_s: Math.max(0, Date.now() - at) / 1000 };
}

/** @param {Unsent} entry @returns {Promise<boolean>} False if the wait was given up. */
async function deliver(entry) {
  /** @type {number[]} */
  let timers = [];
  dispatchEvent(new CustomEvent("sending", { detail: { thread: entry.thread, frame: frameOf(entry) } }));
  try {
    return await new Promise((resolve, reject) => {
      const post = () => api("POST", path`/threads/${entry.thread}/frames`, frameOf(entry)).then(() => resolve(true), reject);
      stopWaiting = () => resolve(false);
      timers = TRIES_MS.map((wait) => setTimeout(post, wait));
    });
  } finally {
    timers.forEach(clearTimeout);
  }
}

async function sendAll() {
  busy = true;
  for (let entry; (entry = all().find((each) => !obstacle(each)));) {
    const { id, thread, frame } = entry;
    const outcome = { ...entry, gone: false };
    amend((other) => other.id === id && { tried: true });
    try {
      if (!(await deliver(entry))) continue;
    } catch (error) {
      if (!(error instanceof ApiError) || !error.final) break;
      Object.assign(outcome, { refused: error.message, gone: error.status === GONE });
      if (frame) toast(error);
    }
    // Once the user is told that an earlier version arrived, sending this one too is their own choice.
    if (outcome.refused && !frame) amend((other) => other.id === id && { refused: outcome.refused, replaces: [] });
    else discard((other) => other.id === id);
    dispatchEvent(new CustomEvent("outbox", { detail: outcome }));
    if (outcome.gone && messages(thread).length) {
      rescue(thread);
      toast("A thread was deleted before your message went out. The message is now a draft in the list of threads.");
      threadsChanged();
    }
  }
  busy = false;
}
