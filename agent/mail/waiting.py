"""`mail_wait`."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict

from gofer.agent.mail.arrivals import Arrival, Arrivals
from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.query import parse_query
from gofer.agent.storage.record import Record
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Result, Tool
from gofer.errors import GoferError

SECONDS, MOST_SECONDS = 60, 600
_POLL_SECONDS = 1.0
_GRACE_SECONDS = 45
_OUTSIDE_SECONDS = 300
_WAIT = "Wait for a new mail, such as a code."


class MailWait(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    query: str
    seconds: float = SECONDS


def wait_tool(mailboxes: Mailboxes, read: Callable[[Context, str], Awaitable[Result]]) -> Tool[Any]:
    async def mail_wait(context: Context, arguments: MailWait) -> Result:
        parse_query(arguments.query, datetime.now(context.zone).date())
        state, seconds = context.user.state, min(max(arguments.seconds, 0), MOST_SECONDS)
        since, given = await _beginning(mailboxes.home.record, context), _already_given(state)
        boxes = [Arrivals(mailboxes, box, arguments.query, since) for box in await mailboxes.named(None)]
        problems: dict[Arrivals, str | None] = {}
        deadline, unread = time.monotonic() + seconds, len(state.unread)

        def fresh() -> list[str]:
            new = sorted(each for box in boxes for each in box.found if each.is_new)
            return [ref for ref in dict.fromkeys(each.ref for each in new) if ref not in given]

        async def poll(box: Arrivals) -> None:
            """Each mailbox at its own pace, so that a silent server holds no other up."""
            while True:
                last, problems[box] = time.monotonic() >= deadline, problems.get(box, "it did not answer in time.")
                try:
                    await box.update(mailboxes.marks.of(context.thread, box.mailbox))
                    problems[box] = None
                except GoferError as error:
                    problems[box] = str(error)
                if last or fresh():
                    return
                await asyncio.sleep(_POLL_SECONDS)

        polls = {asyncio.create_task(poll(box)) for box in boxes}
        try:
            while (
                polls and not fresh() and len(state.unread) <= unread and time.monotonic() < deadline + _GRACE_SECONDS
            ):
                await context.user.step_boundary()
                done, polls = await asyncio.wait(polls, timeout=0.25, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
        finally:
            for task in polls:
                task.cancel()
            await asyncio.gather(*polls, return_exceptions=True)
        if refs := fresh():
            later = f"Later ones match too: {', '.join(f'[{ref}]' for ref in refs[1:][-5:])}." * (len(refs) > 1)
            return Result(later, (await read(context, refs[0])).read)
        if len(state.unread) > unread:
            return Result("No such mail yet. The wait ended because the user has written.", ok=False, cause="input")
        failed = [f"COULD NOT SEARCH {box.mailbox.account.name}: {why}" for box, why in problems.items() if why]
        nothing = [f"No new mail with {arguments.query.strip() or 'any words'} came within {seconds:g} s."]
        older = _older(max((each for box in boxes for each in box.found), default=None), given, context)
        return Result("\n".join(failed + nothing * (len(failed) < len(boxes)) + older), ok=False, cause="mail")

    return Tool("mail_wait", _WAIT, MailWait, mail_wait, usable=lambda _: mailboxes.accounts.any())


async def _beginning(record: Record, context: Context) -> float:
    """Of the turn. An MCP client has no turns, so its calls of the last minutes stand for one."""
    state, now = context.user.state, time.time()
    if state.open:
        moments = [each.at for each in await record.events(context.thread, types=["turn_started"], last=1)]
        return min((datetime.fromisoformat(at).timestamp() for at in moments), default=now)
    calls = (datetime.fromisoformat(each.call.at).timestamp() for each in state.exchanges)
    return min((at for at in calls if at > now - _OUTSIDE_SECONDS), default=now)


def _already_given(state: State) -> set[str]:
    """After "send it again", the first mail's code is of no use."""
    reads = (each.result.read for each in state.exchanges if each.result and each.call.name == "mail_wait")
    return {read.key.split(":")[1] for read in reads if read}


def _older(latest: Arrival | None, given: set[str], context: Context) -> list[str]:
    if not latest:
        return []
    came = f"The last that matches, [{latest.ref}], came {datetime.fromtimestamp(latest.at, context.zone):%F at %T}."
    return [came + " An earlier mail_wait gave it; mail_read shows it again." * (latest.ref in given)]
