"""Approvals of commits, and questions to the user. They are enforced here, never by the prompt."""

import json
import secrets
import time
from collections.abc import Awaitable, Callable
from datetime import datetime
from urllib.parse import urlsplit

from gofer.agent.events import Approval, Decided, Question, Receipt, Sending
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import Blob
from gofer.agent.threads.state import Sent, State
from gofer.agent.threads.thread import Thread
from gofer.browser_tools.host import Commit, SiteReply
from gofer.errors import GoferError
from gofer.text import digest


class UserRefused(GoferError):
    def __init__(self) -> None:
        super().__init__("Not sent: the user refused. Do not try it again unless they ask.")


class UnreadMessage(GoferError):
    def __init__(self) -> None:
        super().__init__("Not sent: the user has just written. Read their message first.")


class Unanswered(GoferError):
    def __init__(self) -> None:
        super().__init__(
            "Not sent: it needs the user's approval, and none was given. Do not try it again unless they ask."
        )


class AlreadySent(GoferError):
    def __init__(self, warning: str | None) -> None:
        super().__init__(f"Not sent. {warning}")


class ThreadUser:
    """The `User` of a thread's tools."""

    def __init__(self, thread: Thread, step_boundary: Callable[[], Awaitable[None]]) -> None:
        self._thread, self._step_boundary = thread, step_boundary
        self.waited_s = 0.0

    async def approve(self, commit: Commit, picture: bytes | None) -> None:
        thread, state = self._thread, self._thread.state
        # In any thread: the same claim asked for twice is still filed twice.
        found = await thread.home.record.last_sending(fingerprint(commit))
        earlier = Sent(*found) if found else None
        standing = await self._standing_answer(commit, earlier)
        blobs = [Blob(picture)] if picture else []
        approval = Approval(
            id=secrets.token_hex(6),
            url=commit.url,
            fields=commit.fields,
            files=commit.files,
            action=commit.action,
            picture=blobs[0].hash if blobs else None,
            warning=await _warning(thread.home, earlier) if earlier else None,
            standing=standing is not None,
        )
        async with thread.lock:
            if state.unread:
                raise UnreadMessage
            decided = [] if standing is None else [Decided(approval=approval.id, approve=standing, by="standing")]
            await thread.emit(*voided(state), approval, *decided, blobs=blobs)
        await self._wait(lambda: not state.approval)
        if not state.approved:
            raise _refusal(approval, state.decision)

    async def sending(self, commit: Commit) -> None:
        async with self._thread.lock:
            state = self._thread.state
            if state.unread:
                raise UnreadMessage
            if not (approved := state.approved):
                raise GoferError("Not sent: it has no approval.")
            await self._thread.emit(
                Sending(approval=approved.id, url=approved.url, action=approved.action, fingerprint=fingerprint(commit))
            )

    async def sent(self, reply: SiteReply) -> None:
        blobs = [Blob(reply.picture, lasting=True)] if reply.picture else []
        receipt = Receipt(
            url=reply.url,
            status=reply.status,
            text=reply.text,
            confirmed=reply.confirmed,
            approval=self._thread.state.sent[-1].sending.approval,
            why=reply.why,
            spent=reply.spent,
            undone=reply.undone,
            picture=blobs[0].hash if blobs else None,
        )
        await self._thread.emit(receipt, blobs=blobs)

    async def ask(self, question: Question) -> None:
        async with self._thread.lock:
            if not self._thread.state.unread:
                await self._thread.emit(question)
        await self._wait(lambda: self._thread.state.unread)

    async def step_boundary(self) -> None:
        await self._step_boundary()

    async def _wait(self, condition: Callable[[], object]) -> None:
        started = time.monotonic()
        await self._thread.until(condition)
        self.waited_s += time.monotonic() - started

    async def _standing_answer(self, commit: Commit, earlier: Sent | None) -> bool | None:
        """What the user has decided beforehand, by `--yes` or "always for this site". None if they must be asked."""
        state = self._thread.state
        if state.open and any(said.approve_all for said in state.said_this_turn):
            if not earlier:
                return True
            again = any(sent.sending == earlier.sending for sent in state.sent_this_turn)
            has_values = bool(commit.fields or commit.files)
            return not (earlier.unknown or (earlier.confirmed and again and has_values))
        if earlier or not commit.url.startswith("http"):
            return None
        return True if await self._thread.home.trust.is_always_approved(commit.url) else None


async def decide(thread: Thread, approval: str, approve: bool, always: bool) -> None:
    async with thread.lock:
        waiting = thread.state.approval
        if not waiting or waiting.id != approval:
            raise GoferError("That approval no longer waits for an answer.")
        if approve and always:
            await thread.home.trust.approve_always(waiting.url)
        await thread.emit(Decided(approval=approval, approve=approve, by="user"))


async def withdraw(thread: Thread, approval: str) -> None:
    """Stop waiting for an answer. The commit is not sent."""
    async with thread.lock:
        if thread.state.approval and thread.state.approval.id == approval:
            await thread.emit(*voided(thread.state))


def voided(state: State) -> list[Decided]:
    """Closes an approval that was never answered, or was granted and never used."""
    unused = state.approval or state.approved
    return [Decided(approval=unused.id, approve=False, by="void")] if unused else []


def fingerprint(commit: Commit) -> str:
    """The same for the same values sent to the same site. Without values, the page and the button are compared."""
    values = {label: " ".join(value.split()).casefold() for label, value in commit.fields.items() if value.strip()}
    if not values and not commit.files:
        return digest(commit.url, commit.action)
    url = urlsplit(commit.url)
    return digest(url.netloc, url.path, json.dumps([values, sorted(commit.files)], sort_keys=True))


def _refusal(approval: Approval, decision: Decided | None) -> GoferError:
    match decision:
        case Decided(by="correction"):
            return UnreadMessage()
        case Decided(by="standing"):
            return AlreadySent(approval.warning)
        case Decided(by="void"):
            return Unanswered()
    return UserRefused()


async def _warning(home: Home, earlier: Sent) -> str:
    when = datetime.fromisoformat(earlier.sending.at).astimezone(await home.zone())
    known = "The site confirmed it." if earlier.confirmed else "The site did not confirm it."
    outcome = "Its outcome is unknown: check on the site first." if earlier.unknown else known
    return f"This was already sent on {when:%Y-%m-%d at %H:%M}. {outcome}"
