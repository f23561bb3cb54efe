// From a thread's events to what the screen shows. A pure function: the same events give the same screen.

import { shorten } from "../app/format.js";
import { callLines, stepLine } from "./words.js";

/**
 * @typedef {{text: string, failed?: string}} Line
 * @typedef {{confirmed: boolean, why: string, text?: string}} Verdict What came of a turn's last commit.
 *
 * @typedef {object} Item
 * @property {Stored} event The event that began it.
 * @property {number} changed The `seq` of the last event that changed how it looks.
 * @property {Line[]} [lines] Set for a run of tool calls and steps.
 * @property {"queued" | "read" | "kept"} [hint]
 * @property {boolean} [waits] An approval or a question that can be answered, or an ending that can be continued.
 * @property {boolean} [paused] A stop that was for taking over.
 * @property {Stored<"decided">} [decided]
 * @property {Verdict | null} [verdict] Null under an answer whose turn had no commit.
 */

const UNKNOWN = { confirmed: false, why: "No reply from the site was recorded. Check there before trying again." };
const THINKING = "Thinking";

/** Begins the id of the message that handing the page back sends. */
export const HAND_BACK = "hand-back-";

/** Origin of a file that the user attached. */
export const FROM_PHONE = "the user's phone";

/** @param {Stored[]} events */
export function fold(events) {
  const view = new View();
  for (const event of events) view.take(event);
  return view;
}

class View {
  /** @type {Item[]} */
  items = [];
  /** Whether a turn is open, if only in its quiet window. */
  open = false;
  /** What Gofer is busy with; empty when it is not. */
  doing = "";
  /**
   * The approval or question that the turn waits on.
   * @type {Item | null}
   */
  asking = null;

  #seq = 0;
  /** @type {Map<number, Item>} */
  #unread = new Map();
  /** @type {Map<string, Item>} */
  #approvals = new Map();
  /**
   * Undefined in a turn that began before these events: its commit may be among the earlier ones.
   * @type {Verdict | null | undefined}
   */
  #verdict;
  /** What the turn's tools have done. After memory alone, "nothing was submitted" would read as a failure. */
  #used = { memory: false, other: false };
  /**
   * The answer or ending that no message has followed yet.
   * @type {Item | null}
   */
  #lastWord = null;
  /**
   * The tool call under way. `told`: its steps or cards say what it did. `committing`: its next step has a card.
   * @type {{lines: [string, string], after: string, told?: boolean, committing?: boolean} | null}
   */
  #call = null;

  /** @param {Stored} event */
  take(event) {
    this.#seq = event.seq;
    switch (event.type) {
      case "said":
        return this.#said(event);
      case "heard":
        return this.#heard(event);
      case "turn_started":
        return this.#started();
      case "tool_call":
        return this.#called(event);
      case "step":
        return this.#stepped(event);
      case "tool_result":
        return this.#returned(event);
      case "approval":
      case "question":
        return this.#asked(event);
      case "decided":
        return this.#decided(event);
      case "sending":
      case "receipt":
        return this.#committed(event);
      case "notice":
        return this.#noticed(event);
      case "answer":
        return this.#answered(event);
      case "turn_ended":
        return this.#ended(event);
      case "file":
      case "password_typed":
      case "reminder":
      case "unreadable":
        this.#add(event);
    }
  }

