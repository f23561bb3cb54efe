"""The working state of a thread: a fold over its events, of bounded size however long the thread grows."""

import json
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gofer.agent import events as e
from gofer.agent.storage.record import AGED_OUT
from gofer.browser_tools.host import without_refs
from gofer.text import clip, digest, words

_READS_KEPT = 60
_NOTES_KEPT = 100


@dataclass(frozen=True)
class Message:
    said: e.Said
    mode: e.Mode
    seq: int
    """When it was read, which is its place among the model's calls."""


@dataclass(frozen=True)
class Fact:
    text: str
    source: int


@dataclass(eq=False)
class Exchange:
    call: e.ToolCall
    round: int
    steps: list[e.Stepped] = field(default_factory=list)
    result: e.ToolResult | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.call.arguments.items() if name != "notes"}

    @property
    def report(self) -> str:
        """The result without what it read."""
        if not self.result:
            return ""
        return self.result.text[: self.result.read.start if self.result.read else None].strip()


@dataclass(eq=False)
class Evidence:
    """Something that was read."""

    key: str
    title: str
    text: str
    digest: str
    seq: int
    """The result that brought it."""
    asked: int
    """The last result that brought it or pointed to it."""
    url: str | None = None
    gist: str | None = None

    @property
    def source(self) -> str:
        return f"{clip(self.title, 80)} | {clip(self.url, 120)}" if self.url else clip(self.title, 160)

    @cached_property
    def words(self) -> frozenset[str]:
        return words(self.text)


@dataclass
class Sent:
    sending: e.Sending
    receipt: e.Receipt | None = None

    @property
    def confirmed(self) -> bool:
        return bool(self.receipt and self.receipt.confirmed)

    @property
    def unknown(self) -> bool:
        return not (self.receipt and (self.receipt.confirmed or self.receipt.undone))


@dataclass
class Tally:
    """What the open turn has used, and whether it is getting anywhere."""

    rounds: int = 0
    usd: float = 0
    ms: int = 0
    seen: set[str] = field(default_factory=set)
    idle: int = 0
    """Rounds in a row that brought nothing new."""
    nudge: e.Nudge | None = None
    idle_at_nudge: int = 0
    queued: bool = False
    """Waiting behind the cap on turns at once."""

    def progress(self) -> None:
        self.idle, self.nudge, self.queued = 0, None, False


