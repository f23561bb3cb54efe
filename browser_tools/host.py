"""What passes between the browser tools and whoever calls them."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol

from pydantic import BaseModel, ConfigDict

from gofer.browser_tools.step import Step
from gofer.errors import Cause, GoferError
from gofer.urls import endpoint_of, site_of

Level = Literal["none", "change", "final"]
Harm = Literal["spends", "destroys"]
Evidence = Literal["words", "created", "shown", "read_back", "gone"]
Approver = Literal["user", "trust", "errand"]
"""Who let a commit go: the user for this one, their trust in its origin, or their words that asked for it."""
Picture = Callable[[], Awaitable[bytes | None]]
BOX_CHARS = 300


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
class Outline:
    """What a page, or the dialog that is open on it, offers. It has nothing of what was entered there."""

    FILL: ClassVar[str] = "fill in"
    """In a way, the steps that enter values."""

    url: str
    title: str
    in_dialog: bool
    fields: tuple[str, ...]
    controls: tuple[str, ...]
    buttons: tuple[str, ...] = ()
    """Those of the controls that finish its form or dialog."""
    passwords: tuple[str, ...] = ()
    """The names of its password fields."""
    start: str = ""
    way: tuple[str, ...] = ()
    """Every step that led here from what the address `start` shows. Empty if they are not known."""
    at_address: bool = True
    """It is what `url` showed, with no further step."""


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


class Write(BaseModel):
    """A request or socket message that may have changed something on a site."""

    model_config = ConfigDict(frozen=True)

    method: str
    """`SOCKET` for a WebSocket message."""
    host: str
    path: str
    operation: str = ""
    """What it asks for, on a site that has one address for everything."""
    status: int | None = None
    level: Level | None = None
    """Null if it was not judged."""
    after: str = ""
    """The action before it."""
    values: list[str] = []
    """What had been entered and not yet sent, as `label: value`."""
    count: int = 1
    dropped: bool = False
    """It needed an approval that could not be asked for, so it never left."""
    by_hand: bool = False
    """It left while the user worked the page."""

    @property
    def key(self) -> tuple[object, ...]:
        """The same for each round of a poll."""
        return self.method, self.host, self.path, self.operation, self.after, self.dropped, *self.values


class UsedControl(BaseModel):
    """The control of a click or fill, just before it was used. It has none of the form's values."""

    model_config = ConfigDict(frozen=True)

    kind: str
    """As in a snapshot, or `code` for a card's security code."""
    name: str
    question: str = ""
    """Of a group of radio buttons."""
    options: list[str] = []
    """Those of such a group or of a list, unless they are many."""
    field: str = ""
    """The same for each use of one field or group."""
    in_row: bool = False
    form: str = ""
    """The same while the same fields are shown, of which `filled` have a value."""
    filled: int = 0
    untouched: dict[str, list[str]] = {}
    """For a button, the fields of its form that no step has changed, with their options."""


class Repeat(BaseModel):
    """What an `each` step has made of the steps after it."""

    rows: list[str]
    steps: list[Step]
    """As many for each row."""
    replaces: int
    """How many steps of the batch they stand for."""
    body: list[Step] = []
    """Those steps, with their blanks."""

    @property
    def size(self) -> int:
        return len(self.steps) // len(self.rows)


@dataclass(frozen=True)
class StepOutcome:
    step: Step
    """As it was run, but with a ref replaced by its control's name, so that it can be read and run again later."""
    ok: bool
    text: str
    url: str
    """Where the tab was after the step."""
    cause: Cause | None = None
    writes: Sequence[Write] = ()
    idle: bool = False
    """Nothing changed on the page."""
    ticked: bool | None = None
    """For a click on a checkbox, switch or radio button, how it left it."""
    control: UsedControl | None = None
    shown: str = ""
    """The rows that it read, for the report."""
    repeat: Repeat | None = None


@dataclass(frozen=True)
class BatchResult:
    ok: bool
    report: str
    """What the page said (errors, notices, dialogs, new files), then each step's outcome."""
    page: PageView
    cause: Cause | None = None
    passed: Sequence[PageView] = ()
    """The pages on the way, without their snapshots."""


@dataclass(frozen=True)
class Errand:
    """Where the user has sent Gofer, and whom it can ask."""

    sites: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()
    """Hosts that count on every port."""
    reading: frozenset[str] = frozenset()
    """Endpoints, and families of them, that are known to only read."""
    has_judge: bool = False
    exempt: bool = False
    """The steps are the caller's own, who already holds whatever they type."""

    def covers(self, url: str) -> bool:
        endpoint = endpoint_of(url)
        return endpoint is not None and (site_of(url) in self.sites or endpoint.host in self.hosts)


class SignInField(BaseModel):
    label: str
    kind: Literal["user", "password", "code", "text"]
    filled: bool = False
    """The page has a value in it, which may stay."""


