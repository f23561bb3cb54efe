"""The verb `read`: all the rows of a list, for the model or as a held CSV file."""

import contextlib
import re
from dataclasses import dataclass

from gofer.browser_tools.lists.choosing import chosen, conditions_in, words_of
from gofer.browser_tools.lists.coverage import Screenful, gap_in
from gofer.browser_tools.lists.table import Table, as_csv, merged, table_from, totals
from gofer.browser_tools.page.list_replies import ListOnPage, Lists, Row, Rows
from gofer.browser_tools.snapshot.notation import Notation, remark
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.sweep import Sweep
from gofer.browser_tools.steps.targets import Patience, answers
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.browser_tools.values import date_in
from gofer.errors import GoferError
from gofer.text import counted

MOST_ROWS = 5000
SHOWN_CHARS = 12_000

_CELL_CHARS = 300


@dataclass(frozen=True)
class ListRead:
    table: Table
    chosen: list[int]
    cut_short: str
    """Why these are not all of its rows."""
    notes: list[str]


async def read(context: StepContext) -> Done:
    name, conditions = (context.step.value or "").strip(), context.step.target or ""
    if name and not name.lower().endswith(".csv"):
        if conditions or re.search(r"\.[a-z]{3,4}$", name):
            raise GoferError("The value of read is the name of a file to hold, which ends in .csv.")
        name, conditions = "", name
    found = await read_list(context, conditions)
    table = Table(found.table.headings, [found.table.rows[at] for at in found.chosen])
    plain = Notation([], context.host.mask).plain
    lines = [" | ".join(plain(cell, _CELL_CHARS) for cell in row) for row in table.rows]
    shown = _first(lines, 0 if name else SHOWN_CHARS)
    if name or len(shown) < len(lines):
        held = name or "rows.csv"
        line = await context.host.hold(held, as_csv(table), context.tab.page.url)
        context.progress.files.append((held, line))
    if shown:
        heading = [" | ".join(plain(each, _CELL_CHARS) for each in table.headings)] * any(table.headings)
        rest = f"the other {len(lines) - len(shown)} are only in the file" if len(shown) < len(lines) else "end of rows"
        context.progress.shown = "\n".join([remark("rows"), *heading, *shown, remark(rest)])
    sums = [f"sum of {plain(column, 60)}: {plain(total)}" for column, total in totals(table).items()]
    return Done("; ".join([extent(found), *sums, *found.notes]))


def _first(lines: list[str], chars: int) -> list[str]:
    """All of them if they fit. Else the file has them, and a few show what they look like."""
    if sum(len(line) + 1 for line in lines) <= chars:
        return lines
    return [line for at, line in enumerate(lines) if sum(map(len, lines[: at + 1])) < chars / 4] if chars else []


def extent(found: ListRead) -> str:
    count, fitting = counted(len(found.table.rows), "row"), len(found.chosen)
    said = f"NOT the whole list: {count}, since {found.cut_short}" if found.cut_short else f"the whole list, {count}"
    return said + f", of which {fitting} fit" * (fitting < len(found.table.rows))


async def read_list(context: StepContext, target: str) -> ListRead:
    """`target` holds conditions on the rows. One of them may instead be the title of the list."""
    lists, conditions = await _lists(context), conditions_in(target)
    titled = [each for each in lists if words_of(each[1]["title"]) in map(words_of, conditions)]
    document, listed = (titled or lists)[0]
    conditions = [each for each in conditions if not titled or words_of(each) != words_of(listed["title"])]
    sweep = Sweep(context, document, listed["key"])
    table, gap = await _swept(context, sweep)
    if gap and not sweep.cut_short and sweep.pages == 1:
        sweep.pace /= 2
        table, gap = await _swept(context, sweep)
    cut_short = sweep.cut_short or gap
    choice = chosen(table, conditions, date_in)
    notes = [Notation([], context.host.mask).plain(note) for note in choice.notes]
    notes += ["it is a menu or a sidebar, and the page shows no other list"] * (listed["menu"] and not titled)
    notes += [f"read from {sweep.pages} pages, and the last of them is open"] * (sweep.pages > 1)
    others = [each for _, each in lists if each is not listed and each["weight"] * 4 > listed["weight"]]
    titles = [title for title in dict.fromkeys(each["title"] for each in others) if title and title != listed["title"]]
    if titles and not titled:
        notes.append(f"other lists, which their title as the target reads: {context.listed(titles, 8)}")
    elif others and not titled:
        notes.append(f"the page has {counted(len(others), 'other list')}, not read")
    return ListRead(table, choice.rows, cut_short, notes)


async def _lists(context: StepContext) -> list[tuple[FrameDocument, ListOnPage]]:
    """The likeliest first."""
    await settle(context.tab, context.guard.acted_at, THOROUGH_MS)
    patience = Patience(context)
    while True:
        found: list[tuple[FrameDocument, Lists]] = await answers(context, "listsOnPage")
        lists = [(document, each) for document, answer in found for each in answer["lists"]]
        # The menus are drawn before the list that the page is about.
        early = all(each["menu"] for _, each in lists) or context.activity.requests.slow(context.guard.acted_at)
        if early and await patience.more():
            continue
        if not lists:
            raise GoferError("The page shows no table and no list of three rows or more.")
        return sorted(lists, key=lambda each: -each[1]["weight"])


async def _swept(context: StepContext, sweep: Sweep) -> tuple[Table, str]:
    """Its rows, and what shows that there are more."""
    headings: dict[int, str] = {}
    pages: dict[int, list[Row]] = {}
    screens: dict[int, list[Screenful]] = {}
    stated = 0
    await sweep.rewind()
    async with contextlib.aclosing(sweep.onward("drawnRows")) as stops:
        drawn: Rows
        async for drawn in stops:
            assert drawn["ways"]
            headings, stated = dict(drawn["headings"]) | headings, drawn["ways"]["total"]
            earlier = pages.get(sweep.pages, []) if drawn["ways"]["hollow"] or drawn["ways"]["scrolls"] else []
            screen = Screenful(drawn["rows"], drawn["ways"]["above"] if drawn["ways"]["hollow"] else None)
            if drawn["ways"]["loading"] and earlier:
                continue
            if drawn["ways"]["hollow"] or _has_dropped_rows(earlier, drawn["rows"]):
                pages[sweep.pages] = merged(earlier, drawn["rows"])
                screens.setdefault(sweep.pages, []).append(screen)
            else:
                pages[sweep.pages], screens[sweep.pages] = drawn["rows"], [screen]
            count = sum(map(len, pages.values()))
            context.progress.so_far = f"{counted(count, 'row')} had been read"
            if count > MOST_ROWS:
                sweep.cut_short = f"{MOST_ROWS:,} rows are the most for one list"
                break
    await sweep.scroll_back()
    rows = [row for page in pages.values() for row in page][:MOST_ROWS]
    gaps = (gap_in(screens[page], len(pages[page])) for page in pages)
    gap = f"the page counts {stated}" * (stated > len(rows)) if stated else next(filter(None, gaps), "")
    return table_from(headings, rows, context.host.mask), gap


def _has_dropped_rows(earlier: list[Row], now: list[Row]) -> bool:
    """A list that is hardly longer than what it draws keeps too little room to be known by that."""
    return len(now) < len(earlier) or (bool(earlier) and now[0]["top"] > earlier[0]["top"] + 1 and now[0] in earlier)
