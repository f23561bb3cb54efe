"""Where a changed value has to stand to count as evidence. Another row may well show the same value."""

import re
from collections import Counter

from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, Region


def lines_for(field: Field, earlier: PageContent | None, page: PageContent | None) -> list[Line]:
    """Of `page`, the lines of the field's row, if it stood in one on the `earlier` page; else all of the content."""
    lines = [line for line in page.lines if not line.zone & Region.NAVIGATION] if page else []
    row = row_words(field, earlier)
    return [line for line in lines if row <= word_counts(line.prose)] if row else lines


def row_with_choice(field: Field, earlier: PageContent | None, page: PageContent) -> str:
    """A list may put a count or a balance after each option, which the row that it was chosen for then lacks."""
    before, now = lines_for(field, earlier, earlier), lines_for(field, earlier, page)
    if not row_words(field, earlier) or len(before) != 1 or len(now) != 1:
        return ""
    name = word_counts(re.sub(r"\s[\W\d]+$", "", field.value))
    is_named = any(character.isalpha() for character in field.value)
    return now[0].prose * (is_named and word_counts(now[0].prose) - word_counts(before[0].prose) == name)


def row_words(field: Field, earlier: PageContent | None) -> Counter[str] | None:
    """What names its row. A cell that is edited in place has no label, and goes by "COLUMN in ROW"."""
    if not earlier:
        return None
    is_labelled = any(each["name"] == field.label for line in earlier.lines for each in line.controls)
    row = word_counts(field.row or ("" if is_labelled else field.label.partition(" in ")[2])) - word_counts(
        field.old or ""
    )
    return row if any(line.controls and row <= word_counts(line.prose) for line in earlier.lines) else None


def word_counts(text: str) -> Counter[str]:
    return Counter(key for word in text.split() if (key := key_of(word)))
