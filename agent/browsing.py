"""The browser as tools: each thread's driver, joined to its files, the vault and the user's consent."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from gofer.agent.call_host import CallHost, OpeningHost, UsersOwn
from gofer.agent.documents import Documents
from gofer.agent.events import Approval, Question, Wrote
from gofer.agent.judge import Judge
from gofer.agent.llm.config import Config
from gofer.agent.secret_names import has_login
from gofer.agent.sign_in_card import SignInCards, wall_for
from gofer.agent.storage import sites
from gofer.agent.storage.home import Home
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Read, Result, Tool
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.chromium.profile import DEFAULT
from gofer.browser_tools.driver import STEP_HELP, Driver
from gofer.browser_tools.host import PageView, Write
from gofer.browser_tools.snapshot.notation import remark
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from gofer.urls import with_scheme

# Most sites have answered by then, and the status is kept with the write.
_ANSWER_S = 0.3
_PASSWORD_FIELD = re.compile(r"\[@\d+ password\b")
_NO_LOGIN = remark(
    "no login is stored for this site. If you must sign in and the user has given none, call ask with take_over: "
    "they get a card with the form's fields"
)


def _as_list(steps: object) -> object:
    """Weak models send the list as a JSON string, or one step without the list."""
    steps = json.loads(steps) if isinstance(steps, str) else steps
    return [steps] if isinstance(steps, dict) else steps


class Act(BaseModel):
    steps: Annotated[list[Step], BeforeValidator(_as_list)]


class Look(BaseModel):
    find: str | None = None
    part: int = 1
    picture: bool = False


class Ask(BaseModel):
    question: str
    choices: list[str] = []
    take_over: bool = False


@dataclass
class _Visit:
    """A thread's doings in the browser."""

    driver: Driver
    judge: Judge
    state: State
    recording: asyncio.Task[None] | None = None


