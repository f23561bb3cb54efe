// The thread screen: ties the channel, the outbox, the timeline and the composer together.

import { api, path, upload } from "../app/api.js";
import { button, fill, h, iconButton, styled, toast } from "../app/dom.js";
import { dotted, money } from "../app/format.js";
import { icon } from "../app/icons.js";
import { replacePlace, threadLink, threadsChanged } from "../app/place.js";
import { newId, save, saved } from "../app/saved.js";
import { bubble, HAND_BACK } from "./bubble.js";
import { Channel } from "./channel.js";
import { composer } from "./composer.js";
import * as outbox from "./outbox.js";
import { Timeline } from "./timeline.js";

const FILE_BYTES = 100 * 2 ** 20;
/** Events that the server would push about, unless it hears that they were seen. */
const PUSHED = ["approval", "question", "reminder", "notice", "turn_ended"];
const RELOAD_MS = 3000;
/** How long a tap on Stop or a card waits for the server, before it is left to the outbox. */
const TAP_MS = 4000;

/** @param {Promise<void>} sending */
const briefly = (sending) => Promise.race([sending, new Promise((end) => setTimeout(end, TAP_MS))]);

/** @type {typeof import("./history.js") | undefined} */
let drawing;
/** @type {Promise<unknown> | undefined} */
let loading;

/** A browser does not fetch a module again once it has failed. Drafts and the outbox outlive a reload. */
const loadDrawing = () =>
  (loading ??= styled(import("./history.js"), ["history"]).then(
    (loaded) => (drawing = loaded),
    () => new Promise(() => setInterval(() => api("GET", path`/me`).then(() => location.reload(), console.warn), RELOAD_MS)),
  ));

export class Thread {
  /** @type {Pick<ReturnType<typeof import("./fold.js").fold>, "items" | "open" | "doing" | "asking">} */
  view = { items: [], open: false, doing: "", asking: null };
  /** Fires "change" after each redraw. */
  changes = new EventTarget();
  #title = h("h1", { dir: "auto" }, "Gofer");
  #subtitle = h("p");
  #banner = h("div", { className: "banner", role: "status" });
  /** Messages that the server took by HTTP, until their events arrive. @type {Unsent[]} */
  #delivered = [];
  /** @type {Map<string, HTMLElement>} */
  #uploads = new Map();
  #gone = false;
  #frame = 0;
  #marks = { drawn: 0, seen: 0 };

