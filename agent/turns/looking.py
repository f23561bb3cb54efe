"""What Gofer does before it asks the model: it opens the site that the user names, or sees what became of its page.

Stop, take-over, idle closing and a restart all go on through here.
"""

from typing import Literal

from gofer.agent.events import Looked, ToolCall
from gofer.agent.llm.types import Call
from gofer.agent.plain_commands.step_reader import goes_elsewhere
from gofer.agent.threads.state import State
from gofer.agent.threads.summary import step_line
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context, Result
from gofer.agent.turns.calls import recorded, run_call
from gofer.agent.turns.services import TurnServices
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from gofer.urls import front_address, site_of

Why = Literal["named", "lost", "by_hand", "again"]


async def look_first(thread: Thread, services: TurnServices, context: Context, first: bool) -> None:
    """`first` is set for the first round since the turn began or was resumed. If this fails, the model tries."""
    state, pages = thread.state, services.pages
    if not state.messages or state.messages[-1].mode == "stop":
        return
    is_open, typed = pages.is_open(thread.id), context.own_steps
    lost = bool(state.entered) and not pages.has_its_values(thread.id)
    named = _other_site(thread, is_open) if first and not typed else None
    try:
        if named and (lost or not state.entered):
            await _record(thread, "named", await pages.open(context, named))
        elif lost and not (typed and goes_elsewhere(state)):
            await _put_back(thread, services, context)
        elif first and not typed and (is_open or _was_cut_short(state)):
            why: Why = "by_hand" if pages.was_worked_by_hand(thread.id) else "again"
            await _record(thread, why, await pages.page_now(context))
    except GoferError as error:
        if error.cause == "storage":
            raise


def _other_site(thread: Thread, is_open: bool) -> str | None:
    """A scheduled task names none, since a model wrote it. A password may look like an address."""
    state = thread.state
    if any(each.call.turn == state.turn for each in state.exchanges):
        return None
    said = "\n".join(each.text for each in state.said_this_turn if each.via != "schedule")
    address = front_address(thread.home.vault.mask_all(said, thread.id))
    if not address or address in (file.name.lower() for file in state.files):
        return None
    under_way = is_open or state.entered or _was_cut_short(state)
    same = site_of(address if "://" in address else f"http://{address}") == site_of(state.url or "")
    return None if same and under_way else address


def _was_cut_short(state: State) -> bool:
    """Whether the last work in the browser was left unfinished."""
    last = next((each for each in reversed(state.exchanges) if each.call.kind in ("steps", "page")), None)
    return bool(state.url and last and last.call.seq > state.answered_at)


async def _put_back(thread: Thread, services: TurnServices, context: Context) -> None:
    lost, page = list(thread.state.entered.values()), await services.pages.page_now(context)
    await _record(thread, "lost", Result("\n".join(map(step_line, lost)), page.read))
    shown = page.read.text if page.read else ""
    if steps := [step.model_dump(exclude_defaults=True) for step in lost if not _is_attached(step, shown)]:
        await run_call(thread, services.tools, context, Call("act", {"steps": steps}), by="gofer")


def _is_attached(step: Step, page: str) -> bool:
    """A site that keeps drafts would get the file twice."""
    return step.do == "upload" and bool(step.value) and (step.value or "") in page


async def _record(thread: Thread, why: Why, result: Result) -> None:
    event, blobs = recorded(thread, ToolCall(name="look", arguments={}), result, 0, (), outside=False)
    known = thread.state.page
    if event.read and not (why == "again" and known and known.digest == event.read.digest):
        await thread.emit(Looked(why=why, url=event.read.url or "", text=event.text, read=event.read), blobs=blobs)
