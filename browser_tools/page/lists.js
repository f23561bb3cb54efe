// The choices that a scripted list offers once it is open.

let shownBefore = new Set();
let valueBefore = "";

/** Call before opening a list: what appears after this belongs to it. */
function beforeOpening(id) {
  const control = known.get(id);
  const own = new Set(control.menu?.map(({ el }) => el));
  shownBefore = new Set([...seen.pieces.keys(), ...seen.controls.map(({ el }) => el).filter((el) => !own.has(el))]);
  valueBefore = isSecret(control.el) ? "" : valueOf(control);
  touched.add(control.el);
}

const NO_CHOICE =
  /^\W*(no (results?|match|options?|items?|data)|nothing|not found|searching|loading|please (enter|type|wait)|type to|(add|create)\b.*["“…]|\d+ results?)/i;

function offeredBy(control) {
  const face = faceOf(control);
  const owners = [control.el, face, ...face.querySelectorAll("[aria-controls],[aria-owns]")];
  const owned = owners.flatMap((el) => [...linked(el, "aria-controls"), ...linked(el, "aria-owns")]);
  const fresh = (node) => !shownBefore.has(node);
  const items = seen.controls.filter((each) => each !== control && (PRESSED.has(each.kind) || TOGGLES.has(each.kind)));
  const inOpen = (el) => holds(face, el) && stillOpen(control.id);
  const options = items.filter(
    ({ el }) => el.role === "option" && (fresh(el) || inOpen(el) || owned.some((list) => holds(list, el))),
  );
  if (options.length) return options;
  const blocks = Map.groupBy(
    [...seen.pieces.values()].filter(
      (piece) => fresh(piece.node) && !piece.control && !piece.labels && !(piece.zone & (ERROR | NOTICE)),
    ),
    (piece) => piece.block,
  );
  const plain = [...blocks.values()].map((pieces) => ({
    el: parentOf(pieces[0].node),
    kind: "words",
    name: tidy(joined(pieces)),
    words: pieces[0],
  }));
  return [...items.filter((each) => fresh(each.el) || each.pieces?.some((piece) => fresh(piece.node))), ...plain];
}

/** The open list's choices that fit `wanted`, and whether there is a box to search it by. */
function choices(id, wanted) {
  const control = known.get(id);
  walk();
  const all = offeredBy(control).filter((each) => each.name && !NO_CHOICE.test(each.name));
  const offered = all.filter((each) => !isDisabled(each.el));
  const grade = grader(wanted);
  const fit = (each) => Math.min(grade(each.name), ...(each.pieces ?? []).map((piece) => grade(piece.text) + 2.5));
  // Disabled choices are matched too, or the next best would be taken in their place.
  const best = least(all, fit).filter(
    (each) => offered.includes(each) || !offered.some((other) => other.name === each.name),
  );
  const barred = best.length > 0 && !best.some((each) => offered.includes(each));
  const box = focused();
  const searchable =
    box?.localName === "input" && !box.readOnly
      ? box
      : seen.controls.find((each) => typedInto(each) && !shownBefore.has(each.el))?.el;
  const distinct = best.every((each) => each.name === best[0].name) ? best.slice(0, 1) : best;
  return {
    fitting: barred ? [] : distinct.slice(0, 12).map((each) => summary(each)),
    disabled: barred ? best[0].name : null,
    whole: best.length > 0 && fit(best[0]) <= WHOLE,
    offered: offered.map((each) => each.name),
    listed: offered.some(({ el, kind }) => kind !== "words" || nearest(el, "li", 2)),
    anchor: offered.length ? remember(offered.at(-1)).id : null,
    box: searchable ? remember({ el: searchable, kind: "text", name: "" }).id : null,
  };
}

/** Scrolls a list that draws only some of its choices. False at its end. */
async function scrollChoices(id) {
  const pane = scrollerOf(known.get(id).el, false);
  if (pane === document.scrollingElement) return false;
  const before = pane.scrollTop;
  pane.scrollBy({ top: pane.clientHeight, behavior: "instant" });
  await nextFrame().then(nextFrame);
  return pane.scrollTop !== before;
}

const expanders = (control) => [control.el, faceOf(control), ...faceOf(control).querySelectorAll("[aria-expanded]")];

function stillOpen(id) {
  return expanders(known.get(id)).some((el) => el.ariaExpanded === "true");
}

/** Whether a field that was typed into says that it has a list which is still closed. */
function wantsOpening(id) {
  return known.get(id).el.ariaExpanded === "false";
}

function takesSeveral(id) {
  return Boolean(known.get(id).el.multiple);
}
