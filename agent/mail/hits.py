"""The mails that match a query, for whatever waits for one."""

import json
from dataclasses import dataclass
from datetime import datetime

from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.query import parse_query
from gofer.agent.mail.search import MailboxSearch
from gofer.agent.storage.home import Home

_MOST_MAILS = 2000


@dataclass(frozen=True)
class Hit:
    mailbox: Mailbox
    id: int
    ref: str
    at: int
    folder: int
    uid: int


async def matching(home: Home, mailbox: Mailbox, query: str) -> list[Hit]:
    """The newest first, without what the user sent. The index must have caught up."""
    database, zone = home.database, await home.zone()
    search = MailboxSearch(database, mailbox, parse_query(query, datetime.now(zone).date()), zone)
    await search.run()
    rows = await database.rows(
        "SELECT m.id, ref, at, folder, uid, upper(f.name) = 'INBOX', sender FROM mails m "
        "JOIN mail_folders f ON f.id = folder WHERE m.id IN (SELECT value FROM json_each(?)) ORDER BY at DESC LIMIT ?",
        [json.dumps(list(search.matches())), _MOST_MAILS],
    )
    return [Hit(mailbox, *hit) for *hit, in_inbox, sender in rows if in_inbox or not _is_own(mailbox, sender)]


def _is_own(mailbox: Mailbox, sender: str) -> bool:
    """Mail may go out from another address than the login, which may be only the part before the @."""
    account, address = mailbox.account, sender.rpartition("<")[2].strip("> ").lower()
    own = {account.address.user.lower(), *([account.smtp.sender.lower()] if account.smtp else [])}
    return address in own or address.partition("@")[0] in own
