"""Outlook's lists of properties, byte for byte. tnefparse drops the zeros that end a value, which breaks a ZIP."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

Value = bytes | str | datetime

_FIXED = {0x2: 4, 0x3: 4, 0x4: 4, 0xA: 4, 0xB: 4, 0x5: 8, 0x6: 8, 0x7: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_OBJECT, _TEXT, _WIDE_TEXT, _TIME, _BYTES, _MANY, _NAMED = 0xD, 0x1E, 0x1F, 0x40, 0x102, 0x1000, 0x8000
_INTERFACE_BYTES = 16


def properties(data: bytes, codepage: str) -> dict[int, Value]:
    """By tag, or a named one by its number. They end where the list is damaged."""
    found: dict[int, Value] = {}
    with suppress(struct.error, ValueError, OverflowError):
        for key, kind, value in _walk(data):
            found.setdefault(key, _typed(kind, value, codepage))
    return found


def _walk(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0

    def take(length: int) -> bytes:
        nonlocal at
        if at + length > len(data):
            raise ValueError
        start, at = at, at + length + -length % 4
        return data[start : start + length]

    def number() -> int:
        return int.from_bytes(take(4), "little")

    for _ in range(number()):
        kind, key = struct.unpack("<HH", take(4))
        if key >= _NAMED:
            take(16)
            by_name, key = number(), number()
            key = -len(take(key)) if by_name else key
        kind, many = kind & ~_MANY, kind & _MANY
        if kind not in (*_FIXED, _OBJECT, _TEXT, _WIDE_TEXT, _BYTES):
            raise ValueError
        for _ in range(number() if many or kind not in _FIXED else 1):
            yield key, kind, take(_FIXED.get(kind) or number())


def _typed(kind: int, value: bytes, codepage: str) -> Value:
    if kind in (_TEXT, _WIDE_TEXT):
        return value.decode("utf-16-le" if kind == _WIDE_TEXT else codepage, "replace").rstrip("\0")
    if kind == _TIME and (ticks := int.from_bytes(value, "little")) < 1 << 61:
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
    return value[_INTERFACE_BYTES:] if kind == _OBJECT else value
