// All that it takes to draw a thread's events. An empty thread needs none of it, so it is loaded on demand.

import { h } from "../app/dom.js";
import { moment } from "../app/format.js";
import { render } from "./items.js";

export { fold } from "./fold.js";
export { markdown } from "./markdown.js";

const PAUSE_MS = 30 * 60_000;

/** @param {Item[]} items @param {Actions} actions @returns {Row[]} */
export const itemRows = (items, actions) =>
  items.flatMap((item, index) => [
    ...(item.commits ? [] : timeRows(item.event, items[index - (items[index - 1]?.commits ? 2 : 1)]?.event)),
    { key: `${item.event.seq}${item.commits ? " changes" : ""}`, version: item.changed, draw: () => render(item, actions) },
  ]);

/**
 * The time, where a pause comes before `event`.
 * @param {Stored} event
 * @param {Stored} [previous]
 * @returns {Row[]}
 */
function timeRows({ at, seq }, previous) {
  if (!at || (previous && !(Date.parse(at) - Date.parse(previous.at) > PAUSE_MS))) return [];
  return [{ key: `time ${seq}`, version: 0, draw: () => h("time", { dateTime: at }, moment(at)) }];
}
