// Targets that speak of a row by its cells: "Category in Rent | 2026-03-01", where Category may be a column.

import { columnsOf, contentOf } from "./cells.js";
import { isField, newControl } from "./controls.js";
import { boxOf, holds, is, queryAll } from "./dom.js";
import { isBehindDialog } from "./layers.js";
import { bestOf, candidates, preference } from "./match.js";
import { rowLists } from "./rows.js";
import { piecesOf, seen } from "./seen.js";
import { grader, tidy, WHOLE } from "./text.js";
import { least } from "./util.js";

const MARKED_ROWS = "tr,[role=row]";

/**
 * The rows that have every part of `scope`, each as the elements that draw it.
 * @param {string} scope
 */
function rowsCalled(scope) {
  const grades = scope.split("|").map(tidy).filter(Boolean).map(grader);
  const rows = rowLists()
    .filter((list) => !isBehindDialog(list.el))
    .flatMap((list) =>
      [...Map.groupBy(list.rows, (row) => row.ariaRowIndex ?? row).values()].map((parts) => ({ list, parts })),
    );
  return least(grades.length ? rows : [], ({ parts }) => {
    const text = parts.map(contentOf).join(" ");
    if (grades.some((grade) => grade(text) > WHOLE + 1)) return Infinity;
    const cells = [text, ...parts.flatMap((part) => piecesOf(part)).map((piece) => piece.text)];
    return grades.filter((grade) => !cells.some((cell) => grade(cell) <= WHOLE)).length;
  });
}

/**
 * What a row has under the heading `name`: a control that can take the verb, or else the cell.
 * @param {RowList} list @param {El[]} parts @param {string} name @param {string} verb @returns {Candidate[]}
 */
function underHeading(list, parts, name, verb) {
  const grade = grader(name);
  const [head] = least(columnsOf(list).heads, (each) =>
    grade(contentOf(each)) <= WHOLE + 1 ? grade(contentOf(each)) : Infinity,
  );
  if (!head) return [];
  const { left, right } = boxOf(head);
  /** @param {El} el */
  const isUnder = (el) => {
    const box = boxOf(el);
    return (
      box.width > 0 &&
      box.left + box.width / 2 > left &&
      box.left + box.width / 2 < right &&
      box.width < 2 * (right - left) + 40
    );
  };
  const inRow = seen.controls.filter(
    (control) => parts.some((part) => holds(part, control.el)) && isUnder(control.face ?? control.el),
  );
  const controls = least(inRow, (control) => (verb === "fill" ? Number(!isField(control)) : preference(verb, control)));
  const cell = parts.flatMap((part) => queryAll(part, "*")).find(isUnder);
  const found = controls.length ? controls : cell ? [newControl(cell, "item", { name: tidy(contentOf(head)) })] : [];
  return found.map((control) => ({ control, rank: [Match.NAME, 0, 0] }));
}

/**
 * What fits in the rows that a target names, and the rows beside those, in which nothing can be meant.
 * @param {string} target @param {string} verb @returns {{found: Candidate[], others: El[]}}
 */
export function inRows(target, verb) {
  const splits = [...target.matchAll(/ in /g)].map(({ index }) => [target.slice(0, index), target.slice(index + 4)]);
  if (target.includes("|")) splits.push([tidy(target.split("|")[0]), target]);
  /** @type {El[]} */
  const others = [];
  for (const [name, scope] of splits) {
    const rows = rowsCalled(scope);
    const named = rows.length ? candidates(name, verb) : [];
    /** @param {El[]} parts */
    const namedIn = (parts) =>
      named.filter(({ control }) => parts.some((part) => holds(part, (control.opener ?? control).el)));
    const found = rows.flatMap(({ list, parts }) => {
      const own = namedIn(parts);
      // A card's lines also pass for rows. But a section of the page that holds the row is not the row.
      if (rows.some((inner) => inner.list !== list && holds(parts[0], inner.list.el)))
        return own.length === 1 && namedIn(list.rows).length > 1 && !parts[0].querySelector(MARKED_ROWS) ? own : [];
      if (is(parts[0], MARKED_ROWS))
        others.push(...list.rows.filter((row) => !rows.some((each) => each.parts.includes(row))));
      const exact = own.some(({ rank }) => rank[0] <= Match.NAME_IN_MENU);
      const under = exact ? [] : underHeading(list, parts, name, verb);
      return under.length ? under : own;
    });
    if (found.length) return { found: bestOf(found), others };
  }
  return { found: [], others };
}
