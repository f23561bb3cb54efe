"""What a watch is, and the `watches` table."""

import sqlite3
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from gofer.agent.storage.database import Database

State = Literal["watching", "paused", "telling", "met", "ended"]
"""`telling`: it is over, and its news or its task may not be in the thread yet."""

_COLUMNS = {"id", "thread", "state", "due", "revision"}


class News(BaseModel):
    model_config = ConfigDict(frozen=True)

    met: bool
    text: str
    at: str
    source: str = ""


class Watch(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: int = 0
    thread: str
    state: State = "watching"
    due: float = 0
    revision: int = 0

    until: str
    url: str | None = None
    mail: str | None = None
    then: str | None = None
    every: float
    ends: str
    set_at: str
    turn: int = 0
    profile: str = "default"
    sites: list[str] = []
    """Where the page may lead."""
    literal: bool = False
    """It was set with no model, so `until` is words to look for."""
    case: int | None = None
    """The `sending` event that it follows up."""

    checked_at: str | None = None
    failures: int = 0
    """Checks in a row that came to nothing."""
    problem: str | None = None
    warned: bool = False
    """The user has been told of this run of failures."""
    warnings: int = 0
    news: News | None = None

    @property
    def stands(self) -> bool:
        return self.state in ("watching", "paused")


class WatchStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, where: str, parameters: Sequence[object] = ()) -> list[Watch]:
        rows = await self._database.rows(
            f"SELECT id, state, due, revision, json FROM watches WHERE {where}", parameters
        )
        return [_watch(row) for row in rows]

    async def get(self, number: int) -> Watch | None:
        return next(iter(await self.find("id = ?", [number])), None)

    async def standing(self) -> list[Watch]:
        return await self.find("state IN ('watching', 'paused') ORDER BY id")

    async def seen(self, watch: Watch) -> str:
        rows = await self._database.rows("SELECT seen FROM watches WHERE id = ?", [watch.id])
        return str(rows[0]["seen"]) if rows else ""

    async def add(self, watch: Watch, seen: str) -> Watch:
        [(number,)] = await self._database.execute(
            "INSERT INTO watches VALUES (NULL, ?, ?, ?, 0, ?, ?) RETURNING id",
            [watch.thread, watch.state, watch.due, _json(watch), seen],
        )
        return watch.model_copy(update={"id": number})

    async def save(self, watch: Watch, seen: str | None = None, by_user: bool = False) -> bool:
        """False if the user has changed or deleted it since it was read. With no `seen`, that stays as it is."""
        rows = await self._database.execute(
            "UPDATE watches SET state = ?, due = ?, revision = revision + ?, json = ?, seen = coalesce(?, seen) "
            "WHERE id = ? AND revision = ? AND state IN ('watching', 'paused', ?) RETURNING id",
            [
                *(watch.state, watch.due, by_user, _json(watch), seen, watch.id, watch.revision),
                "telling" if watch.state in ("met", "ended") else None,
            ],
        )
        return bool(rows)

    async def delete(self, number: int) -> None:
        await self._database.execute("DELETE FROM watches WHERE id = ?", [number])


def _json(watch: Watch) -> str:
    return watch.model_dump_json(exclude=_COLUMNS - {"thread"}, exclude_defaults=True)


def _watch(row: sqlite3.Row) -> Watch:
    return Watch.model_validate_json(row["json"]).model_copy(update={key: row[key] for key in _COLUMNS - {"thread"}})
