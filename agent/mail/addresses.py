"""Mail addresses as people and models write them."""

import re
import unicodedata

from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import canonical

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
_ENTRY = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^,;])+')
_NAMED = re.compile(r'("(?:[^"\\]|\\.)*"\s*|[^<>]*)<([^<>]*)>')
_LIST_CHARS = 10_000


def check_one_line(what: str, text: str) -> None:
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") and char != "\t" for char in text):
        raise GoferError(f"{what} has a line break or a control character in it.")


def address_in(text: str) -> str | None:
    """If it is a bare address: with its domain in ASCII, which also shows up a look-alike."""
    match = _ADDRESS.fullmatch(text.strip().removeprefix("mailto:"))
    # Mail programs would decode an encoded word, and so read another address than the card showed.
    if not match or len(text) > 254 or "=?" in text or not (domain := canonical(match[2])):
        return None
    return f"{match[1]}@{domain}"


def named_address(text: str) -> tuple[str, str]:
    """Of `Name <address>`, or a bare address."""
    check_one_line("An address", text)
    named = _NAMED.fullmatch(text.strip())
    if not (address := address_in(named[2] if named else text)):
        raise GoferError(f"{one_line(text, 100)!r} is not one mail address; put a comma between two.")
    return named[1].strip().strip('"') if named else "", address


def addresses_in(text: str) -> list[str]:
    """Each once, without its name."""
    if len(text) > _LIST_CHARS:
        raise GoferError(f"The list of addresses is longer than {_LIST_CHARS:,} characters.")
    check_one_line("An address", text)
    found = [named_address(entry)[1] for entry in _ENTRY.findall(text) if entry.strip()]
    return list({address.lower(): address for address in found}.values())
