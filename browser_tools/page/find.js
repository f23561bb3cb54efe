// From a target to the controls that it may mean. A lower rank is a better fit; equal ranks are twins.

const [BY_NAME, BY_TEXT_BEFORE, IN_MENU, BY_PART, BY_CODE, BY_TEXT, BY_PART_IN_MENU, BY_PART_OF_TEXT] = [
  0, 1, 2, 3, 4, 5, 6, 7,
];

/** How much `verb` likes a control: 0 best, Infinity if it cannot take it. */
function liking(verb, control) {
  const { kind } = control;
  if (kind === "frame") return verb === "fill" && control.el.title ? 2 : Infinity;
  if (verb === "fill") return isField(control) && kind !== "file" ? 0 : control.el.ariaPressed ? 1 : Infinity;
  if (verb === "upload") return kind === "file" ? 0 : PRESSED.has(kind) ? 1 : Infinity;
  if (verb === "press") return isField(control) ? 0 : 1;
  if (verb === "download" && isField(control)) return Infinity;
  return PRESSED.has(kind) ? 0 : 1;
}

function openModal() {
  const modals = [...document.querySelectorAll(`${DIALOGS},.modal`)].filter(drawn);
  const corner = elementAt(2, innerHeight / 2);
  const veiled =
    corner && nearest(corner, (el) => getComputedStyle(el).position === "fixed" && boxOf(el).width >= innerWidth - 20);
  return modals.findLast((el) => veiled || is(el, ":modal,[aria-modal=true]"));
}

function byName(target, verb) {
  const grade = grader(target);
  const found = [];
  for (const control of [...seen.controls, ...seen.closed]) {
    const liked = liking(verb, control);
    if (liked === Infinity) continue;
    const own = grade(control.name);
    const fit = Math.min(own, ...control.aliases.map(grade));
    // A card or a row is also called by any one of its lines, and is clicked there.
    const piece = fit > WHOLE && control.pieces?.length > 1 && control.pieces.find((each) => grade(each.text) <= WHOLE);
    if (fit < Infinity) {
      const tier = fit <= WHOLE ? (control.opener ? IN_MENU : BY_NAME) : control.opener ? BY_PART_IN_MENU : BY_PART;
      const closeness = piece ? WHOLE : fit <= WHOLE && own > WHOLE ? WHOLE + 1 : fit;
      control.words = fit > WHOLE ? control.pieces?.find((each) => grade(each.text) < Infinity) : null;
      found.push({ control, rank: [tier, liked, closeness] });
    } else if (control.codes?.some((code) => grade(code) <= WHOLE)) found.push({ control, rank: [BY_CODE, liked, 0] });
  }
  return found;
}

/** Runs of plain text that hold `target`, each with the place of its last token. */
function byText(target) {
  const grade = grader(target);
  const found = [];
  let run = [];
  const close = (at) => {
    const fit = run.length ? grade(joined(run)) : Infinity;
    if (fit < Infinity) {
      const [piece] = least(run, (each) => grade(each.text));
      const words =
        piece ?? run.find((each) => hasWords(each.text) && keyOf(target).includes(keyOf(each.text))) ?? run[0];
      const el = words.node.nodeType === Node.TEXT_NODE ? parentOf(words.node) : words.node;
      const best = Math.min(fit, grade(words.text));
      const name = best <= WHOLE && fit > WHOLE ? tidy(words.text) : tidy(joined(run));
      found.push({ at, fit: best, control: { el, kind: "words", name, aliases: [], words, run, wanted: target } });
    }
    run = [];
  };
  seen.tokens.forEach((token, at) => (token.node ? run.push(token) : close(at)));
  close(seen.tokens.length);
  return found;
}

/** The control that text introduces: a question's choices, or a list made of plain elements. */
function introduced({ at, fit, control: words }, verb) {
  let skipped = 0;
  for (const token of seen.tokens.slice(at, at + 40)) {
    const control = token.becomes ?? token;
    if (control.node && !control.labels && hasWords(control.text) && ++skipped > 2) break;
    if (!control.kind) continue;
    const fits =
      verb === "upload"
        ? control.kind === "file"
        : isField(control)
          ? TOGGLES.has(control.kind) || !skipped
          : control.kind !== "link" && !skipped;
    if (!fits) break;
    control.question = words.name;
    return [
      {
        control,
        rank: [
          fit <= WHOLE && isField(control) ? BY_TEXT_BEFORE : fit <= WHOLE ? BY_TEXT : BY_PART_OF_TEXT,
          0,
          skipped,
        ],
      },
    ];
  }
  return [];
}

