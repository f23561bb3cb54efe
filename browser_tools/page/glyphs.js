// Reading an icon from what it draws: its colour, and its shape where that is a common one.

import { colourName } from "./colours.js";
import { boxOf, queryAll } from "./dom.js";
import { least, must } from "./util.js";

const SIDE = 20;
const MOST_SHAPES = 8;
const ROUND = Array.from({ length: 17 }, (_, at) => [
  0.5 + Math.cos((at * Math.PI) / 8) / 2,
  0.5 + Math.sin((at * Math.PI) / 8) / 2,
]);

/** Lines through points of the unit square, written in tenths with `a` for ten. @param {string} written */
const strokesOf = (written) =>
  written.split(",").map((line) => line.split(" ").map((point) => [...point].map((digit) => parseInt(digit, 16) / 10)));

const OPEN_SHAPES = Object.entries({
  tick: "06 3a a0",
  cross: "00 aa,0a a0",
  plus: "50 5a,05 a5",
  menu: "00 a0,05 a5,0a aa",
  down: "00 5a a0",
  up: "0a 50 aa",
  left: "a0 05 aa",
  right: "00 a5 0a",
}).map(([name, written]) => ({ name, lines: strokesOf(written) }));
const CLOSED_SHAPES = [
  ...Object.entries({
    star: "50 63 a4 76 8a 58 2a 36 04 43 50",
    heart: "52 70 90 a2 a4 5a 04 02 10 30 52",
    down: "00 5a a0 00",
    up: "0a 50 aa 0a",
    left: "a0 05 aa a0",
    right: "00 a5 0a 00",
  }).map(([name, written]) => ({ name, lines: strokesOf(written) })),
  { name: "circle", lines: [ROUND] },
];

/** Points stretched to fill the unit square. @param {number[][]} points */
function fitted(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left + 1, Math.max(...ys) - top + 1];
  return { aspect: width / height, ink: points.map(([x, y]) => [(x - left + 0.5) / width, (y - top + 0.5) / height]) };
}

/** @param {number[][][]} lines */
const along = (lines) =>
  lines.flatMap((line) =>
    line.slice(1).flatMap(([x, y], at) => {
      const [fromX, fromY] = line[at];
      const count = Math.ceil(Math.hypot(x - fromX, y - fromY) * 14);
      return Array.from({ length: count + 1 }, (_, step) => [
        fromX + ((x - fromX) * step) / count,
        fromY + ((y - fromY) * step) / count,
      ]);
    }),
  );

/** How far the farthest of `points` is from `others`. @param {number[][]} points @param {number[][]} others */
const farthest = (points, others) =>
  Math.max(0, ...points.map(([x, y]) => Math.min(...others.map((other) => Math.hypot(x - other[0], y - other[1])))));

/** @param {number[]} point @param {number[][]} outline */
const isInside = ([x, y], outline) =>
  outline.slice(1).filter(([toX, toY], at) => {
    const [fromX, fromY] = outline[at];
    return fromY > y !== toY > y && x < fromX + ((toX - fromX) * (y - fromY)) / (toY - fromY);
  }).length %
    2 ===
  1;

/** @param {number[][]} ink */
function openShapeOf(ink) {
  /** @param {{lines: number[][][]}} shape */
  const error = ({ lines }) => Math.max(farthest(ink, along(lines)) * 0.75, farthest(along(lines), ink));
  return least(OPEN_SHAPES, (shape) => (error(shape) < 0.2 ? error(shape) : Infinity))[0]?.name ?? "";
}

/**
 * The name of what the inked points of a square grid show, or "".
 * @param {number[][]} points
 */
export function shapeOf(points) {
  if (points.length < 6) return "";
  const { aspect, ink } = fitted(points);
  if (aspect > 3 || aspect < 1 / 3) {
    const axis = aspect > 1 ? 0 : 1;
    const steps = new Set(points.map((point) => point[axis]));
    const gaps = [...steps].filter((step) => !steps.has(step + 1)).length - 1;
    return gaps === 2 ? "dots" : !gaps && axis === 0 ? "minus" : "";
  }
  const [width, height] = [0, 1].map((axis) => 1 / (2 * Math.min(...ink.map((point) => point[axis]))));
  if (points.length > 0.92 * width * height) return "square";
  /** @param {{lines: number[][][]}} shape */
  const error = ({ lines }) =>
    Math.max(
      farthest(
        ink.filter((point) => !isInside(point, lines[0])),
        along(lines),
      ),
      farthest(along(lines), ink),
    );
  const closed = least(CLOSED_SHAPES, (shape) => (error(shape) < 0.125 ? error(shape) : Infinity))[0]?.name;
  const filled = farthest([[0.5, 0.52]], ink) < 0.1;
  if (closed === "star" || closed === "heart") return `${filled ? "filled" : "empty"} ${closed}`;
  if (closed !== "circle") return (closed && filled ? closed : openShapeOf(ink)) || closed || "";
  // A sign in a circle is drawn either in a ring or as a hole in a disc.
  const inked = new Set(points.map(String));
  const [low, high] = [Math.min, Math.max].map((pick) =>
    [0, 1].map((axis) => pick(...points.map((point) => point[axis]))),
  );
  const inner = gridPoints().filter(
    ([x, y]) => Math.hypot(x - (low[0] + high[0]) / 2, y - (low[1] + high[1]) / 2) < (high[0] - low[0]) * 0.37,
  );
  const disc = inner.filter((point) => inked.has(String(point))).length > inner.length / 2;
  const sign = inner.filter((point) => inked.has(String(point)) !== disc);
  if (sign.length < 5) return disc ? "filled circle" : "empty circle";
  const name = openShapeOf(fitted(sign).ink);
  return name && `${name} in ${disc ? "filled " : ""}circle`;
}

