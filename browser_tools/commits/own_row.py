"""Where a changed value has to stand to count as evidence. Another row may well show the same value."""

from collections import Counter

from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, Region


def lines_for(field: Field, earlier: PageContent | None, page: PageContent | None) -> list[Line]:
    """Of `page`, the lines of the field's row, if it stood in one on the `earlier` page; else all of the content."""
    lines = [line for line in page.lines if not line.zone & Region.NAVIGATION] if page else []
    row = _row_words(field, earlier) if earlier else None
    return [line for line in lines if row <= _words(line.prose)] if row else lines


def _row_words(field: Field, earlier: PageContent) -> Counter[str] | None:
    """A cell that is edited in place has no label, and goes by "COLUMN in ROW"."""
    is_labelled = any(each["name"] == field.label for line in earlier.lines for each in line.controls)
    row = _words(field.row or ("" if is_labelled else field.label.partition(" in ")[2])) - _words(field.old or "")
    return row if any(line.controls and row <= _words(line.prose) for line in earlier.lines) else None


def _words(text: str) -> Counter[str]:
    return Counter(key for word in text.split() if (key := key_of(word)))
