"""What an IMAP server's BODYSTRUCTURE says of a mail, so that its text can be fetched without its attachments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from gofer.agent.formats.content import NESTING, OTHER_VERSIONS
from gofer.agent.formats.email.mime import part_from, with_extension

TEXT_BYTES = 100_000
_TEXT_PARTS, _FILES = 8, 100


class TextPart(NamedTuple):
    section: str
    kind: str
    """"plain" or "html"; "header" of a forwarded mail; or "mail", all of one whose parts the server cannot tell."""
    charset: str = ""
    encoding: str = ""


@dataclass
class Outline:
    files: dict[str, str] = field(default_factory=dict)
    """Names by section."""
    texts: list[TextPart] = field(default_factory=list)
    whole: bool = True
    """Whether `texts`, fetched up to TEXT_BYTES each, are all the text that it has."""
    doubtful: list[str] = field(default_factory=list)
    """Sections whose name the server may have cut short, as it does with an unquoted one."""


UNPARSED = TextPart("", "mail")


def outline_of(structure: Any) -> Outline:
    outline = Outline()
    try:
        _walk(structure, "" if _children(structure) else "1", outline, 0)
    except (LookupError, TypeError, ValueError):
        return Outline(texts=[UNPARSED], whole=False)
    if _children(structure) and not outline.texts and not outline.files:
        return Outline(texts=[UNPARSED], whole=False)
    return outline


def _children(node: Any) -> list[Any]:
    return node[0] if isinstance(node[0], list) else list(takewhile(lambda item: isinstance(item, tuple), node))


def _walk(node: Any, section: str, outline: Outline, depth: int) -> None:
    if depth > NESTING:
        outline.whole = False
    elif children := _children(node):
        for number, child in enumerate(children, 1):
            _walk(child, f"{section}.{number}".lstrip("."), outline, depth + 1)
    elif f"{_word(node[0])}/{_word(node[1])}" not in OTHER_VERSIONS:
        _leaf(node, section, outline, depth)


def _leaf(node: Any, section: str, outline: Outline, depth: int) -> None:
    media_type, parameters, size = f"{_word(node[0])}/{_word(node[1])}", _pairs(node[2]), int(node[6] or 0)
    forwarded = media_type == "message/rfc822" and len(node) > 8 and isinstance(node[8], tuple)
    place = 11 if forwarded else 9 if media_type.startswith("text/") else 8
    disposition = node[place] if len(node) > place and isinstance(node[place], tuple) else (None, None)
    attached = _word(disposition[0]) == "attachment"
    charset = next((_word(value) for key, value in parameters if key.lower() == b"charset"), "")
    headers = {"Content-Type": _header(parameters), "Content-Disposition": _header(_pairs(disposition[1]))}
    name = part_from(headers).name()
    if media_type in ("text/plain", "text/html") and not name and not attached:
        if size:
            _add_text(outline, TextPart(section, media_type[5:], charset, _word(node[5])), size)
        return
    laid_out = media_type.startswith("image/") and node[3] and not attached and not name
    if (name or not forwarded) and not laid_out and len(outline.files) < _FILES:
        outline.files[section] = "winmail.dat" if "tnef" in media_type else with_extension(name, media_type)[:200]
        if (name or attached) and not re.search(r"\.[a-zA-Z]\w{1,3}$", name):
            outline.doubtful.append(section)
    if forwarded:
        _add_text(outline, TextPart(f"{section}.HEADER", "header"), 0)
        _walk(node[8], section if _children(node[8]) else f"{section}.1", outline, depth + 1)
    elif media_type.startswith(("text/", "message/")):
        outline.whole = False


def _add_text(outline: Outline, text: TextPart, size: int) -> None:
    outline.whole &= size <= TEXT_BYTES and len(outline.texts) < _TEXT_PARTS
    outline.texts = [*outline.texts, text][:_TEXT_PARTS]


def _pairs(items: Sequence[Any] | None) -> list[tuple[bytes, bytes]]:
    flat = [item if isinstance(item, bytes) else str(item or "").encode() for item in items or ()]
    return list(zip(flat[::2], flat[1::2], strict=False))


def _header(parameters: list[tuple[bytes, bytes]]) -> bytes:
    """The parameters written as a header again, so that a name is decoded as it is when the mail is read."""
    return b"".join(b'; %s="%s"' % (key, re.sub(rb'["\\]', rb"\\\g<0>", value)) for key, value in parameters)


def _word(value: Any) -> str:
    return value.decode("latin-1").lower() if isinstance(value, bytes) else ""
