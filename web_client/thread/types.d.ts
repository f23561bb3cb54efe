// The shapes that the thread screen's modules share. Types only: never loaded by a browser.

/** A step or tool call, in words. */
type Line = { text: string; failed?: string };

/** One thing in the timeline. */
type Item = {
  /** The event that began it. */
  event: Stored;
  /** The `seq` of the last event that changed how it looks. */
  changed: number;
  /** Set for a run of tool calls and steps. */
  lines?: Line[];
  /** The last of them, if a site turned it away and that page is still there to take over. */
  barred?: Stored<"step">;
  hint?: "queued" | "read" | "kept";
  /** An approval or a question that can be answered, or an ending that can be continued. */
  waits?: boolean;
  /** A stop that was for taking over. */
  paused?: boolean;
  /** Where the page sent something after this ending, while the user had it. */
  byHand?: string[];
  decided?: Stored<"decided">;
  /** A card that came again with other values, after a message. */
  corrected?: boolean;
  /** What the turn that this ends has cost. */
  usd?: number;
  /** What a receipt is for. */
  approval?: Stored<"approval">;
  /** Set for a turn's list of changes. */
  commits?: Commit[];
  /** What only the turn's ending adds to that list. */
  untold?: string[];
  /** Why the turn ended. */
  text?: string;
  closing?: Closing;
};

type Commit = {
  /** Unset if it came before the events that are loaded. */
  approval?: Stored<"approval">;
  /** It needed no card, so the list of changes tells of it. */
  listed?: boolean;
  sent?: boolean;
  /** No more will be heard of it. */
  over?: boolean;
  onTheWay?: boolean;
  receipt?: Stored<"receipt">;
};

/** The closing line, less what the screen says elsewhere. The first line is the verdict. */
type Closing = { result: Result; lines: string[] };

/** A turn's ending, in the parts that the screen shows apart. */
type Ending = Closing & {
  /** Why the turn ended. */
  text: string;
  /** Those of `turn_ended.changes` that no receipt and no row of the list says. */
  untold: string[];
};

/** What a card can do. */
type Actions = {
  thread: string;
  say: (text: string) => void;
  decide: (approval: string, approve: boolean, extra?: { always?: boolean; reads?: boolean }) => Promise<void>;
};

/** A row of the timeline. It is drawn again when its `version` changes. */
type Row = { key: string; version: unknown; draw: () => HTMLElement };

type Upload = { key: string; thread: string; name: string };

/** A message in the outbox or, with `frame`, a decision, a Stop or the withdrawal of a message. */
type Unsent = {
  thread: string;
  id: string;
  text: string;
  frame?: { type: "decide" | "stop" | "withdraw"; [field: string]: unknown };
  /** When it was written, by the phone's clock. */
  at?: number;
  /** It may have arrived. */
  tried?: boolean;
  /** As in the `say` frame. */
  knows?: { seq: number; at?: string };
  replaces?: string[];
  refused?: string;
  /** What was being uploaded when it was written, and has not arrived since. */
  awaits?: Upload[];
};
