"""The verb `each`. It only writes out the steps after it for every row, so all else sees ordinary steps."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence

from gofer.browser_tools.host import Repeat
from gofer.browser_tools.lists.choosing import row_names, words_of
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.rows import extent, read_list
from gofer.errors import GoferError
from gofer.text import counted

MOST_REPEATS = 200
MOST_REPEATED_STEPS = 1000

_BLANK = re.compile(r"(?<!\{)\{([^{}]{1,60})\}(?!\})")
Blanks = Mapping[str, str]
"""What one row puts in for each `{name}`, by the words of that name."""


async def each(context: StepContext) -> Done:
    step, rest = context.step, context.rest
    size = next((at for at, later in enumerate(rest) if later.do in ("end", "each")), len(rest))
    body, ended = rest[:size], size < len(rest) and rest[size].do == "end"
    if not any(_BLANK.search(f"{later.target} {later.value}") for later in body):
        raise GoferError('each needs steps after it that say {row}, as in click "Edit in {row}".')
    if step.target and step.value:
        raise GoferError("each takes either conditions as its target or names as its value, and not both.")
    rows, notes = (_given(step.value), []) if step.value else await _found(context)
    if len(rows) > MOST_REPEATS or len(rows) * size > MOST_REPEATED_STEPS:
        raise _too_many(len(rows))
    names = [row[words_of("row")] for row in rows]
    context.progress.repeat = Repeat(rows=names, steps=written_out(body, rows), replaces=size + ended, body=list(body))
    return Done("; ".join([f"{counted(size, 'step')} for each of {counted(len(rows), 'row')}", *notes]), still=True)


async def end(context: StepContext) -> Done:
    """Reached only with no `each` before it."""
    return Done(still=True)


def _too_many(rows: int) -> GoferError:
    most = f"{MOST_REPEATS} rows and {MOST_REPEATED_STEPS:,} steps"
    return GoferError(f"Nothing was done: {rows} rows are too many. One each takes {most} at most; split it.")


def _given(value: str) -> list[Blanks]:
    entries = value.split("\n" if "\n" in value.strip() else ";")
    with contextlib.suppress(ValueError):
        if isinstance(listed := json.loads(value), list):
            entries = ["|".join(map(str, each)) if isinstance(each, list) else str(each) for each in listed]
    rows = [[part.strip() for part in entry.split("|")] for entry in entries if entry.strip()]
    if not rows:
        raise GoferError("each needs names as its value, with ; between them.")
    return [_blanks(parts[0], [], parts) for parts in rows]


async def _found(context: StepContext) -> tuple[list[Blanks], list[str]]:
    found = await read_list(context, context.step.target or "")
    table = found.table
    if found.cut_short or not found.chosen:
        remedy = "Narrow the list first, or give names." if found.cut_short else "read shows what the rows say."
        raise GoferError(f"Nothing was done. Read {'; '.join([extent(found), *found.notes])}. {remedy}")
    if len(found.chosen) > MOST_REPEATS:
        raise _too_many(len(found.chosen))
    names = row_names(table, found.chosen)
    rows = [_blanks(name, table.headings, table.rows[at]) for name, at in zip(names, found.chosen, strict=True)]
    if any("{{" in text for row in rows for text in row.values()):
        raise GoferError("Nothing was done: a row holds {{, which a step would take for the name of a secret.", "site")
    return rows, [f"from {extent(found)}", *found.notes]


def _blanks(name: str, headings: Sequence[str], cells: Sequence[str]) -> Blanks:
    named = {heading: cell for heading, cell in zip(headings, cells, strict=False) if heading}
    numbered = {str(at): cell for at, cell in enumerate(cells, 1)}
    return {words_of(key): text for key, text in (named | numbered | {"row": name}).items()}


def written_out(body: Sequence[Step], rows: Sequence[Blanks]) -> list[Step]:
    return [
        step.model_copy(update={"target": _filled(step.target, row), "value": _filled(step.value, row)})
        for row in rows
        for step in body
    ]


def _filled(text: str | None, row: Blanks) -> str | None:
    def put_in(match: re.Match[str]) -> str:
        if words_of(match[1]) in row:
            return row[words_of(match[1])]
        if re.fullmatch(r"[\w ]+", match[1]):
            raise GoferError(f"Nothing was done: {match[0]} is no part of the row {row[words_of('row')]!r}.")
        return match[0]

    filled = text and _BLANK.sub(put_in, text)
    # Two cells side by side must not add up to the name of a secret either.
    if filled and text and filled.count("{{") > text.count("{{") + sum(each.count("{{") for each in row.values()):
        raise GoferError("Nothing was done: the rows would make a step name a secret.", "site")
    return filled
