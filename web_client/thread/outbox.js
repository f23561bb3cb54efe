// Messages stay on the phone until the server has them on disk. Each has an id, so sending one again is harmless.

import { api, ApiError, path } from "../app/api.js";
import { newId, save, saved } from "../app/saved.js";

/** The uploads under way. @type {Upload[]} */
let running = [];

/** @returns {Unsent[]} */
const all = () => saved("outbox", []);

/** @param {string} thread */
export const unsent = (thread) => all().filter((message) => message.thread === thread);

/** @param {(message: Unsent) => Partial<Unsent> | false} change */
const amend = (change) =>
  save(
    "outbox",
    all().map((message) => ({ ...message, ...change(message) })),
  );

/** @param {Unsent} message */
export const keep = (message) =>
  save("outbox", [...all(), { ...message, awaits: running.filter(({ thread }) => thread === message.thread) }]);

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
 * @param {string} thread @param {string} name @param {Promise<void>} arrival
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

/**
 * A message that still waits for a file must not start a turn after Stop.
 * @param {string} thread
 */
export const keepBack = (thread) =>
  amend(
    (message) => message.thread === thread && !!message.awaits?.length && { refused: "Not sent: you pressed Stop." },
  );

/** @param {string} id */
export const discard = (id) =>
  save(
    "outbox",
    all().filter((message) => message.id !== id),
  );

let flushing = Promise.resolve();
let busy = false;

/** Send all that waits by HTTP, in order. Announces each outcome as an "outbox" event. */
export const flush = () => (flushing = flushing.then(sendAll));

/** @param {AbortSignal} signal */
export function keepFlushing(signal) {
  addEventListener("online", flush, { signal });
  const timer = setInterval(() => busy || flush(), 3000);
  signal.addEventListener("abort", () => clearInterval(timer));
  flush();
}

async function sendAll() {
  busy = true;
  for (let message; (message = all().find((each) => !obstacle(each)));) {
    const { thread, id, text } = message;
    try {
      await api("POST", path`/threads/${thread}/frames`, { type: "say", id, text });
      discard(id);
    } catch (error) {
      if (!(error instanceof ApiError) || !error.final) break;
      const refused = (message.refused = error.message);
      amend((other) => other.id === id && { refused });
    }
    dispatchEvent(new CustomEvent("outbox", { detail: message }));
  }
  busy = false;
}
