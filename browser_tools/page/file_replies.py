"""What the page script answers about files that a page takes, shows or prints."""

from typing import TypedDict

from gofer.browser_tools.page.replies import FrameState


class FileTaker(TypedDict):
    """A file field or drop zone, and where it may send. From `fileFieldOf`, `dropZone` and `takerOf`."""

    id: int
    accept: str
    urls: list[str]


class FileTaken(TypedDict):
    """From `fileTaken`: what has become of a file since it was handed over."""

    held: bool
    plain: bool
    """The field shows the file itself, or its form will send it."""
    emptied: bool
    """The field is in sight and empty again."""
    reacted: bool
    """The page looks different."""


class Sheet(TypedDict):
    """A document as it was when its `print()` was called."""

    html: str
    """Empty if it is a file and no web page."""
    url: str
    title: str
    showing: bool
    """The document that kept it still looks just like that."""


class Printing(FrameState):
    """From `takePrinted`."""

    sheet: Sheet | None


class ShownFiles(FrameState):
    """From `shownFiles`."""

    urls: list[str]


class FileHead(TypedDict):
    """From `fetchFile`."""

    status: int
    size: int
    type: str
    disposition: str
