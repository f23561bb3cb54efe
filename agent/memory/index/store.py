"""Items on disk. Text is masked on its way in and again on its way out, since a secret may be stored later."""

import asyncio
import json
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from typing import Any

from gofer.agent.memory.card_codes import without_card_codes
from gofer.agent.memory.index.seals import Seals
from gofer.agent.memory.index.words import terms
from gofer.agent.memory.items import FACT_KINDS, Item, Shelf, Viewer, item_of
from gofer.agent.storage.database import Transaction
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now
from gofer.text import storable

_COLUMNS = [field.name for field in fields(Item) if field.name != "id"]
_UNSEALED = "NOT sealed AND NOT EXISTS (SELECT 1 FROM threads WHERE threads.id = memories.thread AND threads.sealed)"
_TERM_ROWS = 1000


class Store:
    def __init__(self, home: Home, seals: Seals) -> None:
        self.database, self.mask = home.database, home.vault.mask_all
        self._seals = seals

    async def find(self, viewer: Viewer | None, where: str, parameters: Sequence[object] = ()) -> list[Item]:
        """The items that `viewer` may see; None is the user, who sees all. `where` may end in ORDER BY or LIMIT."""
        if viewer:
            where, parameters = f"(+thread = ? OR {_UNSEALED}) AND {where}", [viewer.own, *parameters]
        rows = await self.database.rows(f"SELECT * FROM memories WHERE {where}", parameters)
        items = [self.masked(item_of(row)) for row in rows]
        return await self._seals.screen(viewer, items) if viewer and items else items

    async def by_ids(self, viewer: Viewer | None, ids: Collection[int]) -> list[Item]:
        return await self.find(viewer, "id IN (SELECT value FROM json_each(?))", [json.dumps(list(ids))]) if ids else []

    async def versions(self, number: int) -> list[Item]:
        """The items that it replaced, and those that they replaced, the latest first."""
        chain = "WITH RECURSIVE v(id) AS (SELECT ?1 UNION SELECT m.id FROM memories m, v WHERE replaced_by = v.id)"
        return await self.find(None, f"id IN ({chain} SELECT id FROM v) AND id != ?1 ORDER BY id DESC", [number])

    async def add(self, *items: Item, indexed: tuple[str, int] | None = None) -> list[Item]:
        """Leaves out those whose thread has been deleted meanwhile.

        `indexed` is a thread and the seq up to which it has been read, stored in the same transaction.
        """
        insert = (
            f"INSERT INTO memories ({', '.join(_COLUMNS)}) SELECT {', '.join('?' * len(_COLUMNS))} "
            "WHERE ? OR EXISTS (SELECT 1 FROM threads WHERE id = ?) RETURNING id"
        )
        new = await asyncio.to_thread(lambda: [self._prepared(replace(item, at=item.at or now())) for item in items])

        async def work(transaction: Transaction) -> list[Item]:
            values = [[*_values(item), item.thread is None, item.thread] for item, _ in new]
            ids = await asyncio.gather(*(transaction.execute(insert, row) for row in values))
            stored = [
                (replace(item, id=row["id"]), words)
                for (item, words), rows in zip(new, ids, strict=True)
                for row in rows
            ]
            await _index(transaction, stored)
            if indexed:
                await transaction.execute(
                    "INSERT INTO memory_progress (thread, indexed) SELECT id, ?2 FROM threads WHERE id = ?1 "
                    "ON CONFLICT DO UPDATE SET indexed = ?2",
                    indexed,
                )
            return [item for item, _ in stored]

        return await self.database.transact(work)

    async def rewrite(self, item: Item) -> None:
        """Store a changed item under its id, and index it afresh."""
        item, words = self._prepared(item)

        async def work(transaction: Transaction) -> None:
            if await transaction.execute(
                f"UPDATE memories SET {', '.join(f'{column} = ?' for column in _COLUMNS)} WHERE id = ? RETURNING id",
                [*_values(item), item.id],
            ):
                await transaction.execute("DELETE FROM memory_vectors WHERE id = ?", [item.id])
                await _index(transaction, [(item, words)])

        await self.database.transact(work)

    async def add_cues(self, items: Sequence[Item]) -> None:
        """Those whose text has changed meanwhile get none. No word is lost, so nothing has to be purged."""
        new = [self._prepared(item) for item in items]

        async def work(transaction: Transaction) -> None:
            sql = "UPDATE memories SET cues = ? WHERE id = ? AND text = ? RETURNING id"
            found = await asyncio.gather(*(transaction.execute(sql, [i.cues, i.id, i.text]) for i, _ in new))
            changed = [(words, item.id) for (item, words), rows in zip(new, found, strict=True) if rows]
            await transaction.execute_many("UPDATE notes_words SET words = ? WHERE rowid = ?", changed)
            await transaction.execute_many("UPDATE memory_vectors SET vector = NULL WHERE id = ?2", changed)

        await self.database.transact(work)

    async def delete(self, ids: Collection[int]) -> None:
        await self.database.transact(lambda transaction: delete_items(transaction, ids))

    async def before_deleting(self, thread: str) -> None:
        await self.database.transact(lambda transaction: _keep_replaced(transaction, "thread = ?", thread))

    async def mark_replaced(self, old: int, new: int) -> None:
        """An item of a sealed thread replaces only items of the same thread."""
        await self.database.execute(
            "UPDATE memories SET replaced_by = ?2 WHERE id = ?1 AND replaced_by IS NULL AND EXISTS ("
            "SELECT 1 FROM memories later LEFT JOIN threads ON threads.id = later.thread "
            "WHERE later.id = ?2 AND (threads.sealed IS NOT 1 OR later.thread = memories.thread))",
            [old, new],
        )

    async def mask_again(self, thread: str) -> None:
        """A word from the chat is known to be a password only once it has gone into a password field."""
        for row in await self.database.rows("SELECT * FROM memories WHERE thread = ?", [thread]):
            if self.masked(item := item_of(row)) != item:
                await self.rewrite(item)

    async def with_terms(self, shelf: Shelf, wanted: Sequence[str]) -> dict[str, list[int]]:
        """For each term, the newest items that have it. The cap keeps a common word as cheap as a rare one."""
        rows = await self.database.rows(
            f"SELECT wanted.value, (SELECT json_group_array(rowid) FROM (SELECT rowid FROM {shelf}_words "
            f"WHERE {shelf}_words MATCH '\"' || wanted.value || '\"' ORDER BY rowid DESC LIMIT {_TERM_ROWS})) "
            "FROM json_each(?) AS wanted",
            [json.dumps(list(wanted))],
        )
        return {term: json.loads(ids) for term, ids in rows}

    def _prepared(self, item: Item) -> tuple[Item, str]:
        """The item as it is stored, and its words for the index."""
        item = self.masked(item)
        return item, " ".join(terms(item.indexed))

    def masked(self, item: Item) -> Item:
        def hide(text: str) -> str:
            return self.mask(storable(text), item.thread or "")

        def hide_in_step(part: dict[str, Any]) -> dict[str, Any]:
            return part | {key: hide(part[key]) for key in ("target", "value", "choice") if part.get(key)}

        item = without_card_codes(item)
        whole = "\n".join((item.text, item.source, item.name, item.data, item.cues or ""))
        if hide(whole) == whole:
            return item
        data = item.data
        if hide(data) != data:
            data = json.dumps(json.loads(data, object_hook=hide_in_step), ensure_ascii=False)
        item = replace(item, text=hide(item.text), source=hide(item.source), name=hide(item.name), data=data)
        return replace(item, cues=item.cues and hide(item.cues))


