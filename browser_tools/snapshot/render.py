"""From a reading to the text that the model gets: all of it, what fits the budget, a later part, or what matches."""

import itertools
import re
from collections.abc import Sequence

from gofer.browser_tools.page.constants import Region
from gofer.browser_tools.snapshot.notation import REF, Mask, Notation, Written, key_of, quoted, remark
from gofer.browser_tools.snapshot.read import Line, PageContent
from gofer.browser_tools.snapshot.refs import Refs

BUDGET = 19_000
"""Characters of lines. The heading and the notes on what was left out come on top, and all stay under 20,000."""

_GAP = remark("…")
_GIST_CHARS = 20_000
_CONTENT = re.compile(r"\d|\w\.\w|\w\s+\w")
_BEHIND_CHARS = 500
_LINKS = ("link", "item")


def snapshot(reading: PageContent, refs: Refs, mask: Mask, part: int = 1, whole: bool = False) -> str:
    notation = Notation(reading.lines, mask)
    lines = [each for line in reading.lines for each in notation.write(line)]
    if whole:
        return _joined(lines, range(len(lines)), refs)
    sizes = [_size(line, refs) for line in lines]
    first = _first_part(lines, sizes)
    parts = [sorted(first), *_parts([at for at in range(len(lines)) if at not in first], sizes)]
    if part > len(parts):
        return remark(f"there is no part {part}: the page has {len(parts)}")
    text = _joined(lines, parts[part - 1], refs)
    if len(parts) == 1:
        return text or remark("the page shows no text and no controls")
    left = len(lines) - len(parts[part - 1])
    onward = f", or with part={part + 1}" if part < len(parts) else ""
    covered = part == 1 and all(each.line.zone & Region.BEHIND for at, each in enumerate(lines) if at not in first)
    missing = f"{left:,} lines{' behind the dialog' * covered} left out at each …"
    note = f"part {part} of {len(parts)}: {missing}; get them by look with find=TEXT{onward}"
    return f"{text}\n{remark(note)}"


def matching(reading: PageContent, refs: Refs, mask: Mask, find: str, part: int = 1) -> str:
    """Lines that hold the phrase, else all of its words, else any; each with what it needs to be understood."""
    words = [key for key in map(key_of, find.split()) if key] or [find.strip()]
    texts = [mask(_searched(line)) for line in reading.lines]
    keys = [key_of(text) for text in texts] if key_of(find) else texts
    found = (
        [at for at, key in enumerate(keys) if "".join(words) in key]
        or [at for at, key in enumerate(keys) if all(word in key for word in words)]
        or [at for at, key in enumerate(keys) if any(word in key for word in words if len(word) > 2)]
    )
    if not found:
        return remark(f"nothing on the page matches {quoted(find, mask)}")
    notation = Notation(reading.lines, mask, lambda name: any(word in key_of(name) for word in words))
    lines: list[Written] = []
    for at in _with_context(reading.lines, found):
        written = notation.write(reading.lines[at])
        lines += [each for each in written if any(word in key_of(each.text) for word in words)] or written[:1]
    sizes = [_size(line, refs) for line in lines]
    parts = _parts(range(len(lines)), sizes)
    chosen = parts[min(part, len(parts)) - 1]
    more = (
        f"; this is part {min(part, len(parts))} of {len(parts)}: narrow find, or add part=N" if len(parts) > 1 else ""
    )
    body = "\n".join(_with_refs(lines[at], refs) for at in chosen)
    return f"{remark(f'{len(found):,} of {len(texts):,} lines match {quoted(find, mask)}{more}')}\n{body}"


def gist(reading: PageContent, mask: Mask) -> str:
    notation, kept, size = Notation([], mask), [], 0
    for line in reading.lines:
        has_text = any(isinstance(part, str) and key_of(part) for part in line.parts)
        # Links alone are mostly ways to go on; those with a number, a file's name or several words are content.
        words = line.prose if has_text or line.zone & Region.HEADING or _CONTENT.search(line.prose) else ""
        values = [
            f"{each['name']}: {each['value']}"
            for each in line.controls
            if each.get("value") and each["kind"] != "select"
        ]
        if not line.zone & Region.NAVIGATION and (text := " ".join([words, *values]).strip()):
            kept.append(notation.plain(text, _GIST_CHARS))
            if (size := size + len(kept[-1])) > _GIST_CHARS:
                break
    return "\n".join(kept)


def _searched(line: Line) -> str:
    said = []
    for part in line.parts:
        if isinstance(part, str):
            said.append(part)
        else:
            said += [part["name"], part.get("also", ""), part.get("value", ""), part.get("hint", "")]
            said += [part.get("place", ""), *part.get("options", ()), *part.get("menu", ())]
    return " ".join(said)


