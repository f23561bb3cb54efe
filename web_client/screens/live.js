// Watching the browser, and taking it over.

import { button, fill, h, iconButton, toast } from "../app/dom.js";
import { hostOf } from "../app/format.js";
import { goBack, threadLink } from "../app/place.js";
import { newId, saved } from "../app/saved.js";
import { HAND_BACK } from "../thread/bubble.js";
import { keyboard } from "./keyboard.js";
import { bar, nothing } from "./kit.js";
import { addressSheet, dialogCard, fileCard, hasPicker, noticesCard, picker } from "./pickers.js";
import { Watch } from "./watch.js";
import { Zoom } from "./zoom.js";

/** @typedef {import("../thread/thread.js").Thread} Thread @typedef {import("./zoom.js").Point} Point */

const AFTER_APPROVAL = "I took over and may have submitted it myself. Look at the page, then carry on.";
const ROTATION_MS = 250;
const SECOND_TAP_MS = 600;
/** With no connection, what was typed would wait for ever, and there would be no way out. */
const HAND_BACK_MS = 20_000;

/** With `stuck` in its address, it takes over at once from a turn that could not go on. @param {Visit} visit */
export const open = ({ current, signal, rest }) =>
  current ? new LiveView(current, signal, rest[0] === "stuck").element : nothing("Open a thread first.");

class LiveView {
  #title = h("h1", { tabIndex: -1 }, "Browser");
  #status = h("p", { role: "status" });
  #blank = nothing("Connecting…");
  #cards = h("div", "stack cards");
  #address = iconButton("write", "Address, forward and reload", () => this.#askAddress());
  #magnify = iconButton("search", "Zoom", () => this.zoom.toggle());
  #dock = h("div", "dock");
  /** @type {import("./watch.js").Page | null} */
  #page = null;
  #tookOver = false;
  /** What handing back says to the turn that taking over stopped. */
  #resumption = "";
  #desktop = false;
  #dragging = false;
  #unansweredTaps = 0;
  #scroll = { dx: 0, dy: 0 };
  #mode = "";
  /** The stage's size when the page was fitted to it. @type {{width: number, height: number} | null} */
  #fitted = null;

