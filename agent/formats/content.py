"""What reading a file gives."""

from dataclasses import dataclass, field

from gofer.errors import GoferError
from gofer.text import counted

TEXT_CHARS = 2_000_000
NESTING = 20
OTHER_VERSIONS = ("text/x-amp-html", "text/watch-html")
"""Of a mail's text, for other devices: neither text to read nor attachments."""


@dataclass(frozen=True)
class Enclosed:
    """A file inside a mail or an archive."""

    name: str
    data: bytes
    inline: bool = False
    """A picture that the mail's own layout shows."""
    opened: bool = False
    """A forwarded mail, whose text and files are given with those of the mail around it."""
    charset: str = ""


@dataclass(frozen=True)
class Content:
    kind: str
    """As a person would say it: "PDF, 2 pages"."""
    text: str = ""
    notes: list[str] = field(default_factory=list)
    """What could not be read, and why."""
    files: list[Enclosed] = field(default_factory=list)
    to_see: list[int] = field(default_factory=list)
    """The pages, from 0, that are only pictures."""
    unreadable: bool = False


class NestedTooDeep(GoferError):
    def __init__(self) -> None:
        super().__init__(f"Its parts are nested more than {NESTING} deep, so it is not opened.")


def check_nesting(depth: int) -> None:
    if depth > NESTING:
        raise NestedTooDeep


def size_of(size: int) -> str:
    """The same as `size` in the phone's format.js, which rounds halves up."""
    if size < 1000:
        return counted(size, "byte")
    return f"{(size + 500) // 1000} kB" if size < 999_500 else f"{(size + 50_000) // 100_000 / 10} MB"
