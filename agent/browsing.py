"""The browser as tools: each thread's driver, joined to its files, the vault and the user's consent."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from gofer.agent.documents import Documents, hold_download
from gofer.agent.events import PasswordTyped, Question, Said, Stepped
from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Read, Result, Tool
from gofer.browser_tools.browser import Browser, Logins
from gofer.browser_tools.chromium.profile import DEFAULT
from gofer.browser_tools.driver import STEP_HELP, Driver
from gofer.browser_tools.host import Commit, File, PageView, SiteReply, StepOutcome
from gofer.browser_tools.network.fence import Fence
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.session import Session
from gofer.errors import GoferError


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


def browser_for(settings: Settings, logins: Logins) -> Browser:
    fence = Fence(settings.allow_hosts)
    return Browser(
        path=settings.browser, url=settings.browser_url, fence=fence, logins=logins, gate=settings.browser_gate
    )


class Browsing:
    def __init__(self, home: Home, browser: Browser, documents: Documents) -> None:
        self._home, self._browser, self._documents = home, browser, documents
        self._drivers: dict[str, Driver] = {}

    def tools(self) -> list[Tool[Any]]:
        look = "The current page, or only the parts that match find. picture adds a screenshot."
        ask = (
            "Ask the user and wait; only for what you cannot find out. "
            "take_over lets them work the page themselves: for a sign-in you lack, a code or a CAPTCHA."
        )
        return [
            Tool("act", STEP_HELP, Act, lambda context, arguments: self.act(context, arguments.steps), "steps"),
            Tool("look", look, Look, self._look, "page", read_only=True),
            Tool("ask", ask, Ask, self._ask, "page"),
        ]

    async def act(self, context: Context, steps: Sequence[Step]) -> Result:
        host = self._host(context)
        batch = await self._driver(context.thread).act(steps, host)
        await self._browser.session(context.thread).save_logins()
        return Result(batch.report, _page_read(batch.page), batch.ok, batch.cause, previews=host.previews)

    def is_open(self, thread: str) -> bool:
        return self._browser.session(thread).url is not None

    async def restore(self, thread: str, state: State) -> None:
        """After a restart, have the thread's next tab open where its last one was."""
        if self.is_open(thread) or not state.url:
            return
        session = self._browser.session(thread)
        await session.use_profile(state.profile)
        for sent in state.sent:
            if sent.receipt and sent.receipt.spent:
                session.spend(sent.receipt.url)
        session.reopen_at(state.url)

    async def release(self, thread: str) -> None:
        self._drivers.pop(thread, None)
        await self._browser.release(thread)

    async def _look(self, context: Context, arguments: Look) -> Result:
        driver, host = self._driver(context.thread), self._host(context)
        view = await driver.look(host, arguments.find or None, max(arguments.part, 1))
        read = _page_read(view)
        if arguments.find or arguments.part > 1:
            which = f"matching {arguments.find!r}" if arguments.find else f"part {arguments.part}"
            read = Read(
                f"look:{view.url} {which}", f"{view.title or view.url}, {which}", view.text, controls=view.controls
            )
        if arguments.picture and not context.sees:
            return Result("No screenshot: this model is not shown pictures.", read)
        return Result(read=read, pictures=[await driver.screenshot()] if arguments.picture else [])

    async def _ask(self, context: Context, arguments: Ask) -> Result:
        choices = arguments.choices[:12]
        await context.user.ask(Question(text=arguments.question, choices=choices, take_over=arguments.take_over))
        if not (arguments.take_over and self.is_open(context.thread)):
            return Result("The user has written.")
        view = await self._driver(context.thread).look(self._host(context))
        await self._browser.session(context.thread).save_logins()
        return Result("The user has handed the page back.", _page_read(view))

    def _driver(self, thread: str) -> Driver:
        if thread not in self._drivers:
            self._drivers[thread] = Driver(self._browser.session(thread))
        return self._drivers[thread]

    def _host(self, context: Context) -> "CallHost":
        return CallHost(self._home, self._documents, self._browser.session(context.thread), context)


def _page_read(view: PageView) -> Read:
    """Two accounts see different things at one address."""
    account = f" (profile {view.profile})" * (view.profile != DEFAULT)
    title = (view.title or view.url) + account
    return Read(f"page:{view.url}{account}", title, view.text, view.url, view.gist, view.controls)


class CallHost:
    """The driver's `Host` for the length of one tool call."""

    def __init__(self, home: Home, documents: Documents, session: Session, context: Context) -> None:
        self._home, self._documents, self._session, self._context = home, documents, session, context
        self.previews: dict[str, str] = {}

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        name, line = await hold_download(self._home.database, self._context, name, data, origin)
        self.previews[name] = line
        return line

    async def held(self, name: str) -> File:
        return await self._documents.fetch(self._context, name)

    async def reveal(self, value: str, origin: str) -> str:
        return await self._home.vault.reveal(value, origin)

    def mask(self, text: str) -> str:
        return self._home.vault.mask_all(text)

    async def typed_password(self, value: str, origin: str) -> None:
        if value == "[password]":
            raise GoferError("That is only the mask of a password; the real one is in the user's message.")
        if len(value) < 4:
            return
        thread, record = self._context.thread, self._home.record
        typed = await self._home.vault.note_typed(thread, value)
        said = await record.events(thread, types=["said"], last=200)
        if any(isinstance(message, Said) and value in message.text for message in said):
            await record.append(thread, PasswordTyped(id=typed, origin=origin))
            await self._home.threads.hide_in_title(thread, value)

    async def approve(self, commit: Commit, picture: bytes | None) -> None:
        await self._context.user.approve(commit, picture)

    async def sending(self, commit: Commit) -> None:
        await self._context.user.sending(commit)

    async def sent(self, commit: Commit, reply: SiteReply) -> None:
        await self._context.user.sent(replace(reply, spent=self._session.is_spent(reply.url)))

    async def stepped(self, outcome: StepOutcome) -> None:
        event = Stepped(
            step=outcome.step, ok=outcome.ok, text=outcome.text, url=outcome.url, profile=self._session.profile
        )
        await self._home.record.append(self._context.thread, event)
        await self._context.user.step_boundary()
