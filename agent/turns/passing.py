"""Frames for clients that are not stored: streamed text, errors that could not be recorded, and deletions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

PassingFrame = dict[str, Any]
FrameListener = Callable[[str, PassingFrame], None]


class PassingFrames:
    def __init__(self) -> None:
        self._listeners: list[FrameListener] = []

    @contextmanager
    def listening(self, listener: FrameListener) -> Iterator[None]:
        """`listener` gets the thread and the frame."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def send(self, thread: str, frame: PassingFrame) -> None:
        for listener in list(self._listeners):
            listener(thread, frame)
