"""What the browser tools need from the rest of Gofer during one tool call."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace

from gofer.agent import errand
from gofer.agent.documents import Documents, hold_download
from gofer.agent.events import PasswordTyped, Said, Stepped, Wrote
from gofer.agent.judge import Judge
from gofer.agent.storage.home import Home
from gofer.agent.tool import Context
from gofer.browser_tools.host import Approver, Commit, Errand, File, Finding, Picture, SiteReply, Stakes, StepOutcome
from gofer.browser_tools.tabs.session import Session
from gofer.errors import GoferError

UsersOwn = Callable[[str, bool, str], Awaitable[list[str]]]
"""As `Memory.users_own`."""


class CallHost:
    def __init__(
        self, home: Home, documents: Documents, session: Session, context: Context, judge: Judge, users_own: UsersOwn
    ) -> None:
        self._home, self._documents, self._session, self._context = home, documents, session, context
        self._judge, self._users_own, self._state = judge, users_own, context.user.state
        self.previews: dict[str, str] = {}
        self._typed_on: set[str] = set()

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        name, line = await hold_download(self._home.database, self._context, name, data, origin)
        self.previews[name] = line
        return line

    async def held(self, name: str) -> File:
        return await self._documents.fetch(self._context, name)

    async def reveal(self, value: str, origin: str) -> str:
        self._typed_on.add(origin)
        return await self._home.vault.reveal(value, origin)

    def mask(self, text: str) -> str:
        return self._home.vault.mask_all(text, urls=self._pages())

    def _pages(self) -> Iterator[str]:
        """Those that may echo a secret: the open ones, and those that a form may just have passed one on from."""
        yield from self._typed_on
        yield from (frame.url for page in filter(None, [self._session.current]) for frame in page.frames)

    async def typed_password(self, value: str, origin: str) -> None:
        if value == "[password]":
            raise GoferError("That is only the mask of a password; the real one is in the user's message.")
        if len(value) < 4:
            return
        thread, record = self._context.thread, self._home.record
        typed = await self._home.vault.note_typed(thread, value, origin)
        self._typed_on.add(origin)
        said = await record.events(thread, types=["said"], last=200)
        if any(isinstance(message, Said) and value in message.text for message in said):
            await record.append(thread, PasswordTyped(id=typed, origin=origin))
            await self._home.threads.hide_in_title(thread, value)

    async def errand(self) -> Errand:
        allowed = self._session.fence.allowed
        return await errand.errand_of(self._home, self._state, self._judge, allowed, self._context.own_steps)

    async def belongs(self, url: str) -> bool:
        return await self._judge.belongs(self._state, url)

    async def was_mailed(self, url: str) -> bool:
        return errand.was_mailed(self._state, url)

    async def is_users_own(self, value: str) -> bool:
        context = self._context
        return errand.is_among(value, self._state.users_words) or errand.is_among(
            value, await self._users_own(context.thread, context.outside, value)
        )

    async def stakes(self, commit: Commit, like: str, endpoints: Sequence[str]) -> Stakes | None:
        return await self._judge.stakes(self._state, commit, like, endpoints)

    async def outcome(self, commit: Commit, lines: Sequence[str]) -> Finding | None:
        return await self._judge.outcome(commit, lines)

    async def approve(self, commit: Commit, picture: Picture) -> Approver | None:
        return await self._context.user.approve(commit, picture)

    async def sending(self, commit: Commit) -> None:
        await self._context.user.sending(commit)

    async def sent(self, commit: Commit, reply: SiteReply) -> None:
        await self._context.user.sent(replace(reply, spent=self._session.is_spent(reply.url)))

    async def stepped(self, outcome: StepOutcome) -> None:
        if outcome.step.do == "goto":
            self._typed_on.clear()
        event = Stepped(
            step=outcome.step,
            ok=outcome.ok,
            text=outcome.text,
            url=outcome.url,
            profile=self._session.profile,
            writes=list(outcome.writes),
            idle=outcome.idle,
            ticked=outcome.ticked,
            control=outcome.control,
        )
        await self._home.record.append(self._context.thread, event)
        await self._context.user.step_boundary()


class OpeningHost(CallHost):
    """For a page that Gofer opens by itself. That is no step of the model's, but what the page sends is recorded."""

    async def stepped(self, outcome: StepOutcome) -> None:
        if outcome.writes:
            await self._home.record.append(self._context.thread, Wrote(writes=list(outcome.writes)))