async def delete_items(transaction: Transaction, ids: Collection[int]) -> None:
    listed, given = "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids))
    await _keep_replaced(transaction, listed, given)
    await transaction.execute(f"DELETE FROM memories WHERE {listed}", [given])


async def put_back(transaction: Transaction, items: Sequence[Item]) -> None:
    """Deleted items, under the ids that they had. A fact whose successor has gone meanwhile stays past."""
    insert = f"INSERT INTO memories (id, {', '.join(_COLUMNS)}) VALUES (?{', ?' * len(_COLUMNS)})"
    await transaction.execute_many(insert, [[item.id, *_values(replace(item, replaced_by=None))] for item in items])
    await transaction.execute_many(
        "UPDATE memories SET replaced_by = (SELECT id FROM memories WHERE id = ?1), "
        "tense = iif(?3 AND NOT EXISTS (SELECT 1 FROM memories WHERE id = ?1), 'held', tense) WHERE id = ?2",
        [[item.replaced_by, item.id, item.kind in FACT_KINDS] for item in items if item.replaced_by],
    )
    await _index(transaction, [(item, " ".join(terms(item.indexed))) for item in items])


async def _keep_replaced(transaction: Transaction, going: str, parameter: str) -> None:
    """Before the items that match `going` are deleted, point what they replaced at their successors.

    With no successor, an old fact stays marked as past, while an old routine or sign-in is used again.
    """
    left = f"replaced_by IN (SELECT id FROM memories WHERE {going}"
    while await transaction.execute(
        "UPDATE memories SET replaced_by = (SELECT replaced_by FROM memories m WHERE m.id = memories.replaced_by) "
        f"WHERE {left} AND replaced_by IS NOT NULL) RETURNING 1",
        [parameter],
    ):
        pass
    sql = f"UPDATE memories SET tense = 'held' WHERE {left}) AND +kind IN (?, ?, ?)"
    await transaction.execute(sql, [parameter, *FACT_KINDS])


def _values(item: Item) -> list[object]:
    return [getattr(item, column) for column in _COLUMNS]


async def _index(transaction: Transaction, items: Sequence[tuple[Item, str]]) -> None:
    for shelf in {item.shelf for item, _ in items}:
        rows = [(item.id, words) for item, words in items if item.shelf == shelf]
        await asyncio.gather(
            transaction.execute_many(f"INSERT INTO {shelf}_words (rowid, words) VALUES (?, ?)", rows),
            transaction.execute_many("INSERT INTO memory_vectors VALUES (?, ?, NULL)", [(id, shelf) for id, _ in rows]),
        )
