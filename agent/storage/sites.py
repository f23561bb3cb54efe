"""The outlines of visited pages. Each goes when the thread that last changed it is deleted."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from gofer.agent.storage.database import Database, Transaction
from gofer.agent.storage.record import now
from gofer.browser_tools.host import Outline
from gofer.text import digest
from gofer.urls import origin_of

MOST_PAGES, MOST_ON_A_SITE = 3000, 40
_DROP_OLDEST = (
    "DELETE FROM site_pages WHERE rowid IN (SELECT rowid FROM site_pages {} ORDER BY rowid DESC LIMIT -1 OFFSET ?)"
)
_OUTLINE = TypeAdapter(Outline)


async def keep(database: Database, thread: str, outlines: Sequence[Outline]) -> None:
    """Nothing is written if nothing is new, which is the usual case and saves a round its wait for the disk."""
    fresh = {(origin, _shape(each)): each for each in outlines if (origin := origin_of(each.url))}
    rows = []
    for key, page in fresh.items():
        found = await database.rows("SELECT outline FROM site_pages WHERE origin = ? AND shape = ?", key)
        known = _OUTLINE.validate_json(found[0][0]) if found else None
        page = replace(page, way=page.way or (known.way if known else ""))
        if page != known and (page.fields or page.controls):
            rows.append((*key, thread, now(), _OUTLINE.dump_json(page).decode()))

    async def work(transaction: Transaction) -> None:
        await transaction.execute_many("INSERT OR REPLACE INTO site_pages VALUES (?, ?, ?, ?, ?)", rows)
        origins = {row[0] for row in rows}
        await transaction.execute_many(
            _DROP_OLDEST.format("WHERE origin = ?"), [(each, MOST_ON_A_SITE) for each in origins]
        )
        await transaction.execute(_DROP_OLDEST.format(""), [MOST_PAGES])

    if rows:
        await database.transact(work)


async def origins(database: Database) -> list[str]:
    return [origin for (origin,) in await database.rows("SELECT DISTINCT origin FROM site_pages")]


async def pages(database: Database, origins: Collection[str], own_thread: str | None) -> list[Outline]:
    """The oldest first. What a sealed thread has seen is for that thread alone."""
    rows = await database.rows(
        "SELECT outline FROM site_pages JOIN threads ON threads.id = thread "
        "WHERE origin IN (SELECT value FROM json_each(?)) AND (NOT sealed OR thread = ?) ORDER BY site_pages.rowid",
        [json.dumps(list(origins)), own_thread],
    )
    return [_OUTLINE.validate_json(stored) for (stored,) in rows]


def _shape(page: Outline) -> str:
    """The same for one kind of page with another record on it. One address may show several forms in turn."""
    address = re.sub(r"[\w-]*\d[\w-]*", "", page.url.split("/", 3)[-1])
    names = page.fields[-3:] or page.controls * page.in_dialog
    return digest(address, *(re.sub(r"\d| \(.*", "", name) for name in names))
