"""What the browser tools need from the rest of Gofer during one tool call."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from gofer.agent import errand
from gofer.agent.documents import Documents, hold_download
from gofer.agent.events import Stepped, Wrote
from gofer.agent.judge import Judge
from gofer.agent.secret_host import SecretHost, stored_login
from gofer.agent.storage.home import Home
from gofer.agent.tool import Context
from gofer.browser_tools.host import Approver, Commit, Errand, File, Finding, Picture, SiteReply, Stakes, StepOutcome
from gofer.browser_tools.tabs.session import Session
from gofer.errors import GoferError

UsersOwn = Callable[[str, bool, str], Awaitable[list[str]]]
"""As `Memory.users_own`."""


class CallHost(SecretHost):
    def __init__(
        self, home: Home, documents: Documents, session: Session, context: Context, judge: Judge, users_own: UsersOwn
    ) -> None:
        super().__init__(home, session, context)
        self._documents = documents
        self._judge, self._users_own, self._state = judge, users_own, context.user.state
        self.previews: dict[str, str] = {}

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        name, line = await hold_download(self._home.database, self._context, name, data, origin)
        self.previews[name] = line
        return line

    async def held(self, name: str) -> File:
        return await self._documents.fetch(self._context, name)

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

    async def stakes(self, commit: Commit, like: str, endpoints: Mapping[str, str]) -> Stakes | None:
        return await self._judge.stakes(self._state, commit, like, endpoints)

    async def outcome(self, commit: Commit, lines: Sequence[str]) -> Finding | None:
        return await self._judge.outcome(commit, lines)

    async def approve(self, commit: Commit, picture: Picture) -> Approver | None:
        return await self._context.user.approve(await self._covering(commit), picture)

    async def sending(self, commit: Commit) -> None:
        await self._context.user.sending(commit)
        await self._before_sending(commit)

    async def sent(self, commit: Commit, reply: SiteReply) -> None:
        await self._after_sending(reply)
        await self._context.user.sent(replace(reply, spent=self._session.is_spent(reply.url)))

    async def stepped(self, outcome: StepOutcome) -> None:
        await self._record_step(outcome)
        await self._context.user.step_boundary()

    async def _record_step(self, outcome: StepOutcome) -> None:
        event = Stepped(
            step=await self._after_step(outcome.step, outcome.ok),
            ok=outcome.ok,
            text=outcome.text,
            url=outcome.url,
            profile=self._session.profile,
            writes=list(outcome.writes),
            repeat=outcome.repeat,
            idle=outcome.idle,
            ticked=outcome.ticked,
            control=outcome.control,
            turned_away=self._was_turned_away(outcome),
        )
        await self._home.record.append(self._context.thread, event)

    def _was_turned_away(self, outcome: StepOutcome) -> bool:
        return bool(not outcome.ok and (tab := self._session.current_tab) and tab.is_turned_away)


class OpeningHost(CallHost):
    """For a page that Gofer opens by itself. That is no step of the model's, but what the page sends is recorded."""

    async def http_login(self, origin: str, refused: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        """The user is not asked: naming a site is not yet asking to sign in there."""
        self._typed_on.add(origin)
        if login := await stored_login(self._vault, origin, refused):
            return login
        raise GoferError(f"{origin} wants a user name and password (HTTP 401). A goto there asks the user.", "site")

    async def stepped(self, outcome: StepOutcome) -> None:
        if self._was_turned_away(outcome):  # The user is offered the page.
            await self._record_step(outcome)
        elif outcome.writes:
            await self._home.record.append(self._context.thread, Wrote(writes=list(outcome.writes)))
