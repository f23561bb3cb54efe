"""What a client's frames do. On a bad line they come late, twice or out of order, and none may then do harm."""

from collections import deque
from datetime import UTC, datetime, timedelta

from gofer.agent.engine import Engine
from gofer.agent.events import Decided, Said
from gofer.agent.storage.deleted import was_deleted
from gofer.agent.turns.passing import PassingFrame
from gofer.errors import GoferError
from gofer.server.frames import ClientFrame, Decide, Ping, Say, Stop, Withdraw

_REMEMBERED = 2000
# A Stop that waited less is taken as pressed just now.
_PROMPT_S = 1


class ThreadDeleted(GoferError):
    def __init__(self) -> None:
        super().__init__("Not sent: the thread was deleted.")


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._record = engine, engine.services.home.record
        # By thread and id. A late copy waits in a connection, so it does not outlive the process.
        self._withdrawn: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED)
        self._done: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED)

    async def take(self, thread: str, frame: ClientFrame) -> PassingFrame | None:
        match frame:
            case Say():
                await self._engine.say(
                    thread,
                    frame.id,
                    frame.text,
                    approve_all=frame.approve_all,
                    check=lambda: self._check(thread, frame),
                )
            case Withdraw() if self._is_first(thread, frame.once):
                await self._withdraw(thread, frame.message)
            case Stop() if self._is_first(thread, frame.once) and not self._is_outdated(thread, frame):
                await self._engine.stop(thread)
            case Decide():
                await self._decide(thread, frame)
            case Ping():
                return {"type": "pong"}
        return None

    def _is_first(self, thread: str, once: str | None) -> bool:
        first = (thread, once) not in self._done
        if once and first:
            self._done.append((thread, once))
        return first

    async def _check(self, thread: str, say: Say) -> None:
        record, threads = self._record, self._engine.services.home.threads
        if known := say.knows:
            found = await record.events(thread, after=known.seq - 1, first=1) if known.seq else []
            if (known.seq and [event.at for event in found] != [known.at]) or await self._went(thread, say):
                raise ThreadDeleted
        if (thread, say.id) in self._withdrawn and not await threads.has_message(thread, say.id):
            raise GoferError("Not sent: it was taken back.")
        for earlier in say.replaces:
            self._withdrawn.append((thread, earlier))
            if await threads.has_message(thread, earlier):
                raise GoferError("Not sent: the first version had already reached Gofer. See above what came of it.")

    async def _went(self, thread: str, say: Say) -> bool:
        """Whether it had arrived unacknowledged, and was deleted with its thread."""
        return any([await was_deleted(self._record.database, thread, each) for each in (say.id, *say.replaces)])

    async def _withdraw(self, thread: str, message: str) -> None:
        self._withdrawn.append((thread, message))
        if await self._engine.has_message(thread, message) and message in [said.id for said in self._at_work(thread)]:
            await self._engine.stop(thread)

    def _is_outdated(self, thread: str, stop: Stop) -> bool:
        if not stop.waited_s or stop.waited_s < _PROMPT_S or not (messages := self._at_work(thread)):
            return False
        pressed = datetime.now(UTC) - timedelta(seconds=stop.waited_s)
        return all(datetime.fromisoformat(said.at) > pressed for said in messages)

    def _at_work(self, thread: str) -> list[Said]:
        state = self._engine.open_turns().get(thread)
        return [*state.said_this_turn, *state.unread] if state else []

    async def _decide(self, thread: str, frame: Decide) -> None:
        if frame.after_message and not await self._engine.has_message(thread, frame.after_message):
            raise GoferError("Nothing was decided: a message that you wrote before has not arrived. Send or edit it.")
        try:
            await self._engine.decide(thread, frame.approval, frame.approve, frame.always, frame.reads)
        except GoferError:
            events = await self._record.events(thread, types=["decided"], last=200) if frame.once else []
            earlier = next((e for e in events if isinstance(e, Decided) and e.approval == frame.approval), None)
            if not earlier or earlier.by not in ("user", "correction"):
                raise
            if earlier.by == "correction" and frame.approve:
                raise GoferError("Not approved: a message came first, and Gofer reads that.") from None
            if earlier.approve != frame.approve:
                raise GoferError(f"That was already {'approved' if earlier.approve else 'refused'}.") from None
