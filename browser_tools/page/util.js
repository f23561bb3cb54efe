// Small helpers that know nothing of pages.

/**
 * For a value that is known to be there, where the types cannot tell.
 * @template T @param {T | null | undefined} value
 */
export function must(value) {
  if (value === null || value === undefined) throw new TypeError(`Expected a value and got ${value}`);
  return value;
}

/** @template T @param {ArrayLike<T>} list */
export const last = (list) => list[list.length - 1];

/**
 * The items with the least finite score.
 * @template T @param {Iterable<T>} items @param {(item: T) => number} score
 */
export function least(items, score) {
  let best = Infinity;
  /** @type {T[]} */
  let found = [];
  for (const item of items) {
    const value = score(item);
    if (value < best) [best, found] = [value, [item]];
    else if (value === best && value < Infinity) found.push(item);
  }
  return found;
}
