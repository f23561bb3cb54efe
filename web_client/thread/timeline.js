// The scrolling list. It redraws only what changed, and follows the end unless the user has scrolled away.

import { button, h, iconButton } from "../app/dom.js";

/** @param {HTMLElement} node */
const foldIn = (node) => (node.matches("details, .asking") ? node : (node.querySelector("details") ?? node));

export class Timeline {
  #list = h("div", { className: "timeline", role: "log", "aria-label": "Conversation" });
  #scroller = h("div", { className: "scroller", tabIndex: 0 }, this.#list);
  #jump = iconButton("down", "Jump to the latest", () => this.toEnd());
  element = h("div", "conversation", this.#scroller, this.#jump);
  /** @type {Map<string, {version: unknown, node: HTMLElement}>} */
  #drawn = new Map();
  #following = true;
  #top = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#jump.hidden = true;
    this.#scroller.onscroll = () => this.#noteScroll();
    // Opening a fold must not move what was tapped.
    this.#list.onclick = ({ target }) => {
      if (!(target instanceof Element && target.closest("summary"))) return;
      this.#following = false;
      requestAnimationFrame(() => this.#noteScroll());
    };
    const resizes = new ResizeObserver(() => this.#following && this.toEnd());
    resizes.observe(this.#list);
    resizes.observe(this.#scroller);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  toEnd() {
    this.#following = this.#jump.hidden = true;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#top = this.#scroller.scrollTop;
  }

  /** @param {Row[]} rows */
  show(rows) {
    const before = this.#drawn;
    this.#drawn = new Map();
    for (const { key, version, draw } of rows) {
      const old = before.get(key);
      const node = old && old.version === version ? old.node : draw();
      if (old && foldIn(old.node)?.hasAttribute("open")) foldIn(node)?.setAttribute("open", "");
      this.#drawn.set(key, { version, node });
    }
    for (const [key, { node }] of before) if (this.#drawn.get(key)?.node !== node) node.remove();
    let next = this.#list.firstChild;
    for (const { node } of this.#drawn.values()) {
      if (node === next) next = node.nextSibling;
      else this.#list.insertBefore(node, next);
    }
    if (this.#following) this.toEnd();
  }

  /** @param {() => Promise<void>} load Draws earlier rows above those shown. @returns {Row} */
  earlier(load) {
    const keepPlace = async () => {
      const fromEnd = this.#scroller.scrollHeight - this.#scroller.scrollTop;
      await load();
      this.#scroller.scrollTop = this.#scroller.scrollHeight - fromEnd;
    };
    return { key: "earlier", version: 0, draw: () => button("button plain", keepPlace, "Show earlier") };
  }

  #noteScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const atEnd = scrollHeight - scrollTop - clientHeight < 40;
    // Content that grows also moves the end away; only a move upwards is the user's.
    if (atEnd || scrollTop < this.#top) this.#following = atEnd;
    this.#top = scrollTop;
    this.#jump.hidden = this.#following;
  }
}
