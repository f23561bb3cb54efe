// Typing into the remote page.

import { toast } from "../app/dom.js";
import { isEnter } from "../thread/composer.js";
import { input } from "./kit.js";

/** @typedef {import("./watch.js").Field} Field */

/** @type {Record<string, string>} */
const KEYBOARDS = { number: "decimal", tel: "tel", email: "email", url: "url" };

/** @param {string} text */
const graphemes = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

/**
 * A field whose edits are repeated in the page. Phone keyboards report few keys, so the text is compared instead. One
 * edit is sent at a time, since the page may not take all of it, and then there is less to delete.
 * @param {import("./watch.js").Watch} watch
 */
export function keyboard(watch) {
  const box = input({ placeholder: "Tap a field, then type here", enterKeyHint: "enter" });
  box.setAttribute("aria-label", "Type into the page");
  /** What was typed since the last tap or Enter: how much of it the page has, and how much it should have. */
  let run = { sent: "", wanted: "" };
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();

  /** @template T @param {() => Promise<T>} work */
  const inTurn = (work) => {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  };

  /** @param {typeof run} mine */
  async function catchUp(mine) {
    while (mine.sent !== mine.wanted) {
      await watch.ready();
      const [sent, wanted] = [graphemes(mine.sent), graphemes(mine.wanted)];
      if (!sent.every((each, at) => each === wanted[at])) {
        await watch.send({ type: "key", key: "Backspace" });
        mine.sent = sent.slice(0, -1).join("");
        continue;
      }
      const text = [...wanted.slice(sent.length).join("")].slice(0, 10_000);
      const focused = await watch.send({ type: "text", text: text.join("") });
      const offered = mine.sent + text.join("");
      mine.sent += text.filter((_, at) => !focused?.dropped.includes(at)).join("");
      if (mine.sent !== offered && mine.wanted.startsWith(offered)) {
        mine.wanted = mine.sent + mine.wanted.slice(offered.length);
        if (mine === run) box.value = mine.wanted;
      }
    }
  }

  /** Send something that ends the typing, after all that was typed before it. @param {object} given */
  const after = (given) => {
    box.value = "";
    run = { sent: "", wanted: "" };
    return inTurn(() => watch.send(given)).then(suit);
  };

  /** Suit the keyboard to the field that has the page's focus. @param {Field | null} focused */
  function suit(focused) {
    // What is in the box was typed for a password field, or before this one was known.
    const type = focused?.kind === "password" || (box.type === "password" && box.value) ? "password" : "text";
    if (box.type !== type) box.type = type;
    box.inputMode = KEYBOARDS[focused?.kind ?? ""] ?? "text";
    box.placeholder = focused?.kind === "password" ? "Type here. Keys are not recorded." : focused ? "Type here" : "Tap a field, then type here";
    return focused;
  }

  /**
   * iOS opens no keyboard for a focus that comes after a round trip. So the box takes it during the tap, with no
   * keyboard, and asks for one once the page has said what was tapped.
   */
  function prime() {
    if (!("standalone" in navigator) || document.activeElement === box) return;
    box.inputMode = "none";
    box.focus({ preventScroll: true });
  }

  box.onpointerdown = () => box.inputMode === "none" && (box.inputMode = "text");
  box.oninput = () => {
    const mine = run;
    mine.wanted = box.value;
    inTurn(() => catchUp(mine)).catch((error) => {
      mine.wanted = mine.sent;
      if (mine === run) box.value = mine.sent;
      toast(error);
    });
  };
  box.onkeydown = (event) => {
    if (!isEnter(event) && !(event.key === "Backspace" && !box.value)) return;
    event.preventDefault();
    after({ type: "key", key: event.key }).catch(toast);
  };
  return { element: box, after, prime };
}
