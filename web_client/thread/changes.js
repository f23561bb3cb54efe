// What a turn did to sites: its list of changes, and what is left for the closing line to say. Pure functions.

const MAYBE = "The site may have saved this";
export const NO_REPLY = "No reply from the site was recorded. Check there before trying again.";
const VERDICT = /^(Nothing was submitted|Filed|Deleted|Done|Changed|Not confirmed|The site may have saved this)\b/;
const SHORT = {
  filed: "Filed",
  changed: "Changed",
  not_confirmed: "Not confirmed",
  maybe_saved: "Not confirmed: the site may have saved what is listed above.",
  nothing: "Nothing was submitted in this turn",
};

/** @param {Commit} commit */
export function stateOf({ receipt, sent, over, onTheWay }) {
  if (onTheWay) return "step";
  if (receipt) return receipt.confirmed ? "changed" : receipt.more ? "step" : receipt.undone ? "refused" : "unsure";
  return !over ? "sending" : sent ? "unsure" : "unsent";
}

/** @param {Commit} commit */
export const isTrouble = (commit) => ["refused", "unsure", "unsent"].includes(stateOf(commit));

/** @param {string} sentence One of `turn_ended.changes`. */
export const isDoubt = (sentence) => !/^(Changed|Filed|Deleted|Done|Sent as a step|Entered on the way)/.test(sentence);

/**
 * `changes` has a sentence for each commit that was sent and not undone, in order, and then the unjudged writes.
 * @param {string[]} changes @param {Commit[]} commits @returns {(Commit | undefined)[]} The commit of each sentence.
 */
function commitsOf(changes, commits) {
  const took = commits.filter(({ sent, receipt }) => sent && !receipt?.undone);
  const unloaded = changes.filter((line) => !line.startsWith(MAYBE)).length - took.length;
  return changes.map((_, at) => took[at - unloaded]);
}

/** Those that a later, confirmed commit took to the site. @param {string[]} changes @param {Commit[]} commits */
export const enteredOnTheWay = (changes, commits) =>
  commitsOf(changes, commits).flatMap((commit, at) => (commit && changes[at].startsWith("Entered on the way") ? [commit] : []));

/** @param {Stored<"turn_ended">} event @param {Commit[]} commits @param {string} answer @returns {Ending} */
export function closingOf({ outcome, text, filed, result: stated, verdict, changes = [] }, commits, answer) {
  const result = stated ?? (filed ? "filed" : filed === false ? "not_confirmed" : "nothing");
  const took = commitsOf(changes, commits);
  const untold = changes.filter((_, at) => !(took[at]?.listed || took[at]?.receipt));
  const clean = filed && !commits.some((commit) => commit.sent && !commit.listed && isTrouble(commit));
  const listed = changes.filter((line, at) => clean || untold.includes(line) || took[at]?.listed);
  const refused = commits.filter((commit) => stateOf(commit) === "refused");
  const refusalsListed = refused.length > 0 && refused.every((commit) => commit.listed);

  // A stuck turn has its closing line within its text, before the last line.
  const all = text.split("\n");
  const start = outcome === "done" ? 0 : outcome === "stuck" ? all.findIndex((line) => VERDICT.test(line)) : -1;
  const [head, ...others] = start < 0 ? [] : all.splice(start, outcome === "done" ? Infinity : all.length - start - 1);
  let dropped = false;
  const rest = others.filter((line) => {
    const inList = listed.includes(line) || (refusalsListed && line.startsWith("Refused by the site"));
    return !(dropped = /^And \d+ more\.$/.test(line) ? dropped : inList);
  });

  const last = commits.findLast(({ sent }) => sent);
  const why = last && (last.receipt?.why ?? NO_REPLY);
  let first = verdict || SHORT[result];
  if (result === "not_confirmed") first = head ?? (why ? `${first}: ${why}` : first);
  if (result === "not_confirmed" && why && answer.includes(`not confirmed: ${why}`)) first = "";
  const doubts = untold.some(isDoubt) || commits.some((commit) => commit.listed && isTrouble(commit));
  if (doubts && (result === "filed" || result === "changed")) rest.push("Not all of it: see the list of changes above.");
  return { result, lines: [first, ...rest], text: all.join("\n"), untold };
}
