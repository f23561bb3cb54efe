"""winmail.dat, in which Outlook packs a mail's text and attachments."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.content import Enclosed, NestedTooDeep, check_nesting
from gofer.agent.formats.email.mapi import properties

SIGNATURE = b"\x78\x9f\x3e\x22"
_MESSAGE = 1
_PROPERTIES, _ATTACHMENT, _BEGINS, _TITLE, _DATA = 0x69003, 0x69005, 0x69002, 0x18010, 0x6800F
_BODIES = (0x69007, 0x2800C, _PROPERTIES)
_CONTENT, _SHORT_NAME, _LONG_NAME, _SHOWN_NAME = 0x3701, 0x3704, 0x3707, 0x3001
_DAMAGE = (ValueError, LookupError, struct.error, AssertionError, UnboundLocalError, TypeError, AttributeError)


@dataclass
class Unpacked:
    bodies: list[tuple[str, str]] = field(default_factory=list)
    """("html" or "text", the source)."""
    files: list[Enclosed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_tnef(data: bytes, depth: int) -> Unpacked:
    """Raises ValueError if it is damaged."""
    try:
        _unpack(data, depth, unpacked := Unpacked())
    except RecursionError:
        raise NestedTooDeep from None
    except _DAMAGE:
        raise ValueError("Its winmail.dat is damaged and could not be opened.") from None
    return unpacked


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    page = re.search(rb"\\ansicpg(\d{3,4})\b", data[:500])
    encoding = f"cp{int(page[1]) if page else 1252}"
    return str(rtf_to_text(decode(data), encoding, "replace"))  # type: ignore[no-untyped-call]


def _unpack(data: bytes, depth: int, into: Unpacked) -> None:
    from tnefparse import TNEF

    check_nesting(depth)
    records = list(_records(data))
    if records and records[-1][2] is None:
        into.notes.append("Its winmail.dat is damaged: it is cut off, so the last thing in it is missing.")
        into.files.append(Enclosed("winmail.dat", data, opened=True))
    own = [(name, value) for level, name, value in records if level == _MESSAGE and value is not None]
    # The library reads the bodies. It is given no attachments, since one that it trips over would cost them all.
    packed = (
        struct.pack("<BII", _MESSAGE, name, len(value)) + value + bytes(2) for name, value in own if name in _BODIES
    )
    tnef = TNEF(data[:6] + b"".join(packed) + bytes(2), do_checksum=False)
    codepage = tnef.codepage or "cp1252"
    into.bodies += [("text", appointment)] if (appointment := _appointment(dict(own), codepage)) else []
    if html := tnef.htmlbody:
        into.bodies.append(("html", html if isinstance(html, str) else decode(html)))
    elif body := tnef.body:
        into.bodies.append(("text", (body if isinstance(body, str) else decode(body, tnef.codepage)).rstrip("\0")))
    elif rtf := _rtf(tnef):
        into.bodies.append(("text", rtf_text(rtf)))
    attachments: list[dict[int, bytes]] = []
    for level, name, value in records:
        if level != _MESSAGE and value is not None:
            attachments += [{}] * (not attachments or name == _BEGINS or name in attachments[-1])
            attachments[-1][name] = value
    for attachment in attachments:
        _attachment(attachment, codepage, depth, into)


def _records(data: bytes) -> Iterator[tuple[int, int, bytes | None]]:
    """Level, name and value. The value of one that is cut off is None."""
    at = 6
    while at + 9 < len(data):
        level, name, length = struct.unpack_from("<BII", data, at)
        at += 9 + length + 2
        yield level, name, data[at - 2 - length : at - 2] if at - 2 <= len(data) else None


def _attachment(records: dict[int, bytes], codepage: str, depth: int, into: Unpacked) -> None:
    given = properties(records.get(_ATTACHMENT, b""), codepage)
    title = decode(records.get(_TITLE, b"").rstrip(b"\0"), codepage)
    names = (given.get(_LONG_NAME), title, given.get(_SHORT_NAME), given.get(_SHOWN_NAME), "attachment")
    name = next(each for each in names if each and isinstance(each, str))
    content = next(
        (each for each in (given.get(_CONTENT), records.get(_DATA)) if isinstance(each, bytes) and each), b""
    )
    if content.startswith(SIGNATURE):
        _unpack(content, depth + 1, into)
    elif content:
        into.files.append(Enclosed(name, content))
    else:
        into.notes.append(f"Its winmail.dat names {name[:100]}, but does not hold it.")


def _appointment(records: dict[int, bytes], codepage: str) -> str:
    given = properties(records.get(_PROPERTIES, b""), codepage)

    def moment(named: int, tagged: int, older: int) -> str:
        if isinstance(exact := given.get(named) or given.get(tagged), datetime):
            return f"{exact:%Y-%m-%d %H:%M} UTC"
        parts = struct.unpack_from("<5H", records[older]) if older in records else None
        return "{}-{:02}-{:02} {:02}:{:02}, in no stated zone".format(*parts) if parts else ""

    def text(tag: int, older: int) -> str:
        return str(given.get(tag) or decode(records.get(older, b"").rstrip(b"\0"), codepage))

    if not (starts := moment(0x820D, 0x60, 0x30006)):
        return ""
    lines = {
        "Event": text(0x37, 0x18004) or text(0x70, 0) or "an appointment",
        "Status": "CANCELLED" * bool(re.search("Cancel|MtgCncl", text(0x1A, 0x78008))),
        "Starts": starts,
        "Ends": moment(0x820E, 0x61, 0x30007),
        "Repeats": text(0x8232, 0) or "yes, by a rule that was not read" * (0x8216 in given),
        "Place": text(0x8208, 0),
    }
    return "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


def _rtf(tnef: Any) -> bytes | None:
    try:
        rtf: bytes | None = tnef.rtfbody
    except Exception:  # noqa: BLE001  The library raises a plain Exception; the files are worth having without it.
        return b"(The text in its winmail.dat is damaged.)"
    return rtf
