"""What a thread's state is made of: messages, calls, reads and commits, each with what became of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gofer.agent import events as e
from gofer.browser_tools.host import Write
from gofer.browser_tools.step import Step
from gofer.text import clip, words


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
        return {name: value for name, value in self.call.arguments.items() if name not in ("notes", "answer")}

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
    approval: e.Approval | None = None
    entered: dict[str, Step] = field(default_factory=dict)
    follows: "Sent | None" = None
    """The commit just before it, if the site asked more of that."""

    @property
    def card(self) -> e.Approval | None:
        """The one that says what it does. A "Yes" to the site's question does what was asked about."""
        own, earlier = self.approval, self.follows
        if not (own and earlier and earlier.receipt) or own.harm or self.is_change:
            return own
        in_question = bool(earlier.receipt.text) and earlier.receipt.text in own.sentence
        is_answer = in_question or not (own.old or own.files)
        return card if is_answer and (card := earlier.card) and card.harm == "destroys" else own

    @property
    def is_change(self) -> bool:
        """What was not judged counts as final."""
        return self.approval is not None and self.approval.level == "change"

    @property
    def is_attachment(self) -> bool:
        """A file that the page sent ahead of its form, whose other values are still to go."""
        return self.is_change and self.sending.action.startswith("upload ")

    @property
    def more(self) -> bool:
        return bool(self.receipt and self.receipt.more)

    @property
    def confirmed(self) -> bool:
        return bool(self.receipt and self.receipt.confirmed)

    @property
    def unknown(self) -> bool:
        return not (self.receipt and (self.receipt.confirmed or self.receipt.undone or self.receipt.more))


@dataclass
class Withheld:
    """A commit that was asked about and not sent."""

    approval: e.Approval
    decision: e.Decided | None = None


@dataclass(frozen=True)
class ByHand:
    """Something that left while the user worked the page."""

    write: Write
    page: str | None
    """Where Gofer had last been."""
    seq: int
