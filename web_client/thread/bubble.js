// One of the user's messages, sent or not.

import { button, h } from "../app/dom.js";

/** Begins the id of the message that handing the page back sends. */
export const HAND_BACK = "hand-back-";

/** @param {string} text @param {import("../app/dom.js").Child[]} status */
export function bubble(text, ...status) {
  const long = text.length > 400 || text.split("\n", 10).length > 9;
  const words = h("p", { className: long ? "bubble long" : "bubble", dir: "auto" }, text);
  const unfold = () => {
    words.classList.remove("long");
    more.remove();
  };
  const more = button("button plain small", unfold, "Show all");
  return h("div", "said", words, long && more, status.some(Boolean) && h("p", "status", ...status));
}
