"""Choosing what stays in the prompt of all that was read earlier."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gofer.agent.threads.parts import Evidence
from gofer.text import clip, words

BUDGET = 12_000
_FIRST_SHARE = 3_000
_LEAST_SHARE = 300
_SHORT_FIRST = 5
_LIST_LINES, _LIST_SHARE = 20, 1_000
_FRAME = 40
_LONG_LINE = 100
_GAP = "[…]"


@dataclass(frozen=True)
class Kept:
    read: Evidence
    text: str

    @property
    def whole(self) -> bool:
        return self.text == self.read.text


def choose(
    reads: Sequence[Evidence],
    *,
    shown: Sequence[Evidence],
    pinned: Sequence[Evidence],
    gists: Mapping[str, str],
    topic: frozenset[str],
) -> list[Kept]:
    """The most relevant first, within the budget.

    `reads` are in the order they were last asked for. `shown` stand elsewhere in the prompt, and nothing of theirs is
    repeated. `pinned` were just answered with "already read", so they stay whole whatever their size.
    """
    texts = _without_repeats([read for read in reads if read not in pinned], [*shown, *pinned], gists)
    # Of a page that a batch only passed through, there is just the gist.
    on_topic = {read.digest: (read.words or words(gists.get(read.gist or "", ""))) & topic for read in reads}
    weights = _weights(list(on_topic.values()))
    age = {read.digest: len(reads) - place for place, read in enumerate(reads)}

    def relevance(read: Evidence) -> float:
        overlap = sum(weights[word] for word in on_topic[read.digest])
        return (0 if read.url else 1) + overlap / (overlap + 4) + 1 / (1 + age[read.digest] / 4)

    ranked = sorted((read for read in reads if texts.get(read.digest)), key=relevance, reverse=True)
    left = BUDGET - sum(len(read.text) for read in pinned)
    wants = {read.digest: _wanted(read, texts[read.digest], age[read.digest]) for read in ranked}
    shares: dict[str, int] = {}
    # A short read costs next to nothing, so long ones do not crowd it out.
    short = [read for read in ranked if wants[read.digest] <= _LEAST_SHARE][:_SHORT_FIRST]
    for read in sorted(ranked, key=lambda read: read not in short):
        wanted, frame = wants[read.digest], _FRAME + len(read.source)
        if (share := min(wanted, _FIRST_SHARE, left - frame)) >= min(wanted, _LEAST_SHARE):
            shares[read.digest] = share
            left -= share + frame
    kept = [Kept(read, read.text) for read in pinned]
    for read in (read for read in ranked if read.digest in shares):
        more = min(wants[read.digest] - shares[read.digest], max(left, 0))
        left -= more
        kept.append(Kept(read, _excerpt(texts[read.digest], shares[read.digest] + more, weights)))
    return kept


def _wanted(read: Evidence, text: str, age: int) -> int:
    """A long list, such as an inbox, was mostly the way to one of its rows. The rows nearest the topic stay."""
    is_list = read.url is not None and text.count("\n") >= _LIST_LINES and len(text) / text.count("\n") < 2 * _LONG_LINE
    return min(len(text), _LIST_SHARE) if is_list and (age > 2 or not read.text) else len(text)


def _without_repeats(reads: Sequence[Evidence], shown: Sequence[Evidence], gists: Mapping[str, str]) -> dict[str, str]:
    """An older state of a page keeps the lines that it has since lost. A mail or file is replaced by its newer read."""
    lines_by_key: dict[str, set[str]] = {}
    long_lines: set[str] = set()
    texts = {}
    for read in [*shown, *reversed(reads)]:
        lines = (gists.get(read.gist, "") if read.gist else read.text).split("\n")
        if read.url:
            newer = lines_by_key.get(read.key, set())
            texts[read.digest] = "\n".join(line for line in lines if line not in newer and line not in long_lines)
        elif read.key not in lines_by_key and read.key.replace("preview:", "file:", 1) not in lines_by_key:
            texts[read.digest] = read.text
        lines_by_key.setdefault(read.key, set()).update(lines)
        long_lines.update(line for line in lines if len(line) >= _LONG_LINE)
    return {key: text for key, text in texts.items() if text.strip()}


def _weights(reads: Sequence[frozenset[str]]) -> dict[str, float]:
    """A word of the topic counts for more the fewer reads have it."""
    having = Counter(word for read in reads for word in read)
    return {word: math.log((len(reads) + 1) / count) for word, count in having.items()}


def _excerpt(text: str, size: int, weights: Mapping[str, float]) -> str:
    """The start, and the lines nearest the topic with the line after each, in their order."""
    if len(text) <= size:
        return text
    lines = [line[start : start + 400] for line in text.split("\n") for start in range(0, len(line), 400)]
    line_words = [words(line) & weights.keys() for line in lines]
    having = Counter(word for found in line_words for word in found)
    own = [sum(weights[word] / having[word] for word in found) for found in line_words]
    score = [own[n] + (own[n - 1] / 2 if n else 1) + 1 / (n + 1) for n in range(len(lines))]
    chosen, left = set(), size
    for number in sorted(range(len(lines)), key=score.__getitem__, reverse=True):
        if (cost := len(lines[number]) + 1 + (0 if number - 1 in chosen else len(_GAP) + 1)) <= left:
            chosen.add(number)
            left -= cost
    parts = [line if n in chosen else _GAP for n, line in enumerate(lines) if n in chosen or n - 1 in chosen or not n]
    return "\n".join(parts) if chosen else clip(text, size)
