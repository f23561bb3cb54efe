// Types that stay inside the page script. Those that cross to Python are in replies.d.ts.

/** The name that the script and probe.js use for their events. script.py supplies it. */
declare const CHANNEL: string;
/** Stands for a value that is never shown. script.py supplies it. */
declare const HIDDEN: string;

/** Any element. What only some kinds of element have is optional. */
interface El
  extends
    Element,
    Partial<HTMLOrSVGElement>,
    Partial<ElementCSSInlineStyle>,
    Partial<Pick<HTMLElement, "accessKey" | "draggable" | "hidden" | "innerText" | "isContentEditable">>,
    Partial<Pick<HTMLElement, "offsetHeight" | "offsetParent" | "offsetWidth" | "title">>,
    Partial<Pick<HTMLInputElement, "alt" | "autocomplete" | "checked" | "disabled" | "files" | "form" | "list">>,
    Partial<Pick<HTMLInputElement, "formNoValidate" | "maxLength" | "multiple" | "name" | "placeholder">>,
    Partial<Pick<HTMLInputElement, "readOnly" | "required" | "select" | "src" | "type" | "value">>,
    Partial<Pick<HTMLInputElement, "validationMessage" | "validity" | "willValidate">>,
    Partial<Pick<HTMLAnchorElement, "origin" | "pathname" | "search">>,
    Partial<Pick<HTMLDetailsElement, "open">>,
    Partial<Pick<HTMLLabelElement, "control">>,
    Partial<Pick<HTMLObjectElement, "data">>,
    Partial<Pick<SVGPolygonElement, "ownerSVGElement" | "points">> {}

type NativeField = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Root = Document | ShadowRoot;

/** An input's kind is its type. "words" is plain text that a step aims at. */
type Kind =
  | ("link" | "button" | "item" | "shape" | "words" | "frame")
  | ("select" | "textarea" | "editor" | "combobox" | "slider" | "checkbox" | "radio" | "file")
  | ("text" | "password" | "search" | "email" | "tel" | "url" | "number" | "color")
  | ("date" | "time" | "datetime-local" | "month" | "week");

interface Control {
  el: El;
  kind: Kind;
  name: string;
  /** Other names that it answers to. */
  aliases: string[];
  /** Bits of `Region`. */
  zone: number;
  /** The number that Python knows it by; 0 until it has one. */
  id: number;
  /** What a person clicks when `el` itself is out of sight. */
  face?: El;
  /** The choice that a list shows beside its input. */
  shows?: string;
  /** The answers written on either side of a switch. */
  sides?: Piece[];
  /** A file field that is out of sight. */
  unseen?: boolean;
  /** The text that it shows, whole and in pieces. */
  caption?: string;
  pieces?: Piece[];
  /** An icon font draws its text. */
  ligature?: boolean;
  /** Its label marks it as required. */
  starred?: boolean;
  /** It has no useful name, so the snapshot says where it is. */
  placed?: boolean;
  /** It shows no words: its author gave it no name; its name is not one that a person sees; how its icon looks. */
  nameless?: boolean;
  coded?: boolean;
  look?: string;
  /** Its colour sets it, or its row, apart from those beside it. */
  highlighted?: boolean;
  /** The pointer brings it up, over `opener`. */
  onHover?: boolean;
  /** Its `name` and `id` attributes. */
  codes?: string[];
  also?: string;
  same?: number;
  /** The items of the closed menu that it opens. */
  menu?: Control[];
  /** For an item of a closed menu: what opens the menu, and the menu. */
  opener?: Control;
  closedIn?: El;
  /** When found by text: the piece to click, the run around that, the text sought, the text that introduces it. */
  words?: Piece;
  run?: Piece[];
  wanted?: string;
  question?: string;

  node?: undefined;
  text?: undefined;
  labels?: undefined;
  becomes?: undefined;
  sign?: undefined;
}

