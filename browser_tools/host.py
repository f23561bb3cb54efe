"""What passes between the browser tools and whoever calls them."""

import re
from dataclasses import dataclass
from typing import Protocol

from gofer.browser_tools.step import Step
from gofer.errors import Cause


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    data: bytes


@dataclass(frozen=True)
class PageControl:
    name: str
    is_field: bool
    ref: int | None
    """None if no snapshot has given it one."""
    place: str
    """The same after a reload, unlike `ref`, as long as the line that it stands on reads the same."""


@dataclass(frozen=True)
class PageView:
    url: str
    title: str
    text: str
    """The snapshot, as the model gets it."""
    gist: str
    """The page's own words without refs, menus and buttons: what is worth keeping once the page is left."""
    profile: str
    controls: tuple[PageControl, ...] = ()


def without_refs(snapshot: str) -> str:
    """For comparing or keeping a page's text, since each load gives new refs."""
    return re.sub(r"(?<=\[)@\d+ ?", "", snapshot)


@dataclass(frozen=True)
class StepOutcome:
    step: Step
    """As it was run, but with a ref replaced by its control's name, so that it can be read and run again later."""
    ok: bool
    text: str
    url: str
    """Where the tab was after the step."""
    cause: Cause | None = None


@dataclass(frozen=True)
class BatchResult:
    ok: bool
    report: str
    """What the page said (errors, notices, dialogs, new files), then each step's outcome."""
    page: PageView
    cause: Cause | None = None


@dataclass(frozen=True)
class Commit:
    """Something hard to take back that a step is about to send. Every value is read from the page."""

    url: str
    action: str
    fields: dict[str, str]
    files: list[str]


@dataclass(frozen=True)
class SiteReply:
    url: str
    status: int | None
    text: str
    confirmed: bool
    why: str
    """Why it is not confirmed; empty when it is."""
    picture: bytes | None
    spent: bool = False
    """Loading `url` again would send the commit again."""
    undone: bool = False
    """The site refused it or nothing left, so sending it again cannot file it twice."""


class Host(Protocol):
    """A method that raises `GoferError` fails the step with that sentence. Any other exception passes through."""

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        """Keep a download. Returns a line with the name it is held under and the start of its text."""

    async def held(self, name: str) -> File: ...

    async def reveal(self, value: str, origin: str) -> str:
        """Put in each `{{secret:NAME}}`, provided that it is bound to `origin`, the origin of the field's frame."""

    def mask(self, text: str) -> str:
        """Hide secrets. Apply it before cutting text short: half a secret is no longer recognised."""

    async def typed_password(self, value: str, origin: str) -> None:
        """A value that is no vault secret is about to go into a password field."""

    async def approve(self, commit: Commit, picture: bytes | None) -> None:
        """Wait for the user. Returns only if these values may be sent."""

    async def sending(self, commit: Commit) -> None:
        """Called last before the approved commit leaves, after its values were read again and found the same."""

    async def sent(self, commit: Commit, reply: SiteReply) -> None: ...

    async def stepped(self, outcome: StepOutcome) -> None:
        """Called after every step, failed ones too."""
