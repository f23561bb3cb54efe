"""What the functions in api.js answer. tsc checks them against replies.d.ts, generated from *replies.py."""

from typing import Literal, NotRequired, TypedDict

News = list[tuple[int, str]]
"""The errors and notices on show, each with its zone."""


class Control(TypedDict):
    """A control in a snapshot."""

    id: int
    kind: str
    name: str
    key: NotRequired[str]
    """The name as `find` compares it, where that differs."""
    also: NotRequired[str]
    """A second name, which does not show."""
    same: NotRequired[int]
    """An earlier link to the same address."""
    states: NotRequired[list[str]]
    menu: NotRequired[list[str]]
    """The items of the closed menu that it opens."""
    mute: NotRequired[bool]
    """It shows no words."""
    place: NotRequired[str]
    value: NotRequired[str]
    hint: NotRequired[str]
    limits: NotRequired[list[tuple[str, str]]]
    options: NotRequired[list[str]]


Line = tuple[int, *tuple[str | Control, ...]]
"""A zone, then text and controls."""


class ShadowRoots(TypedDict):
    scriptedRoots: int
    """How many closed shadow roots the page's scripts have made."""
    parsed: bool
    """Its markup can declare no more of them."""


class DocumentLines(ShadowRoots):
    """From `read`."""

    url: str
    title: str
    type: str
    lines: list[Line]
    news: News


class FrameState(ShadowRoots):
    """Part of the answer to each question that is put to all frames."""

    frames: list[int]
    news: News


class Field(TypedDict):
    """commits/action.py says what each of these means."""

    label: str
    value: str
    kind: str
    purpose: str
    row: str
    heading: str
    entered: bool
    own: bool
    search: bool
    acted_on: bool


class Intent(TypedDict):
    """The facts about an action. commits/action.py says what each of them means."""

    kind: Literal["link", "button", "opener", "field", "other"]
    name: str
    aliases: list[str]
    page: str
    url: str
    method: str
    submits: bool
    asks: bool
    search: bool
    row: str
    selected: list[str]
    sentence: str
    dialog: Literal["", "dialog", "alertdialog"]
    choices: list[str]
    heading: str
    fields: list[Field]
    files: list[str]
    unseen: str
    objections: list[str]
    becomes: NotRequired[str]
    """The value that a click gives a box or a group of radio buttons."""


class Exposed(TypedDict):
    """What a key or a drag could edit, copy or carry off."""

    secret: bool
    held: str
    selected: str
    """The text around the selection."""


class Target(TypedDict):
    """A control that a step can act on."""

    id: int
    kind: str
    name: str
    rank: list[float]
    """Lower is better. From `find`, it starts with a `Match`."""
    disabled: bool
    address: str
    question: NotRequired[str]
    """The text that introduces it, if it was found by that."""
    opener: NotRequired[int]
    """For an item of a closed menu, the control that opens the menu."""
    around: NotRequired[str]
    """The text that tells it from others of its name."""
    twinned: NotRequired[bool]
    field: NotRequired["FieldFacts"]


class Found(FrameState):
    """From `find`, `findAgain`, `alternatives` and `fileFields`."""

    found: list[Target]
    count: NotRequired[int]
    """How many there are, since `found` may be cut short."""


class TextPresence(FrameState):
    """From `hasText`."""

    present: bool


class Point(TypedDict):
    x: float
    y: float


class Middle(Point):
    """From `beforeDrag` and `dropPlace`."""

    size: float


class Drop(TypedDict):
    """From `afterDrop`."""

    changed: bool
    """The page's text is not what it was."""
    stayed: bool
    column: str | None
    """On a board, the first words of the column that it is in, if that is the wrong one."""


class Cover(TypedDict):
    """What lies over a control."""

    text: str
    buttons: list[Target]
    fixed: bool


class Aim(TypedDict, total=False):
    """From `aim` and `throughFrame`: one of `point`, `cover` and `gone`. A point to click comes with the rest."""

    point: Point
    cover: Cover
    gone: bool
    changes: int
    intent: Intent


class Hit(TypedDict):
    """From `atPoint`."""

    name: str
    changes: int
    intent: Intent
    exposed: Exposed


class FrameHit(Point):
    """From `atPoint`, when the point is in a frame."""

    frame: int


class KeyTarget(TypedDict):
    """From `intentOfKey`."""

    intent: Intent
    changes: int
    origin: str
    password: bool
    field: bool
    exposed: Exposed


class FocusedFrame(TypedDict):
    """From `intentOfKey`, when the focus is in a frame."""

    frame: int


class Scrolled(TypedDict):
    """From `scrollPane`."""

    moved: bool
    percent: int
    scripted: bool
    """The browser cannot scroll it, so only the wheel may."""
    screen: int
    point: Point | None
    """Where to turn the wheel."""


class Partner(TypedDict):
    """The other field in the same box, which may be the other end of a range."""

    target: Target
    value: str
    starts: bool
    begun: bool
    """Its day was clicked, and the calendar waits for the end."""


class FieldFacts(TypedDict):
    """From `inspect`."""

    origin: str
    typable: bool
    cover: Cover | None
    native: bool
    password: bool
    readonly: bool
    addressed: bool
    """Its form puts it into the address."""
    toggles: bool
    search: bool
    suggests: bool
    dated: bool
    format: str
    """Text that may hint at how a date is written."""
    value: str
    plain: bool
    """It is text or a button, and no field as yet."""
    segmented: bool
    """A date whose parts each take their own keys."""
    code: bool
    sides: list[str]
    """The answers on either side of a switch."""
    options: list[str]
    """Those of a native list, or of a group of radio buttons."""
    partner: Partner | None
    boxes: int
    """For a code with one character to a box, the boxes from this one on."""
    intent: Intent


class Change(TypedDict):
    """From `change`."""

    expecting: bool
    """More is likely to happen soon."""


class LoadState(Change):
    """From `calm`."""

    busy: bool
    parsing: bool
    changes: int
    printed: bool
    type: str
