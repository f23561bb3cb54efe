"""Putting the prompt together: the sections, the last few exchanges, then whatever the user has just said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gofer.agent.llm.types import Offer, Prompt, Recent
from gofer.agent.prompt import evidence, sections
from gofer.agent.prompt.instructions import INSTRUCTIONS
from gofer.agent.prompt.markup import data, escape_tags, joined, tagged
from gofer.agent.threads.parts import Evidence, Exchange
from gofer.agent.threads.state import State
from gofer.text import clip, words

_RECENT = 3
_PAGES_PASSED = 2
_OLDER_REPORT = 2_500


@dataclass(frozen=True)
class Surroundings:
    """All that the prompt needs from outside the thread's state."""

    now: datetime
    tools: Sequence[Offer] = ()
    memory: str = ""
    mailboxes: Sequence[str] = ()
    secrets: Sequence[str] = ()
    gists: Mapping[str, str] = field(default_factory=dict)
    page_is_open: bool = True
    pictures: Sequence[bytes] = ()


def build_prompt(state: State, around: Surroundings) -> tuple[Prompt, frozenset[str]]:
    """The prompt, and the digests of the reads that stand in it whole."""
    page = state.page if around.page_is_open and state.page and state.page.url == state.url else None
    finished = [exchange for exchange in state.exchanges if exchange.result]
    latest = last_round(state)
    recent = [x for x in finished if x in latest or x in finished[-_RECENT:] or (page and _seq(x) == page.seq)]
    fresh, in_view = {_seq(x) for x in latest}, {_seq(x) for x in recent}

    reads = [read for read in state.reads.values() if read is not page]
    previews = [read for read in reads if read.key.startswith("preview:") and read.seq in in_view]
    shown = [read for read in reads if read.seq in fresh and not read.url and read not in previews]
    # One round may visit several pages, and the model has seen none of them yet.
    passed = {read.url: read for read in reads if read.seq in fresh and read.url != state.url and _is_whole(read)}
    shown += [*list(passed.values())[-_PAGES_PASSED:], *([page] if page else [])]
    earlier = [read for read in reads if read not in shown and read not in previews]
    pinned = [read for read in earlier if read.asked in fresh and not read.url]
    kept = evidence.choose(earlier, shown=shown, pinned=pinned, gists=around.gists, topic=_topic(state, page))
    standing = [*shown, *(each.read for each in kept if each.whole)]
    whole = frozenset(read.digest for read in standing if read is page or not read.url)

    dialogue, cut = sections.dialogue(state), _seq(recent[-1]) if recent else 0
    said_before = joined(text for seq, text in dialogue if seq <= cut or not recent)
    said_since = joined(text for seq, text in dialogue if seq > cut and recent)
    closed = f"No page is open. The last one was {state.url}" if state.url and not around.page_is_open else ""
    apart = data(page.text, page.title) if page and page.seq not in in_view else ""
    is_newest = bool(page and page.seq > cut)
    opening = [
        sections.now(around.now),
        said_before,
        sections.working_state(state),
        sections.available(state, around.mailboxes, around.secrets),
        tagged("memory", escape_tags(around.memory)),
        sections.done([exchange for exchange in finished if exchange not in recent]),
        sections.sent(state),
        tagged("earlier_reads", joined(data(each.text, each.read.source) for each in kept)),
        apart * (not is_newest),
    ]
    remarks = tagged("gofer", escape_tags(joined([closed, state.tally.nudge.text if state.tally.nudge else ""])))
    present = {each.read.digest for each in kept} | whole
    exchanges = [_recent(exchange, exchange in latest, shown, present) for exchange in recent]
    closing = [sections.looked(state), apart * is_newest, said_since, remarks]
    first, last = (opening, closing) if exchanges else ([*opening, *closing], [])
    prompt = Prompt(INSTRUCTIONS, joined(first), around.tools, exchanges, joined(last), around.pictures)
    return prompt, whole


def last_round(state: State) -> list[Exchange]:
    return [x for x in state.exchanges if x.result and x.round == state.exchanges[-1].round][-20:]


def _is_whole(read: Evidence) -> bool:
    """Of a page that a batch only passed through, there is just the gist."""
    return bool(read.url and read.text)


def _seq(exchange: Exchange) -> int:
    return exchange.result.seq if exchange.result else 0


def _topic(state: State, page: Evidence | None) -> frozenset[str]:
    said = [message.said.text[:4000] for message in [*state.messages[-3:], state.request] if message]
    noted = [state.goal or "", state.next or "", *(fact.text for fact in state.facts[-10:])]
    return words(" ".join([*said, *noted, page.text[:4000] if page else ""]))


def _recent(exchange: Exchange, is_latest: bool, shown: Sequence[Evidence], present: set[str]) -> Recent:
    result = exchange.result
    assert result
    if any(read.seq == result.seq for read in shown) or (is_latest and not result.read):
        text = data(result.text)
    elif not result.read or result.read.url:
        text = data(exchange.report if result.previews else clip(exchange.report, _OLDER_REPORT))
    elif result.read.digest in present:
        text = (
            data(exchange.report)
            if result.reread
            else joined([data(exchange.report), "(Its text stands elsewhere in this prompt.)"])
        )
    else:
        text = "(No longer shown.)"
    # Providers refuse a history with a name that no tool could have.
    name = re.sub(r"[^A-Za-z0-9_-]", "_", exchange.call.name)[:64] or "unknown"
    return Recent(f"call_{exchange.call.seq}", name, exchange.arguments, text or "(No longer shown.)")
