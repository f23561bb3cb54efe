"""Reminders that have fired and that no phone has shown yet. Over plain HTTP no push tells of them."""

from pydantic import BaseModel

from gofer.agent.storage.home import Home
from gofer.text import one_line


class Unseen(BaseModel):
    thread: str
    seq: int
    text: str


async def unseen(home: Home) -> list[Unseen]:
    rows = await home.database.rows(
        """
        SELECT thread, seq, iif(json_valid(json), json_extract(json, '$.text'), '') FROM (
            SELECT thread, max(seq) AS seq, rowid AS place FROM events WHERE type = 'reminder' GROUP BY thread
        ) JOIN events USING (thread, seq) JOIN threads ON threads.id = thread
        WHERE seq > reminder_seen ORDER BY place
        """
    )
    mask = home.vault.mask_all
    return [Unseen(thread=thread, seq=seq, text=one_line(mask(text or ""), 200)) for thread, seq, text in rows]


async def mark_seen(home: Home, thread: str, seq: int) -> None:
    await home.database.execute(
        "UPDATE threads SET reminder_seen = max(reminder_seen, min(?, last_seq)) WHERE id = ?", [seq, thread]
    )
