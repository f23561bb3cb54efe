// Watching the browser, and taking it over.

import { button, fill, h, iconButton, toast } from "../app/dom.js";
import { hostOf } from "../app/format.js";
import { goBack, threadLink } from "../app/place.js";
import { newId } from "../app/saved.js";
import { HAND_BACK } from "../thread/bubble.js";
import { keyboard, picker } from "./keyboard.js";
import { bar, field, input, nothing } from "./kit.js";
import { Watch } from "./watch.js";
import { Zoom } from "./zoom.js";

/** @typedef {import("../thread/thread.js").Thread} Thread @typedef {import("./zoom.js").Point} Point */

const AFTER_APPROVAL = "I took over and may have submitted it myself. Look at the page, then carry on.";

/** @param {Visit} visit */
export const open = ({ current, signal }) =>
  current ? new LiveView(current, signal).element : nothing("Open a thread first.");

class LiveView {
  #title = h("h1", { tabIndex: -1 }, "Browser");
  #status = h("p", { role: "status" });
  #blank = nothing("Connecting…");
  #dialog = h("div", "stack");
  #dock = h("div", "dock");
  /** @type {import("./watch.js").Page | null} */
  #page = null;
  #tookOver = false;
  /** What handing back says to the turn that taking over stopped. */
  #resumption = "";
  #desktop = false;
  #dragging = false;
  #scroll = { dx: 0, dy: 0 };
  #mode = "";

