"""Handing each thread's events to its sockets: all of them, in order, however slowly a socket reads."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager

from gofer.agent.engine import Engine
from gofer.agent.events import Event
from gofer.agent.turns.passing import PassingFrame

_BACKLOG = 500


class _Reader:
    def __init__(self) -> None:
        self.waiting: deque[tuple[int | None, str]] = deque()
        self.behind = True
        """It must catch up from the record, so nothing need be kept in memory for it."""
        self.woken = asyncio.Event()

    def put(self, seq: int | None, text: str) -> None:
        if len(self.waiting) >= _BACKLOG:
            self.waiting.clear()
            self.behind = True
        self.waiting.append((seq, text))
        self.woken.set()


class Feed:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._readers: dict[str, set[_Reader]] = {}

    @property
    def sockets(self) -> int:
        return sum(map(len, self._readers.values()))

    @contextmanager
    def following(self) -> Iterator[None]:
        with self._engine.services.home.record.listening(self._stored), self._engine.frames.listening(self._passing):
            yield

    async def frames(self, thread: str, after: int) -> AsyncGenerator[str]:
        """The stored events above `after`, then whatever happens."""
        reader, sent = _Reader(), 0
        self._readers.setdefault(thread, set()).add(reader)
        try:
            while True:
                if reader.behind:
                    reader.behind = False
                    async for event in self._engine.services.home.record.replay(thread, sent or after):
                        sent = event.seq
                        yield event.model_dump_json()
                elif reader.waiting:
                    seq, text = reader.waiting.popleft()
                    if seq == 0:  # The thread was deleted, and would count from 1 again.
                        sent = after = 0
                    if not seq or seq > sent:
                        sent = seq or sent
                        yield text
                else:
                    reader.woken.clear()
                    await reader.woken.wait()
        finally:
            self._readers[thread].remove(reader)
            if not self._readers[thread]:
                del self._readers[thread]

    def _stored(self, thread: str, event: Event) -> None:
        if readers := self._readers.get(thread):
            text = event.model_dump_json()
            for reader in readers:
                reader.put(event.seq, text)

    def _passing(self, thread: str, frame: PassingFrame) -> None:
        for reader in self._readers.get(thread, ()):
            reader.put(0 if frame["type"] == "deleted" else None, json.dumps(frame))
