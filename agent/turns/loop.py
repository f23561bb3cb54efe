"""One turn: read new messages, ask the model, run its calls; until the quiet window after an answer has passed."""

import asyncio
import re
from collections.abc import Callable
from datetime import datetime
from itertools import compress

from gofer.agent.events import Answer, Event, Heard, ModelCall, Notice, ToolCall, ToolResult, TurnEnded
from gofer.agent.judge import Judge
from gofer.agent.llm.configured import call_model
from gofer.agent.llm.retries import attempts
from gofer.agent.llm.types import Model, Offer, Reply
from gofer.agent.memory import MemoryQuery
from gofer.agent.memory.retrieval.relevance import BUDGET_CHARS
from gofer.agent.message_mode import mode_of
from gofer.agent.plain_commands.step_reader import StepReader
from gofer.agent.prompt import known_sites
from gofer.agent.prompt.build import Surroundings, build_prompt, last_round
from gofer.agent.prompt.instructions import offers, within_budget
from gofer.agent.secret_names import secret_lines
from gofer.agent.storage import sites
from gofer.agent.threads import summary
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context, User
from gofer.agent.turns import guards
from gofer.agent.turns.calls import run_call
from gofer.agent.turns.early_answer import early_answer
from gofer.agent.turns.looking import look_first
from gofer.agent.turns.services import TurnServices
from gofer.urls import origin_of


