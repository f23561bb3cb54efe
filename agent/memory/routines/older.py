"""Routines that 0.1.0 stored have their choices as fixed steps. Their threads still tell which steps those are."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gofer.agent.events import Approval, Event, Stepped, ToolResult
from gofer.agent.memory.routines.moves import CHOICE, ITEM, ONWARD, Move, Recipe, with_unique_names
from gofer.browser_tools.values import truth_of


def with_choices(recipe: Recipe, events: Sequence[Event]) -> Recipe:
    """No step changes, so with last time's values it runs as it did."""
    shown = {label: text for each in events if isinstance(each, Approval) for label, text in each.fields.items()}
    pages = "\n".join(each.text for each in events if isinstance(each, ToolResult))
    steps = [each for each in events if isinstance(each, Stepped)]
    led_away = {then.step.target for first, then in pairwise(steps) if first.url != then.url}
    moves = list(recipe.moves)
    places = [at for at, move in enumerate(moves[:-1]) if not (move.field or move.optional)]
    found = [_as_value(moves[at], moves[at - 1], shown, pages, moves[at].step.target in led_away) for at in places]
    for at, move in zip(places, with_unique_names(found, recipe.fields), strict=True):
        moves[at] = move
    return recipe.model_copy(update={"moves": moves, "version": 2})


def _as_value(move: Move, earlier: Move, shown: dict[str, str], pages: str, led_away: bool) -> Move:
    step, target = move.step, move.step.target or ""
    ticks = step.do == "fill" and step.value in ("true", "false")
    if not (ticks or step.do == "click"):
        return move
    name, _, place = (target, "", "") if target in (*shown, *shown.values()) else target.partition(" in ")
    listed = re.search(rf'\[@\d+ (\w+) "{re.escape(name)}"', pages)
    kind = listed[1] if listed else ""
    if kind == "checkbox" or (kind != "radio" and shown.get(name) in ("yes", "no") and name != shown[name]):
        return Move(step=step, field=target, choice=None if ticks else str(truth_of(shown.get(name, "yes"))).lower())
    questions = [
        label for label, text in shown.items() if text == name and (not place or place in label or label in place)
    ]
    question = questions[0] if len(questions) == 1 else place
    if not ticks and earlier.step.do == "click" and earlier.step.target in questions:
        return Move(step=step, field=earlier.step.target)  # An option of the list that was just opened.
    if (questions or kind == "radio") and step.value != "false":
        return Move(step=step, field=question or CHOICE, choice=name)
    if ticks:
        return Move(step=step, field=target)
    if place and not ONWARD.match(place):
        return Move(step=step, field=ITEM)
    is_way = led_away or kind in ("button", "select", "combobox", "file") or ONWARD.match(name) or name in shown
    return move if is_way or f"[{name}]" in pages else Move(step=step, field=CHOICE)
