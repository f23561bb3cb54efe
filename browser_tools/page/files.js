// Files into and out of the page. They travel as base64, in parts, since the browser may be on another machine.

import { nameFromCode } from "./codes.js";
import { isDisabled, newControl, PRESSED } from "./controls.js";
import { attr, boxOf, fire, holds, is, nearest, queryAll } from "./dom.js";
import { formOf, handedOver, submits } from "./forms.js";
import { controlOf, remember, summary } from "./ids.js";
import { byText } from "./match.js";
import { frameState } from "./read.js";
import { seen, textOf } from "./seen.js";
import { tidy } from "./text.js";
import { must } from "./util.js";
import { drawn, shows } from "./visibility.js";
import { walk } from "./walk.js";

/** @type {BlobPart[]} */
let incoming = [];
/** @type {Blob | null} */
let outgoing = null;

const ASKS_FOR_FILE = /\b(attach|upload|browse|(choose|select|add|drop) (a |your )?(file|photo|image|document)s?)\b/i;
let lookBeforeFile = "";

/** @param {ParentNode} root */
const fileInputsIn = (root) => queryAll(root, "input[type=file]").filter((el) => !el.disabled);

/** @returns {Reply.Found} */
export function fileFields() {
  walk();
  const listed = seen.controls.filter((control) => control.kind === "file" && !isDisabled(control.el));
  const all = listed.length
    ? listed
    : fileInputsIn(document).map((el) => newControl(el, "file", { name: nameFromCode(el) }));
  const takers = seen.controls.filter((control) => PRESSED.has(control.kind) && ASKS_FOR_FILE.test(control.name));
  const zones = byText("drop").map(({ control }) => control);
  return {
    found: (all.length ? all : takers.length ? takers : zones).map((control) => summary(control, [all.length ? 0 : 1])),
    ...frameState(),
  };
}

/**
 * The file field that a control is, labels, or stands right next to.
 * @param {number} id @returns {Reply.FileTaker | null}
 */
export function fileFieldOf(id) {
  const { el, kind } = controlOf(id);
  const button = nearest(el, "button,input", 3);
  /** @type {El | null | undefined} */
  const own = kind === "file" ? el : nearest(el, "label")?.control;
  const wrapper =
    button && submits(button)
      ? formOf(button)
      : nearest(el, (each) => each !== document.body && !is(each, "form") && fileInputsIn(each).length, 1);
  const near = own?.type === "file" ? [own] : wrapper ? fileInputsIn(wrapper) : [];
  return near.length === 1 ? takerOf(near[0]) : null;
}

/** @param {El} el @returns {Reply.FileTaker} */
export function takerOf(el) {
  const form = formOf(el);
  const action = form && URL.parse(attr(form, "action"), document.baseURI);
  return {
    id: remember(newControl(el, "file")).id,
    accept: attr(el, "accept"),
    urls: [/^https?:$/.test(location.protocol) ? location.href : origin, ...(action?.host ? [action.href] : [])],
  };
}

/** @param {number} id @returns {Reply.FileTaker} */
export function dropZone(id) {
  return takerOf(controlOf(id).el);
}

/**
 * Files that were handed to earlier pages of this thread. A form that comes back may still carry one.
 * @param {string[]} names
 */
export function noteHandedOver(names) {
  for (const name of names) handedOver.add(name);
}

/** @param {string} name */
export function takeBack(name) {
  handedOver.delete(name);
}

/** Changes when the page shows something new, but not with a clock. It needs a fresh walk. */
const lookOfPage = () =>
  [
    document.querySelectorAll("*").length,
    ...[...document.images].map((image) => image.src.slice(-60)),
    ...seen.controls.map((control) => `${control.kind} ${isDisabled(control.el)}`),
    ...[...seen.pieces.values()].map((piece) => piece.text.replace(/\d+(:\d\d)+/g, "")),
  ].join();

/** @param {number} id @returns {Reply.FileTaken} */
export function fileTaken(id) {
  const { el } = controlOf(id);
  const held = Boolean(el.files?.length);
  walk();
  return {
    held,
    plain: held && (drawn(el) || Boolean(el.form && el.name)),
    emptied: el.type === "file" && el.isConnected && shows(el) && !held,
    reacted: lookOfPage() !== lookBeforeFile,
  };
}

/**
 * What a person would click to get at a file field that is out of sight.
 * @param {number} id @returns {Reply.Target | null}
 */
