"""Whether a commit was sent before, in any thread."""

import json
import re
from datetime import datetime
from urllib.parse import urlsplit

from gofer.agent.events import Approval
from gofer.agent.storage.deleted import deleted_sendings
from gofer.agent.storage.home import Home
from gofer.agent.threads.parts import Sent
from gofer.agent.threads.state import State
from gofer.browser_tools.commits.words import amounts
from gofer.browser_tools.host import Commit
from gofer.text import digest
from gofer.urls import is_mail_server


def fingerprint(commit: Commit) -> str:
    """The same for the same form sent to the same page. Without values, the page and the button are compared."""
    values = {label: _plain(value) for label, value in commit.form.items() if value.strip()}
    if not values and not commit.files:
        return digest(commit.url, commit.action)
    url = urlsplit(commit.url)
    return digest(url.netloc, url.path, json.dumps([values, sorted(commit.files)], sort_keys=True))


async def earlier_sending(home: Home, commit: Commit) -> Sent | None:
    """One that may have taken effect goes before one that the site refused."""
    if commit.admits:
        return None
    found = [Sent(*each) for each in await home.record.sendings(fingerprint(commit))]
    found += [Sent(each) for each in await deleted_sendings(home.database, fingerprint(commit))]
    repeated = [each for each in found if is_repeat(commit, each)]
    return next((each for each in repeated if each.confirmed or each.unknown), repeated[0] if repeated else None)


def is_repeat(commit: Commit, earlier: Sent) -> bool:
    """`earlier` has the same fingerprint."""
    receipt, card = earlier.receipt, earlier.approval
    unanswered = earlier.unknown and (not receipt or (receipt.status or 500) >= 500)
    if earlier.more or (commit.level == "change" and not unanswered):
        return False
    if not card or not card.level:
        return True
    # The way to a form may have led past other fields, such as a filter.
    shared = commit.fields.keys() & card.fields.keys()
    if card.about != commit.about or any(_plain(commit.fields[each]) != _plain(card.fields[each]) for each in shared):
        return False
    # Where the earlier outcome is unknown, another way to send the same form counts too.
    return _looks_the_same(commit, card) or (earlier.unknown and not earlier.is_change)


def _looks_the_same(commit: Commit, card: Approval) -> bool:
    return (
        card.control == commit.control
        and _uncounted(card.title) == _uncounted(commit.title)
        and _goods(commit.details) == _goods(card.details)
        and (bool(commit.form) or _plain(card.sentence) == _plain(commit.sentence))
    )


def _goods(details: list[str]) -> list[tuple[str, set[str]]]:
    """Dates and clocks beside them change from one order to the next."""
    return [(re.sub(r"[\W\d]", "", line), amounts(line)) for line in details]


def _uncounted(title: str) -> str:
    """Without the number of unread things that many sites put there."""
    return _plain(re.sub(r"\(\d+\+?\)", "", title))


def _plain(value: str) -> str:
    return " ".join(value.split()).casefold()


def warning_of_hand(state: State, commit: Commit) -> str | None:
    """What the user sent by hand has no card to compare, only its request and the page that they were given."""
    requests = {" ".join(each.split()[:2]).partition("?")[0] for each in commit.request.split(", ")}
    since = max((each.sending.seq for each in state.sent if not each.is_change), default=0)
    same = (
        each.page == commit.page and f"{each.write.method} {each.write.path}" in requests
        for each in state.by_hand
        if each.seq > since
    )
    if commit.level != "change" and any(same):
        return "This may have been sent already, while you had the page. Check on the site first."
    return None


async def warning(home: Home, earlier: Sent) -> str:
    at = datetime.fromisoformat(earlier.sending.at).astimezone(await home.zone())
    when = f"{at:%A} {at.day} {at:%B %Y at %H:%M}"
    if is_mail_server(earlier.sending.url):
        fate = "It may have gone through." if earlier.unknown else "The mail server took it."
        refused = not (earlier.unknown or earlier.confirmed)
        return (
            f"The same was tried on {when}, and did not go." if refused else f"This was already sent on {when}. {fate}"
        )
    if earlier.unknown:
        return f"This was already sent on {when}. Its outcome is unknown: check on the site first."
    if earlier.confirmed:
        return f"This was already sent on {when}. The site confirmed it."
    return f"The same was tried on {when}. The site did not confirm it, but refused it."
