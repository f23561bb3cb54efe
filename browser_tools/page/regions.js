// Which kind of place an element is: an error, a dialog, a form and so on.

import { FIELDS, idAndClass } from "./dom.js";

/** By role or tag. @type {Record<string, number>} */
const ZONES = {
  form: Region.FORM,
  dialog: Region.DIALOG,
  alertdialog: Region.DIALOG,
  nav: Region.NAVIGATION,
  navigation: Region.NAVIGATION,
  footer: Region.NAVIGATION,
  contentinfo: Region.NAVIGATION,
  banner: Region.NAVIGATION,
  menu: Region.NAVIGATION,
  menubar: Region.NAVIGATION,
  toolbar: Region.NAVIGATION,
  h1: Region.HEADING,
  h2: Region.HEADING,
  h3: Region.HEADING,
  h4: Region.HEADING,
  h5: Region.HEADING,
  h6: Region.HEADING,
  heading: Region.HEADING,
};
const ERROR_CLASS = /(?<!no-|no_)(error|invalid|danger|fail)/i;
const NOTICE_CLASS = /success|notice|flash|toast|snackbar|confirmation|warning|(^|[\s_-])alert/i;
const BADGE_CLASS = /badge|pill|chip|(^|[\s_-])(tag|status)|label-danger/i;

/**
 * The `Region` bits that `el` gives to all within it.
 * @param {El} el @param {string} tag @param {string} role
 */
export function zoneOf(el, tag, role) {
  const zone = ZONES[role] ?? ZONES[tag] ?? 0;
  const called = idAndClass(el);
  const live = role === "alert" || role === "status" || tag === "output";
  if (!live && called.length < 5) return zone | 0;
  if (/(^|\s)modal(\s|$)/.test(called)) return Region.DIALOG;
  const bad = ERROR_CLASS.test(called);
  if (
    !(live || bad || NOTICE_CLASS.test(called)) ||
    /^(body|label|tr|a|button)$/.test(tag) ||
    /btn|button/.test(called)
  )
    return zone | 0;
  // A badge in a list gives the state of its own entry.
  if (!live && BADGE_CLASS.test(called) && el.closest("td,li,[role=row]")) return zone | 0;
  // A field's wrapper or a whole section can carry such a class too.
  if (el.querySelector(FIELDS) || el.textContent.length > 2000) return zone | 0;
  return zone | (bad ? Region.ERROR : Region.NOTICE);
}
