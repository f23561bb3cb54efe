"""Attaching to a case the mails that come about it."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parseaddr
from weakref import WeakValueDictionary

from gofer.agent.cases.case import Case
from gofer.agent.cases.store import Cases
from gofer.agent.events import Notice
from gofer.agent.judge import Judge
from gofer.agent.llm.config import Config
from gofer.agent.mail import Mailboxes
from gofer.agent.mail.hits import Hit, matching
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.results import INDEX_SECONDS
from gofer.agent.memory.reminders import times
from gofer.agent.storage.home import Home
from gofer.agent.watches.holds import judged, lines_with
from gofer.agent.watches.mails import FoundMail, opened
from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import site_of

log = logging.getLogger(__name__)

_OPEN_FOR = timedelta(days=30)
_UNNAMED_FOR_S = 2 * 86400
"""A mail that names no reference is taken for a confirmation only this soon."""
_CLOCKS_DIFFER_S = 120
_MOST_CASES, _MOST_MAILS = 100, 20


class CaseMails:
    def __init__(self, home: Home, config: Config, mailboxes: Mailboxes, cases: Cases) -> None:
        self._home, self._config, self._mailboxes, self._cases = home, config, mailboxes, cases
        self._locks = WeakValueDictionary[str, asyncio.Lock]()
        self._searched: dict[int, tuple[object, ...]] = {}
        """By mailbox, how it and the cases stood at the last search."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    @asynccontextmanager
    async def paused_for(self, thread: str) -> AsyncIterator[None]:
        """Meanwhile nothing here writes to `thread`, which would bring it back if it is being deleted."""
        async with self._lock_of(thread):
            yield

    def _lock_of(self, thread: str) -> asyncio.Lock:
        return self._locks.setdefault(thread, asyncio.Lock())

    async def _run(self) -> None:
        while True:
            await asyncio.sleep(self._config.settings.watch_floor_s)
            try:
                await self.collect()
            except Exception:
                log.exception("Looking for the mails of cases failed; it will be tried again")

    async def collect(self) -> None:
        if not (mailboxes := await self._mailboxes.all()):
            return
        recent = await self._cases.latest(_MOST_CASES, since=times.stored(datetime.now(UTC) - _OPEN_FOR))
        cases = [case for case in recent if case.state != "closed"]
        for mailbox in mailboxes if cases else ():
            with suppress(GoferError):  # It shows as the mailbox's problem.
                await mailbox.catch_up(INDEX_SECONDS)
                stands = (mailbox.index.writes, *((case.thread, case.seq, case.reference) for case in cases))
                if self._searched.get(mailbox.account.id) != stands:
                    settled = [await self._search(mailbox, case) for case in cases]
                    self._searched[mailbox.account.id] = stands if all(settled) else ()

    async def _search(self, mailbox: Mailbox, case: Case) -> bool:
        """False if a mail is still undecided."""
        filed_at, site = datetime.fromisoformat(case.at), site_of(f"http://{case.site}")
        words = [f'"{case.reference.lstrip("#")}"'] if case.reference else []
        senders = case.recipients[:_MOST_MAILS] or [site or ""]
        words += [f"from:{sender}" for sender in senders if sender and ":" not in sender]
        if not words:
            return True
        query = f"{' OR '.join(words)} after:{filed_at - timedelta(days=1):%Y-%m-%d}"
        weighed = await self._cases.mails_weighed(case)
        hits = {hit.ref: hit for hit in await matching(self._home, mailbox, query) if hit.ref not in weighed}
        later = [hit for hit in reversed(hits.values()) if hit.at >= filed_at.timestamp() - _CLOCKS_DIFFER_S]
        return all([await self._weigh(hit, case) for hit in later[: max(_MOST_MAILS - len(case.mails), 0)]])

    async def _weigh(self, hit: Hit, case: Case) -> bool:
        if not (mail := await opened(self._home, hit)):
            return True
        async with self._lock_of(case.thread):
            if not await self._home.threads.get(case.thread):
                return True
            if (belongs := await self._belongs(mail, case)) is None:
                return False
            if belongs:
                text = (
                    f"A mail about {case.reference or f'“{one_line(case.title, 80)}”'} came from "
                    f"{one_line(mail.sender, 100)}: “{one_line(mail.subject, 150)}”. It is kept with the receipt."
                )
                await self._home.record.append(case.thread, Notice(kind="case", id=f"{case.seq}-{mail.ref}", text=text))
            await self._cases.note_mail(case, mail, belongs)
        return True

    async def _belongs(self, mail: FoundMail, case: Case) -> bool | None:
        """None if there is no verdict."""
        address = parseaddr(mail.sender)[1].lower()
        if case.recipients:
            return address in case.recipients and bool(lines_with(case.fields.get("Subject", ""), [mail.subject]))
        sender = site_of(f"http://{address.rpartition('@')[2]}")
        from_site = sender is not None and sender == site_of(f"http://{case.site}")
        # Any mail may have a short number in it.
        is_telling = case.reference and (from_site or not re.fullmatch(r"#?\d{1,5}", case.reference))
        if is_telling and lines_with(case.reference or "", mail.shown.lines[1:]):
            return True
        judge = Judge(self._home, self._config, case.thread)
        soon = mail.at < datetime.fromisoformat(case.at).timestamp() + _UNNAMED_FOR_S
        if not (from_site and soon and judge.is_set) or case.mails:
            return False
        values = "; ".join(f"{label}: {value}" for label, value in case.fields.items())
        condition = f"This mail confirms what was sent: {one_line(case.title, 80)} {case.reference or ''} ({values})"
        verdict = await judged(judge, condition, mail.shown)
        return verdict.met if verdict else None
