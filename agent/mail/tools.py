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
from gofer.agent.mail.mailboxes import Mailboxes, plain_ref
from gofer.agent.mail.query import parse_query
from gofer.agent.mail.results import Results
from gofer.agent.mail.waiting import wait_tool
from gofer.agent.tool import Context, Read, Result, Tool
from gofer.text import clip

_SEARCH = (
    "Search a listed mailbox, not inside PDFs; better than webmail. All words must match, so give few. "
    "Also: OR, -word, from:, subject:, has:attachment, after:2025-03-01, before:"
)
_READ = "Read a mail by [ID], with its attachments, which are held. hold: the mail too."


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
        mailbox, data, folder = await mailboxes.download(ref := plain_ref(arguments.id))
        place = f"{mailbox.account.name}/{folder}"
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
        Tool(
            "mail_search", _SEARCH, MailSearch, mail_search, read_only=True, usable=lambda _: mailboxes.accounts.any()
        ),
        Tool("mail_read", _READ, MailRead, mail_read, usable=lambda _: mailboxes.accounts.any()),
        wait_tool(mailboxes, lambda context, ref: mail_read(context, MailRead(id=ref))),
    ]
