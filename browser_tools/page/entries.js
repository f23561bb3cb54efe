// What the fields hold, as a card shows it.

import { describe, isChecked, isDisabled, isSecret, passwords, valueOf } from "./controls.js";
import { attr, nearest } from "./dom.js";
import { allFields, groupOf, isSearchField, questionOf, scopeOf, touched, typedInto } from "./forms.js";
import { controlOf, known } from "./ids.js";
import { seen } from "./seen.js";
import { rowOf } from "./surroundings.js";
import { hasWords } from "./text.js";

/** A row's words may change with its field's value, yet the field has to be known again. @type {WeakMap<El, string[]>} */
const firstRows = new WeakMap();

/** @param {Control} control @param {boolean} twinned */
function rowOfField(control, twinned) {
  const { el, name, kind } = control;
  const [label, row] = firstRows.get(el) ?? [];
  if (label === name) return row;
  const listed = kind === "checkbox" && nearest(el, "tr,[role=row]", 6);
  const found = twinned || !name || listed ? rowOf(control) : "";
  firstRows.set(el, [name, found]);
  return found;
}

/** A switch may add its state to its name. @type {WeakMap<El, string>} */
const firstNames = new WeakMap();

/** @param {Control} control */
function labelOfField({ el, kind, name }) {
  const first = firstNames.get(el);
  if (kind === "checkbox" && first && name.includes(first)) return first;
  firstNames.set(el, name);
  return name;
}

/** @param {Control} control */
function shownValue(control) {
  const { el, kind } = control;
  if (kind === "checkbox") return isChecked(el) ? "yes" : "no";
  if (kind === "radio") return groupOf(control).find((each) => isChecked(each.el))?.name ?? "";
  // An option with no value only asks for a choice.
  const value = kind === "select" && !el.value && !touched.has(el) ? "" : valueOf(control);
  if (isSecret(el)) return value && HIDDEN;
  return hasWords(value) || (touched.has(el) && kind !== "select") ? value : "";
}

/**
 * The fields of `scope`, and those elsewhere that steps have changed. A group of radio buttons is one field.
 * @param {Scope} scope @param {Control} actedOn @param {Map<El, string>} under Each one's heading.
 * @returns {Reply.Field[]}
 */
export function fieldsOf({ form, fields }, actedOn, under) {
  const [all, own] = [allFields(), new Set(fields.map(({ el }) => el))];
  const named = Map.groupBy(all, (control) => control.name);
  // What was filled in and has since been folded away is sent all the same.
  const folded = [...new Map([...known.values()].map((each) => [each.el, each])).values()].filter(
    (each) => form && touched.has(each.el) && each.el.form === form && !seen.byElement.has(each.el) && typedInto(each),
  );
  /** @type {Set<Control>} */
  const grouped = new Set();
  return [...all, ...folded].flatMap((control) => {
    const { el, kind } = control;
    const mine = own.has(el) || folded.includes(control);
    if (!(mine || touched.has(el) || el === actedOn.el) || grouped.has(control) || isDisabled(el)) return [];
    const group = kind === "radio" ? groupOf(control) : [control];
    for (const each of group) grouped.add(each);
    const entered = group.some((each) => touched.has(each.el));
    const acted = group.some((each) => each.el === actedOn.el);
    if (kind === "checkbox" && !entered && !acted && !isChecked(el)) return [];
    return {
      label: kind === "radio" ? questionOf(control) : labelOfField(control),
      value: kind === "file" ? "" : shownValue(control),
      kind: passwords.has(el) ? "password" : kind,
      purpose: `${attr(el, "autocomplete") || "-"} ${attr(el, "name")} ${attr(el, "id")}`,
      row: kind === "radio" ? "" : rowOfField(control, (named.get(control.name)?.length ?? 0) > 1),
      heading: under.get(el) ?? "",
      entered: entered && kind !== "file",
      own: mine || acted,
      search: isSearchField(control),
      acted_on: acted,
    };
  });
}

/**
 * The fields of a button's form that no step has changed, each with the values that it takes if it lists them.
 * @param {number} id @returns {[string, string[]][]}
 */
export function untouchedFields(id) {
  return scopeOf(controlOf(id).el).fields.flatMap((control) => {
    const { el, kind } = control;
    const group = kind === "radio" ? groupOf(control) : [control];
    const barred = kind === "file" || isDisabled(el) || isSecret(el) || el.readOnly || isSearchField(control);
    if (barred || group[0]?.el !== el || group.some((each) => touched.has(each.el))) return [];
    if (kind === "radio") return [[questionOf(control), group.map((each) => each.name)]];
    if (kind === "checkbox") return [[control.name, ["true", "false"]]];
    return [[control.name, kind === "select" ? (describe(control).options ?? []) : []]];
  });
}
