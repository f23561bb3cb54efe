// Typing into the remote page, and the pickers that a browser draws outside its picture.

import { h } from "../app/dom.js";
import { isEnter } from "../thread/composer.js";
import { ask, field, group, input, row, sheet } from "./kit.js";

/** @typedef {(input: object) => Promise<unknown>} Send */

const PICKED = ["date", "time", "datetime-local", "month", "week"];
/** @type {Record<string, string>} */
const KEYBOARDS = { number: "decimal", tel: "tel", email: "email", url: "url" };

/**
 * A field whose edits are repeated in the page. Phone keyboards report few keys, so the text is compared instead.
 * @param {Send} send
 */
export function keyboard(send) {
  const box = input({ placeholder: "Tap a field, then type here", enterKeyHint: "enter" });
  box.setAttribute("aria-label", "Type into the page");
  /** @type {string[]} */
  let typed = [];
  const clear = () => {
    box.value = "";
    typed = [];
  };
  box.oninput = () => {
    const now = Array.from(new Intl.Segmenter().segment(box.value), ({ segment }) => segment);
    let same = 0;
    while (same < typed.length && typed[same] === now[same]) same++;
    for (let left = typed.length; left > same; left--) send({ type: "key", key: "Backspace" });
    if (now.length > same) send({ type: "text", text: now.slice(same).join("") });
    typed = now;
  };
  box.onkeydown = (event) => {
    if (!isEnter(event) && !(event.key === "Backspace" && !box.value)) return;
    event.preventDefault();
    press(event.key);
  };
  /** @param {string} key */
  const press = (key) => {
    clear();
    return send({ type: "key", key });
  };
  return {
    element: box,
    clear,
    /**
     * Suit the keyboard to the field that has the page's focus.
     * @param {import("./watch.js").Field | null} focused
     */
    suit(focused) {
      const type = focused?.kind === "password" ? "password" : "text";
      if (box.type === "password" && type === "text") clear();
      if (box.type !== type) box.type = type;
      box.inputMode = KEYBOARDS[focused?.kind ?? ""] ?? "text";
      box.placeholder = focused ? "Type here" : "Tap a field, then type here";
    },
  };
}

/**
 * Offer a list's options or a date picker, if the field is of that kind.
 * @param {import("./watch.js").Field} focused
 * @param {Send} send
 */
export function picker({ kind, options }, send) {
  /** @param {string} value */
  const choose = (value) => send({ type: "choose", value });
  if (kind === "select")
    return sheet("Choose", (done) => [
      group(
        "",
        options.map((title) => row({ title: title || "(none)", to: () => choose(title).then(done) })),
      ),
    ]);
  if (!PICKED.includes(kind)) return null;
  const box = h("input", { className: "input", type: kind, required: true });
  return ask("Choose", "Set", () => choose(box.value), field(kind === "time" ? "Time" : "Date", box));
}
