// Where the user writes, attaches and stops. It stays usable whatever the turn is doing.

import { button, h, iconButton, toast } from "../app/dom.js";
import { icon } from "../app/icons.js";
import { save, saved } from "../app/saved.js";

const MESSAGE_CHARS = 100_000;

/**
 * Whether a key press is an Enter of its own, and not the one that confirms Korean, Japanese or Chinese input.
 * Safari ends the composition before it reports that key, and tells it apart only by the code 229.
 * @param {KeyboardEvent} event
 */
export const isEnter = (event) => event.key === "Enter" && !event.isComposing && event.keyCode !== 229;

/**
 * @param {string} thread
 * @param {{say: (text: string, id?: string, replaces?: string[]) => void, stop: () => Promise<void>, attach: (file: File) => void}} actions
 */
export function composer(thread, { say, stop, attach }) {
  const draft = `draft ${thread}`;
  /** The messages that the draft is a new version of. */
  const replaces = `replaces ${thread}`;
  const box = h("textarea", {
    rows: 1,
    dir: "auto",
    enterKeyHint: "send",
    "aria-label": "Message",
    value: saved(draft, ""),
  });
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const send = h("button", { className: "round primary", "aria-label": "Send" }, icon("up"));
  const halt = button("button stop", stop, icon("stop"), "Stop");
  const tools = h(
    "div",
    "tools",
    iconButton("plus", "Attach a photo or file", () => picker.click()),
    picker,
    halt,
    send,
  );
  const form = h("form", "composer", box, tools);

  const fit = () => {
    box.style.height = "auto";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
    form.classList.toggle("empty", !box.value.trim());
  };
  /** @param {string} text */
  const write = (text) => {
    box.value = text;
    edited();
  };
  const edited = () => {
    save(draft, box.value || null);
    if (!box.value) save(replaces, null);
    fit();
  };
  /** @param {FileList | null | undefined} files */
  const attachAll = (files) => [...(files ?? [])].forEach((file) => attach(file));

  form.onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.trim();
    if (!text) return box.focus();
    if ([...text].length > MESSAGE_CHARS) {
      return toast("A message can have 100,000 characters at most. Attach longer text as a file.");
    }
    say(text, undefined, saved(replaces, []));
    write("");
  };
  box.oninput = edited;
  box.onkeydown = (event) => {
    if (!isEnter(event) || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  };
  box.onpaste = ({ clipboardData }) => clipboardData?.getData("text/plain") || attachAll(clipboardData?.files);
  picker.onchange = () => {
    attachAll(picker.files);
    picker.value = "";
  };
  // Keeps the keyboard up, so that the buttons do not move under the finger.
  tools.onmousedown = (event) => event.preventDefault();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(tools); // When first shown, and at another width.

  return {
    element: form,
    /**
     * Put text back for editing, before what has been typed since.
     * @param {string} text @param {string[]} versions
     */
    restore(text, versions) {
      save(replaces, [...saved(replaces, []), ...versions].slice(-50));
      write([text, box.value].filter(Boolean).join("\n"));
      box.focus();
    },
    /** @param {string} placeholder @param {boolean} running */
    show(placeholder, running) {
      box.placeholder = placeholder;
      halt.classList.toggle("running", running);
    },
  };
}