function candidates(target, verb) {
  const found = byName(target, verb);
  if (found.some(({ rank }) => rank[0] === BY_NAME)) return found;
  const texts = byText(target);
  if (verb === "fill" || verb === "upload") found.push(...texts.flatMap((text) => introduced(text, verb)));
  const live = ({ el }) =>
    getComputedStyle(el).cursor === "pointer" ||
    nearest(el, (each) => listeners.has(each) && each !== document.body, 3);
  const rankOf = ({ control, fit }) => [fit <= WHOLE ? BY_TEXT : BY_PART_OF_TEXT, live(control) ? 1 : 2, fit];
  if (verb !== "fill") return [...found, ...texts.map((text) => ({ control: text.control, rank: rankOf(text) }))];
  // A list made of plain elements may be called by what it shows.
  const lists = byName(target, "click").filter(
    ({ control, rank }) => rank[0] === BY_NAME && (control.menu || control.kind === "item" || control.el.ariaHasPopup),
  );
  return [...found, ...lists.map(({ control }) => ({ control, rank: [BY_PART_IN_MENU, 0, 0] }))];
}

/** The same for two links that do the same. */
const effectOf = (el) => leadsTo(el) || (el.dataset.method && `${el.dataset.method} ${attr(el, "href")}`);

function bestOf(found) {
  const modal = found.length > 1 && openModal();
  const ranked = found.map(({ control, rank: [tier, liked, closeness] }) => {
    const behind = modal && !holds(modal, control.el) ? 1 : 0;
    return { control, rank: [tier, behind, liked, isDisabled(control.el) ? 1 : 0, closeness] };
  });
  const best = least(ranked, ({ rank }) => rank.reduce((sum, part) => sum * 10 + part));
  const identity = ({ control }) => (control.kind === "link" && effectOf(control.el)) || control.el;
  return [...new Map(best.reverse().map((each) => [identity(each), each])).values()].reverse();
}

