"""Where a local browser's windows go: on a virtual display of Gofer's own, else off the edge of the desktop."""

import asyncio
import contextlib
import os
import secrets
import shutil
import signal
import struct
import sys
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from gofer.errors import GoferError
from gofer.text import one_line

_START_S, _END_S = 20, 2

# The shell waits for its input to close, which it does however Gofer ends.
_KEEPER = """folder=$1; shift
"$@" -auth "$folder/authority" </dev/null 2>"$folder/log" &
exec >/dev/null 2>&1
read -r _
kill $!; kill -CONT $!; wait; rm -r "$folder"
"""
_XVFB_FLAGS = (
    "-displayfd", "1", "-noreset", "-screen", "0", "1440x1080x24",
    # That leaves Linux's abstract socket, which is no file and so is never left behind.
    "-nolisten", "tcp", "-nolisten", "unix",
    # It would load a software renderer, and the browser has its own.
    "-extension", "GLX",
)  # fmt: skip
# Off the screen, the display's own pointer never hovers over a page.
_OUT_OF_SIGHT = "--window-position=-20000,0"


@dataclass(frozen=True)
class Display:
    is_virtual: bool
    env: dict[str, str]
    flags: tuple[str, ...]


def find_xvfb() -> str | None:
    return shutil.which("Xvfb") if sys.platform == "linux" else None


def has_desktop() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


@contextlib.asynccontextmanager
async def open_display() -> AsyncIterator[Display]:
    """Xvfb comes first, since no window on it can get in the user's way."""
    if xvfb := find_xvfb():
        async with _virtual_display(xvfb) as env:
            yield Display(True, env, (_OUT_OF_SIGHT, "--ozone-platform=x11", "--use-angle=swiftshader-webgl"))
    elif has_desktop():
        # Wayland lets no program place its own windows.
        platform = ["--ozone-platform=x11"] if sys.platform == "linux" and os.environ.get("DISPLAY") else []
        yield Display(False, {}, (_OUT_OF_SIGHT, *platform))
    else:
        raise GoferError("there is no display, and Xvfb is not installed", "browser")


@contextlib.asynccontextmanager
async def _virtual_display(xvfb: str) -> AsyncIterator[dict[str, str]]:
    # Xvfb would pick the lowest free number, and so stand in the way of a desktop that starts later.
    name = f":{1000 + secrets.randbelow(1_000_000)}"
    with tempfile.TemporaryDirectory(prefix="gofer-display-") as folder:
        authority = Path(folder, "authority")
        authority.write_bytes(_authority(secrets.token_bytes(16)))
        # In a session of its own, or Ctrl+C would end the browser before its logins are saved.
        keeper = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _KEEPER, "gofer-display", folder, xvfb, name, *_XVFB_FLAGS),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        assert keeper.stdin and keeper.stdout
        try:
            await _until_ready(keeper.stdout, Path(folder, "log"))
            yield {"DISPLAY": name, "XAUTHORITY": str(authority)}
        finally:
            keeper.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(keeper.communicate(), _END_S)
            if keeper.returncode != 0:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(keeper.pid, signal.SIGKILL)


async def _until_ready(output: asyncio.StreamReader, log: Path) -> None:
    """Xvfb writes its number once it takes connections."""
    with contextlib.suppress(TimeoutError):
        if await asyncio.wait_for(output.readline(), _START_S):
            return
    said = one_line(log.read_text(errors="replace").replace("(EE)", ""), 200).rstrip(".")
    raise GoferError(f"Xvfb did not start: {said or 'it gave no answer'}", "browser")


def _authority(cookie: bytes) -> bytes:
    """An Xauthority file with one entry, for any address and display. Only who can read it may use the display."""
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", cookie)
    return b"\xff\xff" + b"".join(struct.pack(">H", len(field)) + field for field in fields)
