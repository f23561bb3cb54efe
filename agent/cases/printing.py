"""A case as a page to print. Every word in it came from a site, a mail or the user, so all is escaped."""

import base64
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape
from zoneinfo import ZoneInfo

from gofer.agent.cases.case import Case, FollowUp
from gofer.agent.threads.deeds import done, to_do
from gofer.agent.tool import picture_type
from gofer.agent.watches.mails import FoundMail

_STATES = {
    "filed": "Filed",
    "unconfirmed": "Sent, not confirmed",
    "following": "Being followed up",
    "overdue": "Overdue",
    "closed": "Closed",
}
_FOLLOW_UPS = {"watching": "Being watched", "paused": "Paused", "met": "Seen to happen", "ended": "Not seen in time"}
_STYLE = """
body { font: 11pt/1.4 sans-serif; overflow-wrap: anywhere } h1 { font-size: 17pt }
h2 { font-size: 12pt; margin-top: 18pt; break-after: avoid } table { border-collapse: collapse; width: 100% }
th, td { text-align: start; vertical-align: top; padding: 3pt 8pt 3pt 0; border-top: 1px solid #ccc }
th { width: 30% } td, p { white-space: pre-wrap } img { max-width: 100%; max-height: 200mm; border: 1px solid #ccc }
"""


def printable(case: Case, picture: bytes | None, zone: ZoneInfo) -> str:
    title = to_do(case.title) if case.title == case.action else case.title
    facts = [
        ("Reference", case.reference),
        ("State", _STATES[case.state]),
        ("Sent", _when(datetime.fromisoformat(case.at), zone)),
        ("To", ", ".join(case.recipients) or case.site),
        ("How", done(case.action)),
    ]
    sent = [*((label, value or "(empty)") for label, value in case.fields.items()), *(("File", f) for f in case.files)]
    source = picture and f"data:{picture_type(picture)};base64,{base64.b64encode(picture).decode()}"
    parts = [
        f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>',
        f'<h1 dir="auto">{escape(title)}</h1>{_table(facts)}',
        f"<h2>What was sent</h2>{_table(sent)}" if sent else "",
        f'<h2>Evidence</h2><p dir="auto">{escape(case.evidence)}</p>',
        *(f"<h2>Follow-up</h2>{_follow_up(each, zone)}" for each in case.follow_ups),
        *(f"<h2>Mail</h2>{_mail(each, zone)}" for each in case.mails),
        f'<h2>The page after sending</h2><img alt="" src="{source}">' if source else "",
    ]
    return "".join(parts)


def _follow_up(follow_up: FollowUp, zone: ZoneInfo) -> str:
    moment = _when(datetime.fromisoformat(follow_up.at or follow_up.ends), zone)
    state = f"{_FOLLOW_UPS[follow_up.state]}, {moment if follow_up.at else f'up to {moment}'}"
    return _table([("Waiting for", follow_up.until), ("State", state), ("Evidence", follow_up.news)])


def _mail(mail: FoundMail, zone: ZoneInfo) -> str:
    date = _when(datetime.fromtimestamp(mail.at, UTC), zone)
    head = [("From", mail.sender), ("Date", date), ("Subject", mail.subject), ("Attached", ", ".join(mail.files))]
    return f'{_table(head)}<p dir="auto">{escape(mail.text)}</p>'


def _table(rows: Iterable[tuple[str, str | None]]) -> str:
    cells = (f'<tr><th dir="auto">{escape(name)}<td dir="auto">{escape(value)}' for name, value in rows if value)
    return f"<table>{''.join(cells)}</table>"


def _when(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M} ({zone.key})"
