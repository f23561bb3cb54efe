// From a thread's events to what the screen shows. A pure function: the same events give the same screen.

import { shorten } from "../app/format.js";
import { HAND_BACK } from "./bubble.js";
import { closingOf, enteredOnTheWay } from "./changes.js";
import { callLines, lookedLine, reason, stepLine } from "./words.js";

const THINKING = "Thinking";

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
  /** What the turn has cost, if its start is among the events. */
  #usd = 0;
  #isBarred = false;
  /** Whether the step under way has a receipt. */
  #hasSent = false;
  /** @type {Map<number, Item>} */
  #unread = new Map();
  /** @type {Map<string, Item>} */
  #approvals = new Map();
  /** @type {Commit[]} */
  #commits = [];
  /** How many more commits the last approved card stands for. */
  #covers = 0;
  /** @type {Item | undefined} */
  #list;
  /** @type {Item | undefined} */
  #answer;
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
      case "model_call":
        if (this.open) this.#usd += event.usd ?? 0;
        return;
      case "tool_call":
        return this.#called(event);
      case "step":
        return this.#stepped(event);
      case "wrote":
        return this.#wrote(event);
      case "looked":
        return this.#looked(event);
      case "tool_result":
        return this.#returned(event);
      case "approval":
        this.#commits.push({ approval: event });
        return event.standing || this.#asked(event);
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
    this.#unread.set(event.seq, this.#add(event, (this.doing || this.open) && !this.asking ? { hint: "queued" } : {}));
    this.#moveOn();
  }

  /** @param {Stored<"heard">} event */
  #heard({ message }) {
    const item = this.#unread.get(message);
    if (item?.hint) this.#change(item, { hint: "read" });
    this.#unread.delete(message);
    if (this.#answer) this.#used.memory = false; // It does not vouch for the answer to a further message.
    this.doing = THINKING;
  }

  #started() {
    this.#unbar();
    this.#moveOn();
    this.#forgetTurn();
    this.#used = { memory: false, other: false };
    this.open = true;
    this.#usd = 0;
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
    this.#unbar();
    if (!this.#call?.committing) {
      // What the site made of a step that reached it is for the list of changes to say.
      const taken = { ...event, ok: event.ok || this.#hasSent };
      this.#note(taken, stepLine(taken));
      if (event.turned_away) this.#change(this.items.findLast((item) => item.lines), { barred: event });
      this.#isBarred = event.turned_away;
    }
    if (this.#call) Object.assign(this.#call, { told: true, committing: false });
    this.#hasSent = false;
    this.doing ||= "Working in the browser";
  }

  /** Between turns, no closing line is coming to tell of it. @param {Stored<"wrote">} event */
  #wrote({ writes }) {
    const hosts = writes.filter(({ by_hand, level }) => by_hand && !level).map(({ host }) => host);
    const ending = this.open || !hosts.length ? undefined : this.items.findLast(({ closing }) => closing);
    this.#change(ending, { byHand: [...new Set([...(ending?.byHand ?? []), ...hosts])] });
  }

  /** @param {Stored<"looked">} event */
  #looked(event) {
    const text = lookedLine(event);
    if (text) this.#note({ ...event, ok: true }, text);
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
    if (event.type === "approval") this.#noteCorrection(event);
    if (event.type === "question" && event.take_over) this.#unbar();
    this.asking = this.#add(event, { waits: true });
    this.doing ||= THINKING;
    if (this.#call) Object.assign(this.#call, { told: true, committing: event.type === "approval" });
    if (event.type === "approval") this.#approvals.set(event.id, this.asking);
  }

  /**
   * A message at a card was a correction only if the card comes again with other values.
   * @param {Stored<"approval">} next
   */
  #noteCorrection({ action, fields, files }) {
    const item = [...this.#approvals.values()].at(-1);
    if (item?.decided?.by !== "correction" || item.event.type !== "approval" || item.event.action !== action) return;
    const corrected = JSON.stringify([item.event.fields, item.event.files]) !== JSON.stringify([fields, files]);
    this.#change(item, { corrected });
  }

  /** @param {Stored<"decided">} event */
  #decided(event) {
    const item = this.#approvals.get(event.approval);
    this.#change(item, { decided: event });
    if (item === this.asking) this.#stopAsking();
    const commit = this.#commits.findLast(({ approval }) => approval?.id === event.approval);
    if (!commit?.approval) return;
    const { approval } = commit;
    commit.over = !event.approve;
    commit.listed ||= event.by === "errand";
    if (commit.listed) return this.#showChanges(approval);
    if (event.by === "user") this.#covers = event.approve ? approval.together - 1 : 0;
    if (event.by !== "standing") return;
    if (this.#call) Object.assign(this.#call, { told: true, committing: true });
    // A card also covers the site's own "Are you sure?", asked before anything has left.
    const before = this.#commits.at(-2)?.receipt;
    if (event.approve && ((before?.more && before.undone && !this.#commits.at(-2)?.listed) || this.#covers-- > 0)) return;
    this.#approvals.set(approval.id, this.#add(approval, { decided: event }));
  }

  /** @param {Stored<"sending" | "receipt">} event */
  #committed(event) {
    const last = this.#commits.at(-1);
    const commit = last && !last.receipt && !last.over ? last : {};
    if (commit !== last) this.#commits.push(commit);
    Object.assign(commit, { sent: true }, event.type === "receipt" && { receipt: event });
    this.#hasSent = event.type === "receipt" && Boolean(commit.listed);
    this.doing = event.type === "receipt" ? "Working in the browser" : "Waiting for the site's reply";
    if (commit.listed) this.#showChanges(event);
    else if (event.type === "receipt") this.#add(event, { approval: commit.approval });
  }

  /**
   * The one list moves down as it grows, so that it stays in sight.
   * @param {Stored} event @param {string[]} [untold] @param {Item} [above] What it is to stand above.
   */
  #showChanges(event, untold, above) {
    const list = (this.#list ??= this.#add(event));
    this.#change(list, { commits: this.#commits.filter(({ listed }) => listed), untold });
    this.items.splice(this.items.lastIndexOf(list), 1);
    this.items.splice(above ? this.items.lastIndexOf(above) : this.items.length, 0, list);
  }

  /** @param {Stored<"notice">} event */
  #noticed(event) {
    if (event.kind === "entered") this.#stopAsking();
    if (event.kind === "waiting") this.doing = "Waiting for other errands to finish";
    else if (event.kind !== "unknown" || !this.open) this.#add(event); // A turn's ending tells of a missing receipt.
  }

  /** @param {Stored<"answer">} event */
  #answered(event) {
    this.#lastWord = this.#answer = this.#add(event);
    this.doing = "";
  }

  /** @param {Stored<"turn_ended">} event */
  #ended(event) {
    for (const item of this.#unread.values()) if (item.hint) this.#change(item, { hint: "kept" });
    for (const commit of this.#commits) commit.over = true;
    const answer = this.#answer?.event.type === "answer" ? this.#answer.event.text : "";
    for (const commit of enteredOnTheWay(event.changes ?? [], this.#commits)) commit.onTheWay = true;
    const { text, untold, ...closing } = closingOf(event, this.#commits, answer);
    if (closing.result === "nothing" && this.#used.memory && !this.#used.other) closing.lines[0] = "";
    // A final answer needs no ending: it has the closing line under it, or is itself the failure's reason.
    const cutShort = event.outcome !== "done" && Boolean(this.doing || !this.#lastWord);
    const last = cutShort || event.outcome === "stopped" || !this.#answer ? this.#add(event) : this.#answer;
    this.#change(last, { text, closing, waits: cutShort, usd: this.open ? this.#usd : 0 });
    if (cutShort) this.#lastWord = last;
    if (this.#list || untold.length) this.#showChanges(event, untold, last);
    this.#forgetTurn();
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

  /** @param {Stored<"step" | "tool_result" | "looked"> & {ok: boolean}} event @param {string} text */
  #note(event, text) {
    const line = { text, failed: event.ok ? undefined : shorten(reason(event.text), 240) };
    // A download, a change or an offer to store a password does not break a run of steps.
    const last = this.items.findLast((item) => !item.commits && !["file", "password_typed"].includes(item.event.type));
    if (last?.lines && last.event.turn === event.turn) this.#change(last, { lines: [...last.lines, line] });
    else this.#add(event, { lines: [line] });
  }

  #unbar() {
    if (this.#isBarred) this.#change(this.items.findLast((item) => item.barred), { barred: undefined });
    this.#isBarred = false;
  }

  #forgetTurn() {
    this.#commits = [];
    this.#covers = 0;
    this.#hasSent = false;
    this.#list = this.#answer = undefined;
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