def _with_context(lines: Sequence[Line], found: Sequence[int]) -> list[int]:
    """Adds the heading above a match, its table's first row, and the lines next to one that says little alone."""
    columns = [sum(part.count("|") for part in line.parts if isinstance(part, str)) for line in lines]
    wanted, heading, table, matches = set(found), None, None, set(found)
    for at, line in enumerate(lines):
        heading = at if line.zone & Region.HEADING else heading
        table = (at if table is None else table) if columns[at] else None
        if at in matches:
            wanted.update(each for each in (heading, table) if each is not None)
            if not columns[at] and len(found) <= 30 and len(line.prose) < 200:
                wanted.update(range(max(at - 1, 0), min(at + (6 if at == heading else 3), len(lines))))
    return sorted(wanted)


def _size(line: Written, refs: Refs) -> int:
    return len(line.text) + 1 + len(line.refs) * (refs.width - 1)


def _first_part(lines: Sequence[Written], sizes: Sequence[int]) -> set[int]:
    if covered := _covered(lines, sizes):
        rest = [at for at in range(len(lines)) if at not in covered]
        return {rest[at] for at in _most_telling([lines[at] for at in rest], [sizes[at] for at in rest])}
    return _most_telling(lines, sizes)


def _covered(lines: Sequence[Written], sizes: Sequence[int]) -> set[int]:
    """Of the page behind a dialog, its start and its messages are enough to tell where one is."""
    behind = [
        at
        for at, each in enumerate(lines)
        if each.line.zone & Region.BEHIND and not each.line.zone & (Region.ERROR | Region.NOTICE)
    ]
    if sum(sizes[at] for at in behind) <= 2 * _BEHIND_CHARS:
        return set()
    telling = [at for at in behind if not lines[at].line.zone & Region.NAVIGATION]
    used = itertools.accumulate(sizes[at] for at in telling)
    return set(behind) - {at for at, size in zip(telling, used, strict=True) if size <= _BEHIND_CHARS}


def _most_telling(lines: Sequence[Written], sizes: Sequence[int]) -> set[int]:
    """Errors and dialogs, then forms, then other controls and headings, each up to a share; then in page order."""
    if sum(sizes) <= BUDGET:
        return set(range(len(lines)))
    ranks = [_rank(line.line) for line in lines]
    kept: set[int] = set()
    used = 0

    def keep(places: Sequence[int], share: float, skipping: bool) -> None:
        nonlocal used
        limit = min(used + BUDGET * share, BUDGET)
        for at in (at for at in places if at not in kept):
            cost = sizes[at] + (0 if at - 1 in kept else len(_GAP) + 1)
            if used + cost <= limit:
                kept.add(at)
                used += cost
            elif not skipping:
                return

    def ranked(rank: int) -> list[int]:
        return [at for at, each in enumerate(ranks) if each == rank]

    keep(ranked(0), 0.5, skipping=True)
    keep(ranked(1), 0.8, skipping=True)
    # Paging and actions tend to stand at a page's two ends.
    ends = [at for pair in zip(ranked(2), reversed(ranked(2)), strict=True) for at in pair]
    keep(ends, 0.25, skipping=True)
    keep(ranked(3), 0.5 if ranked(4) else 1, skipping=False)
    keep(range(len(lines)), 1, skipping=False)
    return kept


def _rank(line: Line) -> int:
    kinds = {control["kind"] for control in line.controls}
    if line.zone & Region.NOTE:
        return 1
    if line.zone & Region.BULK and kinds <= {*_LINKS, "button", "checkbox", "radio"}:
        return 4
    if line.zone & (Region.ERROR | Region.NOTICE | Region.DIALOG) and not line.zone & Region.BULK:
        return 0
    if kinds - set(_LINKS):
        return 2 if line.zone & Region.BULK else 1
    only_links = kinds and len(line.prose) - sum(len(control["name"]) for control in line.controls) < 30
    return 2 if only_links or line.remark or line.zone & Region.HEADING else 3


def _parts(places: Sequence[int], sizes: Sequence[int]) -> list[list[int]]:
    parts: list[list[int]] = []
    used = BUDGET
    for at in places:
        cost = sizes[at] + (0 if parts and parts[-1][-1] == at - 1 else len(_GAP) + 1)
        if used + cost > BUDGET:
            parts.append([])
            used = 0
        parts[-1].append(at)
        used += cost
    return parts


def _with_refs(line: Written, refs: Refs) -> str:
    marks = (refs.of(*key) for key in line.refs)
    return "".join(itertools.chain.from_iterable(itertools.zip_longest(line.text.split(REF), marks, fillvalue="")))


def _joined(lines: Sequence[Written], shown: Sequence[int], refs: Refs) -> str:
    text: list[str] = []
    last, runs_on = -1, False
    for at in shown:
        line = lines[at].line
        if at != last + 1:
            text += ["\n", _GAP]
        # A run of lines that are one link each is a menu, and reads as well on one line.
        lone_link = len(line.parts) == 1 and lines[at].text[0] == "[" and line.controls[0]["kind"] in _LINKS
        text += [" " if lone_link and runs_on and at == last + 1 else "\n", _with_refs(lines[at], refs)]
        last, runs_on = at, lone_link
    return "".join([*text, f"\n{_GAP}" * (last < len(lines) - 1)])[1:]
