"""A thread's WebSocket. It only subscribes and passes frames on: no turn depends on it."""

import asyncio
import json
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect

from gofer.errors import GoferError
from gofer.server.frames import error_frame, read_frame
from gofer.server.routes.dependencies import (
    FeedDep,
    InboxDep,
    ThreadId,
)

router = APIRouter()


@router.websocket("/ws/{thread}")
async def thread_socket(
    socket: WebSocket, thread: ThreadId, inbox: InboxDep, feed: FeedDep, after: Annotated[int, Query(lt=2**62)] = 0
) -> None:
    """Sends the thread's events above `after`, and takes messages, Stop and decisions."""

    async def send(text: str) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The loop below sees the disconnect too, and ends.
            await socket.send_text(text)

    async def pass_events() -> None:
        async with aclosing(feed.frames(thread, after)) as frames:
            async for frame in frames:
                await send(frame)

    await socket.accept()
    async with asyncio.TaskGroup() as tasks:
        passing = tasks.create_task(pass_events())
        while (message := await socket.receive())["type"] == "websocket.receive":
            data = message.get("text") or message.get("bytes") or ""
            try:
                reply = await inbox.take(thread, read_frame(data))
            except GoferError as error:
                reply = error_frame(error, data)
            if reply:
                await send(json.dumps(reply))
        passing.cancel()
