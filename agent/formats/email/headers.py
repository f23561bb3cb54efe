"""Mail headers as senders really write them. Python's own parser loses unquoted and raw non-ASCII file names."""

import binascii
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import groupby, islice
from urllib.parse import unquote_to_bytes

from gofer.agent.formats.charsets import clean, decode

_HEADER_BYTES, _PARAMETERS = 16_000, 100
_ENCODED_WORD = re.compile(rb"=\?([^?\s]*)\?([bBqQ])\?([^?]*)\?=")
_PARAMETER = re.compile(rb"""[;\s]([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"(?=\s|;|$)|([^;]*))""", re.DOTALL)
_NEXT_PARAMETER = re.compile(rb"\s(?=(?:charset|format|name|filename|boundary|type|size)\*?=)", re.IGNORECASE)

Headers = dict[str, bytes]
"""By name in lower case; of a repeated header, the first."""


def split_headers(data: bytes) -> tuple[Headers, bytes]:
    """The headers and the body. A stray line among the headers costs only itself."""
    end = re.search(rb"(?:\A|\n)\r?\n", data)
    lines = re.sub(rb"\r?\n(?=[ \t])", b"", data[: end.start()] if end else data).splitlines(keepends=True)
    fields = [re.match(rb"([!-9;-~]+)[ \t]*:(.*)", line, re.DOTALL) for line in lines]
    headers: Headers = {}
    for field in filter(None, fields):
        headers.setdefault(field[1].decode().lower(), field[2].strip()[:_HEADER_BYTES])
    if not headers and lines:
        return {}, data
    # Lines after the last header are a body that lacks the empty line before it.
    last = max((index for index, field in enumerate(fields) if field), default=-1)
    early = b"".join(lines[last + 1 :])
    return headers, early + (data[end.start() if early else end.end() :] if end else b"")


def header_text(value: bytes, charset: str | None = None) -> str:
    """RFC 2047. Neighbouring words are decoded together, since senders split a character between two."""
    pieces: list[tuple[str | None, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        if (between := value[position : word.start()]).strip():
            pieces.append((None, between))
        data = from_base64(word[3]) if word[2] in b"bB" else binascii.a2b_qp(word[3], header=True)
        pieces.append((word[1].decode("latin-1").lower(), data))
        position = word.end()
    pieces.append((None, value[position:]))
    runs = groupby(pieces, key=lambda piece: piece[0])
    return " ".join(
        clean("".join(decode(b"".join(d for _, d in run), label or charset) for label, run in runs)).split()
    )


def from_base64(data: bytes) -> bytes:
    """As much as can be read: padding may be missing or in the middle, and the end cut off."""
    letters = re.sub(rb"[^A-Za-z0-9+/=]+", b"", data)
    runs = (run[:-1] if len(run) % 4 == 1 else run for run in letters.split(b"=") if run)
    return b"".join(binascii.a2b_base64(run + b"==") for run in runs)


def main_value(value: bytes) -> str:
    return re.split(r"[;\s(]", value.decode("latin-1").strip().lower())[0].strip('"')


def raw_parameters(value: bytes) -> list[tuple[bytes, bytes]]:
    found = []
    for name, quoted, bare in _PARAMETER.findall(value):
        bare, *rest = _NEXT_PARAMETER.split(bare, maxsplit=1)
        found.append((name, re.sub(rb'\\(["\\])', rb"\1", quoted) or bare.strip().strip(b'"')))
        found += [(n, q or b) for n, q, b in _PARAMETER.findall(b";" + _NEXT_PARAMETER.sub(b";", b"".join(rest)))]
    return found


def parameter(pairs: Iterable[tuple[bytes, bytes]], name: str, charset: str | None = None) -> str:
    """One parameter: plain, by RFC 2047, or by RFC 2231 in any number of sections."""
    forms: dict[bool, dict[int, tuple[bool, bytes]]] = defaultdict(dict)
    for key, value in islice(pairs, _PARAMETERS):
        if match := re.fullmatch(name.encode() + rb"(?:\*(\d{1,4}))?(\*)?", key.lower()):
            forms[b"*" in key].setdefault(int(match[1] or 0), (bool(match[2]), value))
    joined = b""
    for index, (_, (escaped, value)) in enumerate(sorted((forms[True] or forms[False]).items())):
        if escaped and index == 0 and value.count(b"'") >= 2:
            label, _, value = value.split(b"'", 2)
            charset = label.decode("latin-1")
        joined += unquote_to_bytes(value) if escaped else value
    joined = joined[:_HEADER_BYTES]
    if re.search(rb"(?:%[89A-Fa-f][0-9A-Fa-f]){2}", joined):  # Some web mailers escape it as in a URL.
        joined = unquote_to_bytes(joined)
    return header_text(joined, charset)


def sent_at(value: bytes) -> datetime | None:
    with suppress(ValueError, OverflowError, IndexError, TypeError):
        sent = parsedate_to_datetime(value.decode("latin-1"))
        if 1971 <= sent.year <= 2200:
            return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return None
