"""The working state of a thread: a fold over its events, of bounded size however long the thread grows."""

import json
from collections import deque
from dataclasses import dataclass, field

from gofer.agent import events as e
from gofer.agent.storage.record import AGED_OUT
from gofer.agent.threads.entered import entered_after
from gofer.agent.threads.parts import ByHand, Evidence, Exchange, Fact, Message, Sent, Withheld
from gofer.browser_tools.host import Write, without_refs
from gofer.browser_tools.step import Step
from gofer.text import digest, one_line
from gofer.urls import site_of

_READS_KEPT = 60
_NOTES_KEPT = 100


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
    looked: e.Looked | None = None
    """Until the model has made its next call."""
    entered: dict[str, Step] = field(default_factory=dict)
    """What stands in the page and has not been sent, as the steps that would put it in again."""
    by_hand: deque[ByHand] = field(default_factory=lambda: deque(maxlen=10))
    files: deque[e.FileHeld] = field(default_factory=lambda: deque(maxlen=40))

    question: e.Question | None = None
    approval: e.Approval | None = None
    """Waits for the user."""
    approved: e.Approval | None = None
    """May be sent, and has not been yet."""
    decision: e.Decided | None = None
    ended_at: int = 0
    user_approved_at: int = 0
    said_at: int = 0
    admitted: set[str] = field(default_factory=set)
    """The sites that the user has let into the errand on a card."""
    sent: deque[Sent] = field(default_factory=lambda: deque(maxlen=50))
    sent_this_turn: list[Sent] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    unjudged: dict[tuple[object, ...], Write] = field(default_factory=dict)
    """The turn's writes that were no part of a commit and are not known to only read."""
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
    def users_words(self) -> list[str]:
        """A scheduled task is left out: the model may have worded it after a page."""
        request = [self.request] if self.request and self.request not in self.messages else []
        return [message.said.text for message in (*request, *self.messages) if message.said.via != "schedule"]

    def apply(self, event: e.Event) -> None:
        before, self.seq = self.seq, event.seq
        match event:
            case e.Said():
                self.unread.append(event)
                self.question, self.said_at = None, event.seq
            case e.TurnStarted():
                self.turn, self.open, self.started_at = event.turn, True, event.seq
                self.tally, self.answer = Tally(), None
                self.sent_this_turn, self.withheld = [], []
                self.unjudged = {each.write.key: each.write for each in self.by_hand if each.seq > self.ended_at}
            case e.TurnEnded():
                self.open, self.question, self.ended_at = False, None, event.seq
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
            case e.ModelCall(purpose="judging") if self.open:
                self.tally.usd += event.usd or 0
            case e.Noted():
                self._note(event)
            case e.ToolCall():
                self.exchanges.append(Exchange(event, self.last_call.seq if self.last_call else 0))
                self.looked = self.looked if event.by == "gofer" else None
            case e.Looked():
                self.looked = event
                self.entered = self.entered if event.why == "again" else {}
                self._keep_read(event.read, event.text, event.seq)
            case e.Stepped():
                self._step(event)
                # The writes of the step that sent a commit are recorded after its receipt.
                if (sent := self.sent[-1] if self.sent else None) and sent.receipt and sent.receipt.seq == before:
                    self._sent_after_all(sent)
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
            case e.Approval() | e.Decided() | e.Sending() | e.Receipt():
                self._commit(event)
            case e.Wrote():
                self._wrote(event.writes)
            case e.Notice(kind="waiting"):
                self.tally.queued = True
            case e.Notice(kind="entered"):
                if self.question and self.question.sign_in and (site := site_of(self.question.sign_in.origin)):
                    self.admitted.add(site)
                self.question = None
                self.tally.progress()
            case e.Notice(kind="damaged"):
                self.damaged = 0
            case e.Unreadable():
                self.damaged += 1
                if event.was == "sending":
                    self._commit(e.Sending(turn=event.turn, approval="", url="", action="", fingerprint=""))

    def _commit(self, event: e.Approval | e.Decided | e.Sending | e.Receipt) -> None:
        match event:
            case e.Approval():
                self.approval = event
                again = any(sent.sending.approval == event.repeats for sent in self.sent_this_turn)
                self.withheld += [Withheld(event)] * (self.open and not again and not event.admits)
            case e.Decided():
                asked, self.approval, self.decision = self.approval, None, event
                self.approved = asked if asked and event.approve and not (event.reads or asked.admits) else None
                self.admitted |= {asked.admits} if asked and asked.admits and event.approve else set()
                self.admitted.update(asked.card_use.sites if asked and asked.card_use and event.approve else ())
                self.user_approved_at = event.seq if event.approve and event.by == "user" else self.user_approved_at
                if self.withheld and self.withheld[-1].approval.id == event.approval:
                    self.withheld[-1].decision = event
                    self.withheld = self.withheld[:-1] if event.reads else self.withheld
            case e.Sending():
                sent, self.approved = Sent(event, approval=self.approved), None
                sent.follows = next((each for each in self.sent_this_turn[-1:] if each.more), None)
                self.sent.append(sent)
                sent.entered, self.entered = self.entered, self.entered if sent.is_attachment else {}
                self.sent_this_turn += [sent] * self.open
                # A card that a hint made void comes again with the corrected values.
                same = (event.action, event.url)
                self.withheld = [each for each in self.withheld if (each.approval.action, each.approval.url) != same]
            case e.Receipt() if self.sent:
                self.sent[-1].receipt = event
                if not self.sent[-1].is_attachment:
                    self.entered = self.sent[-1].entered if event.undone else {}
                self._sent_after_all(self.sent[-1])

    def _wrote(self, writes: list[Write]) -> None:
        for write in (each for each in writes if each.by_hand):
            self.by_hand = deque((each for each in self.by_hand if each.write.key != write.key), self.by_hand.maxlen)
            self.by_hand += [ByHand(write, self.url, self.seq)] * (write.level is None)
        for write in writes if self.open else ():
            if write.level is None:
                self.unjudged[write.key] = write
            elif write.level == "none" and self.unjudged.get(write.key) == write.model_copy(update={"level": None}):
                del self.unjudged[write.key]

    def _sent_after_all(self, sent: Sent) -> None:
        """A draft or an upload needs no word of its own once the form that it belongs to is confirmed."""
        if not (sent.confirmed and (approval := sent.approval)):
            return
        shown = {*approval.files, *(one_line(f"{label}: {value}", 120) for label, value in approval.fields.items())}
        self.unjudged = {key: w for key, w in self.unjudged.items() if not (w.values and set(w.values) <= shown)}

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
        self._wrote(stepped.writes)
        self.entered = entered_after(self.entered, stepped, self.url)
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
        for page in result.passed:
            self._keep(Evidence(page.key, page.title, "", page.digest, result.seq, result.seq, page.url, page.gist))
        if not (read := result.read):
            return
        if result.reread:
            if known := self.reads.get(read.digest):
                known.asked = result.seq
                self._keep(known)
            return
        self._keep_read(read, result.text, result.seq)

    def _keep_read(self, read: e.Reading, whole: str, seq: int) -> None:
        text = whole[read.start :]
        # Text that has aged out gets a new digest, or reading it again would answer "already read".
        mark = digest(read.key, text) if text == AGED_OUT else read.digest
        evidence = Evidence(read.key, read.title, text, mark, seq, seq, read.url, read.gist)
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
