"""Finding items by their words and by their meaning, and keeping the vectors in step with the items."""

import asyncio
import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from gofer.agent.memory.index.embedder import Embedder
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.index.vectors import Vector, Vectors, pack, unpack
from gofer.agent.memory.index.words import URL, terms, weight
from gofer.agent.memory.items import Item, Shelf, Viewer
from gofer.agent.storage.database import Database, Transaction

RELATED = 0.4
"""From this score on, an item is related to the query."""
PERHAPS = 0.28
"""Below this score it is unrelated."""

_QUERY_TERMS = 48
_CANDIDATES = 60
_PURGED_ROWS = 1000
_MERGED_PAGES = 50
_PASSAGE_VECTORS = 20_000
"""Every page that is read adds passages, so only the newest are searched by meaning. Words still find the rest."""


@dataclass(frozen=True)
class ItemHit:
    item: Item
    score: float
    shared: float = 0.0


def score(cosine: float | None, shared: float) -> float:
    """`shared` is about the number of rare words in common. With no vector, one is PERHAPS and two are RELATED."""
    if cosine is None:
        return 0.8 * (1 - math.exp(-0.65 * shared))
    return cosine + 0.3 * (1 - math.exp(-0.5 * max(0, shared - 0.5)))


class ItemSearch:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self.store, self.embedder = store, embedder
        self.vectors: dict[Shelf, Vectors] = {"notes": Vectors(), "passages": Vectors(_PASSAGE_VECTORS)}
        self._embedding = asyncio.Lock()

    async def hits(
        self, viewer: Viewer | None, shelf: Shelf, text: str, vector: Vector | None, floor: float = -1
    ) -> list[ItemHit]:
        """Best first, down to the score `floor`."""
        shared, vectors = await self._shared(shelf, text), self.vectors[shelf]
        candidates = set(heapq.nlargest(_CANDIDATES, shared, key=lambda item: (shared[item], item)))
        if vector is not None:
            candidates.update(vectors.nearest(vector, _CANDIDATES))

        def scored(item: int) -> float:
            own = vectors.get(item)
            return score(None if vector is None or own is None else float(own @ vector), shared[item])

        scores = {item: value for item in candidates if (value := scored(item)) >= floor}
        found = [ItemHit(item, scores[item.id], shared[item.id]) for item in await self.store.by_ids(viewer, scores)]
        return sorted(found, key=lambda hit: (hit.score, hit.item.id), reverse=True)

    async def _shared(self, shelf: Shelf, text: str) -> defaultdict[int, float]:
        wanted = terms(URL.sub(r"\1", self.store.mask(text)))
        if len(wanted) > _QUERY_TERMS:  # A long message tends to say what it wants first or last.
            wanted = wanted[: _QUERY_TERMS // 2] + wanted[-_QUERY_TERMS // 2 :]
        shared: defaultdict[int, float] = defaultdict(float)
        for term, items in (await self.store.with_terms(shelf, wanted)).items():
            worth = weight(term) * math.log1p(1000 / (len(items) or 1)) / math.log1p(1000)
            for item in items:
                shared[item] += worth
        return shared

    async def warm(self) -> bool:
        """Load the model and the stored vectors. Those of another model are dropped, to be computed again."""
        if not await self.embedder.load():
            return False
        async with self._embedding:
            await self.store.database.transact(self._adopt_model)
            for shelf in self.vectors:
                await self._load(shelf)
            self.embedder.state = "ready"
        return True

    async def _load(self, shelf: Shelf) -> None:
        sql = "SELECT * FROM memory_vectors WHERE shelf = ? AND id < ? AND length(vector) ORDER BY id DESC LIMIT 1000"
        vectors, before = self.vectors[shelf], 2**62
        while not vectors.full and (rows := await self.store.database.rows(sql, [shelf, before])):
            for row in rows:
                vectors.put(row["id"], unpack(row["vector"]))
            before = rows[-1]["id"]

    async def _adopt_model(self, transaction: Transaction) -> None:
        if await transaction.execute(
            "INSERT INTO preferences VALUES ('vectors_of', ?1) ON CONFLICT DO UPDATE SET value = ?1 WHERE value != ?1 "
            "RETURNING 1",
            [self.embedder.identity],
        ):
            await transaction.execute("UPDATE memory_vectors SET vector = NULL WHERE vector IS NOT NULL")

    async def embed_some(self, shelf: Shelf) -> bool:
        """Give a few items their vectors, the newest first. False when none was waiting."""
        if self.embedder.state != "ready":
            return False
        async with self._embedding:
            waiting = "SELECT id FROM memory_vectors WHERE vector IS NULL AND shelf = ? ORDER BY id DESC LIMIT 8"
            items = await self.store.find(None, f"id IN ({waiting})", [shelf])
            if not items:
                return False
            vectors = {item.id: await self.embedder.embed(item.indexed) for item in items}
            packed = [(b"" if vector is None else pack(vector), item) for item, vector in vectors.items()]
            sql = "UPDATE memory_vectors SET vector = ? WHERE id = ?"
            await self.store.database.execute_many(sql, packed)
            for item, vector in vectors.items():
                if vector is not None:
                    self.vectors[shelf].put(item, vector)
            return True

    async def add_cues(self, items: Sequence[Item]) -> None:
        async with self._embedding:  # Otherwise a vector computed without the cues could be stored later.
            await self.store.add_cues(items)

    async def purge(self) -> None:
        """Remove the vectors of deleted or rewritten text, and its words from the index's segments."""

        async def work(transaction: Transaction) -> list[tuple[int, Shelf]]:
            some = f"SELECT id FROM memory_erased LIMIT {_PURGED_ROWS}"
            erased = await transaction.execute(f"DELETE FROM memory_erased WHERE id IN ({some}) RETURNING id, shelf")
            for shelf in {shelf for _, shelf in erased}:
                await transaction.execute(f"INSERT INTO {shelf}_words ({shelf}_words) VALUES ('optimize')")
            # A rewritten item may have been embedded as it was before.
            sql = "UPDATE memory_vectors SET vector = NULL WHERE id = ?"
            await transaction.execute_many(sql, [[item] for item, _ in erased])
            return [(item, shelf) for item, shelf in erased]

        def drop(erased: list[tuple[int, Shelf]]) -> None:
            for item, shelf in erased:
                self.vectors[shelf].remove(item)

        database = self.store.database
        while shelves := await database.rows("SELECT DISTINCT shelf FROM memory_erased"):
            for (shelf,) in shelves:
                await _merge_words(database, shelf)
            async with self._embedding:
                await database.transact(work, drop)
            await database.scrub()


async def _merge_words(database: Database, shelf: Shelf) -> None:
    """What 'optimize' does, in steps that other writes get between. That then finds nothing left to do."""

    async def step(pages: int, transaction: Transaction) -> bool:
        [(before,)] = await transaction.execute("SELECT total_changes()")
        await transaction.execute(f"INSERT INTO {shelf}_words ({shelf}_words, rank) VALUES ('merge', ?)", [pages])
        [(after,)] = await transaction.execute("SELECT total_changes()")
        return bool(after - before > 1)

    pages = -_MERGED_PAGES  # A negative number starts a merge of all segments, and a positive one carries it on.
    while await database.transact(partial(step, pages)):
        pages = _MERGED_PAGES
        await database.scrub()
