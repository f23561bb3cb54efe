"""The labelled sections that come before the last exchanges, each within a budget of characters."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby

from gofer.agent.events import Answer, Reminder, TurnEnded
from gofer.agent.prompt.markup import data, escape_tags, joined, newest, tagged
from gofer.agent.threads.closing import by_hand_line, sent_line
from gofer.agent.threads.parts import Exchange, Message
from gofer.agent.threads.state import State
from gofer.agent.threads.summary import exchange_line
from gofer.text import clip, counted, one_line

_EARLIER_WORDS, _EARLIER_MESSAGE = 16_000, 6_000
_ANSWERS, _LAST_ANSWER, _EARLIER_ANSWER = 4, 2_000, 300
_FACTS, _DECISIONS, _DONE, _TYPED, _SENT, _FILES = 3_000, 1_000, 1_800, 600, 1_500, 1_200
_LOOKED = {
    "named": "Gofer has opened the site that the user names. Go on from this page.",
    "lost": "The tab had been closed, and its page was loaded afresh. Gofer has tried to enter these values again; "
    "enter any that the page still lacks before you send it.",
    "by_hand": "The user has worked the page by hand. Do not do again what they have done.",
    "again": "This is the page as it now is.",
}


def now(moment: datetime) -> str:
    days = ", ".join(f"{moment + timedelta(days=ahead):%a %Y-%m-%d}" for ahead in range(1, 8))
    offset = moment.isoformat()[-6:]
    return tagged("now", f"{moment:%A %Y-%m-%d %H:%M} in {moment.tzinfo} (UTC{offset}). Coming days: {days}")


def dialogue(state: State) -> list[tuple[int, str]]:
    """The user's words with what they were told in between, each with its seq.

    The request and all that is not yet answered are kept whole, whatever their length. Older messages share a budget.
    """
    items, last_answer = list(state.dialogue), state.answered_at
    if state.request and state.request.seq < items[0].seq:
        items.insert(0, state.request)
    kept: list[tuple[int, str]] = []
    left, told, dropped = _EARLIER_WORDS, 0, 0
    for item in reversed(items):
        if isinstance(item, Message):
            whole = item.seq > last_answer or item is state.request
            text = _message(item, item.said.text if whole else clip(item.said.text, _EARLIER_MESSAGE))
            if whole or (left := left - len(text)) >= 0:
                kept.append((item.seq, text))
            else:
                dropped += 1
        elif (told := told + 1) <= _ANSWERS:
            kept.append((item.seq, _reply(item, _LAST_ANSWER if item.seq == last_answer else _EARLIER_ANSWER)))
    if dropped:
        kept.append((0, f"({counted(dropped, 'older message')} left out; recall finds them.)"))
    return kept[::-1]


def _message(message: Message, text: str) -> str:
    means = "stop: take no further action, say where things stand" if message.mode == "stop" else ""
    return tagged("user", text, via="" if message.said.via == "user" else message.said.via, means=means)


def _reply(item: Answer | Reminder | TurnEnded, limit: int) -> str:
    if isinstance(item, TurnEnded):
        return tagged("turn_ended", escape_tags(clip(item.text.partition("\n")[0], limit)), outcome=item.outcome)
    if isinstance(item, Reminder) and item.source:
        return tagged("data", escape_tags(clip(item.text, _LAST_ANSWER)), source=f"a watch on {clip(item.source, 500)}")
    return tagged("you" if isinstance(item, Answer) else "reminder", escape_tags(clip(item.text, limit)))


def working_state(state: State) -> str:
    sources = {read.seq: read.title for read in state.reads.values()} | {m.said.seq: "the user" for m in state.messages}
    facts = [
        f"- {one_line(fact.text, 400)} (from {one_line(sources.get(fact.source, 'your notes'), 40)})"
        for fact in state.facts
    ]
    decisions = [f"- {one_line(decision, 300)}" for decision in state.decisions]
    own_goal = state.goal and not (state.request and state.goal in state.request.said.text)
    lines = [
        f"Goal: {one_line(state.goal, 400)}" if state.goal and own_goal else "",
        *(["Facts:", *newest(facts, _FACTS)] if facts else []),
        *(["Decisions:", *newest(decisions, _DECISIONS)] if decisions else []),
        f"Next: {one_line(state.next, 400)}" if state.next else "",
    ]
    return tagged("state", escape_tags(joined(lines)))


def done(exchanges: Sequence[Exchange]) -> str:
    """The latest actions in full. Of those before, what was typed and searched for: it may have been hard to find."""
    runs = [(line, list(same)) for line, same in groupby(exchanges, exchange_line)]
    lines = newest([clip(line, 600) + (f" ({len(same)} times)" if same[1:] else "") for line, same in runs], _DONE)
    typed = [value for _, same in runs[: len(runs) - len(lines)] for value in _typed(same[0])]
    before = "; ".join(newest(list(dict.fromkeys(typed)), _TYPED))
    return tagged("done", escape_tags(joined([f"Typed before: {before}" if before else "", *lines])))


def _typed(exchange: Exchange) -> list[str]:
    filled = [each.step for each in exchange.steps if each.ok and each.step.do == "fill"]
    query = exchange.arguments.get("query")
    searched = [f"{exchange.call.name} = {one_line(str(query), 60)}"] if query else []
    return searched + [f"{one_line(step.target or '', 30)} = {one_line(step.value or '', 60)}" for step in filled]


def sent(state: State) -> str:
    lines: dict[float, str] = {each.sending.seq: sent_line(each) for each in state.sent if not each.more}
    lines |= {each.seq + at / 100: by_hand_line(each.write) for at, each in enumerate(state.by_hand)}
    listed = newest([lines[seq] for seq in sorted(lines)], _SENT)
    earlier = f"({len(lines) - len(listed)} earlier ones are not listed.)" * (len(lines) > len(listed))
    return tagged("sent", escape_tags(joined([earlier, *listed])))


def looked(state: State) -> str:
    """Why the page is not the result of the model's last call."""
    if not (event := state.looked):
        return ""
    report = event.text[: event.read.start].strip()
    return joined([tagged("gofer", _LOOKED[event.why]), data(clip(report, _LAST_ANSWER))])


def available(state: State, mailboxes: Sequence[str], secrets: Sequence[str]) -> str:
    files = [f"- {file.name} ({max(file.size // 1000, 1)} kB, {one_line(file.origin, 70)})" for file in state.files]
    lines = [
        *(["Held files:", *newest(files, _FILES)] if files else []),
        f"Mailboxes: {'; '.join(mailboxes) or 'none'}",
        f"Secrets, to fill as written: {'; '.join(secrets)}" if secrets else "",
    ]
    return tagged("available", escape_tags(joined(lines)))
