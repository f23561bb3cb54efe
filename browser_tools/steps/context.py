"""What a step has to hand while it runs."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gofer.browser_tools.host import Host
from gofer.browser_tools.snapshot.notation import quoted
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.browser_tools.tabs.tab import Tab
from gofer.browser_tools.tabs.tabs import Tabs
from gofer.errors import GoferError

if TYPE_CHECKING:
    from gofer.browser_tools.commits.guard import Commits


@dataclass
class StepContext:
    step: Step
    following: Step | None
    tab: Tab
    tabs: Tabs
    host: Host
    refs: Refs
    commits: Commits
    news: dict[str, int]
    """What the page has told the user during this batch, with its zone. Much of it is soon gone again."""
    started: float = field(default_factory=time.monotonic)
    done: str | None = None
    """The outcome so far. Set just before the deciding action, since the page may go away or stop right after it."""
    names: dict[str, str] = field(default_factory=dict)
    """For each ref that the step used, a name that would do as well."""
    acted_in: FrameDocument | None = None
    changes: int | None = None
    """How often `acted_in` had changed before the action, for a step that should say if it changed nothing."""
    still: bool = False
    """The action is known to have set nothing going."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """The name of each download, and the host's line about it."""

    def quote(self, text: str, size: int = 120) -> str:
        return quoted(text, self.host.mask, size)

    def listed(self, names: list[str], most: int = 25, size: int = 60) -> str:
        more = f" and {len(names) - most} more" if len(names) > most else ""
        return ", ".join(self.quote(name, size) for name in names[:most]) + more

    def heard(self, news: list[tuple[int, str]]) -> None:
        self.news.update({text: zone for zone, text in news})

    def needs(self, what: str | None, name: str) -> str:
        if not what or not what.strip():
            raise GoferError(f"{self.step.do} needs {name}.")
        return what.strip()
