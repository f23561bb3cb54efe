// The events of agent/events.py and the shapes that several screens share. Types only: never loaded by a browser.

type Step = { do: string; target: string | null; value: string | null };

type Result = "filed" | "changed" | "not_confirmed" | "maybe_saved" | "nothing";
type Verdict = "Filed" | "Deleted" | "Done" | "Changed";

type SignIn = { origin: string; fields: { label: string; kind: "user" | "password" | "code" | "text"; filled: boolean }[] };
type UsedControl = { kind: string; name: string };
type Write = { host: string; level: string | null; by_hand: boolean };
type CardUse = { label: string };

type Fields = {
  said: { id: string; text: string; via: string };
  turn_started: {};
  heard: { message: number; mode: string };
  model_call: { model: string; purpose: string; input_tokens: number; output_tokens: number; ms: number; usd: number | null };
  noted: { notes: object };
  tool_call: { name: string; arguments: Record<string, unknown>; by: string };
  step: { step: Step; ok: boolean; text: string; url: string; control: UsedControl | null; turned_away: boolean };
  wrote: { writes: Write[] };
  looked: { why: "named" | "lost" | "by_hand" | "again"; text: string; url: string };
  tool_result: { name: string; kind: string; ok: boolean; text: string; ms: number; cut_by: string | null };
  file: { name: string; media_type: string; size: number; origin: string };
  approval: { id: string; url: string; fields: Record<string, string>; files: string[]; action: string; picture: string | null; warning: string | null; standing: boolean; level: "change" | "final" | "unjudged" | null; harm: "spends" | "destroys" | null; page: string; title: string; control: string; about: string; sentence: string; old: Record<string, string>; details: string[]; empty: string[]; request: string; together: number; endpoint: string | null; admits: string | null; card_use: CardUse | null };
  decided: { approval: string; approve: boolean; by: "user" | "standing" | "correction" | "void" | "errand"; reads: boolean };
  sending: { approval: string; url: string; action: string };
  receipt: { url: string; status: number | null; text: string; confirmed: boolean; why: string; picture: string | null; approval: string; undone: boolean; more: boolean; evidence: "words" | "created" | "shown" | "read_back" | "gone" | null; verdict: Verdict | null };
  question: { text: string; choices: string[]; take_over: boolean; sign_in: SignIn | null };
  password_typed: { id: string; origin: string };
  nudge: { guard: string; text: string };
  notice: { text: string; kind: string };
  reminder: { text: string; source?: string };
  answer: { text: string; cause: string | null };
  turn_ended: { outcome: "done" | "stopped" | "stuck" | "failed" | "interrupted"; text: string; cause: string | null; filed: boolean | null; result: Result | null; verdict: Verdict | null; changes: string[] };
  unreadable: {};
};

/** A stored event of type `T`, or of any type. */
type Stored<T extends keyof Fields = keyof Fields> = {
  [K in T]: { type: K; seq: number; turn: number; at: string; version: string } & Fields[K];
}[T];

type Me = { version: string; model: string | null; offer: string | null; warming: boolean; may_ask_less: boolean };

type ThreadSummary = { id: string; title: string; sealed: boolean; usd: number; updated_at: string; open?: boolean; waiting?: boolean; reminder?: string | null };

/** What a screen is opened with. `signal` aborts when the user leaves it. */
type Visit = { thread: string; rest: string[]; signal: AbortSignal; current: import("./thread/thread.js").Thread | null };
