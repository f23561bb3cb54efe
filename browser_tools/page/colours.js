// Comparing and naming colours.

import { must } from "./util.js";

/** @type {Map<string, Colour>} */
const colours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let swatch;

/**
 * [red, green, blue, alpha] of a computed colour in any notation.
 * @param {string} colour
 */
export function rgba(colour) {
  if (!colours.has(colour)) {
    let parts = colour.startsWith("rgb") && colour.match(/[\d.]+/g)?.map(Number);
    if (!parts) {
      swatch ??= must(new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
      swatch.clearRect(0, 0, 1, 1);
      swatch.fillStyle = colour;
      swatch.fillRect(0, 0, 1, 1);
      parts = [...swatch.getImageData(0, 0, 1, 1).data].map((value, at) => (at === 3 ? value / 255 : value));
    }
    colours.set(colour, [parts[0], parts[1], parts[2], parts[3] ?? 1]);
  }
  return must(colours.get(colour));
}

/**
 * The colour that `top` gives when painted on `under`.
 * @param {Colour} top @param {Colour} under
 */
export const over = (top, under) => [0, 1, 2].map((at) => top[at] * top[3] + under[at] * (1 - top[3]));

/** @param {Colour} one @param {Colour} other */
export const alike = (one, other) => [0, 1, 2].every((at) => Math.abs(one[at] - other[at]) < 14);

/** @param {Colour} colour */
export const isRed = ([red, green, blue]) => red > 140 && green < red * 0.45 && blue < red * 0.5;

/** @param {string} colour */
export function colourName(colour) {
  const [red, green, blue, alpha] = rgba(colour);
  if (alpha < 0.2) return "";
  const [high, low] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (high - low < 30) return high < 60 ? "black" : low > 225 ? "white" : "grey";
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  /** @type {[number, string][]} */
  const hues = [
    [15, "red"],
    [45, "orange"],
    [70, "yellow"],
    [160, "green"],
    [195, "cyan"],
    [260, "blue"],
    [290, "purple"],
    [335, "magenta"],
  ];
  const name = hues.find(([end]) => hue < end)?.[1] ?? "red";
  if (name === "red" && low > 150) return "pink";
  return high < 170 ? ({ magenta: "purple", yellow: "olive", orange: "brown", cyan: "teal" }[name] ?? name) : name;
}