  /** @param {string} id @param {AbortSignal} signal */
  constructor(id, signal) {
    this.thread = id;
    this.timeline = new Timeline(signal);
    this.composer = composer(id, this);
    this.channel = new Channel(id, { changed: this.redraw, refused: toast, deleted: this.#deleted }, signal);
    const menu = iconButton("menu", "Threads", "#/threads");
    menu.classList.add("narrow");
    const header = h(
      "header",
      "bar",
      menu,
      h("div", "titles", this.#title, this.#subtitle),
      iconButton("screen", "Watch the browser", threadLink(id, "live")),
      iconButton("more", "Thread details", threadLink(id, "details")),
    );
    this.element = h("div", "screen thread", header, this.#banner, this.timeline.element, this.composer.element);
    addEventListener("threads", () => this.#showTitle().catch(console.warn), { signal });
    addEventListener("outbox", (event) => this.#flushed(/** @type {CustomEvent} */ (event).detail), { signal });
    addEventListener("sending", (event) => this.#offer(/** @type {CustomEvent} */ (event).detail), { signal });
    this.composer.element.addEventListener("input", loadDrawing);
    addEventListener("uploaded", this.redraw, { signal });
    addEventListener("hashchange", this.redraw, { signal });
    document.addEventListener("visibilitychange", this.redraw, { signal });
    this.#draw();
  }

  /** @param {string} text @param {string[]} replaces */
  say = (text, id = newId(), replaces = []) => {
    outbox.say(this.thread, id, text, replaces);
    this.#draw();
    this.timeline.toEnd();
  };

  stop = async () => {
    const idle = !this.view.open && !this.view.doing && !outbox.unsent(this.thread).length && !this.#delivered.length;
    await briefly(outbox.stop(this.thread));
    this.#draw();
    if (idle && !outbox.unsent(this.thread).length) toast("Nothing is running.");
  };

  /** @param {string} approval @param {boolean} approve */
  decide = async (approval, approve, extra = {}) => {
    await briefly(outbox.decide(this.thread, { approval, approve, ...extra }));
    this.#draw();
  };

  /** @param {File} file */
  attach = async (file) => {
    if (file.size > FILE_BYTES) return toast(`${file.name} is over the limit of 100 MB for one file.`);
    const key = newId();
    const bar = h("progress", { "aria-label": "Uploaded so far" });
    const cancel = new AbortController();
    const words = h("p", {}, icon("file"), h("span", {}, h("b", {}, file.name), bar));
    const cancelling = iconButton("close", `Cancel attaching ${file.name}`, () => cancel.abort());
    this.#uploads.set(key, h("div", "file mine", words, cancelling));
    this.#draw();
    this.timeline.toEnd();
    try {
      const url = path`/threads/${this.thread}/files?name=${file.name}`;
      const arrival = upload(url, file, (share) => (bar.value = share), cancel.signal);
      await outbox.sendFirst(this.thread, file.name, arrival);
      await this.channel.catchUp();
    } catch (error) {
      if (!cancel.signal.aborted) toast(error);
    }
    this.#uploads.delete(key);
    this.#draw();
  };

  redraw = () => {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  };

  #deleted = (warning = "") => {
    if (this.#gone) return;
    this.#gone = true;
    const next = outbox.rescue(this.thread);
    toast(`The thread was deleted. ${warning}`.trim());
    threadsChanged();
    replacePlace(threadLink(next));
  };

  /**
   * The socket is the quicker way, and is free while uploads take up the connections.
   * @param {{thread: string, frame: object}} sending
   */
  #offer({ thread, frame }) {
    if (thread === this.thread && this.channel.offer(frame)) this.channel.check();
  }

  /** @param {Unsent & {gone: boolean}} entry */
  #flushed(entry) {
    if (entry.thread !== this.thread) return;
    if (entry.gone) return this.#deleted();
    if (!entry.refused && !entry.frame) this.#delivered.push(entry);
    this.redraw();
    this.channel.check().then((alive) => (alive ? undefined : this.channel.catchUp())).catch(console.warn);
  }

  #draw() {
    this.#frame = 0;
    const { events, reachable, loaded } = this.channel;
    if (this.#gone) return;
    if (loaded) save(`knows ${this.thread}`, events.length ? { seq: events[0].seq, at: events[0].at } : null);
    if (events.length && !drawing) loadDrawing().then(this.redraw);
    const { items, doing, asking } = (this.view = drawing?.fold(events) ?? this.view);
    const rows = drawing?.itemRows(items, this) ?? [];
    if (drawing && events[0]?.seq > 1)
      rows.unshift(this.timeline.earlier(() => this.channel.loadEarlier().then(() => this.#draw())));
    const uploads = [...this.#uploads].map(([key, node]) => ({ key, version: 0, draw: () => node }));
    rows.push(...this.#workRows(), ...uploads, ...this.#unsentRows());
    const me = saved("me", /** @type {Me | null} */ (null));
    if (loaded && !rows.length && !events.length)
      rows.push({ key: "welcome", version: JSON.stringify(me), draw: () => welcome(me, this.say) });
    this.timeline.show(rows);

    // A password typed here would reach the model.
    const hasOwnWay = asking?.event.type === "question" && (asking.event.sign_in || asking.event.take_over);
    const asked = asking?.event.type === "approval" ? "Or type a correction" : hasOwnWay ? "Or say what to do instead" : "Type your answer";
    this.composer.show(asking ? asked : doing ? "Add a hint" : "What needs doing?", doing !== "");
    const banner = reachable ? "" : "No connection. What you write goes out later.";
    if (this.#banner.textContent !== banner) fill(this.#banner, banner);
    this.#announce();
    this.changes.dispatchEvent(new Event("change"));
  }

  /** @returns {Row[]} */
  #workRows() {
    const { doing, asking } = this.view;
    const { streamed, reachable } = this.channel;
    if (!doing || asking || !reachable) return [];
    // A screen reader hears the answer once, when it is whole.
    const stream = () => h("div", { className: "answer", "aria-hidden": "true", inert: true }, drawing?.markdown(streamed));
    if (streamed.trim()) return [{ key: "stream", version: streamed, draw: stream }];
    return [
      { key: "doing", version: doing, draw: () => h("p", "note step", h("i", "pulse"), h("span", {}, `${doing}…`)) },
    ];
  }

  /** @returns {Row[]} */
  #unsentRows() {
    const stored = new Set((drawing ? this.channel.events : []).map((event) => event.type === "said" && event.id));
    if (outbox.messages(this.thread).some(({ id }) => stored.has(id))) outbox.discard(({ id }) => stored.has(id));
    this.#delivered = this.#delivered.filter(({ id }) => !stored.has(id));
    const shown = outbox.unsent(this.thread).filter(({ frame }) => frame?.type !== "withdraw");
    return [...this.#delivered, ...shown].map((message) => {
      const { id, text, frame } = message;
      if (frame) {
        const what = frame.type === "stop" ? "Stop" : frame.approve ? "Your approval" : "Your refusal";
        const words = `${what} ${this.channel.reachable ? "is on its way" : "goes out once there is a connection"}`;
        return { key: id, version: words, draw: () => h("p", "status pending", icon("clock"), words) };
      }
      const trouble = outbox.obstacle(message) || (this.channel.reachable ? "" : "Waiting for a connection");
      const edit = () => {
        this.composer.restore(text, outbox.takeBack(id));
        this.#draw();
      };
      const drop = () => (outbox.takeBack(id), this.#draw(), threadsChanged());
      const draw = () => {
        const ways = [button("button plain", edit, "Edit"), message.refused && button("button plain", drop, "Discard")];
        const node = bubble(id.startsWith(HAND_BACK) ? "Handing back" : text, trouble, ...(trouble && !this.#delivered.includes(message) ? ways : []));
        node.classList.add("unsent");
        return node;
      };
      return { key: id, version: trouble, draw };
    });
  }

  /** Tell the list of threads what changed, and the server what the user has seen. */
  #announce() {
    const { events } = this.channel;
    const marks = this.#marks;
    const notable = events.findLast(({ type }) => [...PUSHED, "said", "answer", "decided"].includes(type))?.seq ?? 0;
    if (notable > marks.drawn) threadsChanged();
    marks.drawn = notable;
    const pushed = events.findLast(({ type }) => PUSHED.includes(type))?.seq ?? 0;
    if (pushed > marks.seen && !document.hidden && !this.element.hidden) {
      const reminded = events.some(({ type, seq }) => ["reminder", "notice"].includes(type) && seq > marks.seen);
      api("POST", path`/threads/${this.thread}/seen`, { seq: (marks.seen = pushed) })
        .then(() => reminded && threadsChanged())
        .catch(console.warn);
    }
  }

  async #showTitle() {
    /** @type {ThreadSummary} */
    const { title, usd, sealed } = await api("GET", path`/threads/${this.thread}`);
    fill(this.#title, title || "Gofer");
    fill(this.#subtitle, dotted(sealed && "Sealed", usd && `${money(usd)} so far`));
  }
}

/** @param {Me | null} me @param {(text: string) => void} say */
function welcome(me, say) {
  const offer = me?.offer;
  const about = [h("b", {}, "Try the demo", icon("next")), "An errand on practice sites. Nothing real is filed."];
  const demo = offer && button("card demo", () => say(offer), ...about, h("span", {}, offer));
  if (demo) demo.setAttribute("aria-label", "Try the demo");
  return h(
    "div",
    "welcome",
    h("img", { src: "/icons/icon.svg", alt: "", width: 56, height: 56 }),
    h("h2", {}, "What can I take off your hands?"),
    h("p", "muted", "I work in a real browser, and ask before I pay, send or delete in your name."),
    demo,
    me && !me.model && h("p", "muted small", "With no model, I follow plain commands such as “go to example.com; look”."),
    me && !me.model && h("a", { className: "button plain", href: "#/model" }, "Choose a model"),
  );
}
