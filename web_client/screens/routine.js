// A routine's values, to look over and change before it runs again.

import { h } from "../app/dom.js";
import { threadLink } from "../app/place.js";
import { newId, save } from "../app/saved.js";
import { field, folded, form, group, help, input, sheet } from "./kit.js";
import { forgetRow, sealRow, sourceRow } from "./remembered.js";

/** @typedef {import("./remembered.js").Remembered} Remembered */

const NOT_KEPT = "[password]";
const AS_IT_IS = "As the form has it";

/** @param {string} value @param {string[]} [options] */
function control(value, options) {
  if (value === NOT_KEPT) return input({ placeholder: "Not kept", required: true });
  if (value.includes("\n")) return h("textarea", { className: "input", rows: 3, dir: "auto", value });
  const ticks = value === "true" || value === "false";
  if (!ticks && !options?.includes(value)) return input({ value });
  const listed = options?.includes(value) ? options.map((each) => [each, each]) : [["true", "Yes"], ["false", "No"]];
  return h("select", "input", ...listed.map(([each, words]) => h("option", { value: each, selected: each === value }, words)));
}

/** For a field that the job left alone. @param {string[]} options */
function spareControl(options) {
  if (!options.length) return input({ value: "", placeholder: AS_IT_IS });
  const listed = [["", AS_IT_IS], ...options.map((each) => [each, each === "true" ? "Yes" : each === "false" ? "No" : each])];
  return h("select", "input", ...listed.map(([value, words]) => h("option", { value }, words)));
}

/** @param {Remembered} item @param {() => unknown} restored @param {Remembered[]} routines */
export function routine(item, restored, routines) {
  const inputs = [
    ...Object.entries(item.fields).map(([label, value]) => ({ label, value, box: control(value, item.options[label]) })),
    ...Object.entries(item.untouched).map(([label, options]) => ({ label, value: "", box: spareControl(options) })),
  ];
  const prepare = async () => {
    const changed = inputs
      .filter(({ value, box }) => box.value !== value)
      .map(({ label, box }) => `${/^[\p{L}\d ]+$/u.test(label) ? label : JSON.stringify(label)}=${JSON.stringify(box.value)}`);
    const thread = newId();
    const namesakes = routines.filter((each) => !each.thread_sealed && each.name.toLowerCase() === item.name.toLowerCase());
    const name = namesakes.some((each) => each.id !== item.id) || /["\n]|^m?\d+$/.test(item.name) ? `m${item.id}` : `"${item.name}"`;
    save(`draft ${thread}`, `run routine ${name}${changed.length ? ` with ${changed.join(", ")}` : ""}`);
    location.hash = threadLink(thread);
  };
  return sheet(item.name, (done) => [
    folded("What was asked the first time", help(item.text)),
    form("Use in a new thread", prepare, ...inputs.map(({ label, box }) => field(label, box))),
    item.data?.moves.some(({ step }) => step.do === "upload") && help("To send another file, attach it in that thread."),
    group("", [sourceRow(item), sealRow(item), forgetRow(item, done, restored)]),
  ]);
}
