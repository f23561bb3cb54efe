"""Does a new fact replace an old one, or stand beside it? See contradiction.md.

The features describe how the two sentences relate and name no topic, so that they carry over to topics never seen.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

import numpy as np

from gofer.models.network import Floats, probabilities

Relation = Literal["replaces", "beside"]
SURE = 0.85


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(word.replace('_', ' ') for word in words.split())})\b")


_CHANGE = _any_of(
    r"now(?:adays)? new(?!_(?:york|zealand|delhi|year)) moved switched changed instead replaced? replaces updated "
    r"these_days from_now_on relocated upgraded downgraded rescheduled postponed brought_forward pushed swapped traded "
    r"raised lowered increased reduced extended renewed renamed promoted transferred reissued correction actually "
    r"(?:went|gone)_(?:up|down) rose dropped took_over taken_over rather_than current(?:ly)? as_of since became reset"
)
_ENDED = _any_of(
    r"no_longer any_?more stopped quit cancell?ed sold left gave_up given_up closed ended died resigned retired "
    r"expired called_off paid_off got_rid"
)
_ADDS = _any_of(
    r"also too second third another as_well additional other both backup spare extra besides alongside in_addition "
    r"added plus on_top one_more secondary"
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n't")
_OF_MANY = _any_of(
    r"speaks? likes? loves? enjoys? hates? dislikes? plays? owns? ha(?:s|ve)_an? holds?_an? allergic member "
    r"subscribes? collects? follows? knows? can avoids? takes? reads? grows? supports? interested learning "
    r"volunteers? donates? belongs? needs? wants? one_of is_an? am_an?"
)
_OF_ONE = _any_of(
    r"lives? works?_(?:at|for|as|in) prefers? banks? drives? weighs? wears? pays? earns? costs? favou?rite main "
    r"default usual(?:ly)? always goes_to starts? ends? opens? closes? expires? due leaves? runs? uses? keeps? parks? "
    r"every"
)
_EVENT = _any_of(r"flew bought paid filed booked ordered visited went_to stayed sent claimed had ran saw attended was")
_OTHERS = _any_of(
    r"wife husband partner sons? daughters? mother mum mom father dad sister brother aunt uncle cousin niece nephew "
    r"grand\w+ parents friend neighbou?r colleague boss flatmate roommate kids children dog cat"
)
_VERB = re.compile(r"\b(?:is|are|am|was|were|has|have|had|will|costs?|expires?|starts?|ends?)\b|[:=]")
_FILLERS = (
    "a an the my our i we user is are am was were be been has have had to of in on at for with by from and s it as"
)
_FILLER = frozenset(_FILLERS.split())


@dataclass(frozen=True)
class _Sentence:
    text: str
    words: list[str]
    """Stems, without fillers and without the words that announce a change or an addition."""
    about: set[str]
    """The stems before the verb: "my work phone" in "my work phone is 555 0101"."""
    says: set[str]
    subject: str
    """A name that the sentence starts with."""


def contradiction(old: str, new: str, old_vector: Floats | None, new_vector: Floats | None) -> Relation | None:
    """None when unsure. The features are English, so of other languages it is never sure."""
    if not all(_FILLER & set(re.findall(r"\w+", text.lower())) or ":" in text for text in (old, new)):
        return None
    return decided(probabilities("contradiction", features(old, new, old_vector, new_vector)))


def decided(likely: Floats) -> Relation | None:
    return "beside" if likely[0] >= SURE else "replaces" if likely[1] >= SURE else None


def features(old: str, new: str, old_vector: Floats | None, new_vector: Floats | None) -> Floats:
    a, b = _parse(old), _parse(new)
    cosine = None if old_vector is None or new_vector is None else float(old_vector @ new_vector)
    change, ended, adds = (bool(cue.search(b.text)) for cue in (_CHANGE, _ENDED, _ADDS))
    denies = bool(_NEGATION.search(a.text)) != bool(_NEGATION.search(b.text))
    others = set(_OTHERS.findall(a.text)) != set(_OTHERS.findall(b.text)) or bool(
        a.subject and b.subject and a.subject != b.subject
    )
    framed = bool(a.about and b.about)
    old_words, new_words = set(a.words), set(b.words)
    edits = [edit for edit, *_ in SequenceMatcher(None, a.words, b.words, autojunk=False).get_opcodes()]
    kept = _share(old_words, new_words)
    row = [
        change, ended, adds, denies, others, framed,
        *(bool(cue.search(side.text)) for cue in (_OF_MANY, _OF_ONE, _EVENT) for side in (a, b)),
        bool(_ADDS.search(a.text)),
        framed and a.about == b.about,
        framed and (a.about < b.about or a.about > b.about),
        framed and bool(a.about - b.about) and bool(b.about - a.about),
        framed and a.about != b.about and any(word[0].isdigit() for word in a.about ^ b.about),
        _share(a.about, new_words), _share(b.about, old_words), _share(a.says, new_words),
        kept, _share(new_words, old_words), kept == 0, kept == 1,
        a.words[:1] == b.words[:1], a.words[:2] == b.words[:2], a.words[-1:] == b.words[-1:],
        edits == ["equal", "replace"], edits == ["equal", "replace", "equal"],
        min(sum(edit != "equal" for edit in edits), 3) / 3,
        _has_number(old_words - new_words) and _has_number(new_words - old_words),
        change and not others and not adds, (ended or denies) * kept,
        cosine is not None, 0 if cosine is None else 2 * (cosine - 0.5),
    ]  # fmt: skip
    return np.array(row, np.float32)


def _parse(sentence: str) -> _Sentence:
    text = sentence[:400].lower().replace("’", "'")
    verb = _VERB.search(text)
    about, says = (text[: verb.start()], text[verb.end() :]) if verb else ("", text)
    name = re.match(r"([A-Z][a-z]+)(?:['’]s\b| (?:is|has|[a-z]+s)\b)", sentence)
    subject = name[1].lower() if name and name[1].lower() not in _FILLER else ""
    return _Sentence(text, _stems(text), set(_stems(about)), set(_stems(says)), subject)


def _stems(text: str) -> list[str]:
    for cue in (_CHANGE, _ENDED, _ADDS, _NEGATION):
        text = cue.sub(" ", text)
    words = [word for word in re.findall(r"\w+", text) if word not in _FILLER]
    return [re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word)[:6] if word.isalpha() else word for word in words]


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def _has_number(words: set[str]) -> bool:
    return any(char.isdigit() for word in words for char in word)