class Turn:
    def __init__(self, services: TurnServices, thread: Thread, user: User, on_text: Callable[[str], None]) -> None:
        self._services, self._thread, self._user, self._on_text = services, thread, user, on_text
        self._state, self._settings, self._home = thread.state, services.config.settings, thread.home
        self._model: Model = services.config.models.get("acting") or StepReader(thread.state)
        self._offers = offers(list(services.tools.values()))
        self._queries: list[MemoryQuery] = []
        self._memory: tuple[tuple[int, str | None], str] | None = None
        self._gists: dict[str, str] = {}
        self._in_prompt: frozenset[str] = frozenset()

    async def run(self) -> TurnEnded:
        thread, state, first = self._thread, self._state, True
        await self._services.pages.restore(thread.id, state)
        while True:
            if state.answer and await self._stays_quiet():
                return summary.answered(state)
            await self._read_messages()
            if why := guards.why_stuck(state, self._settings):
                return await self._stuck(why)
            await look_first(thread, self._services, await self._context(), first)
            first = False
            try:
                async with asyncio.timeout(guards.seconds_left(state, self._settings)):
                    reply = await self._ask_model()
            except TimeoutError:
                return await self._stuck(guards.out_of_time(self._settings))
            await self._act(reply)

    async def _stays_quiet(self) -> bool:
        """Wait out the quiet window. Unjudged writes are judged meanwhile, and those of the window after it."""
        thread, state, pages = self._thread, self._state, self._services.pages

        async def window() -> None:
            await asyncio.gather(asyncio.sleep(self._settings.quiet_s), pages.judge_writes(thread.id, state))
            await pages.judge_writes(thread.id, state)
            await pages.record_writes(thread.id)

        waiting = asyncio.create_task(window())
        waiting.add_done_callback(lambda _: thread.wake())
        try:
            await thread.until(lambda: state.unread or waiting.done())
        finally:
            waiting.cancel()
        if state.unread:
            return False
        await waiting
        return True

    async def _stuck(self, why: str) -> TurnEnded:
        await self._services.pages.record_writes(self._thread.id)
        return summary.stuck(self._state, why)

    async def _read_messages(self) -> None:
        state = self._state
        while state.unread:
            said = state.unread[0]
            goal = state.goal or (state.request.said.text if state.request else None)
            mid_turn = bool(state.said_this_turn)
            query = await self._services.memory.query_for(said.text)
            mode = await asyncio.to_thread(mode_of, said.text, query.classifier_vector, goal, mid_turn)
            self._queries = [*self._queries[-2:], query]
            await self._thread.emit(Heard(message=said.seq, mode=mode))

    async def _ask_model(self) -> Reply:
        """The prompt is built anew for each attempt, since a hint may have come during the pause."""
        async for attempt in attempts(lambda text: self._thread.emit(Notice(kind="retry", text=text))):
            with attempt:
                around = await self._surroundings()
                while self._state.unread:
                    await self._read_messages()
                    around = await self._surroundings()
                prompt, in_prompt = build_prompt(self._state, around)
                # The step reader passes results on to the user, who sees no prompt.
                self._in_prompt = frozenset() if isinstance(self._model, StepReader) else in_prompt
                reply, event, blobs = await call_model(
                    self._model, "acting", prompt, self._home.vault.mask, self._on_text
                )
        await self._thread.emit(event, *_model_notices(self._state.last_call, event), blobs=blobs)
        return reply

    async def _act(self, reply: Reply) -> None:
        fault = None if reply.calls or isinstance(self._model, StepReader) else await self._fault_of(reply)
        if not reply.calls and not fault:
            await self._thread.emit(Answer(text=reply.text.strip(), cause=reply.cause))
            return
        context, batch_failed = await self._context(), False
        for call in reply.calls:
            await self._user.step_boundary()
            if batch_failed and call.name == "act":
                skipped = "Not run, because the act before it failed."
                await self._thread.emit(
                    ToolCall(name=call.name, arguments=call.arguments if isinstance(call.arguments, dict) else {}),
                    ToolResult(name=call.name, ok=False, text=skipped, ms=0),
                )
                continue
            result = await run_call(self._thread, self._services.tools, context, call, self._in_prompt)
            batch_failed = batch_failed or (call.name == "act" and not result.ok)
        if answer := early_answer(self._state, reply.calls):
            await self._thread.emit(Answer(text=answer))
        elif nudge := guards.nudge_for(self._state, fault):
            await self._thread.emit(nudge)

    async def _fault_of(self, reply: Reply) -> str | None:
        if (fault := guards.fault_of(reply)) or not guards.may_only_announce(self._state, reply.text):
            return fault
        judge = Judge(self._home, self._services.config, self._thread.id)
        return "announce" if await judge.only_announces(self._state, reply.text) else None

    async def _context(self) -> Context:
        thread, zone = self._thread, await self._home.zone()
        typed = isinstance(self._model, StepReader)
        return Context(thread.id, thread.files, zone, self._user, self._model.sees, self._outside, own_steps=typed)

    @property
    def _outside(self) -> bool:
        return any(said.via == "mcp" for said in self._state.said_this_turn)

    async def _surroundings(self) -> Surroundings:
        services, state, record = self._services, self._state, self._home.record
        home = self._home
        _, zone, mailboxes = await asyncio.gather(home.vault.refresh(), home.zone(), services.mailboxes.names())
        wanted = {read.gist for read in state.reads.values() if read.gist}
        self._gists = {gist: self._gists[gist] if gist in self._gists else await record.text(gist) for gist in wanted}
        shots = [shot for exchange in last_round(state) if exchange.result for shot in exchange.result.pictures]
        pictures = [await record.blob(shot) for shot in shots[-8:]] if self._model.sees else []
        return Surroundings(
            now=datetime.now(zone),
            tools=await self._usable_tools(),
            memory=await self._with_known_sites(await self._relevant_memory()),
            mailboxes=mailboxes,
            secrets=secret_lines(home.vault, state),
            gists=self._gists,
            page_is_open=services.pages.is_open(self._thread.id),
            pictures=[picture for picture in pictures if picture],
        )

    async def _usable_tools(self) -> list[Offer]:
        usable = [not tool.usable or await tool.usable(self._state) for tool in self._services.tools.values()]
        return within_budget(list(compress(self._offers, usable)))

    async def _with_known_sites(self, memory: str) -> str:
        """They get the room that other memories leave."""
        state, database = self._state, self._home.database
        said = " ".join(message.said.text[:2000] for message in [state.request, *state.messages[-2:]] if message)
        if not (origins := known_sites.at_hand(await sites.origins(database), said, state.url)):
            return memory
        showing = state.page.text if state.page and self._services.pages.is_open(self._thread.id) else ""
        pages = await sites.pages(database, origins, None if self._outside else self._thread.id)
        lines = known_sites.lines(pages, said, showing, BUDGET_CHARS - len(memory))
        return "\n".join(filter(None, [memory, *lines]))

    async def _relevant_memory(self) -> str:
        """Looked up again only for a new message or another site."""
        state, memory = self._state, self._services.memory
        if not state.messages:
            return ""
        if not self._queries:  # The turn was resumed.
            self._queries = [await memory.query_for(state.messages[-1].said.text)]
        occasion = (state.messages[-1].seq, origin_of(state.url or ""))
        if not self._memory or self._memory[0] != occasion:
            text = await memory.relevant(self._thread.id, self._queries, url=state.url, outside=self._outside)
            self._memory = occasion, text
        return self._memory[1]


def _model_notices(last: ModelCall | None, call: ModelCall) -> list[Event]:
    notices: list[Event] = []
    if last and last.model != call.model:
        notices.append(Notice(kind="model", text=f"The acting model was changed from {last.model} to {call.model}."))
    is_news = not last or (last.model, last.answered_by) != (call.model, call.answered_by)
    if is_news and call.answered_by and not _same_model(call.model, call.answered_by):
        notices.append(Notice(kind="model", text=f"Asked for {call.model}, but {call.answered_by} answered."))
    return notices


def _same_model(asked: str, answered: str) -> bool:
    """Providers answer an alias with its dated name."""
    undated = re.sub(r"[-@](\d{4}-?\d\d-?\d\d|\d{3,4})$", "", answered)
    return any(asked == name or asked.endswith(f":{name}") for name in (answered, undated))
