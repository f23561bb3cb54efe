"""A thread's raw text, cut into passages that `recall` can find."""

import textwrap
from collections.abc import Iterator

from gofer.agent.memory.index.words import Wording, sentences, wording

PASSAGE_CHARS = 450


def cut(text: str) -> Iterator[list[str]]:
    """The lines of each passage. A long line breaks between sentences, failing that between words."""
    passage: list[str] = []
    size = 0
    for line in filter(None, map(str.strip, text.splitlines())):
        for part in [line] if len(line) <= PASSAGE_CHARS else _pieces(line):
            if size + len(part) > PASSAGE_CHARS and passage:
                yield passage
                passage, size = [], 0
            passage.append(part)
            size += len(part) + 1
    if passage:
        yield passage


def _pieces(line: str) -> Iterator[str]:
    for sentence in sentences(line):
        yield from textwrap.wrap(sentence, PASSAGE_CHARS, break_on_hyphens=False)


def fresh_passages(text: str, seen: set[str]) -> list[str]:
    """Those with a line that is not yet in `seen`, which grows: a page is read again after every step on it."""
    found = []
    for lines in cut(text):
        if not seen.issuperset(lines):
            seen.update(lines)
            found.append("\n".join(lines))
    return found


def own_words(answer: str, borrowed: Wording) -> str:
    """An answer without the sentences that it took from memory, which must go when their own thread is deleted."""
    return "\n".join(sentence for sentence in sentences(answer) if wording(sentence).within(borrowed) < 0.6)