export function fileOpener(id) {
  const { el } = controlOf(id);
  walk();
  const buttons = seen.controls.filter((each) => /button|item/.test(each.kind) && !submits(each.el));
  const wrapper = nearest(el, (outer) => buttons.some((each) => holds(outer, each.el)), 4);
  const near = wrapper && fileInputsIn(wrapper).length === 1 ? buttons.filter((each) => holds(wrapper, each.el)) : [];
  const asking = near.filter((each) => ASKS_FOR_FILE.test(each.name));
  const label = seen.labels.get(el)?.find(drawn);
  if (asking.length === 1) return summary(asking[0]);
  if (label) return summary(newControl(label, "words", { name: tidy(textOf(label)) }));
  return near.length === 1 ? summary(near[0]) : null;
}

/** @param {string | File} part Or a whole file from the browser's disk. @param {boolean} first */
export function receivePart(part, first) {
  if (first) incoming = [];
  if (part instanceof File) dispatchEvent(new Event(`${CHANNEL}-file`));
  incoming.push(typeof part === "string" ? Uint8Array.from(atob(part), (character) => character.charCodeAt(0)) : part);
}

/**
 * Gives the received file to a file field, or drops it on anything else. False if nothing there takes drops.
 * @param {number} id @param {string} name @param {string} type
 */
export async function handOver(id, name, type) {
  const { el } = controlOf(id);
  const transfer = new DataTransfer();
  const earlier = el.type === "file" && el.multiple ? [...(el.files ?? [])].filter((file) => file.name !== name) : [];
  const received = incoming[0] instanceof File ? incoming[0] : new File(incoming, name, { type });
  for (const file of [...earlier, received]) transfer.items.add(file);
  incoming = [];
  handedOver.add(name);
  walk();
  lookBeforeFile = lookOfPage();
  if (el.type === "file") {
    el.files = transfer.files;
    fire(el, "input", "change");
    return true;
  }
  const { x, y, width, height } = boxOf(el);
  const details = {
    dataTransfer: transfer,
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: x + width / 2,
    clientY: y + height / 2,
  };
  let taken = false;
  for (const kind of ["dragenter", "dragover", "drop"]) taken = !el.dispatchEvent(new DragEvent(kind, details));
  return taken;
}

/**
 * Addresses of the documents that this page only frames: itself if it is no web page, else what it embeds.
 * @returns {Reply.ShownFiles}
 */
export function shownFiles() {
  if (!/html/.test(document.contentType))
    return { urls: [location.href], frames: [], news: [], scriptedRoots: 0, parsed: true };
  walk();
  const embedded = queryAll(document, "embed[src],object[data],iframe[src^='blob:'],iframe[src^='data:']").map(
    (el) => el.src || el.data || "",
  );
  const images = [...document.images].filter(drawn);
  // A short receipt with a logo is no viewer of that logo.
  const words = images.length === 1 && boxOf(images[0]).width * boxOf(images[0]).height > 90000 ? 200 : 20;
  const alone = images.length === 1 && document.body.innerText.trim().length < words ? [images[0].currentSrc] : [];
  return { urls: [...embedded, ...alone], ...frameState() };
}

/**
 * Makes a form answer in this tab, where a document that is sent only once can be caught.
 * @param {number} id
 */
export function keepInTab(id) {
  const { el } = controlOf(id);
  if (submits(el) && /^_blank$/i.test(attr(el, "formtarget") || attr(must(formOf(el)), "target")))
    el.setAttribute("formtarget", "_self");
  return attr(el, "download");
}

/**
 * Whether a link is named like a file of this site, and a script would take its click, as a rule to a viewer.
 * @param {number} id
 */
export function previewsFile(id) {
  const { el, name } = controlOf(id);
  return (
    /\.(pdf|docx?|xlsx?|csv|txt|zip|ics|eml)\b/i.test(name) &&
    el.origin === origin &&
    el.hasAttribute("onclick") &&
    !el.hasAttribute("download")
  );
}

/** @param {string} url @param {number} limit @returns {Promise<Reply.FileHead | null>} */
export async function fetchFile(url, limit) {
  const response = await fetch(url, { credentials: "include", cache: "force-cache" }).catch(() => null);
  if (!response) return null;
  const stated = Number(response.headers.get("content-length"));
  outgoing = stated > limit ? null : await response.blob();
  return {
    status: response.status,
    size: outgoing?.size ?? stated,
    type: response.headers.get("content-type") ?? "",
    disposition: response.headers.get("content-disposition") ?? "",
  };
}

/** @param {number} start @param {number} size */
export async function sendPart(start, size) {
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(must(outgoing).slice(start, start + size));
  });
  const url = String(must(reader.result));
  return url.slice(url.indexOf(",") + 1);
}
