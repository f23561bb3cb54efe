"""What a verb is given, and what it returns."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.guard import Again, Guard
from gofer.browser_tools.commits.sites import admit
from gofer.browser_tools.host import Host, Repeat, UsedControl
from gofer.browser_tools.page.replies import Exposed
from gofer.browser_tools.snapshot.notation import quoted
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.activity import Activity
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Tab
from gofer.errors import GoferError


@dataclass(frozen=True)
class Done:
    """A verb's outcome."""

    text: str = "ok"
    changes: int | None = None
    """How often the document had changed before the action, for a step that should say if it changed nothing."""
    still: bool = False
    """The action is known to have set nothing going."""


@dataclass
class Progress:
    """How far a step has come. This is needed also when its verb never returns, as when the page goes away."""

    tab: Tab
    acted: bool = False
    """The deciding action has begun, so the step must not be tried again."""
    idle: bool = False
    """It has ended, and nothing changed on the page."""
    document: FrameDocument | None = None
    control: UsedControl | None = None
    names: dict[str, str] = field(default_factory=dict)
    """For each ref that the step used, a name that would do as well."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """The name of each download, and the host's line about it."""
    so_far: str = ""
    """What to say of it if it is stopped now."""
    shown: str = ""
    repeat: Repeat | None = None
    """These two go into the step's outcome."""

    def act(self, document: FrameDocument | None = None) -> None:
        """Call just before the deciding action."""
        self.acted, self.document = True, document or self.document


@dataclass(frozen=True)
class StepContext:
    step: Step
    rest: Sequence[Step]
    """The steps after it in its batch."""
    session: Session
    host: Host
    refs: Refs
    guard: Guard
    progress: Progress
    started: float = field(default_factory=time.monotonic)

    @property
    def tab(self) -> Tab:
        return self.progress.tab

    @property
    def following(self) -> Step | None:
        return self.rest[0] if self.rest else None

    @property
    def activity(self) -> Activity:
        return self.session.activity

    async def follow_tab(self) -> None:
        """Go on in the session's current tab."""
        self.progress.tab = await self.session.tab()

    async def clear(self, action: Action, again: Again | None = None, deciding: bool = True) -> bool:
        """Call before any action. True if it is a commit that was approved."""
        if action.objections and not self.guard.sending:
            raise GoferError(f"Nothing was sent: the form refuses {self.listed(action.objections, 12, 200)}.", "site")
        return await self.guard.clear(self.tab, replace(action, flagged=self.step.commit and deciding), again)

    async def admit(self, url: str, verb: str, fields: dict[str, str]) -> None:
        """Call before composing an address or typing. Returns only if `url` is on one of the errand's sites."""
        self.guard.screen.errand = await admit(self.guard.screen.errand, self.host, url, verb, fields)

    def holds_secret(self, exposed: Exposed, copying: bool) -> bool:
        texts = [exposed["held"], exposed["selected"] * copying]
        return exposed["secret"] or any(self.host.mask(text) != text for text in texts)

    def quote(self, text: str, size: int = 120) -> str:
        return quoted(text, self.host.mask, size)

    def listed(self, names: Sequence[str], most: int = 25, size: int = 60) -> str:
        more = f" and {len(names) - most} more" if len(names) > most else ""
        return ", ".join(self.quote(name, size) for name in names[:most]) + more

    def needs(self, what: str | None, name: str) -> str:
        if not what or not what.strip():
            raise GoferError(f"{self.step.do} needs {name}.")
        return what.strip()
