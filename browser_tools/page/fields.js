// Putting values into fields, and reading them back.

let lastFilled = null;

function focusOn(control) {
  const el = faceOf(control);
  const inner = control.kind === "select" && control.face ? el.querySelector("input,[tabindex]") : null;
  const taker =
    inner ??
    nearest(control.el, (each) => each.tabIndex >= 0 || each.isContentEditable || each.hasAttribute("tabindex"), 4);
  taker?.focus();
}

const SUGGESTS = /auto-?complete|typeahead|suggest|combo/i;
const DATE_FIELD = /(?<!vali|up)date|calendar|pick/i;

/** All that filling needs to know about a field before it starts. */
function inspect(id) {
  const control = known.get(id);
  const { el, kind } = control;
  const typable = kind === "editor" || (typedInto(control) && !el.readOnly);
  const { cover } = control.unseen ? {} : reach(control);
  const boxes =
    el.maxLength === 1
      ? [
          ...(nearest(el, (each) => each.querySelectorAll("input[maxlength='1']").length > 1, 3)?.querySelectorAll(
            "input[maxlength='1']",
          ) ?? []),
        ]
      : [];
  return {
    origin,
    typable,
    cover: cover?.fixed ? cover : null,
    native: isNative(el) && !control.face,
    password: passwords.has(el),
    readonly: Boolean(el.readOnly),
    toggles: Boolean(el.ariaPressed),
    search: isSearchField(control) && !control.face && el.ariaHasPopup !== "listbox",
    suggests:
      kind === "combobox" ||
      Boolean(el.ariaAutoComplete) ||
      (!el.list && SUGGESTS.test(`${marks(el)} ${marks(parentOf(el) ?? el)}`)),
    dated: DATE_FIELD.test(marks(el)),
    format: `${el.placeholder ?? ""} ${control.name} ${attr(el, "data-date-format")} ${attr(el, "title")}`,
    boxes: boxes.length - boxes.indexOf(el),
    intent: intentOfChange(control),
  };
}

function keyEvent(el, type, key) {
  el.dispatchEvent(new KeyboardEvent(type, { key, bubbles: true, cancelable: true, composed: true }));
}

function selectAll(el) {
  el.focus();
  if (el.select) el.select();
  else getSelection().selectAllChildren(el);
}

function begin(id) {
  const { el } = known.get(id);
  touched.add((lastFilled = el));
  selectAll(el);
  return holds(el, focused());
}

function insert(el, text) {
  selectAll(el);
  keyEvent(el, "keydown", text.at(-1) ?? "Backspace");
  // The command goes to whatever has the focus, which the page may just have moved.
  if (!holds(el, focused())) return false;
  document.execCommand(text ? "insertText" : "delete", false, text);
  keyEvent(el, "keyup", text.at(-1) ?? "Backspace");
  return true;
}

/** Types without leaving the document, so that a secret cannot end up in another frame. */
async function typeInto(id, text, { secret, boxes, leaving }) {
  const { el } = known.get(id);
  const before = changes;
  beforeOpening(id);
  lastFilled = el;
  seen.typedIn = true;
  if (secret) conceal(el);
  if (boxes > 1 && text.length > 1) return typeAcross(el, text, secret);
  if (/^(date|time|datetime-local|month|week|color|range)$/.test(el.type)) {
    el.focus();
    el.value = text;
    fire(el, "input", "change");
  } else if (!insert(el, text)) return null;
  await pause();
  // Typing is one change. More, or a timer, may be a list of suggestions on its way, which leaving would close.
  const stirred = changes - before > 1 || askProbe().timer <= 1000;
  return leaving && !(stirred && el.autocomplete === "off") ? leave(id) : { ...heldBy(el), stirred, staying: true };
}

function conceal(el) {
  secrets.add(el);
  if (el.type !== "password") el.style.webkitTextSecurity = "disc";
}

/** A code that is asked for one character to a box. */
async function typeAcross(first, text, secret) {
  const all = [
    ...nearest(first, (each) => each.querySelectorAll("input[maxlength='1']").length > 1).querySelectorAll(
      "input[maxlength='1']",
    ),
  ];
  const boxes = all.slice(all.indexOf(first));
  for (const [at, box] of boxes.slice(0, text.length).entries()) {
    if (secret) conceal(box);
    touched.add((lastFilled = box));
    insert(box, text[at]);
    await pause();
  }
  return { value: boxes.map((box) => box.value).join(""), problem: "", beside: "", stirred: true };
}

function heldBy(el) {
  const value = isNative(el) ? el.value : el.innerText;
  const { valid, valueMissing, badInput } = el.validity ?? { valid: true };
  const problem =
    valid || (valueMissing && !badInput)
      ? ""
      : isSecret(el)
        ? "it does not fit the field's rules"
        : el.validationMessage;
  return {
    value,
    problem,
    beside: isNative(el) && parentOf(el).textContent.length < 20000 ? (parentOf(el).innerText?.slice(0, 80) ?? "") : "",
  };
}

/** Moves the focus away, which is when many pages check, reformat or send a value. */
async function leave(id) {
  const { el } = known.get(id);
  const before = changes;
  el.blur();
  // Pickers that open on focus close at a press elsewhere, not on blur.
  if (DATE_FIELD.test(marks(el)))
    for (const type of ["mousedown", "mouseup"]) parentOf(el)?.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  await pause();
  for (const end = performance.now() + 250; askProbe().timer <= 150 && performance.now() < end;) await pause(10);
  return { ...heldBy(el), stirred: changes - before > 1 || askProbe().timer <= 10 };
}

