// Tidying text, and comparing names.

import { last } from "./util.js";

// Controls, icon-font glyphs, and characters that draw nothing yet can carry a message.
const UNDRAWN =
  /[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\p{Co}\u{e0000}-\u{e01ef}]/gu;

/** @param {string} text */
export const tidy = (text) => text.replace(UNDRAWN, "").replace(/\s+/g, " ").trim();

/** @param {string} text */
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** @param {string} text */
export const struckOut = (text) => text.replace(/\S(.*\S)?/s, "~~$&~~");

/** @param {string} text */
export const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();

/**
 * What is left of a name once case, spacing, accents and signs do not matter.
 * @param {string} text
 */
export const keyOf = (text) => fold(text).replace(/[^\p{L}\p{N}\p{M}]|\ufe0f/gu, "") || text.replace(/\s/g, "");

/** @param {string} identifier */
export const spaced = (identifier) =>
  tidy(identifier.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " "));

/**
 * Finds the words of `text` from the start of a word, whatever stands between them.
 * @param {string} text @param {boolean} toWordEnd
 */
export function wordsPattern(text, toWordEnd) {
  const words = text.match(/[\p{L}\p{N}\p{M}]+/gu);
  if (!words) return new RegExp(text.trim().replace(/[$()*+.?[\\\]^{|}/]/g, "\\$&") || "$^", "u");
  const edge = "[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\p{N}]";
  /** @param {string} letter */
  const bounded = (letter) => new RegExp(edge, "u").test(letter);
  const final = last(last(words));
  const start = bounded(words[0][0]) ? `(?<!${edge})` : "";
  const end = /\d/.test(final) ? "(?!\\d)" : toWordEnd && bounded(final) ? `(?!${edge})` : "";
  return new RegExp(start + words.join("[^\\p{L}\\p{N}]*") + end, "iu");
}

/**
 * Grades a name against `wanted`: 0 as written, 1 but for case, 2 but for signs, 3 by whole words, 4 by a start.
 * @param {string} wanted @returns {(name: string) => number}
 */
export function grader(wanted) {
  /** @param {string} text */
  const plain = (text) => tidy(text.replace(/[\p{Extended_Pictographic}\ufe0f*:]/gu, "")) || text;
  const [exact, key] = [plain(wanted), keyOf(wanted)];
  /** Each takes a millisecond to make, and most names are graded without. @type {RegExp[] | undefined} */
  let patterns;
  return (name) => {
    if (!name) return Infinity;
    const own = keyOf(name);
    if (own === key) return plain(name) === exact ? 0 : fold(plain(name)) === fold(exact) ? 1 : 2;
    if (hasWords(key) && !own.includes(key)) return Infinity;
    const [words, start] = (patterns ??= [wordsPattern(fold(wanted), true), wordsPattern(fold(wanted), false)]);
    return words.test(fold(name)) ? 3 : start.test(fold(name)) ? 4 : Infinity;
  };
}
/** Grades up to this one are of a whole name. */
export const WHOLE = 2;
