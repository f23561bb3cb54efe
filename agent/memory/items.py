"""The type of every item in memory, and who may see it."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "fact", "decision", "trait",  # Facts.
    "lesson", "sign-in", "routine",  # How to use a site.
    "goal", "reminder", "task", "entry",  # Plans. An entry is one line of a list.
    "passage", "document",  # Raw text, which only `recall` reaches.
]  # fmt: skip
Origin = Literal["user", "gofer", "outside"]
Tense = Literal["holds", "held", "planned"]
Shelf = Literal["notes", "passages"]

FACT_KINDS: tuple[Kind, ...] = ("fact", "decision", "trait")
RAW: tuple[Kind, ...] = ("passage", "document")


@dataclass(frozen=True)
class Item:
    kind: Kind
    text: str
    origin: Origin
    """Who said it. Text from a page, mail or file is `outside`, and never counts as the user's request."""
    thread: str | None
    seq: int = 0
    """The event that it came from."""
    at: str = ""
    source: str = ""
    """The title of the page, mail or file."""
    site: str | None = None
    tense: Tense = "holds"
    core: bool = False
    """A trait that every prompt has."""
    confidence: float = 0.0
    name: str = ""
    """Of a routine, or of the list that an entry is on."""
    due: str | None = None
    repeat: str | None = None
    local_due: str | None = None
    """`due` by the wall clock, for what recurs at a time of day. It stays the same when the phone changes zone."""
    data: str = ""
    """The steps of a routine or sign-in as JSON, or the id of a document."""
    replaced_by: int | None = None
    sealed: bool = False
    cues: str | None = None
    """Other words by which it may be asked for. They are searched, and never shown to a model."""
    id: int = 0

    @property
    def ref(self) -> str:
        return f"m{self.id}"

    @property
    def shelf(self) -> Shelf:
        return "passages" if self.kind in RAW else "notes"

    @property
    def past(self) -> bool:
        return self.tense == "held" or self.replaced_by is not None

    @property
    def searchable(self) -> str:
        heading = self.source if self.kind in RAW else self.name
        text = f"{heading}: {self.text}" if heading else self.text
        if self.kind == "routine":
            text += f" Fields: {', '.join(move['field'] for move in json.loads(self.data)['moves'] if move['field'])}"
        return text

    @property
    def indexed(self) -> str:
        return f"{self.searchable} {self.cues}" if self.cues else self.searchable


@dataclass(frozen=True)
class Viewer:
    """A thread sees what it sealed itself. An outside client sees nothing sealed."""

    thread: str | None
    outside: bool = False

    @property
    def own(self) -> str | None:
        return None if self.outside else self.thread


def item_of(row: sqlite3.Row) -> Item:
    return Item(**{**row, "core": bool(row["core"]), "sealed": bool(row["sealed"])})


def id_in(ref: str) -> int | None:
    digits = ref.strip().strip("[]").removeprefix("m")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 16 else None
