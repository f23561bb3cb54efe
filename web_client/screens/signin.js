// The form of a sign-in card. What is typed goes to the server in one request, and into no storage on the phone.

import { api, path } from "../app/api.js";
import { h } from "../app/dom.js";
import { icon } from "../app/icons.js";
import { threadLink } from "../app/place.js";
import { field, form, help, input } from "./kit.js";

/** @param {SignIn["fields"][number]} asked */
function boxFor({ kind, filled }) {
  const hidden = kind === "password" || kind === "code";
  // The phone's own password manager would file a password under Gofer's address, so it is not invited.
  return input({
    type: hidden ? "password" : "text",
    autocomplete: kind === "code" ? "one-time-code" : "off",
    required: kind !== "text" && !filled,
    placeholder: filled ? "As on the page" : "",
  });
}

/** @param {string} thread @param {number} question @param {SignIn} asks @param {boolean} takeOver */
export function signInForm(thread, question, { origin, fields }, takeOver) {
  const boxes = fields.map(boxFor);
  const keep = h("input", { type: "checkbox" });
  const has = (/** @type {string} */ kind) => fields.some((each) => each.kind === kind);
  const send = async () => {
    const values = boxes.map((box) => box.value);
    await api("POST", path`/threads/${thread}/sign-in`, { question, values, keep: keep.checked });
    for (const box of boxes) box.value = "";
  };
  const element = form(
    has("password") ? "Sign in" : "Continue",
    send,
    h("b", { dir: "ltr" }, origin),
    ...fields.map(({ label }, at) => field(label, boxes[at])),
    has("password") && h("label", "check", keep, "Keep it under Secrets for next time"),
    help("It is typed into that site only. The model never sees a password or a code."),
  );
  const link = h("a", { className: "button", href: threadLink(thread, "live") }, icon("screen"), "Take over");
  return takeOver ? [element, link] : [element];
}