/** The items that fit `wanted` best. Several mean that it is not clear which. */
function fitting(items, wanted, labelOf) {
  const grade = grader(wanted);
  return least(items, (item) => grade(labelOf(item)));
}

/** Chooses in a native list. With `dry`, only says what would be chosen. */
async function chooseOptions(id, wanted, dry) {
  const { el } = known.get(id);
  // Disabled options are matched too, or the next best would be taken in their place.
  const off = (option) => is(option, ":disabled");
  const options = [...el.options].filter((option) => !option.hidden && (option.value || !off(option)));
  const labelOf = (option) => tidy(option.label);
  const match = (text) => {
    const [named, coded] = [fitting(options, text, labelOf), options.filter((option) => option.value === text)];
    const best = coded.length && !(named.length && grader(text)(labelOf(named[0])) <= WHOLE) ? coded : named;
    const found = best.filter((one) => !off(one) || !best.some((other) => !off(other) && other.label === one.label));
    return found.every((option) => option.value === found[0].value) ? found.slice(0, 1) : found;
  };
  const whole = match(wanted);
  const matches =
    el.multiple && whole.length !== 1
      ? wanted
          .split(/\s*[,;|\n]\s*/)
          .filter(Boolean)
          .map(match)
      : [whole];
  const unclear = matches.find((found) => found.length !== 1);
  if (unclear) {
    const offered = unclear.length ? unclear : options.filter((option) => !off(option));
    return { several: unclear.length > 1, offered: offered.map(labelOf).filter(Boolean) };
  }
  const chosen = matches.flat();
  const barred = chosen.find((option) => off(option) && !option.selected);
  if (barred) return { disabled: labelOf(barred) };
  const held = [...el.selectedOptions];
  const answer = {
    chosen: chosen.map(labelOf),
    already: held.length === chosen.length && chosen.every((option) => option.selected),
    held: held.map(labelOf),
  };
  touched.add((lastFilled = el));
  if (dry || answer.already) return answer;
  const [before, shown] = [changes, seen.byElement];
  el.focus();
  for (const option of el.options) option.selected = false;
  for (const option of chosen) option.selected = true;
  fire(el, "input", "change");
  await pause();
  // A list that adds its choice to the page then goes back to blank, and often strikes the choice off.
  const added = (option) => (
    walk(),
    seen.controls.some((each) => !shown.has(each.el) && each.name === labelOf(option))
  );
  const kept =
    !el.isConnected ||
    chosen.every((option) => option.selected || option.disabled || !option.isConnected || added(option));
  return { ...answer, kept, stirred: changes - before > 2 || askProbe().timer <= 10 };
}

/** The choices of a radio or checkbox group that `wanted` names. */
function members(id, wanted) {
  const control = known.get(id);
  const group = groupOf(control);
  const match = (text) => {
    const named = fitting(group, text, (each) => each.name);
    return named.length ? named : group.filter(({ el }) => el.value === text);
  };
  const whole = match(wanted);
  const matches = whole.length !== 1 && control.kind === "checkbox" ? wanted.split(/\s*[,;|]\s*/).map(match) : [whole];
  const clear = matches.every((found) => found.length === 1);
  const exact = clear && grader(wanted)(matches[0][0].name) <= WHOLE;
  return {
    exact,
    chosen: clear ? matches.flat().map((each) => summary(each)) : [],
    offered: group.map((each) => each.name),
  };
}

function heldNow(id) {
  return heldBy(known.get(id).el);
}

function focus(id) {
  focusOn(known.get(id));
}

function checked(id) {
  const { el } = known.get(id);
  return el.isConnected ? isChecked(el) : null;
}

/** What a control shows now, and the text just around it. */
function shownBy(id) {
  const control = known.get(id);
  walk();
  if (!control.el.isConnected) return null;
  const value = isSecret(control.el) ? "" : valueOf(control);
  const wrapper = nearest(faceOf(control), (each) => tidy(textOf(each)), 3);
  const pieces = wrapper ? piecesOf(wrapper) : [];
  return {
    value,
    before: valueBefore,
    around: tidy(joined(pieces)),
    troubled: pieces.some((piece) => piece.zone & (ERROR | RED)),
  };
}

/** A slider's value and where its handle and track are. One without ARIA shows its value somewhere near. */
function sliderState(id) {
  const { el } = known.get(id);
  const handle = boxOf(el);
  const upright = el.ariaOrientation === "vertical" || /vertical/.test(marks(parentOf(el)));
  const [start, length] = upright ? ["top", "height"] : ["left", "width"];
  const outer =
    handle[length] > 60
      ? el
      : (nearest(
          parentOf(el),
          (each) => boxOf(each)[length] > 2.5 * handle[length] && boxOf(each)[upright ? "width" : "height"] > 0,
          4,
        ) ?? el);
  const numbersIn = (each) =>
    `${each.innerText} ${[...each.querySelectorAll("input")].map((input) => input.value).join(" ")}`.match(
      /-?\d[\d,]*\.?\d*/g,
    ) ?? [];
  const near = el.ariaValueNow
    ? [el.ariaValueNow]
    : numbersIn(nearest(outer, (each) => numbersIn(each).length, 3) ?? outer);
  const track = boxOf(outer);
  return {
    upright,
    draggable: el.role !== "spinbutton",
    numbers: near.map((text) => Number(text.replaceAll(",", ""))),
    bounds: el.ariaValueMin && el.ariaValueMax ? [Number(el.ariaValueMin), Number(el.ariaValueMax)] : null,
    ends: [0, track[length]].map((offset) => track[start] + offset - handle[start] - handle[length] / 2),
  };
}
