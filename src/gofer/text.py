"""Small things done to text in many places."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import PurePosixPath
from typing import Any

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{2}|\w{3,}")
_PLAINER = str.maketrans(dict(zip("øłđıʼ‘’“”‐‑–—−", "oldi'''\"\"-----", strict=True)))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text[: limit * 4].split()), limit)


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def fold(text: str) -> str:
    """As a search compares it: whatever the case, width or accents."""
    if not text.isascii():
        bare = re.sub("[\u0300-\u036f\xad\u200b-\u200d\ud800-\udfff]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).casefold().translate(_PLAINER)
        # Chinese and Japanese have no spaces: one between their characters is a line break, or a PDF's layout.
        text = re.sub(r"(?<=[\u3040-\u30ff\u4e00-\u9fff])\s+(?=[\u3040-\u30ff\u4e00-\u9fff])", "", text)
    return " ".join(text.lower().replace("\0", " ").split())


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def storable(text: str) -> str:
    """Scripts and models can make half a surrogate pair, which has no UTF-8."""
    return text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def numbered_names(name: str) -> Iterator[str]:
    """A file's name, then what to call it if that is taken: "a (2).pdf" and so on."""
    path = PurePosixPath(name)
    yield name
    yield from (f"{path.stem} ({number}){path.suffix}" for number in count(2))


def in_strings(value: Any, change: Callable[[str], str]) -> Any:
    """JSON data with each string changed and made storable. Keys, and the verbs of steps, are not changed."""
    if isinstance(value, dict):
        return {storable(key): in_strings(part, str if key == "do" else change) for key, part in value.items()}
    if isinstance(value, list):
        return [in_strings(part, change) for part in value]
    return change(storable(value)) if isinstance(value, str) else value