  /** @param {Thread} thread @param {AbortSignal} signal */
  constructor(thread, signal) {
    this.thread = thread;
    this.keyboard = keyboard(this.#send);
    this.zoom = new Zoom({ tap: this.#tap, overscroll: this.#overscroll, drag: this.#drag });
    this.zoom.image.alt = "The page that Gofer has open";
    this.zoom.image.hidden = true;
    this.zoom.element.append(this.#blank);
    this.watch = new Watch(thread.thread, { show: this.#show, connected: this.#connected }, signal);
    const header = bar(
      h("div", "titles", this.#title, this.#status),
      threadLink(thread.thread),
      iconButton("search", "Zoom", () => this.zoom.toggle()),
    );
    this.element = h("div", "screen", header, this.zoom.element, this.#dock);
    let width = innerWidth; // The height also changes for the keyboard, which must not move the page.
    const refit = () => {
      if (width !== innerWidth && this.#inControl) this.#fit();
      width = innerWidth;
    };
    addEventListener("resize", refit, { signal });
    thread.changes.addEventListener("change", () => this.#draw(), { signal });
    this.#draw();
  }

  get #asked() {
    const event = this.thread.view.asking?.event;
    return event?.type === "question" && event.take_over ? event : null;
  }

  get #working() {
    return Boolean(this.thread.view.doing) && !this.thread.view.asking;
  }

  /** Gofer is in mid-step then, and holds back whatever the page sends. */
  get #approving() {
    return this.thread.view.asking?.event.type === "approval";
  }

  get #inControl() {
    return Boolean(this.#asked) || (this.#tookOver && !this.#working && !this.#approving);
  }

  /** @param {object} given */
  #send = (given) => this.watch.send(given).then(this.#focused, toast);

  /** @param {import("./watch.js").Field | null} focused */
  #focused = (focused) => {
    this.keyboard.suit(focused);
    return focused;
  };

  /** @param {import("./watch.js").Page} page @param {Blob} jpeg */
  #show = async (page, jpeg) => {
    const { image } = this.zoom;
    if (JSON.stringify(page.dialog) !== JSON.stringify(this.#page?.dialog)) this.#drawDialog(page.dialog);
    this.#page = page;
    fill(this.#title, page.url ? hostOf(page.url) : "Browser");
    fill(this.#blank, page.url ? "Loading…" : "Gofer has no page open in this thread.");
    this.#draw();
    if (jpeg.size) {
      const old = image.src;
      image.src = URL.createObjectURL(jpeg);
      await image.decode().catch(console.warn);
      this.zoom.setSize(page.width, page.height);
      URL.revokeObjectURL(old);
    }
    image.hidden = !jpeg.size;
    this.#blank.hidden = jpeg.size > 0;
  };

  /** @param {boolean} connected */
  #connected = (connected) => {
    if (!connected) return void fill(this.#status, "Reconnecting…");
    this.#mode = "";
    this.#draw();
  };

  #draw() {
    const { doing, asking } = this.thread.view;
    const status = this.#inControl
      ? "You are in control. Keys are not recorded."
      : asking
        ? "Waiting for you"
        : doing
          ? `${doing}…`
          : "Idle";
    if (this.#status.textContent !== status) fill(this.#status, status);
    const mode = !this.#page?.url ? "none" : this.#inControl ? "control" : `watch ${Boolean(asking)} ${this.#working}`;
    if (mode === this.#mode) return;
    const fitted = this.#mode === "control";
    this.#mode = mode;
    this.#dock.hidden = mode === "none";
    fill(this.#dock, ...(mode === "control" ? this.#controls() : this.#offers()));
    if (mode === "control") this.#fit();
    else if (fitted && mode !== "none") this.#send({ type: "fit" });
  }

  /** A site laid out at the phone's own width needs no zooming. */
  #fit() {
    const { clientWidth, clientHeight } = this.zoom.element;
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(240, Math.min(2000, side)));
    return this.#send(this.#desktop ? { type: "fit" } : { type: "fit", width, height });
  }

  #offers() {
    const takeOver = async () => {
      this.#resumption = this.#approving ? AFTER_APPROVAL : this.#working ? "Continue" : "";
      if (this.#resumption) await this.thread.stop();
      this.#tookOver = true;
      this.#draw();
    };
    const waits = Boolean(this.thread.view.asking);
    return [
      waits && button("button primary", () => goBack(threadLink(this.thread.thread)), "Gofer needs you in the thread"),
      this.#working && button("button", this.thread.stop, "Stop"),
      button(waits ? "button" : "button primary", takeOver, this.#working ? "Pause and take over" : "Take over"),
    ];
  }

  #controls() {
    /** @param {string} label @param {boolean} on @param {(on: boolean) => unknown} change */
    const latch = (label, on, change) => {
      const element = button(
        "button",
        () => (element.setAttribute("aria-pressed", String((on = !on))), change(on)),
        label,
      );
      element.setAttribute("aria-pressed", String(on));
      return element;
    };
    const previous = button("button", () => this.#send({ type: "back" }), "Go back");
    const keys = h(
      "div",
      "keys",
      previous,
      latch("Desktop", this.#desktop, (on) => ((this.#desktop = on), this.#fit())),
      latch("Drag", this.#dragging, (on) => (this.#dragging = on)),
      button("button", this.#nextField, "Next field"),
    );
    keys.onmousedown = (event) => event.preventDefault();
    const resumes = this.#asked || this.#resumption;
    const asked = this.#asked && h("p", "small", this.#asked.text);
    return [
      this.#dialog,
      asked,
      this.keyboard.element,
      keys,
      button("button primary", this.#handBack, resumes ? "Hand back" : "Done"),
    ];
  }

  /** @param {import("./watch.js").Page["dialog"]} dialog */
  #drawDialog(dialog) {
    this.#dialog.hidden = !dialog;
    if (!dialog) return;
    const text = input();
    /** @param {boolean} accept */
    const answer = (accept) =>
      this.#send({ type: "dialog", accept, text: dialog.kind === "prompt" ? text.value : null });
    const buttons = h(
      "div",
      "pair",
      button("button", () => answer(false), "Cancel"),
      button("button primary", () => answer(true), "OK"),
    );
    const message = dialog.kind === "prompt" ? field(dialog.message, text) : h("p", "text", dialog.message);
    fill(this.#dialog, h("div", "card", h("p", "eyebrow", "The page asks"), message, buttons));
  }

  #handBack = async () => {
    // Answered only after all earlier input, so Gofer gets the page as the user left it, at its usual size.
    await this.#send({ type: "fit" });
    const words = this.#asked ? "I have done it. Carry on." : this.#resumption;
    if (words) this.thread.say(words, HAND_BACK + newId());
    goBack(threadLink(this.thread.thread));
  };

  /** @param {Point} at */
  #tap = (at) => {
    if (!this.#inControl) return false;
    this.keyboard.clear();
    this.#send({ type: "tap", ...at }).then(this.#offerInput);
    return true;
  };

  #nextField = () => {
    this.keyboard.clear();
    this.#send({ type: "next" }).then((focused) => {
      if (focused === null) toast("There is no further field. Tap the one you want.");
      this.#offerInput(focused);
    });
  };

  /** @param {import("./watch.js").Field | null | void} focused */
  #offerInput = (focused) => {
    if (!focused) this.keyboard.element.blur();
    else if (!picker(focused, this.#send)) this.keyboard.element.focus();
  };

  /**
   * Scrolling adds up while the page is busy, so that it never runs on after the finger.
   * @param {Point} at
   * @param {Point} by
   */
  #overscroll = async (at, by) => {
    if (!this.#inControl) return;
    this.#scroll = { dx: this.#scroll.dx + by.x, dy: this.#scroll.dy + by.y };
    while (!this.watch.busy && (this.#scroll.dx || this.#scroll.dy)) {
      const distance = this.#scroll;
      this.#scroll = { dx: 0, dy: 0 };
      await this.#send({ type: "scroll", ...at, ...distance });
    }
  };

  /** @param {"down" | "move" | "up"} type @param {Point} at */
  #drag = (type, at) => {
    if (!this.#inControl || !this.#dragging) return false;
    if (type !== "move" || !this.watch.busy) this.#send({ type, ...at });
    return true;
  };
}
