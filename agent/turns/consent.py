"""Approvals of commits, and questions to the user. They are enforced here, never by the prompt."""

import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Literal

from gofer.agent.events import Approval, Decided, Question, Receipt, Sending
from gofer.agent.storage.record import Blob
from gofer.agent.threads.closing import verdict
from gofer.agent.threads.parts import Sent
from gofer.agent.threads.plain import plain
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.turns.repeats import earlier_sending, fingerprint, warning, warning_of_hand
from gofer.browser_tools.host import Approver, Commit, Picture, SiteReply, UserRefused
from gofer.errors import GoferError
from gofer.urls import is_mail_server, origin_of

_SHOWN = (
    "url", "action", "fields", "files", "harm", "page", "title", "control", "about", "sentence", "old", "details",
    "empty", "request", "together", "endpoint", "admits", "card_use",
)  # fmt: skip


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

    def __init__(self, thread: Thread, ask: str | None, step_boundary: Callable[[], Awaitable[None]]) -> None:
        """`ask` is GOFER_ASK."""
        self._thread, self._ask, self._step_boundary = thread, ask, step_boundary
        self.waited_s = 0.0

    @property
    def state(self) -> State:
        return self._thread.state

    async def approve(self, commit: Commit, picture: Picture) -> Approver | None:
        earlier = await earlier_sending(self._thread.home, commit)
        while True:
            by = await self._put_to_user(commit, picture, earlier)
            # Another thread may have sent the same while the card waited.
            now = await earlier_sending(self._thread.home, commit) if by else earlier
            if _id_of(now) == _id_of(earlier):
                return by
            earlier = now

    async def _put_to_user(self, commit: Commit, picture: Picture, earlier: Sent | None) -> Approver | None:
        thread, state = self._thread, self._thread.state
        by_hand = warning_of_hand(state, commit)
        standing = await self._standing_answer(commit, earlier)
        if by_hand and standing:
            standing = "no" if any(said.approve_all for said in state.said_this_turn) else None
        shot = await picture() if standing != "errand" else None
        blobs = [Blob(shot)] if shot else []
        approval = Approval(
            id=secrets.token_hex(6),
            **{name: getattr(commit, name) for name in _SHOWN},
            level=None if commit.admits else commit.level or "unjudged",
            picture=blobs[0].hash if blobs else None,
            warning=await warning(thread.home, earlier) if earlier else by_hand,
            repeats=_id_of(earlier),
            standing=standing is not None,
        )
        decided = Decided(
            approval=approval.id, approve=standing != "no", by="errand" if standing == "errand" else "standing"
        )
        async with thread.lock:
            if state.unread:
                raise UnreadMessage
            await thread.emit(*voided(state), approval, *[decided] * approval.standing, blobs=blobs)
        await self._wait(lambda: not state.approval)
        if not (state.decision and state.decision.approve) or standing == "no":
            raise _refusal(approval, state.decision)
        return None if state.decision.reads else standing or "user"

    async def sending(self, commit: Commit) -> None:
        thread, state = self._thread, self._thread.state
        async with thread.home.record.sending:
            earlier = await earlier_sending(thread.home, commit)
            async with thread.lock:
                if state.unread:
                    raise UnreadMessage
                if not (approved := state.approved):
                    raise GoferError("Not sent: it has no approval.")
                if earlier and _id_of(earlier) != approved.repeats:
                    raise AlreadySent(await warning(thread.home, earlier))
                await thread.emit(
                    Sending(
                        approval=approved.id, url=approved.url, action=approved.action, fingerprint=fingerprint(commit)
                    )
                )

    async def sent(self, reply: SiteReply) -> None:
        blobs = [Blob(reply.picture, lasting=True)] if reply.picture else []
        sent = self._thread.state.sent[-1]
        receipt = Receipt(
            url=reply.url,
            status=reply.status,
            text=reply.text,
            confirmed=reply.confirmed,
            approval=sent.sending.approval,
            why=plain(reply.why),
            spent=reply.spent,
            undone=reply.undone,
            more=reply.more,
            evidence=reply.evidence,
            stayed=reply.stayed,
            picture=blobs[0].hash if blobs else None,
        )
        if receipt.confirmed:
            receipt = receipt.model_copy(update={"verdict": verdict(sent.card, receipt)})
        await self._thread.emit(receipt, blobs=blobs)

    async def ask(self, question: Question) -> None:
        async with self._thread.lock:
            if not self._thread.state.unread:
                await self._thread.emit(question)
        await self._wait(lambda: self._thread.state.unread or not self._thread.state.question)

    async def step_boundary(self) -> None:
        await self._step_boundary()

    async def _wait(self, condition: Callable[[], object]) -> None:
        started = time.monotonic()
        await self._thread.until(condition)
        self.waited_s += time.monotonic() - started

    async def _standing_answer(self, commit: Commit, earlier: Sent | None) -> Approver | Literal["no"] | None:
        """What the user has decided beforehand. None if they must be asked."""
        state, trust = self._thread.state, self._thread.home.trust
        if commit.asked and not earlier and not await trust.asks_every_change(self._ask):
            return "errand"
        if state.open and any(said.approve_all for said in state.said_this_turn):
            if not earlier:
                return "user"
            again = any(sent.sending == earlier.sending for sent in state.sent_this_turn)
            has_values = bool(commit.form or commit.files)
            return "no" if earlier.unknown or (earlier.confirmed and again and has_values) else "user"
        if earlier or commit.admits:
            return None
        if commit.covered and state.user_approved_at > state.said_at:
            return "user"
        same_origin = origin_of(commit.url) is not None and origin_of(commit.url) == origin_of(
            commit.page or commit.url
        )
        return "trust" if same_origin and await trust.is_always_approved(commit.url) else None


async def decide(thread: Thread, approval: str, approve: bool, always: bool, reads: bool = False) -> None:
    async with thread.lock:
        waiting = thread.state.approval
        if not waiting or waiting.id != approval:
            raise GoferError("That approval no longer waits for an answer.")
        if reads and not (approve and waiting.endpoint):
            raise GoferError("Only a card with an endpoint can be marked as only reading, and only by approving it.")
        if reads and waiting.endpoint:
            await thread.home.trust.mark_reading(waiting.endpoint)
        elif approve and always and not is_mail_server(waiting.url) and not waiting.admits:
            await thread.home.trust.approve_always(waiting.url)
        await thread.emit(Decided(approval=approval, approve=approve, by="user", reads=reads))


async def withdraw(thread: Thread, approval: str) -> None:
    """Stop waiting for an answer. The commit is not sent."""
    async with thread.lock:
        if thread.state.approval and thread.state.approval.id == approval:
            await thread.emit(*voided(thread.state))


def voided(state: State) -> list[Decided]:
    """Closes an approval that was never answered, or was granted and never used."""
    unused = state.approval or state.approved
    return [Decided(approval=unused.id, approve=False, by="void")] if unused else []


def _id_of(sent: Sent | None) -> str | None:
    return sent.sending.approval if sent else None


def _refusal(approval: Approval, decision: Decided | None) -> GoferError:
    match decision:
        case Decided(by="correction"):
            return UnreadMessage()
        case Decided(by="standing"):
            return AlreadySent(approval.warning)
        case Decided(by="void"):
            return Unanswered()
    return UserRefused()
