"""Running an MCP client's call, over any transport. It runs in a thread, where the user approves commits."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from gofer.agent import events as e
from gofer.agent.engine import Engine
from gofer.agent.llm.types import Call, Offer
from gofer.agent.threads.summary import succeeded
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import compact_schema
from gofer.agent.turns.consent import withdraw
from gofer.errors import GoferError
from gofer.server.address import ServerAddress

DEFAULT_THREAD = "mcp"

AskClient = Callable[[e.Approval], Awaitable[bool | None]]
"""Puts a commit to the user in the client. None if no decision of theirs came back."""

_CLIENT_WAITS_LONGER = 4
"""A client that shows the question itself is not about to give up on the call."""
_REPORTED = ("said", "tool_call", "tool_result", "notice", "question", "decided", "answer", "turn_ended")
_NOBODY = (
    "Nobody could be asked for approval: this client brought no answer from its user, and no phone is paired "
    "with a running `gofer serve`. Only the user can approve a commit; no argument does."
)
_STILL_WORKING = (
    "Gofer is still working on it, and goes on by itself{waiting}. Call run_task with no text to wait for the result; "
    "do not start the errand again."
)


class RunTask(BaseModel):
    text: str | None = None


@dataclass(frozen=True)
class _Unreported:
    """A task whose result the client has yet to get."""

    text: str
    after: int


_RUN_TASK = Offer(
    "run_task",
    "Have Gofer's own model do a whole errand, on this same page and files, and return its answer and what was filed. "
    "Call it again to answer a question or to go on; with no text, to wait for an errand that is still working.",
    compact_schema(RunTask),
)


@dataclass(frozen=True)
class CallOutcome:
    text: str
    ok: bool
    pictures: Sequence[bytes] = ()


def offered(engine: Engine) -> list[Offer]:
    return [*(Offer(tool.name, tool.description, tool.schema()) for tool in engine.services.tools.values()), _RUN_TASK]


class ClientCalls:
    def __init__(self, engine: Engine, address: ServerAddress) -> None:
        self.engine, self._address = engine, address
        self._home, self._config = engine.services.home, engine.services.config
        self._stops = Counter[str]()
        self._unreported: dict[str, _Unreported] = {}
        self._asking_in_client: set[str] = set()

    async def call(self, thread_id: str, name: str, arguments: dict[str, Any], ask: AskClient | None) -> CallOutcome:
        """Cancelling this is Stop."""
        try:
            thread, stops = await self.engine.thread(thread_id), self._stops[thread_id]
            deadline = time.monotonic() + self._config.settings.mcp_wait_s
            async with self._exclusive_use(thread, joins=name == _RUN_TASK.name):
                if stops != self._stops[thread_id] or thread is not await self.engine.thread(thread_id):
                    raise GoferError("Nothing was run: the user stopped the call before this one.")
                outcome = await self._run(thread, Call(name, arguments), ask, deadline)
        except GoferError as error:
            outcome = CallOutcome(str(error), ok=False)
        return replace(outcome, text=self._home.vault.mask_all(outcome.text, thread_id))

    @asynccontextmanager
    async def _exclusive_use(self, thread: Thread, joins: bool) -> AsyncIterator[None]:
        """Calls share one page, so they take turns, with each other and with the user's own errands.

        A call that `joins` does not wait for a turn that a client began.
        """
        try:
            async with asyncio.timeout(self._config.settings.mcp_wait_s) as limit, thread.outside:
                await thread.until(lambda: self._is_idle(thread) or (joins and _is_clients_turn(thread)))
                limit.reschedule(None)
                yield
        except TimeoutError:
            raise GoferError(f"Nothing was run: Gofer is still busy in thread {thread.id}. Try again later.") from None

    async def _run(self, thread: Thread, call: Call, ask: AskClient | None, deadline: float) -> CallOutcome:
        home, after, kept, remarks = self._home, thread.state.seq, [*thread.state.unread], list[str]()
        if (info := await home.threads.get(thread.id)) and info.sealed:
            raise GoferError(f"The user has sealed thread {thread.id}, so no outside client may work in it.")
        if is_task := call.name == _RUN_TASK.name:
            text, after = self._task_to_follow(thread, call)
        work = self._task(thread, text, deadline) if is_task else self._tool(thread, call)
        attending = asyncio.create_task(self._handle_waits(thread, ask, remarks))
        try:
            await work
        except asyncio.CancelledError:
            await asyncio.shield(self.engine.stop(thread.id))
            raise
        finally:
            attending.cancel()
            unreported = self._unreported.pop(thread.id, None) if is_task else None
        if unreported and not self._is_idle(thread):
            self._unreported[thread.id], state = unreported, thread.state
            waiting = ", once the user has answered on the phone" * bool(state.approval or state.question)
            return CallOutcome("\n\n".join([*remarks, _STILL_WORKING.format(waiting=waiting)]), ok=False)
        events = await home.record.events(thread.id, after=after, types=_REPORTED)
        mask = await home.record.leaving_mask(thread.id, only_users=True)
        if any(map(_is_stop, events)):
            # With a question and a remark, it was `_relay_question` that stopped it and not the user.
            if remarks and any(isinstance(event, e.Question) for event in events):
                return CallOutcome(mask("\n\n".join(remarks)), ok=False)
            self._stops[thread.id] += 1
        told, ok, shots = _task_outcome(events) if is_task else _tool_outcome([*kept, *events])
        pictures = [picture for shot in shots if (picture := await home.record.blob(shot))]
        return CallOutcome(mask("\n\n".join([*remarks, told])), ok, pictures)

    async def _tool(self, thread: Thread, call: Call) -> None:
        await self._home.threads.create(thread.id, "MCP client")
        await self.engine.call_from_outside(thread.id, call)

    def _task_to_follow(self, thread: Thread, call: Call) -> tuple[str | None, int]:
        """The words to pass on, if any are new, and the event after which the task began."""
        try:
            text = RunTask.model_validate(call.arguments).text
        except ValidationError:
            raise GoferError("Wrong arguments; nothing was run. run_task takes the errand as text.") from None
        state, earlier = thread.state, self._unreported.get(thread.id)
        if earlier and text in (None, "", earlier.text):  # A client that repeats its call must not repeat the errand.
            return None, earlier.after
        if text is None and not _is_clients_turn(thread):
            raise GoferError("No errand is under way here. run_task takes the errand as text.")
        after = state.seq if text is not None and self._is_idle(thread) else state.started_at - 1
        self._unreported[thread.id] = _Unreported(text or "", after)
        return text, after

    async def _task(self, thread: Thread, text: str | None, deadline: float) -> None:
        """Ends before a client's fixed timeout would, which would stop the errand."""
        if text is not None:
            await self.engine.say(thread.id, secrets.token_hex(8), text, via="mcp")
        left = deadline - time.monotonic()
        while not await thread.until(lambda: self._is_idle(thread), left) and thread.id in self._asking_in_client:
            left = self._config.settings.mcp_wait_s

    def _is_idle(self, thread: Thread) -> bool:
        return thread.id not in self.engine.open_turns()

    async def _handle_waits(self, thread: Thread, ask: AskClient | None, remarks: list[str]) -> None:
        """No call may wait for the user without end."""
        state = thread.state
        while await thread.until(lambda: state.approval or state.question):
            if state.approval:
                await self._get_approval(thread, state.approval, ask, remarks)
            elif state.question:
                await self._relay_question(thread, state.question, remarks)

    async def _get_approval(
        self, thread: Thread, approval: e.Approval, ask: AskClient | None, remarks: list[str]
    ) -> None:
        wait_s = self._config.settings.mcp_wait_s
        why = f"The user did not answer in time, in thread {thread.id}. Ask them to watch for it, then try again."

        async def in_client(ask: AskClient) -> bool:
            self._asking_in_client.add(thread.id)
            try:
                approve = await ask(approval)
            finally:
                self._asking_in_client.discard(thread.id)
            if approve is not None:
                with suppress(GoferError):  # The phone was quicker.
                    await self.engine.decide(thread.id, approval.id, approve)
            return approve is not None

        asking = asyncio.create_task(in_client(ask)) if ask else None
        try:
            if asking:
                asking.add_done_callback(lambda _: thread.wake())
                await thread.until(
                    lambda: thread.state.approval != approval or asking.done(), wait_s * _CLIENT_WAITS_LONGER
                )
            if thread.state.approval == approval and (not asking or asking.done()):
                if await self._has_phone():
                    await thread.until(lambda: thread.state.approval != approval, wait_s)
                else:
                    why = _NOBODY
        finally:
            if asking:
                asking.cancel()
        if thread.state.approval == approval:
            remarks.append(why)
            await withdraw(thread, approval.id)

    async def _relay_question(self, thread: Thread, question: e.Question, remarks: list[str]) -> None:
        """A task's question is the client's to answer. `ask` and a take-over are for the user."""
        state, for_user = thread.state, question.take_over or not thread.state.open
        if for_user and await self._has_phone():
            await thread.until(lambda: state.question != question, self._config.settings.mcp_wait_s)
        if state.question == question:
            choices = f" ({' / '.join(question.choices)})" if question.choices else ""
            lead = "No answer came from a phone; ask the user" if for_user else "Answer with run_task. Gofer asks"
            remarks.append(f"{lead}: {question.text}{choices}")
            await self.engine.stop(thread.id)
            await thread.until(lambda: state.question != question)

    async def _has_phone(self) -> bool:
        """Or a script with the token, which may stand in for one."""
        paired = await self._home.devices.all()
        return not self._address.temporary and bool(paired or self._config.settings.token)


