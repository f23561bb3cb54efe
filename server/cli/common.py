"""What several commands need."""

import asyncio
import getpass
import re
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

import segno

from gofer.agent.settings import load_settings
from gofer.agent.storage.home import Home, open_home
from gofer.errors import GoferError

T = TypeVar("T")


def with_home(work: Callable[[Home], Awaitable[T]]) -> T:
    """Needs no lock, so it works beside a running server."""

    async def opened() -> T:
        async with open_home(load_settings().home) as home:
            return await work(home)

    return asyncio.run(opened())


def read_secret(prompt: str) -> str:
    """Without echo from a terminal, else from stdin less its line ending."""
    if sys.stdin.isatty():
        return getpass.getpass(prompt)
    data = sys.stdin.buffer.read()
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise GoferError("What came on stdin is not UTF-8 text; nothing was stored.") from None


def show(text: str, *, aside: bool = False) -> None:
    """Print text from pages, mails or models, which must not be able to drive the terminal."""
    shown = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))
    print(shown, file=sys.stderr if aside else sys.stdout, flush=True)


def show_invitation(link: str, code: str) -> None:
    print(link)
    segno.make(link, error="l").terminal(compact=True, border=2)
    print(f"Scan it, or open {link.partition('/pair/')[0]} and type the code {code}")
    print("It lets one phone in, within ten minutes. `gofer pair` makes another.", flush=True)
