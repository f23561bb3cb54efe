// One thread's connection to the server: its latest events by HTTP, then the socket, and HTTP again whenever that is down.

import { api, ApiError, path, socketTo } from "../app/api.js";
import { threadsChanged } from "../app/place.js";

const PAGE = 200;
const PONG_MS = 1500;
const FETCH_MS = 10_000;
const CHECK_MS = 20_000;

/**
 * @typedef {object} Listener
 * @property {() => void} changed `events`, `streamed` or `reachable` is another now.
 * @property {(text: string) => void} refused
 * @property {(warning?: string) => void} deleted
 */

export class Channel {
  /** The thread's last events, without a gap. @type {Stored[]} */
  events = [];
  /** The prose of the model call that is under way. */
  streamed = "";
  loaded = false;
  reachable = true;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {((alive: boolean) => void)[]} */
  #pongs = [];
  #failures = 0;
  #retry = 0;
  #connecting = false;

  /** @param {string} thread @param {Listener} listener @param {AbortSignal} signal */
  constructor(thread, listener, signal) {
    this.thread = thread;
    this.listener = listener;
    this.signal = signal;
    const check = () => document.hidden || this.check();
    const timer = setInterval(check, CHECK_MS);
    document.addEventListener("visibilitychange", check, { signal });
    for (const name of ["online", "offline", "pageshow"]) addEventListener(name, check, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.#drop();
    });
    this.#connect();
  }

  get #last() {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** Whether the socket answers. After a lock, a phone can hold one that looks open and is dead. */
  async check() {
    const socket = this.#socket;
    if (socket?.readyState === WebSocket.CONNECTING) return false;
    /** @type {boolean} */
    const alive = await new Promise((resolve) => {
      if (!this.offer({ type: "ping" })) return resolve(false);
      this.#pongs.push(resolve);
      setTimeout(resolve, PONG_MS, false);
    });
    if (!alive && socket === this.#socket) this.#connect();
    return alive;
  }

  /**
   * Put a frame on the socket, if there is one. It may never arrive.
   * @param {object} frame
   */
  offer(frame) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(frame));
    return true;
  }

  /** Fetch what is new by HTTP. After a long absence only the latest page is taken. */
  async catchUp() {
    const known = this.events.at(-1);
    const url = path`/threads/${this.thread}/timeline?after=${known ? known.seq - 1 : 0}&limit=${PAGE}`;
    /** @type {Stored[]} */
    const page = await api("GET", url, undefined, FETCH_MS);
    if (this.signal.aborted) return;
    // The last known event is asked for again: it is gone only if its thread was deleted meanwhile.
    if (known && (!page.length || (page[0].seq === known.seq && page[0].at !== known.at)))
      return this.listener.deleted();
    if (page.length && page[0].seq > this.#last + 1) this.events = [];
    for (const event of page) this.#take(event);
    this.loaded = this.reachable = true;
    this.listener.changed();
  }

  async loadEarlier() {
    const first = this.events[0].seq;
    const page = await api("GET", path`/threads/${this.thread}/timeline?before=${first}&limit=${PAGE}`);
    if (this.events[0].seq === first) this.events = [...page, ...this.events];
  }

  async #connect() {
    if (this.#connecting || this.signal.aborted) return;
    this.#drop();
    this.#connecting = true;
    const again = this.loaded;
    try {
      await this.catchUp();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.reachable = false;
      this.listener.changed();
      return this.#connectLater();
    } finally {
      this.#connecting = false;
    }
    if (this.signal.aborted) return;
    if (again) threadsChanged(); // A rename is no event, so it is not among what was fetched.
    const socket = (this.#socket = socketTo(`/ws/${this.thread}?after=${this.#last}`));
    socket.onopen = () => (this.#failures = 0);
    socket.onmessage = (message) => this.#receive(JSON.parse(message.data));
    socket.onclose = () => this.#connectLater();
    setTimeout(() => socket === this.#socket && socket.readyState === WebSocket.CONNECTING && this.#connect(), 5000);
  }

  /** Each try fetches what is new, so behind a proxy that lets no socket through, this is the polling. */
  #connectLater() {
    this.#drop();
    const wait = Math.min(250 * 2 ** this.#failures++, this.reachable ? 1500 : 4000);
    this.#retry = setTimeout(() => document.hidden || this.#connect(), wait);
  }

  #drop() {
    clearTimeout(this.#retry);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.#socket = null;
    this.streamed = "";
    for (const resolve of this.#pongs.splice(0)) resolve(false);
  }

  /** @param {any} frame */
  #receive(frame) {
    if (frame.type === "pong") return this.#pongs.shift()?.(true);
    if (frame.type === "deleted") return this.listener.deleted(frame.text);
    if (frame.type === "renamed") return void threadsChanged();
    // The outbox sends each frame by HTTP too, and tells of a refusal itself.
    if (frame.type === "error" && !frame.id) return this.listener.refused(frame.text);
    if (frame.type === "delta") this.streamed += frame.text;
    if (frame.seq) this.#take(frame);
    this.listener.changed();
  }

  /** @param {Stored} event */
  #take(event) {
    if (event.seq <= this.#last) return;
    this.events.push(event);
    if (event.type !== "said") this.streamed = "";
  }
}
