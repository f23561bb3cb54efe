"""Context assembly, prompt size and the server's memory as memories grow: `python -m benchmarks.memory_scale`.

The first 1,200 memories are really embedded. Each later one gets the vector of a generated one, plus noise.
"""

import asyncio
import statistics
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.memories import cues, holding, memories, nothing, questions, routine_facts
from gofer.agent.memory import Memory
from gofer.agent.memory.index.vectors import Vector, pack
from gofer.models.encoder import MINILM, Encoder
from tests.support.model import ScriptedModel, call, in_order
from tests.support.server import serving, wait_for

ASKED = dict(islice(questions("test", "everyday").items(), 100))
"""Their facts are there at every size, so only the number of other memories varies."""
CUES = cues()
COMMON = [f"Which {text[9:]}" for text in islice(routine_facts(1), 20)]
"""Messages made of the words that most memories have: the slowest case."""


async def give_vectors(memory: Memory, known: dict[str, Vector]) -> None:
    rng, generated = np.random.default_rng(0), cycle(list(known.values())[-200:])
    rows = []
    for number, text in await memory.home.database.rows("SELECT id, text FROM memories"):
        vector = known[text] if text in known else next(generated) + rng.normal(0, 0.01, 384).astype(np.float32)
        rows.append((pack(vector / np.linalg.norm(vector)), number))
    sql = "UPDATE memory_vectors SET vector = ? WHERE id = ?"
    await memory.home.database.execute_many(sql, rows)
    await memory.home.set_preference("vectors_of", f"{MINILM} 384")


async def assemble(memory: Memory, messages: list[str]) -> str:
    walls, cpus, sizes = [], [], []
    for message in messages:
        query = await memory.query_for(message)
        wall, cpu = time.perf_counter(), time.process_time()
        sizes.append(len(await memory.relevant("asking", [query], url="https://shop.example/")))
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
    return (
        f"median {statistics.median(walls):.1f} ms ({statistics.median(cpus):.1f} of CPU), "
        f"95th percentile {np.percentile(walls, 95):.1f} ms; "
        f"mean {statistics.mean(sizes):.0f} characters, most {max(sizes)}"
    )


async def measure(count: int, known: dict[str, Vector], folder: Path) -> None:
    async with holding(memories(list(ASKED.values()), count), CUES, folder) as memory:
        await give_vectors(memory, known)
        async with memory.background.running(nothing):
            await memory.background.settled()
            for name, messages in (("questions", list(ASKED)), ("common words", COMMON)):
                print(f"{count:>7,} memories, {name}: {await assemble(memory, messages)}")


def server_mb(folder: Path) -> float:
    """With the embedder and a model's client loaded, after a turn that used both."""
    script = in_order(call("recall", query="caravan"), call("remember", text="My new dentist is Dr Quinn"), "Done.")
    with ScriptedModel(script) as model, serving(folder, model, embedding_model=MINILM) as gofer:
        wait_for(lambda: not gofer.api.get("/healthz").json()["warming"], "the embedder")
        gofer.thread().run("Where is the caravan kept? And my new dentist is Dr Quinn")
        return float(psutil.Process(gofer.process.pid).memory_info().rss / 1e6)


def main() -> None:
    encoder = Encoder(MINILM)
    written = set(memories(list(ASKED.values()), 1000))
    known = {
        text: encoder.encode(f"{text} {CUES.get(text, '')}") for text in [*written, *islice(routine_facts(2), 200)]
    }
    for count in (100, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(measure(count, known, Path(scratch, "home")))
            print(f"{count:>7,} memories: the server holds {server_mb(Path(scratch, 'home')):.0f} MB")


if __name__ == "__main__":
    main()
