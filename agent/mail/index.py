"""One mailbox's local index: the headers and attachments' names of all its mail, and the text of the newest.

It exists because servers miss non-ASCII words, encoded names and parts of words, each in its own way.
"""

import asyncio
import base64
import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from gofer.agent.formats.email.body_structure import TextPart
from gofer.agent.formats.words import fold
from gofer.agent.mail import fetching
from gofer.agent.mail.accounts import Account
from gofer.agent.mail.connection import Declined, Folder, ImapConnection
from gofer.agent.storage.database import Transaction
from gofer.agent.storage.home import Home

T = TypeVar("T")

BODIES = 2000
BODY_CHARS = 20_000
EXTRA_BODIES = 500
"""Beyond the newest: those last fetched for a search, or that arrived with an old date."""
_LARGE = 2000
_WINDOW, _SUMMARIES, _TEXTS = 5000, 250, 50


@dataclass(frozen=True)
class Indexed(Folder):
    id: int
    indexed_next_uid: int
    indexed_messages: int

    @property
    def complete(self) -> bool:
        return (self.next_uid, self.messages) == (self.indexed_next_uid, self.indexed_messages)


class Index:
    def __init__(self, home: Home, account: Account, connection: ImapConnection) -> None:
        self._database, self._vault = home.database, home.vault
        self._account, self._connection = account, connection
        self.writes = 0
        self.unreadable: dict[str, str] = {}
        """The folders that could not be opened or indexed, with the reason."""

    async def folders(self) -> list[Indexed]:
        rows = await self._database.rows(
            "SELECT name, validity, next_uid, messages, id, indexed_next_uid, indexed_messages "
            "FROM mail_folders WHERE mailbox = ? ORDER BY id",
            [self._account.id],
        )
        return [Indexed(*row) for row in rows if row["name"] not in self.unreadable]

    async def counts(self) -> tuple[int, int]:
        """How many mails are in it, and how many with their text."""
        [row] = await self._database.rows(
            "SELECT count(*), count(b.mail) FROM mails m LEFT JOIN mail_bodies b ON b.mail = m.id "
            "WHERE folder IN (SELECT id FROM mail_folders WHERE mailbox = ?)",
            [self._account.id],
        )
        return row[0], row[1]

    async def look(self) -> None:
        """Asks the server for each folder's current state."""
        known = {Folder(old.name, old.validity, old.next_uid, old.messages) for old in await self.folders()}
        large = {folder.name for folder in known if folder.messages >= _LARGE}
        names, seen, unreadable = await self._connection.folders(), [], {}
        for name in names:
            try:
                seen.append(await (self._connection.status if name in large else self._connection.examine)(name))
            except Declined as declined:
                unreadable[name] = str(declined)
        self.unreadable = unreadable

        async def work(transaction: Transaction) -> None:
            await transaction.execute(
                "DELETE FROM mail_folders WHERE mailbox = ? AND name NOT IN (SELECT value FROM json_each(?))",
                [self._account.id, json.dumps(names)],
            )
            rows = [(self._account.id, each.name, each.validity, each.next_uid, each.messages) for each in seen]
            await transaction.execute_many(
                "DELETE FROM mail_folders WHERE mailbox = ? AND name = ? AND validity != ?", [row[:3] for row in rows]
            )
            await transaction.execute_many(
                "INSERT INTO mail_folders (mailbox, name, validity, next_uid, messages) "
                "SELECT id, ?2, ?3, ?4, ?5 FROM mailboxes WHERE id = ?1 "
                "ON CONFLICT DO UPDATE SET next_uid = ?4, messages = ?5",
                rows,
            )

        if known != set(seen):
            await self._database.transact(work)

    async def fill(self) -> None:
        """Brings the index up to the last `look`. What is done stays done if this is cancelled."""
        await self._vault.refresh()
        changed = False
        while True:
            if folder := next((folder for folder in await self.folders() if not folder.complete), None):
                try:
                    await self._fill_folder(folder)
                except Declined as declined:
                    self.unreadable[folder.name] = str(declined)
            elif missing := await self._newest_without_text():
                await self.add_texts(missing)
            else:
                break
            changed = True
        if changed:
            await self._prune()

    async def add_mails(self, folder: Indexed, uids: Collection[int]) -> None:
        for batch in _batches(
            sorted(uids, reverse=True), min(self._connection.message_limit or _SUMMARIES, _SUMMARIES)
        ):
            found = await fetching.summaries(self._connection, folder, batch)
            await self._write(
                "INSERT OR IGNORE INTO mails SELECT NULL, id, ?, "
                "iif(EXISTS (SELECT 1 FROM mails WHERE ref = ?2 AND +folder = f.id), ?3, ?2), "
                "?, ?, ?, ?, ?, ?, ?, ? FROM mail_folders f WHERE id = ?",
                await asyncio.to_thread(list, (self._row(folder, summary) for summary in found)),
            )

    async def add_texts(self, mails: Collection[int]) -> None:
        """Of those mails, by their ids in the index, that have none yet."""
        rows = await self._database.rows(
            "SELECT id, folder, uid, outline FROM mails WHERE id IN (SELECT value FROM json_each(?)) "
            "AND id NOT IN (SELECT mail FROM mail_bodies) ORDER BY at DESC",
            [json.dumps(list(mails))],
        )
        for folder in await self.folders() if rows else ():
            for batch in _batches((row for row in rows if row["folder"] == folder.id), _TEXTS):
                outlines = {row["uid"]: json.loads(row["outline"]) for row in batch}
                parts = {uid: [TextPart(*text) for text in outline["texts"]] for uid, outline in outlines.items()}
                found = await fetching.texts(self._connection, folder, parts)
                bodies = [(row["id"], found.get(row["uid"]), outlines[row["uid"]]["whole"]) for row in batch]
                await self._write(
                    "INSERT OR IGNORE INTO mail_bodies SELECT NULL, id, ?, ?, ? FROM mails WHERE id = ?",
                    await asyncio.to_thread(list, (self._body_row(*body) for body in bodies)),
                )

    async def _fill_folder(self, folder: Indexed) -> None:
        """Compares the server's UIDs with the index's, a window at a time, from the newest down."""
        now = await self._connection.examine(folder.name)
        ceiling, window = 1 << 32, min(self._connection.message_limit or _WINDOW, _WINDOW)
        for last in range(now.messages, 0, -window):
            uids = await self._connection.uids(folder, max(last - window + 1, 1), last)
            floor = uids[0] if uids and last > window else 0
            await self._match(folder, {uid for uid in uids if uid < ceiling}, floor, ceiling)
            ceiling = floor
            [(count,)] = await self._database.rows("SELECT count(*) FROM mails WHERE folder = ?", [folder.id])
            if floor < folder.indexed_next_uid and count == now.messages:
                break  # All that is new was seen, and by the count nothing older has gone.
        else:
            await self._match(folder, set(), 0, ceiling)
        # A later `look` may have stored a later state, which then still counts as not indexed.
        await self._database.execute(
            "UPDATE mail_folders SET indexed_next_uid = ?, indexed_messages = ? WHERE id = ?",
            [folder.next_uid, folder.messages, folder.id],
        )

    async def _match(self, folder: Indexed, uids: set[int], floor: int, ceiling: int) -> None:
        among = "FROM mails WHERE folder = ? AND uid >= ? AND uid < ?"
        known = {uid for (uid,) in await self._database.rows(f"SELECT uid {among}", [folder.id, floor, ceiling])}
        await self._write("DELETE FROM mails WHERE folder = ? AND uid = ?", [(folder.id, uid) for uid in known - uids])
        await self.add_mails(folder, uids - known)
        if folder.indexed_next_uid and uids - known:
            arrived = await self._database.rows(
                f"SELECT id {among} ORDER BY uid DESC LIMIT {_TEXTS}", [folder.id, folder.indexed_next_uid, ceiling]
            )
            await self.add_texts([mail for (mail,) in arrived])

    async def _newest_without_text(self) -> list[int]:
        rows = await self._database.rows(
            f"SELECT id FROM ({_NEWEST}) WHERE id NOT IN (SELECT mail FROM mail_bodies)",
            [json.dumps([folder.id for folder in await self.folders()]), BODIES],
        )
        return [mail for (mail,) in rows]

    async def _prune(self) -> None:
        await self._database.execute(
            "DELETE FROM mail_bodies WHERE id IN (SELECT b.id FROM mail_bodies b CROSS JOIN mails m ON m.id = b.mail "
            f"WHERE folder IN (SELECT value FROM json_each(?1)) AND mail NOT IN ({_NEWEST}) "
            "ORDER BY b.id DESC LIMIT -1 OFFSET ?3)",
            [json.dumps([folder.id for folder in await self.folders()]), BODIES, EXTRA_BODIES],
        )

    def _row(self, folder: Indexed, summary: fetching.Summary) -> Sequence[object]:
        heading, outline, mask = summary.heading, summary.outline, self._vault.mask_all
        sender, recipients, subject = mask(heading.sender), mask(heading.recipients), mask(heading.subject)
        files = [mask(name) for name in outline.files.values()]
        stored = json.dumps({"files": files, "texts": outline.texts, "whole": outline.whole}, separators=(",", ":"))
        folded = map(fold, (sender, recipients, subject, " / ".join(files)))
        # By its Message-ID a mail keeps its ref when moved. Without a unique one, its folder and UID are used.
        identity = [self._account.name.lower(), heading.sender, heading.subject, heading.sent, summary.size]
        placed = _ref([*identity, folder.name, folder.validity, summary.uid])
        ref = _ref([*identity, heading.message_id.hex()]) if heading.message_id else placed
        return summary.uid, ref, placed, summary.at, *folded, sender, subject, stored, folder.id

    def _body_row(self, mail: int, text: str | None, whole: bool) -> Sequence[object]:
        kept = self._vault.mask_all(" ".join((text or "").split()))
        return whole and text is not None and len(kept) <= BODY_CHARS, fold(kept[:BODY_CHARS]), kept[:BODY_CHARS], mail

    async def _write(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            await self._database.transact(lambda transaction: transaction.execute_many(sql, rows), self._wrote)

    def _wrote(self, _: object) -> None:
        self.writes += 1


_NEWEST = (
    "SELECT id FROM mails INDEXED BY mails_by_date WHERE +folder IN (SELECT value FROM json_each(?1)) "
    "ORDER BY at DESC LIMIT ?2"
)


def _ref(identity: Sequence[object]) -> str:
    return "m" + base64.b32encode(hashlib.sha256(json.dumps(identity).encode()).digest()).decode().lower()[:9]


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
