"""One check of a watched mailbox. Each matching mail that has arrived since is judged once."""

import json
import re
import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import BaseModel

from gofer.agent.judge import Judge
from gofer.agent.mail import Mailboxes
from gofer.agent.mail.hits import Hit, matching
from gofer.agent.mail.results import INDEX_SECONDS
from gofer.agent.storage.home import Home
from gofer.agent.watches.holds import Shown, judged
from gofer.agent.watches.result import NO_VERDICT, Checked
from gofer.agent.watches.store import Watch
from gofer.errors import GoferError
from gofer.text import one_line

_JUDGED_AT_ONCE = 5
_TEXT_CHARS = 4000


class FoundMail(BaseModel):
    ref: str
    at: int
    """Its date, in seconds since 1970."""
    sender: str
    subject: str
    text: str = ""
    files: list[str] = []

    @property
    def shown(self) -> Shown:
        files = [f"Attached: {', '.join(self.files)}"] * bool(self.files)
        lines = [f"From: {self.sender}", f"Subject: {self.subject}", *files, *re.split(r"(?<=[.!?]) ", self.text)]
        return Shown("a mail that has just arrived", lines, range(len(lines)))


class Seen(BaseModel):
    next_uids: dict[int, int] = {}
    """Of each folder when the watch was set. A sender's own date cannot say when a mail arrived."""
    searched: dict[int, int] = {}
    """The same at the last search that left nothing to judge. While they stay so, no mail has come."""
    done: list[str] = []
    """The mails that were there then, or have been judged. A mail keeps this id when it is moved."""


async def opened(home: Home, hit: Hit) -> FoundMail | None:
    """None if it has gone meanwhile."""
    await hit.mailbox.index.add_texts([hit.id])
    rows = await home.database.rows(
        "SELECT sender, subject, outline, text FROM mails m LEFT JOIN mail_bodies ON mail = m.id WHERE m.id = ?",
        [hit.id],
    )
    for sender, subject, outline, text in rows:
        text, files = (text or "")[:_TEXT_CHARS], json.loads(outline)["files"]
        return FoundMail(ref=hit.ref, at=hit.at, sender=sender, subject=subject, text=text, files=files)
    return None


@dataclass(frozen=True)
class MailCheck:
    mailboxes: Mailboxes
    judge: Judge
    watch: Watch

    async def run(self, stored: str, is_last: bool = False) -> Checked:
        seen = Seen.model_validate_json(stored or "{}")
        hits, next_uids, problem, is_indexed = await self._search(seen.searched)
        set_at = datetime.fromisoformat(self.watch.set_at).timestamp()
        if not stored:
            if not next_uids:
                return Checked(problem=problem)
            # A reply may have come between the user's message and now.
            early = {hit.ref for hit in hits if set_at < hit.at <= time.time()}
            seen = Seen(next_uids=next_uids, done=[hit.ref for hit in hits if hit.ref not in early])
        done = set(seen.done)
        new = {hit.ref: hit for hit in reversed(hits) if hit.ref not in done and _has_arrived(hit, seen, set_at)}
        checked = await self._judge(list(new.values())[: None if is_last else _JUDGED_AT_ONCE], seen)
        seen.searched = next_uids if is_indexed and not problem and set(new) <= set(seen.done) else {}
        now = seen.model_dump_json()
        return replace(checked, problem=checked.problem or problem, seen=None if now == stored else now)

    async def _search(self, searched: dict[int, int]) -> tuple[list[Hit], dict[int, int], str | None, bool]:
        """One mailbox that fails does not hide the others' mail."""
        hits, next_uids, problem, is_indexed = list[Hit](), dict[int, int](), None, True
        for mailbox in await self.mailboxes.named(None):
            try:
                await mailbox.catch_up(INDEX_SECONDS)
                folders = await mailbox.index.folders()
                is_indexed = is_indexed and not mailbox.filling and all(folder.complete for folder in folders)
                if any(searched.get(folder.id) != folder.next_uid for folder in folders):
                    hits += await matching(self.mailboxes.home, mailbox, self.watch.mail or "")
                next_uids |= {folder.id: folder.next_uid for folder in folders}
            except GoferError as error:
                problem = f"{mailbox.account.name} cannot be searched: {error}"
        return hits, next_uids, problem, is_indexed

    async def _judge(self, hits: Collection[Hit], seen: Seen) -> Checked:
        problem = None
        for hit in hits:
            if not (mail := await opened(self.mailboxes.home, hit)):
                continue
            told = f"A mail from {one_line(mail.sender, 100)}: “{one_line(mail.subject, 150)}”"
            if self.watch.literal:
                return Checked(met=told, source=f"mail {mail.ref}")
            if not (verdict := await judged(self.judge, self.watch.until, mail.shown)):
                problem = NO_VERDICT
            elif verdict.met:
                said = one_line(" ".join(line for line in verdict.lines if line not in mail.shown.lines[:2]), 300)
                return Checked(met=f"{told}\nIt says: “{said}”" if said else told, source=f"mail {mail.ref}")
            else:
                seen.done.append(hit.ref)
        return Checked(problem=problem)


def _has_arrived(hit: Hit, seen: Seen, set_at: float) -> bool:
    """In a folder or mailbox that was not there at first, only the date can tell."""
    return hit.uid >= seen.next_uids.get(hit.folder, 1 << 32) or set_at < hit.at <= time.time()