class Browsing:
    def __init__(self, home: Home, config: Config, browser: Browser, documents: Documents, users_own: UsersOwn) -> None:
        self._home, self._config, self._browser = home, config, browser
        self._documents, self._users_own = documents, users_own
        self._visits: dict[str, _Visit] = {}
        self._reading: set[str] = set()

    def tools(self) -> list[Tool[Any]]:
        look = "The current page, or only the parts that match find. picture adds a screenshot."
        ask = (
            "Ask the user and wait; only for what you cannot find out. "
            "take_over: for a sign-in you lack, a code or a CAPTCHA."
        )
        return [
            Tool("act", STEP_HELP, Act, lambda context, arguments: self.act(context, arguments.steps), "steps"),
            Tool("look", look, Look, self._look, "page", read_only=True),
            Tool("ask", ask, Ask, self._ask, "page"),
        ]

    async def act(self, context: Context, steps: Sequence[Step]) -> Result:
        host = self.host(context)
        batch = await self._visit(context).driver.act(steps, host)
        session = self._browser.session(context.thread)
        await asyncio.gather(session.save_logins(), self._learn(context, host))
        passed = [_page_read(view) for view in batch.passed]
        read = self._open_page(context, batch.page)
        return Result(batch.report, read, batch.ok, batch.cause, previews=host.previews, passed=passed)

    async def open(self, context: Context, address: str) -> Result:
        """Load a page that no step has asked for."""
        host, driver = self.host(context, OpeningHost), self._visit(context).driver
        batch = await driver.act([Step(do="goto", value=address)], host)
        page = await driver.once_started(host, batch.page) if batch.ok else batch.page
        self._browser.session(context.thread).just_opened = with_scheme(address, "") if batch.ok else None
        await self._learn(context, host)
        return Result(batch.report * (not batch.ok), self._open_page(context, page), batch.ok)

    async def page_now(self, context: Context) -> Result:
        return Result(read=self._open_page(context, await self._visit(context).driver.catch_up(self.host(context))))

    def _open_page(self, context: Context, view: PageView) -> Read:
        """At a login wall, a model that is not told of the card ends the turn by asking for a password in words."""
        for_model = not (context.own_steps or context.outside)
        if for_model and _PASSWORD_FIELD.search(view.text) and not has_login(self._home.vault, view.url):
            view = replace(view, text=f"{view.text}\n{_NO_LOGIN}")
        return _page_read(view)

    def has_its_values(self, thread: str) -> bool:
        return thread in self._visits and self._visits[thread].driver.has_its_values

    def was_worked_by_hand(self, thread: str) -> bool:
        return self._browser.session(thread).by_hand

    async def _learn(self, context: Context, host: CallHost) -> None:
        spent = self._browser.session(context.thread).is_spent
        seen = self._visit(context).driver.take_outlines(host.mask)
        outlines = [each for each in seen if not (spent(each.url) or spent(each.start))]
        await sites.keep(self._home.database, context.thread, outlines)

    def is_open(self, thread: str) -> bool:
        return self._browser.session(thread).url is not None

    async def restore(self, thread: str, state: State) -> None:
        """Call as a turn begins. After a restart, the thread's next tab opens where its last one was."""
        self._browser.session(thread).just_opened = None
        if (visit := self._visits.get(thread)) and state.open:
            await self._record(thread, [each for each in visit.driver.ledger.take() if each.by_hand])
            visit.state = state
            visit.driver.ledger.start_afresh()
        if self.is_open(thread) or not state.url:
            return
        session = self._browser.session(thread)
        await session.use_profile(state.profile)
        for sent in state.sent:
            if sent.receipt and sent.receipt.spent:
                session.spend(sent.receipt.url)
        session.reopen_at(state.url)

    async def release(self, thread: str) -> None:
        if (visit := self._visits.pop(thread, None)) and visit.recording:
            visit.recording.cancel()
        await self._browser.release(thread)

    async def record_writes(self, thread: str) -> None:
        """Those that have left since the last step. Between turns, only what the user sends by hand counts."""
        if visit := self._visits.get(thread):
            await self._record(
                thread, [each for each in visit.driver.ledger.take() if visit.state.open or each.by_hand]
            )

    async def _record(self, thread: str, writes: list[Write]) -> None:
        if writes:
            await self._home.record.append(thread, Wrote(writes=writes))

    async def judge_writes(self, thread: str, state: State) -> None:
        if not (visit := self._visits.get(thread)):
            return
        await visit.driver.late_writes_are_in()
        await self.record_writes(thread)
        if reading := await visit.judge.only_reading(state):
            judged = [each.model_copy(update={"level": "none"}) for each in reading]
            await self._home.record.append(thread, Wrote(writes=judged))

    def _record_soon(self, thread: str, visit: _Visit) -> None:
        """A crash must not make the turn deny a write that left between steps."""

        async def record() -> None:
            await asyncio.sleep(_ANSWER_S)
            with suppress(GoferError):
                if not visit.driver.is_acting:
                    await self.record_writes(thread)

        if not visit.recording or visit.recording.done():
            visit.recording = asyncio.create_task(record())

    async def _look(self, context: Context, arguments: Look) -> Result:
        driver, host = self._visit(context).driver, self.host(context)
        view = await driver.look(host, arguments.find or None, max(arguments.part, 1))
        read = self._open_page(context, view)
        if arguments.find or arguments.part > 1:
            which = f"matching {arguments.find!r}" if arguments.find else f"part {arguments.part}"
            read = Read(
                f"look:{view.url} {which}", f"{view.title or view.url}, {which}", view.text, controls=view.controls
            )
        if arguments.picture and not context.sees:
            return Result("No screenshot: this model is not shown pictures.", read)
        return Result(read=read, pictures=[await driver.screenshot()] if arguments.picture else [])

    async def _ask(self, context: Context, arguments: Ask) -> Result:
        choices, driver = arguments.choices[:12], self._visit(context).driver
        may_be_wall = self.is_open(context.thread) and not choices
        if may_be_wall and (wall := await wall_for(driver, arguments.question, arguments.take_over)):
            cards = SignInCards(driver, self.host(context), context, self._home.vault)
            return await self._handed_back(context, await cards.run(arguments.question, wall))
        await context.user.ask(Question(text=arguments.question, choices=choices, take_over=arguments.take_over))
        if not (arguments.take_over and self.is_open(context.thread)):
            return Result("The user has written.")
        return await self._handed_back(context, "The user has handed the page back.")

    async def _handed_back(self, context: Context, text: str) -> Result:
        view = await self._visit(context).driver.look(self.host(context))
        await self._browser.session(context.thread).save_logins()
        await self.record_writes(context.thread)
        return Result(text, self._open_page(context, view))

    def _visit(self, context: Context) -> _Visit:
        thread = context.thread
        if thread not in self._visits:
            driver = Driver(self._browser.session(thread))
            judge = Judge(self._home, self._config, thread, self._reading)
            visit = self._visits[thread] = _Visit(driver, judge, context.user.state)
            for step in _unfinished_flow(visit.state):
                driver.resume_flow(step.page, {label: step.fields[label] for label in step.old})
            driver.ledger.on_news = lambda: self._record_soon(thread, visit)
        self._visits[thread].state = context.user.state
        return self._visits[thread]

    def host(self, context: Context, kind: type[CallHost] = CallHost) -> CallHost:
        session, judge = self._browser.session(context.thread), self._visit(context).judge
        return kind(self._home, self._documents, session, context, judge, self._users_own)


def _unfinished_flow(state: State) -> list[Approval]:
    """The last commits, as far back as each led on to a further step."""
    steps = takewhile(lambda sent: sent.more, reversed(state.sent))
    return [sent.approval for sent in steps if sent.approval][::-1]


def _page_read(view: PageView) -> Read:
    """Two accounts see different things at one address."""
    account = f" (profile {view.profile})" * (view.profile != DEFAULT)
    title = (view.title or view.url) + account
    return Read(f"page:{view.url}{account}", title, view.text, view.url, view.gist, view.controls)
