"""`gofer mcp` passes lines between its client and the home's server. That server may come and go meanwhile."""

import asyncio
import json
import os
import threading
from contextlib import suppress
from typing import Any, BinaryIO

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_fixed
from websockets import ConnectionClosed, InvalidHandshake
from websockets.asyncio.client import ClientConnection, connect

from gofer.agent.settings import Settings
from gofer.errors import GoferError
from gofer.server.client import any_server

_LINE_BYTES = 4 << 20
_LOST = "Gofer's server went away during this call. Look at the page before you repeat anything."
_GONE = (ConnectionClosed, InvalidHandshake, OSError)
_OPENING = ("initialize", "notifications/initialized")


class Relay:
    def __init__(self, settings: Settings, thread: str) -> None:
        self._settings, self._thread = settings, thread
        self._lines = asyncio.Queue[str]()
        """An empty one stands for the end."""
        self._opening: list[str] = []
        self._unanswered: set[str | int] = set()
        self._unsent = ""
        self._ended = False
        self._changed = asyncio.Event()
        self._stdin, self._stdout = _take_standard_streams()

    async def run(self) -> None:
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()
        while not self._ended and (line := await self._lines.get()):
            self._unsent = line
            # `server.json` may still name a server that is exiting.
            again = AsyncRetrying(
                retry=retry_if_exception(lambda error: isinstance(error, _GONE) and bool(self._unsent)),
                wait=wait_fixed(0.25),
                stop=stop_after_attempt(20),
                reraise=True,
            )
            try:
                await again(self._through_server)
            except GoferError as error:
                self._fail(str(error))
            except _GONE:
                self._fail(_LOST)

    async def _through_server(self) -> None:
        async with any_server(self._settings) as contact:
            address = f"ws{contact.url.removeprefix('http')}/mcp/stdio?thread={self._thread}"
            headers = {"Authorization": f"Bearer {contact.token}"}
            async with connect(
                address, additional_headers=headers, proxy=None, max_size=None, open_timeout=60, ping_timeout=None
            ) as socket:
                for line in self._opening:  # A new server needs the client's handshake again.
                    await socket.send(line)
                    if "id" in _message(line):
                        await socket.recv()
                passing = [
                    asyncio.create_task(self._client_to_server(socket)),
                    asyncio.create_task(self._server_to_client(socket)),
                ]
                done, _ = await asyncio.wait(passing, return_when=asyncio.FIRST_COMPLETED)
                for task in passing:
                    task.cancel()
                await asyncio.gather(*done)

    async def _client_to_server(self, socket: ClientConnection) -> None:
        """Ends when the client closes or has been idle for long, so that the server can exit."""
        line = self._unsent
        while line:
            self._note(line)
            await socket.send(line)
            line = await self._next_line()
        while self._unanswered:  # A script pipes its requests in and closes; it still wants the replies.
            self._changed.clear()
            await self._changed.wait()

    async def _next_line(self) -> str:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._settings.idle_s):
                    line = await self._lines.get()
                self._ended = not line
                return line
            if not self._unanswered:
                return ""

    async def _server_to_client(self, socket: ClientConnection) -> None:
        while True:
            line = str(await socket.recv())
            if "method" not in (message := _message(line)):
                self._unanswered.discard(message.get("id", ""))
            self._write(line)
            self._changed.set()

    def _note(self, line: str) -> None:
        message, self._unsent = _message(line), ""
        method, params = message.get("method"), message.get("params")
        if method in _OPENING:
            self._opening = [line] if method == "initialize" else [*self._opening[:1], line]
        if method == "notifications/cancelled" and isinstance(params, dict):
            self._unanswered -= {each for each in self._unanswered if each == params.get("requestId")}
        elif method and "id" in message:
            self._unanswered.add(message["id"])

    def _fail(self, text: str) -> None:
        self._note(self._unsent)
        for request in self._unanswered:
            self._write(json.dumps({"jsonrpc": "2.0", "id": request, "error": {"code": -32603, "message": text}}))
        self._unanswered.clear()

    def _write(self, line: str) -> None:
        try:
            self._stdout.write(line.strip().encode() + b"\n")
            self._stdout.flush()
        except BrokenPipeError:
            self._lines.put_nowait("")

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            for data in self._stdin:
                line = data.decode("utf-8-sig", errors="replace").strip()
                if len(data) > _LINE_BYTES:
                    error = {"code": -32600, "message": f"The request is over the limit of {_LINE_BYTES >> 20} MB."}
                    refusal = {"jsonrpc": "2.0", "id": _message(line).get("id"), "error": error}
                    loop.call_soon_threadsafe(self._write, json.dumps(refusal))
                elif line:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
            loop.call_soon_threadsafe(self._lines.put_nowait, "")


def _message(line: str) -> dict[str, Any]:
    """Empty for anything malformed, which is the server's to answer."""
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict) and type(message.get("id", 0)) in (str, int):
            return message
    return {}


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on, what this process or a child of it prints goes to stderr, and what they read is empty."""
    reading, writing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)
    os.dup2(2, 1)
    return reading, writing