/** Visible text from one node. */
interface Piece {
  node: Node;
  text: string;
  zone: number;
  block: El;
  struck?: boolean;
  /** It tells what a picture or a style rule shows. */
  sign?: boolean;
  /** The control that it is inside. */
  control?: Control;
  /** The control that it names. */
  labels?: Control;
  /** The control that takes its place in a line. */
  becomes?: Control;

  kind?: undefined;
}

/** The end of a line or a cell, or a space. */
interface Gap {
  zone: number;
  text?: string;

  kind?: undefined;
  node?: undefined;
  labels?: undefined;
  becomes?: undefined;
  sign?: undefined;
}

type Token = Control | Piece | Gap;

/** [red, green, blue, alpha?] */
type Colour = number[];
type Appearance = "plain" | "red" | "icon" | "absent" | "camouflaged";

/** What the last walk found. */
interface Seen {
  tokens: Token[];
  controls: Control[];
  /** Items of closed menus. */
  closed: Control[];
  /** The outermost elements that are out of sight. */
  unseen: El[];
  byElement: Map<El | null | undefined, Control>;
  pieces: Map<Node, Piece>;
  labels: Map<El | null | undefined, El[]>;
  /** From a widget to the hidden list that it stands for, and from that list to null. */
  standIns: Map<El, El | null>;
  backdrops: Map<El, Colour | null>;
  /** Rows that lay out larger things side by side. */
  tallRows: El[];
  emptyCells: number;
  /** Worked out from the above when first needed. */
  showing?: Map<El, El[]>;
  lists?: RowList[];
  pagers?: Map<El, Pager>;
  counting?: { el: El; text: string }[];
  layers?: { modal?: El; onTop: Map<El, boolean> };
  painted?: boolean;
  /** A target that was looked for just now, and what fitted it. */
  sought?: { words: string; at: number; best: Candidate[] };
  lastUnseenText?: Appearance | null;
  /** Since the walk, the page has changed; a step has typed. */
  mutated?: boolean;
  typedIn?: boolean;
}

/** What an element passes on to its children during a walk. */
interface WalkContext {
  zone: number;
  block: El;
  /** It has the pointing cursor; it is a list that has it, so each entry may be a control. */
  pointer?: boolean;
  list?: boolean;
  /** Its children stand side by side. */
  row?: boolean;
  /** Whether the walk is inside one of these. */
  control?: boolean;
  label?: boolean;
  editing?: boolean;
  standIn?: boolean;
  drawing?: boolean;
  struck?: boolean;
  appearance?: Appearance;
}

/** Like rows, and the element that holds them. */
interface RowList {
  el: El;
  rows: El[];
  pane?: El;
  columns?: { heads: El[]; rows: El[] };
  undrawn?: { above: number; below: number; drawn: number } | null;
}

/** The controls that lead to a list's other rows. A number is 0 where the page does not tell. */
interface Pager {
  page: number;
  pages: number;
  total: number;
  next?: Control;
  back?: Control;
  more?: Control;
}

/** What an icon draws. Either may be "". */
interface Glyph {
  shape: string;
  colour: string;
}
type Position = "on" | "off";

/** The fields that are sent together, and the element around them. */
interface Scope {
  form: El | null;
  outer: El | null;
  fields: Control[];
}

/** A control that may be what a target means. Lower ranks fit better. */
interface Candidate {
  control: Control;
  rank: number[];
}

/** Text that holds a target. `at` is the place of the token after it. */
interface TextMatch {
  at: number;
  fit: number;
  control: Control;
}

/** One month of a calendar. */
interface Sheet {
  days: Piece[];
  outer: El;
  month: number;
}

// Chromium has these, and TypeScript's library does not.
interface Element {
  scrollIntoViewIfNeeded(centre: boolean): void;
  editContext?: object | null;
}
interface CSSStyleDeclaration {
  webkitTextSecurity: string;
}