  /** @param {Stored<"said">} event */
  #said(event) {
    const last = this.items.at(-1);
    if (event.id.startsWith(HAND_BACK) && last?.event.type === "turn_ended") this.#change(last, { paused: true });
    this.#unread.set(event.seq, this.#add(event, this.doing && !this.asking ? { hint: "queued" } : {}));
    this.#moveOn();
  }

  /** @param {Stored<"heard">} event */
  #heard({ message }) {
    const item = this.#unread.get(message);
    if (item?.hint) this.#change(item, { hint: "read" });
    this.#unread.delete(message);
    this.doing = THINKING;
  }

  #started() {
    this.#moveOn();
    this.#verdict = null;
    this.#used = { memory: false, other: false };
    this.open = true;
    this.doing = THINKING;
  }

  /** @param {Stored<"tool_call">} event */
  #called(event) {
    // An outside client's call may stand alone, with no turn to go on after it.
    this.#call = { lines: callLines(event), after: event.by === "mcp" ? this.doing : THINKING };
    this.doing = this.#call.lines[0];
  }

  /** @param {Stored<"step">} event */
  #stepped(event) {
    if (!this.#call?.committing) this.#note(event, stepLine(event));
    if (this.#call) Object.assign(this.#call, { told: true, committing: false });
    this.doing ||= "Working in the browser";
  }

  /** @param {Stored<"tool_result">} event */
  #returned(event) {
    const call = this.#call;
    this.#used[event.ok && event.kind === "memory" ? "memory" : "other"] = true;
    if (call && !call.told && !event.cut_by) this.#note(event, call.lines[event.ok ? 1 : 0]);
    this.doing = call?.after ?? THINKING;
    this.#call = null;
    this.#stopAsking();
  }

  /** @param {Stored<"approval" | "question">} event */
  #asked(event) {
    this.#stopAsking();
    this.asking = this.#add(event, { waits: true });
    this.doing ||= THINKING;
    if (this.#call) Object.assign(this.#call, { told: true, committing: event.type === "approval" });
    if (event.type === "approval") this.#approvals.set(event.id, this.asking);
  }

  /** @param {Stored<"decided">} event */
  #decided(event) {
    const item = this.#approvals.get(event.approval);
    this.#change(item, { decided: event });
    if (item === this.asking) this.#stopAsking();
    // An earlier commit's receipt does not make up for one that was left undone.
    const asked = item?.event;
    if (!event.approve && this.#verdict?.confirmed && asked?.type === "approval" && !asked.warning)
      this.#verdict = { confirmed: false, why: `the last step (${asked.action}) was not sent.` };
  }

  /** @param {Stored<"sending" | "receipt">} event */
  #committed(event) {
    this.#verdict = event.type === "receipt" ? event : UNKNOWN;
    this.doing = event.type === "receipt" ? "Working in the browser" : "Waiting for the site's reply";
    if (event.type === "receipt") this.#add(event);
  }

  /** @param {Stored<"notice">} event */
  #noticed(event) {
    if (event.kind === "waiting") this.doing = "Waiting for other errands to finish";
    else if (event.kind !== "unknown" || !this.open) this.#add(event); // A turn's ending tells of a missing receipt.
  }

  /** @param {Stored<"answer">} event */
  #answered(event) {
    const onlyMemory = this.#verdict === null && this.#used.memory && !this.#used.other;
    this.#lastWord = this.#add(event, { verdict: onlyMemory ? undefined : this.#verdict });
    this.#used.memory = false; // It does not vouch for the answer to a further message.
    this.doing = "";
  }

  /** @param {Stored<"turn_ended">} event */
  #ended(event) {
    if (this.#verdict === undefined) {
      this.#verdict = event.filed === null ? null : { confirmed: event.filed, why: "Its receipt is further up." };
      this.#change(this.#lastWord, { verdict: this.#verdict });
    }
    for (const item of this.#unread.values()) if (item.hint) this.#change(item, { hint: "kept" });
    // A final answer needs no ending: it has the verdict under it, or is itself the failure's reason.
    if (event.outcome !== "done" && (this.doing || !this.#lastWord)) {
      this.#lastWord = this.#add(event, { waits: true, verdict: this.#verdict ?? undefined });
    } else if (event.outcome === "stopped") this.#add(event);
    this.#stopAsking();
    this.#call = null;
    this.open = false;
    this.doing = "";
  }

  /** @param {Stored} event @param {Partial<Item>} [fields] @returns {Item} */
  #add(event, fields) {
    const item = { event, changed: event.seq, ...fields };
    this.items.push(item);
    return item;
  }

  /** @param {Item | null | undefined} item @param {Partial<Item>} fields */
  #change(item, fields) {
    if (item) Object.assign(item, fields, { changed: this.#seq });
  }

  /** @param {Stored<"step" | "tool_result">} event @param {string} text */
  #note(event, text) {
    const line = { text, failed: event.ok ? undefined : shorten(event.text, 240) };
    // A download or an offer to store a password does not break a run of steps.
    const last = this.items.findLast((item) => !["file", "password_typed"].includes(item.event.type));
    if (last?.lines && last.event.turn === event.turn) this.#change(last, { lines: [...last.lines, line] });
    else this.#add(event, { lines: [line] });
  }

  #stopAsking() {
    this.#change(this.asking, { waits: false });
    this.asking = null;
  }

  #moveOn() {
    if (this.#lastWord?.waits) this.#change(this.#lastWord, { waits: false });
    this.#lastWord = null;
    this.#stopAsking();
  }
}
