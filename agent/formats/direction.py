"""Puts a PDF's line of Arabic or Hebrew into reading order. A PDF has only where each letter is drawn."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")
_GAP, _WIDE_GAP = 0.14, 0.24
_RUNS = {
    # In a line that runs from the right: Latin words with what is between them, and numbers.
    True: re.compile(r"L(?:[^R]*[LD])?|[$]?D+(?:[.$]D+)*[$]?"),
    False: re.compile(r"R(?:[^L]*R)?"),
}


class Letter(NamedTuple):
    text: str
    origin: float
    """The letters of one ligature share it."""
    left: float
    right: float
    size: float
    """Of its font."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def in_reading_order(line: Sequence[Letter]) -> str:
    signs = _signs(line)
    kinds = "".join(map(_kind, signs))
    strong = re.findall("[LR]", kinds)
    if not strong:
        return "".join(signs)
    from_right = strong[0] == "R" if strong[0] == strong[-1] else kinds.count("R") >= kinds.count("L")
    text = "".join(_ordered(signs, kinds, from_right))
    brackets = re.findall(r"[()\[\]{}]", text)
    text = text.translate(_MIRRORED) if len(brackets) > 1 and brackets[0] in ")]}" and brackets[-1] in "([{" else text
    return _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)


def _ordered(signs: list[str], kinds: str, from_right: bool) -> list[str]:
    """`signs` are as drawn, from left to right."""
    pieces, done = list[list[str]](), 0
    for run in _RUNS[from_right].finditer(kinds):
        inner = signs[run.start() : run.end()]
        pieces += [[sign] for sign in signs[done : run.start()]]
        pieces.append(inner if from_right else _ordered(inner, run[0], True))
        done = run.end()
    pieces += [[sign] for sign in signs[done:]]
    return [sign for piece in (reversed(pieces) if from_right else pieces) for sign in piece]


def _signs(line: Sequence[Letter]) -> list[str]:
    """From left to right: each letter with its marks, each ligature whole, and a space for each gap."""
    words = (word for gap, word in groupby(line, lambda letter: letter.text.isspace()) if not gap)
    word_of = {letter: number for number, word in enumerate(words) for letter in word}
    marks = [each for each in word_of if unicodedata.combining(each.text)]
    bases = sorted((each for each in word_of if not unicodedata.combining(each.text)), key=lambda each: each.origin)
    if not (groups := [list(group) for _, group in groupby(bases, lambda each: round(each.origin, 1))]):
        return [each.text for each in marks]
    # Lam comes first in every ligature that it begins, whichever way the letters were listed.
    texts = ["".join(sorted((each.text for each in group), key="\u0644".__ne__)) for group in groups]
    for mark in marks:
        distances = [abs(group[0].middle - mark.middle) for group in groups]
        texts[distances.index(min(distances))] += mark.text
    signs = texts[:1]
    # The listed spaces are often on the wrong side of a bracket or a number, so they only tip the balance.
    for (before, after), text in zip(pairwise(groups), texts[1:], strict=True):
        gap = (min(each.left for each in after) - max(each.right for each in before)) / (after[0].size or 1)
        signs += [" "] * (gap > (_WIDE_GAP if word_of[before[0]] == word_of[after[0]] else _GAP)) + [text]
    return signs


def _kind(sign: str) -> str:
    kinds = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "ET": "$", "CS": ".", "ES": "."}
    return kinds.get(unicodedata.bidirectional(sign[0]), " ")
