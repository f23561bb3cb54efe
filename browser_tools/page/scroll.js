// Scrolling the page or a pane in it.

import { nextFrame } from "./changes.js";
import { faceOf } from "./controls.js";
import { nearest } from "./dom.js";
import { controlOf } from "./ids.js";
import { least } from "./util.js";
import { openModal } from "./visibility.js";

/** @param {El | null} el @param {boolean} sideways */
export function scrollerOf(el, sideways) {
  /** @param {El} each */
  const scrolls = (each) => {
    const style = getComputedStyle(each);
    const spare = sideways ? each.scrollWidth - each.clientWidth : each.scrollHeight - each.clientHeight;
    return spare > 2 && /auto|scroll/.test(sideways ? style.overflowX : style.overflowY);
  };
  const page = document.scrollingElement ?? document.documentElement;
  if (el) return nearest(el, (each) => each !== document.body && scrolls(each)) ?? page;
  const modal = openModal();
  if (!modal && (sideways ? page.scrollWidth > innerWidth : page.scrollHeight > innerHeight + 2)) return page;
  const panes = [...(modal ?? document).querySelectorAll("*")].filter(
    (each) => each.clientHeight > 30 && scrolls(each),
  );
  return least(panes, (each) => -each.clientWidth * each.clientHeight)[0] ?? page;
}

/**
 * Scrolls by screens or pixels; Infinity is spelled as a large number. Says how far along it now is.
 * @param {number | null} id @param {boolean} sideways @param {number} screens @param {number} pixels
 * @returns {Promise<Reply.Scrolled>}
 */
export async function scrollPane(id, sideways, screens, pixels) {
  const pane = scrollerOf(id ? faceOf(controlOf(id)) : null, sideways);
  const side = sideways ? "Left" : "Top";
  const size = sideways ? "clientWidth" : "clientHeight";
  const whole = sideways ? "scrollWidth" : "scrollHeight";
  const before = pane[`scroll${side}`];
  pane.scrollBy({ [side.toLowerCase()]: pixels + screens * pane[size] * 0.9, behavior: "instant" });
  await nextFrame().then(nextFrame);
  return {
    moved: pane[`scroll${side}`] !== before,
    percent: Math.round((100 * pane[`scroll${side}`]) / (pane[whole] - pane[size] || 1)),
  };
}
