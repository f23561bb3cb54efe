"""`mail_search` and `mail_read`, and the list of the tools that read mail."""

import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from gofer.agent.documents.reading import hold_contained_files, part_of
from gofer.agent.formats.email.message import read_mail, text_of
from gofer.agent.formats.email.printing import printable
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.query import parse_query
from gofer.agent.mail.results import INDEX_SECONDS, Results
from gofer.agent.mail.waiting import wait_tool
from gofer.agent.tool import Context, Read, Result, Tool
from gofer.errors import GoferError
from gofer.text import clip, storable

_SEARCH = (
    "Search all mail: sender, subject, text, attachment names; not inside PDFs. "
    'Every word must match, so give few. Also: "phrase", a OR b, -word, from:, subject:, filename:, has:attachment, '
    "after:2025-03-01, before:. Empty lists the newest."
)
_READ = (
    "Read a mail by its [ID]. Its attachments become held files, and their text is shown. "
    "hold: also hold the mail itself as a file."
)


class MailSearch(BaseModel):
    query: str
    account: str | None = None
    page: int = 1


class MailRead(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    part: int = 1
    hold: Literal["pdf", "eml"] | None = None


def mail_tools(mailboxes: Mailboxes, pdf_of: Callable[[str], Awaitable[bytes]]) -> list[Tool[Any]]:
    async def mail_search(context: Context, arguments: MailSearch) -> Result:
        query = parse_query(arguments.query, datetime.now(context.zone).date())
        page = min(max(arguments.page, 1), 1_000_000)
        results = Results(mailboxes.home, query, context.zone, page)
        text = await results.find(await mailboxes.named(arguments.account))
        asked = " ".join(filter(None, [*arguments.query.split(), arguments.account and f"in {arguments.account}"]))
        return Result(read=Read(f"mail search:{asked}:{page}", f"mail search: {asked[:100]}", text))

    async def mail_read(context: Context, arguments: MailRead) -> Result:
        ref = arguments.id.strip(" []\"'\n").lower()
        data, place = await _download(mailboxes, ref)
        mail = await in_subprocess(read_mail, data)
        subject, sender = mail.headers.get("Subject", "(no subject)"), mail.headers.get("From", "nobody")
        origin = f'mail "{clip(subject, 120)}" from {clip(sender, 100)}, {mail.headers.get("Date", "undated")[:40]}'
        lines = [mail.head, f"In: {place}", *(f"Note: {note}" for note in mail.notes)]
        lines += ["", part_of(text_of(mail.pages) or "(no text)", arguments.part)]
        if mail.files and arguments.part == 1:
            told, _ = await hold_contained_files(mailboxes.home.database, context, mail.files, origin)
            lines += ["", told]
        held = ""
        if arguments.hold:
            copy = data if arguments.hold == "eml" else await pdf_of(await in_subprocess(printable, data))
            name = " ".join(re.sub(r'[\\/:*?"<>|]', " ", subject).split())[:60].strip()
            file = await context.files.hold(f"{name or 'mail'}.{arguments.hold}", copy, origin)
            held = f'The mail itself is held as "{file.name}".'
        return Result(held, Read(f"mail:{ref}:{arguments.part}", f"mail [{ref}] {subject[:80]}", "\n".join(lines)))

    return [
        Tool("mail_search", _SEARCH, MailSearch, mail_search, read_only=True),
        Tool("mail_read", _READ, MailRead, mail_read),
        wait_tool(mailboxes, lambda context, ref: mail_read(context, MailRead(id=ref))),
    ]


async def _download(mailboxes: Mailboxes, ref: str) -> tuple[bytes, str]:
    owners = await mailboxes.home.database.rows(
        "SELECT mailbox FROM mails JOIN mail_folders f ON f.id = folder WHERE ref = ?",
        [storable(ref)],
    )
    for mailbox in await mailboxes.named(None):
        if owners and mailbox.account.id == owners[0]["mailbox"]:
            try:
                if not (found := await mailbox.download(ref)):
                    await mailbox.catch_up(INDEX_SECONDS)  # It may have been moved to another folder.
                    found = await mailbox.download(ref)
            except GoferError as error:
                raise GoferError(f"Could not read from {mailbox.account.name}: {error}", error.cause) from None
            if not found:
                raise GoferError(f"The mail [{ref}] is no longer in {mailbox.account.name}; search again.", "mail")
            return found[0], f"{mailbox.account.name}/{found[1]}"
    raise GoferError(f"No mail has the id {ref[:40]!r}; give the ID that starts a line of mail_search.")
