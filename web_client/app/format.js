// Numbers, times and addresses as people read them.

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/** Below ten cents, two digits are kept: a round may cost a fraction of one. @param {number} usd */
export function money(usd) {
  if (usd > 0 && usd < 0.0001) return "under $0.0001";
  return `$${usd >= 0.1 ? usd.toFixed(2) : usd.toFixed(usd < 0.01 ? 4 : 3).replace(/0{1,2}$/, "").padEnd(4, "0")}`;
}

/**
 * The same as `size_of` on the server, so that an answer and a card agree.
 * @param {number} bytes
 */
export const size = (bytes) =>
  bytes < 1000
    ? count(bytes, "byte")
    : bytes < 999_500
      ? `${Math.round(bytes / 1000)} kB`
      : `${(Math.round(bytes / 100_000) / 10).toFixed(1)} MB`;

/** @param {number} ms */
export const duration = (ms) =>
  ms < 1000 ? `${Math.round(ms)} ms` : ms < 90_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;

/** @param {string} at */
export const clock = (at) => new Date(at).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

/** @param {string} at */
export function day(at) {
  const date = new Date(at);
  const today = new Date();
  const ahead = Math.round((new Date(at).setHours(12, 0, 0, 0) - today.setHours(12, 0, 0, 0)) / 86_400_000);
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return (
    ["Yesterday", "Today", "Tomorrow"][ahead + 1] ??
    date.toLocaleDateString([], { weekday: "short", day: "numeric", month: "short", year })
  );
}

/** @param {string} at */
export const moment = (at) => `${day(at)}, ${clock(at)}`;

/**
 * The host as the browser reads it: no user name in front, and look-alike letters as punycode.
 * @param {string} url
 */
export function hostOf(url) {
  try {
    return new URL(url).host || url;
  } catch {
    return url;
  }
}

/** @param {string} text @param {number} length */
export function shorten(text, length) {
  const letters = [
    ...text
      .slice(0, length * 4)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return letters.length > length ? letters.slice(0, length - 1).join("") + "…" : letters.join("");
}

/** @param {(string | number | false | null | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** A failure without the settings, flags and codes that help at a terminal. @param {string} text */
export const forPhone = (text) =>
  text
    .replace(/ \((?:GOFER_\w+|--[a-z-]+|HTTP \d+)\)/g, "")
    .replace(/ \(HTTP \d+: /g, " (it said: ")
    .replace(/; set \w+_KEY(?=\.)|, or with `gofer [^`]+`(?: or GOFER_\w+)?/g, "")
    .replaceAll("with `gofer setup`, or under Settings", "in the model's settings");