  /** @param {Thread} thread @param {AbortSignal} signal @param {boolean} isStuck */
  constructor(thread, signal, isStuck) {
    // Coming back to this address later must not resume anything.
    if (isStuck) history.replaceState(history.state, "", threadLink(thread.thread, "live"));
    if (isStuck) [this.#tookOver, this.#resumption] = [true, "Continue"];
    this.thread = thread;
    this.signal = signal;
    this.zoom = new Zoom({ tap: this.#tap, overscroll: this.#overscroll, drag: this.#drag });
    this.zoom.image.alt = "The page that Gofer has open";
    this.zoom.image.hidden = true;
    this.zoom.element.append(this.#blank);
    this.watch = new Watch(thread.thread, { show: this.#show, connected: this.#connected }, signal);
    this.keyboard = keyboard(this.watch);
    this.zoom.element.addEventListener("click", () => this.#unansweredTaps && this.keyboard.prime());
    this.#cards.hidden = true;
    const header = bar(
      h("div", "titles", this.#title, this.#status),
      threadLink(thread.thread),
      this.#address,
      this.#magnify,
    );
    this.element = h("div", "screen live", header, this.zoom.element, this.#dock);
    // The height also changes for the keyboard, which must not move the page. A turning phone settles in several steps.
    let settling = 0;
    new ResizeObserver(() => {
      clearTimeout(settling);
      const refit = () => !signal.aborted && this.#isTurned && this.#inControl && this.#fit();
      settling = setTimeout(refit, ROTATION_MS);
    }).observe(this.zoom.element);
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

  get #isTurned() {
    return this.#fitted?.width !== this.zoom.element.clientWidth;
  }

  get #url() {
    return this.#page?.url === "about:blank" ? "" : (this.#page?.url ?? "");
  }

  /** @param {object} given */
  #send = (given) => this.watch.send(given).catch(toast);

  /** @param {import("./watch.js").Page} page @param {Blob} jpeg */
  #show = async (page, jpeg) => {
    const { image } = this.zoom;
    const [asked, asks] = [this.#page, page].map((each) => JSON.stringify([each?.dialog, each?.wants_file, each?.notices]));
    if (asked !== asks) this.#drawCards(page);
    this.#page = page;
    fill(this.#title, this.#url ? hostOf(this.#url) : "Browser");
    fill(this.#blank, page.problem ?? (this.#url ? "Loading…" : "Gofer has no page open in this thread."));
    this.#draw();
    const pictured = Boolean(jpeg.size && this.#url && !page.problem);
    if (pictured) {
      const old = image.src;
      image.src = URL.createObjectURL(jpeg);
      await image.decode().catch(console.warn);
      this.zoom.setSize(page.width, page.height);
      URL.revokeObjectURL(old);
    }
    image.hidden = this.#magnify.hidden = !pictured;
    this.#blank.hidden = pictured;
  };

  /** @param {boolean} connected */
  #connected = (connected) => {
    if (!connected) return void fill(this.#status, "Reconnecting…");
    if (this.#mode === "control") this.#fit();
    this.#draw();
  };

  #draw() {
    const { doing, asking } = this.thread.view;
    const status = this.#inControl
      ? this.#url
        ? "You are in control"
        : "No page is open"
      : asking
        ? "Waiting for you"
        : doing
          ? `${doing}…`
          : "Idle";
    if (this.#status.textContent !== status) fill(this.#status, status);
    if (!this.#page) return;
    const watching = `watch ${Boolean(asking)} ${this.#working} ${Boolean(this.#url)}`;
    const mode = !this.#inControl ? watching : this.#url ? "control" : "blank";
    this.#address.hidden = mode !== "control";
    if (mode === this.#mode) return;
    const before = this.#mode;
    this.#mode = mode;
    fill(this.#dock, ...(mode === "control" ? this.#controls() : mode === "blank" ? this.#waysOn() : this.#offers()));
    this.#fitted = null;
    // Any input opens the thread's last page, if it had one.
    if (this.#inControl) this.#fit();
    else if (before === "control" && this.#url) this.#send({ type: "fit" });
  }

  /** A site laid out at the phone's own width needs no zooming. */
  #fit() {
    const { clientWidth, clientHeight } = this.zoom.element;
    if (!this.#fitted || this.#isTurned) this.#fitted = { width: clientWidth, height: clientHeight + this.#cards.offsetHeight };
    const [width, height] = Object.values(this.#fitted).map((side) => Math.max(240, Math.min(2000, side)));
    return this.watch.ready().then(() => this.#send(this.#desktop ? { type: "fit" } : { type: "fit", width, height }));
  }

  #askAddress = () => void addressSheet(this.#url, this.keyboard.after);

  #waysOn() {
    return [button("button", this.#askAddress, "Enter an address"), this.#handBackButton()];
  }

  #handBackButton = () => button("button primary", this.#handBack, this.#asked || this.#resumption ? "Hand back" : "Done");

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
      button(waits ? "button" : "button primary", takeOver, this.#working ? "Pause and take over" : this.#url ? "Take over" : "Open a page"),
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
    const previous = button("button", () => this.keyboard.after({ type: "back" }), "Go back");
    const keys = h(
      "div",
      "keys",
      previous,
      latch("Desktop", this.#desktop, (on) => ((this.#desktop = on), this.#fit())),
      latch("Drag", this.#dragging, (on) => (this.#dragging = on)),
      button("button", this.#nextField, "Next field"),
    );
    keys.onmousedown = (event) => event.preventDefault();
    const asked = this.#asked && h("p", "small", this.#asked.text);
    return [this.#cards, asked, this.keyboard.element, keys, this.#handBackButton()];
  }

  /** @param {import("./watch.js").Page} page */
  #drawCards({ dialog, wants_file, notices }) {
    const send = (/** @type {object} */ given) => this.watch.send(given);
    fill(
      this.#cards,
      notices.length > 0 && noticesCard(notices, this.thread.thread, send),
      dialog && dialogCard(dialog, send),
      wants_file && fileCard(wants_file, this.thread.thread, this.watch),
    );
    this.#cards.hidden = !this.#cards.firstChild;
  }

  #handBack = async () => {
    // Answered only after all earlier input, so Gofer gets the page as the user left it, at its usual size.
    if (this.#url) await Promise.race([this.keyboard.after({ type: "fit" }).catch(toast), new Promise((end) => setTimeout(end, HAND_BACK_MS))]);
    const [words, advice] = this.#handingBack();
    if (words) this.thread.say(words, HAND_BACK + newId());
    if (advice) toast(advice);
    if (this.signal.aborted) return; // The user has left meanwhile.
    // The thread's Stop is about to stand where this button does.
    const shield = document.body.appendChild(h("div", "shield"));
    setTimeout(() => shield.remove(), SECOND_TAP_MS);
    goBack(threadLink(this.thread.thread));
  };

  /** What is said to Gofer, or else to the user. Without a model, only a plain command is understood. */
  #handingBack() {
    const hasModel = Boolean(saved("me", /** @type {Me | null} */ (null))?.model);
    if (this.#asked) return [hasModel ? "I have done it. Carry on." : "Carry on."];
    if (this.#resumption === AFTER_APPROVAL && !hasModel)
      return ["", "If you did not send the form yourself, tap Continue. Otherwise write the next step."];
    return this.#resumption ? [this.#resumption] : ["", this.#url && "Gofer has the page as you left it. Write what it should do next."];
  }

  /** @param {Point} at */
  #tap = (at) => {
    if (!this.#inControl || this.zoom.image.hidden) return false;
    this.#unansweredTaps++;
    this.keyboard.after({ type: "tap", ...at }).then(this.#offerInput, toast).finally(() => this.#unansweredTaps--);
    return true;
  };

  #nextField = async () => {
    this.keyboard.prime();
    const focused = await this.keyboard.after({ type: "next" });
    if (!focused) toast("There is no further field. Tap the one you want.");
    this.#offerInput(focused);
  };

  /** @param {import("./watch.js").Field | null} focused */
  #offerInput = (focused) => {
    // First, or a sheet that closes would give the box its focus back, with no cursor in it.
    if (!focused || hasPicker(focused)) this.keyboard.element.blur();
    if (focused && hasPicker(focused)) picker(focused, (given) => this.watch.send(given));
    else if (focused) this.keyboard.element.focus();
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
