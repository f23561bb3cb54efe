// All that Python may call. The script runs in an isolated world of each frame, where the page cannot change it.
// script.py joins the modules by dropping `import` and `export`, so import names as they are, without `as`.

import { beginRange, pickerOf, pressBeside, turnCalendar } from "./calendar.js";
import { calm, change, rest, saysLoading, standsStill } from "./changes.js";
import { checked, chooseOptions, members, sideOf, sliderState } from "./choose.js";
import { turnClock } from "./clock.js";
import { afterDrop, beforeDrag, dropPlace } from "./drops.js";
import { untouchedFields } from "./entries.js";
import { begin, focus, heldNow, inspect, isRefused, leave, pasteInto, segments, shownBy, typeInto } from "./fields.js";
import {
  dropZone,
  fetchFile,
  fileFieldOf,
  fileFields,
  fileOpener,
  fileTaken,
  handOver,
  keepInTab,
  noteHandedOver,
  previewsFile,
  receivePart,
  sendPart,
  shownFiles,
  takeBack,
  takerOf,
} from "./files.js";
import { alternatives, find, findAgain, onlyField } from "./find.js";
import { elementOf } from "./ids.js";
import { beforeEditing, endEditing, fieldInPlace, textInPlace } from "./inplace.js";
import { intentOfControl, intentOfKey } from "./intent.js";
import { sprungBack } from "./kept.js";
import {
  appears,
  beforeOpening,
  choices,
  chosenIn,
  openerFor,
  rewindChoices,
  scrollChoices,
  stillOpen,
  takesSeveral,
  wantsOpening,
} from "./lists.js";
import { aim, atPoint, landed, selectText, throughFrame } from "./pointer.js";
import { endPrinting, openEmptyWindow, readyToPrint, takePrinted } from "./printing.js";
import { adoptRoots, glance, hasText, mediaType, pageStatus, read } from "./read.js";
import { firstFitting, markAsNewPassword, rulesOf } from "./rules.js";
import { afterWheel, beforeWheel, scrollPane } from "./scroll.js";
import { drawnRows, listsOnPage, listState, scrollRows, searchRows, steadyRow } from "./sweep.js";
import { walk } from "./walk.js";

export const api = {
  // Reading
  read,
  glance,
  hasText,
  mediaType,
  pageStatus,
  walk,
  adoptRoots,
  elementOf,

  // Waiting
  calm,
  change,
  rest,
  saysLoading,
  standsStill,

  // Finding
  find,
  findAgain,
  alternatives,
  onlyField,

  // The pointer and the keyboard
  aim,
  landed,
  throughFrame,
  atPoint,
  beforeDrag,
  dropPlace,
  afterDrop,
  selectText,
  scrollPane,
  beforeWheel,
  afterWheel,
  intentOfKey,
  intentOfControl,

  // Fields
  inspect,
  focus,
  begin,
  typeInto,
  leave,
  heldNow,
  shownBy,
  checked,
  members,
  chooseOptions,
  sliderState,
  sideOf,
  pasteInto,
  segments,
  isRefused,
  sprungBack,

  // Text that turns into a field
  beforeEditing,
  fieldInPlace,
  endEditing,
  textInPlace,

  // Passwords and payment cards
  rulesOf,
  untouchedFields,
  firstFitting,
  markAsNewPassword,

  // Lists, menus and calendars
  beforeOpening,
  choices,
  scrollChoices,
  stillOpen,
  wantsOpening,
  takesSeveral,
  openerFor,
  appears,
  chosenIn,
  rewindChoices,
  turnCalendar,
  turnClock,
  pickerOf,
  pressBeside,
  beginRange,

  // Lists of rows
  listsOnPage,
  listState,
  drawnRows,
  scrollRows,
  searchRows,
  steadyRow,

  // Uploads
  fileFields,
  fileFieldOf,
  dropZone,
  takerOf,
  receivePart,
  handOver,
  noteHandedOver,
  takeBack,
  fileTaken,
  fileOpener,

  // Downloads
  shownFiles,
  keepInTab,
  previewsFile,
  fetchFile,
  sendPart,

  // Printing
  takePrinted,
  endPrinting,
  openEmptyWindow,
  readyToPrint,
};
