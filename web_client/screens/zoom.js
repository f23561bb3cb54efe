// A picture that can be pinched and panned: a desktop page is unreadable at a phone's width.

import { h } from "../app/dom.js";

const TAP_PIXELS = 8;
const MAX_SCALE = 2.5;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} Gestures All in the picture's own pixels.
 * @property {(at: Point) => boolean} [tap] Returns whether it took the tap; one that is not taken zooms.
 * @property {(at: Point, by: Point) => void} [overscroll] What is left of a pan at the picture's edge.
 * @property {(phase: "down" | "move" | "up", at: Point) => boolean} [drag] Returns whether it takes the finger.
 */

export class Zoom {
  image = h("img", { draggable: false });
  element = h("div", "stage", this.image);
  #size = { x: 0, y: 0 };
  #offset = { x: 0, y: 0 };
  /** Screen pixels for each of the picture's; 0 keeps it fitted to the stage's width. */
  #zoom = 0;
  /** @type {Map<number, Point>} */
  #fingers = new Map();
  /** The gesture that the touches were recognised as. @type {"tap" | "pan" | "pinch" | "drag"} */
  #doing = "tap";
  #start = { x: 0, y: 0 };
  /** Kept in view when the keyboard shrinks the stage. @type {Point | null} */
  #tapped = null;

  /** @param {Gestures} [gestures] */
  constructor(gestures = {}) {
    this.gestures = gestures;
    const stage = this.element;
    stage.onpointerdown = (event) => this.#down(event);
    stage.onpointermove = (event) => this.#move(event);
    stage.onpointerup = stage.onpointercancel = (event) => this.#up(event);
    stage.onmousedown = (event) => event.preventDefault(); // A tap on the page must not put the keyboard away.
    stage.onwheel = (event) => {
      event.preventDefault();
      this.#pan(this.#pointOf(event), { x: -event.deltaX, y: -event.deltaY });
    };
    new ResizeObserver(() => {
      if (this.#tapped)
        this.#offset.y = Math.min(this.#offset.y, stage.clientHeight - 48 - this.#tapped.y * this.#scale);
      this.#place();
    }).observe(stage);
  }

  get #fitted() {
    return Math.min(this.element.clientWidth / this.#size.x, 1);
  }

  get #scale() {
    return this.#zoom || this.#fitted;
  }

  /** @param {number} width @param {number} height */
  setSize(width, height) {
    if (width !== this.#size.x) this.#zoom = 0;
    this.#size = { x: width, y: height };
    Object.assign(this.image, { width, height });
    this.#place();
  }

  /**
   * Between the whole width and a readable size.
   * @param {Point} [around]
   */
  toggle(around = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 }) {
    this.#zoomTo(this.#zoom ? 0 : Math.max(0.9, this.#fitted * 1.5), around);
  }

  /** @param {number} scale @param {Point} around */
  #zoomTo(scale, around) {
    const fixed = this.#inPicture(around);
    this.#zoom = scale > this.#fitted ? Math.min(scale, MAX_SCALE) : 0;
    this.#offset = { x: around.x - fixed.x * this.#scale, y: around.y - fixed.y * this.#scale };
    this.#place();
  }

  #place() {
    if (!this.#size.x) return;
    /** @param {number} offset @param {number} spare */
    const within = (offset, spare) => (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, offset)));
    const x = within(this.#offset.x, this.element.clientWidth - this.#size.x * this.#scale);
    const y = within(this.#offset.y, this.element.clientHeight - this.#size.y * this.#scale);
    this.#offset = { x, y };
    this.image.style.transform = `translate(${x}px, ${y}px) scale(${this.#scale})`;
  }

  /** @param {Point} at @param {Point} by */
  #pan(at, by) {
    const wanted = { x: this.#offset.x + by.x, y: this.#offset.y + by.y };
    this.#offset = wanted;
    this.#place();
    const left = { x: (this.#offset.x - wanted.x) / this.#scale, y: (this.#offset.y - wanted.y) / this.#scale };
    if (left.x || left.y) this.gestures.overscroll?.(this.#inPicture(at), left);
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {Point} point */
  #inPicture = ({ x, y }) => ({ x: (x - this.#offset.x) / this.#scale, y: (y - this.#offset.y) / this.#scale });

  /** @param {PointerEvent} event */
  #down(event) {
    if (!this.#size.x) return;
    this.element.setPointerCapture(event.pointerId);
    if (this.#fingers.size && this.#doing === "drag") return;
    this.#fingers.set(event.pointerId, (this.#start = this.#pointOf(event)));
    this.#doing =
      this.#fingers.size > 1 ? "pinch" : this.gestures.drag?.("down", this.#inPicture(this.#start)) ? "drag" : "tap";
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const from = this.#fingers.get(event.pointerId);
    const to = this.#pointOf(event);
    if (!from || (this.#doing === "tap" && distance(from, to) < TAP_PIXELS)) return;
    if (this.#doing === "tap") this.#doing = "pan";
    const other = [...this.#fingers.values()].find((finger) => finger !== from);
    this.#fingers.set(event.pointerId, to);
    if (other) this.#zoomTo((this.#scale * distance(to, other)) / Math.max(1, distance(from, other)), other);
    else if (this.#doing === "drag") this.gestures.drag?.("move", this.#inPicture(to));
    else if (this.#doing === "pan") this.#pan(this.#start, { x: to.x - from.x, y: to.y - from.y });
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const point = this.#fingers.get(event.pointerId);
    if (!point) return;
    this.#fingers.delete(event.pointerId);
    const at = this.#inPicture(point);
    if (this.#doing === "drag") this.gestures.drag?.("up", at);
    if (this.#doing !== "tap" || event.type === "pointercancel") return;
    if (at.x < 0 || at.y < 0 || at.x > this.#size.x || at.y > this.#size.y) return;
    if (!this.gestures.tap?.(at)) return this.toggle(point);
    this.#tapped = at;
    const ripple = h("i", "ripple");
    Object.assign(ripple.style, { left: `${point.x}px`, top: `${point.y}px` });
    this.element.append(ripple);
    setTimeout(() => ripple.remove(), 400);
  }
}

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
