"""Text as search terms, in any script."""

import re
from dataclasses import dataclass
from functools import lru_cache

from gofer.agent.formats.words import fold

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `re` does not count their vowel signs as word characters.
_RUN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_INDIC}])+")
_VOWEL_POINTS = re.compile("[\u0591-\u05c7\u064b-\u065f]")
_GROUPED_DIGITS = re.compile(r"\d+(?:[- ]\d+)+")
_INFLECTED = re.compile("[\u0370-\u04ff]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+)?")
_MAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|s|e)$")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)
URL = re.compile(r"\bhttps?://([^\s/?#<>\"')]+)[^\s<>\"')]*", re.IGNORECASE)

_EMPTY = """a about after again all also am an and any are as at be because been before being both but by can could d
did do does doing don done down each else for from had has have having he her here hers him his how i if in into is it
its just ll m may me might mine more most much must my no nor not now of off ok okay on once only or other our ours out
over own please re s shall she should so some such t than thank thanks that the their them then there these they this
those through to too under until up us user ve very was we were what when where which while who whom whose why will
with would yes you your yours com www http https"""
_WEAK = """add ask back bad best big call called change check click come day fill find first form get give go going
good got hello help hi keep know last let like list little long look lot make many month name need new next note number
old one open page password people press put read really remember remind right same say see send set show site something
start still take tell thing think time today tomorrow try two use used using want way week well year"""
EMPTY, WEAK = frozenset(_EMPTY.split()), frozenset(_WEAK.split())
_FILLING = "a about am an are be do does has have i is me my of our please s that the their user we your"
_FILLERS = frozenset(_FILLING.split())
_SPEAKER = re.compile(r"^(?:my|i|(?:the )?user(?:['’]s)?) ")


def terms(text: str) -> list[str]:
    """The distinct terms of `text`, in order. A script without spaces gives each pair of neighbouring characters."""
    folded = _VOWEL_POINTS.sub("", fold(text))
    found: list[str] = []
    for match in _RUN.finditer(folded):
        run = match[0]
        if match["unspaced"]:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        elif run not in EMPTY:
            # Greek and Cyrillic words change their endings, and the index stems English only.
            found.append(run[:5] if _INFLECTED.match(run) else run[:40])
    found += [re.sub(r"\D", "", number)[:40] for number in _GROUPED_DIGITS.findall(folded)]
    return list(dict.fromkeys(found))


def weight(term: str) -> float:
    """How much sharing this term says about two texts, before its rarity is known."""
    if term.isascii() and len(term) < 3:
        return 0.3 if term.isalpha() else 0.5
    return 0.3 if term in WEAK else 1.0


@lru_cache(maxsize=4096)
def _stem(term: str) -> str:
    return re.sub(r"(?:ing|ed|es|s|e)$", "", term)[:6] if term.isalpha() and len(term) > 3 else term


@dataclass(frozen=True)
class Wording:
    """The weighted words and the codes of a text, for comparing it with another."""

    weights: dict[str, float]
    """By stem. Numbers and codes count double."""
    codes: frozenset[str]
    """Booking references, account numbers, mail addresses: two texts rarely share these by chance."""
    negated: bool

    def within(self, other: "Wording") -> float:
        """The share of this that `other` says too, from 0 to 1."""
        shared = sum(value for stem, value in self.weights.items() if stem in other.weights)
        return shared / (sum(self.weights.values()) or 1)

    def without(self, other: "Wording") -> "Wording":
        weights = {stem: value for stem, value in self.weights.items() if stem not in other.weights}
        return Wording(weights, self.codes - other.codes, self.negated)


def wording(text: str) -> Wording:
    weights = {_stem(term): weight(term) * (1 if term.isalpha() else 2) for term in terms(text)}
    plain = _DATE.sub(" ", URL.sub(" ", text))
    codes = {term for term in terms(plain) if len(term) > 4 and re.search(r"\d", term)}
    return Wording(weights, frozenset(codes | set(_MAIL.findall(plain.lower()))), bool(_NEGATION.search(text)))


def all_words(text: str) -> list[str]:
    """In order, whole but for their endings, and with the small ones that a search passes over: "before", "not"."""
    found = []
    for match in _RUN.finditer(fold(text)):
        found += [*match[0]] if match["unspaced"] else [_ENDING.sub("", match[0])] * (match[0] not in _FILLERS)
    return found


def says(text: str, part: str) -> bool:
    """Whether `text` has all the words of `part`, in their order."""
    remaining = iter(all_words(text))
    return all(word in remaining for word in all_words(part))


def same_text(one: str, other: str) -> bool:
    """But for case, accents, the final stop, and "my" for "the user's". Any other difference may matter."""
    first, second = (_SPEAKER.sub("", fold(text).rstrip(" .!。")) for text in (one, other))
    return first == second


def same_spelling(one: str, other: str) -> bool:
    """As `same_text`, but past the first letter case and accents count: a name may differ by no more."""
    speaker = re.compile(_SPEAKER.pattern, re.IGNORECASE)
    first, second = (speaker.sub("", " ".join(text.split()).rstrip(" .!。")) for text in (one, other))
    return same_text(one, other) and first[1:] == second[1:]


def without_addresses(text: str) -> str:
    return _MAIL.sub(" ", text)


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z]\.)(?<!\bMrs\.)(?<=[.!?])\s+|(?<=[。！？])|\n", text)
    return [part.strip() for part in parts if part.strip()]
