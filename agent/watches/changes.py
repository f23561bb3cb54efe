"""Which differences between two readings of a page could matter to a condition. In doubt, one does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from pydantic import BaseModel

from gofer.agent.memory.index.words import wording
from gofer.browser_tools.read_only import ShownLine
from gofer.text import digest

_VALUE = re.compile(
    r"(?P<ago>\b(?:(?:\d+|an?|a few) ?(?:s|m|h|secs?|mins?|(?:second|minute|hour|day|week)s?) ago|just now)\b)"
    r"|(?:\d{4}-\d\d-\d\d[T ]|\b)\d{1,2}:(?P<minute>\d\d)(?P<second>:\d\d[.\d]*)?(?: ?[ap]m\b|Z|\+\d\d:\d\d)?"
    r"|[a-z]{0,40}\d(?:[a-z\d]|[.,'’/-]\d)*",
    re.IGNORECASE,
)
_MONEY = re.compile(r"[$€£¥₹₩₽円元]|\b(?:kr|zł|[A-Z]{3})\b")
_CLAUSE_END = re.compile(r"[,;|·•—–()!?]|\. ")
# Only a shortcut. A counter in other words is learnt, by loading the page again or from the judge.
_AUDIENCE = re.compile(
    r"\b(?:view(?:s|ed|ers?|ing)|visit(?:s|ors?)|hits|watch(?:ers|ing)|looking|likes|followers|counter)\b"
    r"|\b(?:people|users|members) online\b",
    re.IGNORECASE,
)
_ADVERT = re.compile(r"\W*(?:ads?\s*[:·•|–—-]|advert(?:isement)?\b|sponsored\b)", re.IGNORECASE)
_ABOUT_ADVERTS = re.compile(r"\b(?:ads?|advert\w*|sponsor\w*|listings?)\b", re.IGNORECASE)
_NEAR_WORDS = 4
_MOST_LINES, _LINE_CHARS = 5000, 2000


class Reading(BaseModel):
    lines: list[ShownLine]
    at: float
    """Seconds since 1970, by which a clock on the page is recognised."""

    @cached_property
    def shapes(self) -> list[str]:
        """Each line without its numbers and times."""
        return [_VALUE.sub("\0", line.text) for line in self.lines]


@dataclass(frozen=True)
class Change:
    place: str
    """The same whenever this part of the page changes."""
    old: tuple[int, ...]
    new: tuple[int, ...]
    """Lines of the two readings."""
    now: str
    pointed: bool
    """It is evidently what the condition is about, so nothing that was learnt can dismiss it."""


def reading_of(lines: Sequence[ShownLine], until: str, at: float) -> Reading:
    """Without adverts, unless they are what the page or the condition is about."""
    own = [line for line in lines if line.place != "advert" and not _ADVERT.match(line.text)]
    kept = lines if _ABOUT_ADVERTS.search(until) or (len(lines) > 20 and len(own) < len(lines) / 2) else own
    pieces = [
        ShownLine(line.text[start : start + _LINE_CHARS], line.place, line.has_button)
        for line in kept
        for start in range(0, len(line.text), _LINE_CHARS)
    ]
    return Reading(lines=pieces[:_MOST_LINES], at=at)


def stems(text: str) -> set[str]:
    return {stem for stem, weight in wording(text).weights.items() if weight == 1}


def changes(old: Reading, new: Reading, until: str, focus: Sequence[str] = ()) -> list[Change]:
    """`focus` has the lines of `old` that the judge said tell how things stand."""
    if old.lines == new.lines:
        return []
    # The page's subject is also named by its counters and its other offers, so its name points at nothing.
    subject = next((line.text for line in old.lines if line.place == "heading"), "")
    telling = (stems(until) | set(re.findall(r"\d+", until))) - stems(subject)
    aside = [line for line in (*old.lines, *new.lines) if line.place == "aside"]
    in_main = any(line.place != "aside" and stems(line.text) & stems(until) for line in old.lines)
    aside_matters = not (in_main or focus) or any(
        line.has_button or line.text in focus or stems(line.text) & telling for line in aside
    )
    return [
        change
        for change in _differences(old, new, telling, focus)
        if aside_matters or any(line.place != "aside" for line in _lines_of(change, old, new))
    ]


def _lines_of(change: Change, old: Reading, new: Reading) -> list[ShownLine]:
    return [*(old.lines[at] for at in change.old), *(new.lines[at] for at in change.new)]


def _differences(old: Reading, new: Reading, telling: set[str], focus: Sequence[str]) -> Iterator[Change]:
    above = ""
    for _, start, end, new_start, new_end in SequenceMatcher(None, old.shapes, new.shapes).get_opcodes():
        was, now = range(start, end), range(new_start, new_end)
        # On a long page the matcher skips lines that are very common, such as bare prices.
        if old.shapes[start:end] == new.shapes[new_start:new_end]:
            for before, after in zip(was, now, strict=True):
                if old.lines[before].text != new.lines[after].text:
                    yield from _values(old, new, before, after, above, telling, focus)
                above = old.shapes[before]
        else:
            texts = [*(old.lines[at].text for at in was), *(new.lines[at].text for at in now)]
            # A button that comes may be all that says "in stock", and may come where an advert has been.
            gains_button = sum(new.lines[at].has_button for at in now) > sum(old.lines[at].has_button for at in was)
            pointed = gains_button or any(text in focus or stems(text) & telling for text in texts)
            place = digest(above, "".join(old.shapes[end : end + 1]), str(max(len(was), len(now))))
            yield Change(place, tuple(was), tuple(now), "\n".join(texts[len(was) :]), pointed)


def _values(
    old: Reading, new: Reading, before: int, after: int, above: str, telling: set[str], focus: Sequence[str]
) -> Iterator[Change]:
    """The changes in a line that differs only in its numbers."""
    was, now, shape = old.lines[before].text, new.lines[after].text, new.shapes[after]
    for index, (first, second) in enumerate(zip(_VALUE.finditer(was), _VALUE.finditer(now), strict=False)):
        if first[0] == second[0]:
            continue
        label = _label(shape.split("\0"), index)
        is_clock = _is_now(first, old.at) and _is_now(second, new.at)
        named = bool(stems(label) & telling)
        # With seconds, a time that the condition does not name is a countdown or the like.
        if is_clock or (second["second"] and not named):
            continue
        is_money = bool(_MONEY.search(now[max(second.start() - 4, 0) : second.end() + 4]))
        audience = None if is_money else _AUDIENCE.search(label or above)
        if audience and not stems(audience[0]) & telling:
            continue
        has_limit = any(stem.isdigit() for stem in telling)
        pointed = named or second[0] == "0" or was in focus or (is_money and has_limit)
        yield Change(digest(above, shape, str(index)), (before,), (after,), second[0], pointed)


def _label(between: Sequence[str], index: int) -> str:
    """The words that go with a line's value, given those between its values."""
    clauses = _CLAUSE_END.split(between[index])
    before, after = clauses[-1].split()[-_NEAR_WORDS:], _CLAUSE_END.split(between[index + 1])[0].split()[:_NEAR_WORDS]
    if before and before[-1].endswith(":"):
        return " ".join(before)
    # In "12 viewing 3 left", the word between them is the first number's.
    return " ".join(after if after and index and len(clauses) == 1 else [*before, *after])


def _is_now(value: re.Match[str], at: float) -> bool:
    """Whether it tells the time at which the page was read, as a clock does and a departure time does not."""
    if value["minute"]:
        return (at / 60 - int(value["minute"]) + 1) % 30 < 3  # Zones differ by half hours.
    seconds = re.fullmatch(r"(\d{10})(?:\d{3}|\.\d+)?", value[0])
    return bool(value["ago"] or (seconds and abs(int(seconds[1]) - at) < 120))