@dataclass
class State:
    seq: int = 0
    turn: int = 0
    open: bool = False
    started_at: int = 0
    """The seq at which the latest turn started."""
    tally: Tally = field(default_factory=Tally)
    last_call: e.ModelCall | None = None

    unread: list[e.Said] = field(default_factory=list)
    dialogue: deque[Message | e.Answer | e.Reminder | e.TurnEnded] = field(default_factory=lambda: deque(maxlen=400))
    request: Message | None = None
    """The message that set the goal."""
    answer: e.Answer | None = None
    """Cleared when a further message is read."""
    answered_at: int = 0

    goal: str | None = None
    facts: list[Fact] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    next: str | None = None

    exchanges: deque[Exchange] = field(default_factory=lambda: deque(maxlen=120))
    reads: dict[str, Evidence] = field(default_factory=dict)
    page: Evidence | None = None
    url: str | None = None
    profile: str = "default"
    files: deque[e.FileHeld] = field(default_factory=lambda: deque(maxlen=40))

    question: e.Question | None = None
    approval: e.Approval | None = None
    """Waits for the user."""
    approved: e.Approval | None = None
    """May be sent, and has not been yet."""
    decision: e.Decided | None = None
    withheld: e.Approval | None = None
    """The turn's last commit, if it was not sent and is no repeat of one that was."""
    sent: deque[Sent] = field(default_factory=lambda: deque(maxlen=50))
    damaged: int = 0
    """Unreadable events that the user has not been told of."""

    @property
    def running(self) -> Exchange | None:
        return self.exchanges[-1] if self.exchanges and not self.exchanges[-1].result else None

    @property
    def messages(self) -> list[Message]:
        return [item for item in self.dialogue if isinstance(item, Message)]

    @property
    def said_this_turn(self) -> list[e.Said]:
        """By when it was read: a message may be stored in one turn and read in the next."""
        return [message.said for message in self.messages if message.seq > self.started_at]

    @property
    def sent_this_turn(self) -> list[Sent]:
        return [sent for sent in self.sent if sent.sending.turn == self.turn]

    def apply(self, event: e.Event) -> None:
        self.seq = event.seq
        match event:
            case e.Said():
                self.unread.append(event)
                self.question = None
            case e.TurnStarted():
                self.turn, self.open, self.started_at = event.turn, True, event.seq
                self.tally, self.answer, self.withheld = Tally(), None, None
            case e.TurnEnded():
                self.open, self.question = False, None
                if event.outcome != "done":
                    self.dialogue.append(event)
            case e.Heard():
                self._read_message(event)
            case e.ModelCall(purpose="acting"):
                self.last_call = event
                self.tally.rounds += 1
                self.tally.idle += 1
                self.tally.usd += event.usd or 0
                self.tally.ms += event.ms
            case e.Noted():
                self._note(event)
            case e.ToolCall():
                self.exchanges.append(Exchange(event, self.last_call.seq if self.last_call else 0))
            case e.Stepped():
                self._step(event)
            case e.ToolResult():
                self._finish(event)
            case e.FileHeld():
                self.files.append(event)
            case e.Nudge():
                self.tally.nudge, self.tally.idle_at_nudge = event, self.tally.idle
            case e.Answer():
                self.answer, self.answered_at = event, event.seq
                self.dialogue.append(event)
                self.tally.progress()
            case e.Reminder():
                self.dialogue.append(event)
            case e.Question():
                self.question = event
            case e.Approval():
                self.approval = event
                self.withheld = self.withheld if event.warning else event
            case e.Decided():
                self.approval, self.approved, self.decision = None, self.approval if event.approve else None, event
            case e.Sending():
                self.approved = self.withheld = None
                self.sent.append(Sent(event))
            case e.Receipt() if self.sent:
                self.sent[-1].receipt = event
            case e.Notice(kind="waiting"):
                self.tally.queued = True
            case e.Notice(kind="damaged"):
                self.damaged = 0
            case e.Unreadable():
                self.damaged += 1
                if event.was == "sending":
                    self.sent.append(Sent(e.Sending(turn=event.turn, approval="", url="", action="", fingerprint="")))

    def _read_message(self, heard: e.Heard) -> None:
        for said in [said for said in self.unread if said.seq == heard.message]:
            self.unread.remove(said)
            message = Message(said, heard.mode, heard.seq)
            self.dialogue.append(message)
            if heard.mode == "new_goal" or not self.request:
                self.request, self.goal, self.next = message, None, None
        self.answer = None
        self.tally.progress()
        self.tally.seen.clear()

    def _note(self, noted: e.Noted) -> None:
        notes, known = noted.notes, {fact.text for fact in self.facts}
        self.goal, self.next = notes.goal or self.goal, notes.next or self.next
        self.facts += [Fact(text, noted.source) for text in dict.fromkeys(notes.facts) if text not in known]
        self.facts = self.facts[-_NOTES_KEPT:]
        self.decisions = list(dict.fromkeys(self.decisions + notes.decisions))[-_NOTES_KEPT:]

    def _step(self, stepped: e.Stepped) -> None:
        if self.running:
            self.running.steps.append(stepped)
        if stepped.url.startswith("http"):
            self.url = stepped.url
            self.profile = stepped.profile

    def _finish(self, result: e.ToolResult) -> None:
        if not (exchange := self.running):
            return
        exchange.result, self.question = result, None
        self.tally.ms += result.ms
        if not result.reread and (signature := _signature(exchange, result)) not in self.tally.seen:
            self.tally.seen.add(signature)
            self.tally.progress()
        for name, text in result.previews.items():
            self._keep(Evidence(f"preview:{name}", name, text, digest(name, text), result.seq, result.seq))
        if not (read := result.read):
            return
        if result.reread:
            if known := self.reads.get(read.digest):
                known.asked = result.seq
                self._keep(known)
            return
        text = result.text[read.start :]
        # Text that has aged out gets a new digest, or reading it again would answer "already read".
        mark = digest(read.key, text) if text == AGED_OUT else read.digest
        evidence = Evidence(read.key, read.title, text, mark, result.seq, result.seq, read.url, read.gist)
        self._keep(evidence)
        if read.url:
            self.page, self.url = evidence, read.url

    def _keep(self, evidence: Evidence) -> None:
        self.reads.pop(evidence.digest, None)
        self.reads[evidence.digest] = evidence
        if len(self.reads) > _READS_KEPT:
            # Pages are many and mostly passed through, so the oldest page goes before any mail or file.
            older = list(self.reads.values())[:-10]
            del self.reads[next((read for read in older if read.url), older[0]).digest]


def _signature(exchange: Exchange, result: e.ToolResult) -> str:
    """The same for the same action with the same result. Refs do not count, since each load gives new ones."""
    steps = [stepped.step.model_dump() for stepped in exchange.steps]
    action = json.dumps(steps or exchange.arguments, sort_keys=True)
    content = result.text[result.read.start :] if result.read else result.text
    outcome = result.read.digest if result.read and not result.read.url else without_refs(content)
    return digest(exchange.call.name, action, outcome)
