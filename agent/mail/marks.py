"""Where each inbox stood as a turn began. A server's clock has whole seconds only, and may differ from Gofer's."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from gofer.agent.events import Event, TurnEnded, TurnStarted
from gofer.agent.mail.connection import Folder
from gofer.agent.mail.mailbox import Mailbox
from gofer.errors import GoferError


@dataclass(frozen=True)
class InboxMark:
    inbox: Folder
    at: float


class InboxMarks:
    def __init__(self, mailboxes: Callable[[], Awaitable[list[Mailbox]]]) -> None:
        self._mailboxes = mailboxes
        self._marks: dict[str, dict[int, InboxMark]] = {}
        self._marking: set[asyncio.Task[None]] = set()

    def of(self, thread: str, mailbox: Mailbox) -> InboxMark | None:
        return self._marks.get(thread, {}).get(mailbox.account.id)

    def follow(self, thread: str, event: Event) -> None:
        if isinstance(event, TurnEnded):
            self._marks.pop(thread, None)
        elif isinstance(event, TurnStarted):
            self._marks[thread] = {}
            self._marking.add(task := asyncio.create_task(self._mark_all(self._marks[thread])))
            task.add_done_callback(self._marking.discard)

    async def close(self) -> None:
        for task in self._marking:
            task.cancel()
        await asyncio.gather(*self._marking, return_exceptions=True)

    async def _mark_all(self, marks: dict[int, InboxMark]) -> None:
        async def mark(mailbox: Mailbox) -> None:
            try:
                if not mailbox.problem and (inbox := await inbox_of(mailbox)):
                    marks[mailbox.account.id] = InboxMark(inbox, time.time())
            except GoferError as error:  # So a refused password is not tried again in every turn.
                mailbox.problem = str(error)

        with suppress(GoferError):
            await asyncio.gather(*map(mark, await self._mailboxes()))


async def inbox_of(mailbox: Mailbox, known: Folder | None = None) -> Folder | None:
    names = [known.name] if known else await mailbox.connection.folders()
    return await mailbox.connection.status(names[0]) if names else None
