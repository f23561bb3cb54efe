"""Reminders that have fired and that no phone has shown yet. Over plain HTTP no push tells of them."""

from pydantic import BaseModel

from gofer.agent.home import Home
from gofer.agent.text import one_line

# With a thread's id, the name of the preference that holds the seq of its last reminder that was shown.
_SEEN = "reminder seen in "


class Unseen(BaseModel):
    thread: str
    seq: int
    text: str


async def unseen(home: Home) -> list[Unseen]:
    rows = await home.database.rows(
        """
        SELECT thread, seq, iif(json_valid(json), json_extract(json, '$.text'), '') FROM (
            SELECT thread, max(seq) AS seq, rowid AS place FROM events WHERE type = 'reminder' GROUP BY thread
        ) JOIN events USING (thread, seq) LEFT JOIN preferences ON name = ? || thread
        WHERE seq > CAST(coalesce(value, 0) AS INTEGER) ORDER BY place
        """,
        [_SEEN],
    )
    mask = home.vault.mask_all
    return [Unseen(thread=thread, seq=seq, text=one_line(mask(text or ""), 200)) for thread, seq, text in rows]


async def mark_seen(home: Home, thread: str, seq: int) -> None:
    await home.database.execute(
        "INSERT INTO preferences SELECT ?1 || thread, seq FROM events "
        "WHERE type = 'reminder' AND thread = ?2 AND seq <= ?3 ORDER BY seq DESC LIMIT 1 "
        "ON CONFLICT DO UPDATE SET value = excluded.value WHERE CAST(excluded.value AS INT) > CAST(value AS INT)",
        [_SEEN, thread, seq],
    )


async def drop_mark(home: Home, thread: str) -> None:
    """A deleted thread would count from 1 again."""
    await home.database.execute("DELETE FROM preferences WHERE name = ?", [_SEEN + thread])
