// What this phone keeps between visits. Where storage is blocked or full, it lasts until the page closes.

/** @type {Map<string, unknown>} */
const unstored = new Map();

/** @template T @param {string} key @param {T} fallback @returns {T} */
export function saved(key, fallback) {
  try {
    return (unstored.has(key) ? unstored.get(key) : JSON.parse(localStorage.getItem(key) ?? "null")) ?? fallback;
  } catch {
    return fallback;
  }
}

/** @param {string} key @param {unknown} value `null` removes it. */
export function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

/** What follows `prefix` in the keys that begin with it. @param {string} prefix */
export function savedUnder(prefix) {
  const keys = new Set(unstored.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // Storage is blocked.
  }
  return [...keys].filter((key) => key.startsWith(prefix) && saved(key, null)).map((key) => key.slice(prefix.length));
}

/** `crypto.randomUUID` is missing over plain HTTP. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
