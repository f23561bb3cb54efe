"""Bytes to text."""

import chardet
from chardet.output_names import PREFERRED_SUPERSET
from chardet.registry import CJK_SUPERSETS, lookup_encoding

from gofer.text import storable

_SUPERSETS = {**PREFERRED_SUPERSET, **CJK_SUPERSETS}


def decode(data: bytes, declared: str | None = None) -> str:
    return storable(data.decode(encoding_of(data, declared) or "utf-8", "replace"))


def encoding_of(data: bytes, declared: str | None = None) -> str | None:
    """None if the data is not text. `declared` is the charset that a mail or HTTP header names."""
    # Servers report US-ASCII for a mail that names no charset.
    if (name := lookup_encoding(declared or "")) and name != "ascii":
        return _SUPERSETS.get(name, name)  # As browsers do: senders name the standard and use the vendor's larger set.
    web = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=web, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
