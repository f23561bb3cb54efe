// What a page has asked to have printed. probe.js keeps it.

import { askProbe, pause, probeSays } from "./changes.js";
import { frameState } from "./read.js";
import { walk } from "./walk.js";

/** @returns {Reply.Printing} */
export function takePrinted() {
  walk();
  return { sheet: JSON.parse(probeSays("printed", "null")), ...frameState() };
}

/** Lets a window close that only stayed open to be printed. */
export function endPrinting() {
  askProbe("taken");
}

/** An empty window of this origin, where a copy gets its pictures and fonts as the page itself would. */
export function openEmptyWindow() {
  return window.open("", "_blank") !== null;
}

/**
 * Waits up to `limit` ms for pictures, style sheets and fonts.
 * @param {number} limit
 */
export async function readyToPrint(limit) {
  const end = performance.now() + limit;
  for (const image of document.images) image.loading = "eager";
  const loaded = () =>
    document.readyState === "complete" &&
    document.fonts.status === "loaded" &&
    [...document.images].every((image) => image.complete);
  while (!loaded() && performance.now() < end) await pause(20);
}
