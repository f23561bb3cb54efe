"""Who a statement comes from. The record decides that and never the model, which a page can mislead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gofer.agent.events import Event, Looked, Reading, Receipt, Said, Stepped, ToolResult
from gofer.agent.memory.index.words import URL, Wording, terms, wording
from gofer.agent.memory.items import Item
from gofer.browser_tools.host import without_refs
from gofer.urls import host_of

_COPIED = 0.25
"""From this share on, a text counts as copied from another."""
_LABEL_TERMS = 3
"""A longer label could be a statement of the page's."""


@dataclass(frozen=True)
class OutsideText:
    seq: int
    title: str
    site: str | None
    text: str
    is_file: bool = False


def reading_of(event: Event) -> OutsideText | None:
    """What came from outside with this event. What came out of memory never goes back in."""
    if isinstance(event, Receipt):
        return OutsideText(event.seq, f"the reply of {host_of(event.url)}", host_of(event.url), event.text)
    if isinstance(event, Looked):
        return _what_was_read(event.seq, event.text, event.read, is_file=False)
    if not isinstance(event, ToolResult) or event.kind == "memory" or event.reread:
        return None
    if not event.read:
        return OutsideText(event.seq, f"the result of {event.name}", None, event.text) if event.ok else None
    return _what_was_read(event.seq, event.text, event.read, is_file=event.name == "read_file")


def _what_was_read(seq: int, text: str, read: Reading, is_file: bool) -> OutsideText:
    site = host_of(read.url or "")
    title = f"{read.title} on {site}" if site else read.title
    return OutsideText(seq, title, site, without_refs(text[read.start :]), is_file)


def in_users_words(text: str, events: Sequence[Event]) -> bool:
    """Whether the user's own messages say most of `text`, and every code and mail address in it."""
    claim, users = wording(text), wording("\n".join(event.text for event in events if isinstance(event, Said)))
    return claim.within(users) >= 0.6 and claim.codes <= users.codes


def attributed(item: Item, events: Sequence[Event], *, outside: bool = False) -> Item:
    """`item` with the origin and the source event that `events` support.

    It is the user's if their messages say most of it and nothing important in it comes only from what was read.
    An `outside` client talks with the user off the record, so what it adds to their messages is no sign of a page.
    """
    claim = wording(item.text)
    messages = [event for event in events if isinstance(event, Said)]
    said = "\n".join(message.text for message in messages)
    labels = _labels(claim, wording(said), events) if item.kind == "fact" else []
    users = wording("\n".join([said, *labels[-1:]]))
    # The whole result counts, since a step's outcome shows the start of a download.
    readings = [
        (_copied_share(claim, users, getattr(event, "text", "")), found)
        for event in events
        if (found := reading_of(event))
    ]
    taken, reading = max(readings, key=lambda pair: (pair[0], pair[1].seq), default=(0.0, None))
    # A URL has many words but little meaning, so it is left out of the comparison.
    grounded = wording(URL.sub("", item.text).strip() or item.text).within(users) >= 0.6 and claim.codes <= users.codes
    if reading and (taken >= _COPIED or not (grounded or outside)):
        return replace(item, origin="outside", seq=reading.seq, source=reading.title)
    if grounded:
        message = max(messages, key=lambda said: (claim.within(wording(said.text)), said.seq))
        return replace(item, origin="gofer" if message.via == "mcp" else "user", seq=message.seq)
    return replace(item, origin="gofer", seq=item.seq or (events[-1].seq if events else 0))


def _labels(claim: Wording, users: Wording, events: Sequence[Event]) -> list[str]:
    """Of the fields that were filled with a number of the user's which `claim` gives. They only say what it is."""
    found = []
    for event in events:
        if isinstance(event, Stepped) and event.ok and event.step.do == "fill" and event.control:
            typed, label = event.step.value or "", event.control.name
            value = wording(typed)
            is_theirs = any(map(str.isdigit, typed)) and value.within(users) == value.within(claim) == 1
            is_name = len(terms(label)) <= _LABEL_TERMS and not any(map(str.isdigit, label)) and "@" not in label
            found += [label] * (is_theirs and is_name and value.codes <= users.codes)
    return found


def traced(item: Item, events: Sequence[Event], notes: Sequence[Item]) -> Item:
    """An `attributed` item, marked as a claim if it copies a claim that came out of memory.

    That happens through `recall`, and through the prompt, which leaves no event: so the `notes` like it count too.
    """
    messages = [event.text for event in events if isinstance(event, Said)]
    prompted = notes if messages and not in_users_words(item.text, events) else []
    shown = [*_recalled(events), *prompted]
    # With no message the writer is an MCP client, and Gofer's notes are that client's own.
    claims = [
        each
        for each in shown
        if each.origin == "outside" or (messages and each.kind == "passage" and each.origin == "gofer")
    ]
    claim = wording(item.text)
    users = wording("\n".join([*messages, *(each.text for each in shown if each.origin == "user")]))
    taken, source = max(((_copied_share(claim, users, each.text), each.source) for each in claims), default=(0.0, ""))
    return replace(item, origin="outside", source=source) if taken >= _COPIED and item.origin != "outside" else item


def _recalled(events: Sequence[Event]) -> Iterator[Item]:
    for result in (event for event in events if isinstance(event, ToolResult) and event.ok):
        lines = result.text.split("\n")
        if result.name == "recall" and result.origins is None:  # Stored by 0.1.0, so any line may be a page's.
            yield from (Item("passage", line, "outside", None, source="an earlier search") for line in lines)
        for each in result.origins or ():
            yield Item("passage", "".join(lines[each.line : each.line + 1]), each.origin, None, source=each.source)


def _copied_share(claim: Wording, users: Wording, text: str) -> float:
    """The share of `claim` that is in `text` and not in the user's words. Each such code counts as all of it."""
    added, read = claim.without(users), wording(text)
    shared = sum(worth for stem, worth in added.weights.items() if stem in read.weights)
    return shared / (sum(claim.weights.values()) or 1) + len(added.codes & read.codes)
