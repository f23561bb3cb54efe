"""Threads over HTTP: the list, the record, the working state, and frames for when no socket can be had."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from gofer.agent.events import Event, Outcome, Result, Verdict
from gofer.agent.storage.threads import Unseen
from gofer.agent.threads.log import prompt_of
from gofer.agent.threads.parts import Fact
from gofer.agent.threads.stats import Stats, stats_of
from gofer.agent.turns.passing import PassingFrame
from gofer.server.frames import read_frame
from gofer.server.routes.dependencies import (
    EngineDep,
    HomeDep,
    InboxDep,
    Seq,
    ThreadId,
)

router = APIRouter(prefix="/api")


class Listed(BaseModel):
    id: str
    title: str
    updated_at: str
    open: bool
    waiting: bool
    """For the user: an approval or a question."""
    reminder: str | None
    """The text of one that has fired and that no phone has shown."""
    news: bool = False
    """That text is no reminder's, but a watch's or a failed task's."""
    usd: float
    sealed: bool
    outcome: Outcome | None = None
    """Of the last turn that has ended, as are `result` and `verdict`."""
    result: Result | None = None
    verdict: Verdict | None = None


class WorkingState(BaseModel):
    goal: str | None
    facts: list[Fact]
    decisions: list[str]
    next: str | None
    files: list[str]


@router.get("/threads")
async def threads(engine: EngineDep, home: HomeDep) -> list[Listed]:
    """The list of threads."""
    waiting = {thread for thread, state in engine.open_turns().items() if state.approval or state.question}
    unseen = {each.thread: each for each in await home.threads.unseen_reminders()}
    endings = await home.threads.endings()
    return [
        Listed(
            **vars(info),
            **endings.get(info.id, {}),
            waiting=info.id in waiting,
            reminder=due.text if due else None,
            news=bool(due and not due.is_reminder),
        )
        for info in await home.threads.all()
        for due in [unseen.get(info.id)]
    ]


@router.get("/unseen-reminders")
async def unseen_reminders(home: HomeDep) -> list[Unseen]:
    """The reminders, news of watches and failed scheduled tasks that no phone has shown; the oldest first."""
    return await home.threads.unseen_reminders()


@router.get("/threads/{thread}/events")
async def events(
    thread: ThreadId, home: HomeDep, before: Seq = 0, limit: Annotated[int, Query(gt=0, le=1000)] = 200
) -> list[Event]:
    """The last `limit` events, or the last below `before`, in order."""
    return await home.record.events(thread, before=before or None, last=limit)


@router.post("/threads/{thread}/frames")
async def send_frame(thread: ThreadId, inbox: InboxDep, request: Request) -> PassingFrame:
    """Takes any frame that the socket takes."""
    return await inbox.take(thread, read_frame(await request.body())) or {}


@router.get("/threads/{thread}/state")
async def working_state(thread: ThreadId, engine: EngineDep, home: HomeDep) -> WorkingState:
    """The goal, facts, decisions, next action and held files."""
    state, mask = await engine.state(thread), home.vault.mask_all
    goal = state.goal or (state.request and state.request.said.text)
    return WorkingState(
        goal=mask(goal) if goal else None,
        facts=[Fact(mask(fact.text), fact.source) for fact in state.facts],
        decisions=[mask(decision) for decision in state.decisions],
        next=state.next and mask(state.next),
        files=[file.name for file in state.files],
    )


@router.get("/threads/{thread}/prompts/{seq}", response_class=PlainTextResponse)
async def prompt(thread: ThreadId, seq: int, home: HomeDep) -> str:
    """The exact prompt of the `model_call` event with that seq."""
    return home.vault.mask(await prompt_of(home.record, thread, seq))


@router.get("/threads/{thread}/stats")
async def stats(thread: ThreadId, home: HomeDep) -> Stats:
    """The counts that `gofer stats` prints."""
    return await stats_of(home.record.replay(thread))
