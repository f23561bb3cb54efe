"""Live view and take-over, on a socket of their own so that pictures never hold events up. No input is recorded.

Each view is one binary message: a line of JSON, then the JPEG. The next is sent only after the phone's
`{"type": "shown"}`, so a slow phone gets fewer and never late ones. Each input is answered by `took` or `error`.

A phone that closes the socket plainly has left. After any other close it may be back, so the page keeps its size.
"""

import asyncio
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, TypeAdapter, ValidationError

from gofer.agent.engine import Engine
from gofer.agent.storage.files import HeldFiles
from gofer.browser_tools.host import File
from gofer.browser_tools.live.gestures import Fit, Input
from gofer.browser_tools.live.view import Live, View, watching
from gofer.errors import GoferError
from gofer.server.routes.dependencies import (
    EngineDep,
    ThreadId,
)

router = APIRouter(prefix="/api")

_FRAME_S = 1 / 20
_LAST_INPUTS_S = 10
_PLAIN_CLOSES = (1000, 1005)


class Shown(BaseModel):
    type: Literal["shown"]


@dataclass(frozen=True)
class _Files:
    files: HeldFiles

    async def held(self, name: str) -> File:
        if not (file := await self.files.find(name)):
            raise GoferError(f"This thread holds no file named {name}.")
        return File(file.name, file.media_type, await self.files.read(file))

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        return (await self.files.hold(name, data, origin)).name


_MESSAGE: TypeAdapter[Shown | Input] = TypeAdapter(Shown | Input)


@router.websocket("/threads/{thread}/live")
async def live_view(socket: WebSocket, thread: ThreadId, engine: EngineDep) -> None:
    """Sends pictures of the thread's tab, and takes taps and keys."""
    shown = asyncio.Event()
    inputs: asyncio.Queue[Input | None] = asyncio.Queue(1000)

    async def send(message: dict[str, object] | bytes) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The loop below sees the disconnect too, and ends.
            await (socket.send_bytes(message) if isinstance(message, bytes) else socket.send_json(message))

    async def pass_views(live: Live) -> None:
        while True:
            view = await live.next()
            shown.clear()
            await send(_encoded(view, engine))
            await asyncio.gather(shown.wait(), asyncio.sleep(_FRAME_S))

    async def pass_inputs(live: Live) -> None:
        while True:
            given = await inputs.get()
            async with session.take_over.one_input:
                reply = await _reply_to(given, live, engine, thread)
            await send(reply)
            inputs.task_done()

    await socket.accept()
    await engine.state(thread)  # A session is released with its thread, so the thread must be loaded.
    session, touched = engine.services.browser.session(thread), False
    async with watching(session, _Files(engine.files(thread))) as live, asyncio.TaskGroup() as tasks:
        passing = [tasks.create_task(work(live)) for work in (pass_views, pass_inputs)]
        while (message := await socket.receive())["type"] == "websocket.receive":
            if isinstance(given := _read(message.get("text") or ""), Shown):
                shown.set()
            else:
                touched = True
                await inputs.put(given)
        live.may_return = message.get("code") not in _PLAIN_CLOSES
        with suppress(TimeoutError):  # What was typed just before the app was hidden.
            await asyncio.wait_for(inputs.join(), _LAST_INPUTS_S)
        for task in passing:
            task.cancel()
    if touched:
        await session.save_logins()


def _read(text: str) -> Shown | Input | None:
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError:  # Its message would repeat what was typed.
        return None


def _encoded(view: View, engine: Engine) -> bytes:
    mask = engine.services.home.vault.mask_all
    head = asdict(
        replace(view, jpeg=None, url=view.url and mask(view.url), problem=view.problem and mask(view.problem))
    )
    del head["jpeg"]
    return json.dumps(head).encode() + b"\n" + (view.jpeg or b"")


async def _reply_to(given: Input | None, live: Live, engine: Engine, thread: str) -> dict[str, object]:
    state = await engine.state(thread)
    driving = state.open and not (state.question or state.approval or state.answer)
    try:
        if given is None:
            raise GoferError("That input was not understood.")
        if driving and given != Fit():
            raise GoferError("Gofer is working in this page. Take over first.")
        if not state.open:  # After a restart, the page opens where the thread's last one was.
            await engine.services.browsing.restore(thread, state)
        field = await live.apply(given)
    except GoferError as error:
        return {"type": "error", "text": str(error)}
    return {"type": "took", "field": field and asdict(field)}