function headingBefore(el) {
  const heading = seen.tokens.findLast(
    (token) =>
      token.zone & HEADING && (token.node ?? token.el).compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  return heading ? tidy(heading.text ?? heading.name) : "";
}

const isRow = (el, text) =>
  text.length > 3 &&
  [el.nextElementSibling, el.previousElementSibling].some(
    (other) =>
      other?.localName === el.localName &&
      other.className === el.className &&
      (el.className || /^(tr|li)$/.test(el.localName)),
  );

/** For each twin, the text that is around it and around none of the others. */
function surroundings(twins) {
  const shared = new Map();
  const anchorOf = (control) => (control.opener ?? control).el;
  for (const control of twins)
    for (let each = anchorOf(control); each; each = parentOf(each)) shared.set(each, (shared.get(each) ?? 0) + 1);
  return twins.map((control) => {
    let [own, text] = [anchorOf(control), control.opener?.name ?? ""];
    while (shared.get(parentOf(own)) === 1 && text.length < 200 && !isRow(own, text)) {
      own = parentOf(own);
      const pieces = piecesOf(own).filter((piece) => piece.labels !== control && !holds(control.el, piece.node));
      text = tidy(`${own.ariaLabel ?? ""} ${pieces.map((piece) => piece.text).join(" ")}`);
    }
    return text || (twins.length < 50 ? headingBefore(control.el) : "") || (window === top ? "" : tidy(document.title));
  });
}

/** The ways to read a target as a name and the text around it: "Delete in Order 12", or "Shipping City". */
function readings(target) {
  const scoped = [...target.matchAll(/ in /g)].map(({ index }) => [
    target.slice(0, index),
    target.slice(index + 4),
    Infinity,
  ]);
  const led = [...target.matchAll(/ /g)]
    .slice(0, 5)
    .map(({ index }) => [target.slice(index + 1), target.slice(0, index), BY_NAME]);
  return [...scoped, ...led];
}

/** The twins of one name, narrowed by what is around them. */
function narrowed(target, verb) {
  for (const [name, scope, worst] of readings(target)) {
    const twins = bestOf(candidates(name, verb)).filter(({ rank }) => rank[0] <= worst);
    if (worst === BY_NAME && twins.length < 2) continue;
    const grade = grader(scope);
    const around = surroundings(twins.map(({ control }) => control));
    const fits = (at) =>
      Math.min(grade(around[at]), twins.length < 50 ? grade(headingBefore(twins[at].control.el)) + 5 : Infinity);
    const chosen = least(twins.keys(), fits).map((at) => twins[at]);
    if (chosen.length) return chosen;
  }
  return [];
}

function summary(control, rank = [0]) {
  const { id, el, kind, name, opener, question } = remember(control);
  return {
    id,
    kind,
    name,
    rank,
    question,
    opener: opener && opener.id,
    disabled: isDisabled(el),
    address: kind === "link" && leadsTo(el) ? String(el.href) : "",
  };
}

function outlook() {
  return {
    frames: seen.controls.filter((control) => control.kind === "frame").map((control) => control.id),
    news: news(),
    ...shadowState(),
  };
}

/** Typing that changed nothing else leaves the next field where the last walk saw it. */
function fieldSeenBefore(target) {
  if (!seen?.typedIn || seen.mutated) return null;
  seen.typedIn = false;
  const best = bestOf(byName(target, "fill"));
  return best.length === 1 && best[0].rank[0] === BY_NAME && drawn(best[0].control.el) ? best : null;
}

function bestNow(target, verb) {
  walk();
  const best = bestOf(candidates(target, verb));
  return best.length ? best : narrowed(target, verb);
}

function find(target, verb) {
  const best = (verb === "fill" && fieldSeenBefore(target)) || bestNow(target, verb);
  const around = best.length ? surroundings(best.map(({ control }) => control)) : [];
  const found = best.slice(0, 12).map(({ control, rank }, at) => ({ ...summary(control, rank), around: around[at] }));
  // Saves a round trip for each field of a form.
  if (verb === "fill" && found.length === 1 && found[0].rank[0] === BY_NAME) found[0].field = inspect(found[0].id);
  return { found, count: best.length, ...outlook() };
}

/** The control with that number, if it is still what it was. */
function findAgain(id, verb) {
  const old = known.get(id);
  walk();
  let control = seen.controls.find((each) => each.id === id);
  const namesakes = (of) =>
    seen.controls.filter((each) => each.name === of.name && liking(verb, each) === liking(verb, of));
  const unlisted = old && (old.kind === "words" || old.opener) && old.el.isConnected;
  if (unlisted && (old.opener ? unseenTextOf(old.el) === old.name : textOf(old.el).includes(old.words.text.trim()))) {
    control = old.opener ? (seen.byElement.get(old.el) ?? old) : old;
  }
  // A form that is drawn anew still has the same fields.
  if (!control && old && isField(old) && !TOGGLES.has(old.kind) && !old.el.isConnected && attr(old.el, "name")) {
    const same = namesakes(old).filter((each) => attr(each.el, "name") === attr(old.el, "name"));
    if (same.length === 1) [control] = same;
  }
  if (!control) return { found: [], count: 0, ...outlook() };
  const twins = namesakes(control);
  const around = twins.length > 1 && twins.includes(control) ? surroundings(twins)[twins.indexOf(control)] : "";
  return { found: [{ ...summary(control), around, twinned: Boolean(around) }], count: 1, ...outlook() };
}

/** What `verb` could take instead, the most alike first. */
function alternatives(target, verb) {
  const pairs = (text) => new Set([...keyOf(text)].map((letter, at, all) => letter + (all[at + 1] ?? "")));
  const wanted = pairs(target);
  const likeness = (name) =>
    (2 * [...pairs(name)].filter((pair) => wanted.has(pair)).length) / (wanted.size + pairs(name).size);
  const takers = [...seen.controls, ...seen.closed].filter((control) => control.name && liking(verb, control) < 2);
  const scored = takers
    .slice(0, 3000)
    .map((control) => [likeness(control.name), control])
    .sort((one, other) => other[0] - one[0]);
  return { found: scored.slice(0, 8).map(([score, control]) => summary(control, [-score])), ...outlook() };
}

/** A frame that holds just one field, as editors and card fields do, stands for that field. */
function onlyField() {
  walk();
  return allFields().length === 1 ? summary(allFields()[0]) : null;
}

function hasText(text) {
  walk();
  const grade = grader(text);
  const shown = (token) =>
    token === CELL
      ? " "
      : (token.text ??
        ` ${token.name} ${isField(token) && !TOGGLES.has(token.kind) && !isSecret(token.el) ? valueOf(token) : ""} `);
  const all = tokenLines()
    .map((tokens) =>
      tokens
        .filter((token) => !token.labels)
        .map(shown)
        .join(""),
    )
    .join(" ");
  return {
    present: grade(all) < Infinity || (keyOf(text).length > 3 && keyOf(all).includes(keyOf(text))),
    ...outlook(),
  };
}
