"""The background job that owns a thread while a turn is open, whether or not a phone is connected."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, Literal, TypeVar

from gofer.agent.events import Decided, Event, Heard, Notice, Said, ToolResult, TurnEnded, TurnStarted
from gofer.agent.llm.types import Call
from gofer.agent.threads import closing, summary
from gofer.agent.threads.parts import Sent
from gofer.agent.threads.plain import FAULT
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.turns.consent import ThreadUser, voided
from gofer.agent.turns.loop import Turn
from gofer.agent.turns.mcp_call import run_outside_call
from gofer.agent.turns.passing import PassingFrames
from gofer.agent.turns.services import TurnServices
from gofer.errors import GoferError
from gofer.text import counted

log = logging.getLogger(__name__)

_STEP_GRACE_S = 20
# The loop records the last writes itself before it words these endings.
_ACCOUNTED_FOR = ("done", "stuck")

T = TypeVar("T")


class Job:
    def __init__(self, thread: Thread, services: TurnServices, slots: asyncio.Semaphore, frames: PassingFrames) -> None:
        self.thread = thread
        self._services, self._slots, self._frames = services, slots, frames
        self._task: asyncio.Task[None] | None = None
        self._stop = asyncio.Event()
        self._stopped_at = 0
        self._suspending = self._parked = False

    @property
    def busy(self) -> bool:
        return self._task is not None

    async def say(self, said: Said) -> None:
        """A command if no turn is open, else a hint. It is on disk when this returns."""
        async with self.thread.lock:
            state = self.thread.state
            left_open = state.open and not self._task
            corrected = [Decided(approval=state.approval.id, approve=False, by="correction")] if state.approval else []
            await self.thread.emit(said, *corrected, *([] if state.open or self._task else [TurnStarted()]))
            self._start(resumed=left_open)

    async def call(self, call: Call) -> None:
        """An MCP client's tool call. It has the thread to itself like a turn, but is never resumed."""
        async with self.thread.lock:
            state = self.thread.state
            if self._task or self._suspending:
                raise GoferError(f"Nothing was run: Gofer is busy in thread {self.thread.id}. Try again later.")
            cut = [summary.ending(state, "interrupted", "Gofer was shut down during this turn.")] if state.open else []
            if left := [*_call_closing_events(state, "restart"), *cut]:
                await self.thread.emit(*left)
            self._task = task = asyncio.create_task(self._run_call(call), name=f"call in {self.thread.id}")
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    async def close_unfinished_call(self) -> None:
        """Close an outside client's call that a killed process left without its result."""
        async with self.thread.lock:
            if not self._task and (left := _call_closing_events(self.thread.state, "restart")):
                await self.thread.emit(*left)

    async def stop(self) -> None:
        async with self.thread.lock:
            if self._task:
                self._stopped_at = self.thread.state.seq
                self._stop.set()

    def resume(self) -> None:
        self._start(resumed=True)

    async def suspend(self) -> None:
        """Leave the turn open for the next start, once the step in flight has ended."""
        self._suspending, state = True, self.thread.state
        if self._task:
            await self.thread.until(
                lambda: self._parked or not state.running or state.approval or state.question, _STEP_GRACE_S
            )
        await self.abandon()

    async def abandon(self) -> None:
        self._suspending = True
        if self._task:
            await _cancel(self._task)

    def _start(self, resumed: bool) -> None:
        if self.thread.state.open and not self._task and not self._suspending:
            self._task = asyncio.create_task(self._run_turns(resumed), name=f"turn of {self.thread.id}")

    async def _run_turns(self, resumed: bool) -> None:
        while self._task is asyncio.current_task():
            await self._close(await self._until_stopped(self._turn(resumed)))
            resumed = False

    async def _run_call(self, call: Call) -> None:
        thread, state, began = self.thread, self.thread.state, self.thread.state.seq
        try:
            user = self._user()
            await self._until_stopped(run_outside_call(thread, self._services.tools, self._services.pages, user, call))
        finally:
            async with thread.lock:
                events = _call_closing_events(state, "stop" if self._stop.is_set() else "restart")
                # What the user wrote meanwhile goes to the client. A scheduled task starts a turn.
                due = [said for said in state.unread if said.via == "schedule" and said.seq > began]
                events += [Heard(message=said.seq, mode="steers") for said in state.unread if said not in due]
                try:
                    if events or due:
                        await thread.emit(*events, *([TurnStarted()] if due else []))
                finally:
                    self._stop.clear()
                    self._task = None
                    thread.wake()
                self._start(resumed=False)

    async def _until_stopped(self, running: Coroutine[Any, Any, T]) -> T | None:
        work, stop = asyncio.create_task(running), asyncio.create_task(self._stop.wait())
        try:
            await asyncio.wait([work, stop], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stop.cancel()
            await _cancel(work)
        await self.thread.home.database.settled(self.thread.id)
        return None if work.cancelled() else work.result()

    async def _turn(self, resumed: bool) -> TurnEnded:
        thread, state = self.thread, self.thread.state
        try:
            if news := _opening_events(state, resumed):
                await thread.emit(*news)
            if resumed and (unknown := [sent for sent in state.sent_this_turn if not sent.receipt]):
                return summary.interrupted(state, unknown[-1])
            if self._slots.locked():
                await thread.emit(Notice(kind="waiting", text="Waiting for other turns to finish."))
            async with self._slots:
                self._services.config.reload()
                turn = Turn(self._services, thread, self._user(), self._stream)
                return await turn.run()
        except GoferError as error:
            return summary.ending(state, "failed", str(error), error.cause)
        except Exception:
            log.exception("The turn in thread %s failed", thread.id)
            return summary.ending(state, "failed", FAULT, "gofer")

    def _user(self) -> ThreadUser:
        return ThreadUser(self.thread, self._services.config.settings.ask, self._step_boundary)

    def _stream(self, text: str) -> None:
        self._frames.send(self.thread.id, {"type": "delta", "text": text})

    async def _step_boundary(self) -> None:
        if self._suspending:
            self._parked = True
            self.thread.wake()
            await asyncio.Event().wait()

    async def _close(self, ending: TurnEnded | None) -> None:
        """Retries until the ending is stored, so a full disk only delays it."""
        pause = 0.5
        while True:
            try:
                if not ending or ending.outcome not in _ACCOUNTED_FOR:
                    await self._services.pages.record_writes(self.thread.id)
                async with self.thread.lock:
                    await self.thread.emit(*self._last_events(ending))
                    self._stop.clear()
                    self._task = self._task if self.thread.state.open else None
                    self.thread.wake()
                return
            except GoferError as error:
                self._frames.send(self.thread.id, {"type": "error", "text": str(error), "cause": error.cause})
                await asyncio.sleep(pause := min(pause * 2, 10))

    def _last_events(self, ending: TurnEnded | None) -> list[Event]:
        state = self.thread.state
        events = closing_events(state, "stop" if ending is None else None)
        if ending is None:
            events += _unknown_outcome_notices(state.sent_this_turn)
            ending = summary.ending(state, "stopped", summary.STOPPED)
        elif ending.outcome not in _ACCOUNTED_FOR:
            ending = summary.ending(state, ending.outcome, ending.text, ending.cause)
        # A message that came as the turn closed starts the next one. Those from before a Stop wait for the user.
        since = max(self._stopped_at, state.started_at if ending.outcome == "failed" else 0)
        again = any(said.seq > since for said in state.unread)
        events = [event.model_copy(update={"turn": state.turn}) for event in events]
        return [*events, ending, *([TurnStarted()] if again else [])]


def _call_closing_events(state: State, cut_by: Literal["stop", "restart"]) -> list[Event]:
    sendings = [sent for sent in state.sent if state.running and sent.sending.seq > state.running.call.seq]
    return [*closing_events(state, cut_by), *_unknown_outcome_notices(sendings)]


def _unknown_outcome_notices(sendings: list[Sent]) -> list[Event]:
    return [Notice(kind="unknown", text=closing.unknown_line(sent)) for sent in sendings if not sent.receipt]


def _opening_events(state: State, resumed: bool) -> list[Event]:
    events = closing_events(state, "restart")
    if resumed and not state.answer:
        events.append(Notice(kind="restart", text="Gofer was restarted during this turn."))
    if state.damaged:
        text = (
            f"The working state could not be rebuilt in full: {counted(state.damaged, 'event')} of this thread "
            "cannot be read. Going on from your messages and what is left."
        )
        events.append(Notice(kind="damaged", text=text))
    return events


def closing_events(state: State, cut_by: Literal["stop", "restart"] | None) -> list[Event]:
    """Close an approval and a tool call that were left open, so that every call has a result."""
    events: list[Event] = [*voided(state)]
    if exchange := state.running:
        reason = {"stop": "The user pressed Stop", "restart": "Gofer was restarted", None: "The turn failed"}[cut_by]
        text = summary.cut_short(exchange, reason)
        call = exchange.call
        events.append(ToolResult(name=call.name, kind=call.kind, ok=False, text=text, ms=0, cut_by=cut_by))
    return events


async def _cancel(task: asyncio.Task[Any]) -> None:
    while not task.done():  # A library may swallow one cancellation.
        task.cancel()
        await asyncio.wait([task], timeout=0.5)
