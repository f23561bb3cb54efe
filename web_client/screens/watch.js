// The live view's socket. It is open only while the screen is on show, since that is what makes frames flow.

import { path, socketTo } from "../app/api.js";

/**
 * @typedef {object} Page
 * @property {string | null} url @property {number} width @property {number} height
 * @property {{kind: string, message: string, suggested: string} | null} dialog
 * @property {{accept: string, multiple: boolean} | null} wants_file
 * @property {{text: string, is_pages: boolean, file: string | null}[]} notices
 * @property {string | null} problem
 *
 * @typedef {{at: number, label: string, group: string, selected: boolean}} Choice
 * @typedef {{kind: string, choices: Choice[], multiple: boolean, dropped: number[]}} Field The one that has the focus.
 *
 * @typedef {object} Watcher
 * @property {(page: Page, jpeg: Blob) => Promise<void>} show The next frame comes once this settles.
 * @property {(connected: boolean) => void} connected
 */

const DEAD_MS = 20_000;
const RETRY_MS = 1000;
const LOST = "The live view has lost its connection; trying again.";
const UNSURE = "The connection was lost. Check whether the page got your last input.";
/** Closing with this keeps the page as it is, at the phone's size. */
const BACK_SOON = 4000;

export class Watch {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {{resolve: (field: Field | null) => void, reject: (error: Error) => void}[]} */
  #unanswered = [];
  #retry = 0;
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {string} thread @param {Watcher} watcher @param {AbortSignal} signal */
  constructor(thread, watcher, signal) {
    this.thread = thread;
    this.watcher = watcher;
    document.addEventListener("visibilitychange", () => this.#followScreen(), { signal });
    signal.addEventListener("abort", () => this.#close(1000));
    this.#open();
  }

  /** Whether the page is still behind with earlier input. */
  get busy() {
    return this.#unanswered.length > 0;
  }

  /** For input that is still right when it comes late, as a tap is not. @returns {Promise<void>} */
  ready() {
    return new Promise((resolve) => (this.#socket?.readyState === WebSocket.OPEN ? resolve() : this.#waiting.push(resolve)));
  }

  /** @param {object} input @returns {Promise<Field | null>} */
  send(input, patienceMs = DEAD_MS) {
    return new Promise((resolve, reject) => {
      if (this.#socket?.readyState !== WebSocket.OPEN) return reject(new Error(LOST));
      this.#socket.send(JSON.stringify(input));
      const waiting = { resolve, reject };
      this.#unanswered.push(waiting);
      setTimeout(() => this.#unanswered.includes(waiting) && this.#lose(0), patienceMs);
    });
  }

  /** Closing can lose what was just sent, so a hidden app first waits for the answers. */
  #followScreen() {
    if (!document.hidden) this.#socket ?? this.#open();
    else if (!this.busy) this.#close();
  }

  #open() {
    this.#close();
    if (document.hidden) return;
    const socket = (this.#socket = socketTo(path`/threads/${this.thread}/live`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.watcher.connected(true);
      for (const resolve of this.#waiting.splice(0)) resolve();
    };
    socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#answer(JSON.parse(data)) : this.#frame(socket, new Uint8Array(data));
    socket.onclose = () => this.#lose(RETRY_MS);
  }

  /** @param {number} retryMs */
  #lose(retryMs) {
    for (const { reject } of this.#unanswered.splice(0)) reject(new Error(UNSURE));
    this.#close();
    this.watcher.connected(false);
    this.#retry = setTimeout(() => this.#open(), retryMs);
  }

  #close(code = BACK_SOON) {
    clearTimeout(this.#retry);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close(code);
    this.#socket = null;
    for (const { resolve } of this.#unanswered.splice(0)) resolve(null);
  }

  /** @param {{type: string, text: string, field: Field | null}} reply */
  #answer({ type, text, field }) {
    const waiting = this.#unanswered.shift();
    if (type === "error") waiting?.reject(new Error(text));
    else waiting?.resolve(field);
    // Later, so that input which waited for this answer goes first.
    if (document.hidden) setTimeout(() => document.hidden && this.#followScreen());
  }

  /** @param {WebSocket} socket @param {Uint8Array<ArrayBuffer>} bytes */
  async #frame(socket, bytes) {
    const end = bytes.indexOf(10);
    const page = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    await this.watcher.show(page, new Blob([bytes.subarray(end + 1)], { type: "image/jpeg" }));
    if (socket === this.#socket) socket.send(JSON.stringify({ type: "shown" }));
  }
}
