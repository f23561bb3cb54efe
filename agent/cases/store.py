"""Finding cases in the record, and keeping the little that the record does not hold."""

import sqlite3
from collections.abc import Sequence

from gofer.agent.cases.case import Case, Mark, case_of, masked
from gofer.agent.events import Approval, Receipt, Sending
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now
from gofer.agent.threads.state import State
from gofer.agent.watches.changes import stems
from gofer.agent.watches.mails import FoundMail
from gofer.agent.watches.store import Watch, WatchStore
from gofer.errors import GoferError
from gofer.urls import site_of

FOLLOW_UP = "follow-up-"
"""With a case's seq, begins the id of the message by which the phone asks to follow that case up."""

# What the site refused, or took as a step on the way, was not filed. What was not judged counts as final.
_CASES = """
    SELECT * FROM (
        SELECT thread, seq, json AS sending, json_extract(json, '$.at') AS at,
            (SELECT json FROM events WHERE thread = s.thread AND type = 'approval' AND json_valid(json)
                AND id = json_extract(s.json, '$.approval')) AS approval,
            (SELECT iif(type = 'receipt' AND json_valid(json), json, NULL) FROM events
                WHERE type IN ('receipt', 'sending') AND thread = s.thread AND seq > s.seq
                ORDER BY seq LIMIT 1) AS receipt
        FROM events s WHERE type = 'sending' AND json_valid(json) AND {where}
    ) WHERE json_extract(approval, '$.level') IS NOT 'change'
        AND json_extract(receipt, '$.undone') IS NOT 1 AND json_extract(receipt, '$.more') IS NOT 1
    ORDER BY at DESC, seq DESC LIMIT ?
"""


class Cases:
    def __init__(self, home: Home, watches: WatchStore) -> None:
        self._home, self._database, self._watches = home, home.database, watches

    async def latest(self, limit: int, before: str = "9", since: str = "") -> list[Case]:
        """The newest first. `before` and `since` are times."""
        return await self._find(
            "json_extract(json, '$.at') < ? AND json_extract(json, '$.at') >= ?", [before, since], limit
        )

    async def get(self, thread: str, seq: int) -> Case:
        """`seq` is that of its `sending` or of its receipt."""
        last = "SELECT max(seq) FROM events WHERE type = 'sending' AND thread = ? AND seq <= ?"
        for case in await self._find(f"thread = ? AND seq = ({last})", [thread, thread, seq], 1):
            return case
        raise GoferError("There is no such case; its thread may have been deleted.")

    async def mark(self, case: Case, closed: bool) -> None:
        """Closing a case also ends its watches."""
        for watch in await self._watches_of(case.thread, case.seq) if closed else ():
            if watch.stands:
                await self._watches.delete(watch.id)
        await self._database.execute(
            "INSERT OR REPLACE INTO case_marks SELECT id, ?, ?, ? FROM threads WHERE id = ?",
            [case.seq, closed, now(), case.thread],
        )

    async def followed_by(self, watch: Watch, state: State) -> int | None:
        """The case that the user asked to follow up, that the watch names, or the latest if it is about the same."""
        cases = await self._find("thread = ?", [watch.thread], 20)
        said = state.said_this_turn if state.open else []
        words = " ".join([watch.until, watch.mail or "", *(each.text for each in said)])
        asked = [case for case in cases if any(each.id.startswith(f"{FOLLOW_UP}{case.seq}-") for each in said)]
        named = [case for case in cases if case.reference and case.reference in words]
        same_site = [c for c in cases[:1] if not watch.url or site_of(watch.url) == site_of(f"http://{c.site}")]
        alike = [case for case in same_site if stems(watch.until) & stems(f"{case.title} {case.evidence}")]
        return next((case.seq for case in (*asked, *named, *alike)), None)

    async def mails_weighed(self, case: Case) -> set[str]:
        rows = await self._database.rows(
            "SELECT ref FROM case_mails WHERE thread = ? AND seq = ?", [case.thread, case.seq]
        )
        return {ref for (ref,) in rows}

    async def note_mail(self, case: Case, mail: FoundMail, belongs: bool) -> None:
        await self._database.execute(
            "INSERT OR IGNORE INTO case_mails SELECT id, ?, ?, ? FROM threads WHERE id = ?",
            [case.seq, mail.ref, mail.model_dump_json() if belongs else None, case.thread],
        )

    async def _watches_of(self, thread: str, seq: int) -> list[Watch]:
        return await self._watches.find("thread = ? AND json_extract(json, '$.case') = ? ORDER BY id", [thread, seq])

    async def _find(self, where: str, parameters: Sequence[object], limit: int) -> list[Case]:
        return [
            await self._case(row) for row in await self._database.rows(_CASES.format(where=where), [*parameters, limit])
        ]

    async def _case(self, row: sqlite3.Row) -> Case:
        key, rows = [row["thread"], row["seq"]], self._database.rows
        mails = await rows(
            "SELECT json FROM case_mails WHERE thread = ? AND seq = ? AND json NOT NULL ORDER BY rowid", key
        )
        marks = await rows("SELECT closed, at FROM case_marks WHERE thread = ? AND seq = ?", key)
        case = case_of(
            row["thread"],
            Sending.model_validate_json(row["sending"]),
            Approval.model_validate_json(row["approval"]) if row["approval"] else None,
            Receipt.model_validate_json(row["receipt"]) if row["receipt"] else None,
            await self._watches_of(*key),
            [FoundMail.model_validate_json(mail) for (mail,) in mails],
            Mark(**marks[0]) if marks else None,
        )
        # A secret may have been stored since.
        return masked(case, lambda text: self._home.vault.mask_all(text, case.thread))
