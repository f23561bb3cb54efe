"""What other threads wait while a very long one is deleted: python -m benchmarks.deleting [EVENTS]

The long thread has a stored page and a passage in memory for every four events, and so has a second one, a fifth as
long, that stays. Meanwhile a third thread is sent one message after another, and each is timed until it is stored.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gofer.agent.documents import Documents
from gofer.agent.events import Answer, Said, ToolCall, ToolResult
from gofer.agent.memory.index.seals import Seals
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.items import Item
from gofer.agent.storage.home import open_home
from tests.support.model import ScriptedModel
from tests.support.server import Client, serving

_AT_ONCE = 250


async def fill(path: Path, lengths: dict[str, int]) -> None:
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(5000)]

    def words(count: int) -> str:
        return " ".join(rng.choices(vocabulary, k=count))

    async with open_home(path) as home:
        store = Store(home, Seals(home.database, Documents(home)))
        for thread, length in lengths.items():
            for start in range(0, length // 4, _AT_ONCE):
                rounds = [
                    (
                        Said(id=f"m{number}", text=words(10)),
                        ToolCall(name="look", arguments={}),
                        ToolResult(name="look", ok=True, text=words(250), ms=1),
                        Answer(text=words(20)),
                    )
                    for number in range(start, start + _AT_ONCE)
                ]
                *_, last = await home.record.append(thread, *(event for each in rounds for event in each))
                passages = [Item("passage", words(40), "outside", thread, last.seq) for _ in rounds]
                await store.add(*passages, indexed=(thread, last.seq))


def waits(thread: Client, is_over: Callable[[], bool]) -> str:
    times = []
    while not is_over():
        began = time.monotonic()
        thread.say("one more thing")
        thread.until("said")
        times.append((time.monotonic() - began) * 1000)
        time.sleep(0.05)
    return f"{len(times)} messages waited {statistics.median(times):.0f} ms in the middle, {max(times):.0f} ms at most"


def main(events: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(lambda _: "Noted.") as model:
        asyncio.run(fill(home := Path(folder, "home"), {"long": events, "stays": events // 5}))
        size = (home / "gofer.db").stat().st_size >> 20
        with serving(home, model) as gofer, ThreadPoolExecutor() as pool:
            (thread := gofer.thread()).run("hello")
            print(f"at rest: {waits(thread, pool.submit(time.sleep, 3).done)}")
            began, deleting = time.monotonic(), pool.submit(gofer.api.delete, "/api/threads/long")
            waited = waits(thread, deleting.done)
            deleting.result().raise_for_status()
            print(
                f"deleting {events} events from a database of {size} MB took {time.monotonic() - began:.1f} s: {waited}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