const gridPoints = () => Array.from({ length: SIDE * SIDE }, (_, at) => [at % SIDE, Math.floor(at / SIDE)]);

/** @type {Map<string, string>} */
const shapesRead = new Map();

/** @param {string} key @param {() => number[][]} inkOf */
function shapeFor(key, inkOf) {
  if (!shapesRead.has(key)) shapesRead.set(key, shapesRead.size < 150 ? shapeOf(inkOf()) : "");
  return must(shapesRead.get(key));
}

/** @param {SVGSVGElement} svg @returns {Glyph} */
function drawnGlyph(svg) {
  const parts = queryAll(svg, "*")
    .filter((part) => part instanceof SVGGeometryElement)
    .slice(0, MOST_SHAPES)
    .map((part) => {
      const { fill, stroke } = getComputedStyle(part);
      const [inside, outline] = [fill, stroke].map((paint) =>
        /^(none|url|context)/.test(paint) ? "" : colourName(paint),
      );
      return { part, inside, outline };
    })
    .filter(({ inside, outline }) => inside || outline);
  if (!parts.length) return { shape: "", colour: colourName(getComputedStyle(svg).color) };
  const { a = 1, b = 0 } = svg.getScreenCTM() ?? {};
  const key = `${Math.round(Math.atan2(b, a) * 2)} ${parts.map(({ inside }) => Boolean(inside))} ${svg.innerHTML}`;
  const shape = shapeFor(key, () => {
    const { left, top, width, height } = boxOf(svg);
    const side = Math.max(width, height) / SIDE;
    const inverses = parts.map(({ part }) => part.getScreenCTM()?.inverse());
    return gridPoints().filter(([x, y]) => {
      const point = new DOMPoint(
        left + width / 2 + (x + 0.5 - SIDE / 2) * side,
        top + height / 2 + (y + 0.5 - SIDE / 2) * side,
      );
      // A sign in white lies on the part before it like a hole.
      const topmost = parts.findLast(({ part, inside, outline }, at) => {
        const own = point.matrixTransform(inverses[at]);
        return (inside && part.isPointInFill(own)) || (outline && part.isPointInStroke(own));
      });
      return topmost && (topmost.inside || topmost.outline) === (parts[0].inside || parts[0].outline);
    });
  });
  // A line has the black filling of any path, and shows none of it.
  const { inside, outline } = parts[0];
  return { shape, colour: (inside === "black" && outline) || inside || outline };
}

/** @param {string} letter @param {CSSStyleDeclaration} style @returns {Glyph} */
function fontGlyph(letter, style) {
  const font = `${style.fontWeight} ${SIDE * 0.85}px ${style.fontFamily}`;
  const inkOf = () => {
    const canvas = must(new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true }));
    Object.assign(canvas, { font, textAlign: "center", textBaseline: "middle" }).fillText(letter, SIDE / 2, SIDE / 2);
    const { data } = canvas.getImageData(0, 0, SIDE, SIDE);
    return gridPoints().filter((_, at) => data[at * 4 + 3] > 90);
  };
  return {
    shape: document.fonts.check(font, letter) ? shapeFor(letter + font, inkOf) : "",
    colour: colourName(style.color),
  };
}

/**
 * The icon that a control without words shows, if it is a drawing or a letter of an icon font.
 * @param {El} el @returns {Glyph | null}
 */
export function glyphOf(el) {
  for (const each of [el, ...queryAll(el, ":not(svg *)").slice(0, 6)]) {
    if (!each.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (each instanceof SVGSVGElement) return drawnGlyph(each);
    const style = getComputedStyle(each, "::before");
    const letter = /^"(\P{ASCII})"/u.exec(style.content)?.[1];
    if (letter) return fontGlyph(letter, style);
  }
  return null;
}