class SignIn(BaseModel):
    """What a site asks for before it lets someone in."""

    origin: str
    fields: list[SignInField]


class CardUse(BaseModel):
    """Leave to type a stored payment card into the pages of these sites."""

    name: str
    label: str
    sites: list[str]
    button: str = ""
    """A click that sends the card on without paying, and that the same approval covers."""


@dataclass(frozen=True)
class StoredCard:
    """A payment card without its number and code."""

    name: str
    label: str
    month: int
    year: int
    holder: str
    sites: frozenset[str]
    """Those that the user has just let have it."""


@dataclass(frozen=True)
class Commit:
    """Something that a step is about to change or send. Every value is read from the page."""

    url: str
    """The page, or the destination if that is on another host."""
    action: str
    fields: dict[str, str]
    files: list[str]
    page: str = ""
    level: Literal["change", "final"] | None = None
    """None if there is no verdict."""
    asked: bool = False
    """The user's words ask for it, and the site is the errand's."""
    harm: Harm | None = None
    title: str = ""
    """Of the page."""
    control: str = ""
    about: str = ""
    """The row or item that the control belongs to."""
    sentence: str = ""
    """The dialog or sentence that the control stands in."""
    old: dict[str, str] = field(default_factory=dict)
    """For each field that this commit changes, what it held before."""
    form: dict[str, str] = field(default_factory=dict)
    """The fields of the control's own form."""
    details: list[str] = field(default_factory=list)
    """The page's lines with the goods and the total."""
    empty: list[str] = field(default_factory=list)
    """The fields of its form that hold nothing."""
    request: str = ""
    endpoint: str | None = None
    """Set if the user may mark it as only reading."""
    together: int = 1
    """How many like commits the card lists."""
    boxes: list[str] = field(default_factory=list)
    """For the judge alone: all the boxes that are set alike, this one too. They take at most `BOX_CHARS`."""
    earlier: list[str] = field(default_factory=list)
    """For the judge alone: actions just before this one, which the request may really come from."""
    covered: bool = False
    """The last card that the user approved showed this too."""
    admits: str | None = None
    """Set if this only asks to take that site into the errand."""
    card_use: CardUse | None = None
    hidden: Sequence[str] = field(default=(), repr=False, compare=False)
    """The passwords that it sends. Only `Host.sending` gets them."""


@dataclass(frozen=True)
class Stakes:
    """The judge's verdict on a commit."""

    level: Level
    asked: bool
    harm: Harm | Literal["neither"] | None = None


@dataclass(frozen=True)
class Finding:
    """The judge's reading of what a site said."""

    verdict: Literal["done", "refused", "more", "unclear"]
    quote: str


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
    more: bool = False
    """The site asks a question or for a further step: it is neither done nor refused."""
    evidence: Evidence | None = None
    stayed: bool = False
    """The page took it and was not seen to send anything."""


class UserRefused(GoferError):
    """From `Host.approve`, for a plain no."""

    def __init__(self) -> None:
        super().__init__("Not sent: the user refused. Do not try it again unless they ask.")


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

    async def typed_card_detail(self, value: str, origin: str) -> None:
        """A card's number or code that is not from the vault is about to go into a field."""

    async def unsent_password(self, name: str, origin: str) -> str | None:
        """The one that was made for `{{new-secret:NAME}}`, until it is sent."""

    async def keep_unsent_password(self, name: str, origin: str, password: str) -> str:
        """Returns a placeholder for it."""

    async def payment_card(self, name: str) -> StoredCard: ...

    async def http_login(self, origin: str, refused: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        """The next user name and password to try, stored or asked for."""

    async def errand(self) -> Errand: ...

    async def belongs(self, url: str) -> bool:
        """Whether the judge takes that site into the errand."""

    async def was_mailed(self, url: str) -> bool:
        """Whether it is a link in a mail that was read, and so not an address that the model composed."""

    async def is_users_own(self, value: str) -> bool:
        """Whether it is in the user's words or their own memories."""

    async def stakes(self, commit: Commit, like: str, endpoints: Mapping[str, str]) -> Stakes | None:
        """None if there is no verdict. One serves every commit with the same `like`.

        If the judge finds that `endpoints` always only read, the errand lists them and their families from then on.
        """

    async def outcome(self, commit: Commit, lines: Sequence[str]) -> Finding | None:
        """What the page's new lines say of the commit. None if there is no verdict."""

    async def approve(self, commit: Commit, picture: Picture) -> Approver | None:
        """Wait for the user if need be. Returns only if it may be sent; None if they say that it only reads."""

    async def sending(self, commit: Commit) -> None:
        """Called last before the approved commit leaves, after its values were read again and found the same."""

    async def sent(self, commit: Commit, reply: SiteReply) -> None: ...

    async def stepped(self, outcome: StepOutcome) -> None:
        """Called after every step, failed ones too."""
