"""Reaching the server that runs in a home, or starting one for the length of a command."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock, Timeout

from gofer.agent.settings import Settings
from gofer.agent.storage.home import HomeInUse
from gofer.errors import GoferError
from gofer.server.address import Contact, read_contact

_START_S = 20


def running_server(home: Path) -> Contact | None:
    """A `server.json` that a killed server left behind is ignored: another program may have its port by now."""
    if not (contact := read_contact(home)):
        return None
    try:
        with FileLock(home / "lock", mode=0o600, blocking=False):
            return None
    except Timeout:
        return contact


def need_server(home: Path) -> Contact:
    if not (contact := running_server(home)):
        raise GoferError(f"No server is running in {home}; start one with `gofer serve`.", "channel")
    return contact


def call(contact: Contact, method: str, path: str) -> Any:
    headers = {"Authorization": f"Bearer {contact.token}"}
    try:
        reply = httpx2.request(method, contact.url + path, headers=headers, trust_env=False, timeout=30)
    except httpx2.TransportError as error:
        raise GoferError(f"The server at {contact.url} does not answer ({error}).", "channel") from None
    if reply.is_error:
        raise GoferError(f"The server answered {reply.status_code}: {reply.text[:300]}", "channel")
    return reply.json()


def ask_to_exit(home: Path) -> None:
    """Ask a temporary server to exit once its work is done. Any other keeps running, and keeps its lock."""
    with suppress(GoferError):  # It has already exited.
        if not (contact := running_server(home)) or not call(contact, "GET", "/api/status")["temporary"]:
            return
        print("Waiting for the `gofer run` or `gofer mcp` that holds this home to finish its work.", flush=True)
        while not call(contact, "POST", "/api/restart")["restarting"]:
            time.sleep(0.2)
    with suppress(Timeout), FileLock(home / "lock", mode=0o600, timeout=_START_S):
        pass


@asynccontextmanager
async def any_server(settings: Settings) -> AsyncIterator[Contact]:
    for _ in range(_START_S * 10):
        if contact := running_server(settings.home):
            yield contact
            return
        started, finished = asyncio.Future[Contact](), asyncio.Event()
        server = asyncio.create_task(_temporary_server(settings, started, finished))
        try:
            either: list[asyncio.Future[Any]] = [started, server]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if started.done():
                yield started.result()
                finished.set()
            await server
            return
        except HomeInUse:  # Another is just starting or exiting.
            await asyncio.sleep(0.1)
        finally:
            finished.set()
            await asyncio.wait([server])
    raise GoferError(f"Another Gofer holds {settings.home} and does not answer; stop it and try again.", "channel")


async def _temporary_server(settings: Settings, started: asyncio.Future[Contact], finished: asyncio.Event) -> None:
    from gofer.server.serving import serving

    async with serving(settings, "127.0.0.1", 0, temporary=True) as served:

        def is_in_use() -> bool:
            """By other commands. Work outside a turn is an MCP client's call."""
            return bool(served.feed.sockets) or not all(state.open for state in served.engine.open_turns().values())

        started.set_result(served.contact)
        while not served.address.leaving.is_set() and (not finished.is_set() or is_in_use()):
            await asyncio.sleep(0.1)
