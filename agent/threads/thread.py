"""A thread in memory: its working state, kept in step with the record, and a way to wait for it to change."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from gofer.agent.events import Event
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import Blob
from gofer.agent.threads.state import State

# Of a long thread, the state is folded from the latest events and from those before them that still matter.
_TAIL, _LASTING_KEPT = 1500, 1500
_LASTING = ("said", "heard", "noted", "file", "answer", "sending", "receipt", "turn_started", "turn_ended")


class Thread:
    def __init__(self, home: Home, thread_id: str) -> None:
        self.id, self.home = thread_id, home
        self.state = State()
        self.files = HeldFiles(home.record, thread_id)
        self.lock = asyncio.Lock()
        """Held from looking at the state to emitting what follows from it, where a message could come in between."""
        self.outside = asyncio.Lock()
        """Held for the length of an outside client's call."""
        self.used_at = time.monotonic()
        self._changed = asyncio.Event()
        self._while_loading: list[Event] | None = []

    async def load(self) -> None:
        async with self.lock:
            if self._while_loading is None:
                return
            record, state = self.home.record, State()
            tail = await record.events(self.id, last=_TAIL)
            before = tail[0].seq if tail else 0
            for event in [*await record.events(self.id, before=before, types=_LASTING, last=_LASTING_KEPT), *tail]:
                state.apply(event)
            if position := await self.home.threads.position(self.id):  # It holds even if events are damaged.
                state.turn, state.open = position.turn, position.open
            self.state, missed, self._while_loading = state, self._while_loading, None
            for event in missed:
                self.follow(event)

    def follow(self, event: Event) -> None:
        if self._while_loading is not None:
            self._while_loading.append(event)
        elif event.seq > self.state.seq:
            self.state.apply(event)
            self.wake()

    async def emit(self, *events: Event, blobs: Sequence[Blob] = ()) -> list[Event]:
        """Store events. When this returns, the state has them."""
        return await self.home.record.append(self.id, *events, blobs=blobs)

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        return bool(condition())
