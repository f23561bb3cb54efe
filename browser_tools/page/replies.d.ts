// Generated from constants.py and *replies.py by `python -m tests.browser_tools.page.declarations`.

declare const Region: {
  readonly ERROR: number;
  readonly NOTICE: number;
  readonly DIALOG: number;
  readonly FORM: number;
  readonly NAVIGATION: number;
  readonly HEADING: number;
  readonly BULK: number;
  readonly RED: number;
  readonly BEHIND: number;
  readonly NOTE: number;
  readonly WAITING: number;
  readonly BOLD: number;
  readonly SELECTED: number;
  readonly HIGHLIGHTED: number;
};
declare const Match: {
  readonly NAME: number;
  readonly TEXT_BEFORE: number;
  readonly NAME_IN_MENU: number;
  readonly PART: number;
  readonly CODE: number;
  readonly TEXT: number;
  readonly PART_IN_MENU: number;
  readonly PART_OF_TEXT: number;
};

declare namespace Reply {
  type News = Array<[number, string]>;
  interface Control {
    id: number;
    kind: string;
    name: string;
    key?: string;
    also?: string;
    same?: number;
    states?: Array<string>;
    menu?: Array<string>;
    mute?: boolean;
    place?: string;
    value?: string;
    hint?: string;
    limits?: Array<[string, string]>;
    options?: Array<string>;
  }
  type Line = [number, ...Array<string | Control>];
  interface ShadowRoots {
    scriptedRoots: number;
    parsed: boolean;
  }
  interface DocumentLines {
    scriptedRoots: number;
    parsed: boolean;
    url: string;
    title: string;
    type: string;
    lines: Array<[number, ...Array<string | Control>]>;
    news: Array<[number, string]>;
  }
  interface FrameState {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
  }
  interface Field {
    label: string;
    value: string;
    kind: string;
    purpose: string;
    row: string;
    heading: string;
    entered: boolean;
    own: boolean;
    search: boolean;
    acted_on: boolean;
  }
  interface Intent {
    kind: "link" | "button" | "opener" | "field" | "other";
    name: string;
    aliases: Array<string>;
    page: string;
    url: string;
    method: string;
    submits: boolean;
    asks: boolean;
    search: boolean;
    row: string;
    selected: Array<string>;
    sentence: string;
    dialog: "" | "dialog" | "alertdialog";
    choices: Array<string>;
    heading: string;
    fields: Array<Field>;
    files: Array<string>;
    unseen: string;
    objections: Array<string>;
    becomes?: string;
  }
  interface Exposed {
    secret: boolean;
    held: string;
    selected: string;
  }
  interface Target {
    id: number;
    kind: string;
    name: string;
    rank: Array<number>;
    disabled: boolean;
    address: string;
    question?: string;
    opener?: number;
    around?: string;
    twinned?: boolean;
    field?: FieldFacts;
  }
  interface Found {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    found: Array<Target>;
    count?: number;
  }
  interface TextPresence {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    present: boolean;
  }
  interface Point {
    x: number;
    y: number;
  }
  interface Middle {
    x: number;
    y: number;
    size: number;
  }
  interface Drop {
    changed: boolean;
    stayed: boolean;
    column: string | null;
  }
  interface Cover {
    text: string;
    buttons: Array<Target>;
    fixed: boolean;
  }
  interface Aim {
    point?: Point;
    cover?: Cover;
    gone?: boolean;
    changes?: number;
    intent?: Intent;
  }
  interface Hit {
    name: string;
    changes: number;
    intent: Intent;
    exposed: Exposed;
  }
  interface FrameHit {
    x: number;
    y: number;
    frame: number;
  }
  interface KeyTarget {
    intent: Intent;
    changes: number;
    origin: string;
    password: boolean;
    field: boolean;
    exposed: Exposed;
  }
  interface FocusedFrame {
    frame: number;
  }
  interface Scrolled {
    moved: boolean;
    percent: number;
    scripted: boolean;
    screen: number;
    point: Point | null;
  }
  interface Partner {
    target: Target;
    value: string;
    starts: boolean;
    begun: boolean;
  }
  interface FieldFacts {
    origin: string;
    typable: boolean;
    cover: Cover | null;
    native: boolean;
    password: boolean;
    readonly: boolean;
    addressed: boolean;
    toggles: boolean;
    search: boolean;
    suggests: boolean;
    dated: boolean;
    format: string;
    value: string;
    plain: boolean;
    segmented: boolean;
    code: boolean;
    sides: Array<string>;
    options: Array<string>;
    partner: Partner | null;
    boxes: number;
    intent: Intent;
  }
  interface Change {
    expecting: boolean;
  }
  interface LoadState {
    expecting: boolean;
    busy: boolean;
    parsing: boolean;
    changes: number;
    printed: boolean;
    type: string;
  }
  interface Segment {
    most: number;
    numeric: boolean;
    now: number | null;
    text: string;
    focused: boolean;
  }
  interface Cell {
    gridded: boolean;
    box: Target | null;
  }
  interface Picker {
    open: boolean;
    confirm: Target | null;
  }
  interface FieldRules {
    shortest: number;
    longest: number;
    pattern: string;
    declared: string;
    hint: string;
    around: string;
    options: Array<string>;
    sender: [number, string] | null;
  }
  interface FieldValue {
    value: string;
    problem: string;
    beside: string;
    stirred?: boolean;
    staying?: boolean;
  }
  interface ShownValue {
    value: string;
    before: string;
    around: string;
    troubled: boolean;
    fresh: string;
    changed: boolean;
  }
  interface OldValue {
    name: string;
    value: string;
    blank: boolean;
  }
  interface Kept {
    waiting: boolean;
    field?: OldValue;
  }
  interface Selection {
    several?: boolean;
    offered?: Array<string>;
    disabled?: string;
    chosen?: Array<string>;
    already?: boolean;
    held?: Array<string>;
    kept?: boolean;
    stirred?: boolean;
  }
  interface Members {
    exact: boolean;
    chosen: Array<Target>;
    offered: Array<string>;
  }
  interface Choices {
    fitting: Array<Target>;
    disabled: string | null;
    whole: boolean;
    offered: Array<string>;
    listed: boolean;
    anchor: number | null;
    box: number | null;
  }
  interface Slider {
    upright: boolean;
    draggable: boolean;
    numbers: Array<number>;
    bounds: [number, number] | null;
    ends: Array<number>;
  }
  interface Calendar {
    open: boolean;
    day?: Target;
    stuck?: boolean;
  }
  interface InputKind {
    kind: string;
    options: Array<string>;
  }
  interface FileTaker {
    id: number;
    accept: string;
    urls: Array<string>;
  }
  interface FileTaken {
    held: boolean;
    plain: boolean;
    emptied: boolean;
    reacted: boolean;
  }
  interface Sheet {
    html: string;
    url: string;
    title: string;
    showing: boolean;
  }
  interface Printing {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    sheet: Sheet | null;
  }
  interface ShownFiles {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    urls: Array<string>;
  }
  interface FileHead {
    status: number;
    size: number;
    type: string;
    disposition: string;
  }
  interface ListOnPage {
    key: string;
    title: string;
    weight: number;
    menu: boolean;
  }
  interface Lists {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    lists: Array<ListOnPage>;
  }
  interface Ways {
    hollow: boolean;
    scrolls: boolean;
    scrolled: number;
    above: number;
    count: number;
    loading: boolean;
    total: number;
    page: number;
    pages: number;
    next?: Target;
    back?: Target;
    grows: boolean;
    entries: boolean;
    mark: string;
  }
  interface ListState {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    ways: Ways | null;
  }
  interface Row {
    top: number;
    left: number;
    height: number;
    cells: Array<[number, string]>;
  }
  interface Rows {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    ways: Ways | null;
    headings: Array<[number, string]>;
    rows: Array<Row>;
  }
  interface RowSearch {
    scriptedRoots: number;
    parsed: boolean;
    frames: Array<number>;
    news: Array<[number, string]>;
    ways: Ways | null;
    fit: "whole" | "loose" | "outside" | "none";
    key: string;
    expected: boolean;
  }
}
