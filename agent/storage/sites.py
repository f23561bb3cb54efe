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
    stored: dict[tuple[str, str], Outline | None] = {}
    fresh: dict[tuple[str, str], Outline] = {}
    for page in outlines:
        if (origin := origin_of(page.url)) and (page.fields or page.controls):
            if (key := (origin, _shape(page))) not in stored:
                found = await database.rows("SELECT outline FROM site_pages WHERE origin = ? AND shape = ?", key)
                stored[key] = _OUTLINE.validate_json(found[0][0]) if found else None
            fresh[key] = _with_better_way(page, fresh.get(key) or stored[key])
    news = {key: page for key, page in fresh.items() if page != stored[key]}
    rows = [(*key, thread, now(), _OUTLINE.dump_json(page).decode()) for key, page in news.items()]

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


def _with_better_way(page: Outline, known: Outline | None) -> Outline:
    """The newer way, since sites change, unless it is a detour. A way stays with the address that it led to."""
    if not known or not known.way:
        return page
    is_longer = len(page.way) > len(known.way) and page.way[-len(known.way) :] == known.way
    if page.way and not is_longer and (Outline.FILL in known.way or Outline.FILL not in page.way):
        return page
    return replace(page, start=known.start, way=known.way) if page.url == known.url else known


def _shape(page: Outline) -> str:
    """The same for one kind of page with another record on it. One address may show several screens in turn."""
    address = re.sub(r"[\w-]*\d[\w-]*", "", page.url.split("/", 3)[-1])
    if page.at_address:
        return digest(address, str(bool(page.passwords)))
    names = page.fields[-3:] or (page.controls if page.in_dialog else page.way[-1:])
    return digest(address, "", *(re.sub(r"\d| \(.*| in .*", "", name) for name in names))
