"""What the page script answers about lists of rows."""

from typing import Literal, NotRequired, TypedDict

from gofer.browser_tools.page.replies import FrameState, Target


class ListOnPage(TypedDict):
    key: str
    """The same for it on each of its pages."""
    title: str
    weight: float
    """Greater for a list that the page is more likely about."""
    menu: bool
    """It is a menu or a sidebar."""


class Lists(FrameState):
    """From `listsOnPage`."""

    lists: list[ListOnPage]


class Ways(TypedDict):
    """How a list goes on."""

    hollow: bool
    """It keeps room for rows that it has not drawn."""
    scrolls: bool
    scrolled: float
    above: int
    """For about how many rows it keeps room above those that are drawn."""
    count: int
    """The rows that are drawn."""
    loading: bool
    """It shows that rows are on their way."""
    total: int
    """The rows that it says it has. Like `page` and `pages`, 0 if unknown."""
    page: int
    pages: int
    next: NotRequired[Target]
    back: NotRequired[Target]
    grows: bool
    """`next` adds rows to this page."""
    entries: bool
    """Turning the page would lose something that was entered."""
    mark: str
    """Changes when other rows are drawn."""


class ListState(FrameState):
    """From `listState`."""

    ways: Ways | None


class Row(TypedDict):
    top: int
    """In its pane's content."""
    left: int
    height: int
    cells: list[tuple[int, str]]
    """Each with the number of its column."""


class Rows(ListState):
    """From `drawnRows`."""

    headings: list[tuple[int, str]]
    rows: list[Row]


class RowSearch(ListState):
    """From `searchRows`."""

    fit: Literal["whole", "loose", "outside", "none"]
    """How the target fits a drawn row; "outside" if it is in no list that goes on."""
    key: str
    expected: bool
    """The target names a control or a column that the list's rows have."""
