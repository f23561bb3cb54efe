// A file inside the app, for an iPhone's Home Screen, where a link to one would leave no way back.

import { refusal } from "../app/api.js";
import { button, h } from "../app/dom.js";
import { size } from "../app/format.js";
import { help, loading, sheet } from "./kit.js";

const SHOWN_BYTES = 200_000;

/** @param {string} url */
export async function showFile(url) {
  const closed = new AbortController();
  await sheet("File", () => [loading(() => contents(url, closed.signal))]);
  closed.abort();
}

/** @param {string} url @param {AbortSignal} signal */
async function contents(url, signal) {
  const response = await fetch(url, { signal }).catch(() => Promise.reject(refusal(0, "")));
  if (!response.ok) throw refusal(response.status, await response.text());
  const name = decodeURIComponent(response.headers.get("Content-Disposition")?.split("UTF-8''")[1] ?? "file");
  const blob = await response.blob();
  const files = [new File([blob], name, { type: blob.type })];
  const src = URL.createObjectURL(blob);
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  const isText = blob.type.startsWith("text/");
  const text = isText ? decoded(await blob.slice(0, SHOWN_BYTES).arrayBuffer(), response.headers.get("Content-Type") ?? "") : "";
  // Closing the share sheet counts as a failure.
  const share = () => navigator.share({ files }).catch((error) => error.name === "AbortError" || Promise.reject(error));
  return [
    h("p", { dir: "auto" }, h("b", {}, name), ` · ${size(blob.size)}`),
    navigator.canShare?.({ files })
      ? button("button primary", share, "Open or save")
      : h("a", { className: "button primary", href: src, download: name }, "Save"),
    blob.type.startsWith("image/") && h("img", { className: "whole", src, alt: name }),
    isText && h("pre", { className: /\.[ct]sv$/i.test(name) ? "table" : "", tabIndex: 0, dir: "auto" }, text),
    isText && blob.size > SHOWN_BYTES && help("This is only its beginning."),
  ];
}

/** @param {ArrayBuffer} bytes @param {string} type */
function decoded(bytes, type) {
  try {
    return new TextDecoder(type.split("charset=")[1]).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes); // An encoding that browsers do not know.
  }
}
