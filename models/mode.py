"""The mode tiebreaker: does a message steer the goal, set a new one, only ask, or mean stop? See mode.md."""

import re
import zlib
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from gofer.models.network import Floats, probabilities

ModeLabel = Literal["steers", "new_goal", "asks", "stop"]
MODES: tuple[ModeLabel, ...] = get_args(ModeLabel)
SURE = np.array([0.0, 0.4, 0.4, 0.5])
"""The probability that each mode needs; short of it the message steers. A wrong stop costs the user most."""

_BUCKETS, _MEANING = 4096, 384
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|\d+|[?,]")
_CLASSES = {
    "halting": "stop halt abort quit cancel drop forget scrap nevermind bother enough leave abandon pause freeze kill "
    "ditch cease bail scratch shelve terminate end hold shut give",
    "going": "continue carry proceed finish go going further",
    "asking": "what what's which who who's where where's when when's why how how's",
    "helping": "did does do is isn't are was were has have will am can could would",
    "pointing": "it it's that that's this those them there one ones instead other same too both",
    "amending": "actually no not don't only use try make pick choose sorry meant should but rather skip prefer add",
    "errand": "book order find buy pay renew send check look reserve schedule apply register download file get sign "
    "return request submit track compare search report transfer claim reorder hire subscribe unsubscribe update "
    "remind remember start set sell rent enrol arrange",
    "turning": "next now another different new unrelated separately else errand task",
}
_CLASS_OF = {word: name for name, words in _CLASSES.items() for word in words.split()}
_PADDING = """please pls ok okay no nope nah oh ah ugh hey wait whoa just so and now right actually you can could would
i i'd we let's lets want need like to it this that that's these all of everything anything the whole thing idea task
what you're are doing there here on up off down out for today about alone with any more one working thanks never
mind"""
_EMPTY_WORDS = frozenset(_PADDING.split())
_POLITE_START = re.compile(r"^(?:(?:please|ok|okay|now|hey|and|so|also|then|(?:can|could|would|will) you) )+")


def tiebreak(text: str, goal: str, vector: Floats | None) -> ModeLabel:
    return decided(probabilities("mode", features(text, goal, vector)))


def decided(likely: Floats) -> ModeLabel:
    best = int(likely.argmax())
    return MODES[best] if likely[best] >= SURE[best] else "steers"


def features(text: str, goal: str, vector: Floats | None) -> Floats:
    """Hashed words and word classes, then the embedding. With no embedding the words have weights of their own."""
    words = _words(text)
    shapes = [_CLASS_OF.get(word, word if len(word) <= 3 else "word") for word in words]
    shared = {word[:5] for word in words if len(word) > 3} & {word[:5] for word in _words(goal) if len(word) > 3}
    tokens = {*words, *(" ".join(pair) for pair in pairwise(words))}
    tokens |= {f"~{a} {b}" for a, b in pairwise(["^", *shapes, "$"])} | {f"~{shape}" for shape in shapes}
    marks = {f"^{' '.join(words[:count])}" for count in (1, 2)} | {f"^~{' '.join(shapes[:n])}" for n in (1, 2)}
    marks |= {f"#length {min(len(words) // 3, 5)}", f"#shared {min(len(shared), 2)}", f"#asks {'?' in words}"}
    marks |= {
        mark for clause in re.split(r"[,.;:!?]|\bso\b", text[:400]) for mark in _clause_marks(_words(clause), shared)
    }
    row = np.zeros(2 * _BUCKETS + _MEANING, np.float32)
    start = 0 if vector is None else _BUCKETS
    for group, worth in ((tokens, 1.5 / len(tokens) ** 0.5), (marks, 0.45)):
        np.add.at(row, [start + zlib.crc32(token.encode()) % _BUCKETS for token in group], worth)
    if vector is not None:
        row[-_MEANING:] = 1.5 * vector
    return row


def _clause_marks(words: list[str], of_goal: set[str]) -> set[str]:
    """ "Drop it" halts the job, while "drop the gloves" names a part of it. "Book a taxi" brings in something new."""
    telling = [word for word in words if word not in _EMPTY_WORDS and (word[:5] not in of_goal or word in _CLASS_OF)]
    classes = [_CLASS_OF.get(word, "word") for word in telling]
    marks = set()
    if "halting" in classes or "mind" in words:
        marks.add(f"#halts {'a part' if set(classes) - {'halting'} else 'all'}")
    if {"don't", "not", "no", "didn't"} & set(words):
        marks.add(f"#denies {' '.join(sorted(set(classes) - {'amending', 'helping'}))}")
    if request := _POLITE_START.sub("", " ".join(words)).split():
        verb = _CLASS_OF.get(request[0], "word")
        points = any(_CLASS_OF.get(word) == "pointing" for word in request[1:])
        brings = bool({"a", "an", "my", "some", "me", "our"} & set(request[1:4]))
        marks |= {f"#request {verb}", f"#request {verb} points {points} brings {brings}"}
    return marks


def _words(text: str) -> list[str]:
    plain = re.sub(r"https?://\S+", " url ", text[:400].lower().replace("’", "'"))
    return ["0" if word.isdigit() else word for word in _WORD.findall(plain)]
