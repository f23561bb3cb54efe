"""The embedding model as a service that may be off, loading, ready or unavailable."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future
from typing import Literal

from gofer.agent.memory.index.vectors import Vector
from gofer.agent.memory.index.words import URL
from gofer.models.encoder import MINILM, Encoder
from gofer.models.script import is_latin
from gofer.text import one_line

log = logging.getLogger(__name__)

EmbedderState = Literal["off", "warming", "ready", "unavailable"]


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.state: EmbedderState = "off" if name.strip().lower() in ("none", "off", "") else "warming"
        self.progress: float | None = None
        self._problem, self._failed_at = "", 0.0
        self._encoder: Encoder | None = None

    @property
    def note(self) -> str:
        """Why search goes by words alone; empty when it does not."""
        why = {
            "off": "the embedding model is turned off",
            "warming": f"{self.name} is still being " + ("loaded" if self.progress is None else "fetched"),
            "unavailable": f"{self.name} could not be loaded ({self._problem})",
        }.get(self.state)
        return f"Memory is searched by words alone: {why}." if why else ""

    @property
    def identity(self) -> str:
        """Names the model of the stored vectors. Includes the width, since a folder's model can be swapped."""
        return f"{self.name} {self._encoder.width if self._encoder else 0}"

    def should_retry(self, after_seconds: float) -> bool:
        return self.state == "unavailable" and time.monotonic() - self._failed_at > after_seconds

    async def load(self) -> bool:
        loaded: Future[Encoder] = Future()

        def work() -> None:
            loaded.set_running_or_notify_cancel()
            try:
                loaded.set_result(Encoder(self.name, self._fetched))
            except Exception as error:  # noqa: BLE001  The tokenizer raises plain `Exception`.
                loaded.set_exception(error)

        # A daemon, because a download cannot be cancelled and must not hold up the exit.
        threading.Thread(target=work, name="embedder", daemon=True).start()
        waiting = asyncio.wrap_future(loaded)
        await asyncio.wait([waiting])
        if error := waiting.exception():
            self.state, self._problem = "unavailable", one_line(str(error) or type(error).__name__, 160)
            self._failed_at = time.monotonic()
            log.warning("%s", self.note)
            return False
        self._encoder = waiting.result()
        return True

    async def embed(self, text: str) -> Vector | None:
        """None where a vector would be useless: to an English model, all text in another script looks alike."""
        if self._encoder is None or (self.name == MINILM and not is_latin(URL.sub("", text[:4000]))):
            return None
        return await asyncio.to_thread(self._encoder.encode, text)

    def for_classifiers(self, vector: Vector | None) -> Vector | None:
        return vector if self.name == MINILM else None

    def _fetched(self, share: float) -> None:
        if self.progress is None or int(share * 4) > int(self.progress * 4):
            log.info("Fetching %s: %d%%", self.name, share * 100)
        self.progress = max(share, self.progress or 0.0)
