"""Which matching mails have arrived since a moment. A mail's own date cannot tell: its sender sets it."""

import time
from dataclasses import dataclass
from datetime import datetime

from gofer.agent.mail.connection import Folder
from gofer.agent.mail.hits import matching
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.marks import InboxMark, inbox_of

_CANDIDATES = 30
_SKEW_SECONDS = 900
_INDEX_SECONDS = 2.0
_ALL_FOLDERS_SECONDS = 3.0


@dataclass(frozen=True, order=True)
class Arrival:
    at: float
    """By the mail server's clock, in whole seconds."""
    uid: int
    ref: str
    is_new: bool


class Arrivals:
    """Of one mailbox, for one query. Asking again costs one command while nothing has come."""

    def __init__(self, mailboxes: Mailboxes, mailbox: Mailbox, query: str, since: float) -> None:
        self.mailbox, self._home, self._query, self._since = mailbox, mailboxes.home, query, since
        self.found: list[Arrival] = []
        self._inbox: Folder | None = None
        self._searched: object = None
        self._next_look = 0.0

    async def update(self, mark: InboxMark | None) -> None:
        mailbox, inbox = self.mailbox, await inbox_of(self.mailbox, self._inbox)
        if inbox == self._inbox and time.monotonic() < self._next_look:
            return
        started = time.monotonic()
        await mailbox.catch_up(_INDEX_SECONDS)
        # With many folders a look at all is slow, and must not crowd out the inbox.
        self._next_look = time.monotonic() + max(_ALL_FOLDERS_SECONDS, 2 * (time.monotonic() - started))
        if (state := (await mailbox.index.folders(), mailbox.index.writes, mark)) != self._searched:
            self.found, self._searched = await self._search(mark), state
        self._inbox = inbox

    async def _search(self, mark: InboxMark | None) -> list[Arrival]:
        hits, found = await matching(self._home, self.mailbox, self._query), []
        for folder in await self.mailbox.index.folders():
            refs = dict(sorted((hit.uid, hit.ref) for hit in hits if hit.folder == folder.id)[-_CANDIDATES:])
            fetched = await self.mailbox.connection.fetch(folder, refs, ["INTERNALDATE"]) if refs else {}
            own = mark if mark and (mark.inbox.name, mark.inbox.validity) == (folder.name, folder.validity) else None
            for uid in refs.keys() & fetched.keys():
                at = date.timestamp() if isinstance(date := fetched[uid].get(b"INTERNALDATE"), datetime) else 0
                found.append(Arrival(at, uid, refs[uid], is_new(at, uid, self._since, own)))
        return found


def is_new(at: float, uid: int, since: float, mark: InboxMark | None) -> bool:
    if not mark:
        return at >= int(since)
    # An old mail that is moved into the inbox gets a new number, and keeps its time.
    return at >= since - _SKEW_SECONDS if uid >= mark.inbox.next_uid else since < at <= mark.at
