"""What the user's approval of a payment card allows. It is read from the record, so a restart changes nothing."""

from datetime import UTC, datetime, timedelta

from gofer.agent.events import Approval, Decided, Event, Stepped
from gofer.agent.storage.record import Record
from gofer.agent.tool import Context
from gofer.browser_tools.commits import words
from gofer.browser_tools.host import Commit
from gofer.urls import site_of

# An MCP client's calls belong to no turn that would end it.
_LASTS = timedelta(minutes=30)
_LAST_EVENTS = 300


async def allowed_sites(record: Record, context: Context, card: str, page: str) -> frozenset[str]:
    """The sites that may be given the card while the tab is on `page`."""
    approvals = _approved(await _recent(record, context))
    uses = [each.card_use for each in approvals if each.card_use and site_of(page) == each.admits]
    return frozenset(site for use in uses if use.name == card for site in use.sites)


async def covers(record: Record, context: Context, commit: Commit) -> bool:
    """Whether this is the click that the last card named, with nothing entered or priced since that it did not show."""
    events = await _recent(record, context)
    last = next((each for each in reversed(events) if isinstance(each, Approval)), None)
    if not last or not (use := last.card_use) or last not in _approved(events):
        return False
    steps = [each.step for each in events if isinstance(each, Stepped) and each.seq > last.seq and each.ok]
    shown = all(
        step.do in ("wait", "scroll")
        or (step.do == "fill" and (f"card:{use.name}." in (step.value or "") or step.value in last.fields.values()))
        for step in steps
    )
    same_place = commit.page == last.page and site_of(commit.url) in use.sites
    same_prices = words.amounts(" | ".join(commit.details)) <= words.amounts(" | ".join(last.details))
    return bool(use.button) and commit.control == use.button and shown and same_place and same_prices


async def _recent(record: Record, context: Context) -> list[Event]:
    after, types = context.user.state.started_at, ["approval", "decided", "step", "turn_ended"]
    events = await record.events(context.thread, after=after, types=types, last=_LAST_EVENTS)
    ended = max((each.seq for each in events if each.type == "turn_ended"), default=0)
    return [each for each in events if each.seq > ended]


def _approved(events: list[Event]) -> list[Approval]:
    since = datetime.now(UTC) - _LASTS
    granted = {
        each.approval
        for each in events
        if isinstance(each, Decided) and each.approve and datetime.fromisoformat(each.at) > since
    }
    return [each for each in events if isinstance(each, Approval) and each.id in granted]