def _is_clients_turn(thread: Thread) -> bool:
    """Whether the open turn, or else the last one, has a client's words."""
    state = thread.state
    return any(said.via == "mcp" for said in [*state.said_this_turn, *state.unread])


def _is_stop(event: e.Event) -> bool:
    return getattr(event, "cut_by", None) == "stop" or getattr(event, "outcome", None) == "stopped"


def _tool_outcome(events: Sequence[e.Event]) -> tuple[str, bool, list[str]]:
    results = [event for event in events if isinstance(event, e.ToolResult)]
    own = next((event.seq for event in events if isinstance(event, e.ToolCall) and event.by == "mcp"), None)
    if not (result := next((each for each in results if own and each.seq > own), None)):
        return "The call has no result: it was stopped before it began, or its thread was deleted.", False, []
    lines = [f"The user wrote: {each.text}" for each in events if isinstance(each, e.Said) and each.via == "user"]
    lines += [each.text for each in events if isinstance(each, e.Notice) and each.kind == "unknown"]
    return "\n\n".join([*lines, result.text]), result.ok, result.pictures


def _task_outcome(events: Sequence[e.Event]) -> tuple[str, bool, list[str]]:
    if not (endings := [event for event in events if isinstance(event, e.TurnEnded)]):
        return "The task did not end: its thread was deleted, or Gofer is shutting down.", False, []
    lines = [each.text for each in events if isinstance(each, e.Answer)]
    lines += [each.text for each in events if isinstance(each, e.Notice) and each.kind == "unknown"]
    return "\n\n".join([*lines, f"Outcome: {endings[-1].outcome}. {endings[-1].text}"]), succeeded(events), []
