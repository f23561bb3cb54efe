"""How a search compares words: by their letters, in any script, whatever the case, width or accents."""

import re
from collections.abc import Sequence

from gofer.text import fold as fold

_FILLERS = "a an and the of to for from in on at by with about my me i is was it that this or"
FILLERS = frozenset(_FILLERS.split())
_EDGES = "\"'.,;:!?()[]{}<>*&|/\\-+=~^`«»„、。「」『』"


def bare(word: str) -> str:
    return word.strip(_EDGES)


def stem(word: str) -> str:
    """Folded, and without a plural's s, so that it matches the singular too."""
    word = fold(word)
    return word[:-1] if re.fullmatch("[a-z]{3,}[a-hj-rtv-z]s", word) else word


def words_of(query: str) -> list[str]:
    words = list(dict.fromkeys(word for typed in query.split() if (word := stem(bare(typed)))))
    return [word for word in words if word not in FILLERS] or words


def passage(text: str, words: Sequence[str], chars: int) -> str:
    """About `chars` characters on one line, from where the most of the folded `words` stand together."""
    text = " ".join(text.split())
    if len(text) <= chars:
        return text
    step = max(chars // 4, 1)
    folded = fold(text)
    places = [place for word in words if (place := folded.find(word)) >= 0]
    best = max(places, key=lambda at: (sum(w in folded[at : at + chars - step] for w in words), -at), default=0)
    # Folding changes lengths, so the place in the text is found by halving.
    low, high = 0, len(text)
    while len(folded) != len(text) and high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if len(fold(text[:middle])) <= best else (low, middle)
    at = best if len(folded) == len(text) else low
    start = 0 if at < chars // 2 else min(at - step, len(text) - chars)
    if start and 0 <= (space := text.find(" ", start, at)) < start + 15:
        start = space + 1
    return "…" * (start > 0) + text[start : start + chars].strip() + "…" * (start + chars < len(text))
