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
        "SELECT m.id, ref, at, folder, uid FROM mails m JOIN mail_folders f ON f.id = folder "
        "WHERE m.id IN (SELECT value FROM json_each(?)) AND (upper(f.name) = 'INBOX' OR NOT instr(lower(sender), ?)) "
        "ORDER BY at DESC LIMIT ?",
        [json.dumps(list(search.matches())), _own_address(mailbox), _MOST_MAILS],
    )
    return [Hit(mailbox, *row) for row in rows]


def _own_address(mailbox: Mailbox) -> str:
    user = mailbox.account.address.user.lower()
    return user if "@" in user else f"{user}@"
