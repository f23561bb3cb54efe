"""What the page script answers while a field or a widget is being set."""

from typing import NotRequired, TypedDict

from gofer.browser_tools.page.replies import Target


class Segment(TypedDict):
    """One part of a date, from `segments`."""

    most: float
    numeric: bool
    now: float | None
    text: str
    focused: bool


class Cell(TypedDict):
    """From `beforeEditing`."""

    gridded: bool
    box: Target | None
    """The only checkbox of its row."""


class Picker(TypedDict):
    """From `pickerOf`."""

    open: bool
    confirm: Target | None


class FieldRules(TypedDict):
    """From `rulesOf`."""

    shortest: int
    longest: int
    pattern: str
    declared: str
    """The `passwordrules` attribute."""
    hint: str
    around: str
    """The text of its form."""
    options: list[str]
    sender: tuple[int, str] | None
    """The id and name of the button that sends its form."""


class FieldValue(TypedDict):
    """What a field holds. From `typeInto`, `leave` and `heldNow`."""

    value: str
    problem: str
    beside: str
    stirred: NotRequired[bool]
    """The page reacted, or is about to."""
    staying: NotRequired[bool]
    """The field still has the focus."""


class ShownValue(TypedDict):
    """From `shownBy`."""

    value: str
    before: str
    around: str
    troubled: bool
    """The text around it, or new text, is red or marked as an error."""
    fresh: str
    """The text that has appeared since the field was opened."""
    changed: bool
    """The page's text is not what it was then."""


class OldValue(TypedDict):
    name: str
    value: str
    blank: bool


class Kept(TypedDict):
    """From `sprungBack`."""

    waiting: bool
    """The page has a timer to run, so ask again."""
    field: NotRequired[OldValue]


class Selection(TypedDict, total=False):
    """From `chooseOptions`: `several` and `offered` if unclear, or `disabled`, or `chosen` and the rest."""

    several: bool
    offered: list[str]
    disabled: str
    chosen: list[str]
    already: bool
    held: list[str]
    kept: bool
    stirred: bool


class Members(TypedDict):
    """From `members`."""

    exact: bool
    chosen: list[Target]
    offered: list[str]


class Choices(TypedDict):
    """From `choices`."""

    fitting: list[Target]
    disabled: str | None
    whole: bool
    offered: list[str]
    listed: bool
    """They look like a list, and not just like new text."""
    anchor: int | None
    """The last choice, to scroll by."""
    box: int | None
    """A field that searches the list."""


class Slider(TypedDict):
    """From `sliderState`."""

    upright: bool
    draggable: bool
    numbers: list[float]
    bounds: tuple[float, float] | None
    ends: list[float]
    """Pixels from the handle to each end of the track."""


class Calendar(TypedDict):
    """From `turnCalendar`: the day to click, once it is showing."""

    open: bool
    day: NotRequired[Target]
    stuck: NotRequired[bool]
    """Nothing turns it any nearer."""


class InputKind(TypedDict):
    """From `inputKind` in live.js."""

    kind: str
    options: list[str]
