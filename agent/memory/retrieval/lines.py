"""Items as the model reads them: one line each, with who said it and when."""

import json
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from gofer.agent.memory.index.words import sentences
from gofer.agent.memory.items import RAW, Item
from gofer.agent.memory.reminders import times
from gofer.agent.memory.routines.moves import recipe_of
from gofer.agent.memory.routines.values import SHOWN_CHARS
from gofer.text import one_line


def line(item: Item, zone: ZoneInfo, chars: int = 500) -> str:
    if item.kind == "routine":
        return f"[{item.ref}] {_routine(item, zone)}"
    return f"[{item.ref}] {_label(item, zone)}: {one_line(item.text, chars)}"


def list_line(name: str, entries: Sequence[Item], chars: int = 500) -> str:
    listed = "; ".join(entry.text + _marked(entry) for entry in entries)
    return f"list {one_line(name, 60)} ({len(entries)}): {one_line(listed, chars)}"


def _marked(item: Item) -> str:
    return " (worded by a page or mail, not the user)" if item.origin == "outside" else ""


def _routine(item: Item, zone: ZoneInfo) -> str:
    # The job is often in the second sentence, after its reason.
    recipe, asked = recipe_of(item), " ".join(list(sentences(item.text))[:2])
    fields = {field: one_line(last, SHOWN_CHARS) for field, last in recipe.fields.items()}
    clicks = " > ".join(
        move.last
        for move in recipe.moves
        if move.step.do == "click" and not (move.field or move.optional or move.needs_eyes)
    )
    options = "; ".join(f"{field}: {' | '.join(listed)}" for field, listed in recipe.options.items())
    untouched = "; ".join(name + f" ({' | '.join(listed)})" * bool(listed) for name, listed in recipe.untouched.items())
    return (
        f'routine "{item.name}", worked {times.day(item.at, zone)} for "{one_line(asked, 140)}". One routine call '
        f"opens {recipe.moves[0].last}, signs in if need be, enters its values and sends"
        + f" ({one_line(clicks, 200)})" * bool(clicks)
        + ". "
        + "It stops at a control that has no name, for you to go on. " * any(move.needs_eyes for move in recipe.moves)
        + f"Options: {one_line(options, 600)}. " * bool(options)
        + f"Left as the form has them, unless given: {one_line(untouched, 500)}. " * bool(untouched)
        + f"Last time's values: {json.dumps(fields, ensure_ascii=False)}"
    )


def _label(item: Item, zone: ZoneInfo) -> str:
    if item.due:
        repeats = f", repeats {times.in_words(item.repeat)}" if item.repeat else ""
        return f"{item.kind}, {'fired' if item.past else 'due'} {times.shown(item.due, zone)}{repeats}{_marked(item)}"
    if item.kind == "entry":
        return f"on the list {one_line(item.name, 60)}{_marked(item)}"
    parts: list[str] = [] if item.kind in ("fact", *RAW) else [item.kind]
    if item.kind == "lesson" and item.site:
        parts = [f"lesson for {item.site}"]
    if item.origin == "outside":
        parts.append(f"claimed by {one_line(item.source, 80) or 'a page or mail'} (not the user)")
    elif item.kind in ("fact", "passage"):
        parts.append("the user said" if item.origin == "user" else "Gofer noted")
    parts.append(times.day(item.at, zone))
    if item.past:
        parts.append("past, since replaced" if item.replaced_by else "past")
    elif item.tense == "planned":
        parts.append("planned")
    return ", ".join(parts)
