"""winmail.dat, in which Outlook packs a mail's text and attachments."""

import re
import struct
from typing import Any

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.content import Enclosed, NestedTooDeep, check_nesting

SIGNATURE = b"\x78\x9f\x3e\x22"
_DAMAGE = (ValueError, LookupError, struct.error, AssertionError, UnboundLocalError, TypeError, AttributeError)


def read_tnef(data: bytes, depth: int) -> tuple[list[tuple[str, str]], list[Enclosed]]:
    """Its bodies, as ("html" or "text", the source), and its files. Raises ValueError if it is damaged."""
    from tnefparse import TNEF

    try:
        return _unpack(TNEF(data, do_checksum=False), depth)
    except RecursionError:
        raise NestedTooDeep from None
    except _DAMAGE:
        raise ValueError("Its winmail.dat is damaged and could not be opened.") from None


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    page = re.search(rb"\\ansicpg(\d{3,4})\b", data[:500])
    encoding = f"cp{int(page[1]) if page else 1252}"
    return str(rtf_to_text(decode(data), encoding, "replace"))  # type: ignore[no-untyped-call]


def _unpack(tnef: Any, depth: int) -> tuple[list[tuple[str, str]], list[Enclosed]]:
    check_nesting(depth)

    def text(value: str | bytes) -> str:
        return (value if isinstance(value, str) else decode(value, tnef.codepage)).rstrip("\0")

    bodies: list[tuple[str, str]] = []
    files: list[Enclosed] = []
    if html := tnef.htmlbody:
        bodies.append(("html", html if isinstance(html, str) else decode(html)))
    elif tnef.body:
        bodies.append(("text", text(tnef.body)))
    elif rtf := _rtf(tnef):
        bodies.append(("text", rtf_text(rtf)))
    for attachment in tnef.attachments:
        if hasattr(attachment, "embed"):
            inner_bodies, inner_files = _unpack(attachment.embed, depth + 1)
            bodies, files = bodies + inner_bodies, files + inner_files
        elif attachment.data:
            attachment._name = text(attachment._name)  # The library would take it for UTF-8.
            files.append(Enclosed(text(attachment.long_filename()) or "attachment", attachment.data))
    return bodies, files


def _rtf(tnef: Any) -> bytes | None:
    try:
        rtf: bytes | None = tnef.rtfbody
    except Exception:  # noqa: BLE001  The library raises a plain Exception; the files are worth having without it.
        return b"(The text in its winmail.dat is damaged.)"
    return rtf
