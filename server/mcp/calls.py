"""Running an MCP client's call, over any transport. It runs in a thread, where the user approves commits."""

import asyncio
import secrets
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
"""Puts a commit to the user in the client. None if the client turned out unable to."""

_CLIENT_WAITS_LONGER = 4
"""A client that shows the question itself is not about to give up on the call."""
_REPORTED = ("said", "tool_call", "tool_result", "notice", "question", "decided", "answer", "turn_ended")
_NOBODY = (
    "Nobody could be asked for approval: this client cannot put a question to its user, and no phone is paired "
    "with a running `gofer serve`. Only the user can approve a commit; no argument does."
)


class RunTask(BaseModel):
    text: str


_RUN_TASK = Offer(
    "run_task",
    "Have Gofer's own model do a whole errand, on this same page and files, and return its answer and what was filed. "
    "Call it again to answer a question or to go on.",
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

    async def call(self, thread_id: str, name: str, arguments: dict[str, Any], ask: AskClient | None) -> CallOutcome:
        """Cancelling this is Stop."""
        try:
            thread, stops = await self.engine.thread(thread_id), self._stops[thread_id]
            async with self._exclusive_use(thread):
                if stops != self._stops[thread_id] or thread is not await self.engine.thread(thread_id):
                    raise GoferError("Nothing was run: the user stopped the call before this one.")
                outcome = await self._run(thread, name, arguments, ask)
        except GoferError as error:
            outcome = CallOutcome(str(error), ok=False)
        return replace(outcome, text=self._home.vault.mask_all(outcome.text, thread_id))

    @asynccontextmanager
    async def _exclusive_use(self, thread: Thread) -> AsyncIterator[None]:
        """Calls share one page, so they take turns, with each other and with the user's own errands."""
        try:
            async with asyncio.timeout(self._config.settings.mcp_wait_s) as limit, thread.outside:
                await thread.until(lambda: thread.id not in self.engine.open_turns())
                limit.reschedule(None)
                yield
        except TimeoutError:
            raise GoferError(f"Nothing was run: Gofer is still busy in thread {thread.id}. Try again later.") from None

    async def _run(self, thread: Thread, name: str, arguments: dict[str, Any], ask: AskClient | None) -> CallOutcome:
        home, after, kept, remarks = self._home, thread.state.seq, [*thread.state.unread], list[str]()
        if (info := await home.threads.get(thread.id)) and info.sealed:
            raise GoferError(f"The user has sealed thread {thread.id}, so no outside client may work in it.")
        work = self._task(thread, arguments) if name == _RUN_TASK.name else self._tool(thread, Call(name, arguments))
        attending = asyncio.create_task(self._handle_waits(thread, ask, remarks))
        try:
            await work
        except asyncio.CancelledError:
            await asyncio.shield(self.engine.stop(thread.id))
            raise
        finally:
            attending.cancel()
        events = await home.record.events(thread.id, after=after, types=_REPORTED)
        if any(map(_is_stop, events)):
            # With a question and a remark, it was `_relay_question` that stopped it and not the user.
            if remarks and any(isinstance(event, e.Question) for event in events):
                return CallOutcome("\n\n".join(remarks), ok=False)
            self._stops[thread.id] += 1
        text, ok, shots = _task_outcome(events) if name == _RUN_TASK.name else _tool_outcome([*kept, *events])
        pictures = [picture for shot in shots if (picture := await home.record.blob(shot))]
        return CallOutcome("\n\n".join([*remarks, text]), ok, pictures)

    async def _tool(self, thread: Thread, call: Call) -> None:
        await self._home.threads.create(thread.id, "MCP client")
        await self.engine.call_from_outside(thread.id, call)

    async def _task(self, thread: Thread, arguments: dict[str, Any]) -> None:
        try:
            text = RunTask.model_validate(arguments).text
        except ValidationError:
            raise GoferError("Wrong arguments; nothing was run. run_task takes the errand as text.") from None
        await self.engine.say(thread.id, secrets.token_hex(8), text, via="mcp")
        await thread.until(lambda: thread.id not in self.engine.open_turns())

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
            if (approve := await ask(approval)) is not None:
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
