"""One case, worked out from its events, its watches and its mails. Pure."""

import re
from collections.abc import Sequence
from email.utils import getaddresses
from typing import Any, Literal

from pydantic import BaseModel

from gofer.agent.events import Approval, Receipt, Sending
from gofer.agent.secrets.mask import Mask
from gofer.agent.threads.deeds import to_do
from gofer.agent.threads.plain import plain
from gofer.agent.watches.mails import FoundMail
from gofer.agent.watches.store import Watch
from gofer.text import in_strings
from gofer.urls import host_of, is_mail_server

CaseState = Literal["filed", "unconfirmed", "following", "overdue", "closed"]

_TOKEN = re.compile(r"(?<![A-Za-z\d$€£¥.,:/@-])(#?)([A-Za-z\d]+(?:[-/_][A-Za-z\d]+)*)(?![A-Za-z\d@%]|[.,:]\d)")
_DATE_OR_MEASURE = re.compile(
    r"(?:19|20)\d\d(?:[-/]\d\d?[-/]\d\d?(?:T\d\d)?)?|\d\d?[-/]\w{1,3}[-/]\d{2,4}|\d{1,4}-?[a-z]{1,7}|\d\d?-\d\d?"
)
_NAMES_ONE = re.compile(r"(?:\b(?:ref\w*|n[or°º]|num\w*|id|code)\W{0,3}(?:is\W*)?|[:：#]\s*)$", re.IGNORECASE)
_AMOUNT_FOLLOWS = re.compile(r"\s?(?:[$€£¥円]|[A-Z]{3}\b|kr\b)")
_EVIDENCE = {
    "created": "The site answered that it was created.",
    "shown": "The site then showed: {}",
    "read_back": "Read back from the site: {}",
    "gone": "The site no longer listed it.",
}


class FollowUp(BaseModel):
    until: str
    ends: str
    state: Literal["watching", "paused", "met", "ended"]
    news: str = ""
    at: str = ""
    """When the news came."""


class Mark(BaseModel):
    closed: bool
    at: str


class Case(BaseModel):
    thread: str
    seq: int
    """Of its `sending` event."""
    at: str
    state: CaseState
    title: str
    site: str
    recipients: list[str]
    """If it is a mail."""
    action: str
    reference: str | None
    confirmed: bool
    evidence: str
    """What confirms it, or why nothing does."""
    fields: dict[str, str]
    files: list[str]
    page: str | None
    """Where the site answered, if that can be loaded again."""
    picture: str | None
    follow_ups: list[FollowUp]
    mails: list[FoundMail]


def case_of(
    thread: str,
    sending: Sending,
    approval: Approval | None,
    receipt: Receipt | None,
    watches: Sequence[Watch],
    mails: Sequence[FoundMail],
    mark: Mark | None,
) -> Case:
    confirmed, fields = bool(receipt and receipt.confirmed), approval.fields if approval else {}
    site, follow_ups = host_of(sending.url) or sending.url.rpartition("//")[2], [_follow_up(watch) for watch in watches]
    is_mail = is_mail_server(sending.url)
    # A mail server's queue number is nothing that a reply would name.
    said = receipt.text if receipt and confirmed and not is_mail else ""
    addresses = getaddresses([fields[name] for name in ("To", "Cc") if name in fields]) if is_mail else []
    return Case(
        thread=thread,
        seq=sending.seq,
        at=sending.at,
        state=_state(confirmed, follow_ups, mark),
        title=(approval and (approval.title or approval.about)) or to_do(sending.action) or site,
        site=site,
        recipients=[address.lower() for _, address in addresses if address],
        action=sending.action,
        reference=reference_in(said, list(fields.values())),
        confirmed=confirmed,
        evidence=_evidence(receipt, "mail server" if is_mail else "site"),
        fields=fields,
        files=approval.files if approval else [],
        page=receipt.url if receipt and receipt.url.startswith("http") and not receipt.spent else None,
        picture=receipt.picture if receipt else None,
        follow_ups=follow_ups,
        mails=list(mails),
    )


def masked(case: Case, mask: Mask) -> Case:
    def hidden(part: BaseModel, *names: str) -> dict[str, Any]:
        return {name: in_strings(getattr(part, name), mask) for name in names}

    mails = [each.model_copy(update=hidden(each, "subject", "text")) for each in case.mails]
    follow_ups = [each.model_copy(update=hidden(each, "until", "news")) for each in case.follow_ups]
    told = hidden(case, "title", "action", "evidence", "fields", "reference")
    return case.model_copy(update=told | {"mails": mails, "follow_ups": follow_ups})


def reference_in(text: str, entered: Sequence[str]) -> str | None:
    """The likeliest code in the site's words. What the user entered, dates and amounts are none."""
    own = re.sub(r"\s", "", "\0".join(entered)).casefold()
    found: list[tuple[bool, bool, int, str]] = []
    for match in _TOKEN.finditer(text):
        code, named = match[2], bool(match[1] or _NAMES_ONE.search(text[: match.start()]))
        has_digit, mixed = any(map(str.isdigit, code)), not code.isdigit()
        looks_so = len(code) >= (4 if mixed else 5) if has_digit else False
        if not (looks_so or (named and (has_digit or (len(code) >= 5 and code.isupper())))):
            continue
        is_other = _DATE_OR_MEASURE.fullmatch(code) or (not mixed and _AMOUNT_FOLLOWS.match(text, match.end()))
        if match[1] or not (is_other or (len(code) >= 4 and code.casefold() in own)):
            found.append((not named, not mixed, match.start(), match[0]))
    return min(found)[-1] if found else None


def _follow_up(watch: Watch) -> FollowUp:
    if not (news := watch.news):
        return FollowUp(until=watch.until, ends=watch.ends, state="paused" if watch.state == "paused" else "watching")
    said = news.text.partition("\n")[2] if news.met else news.text
    return FollowUp(until=watch.until, ends=watch.ends, state="met" if news.met else "ended", news=said, at=news.at)


def _state(confirmed: bool, follow_ups: Sequence[FollowUp], mark: Mark | None) -> CaseState:
    """The latest of the user's word and a watch's news counts."""
    if any(not each.at for each in follow_ups):
        return "following"
    last = max(follow_ups, key=lambda each: each.at, default=None)
    if last and not (mark and mark.at >= last.at):
        return "closed" if last.state == "met" else "overdue"
    return "closed" if mark and mark.closed else "filed" if confirmed else "unconfirmed"


def _evidence(receipt: Receipt | None, who: str) -> str:
    if not receipt:
        return f"The {who}'s answer was not seen, so it may have gone through."
    if receipt.confirmed:
        return _EVIDENCE.get(receipt.evidence or "", f"The {who} said: {{}}").format(receipt.text)
    return f"Not confirmed: {plain(receipt.why).rstrip('.')}." + f" The {who} said: {receipt.text}" * bool(receipt.text)
