"""A stored routine, and which of a job's steps become its values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from gofer.agent.formats.words import fold
from gofer.agent.memory.index.words import all_words
from gofer.agent.memory.items import Item
from gofer.agent.memory.routines.done import Done, without_secret
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.step import Step
from gofer.text import one_line

ITEM, CHOICE, ADDRESS = "Item to open", "Choice", "Start page"
ROWS, FITTING, UNNAMED_FIELD = "Rows", "Rows that fit", "Field with no name"
_POINT = re.compile(r"\(?[-+]?[\d.]+\s*,\s*[-+]?[\d.]+\)?")
ONWARD = re.compile(
    r"\W*(?:next|continue|back|previous|proceed|start|begin|review|ok|done|close|search|save|submit|send|go|add"
    r"|check ?out|weiter|zurück|suivant|continuer|siguiente|continuar|avanti|volgende|次へ|다음|下一步)\b",
    re.IGNORECASE,
)
"""Never a choice. A way on that has another name becomes a value, which costs the caller no more than giving it."""
_BANNER = re.compile(r"cookie|^(?:accept|reject|allow|decline)\b|^(?:got it|no,? thanks|not now|dismiss|close)$", re.I)
_PRESSED = ("", "link", "button", "item", "words")


class Move(BaseModel):
    step: Step
    field: str | None = None
    """The parameter that gives this step its value, or for a click its target."""
    optional: bool = False
    """A banner that was clicked away may not come again."""
    choice: str | None = None
    """What the step picks, if its target is one of a group of radio buttons, or a box."""
    options: list[str] = []
    untouched: dict[str, list[str]] = {}
    """Fields of its form that the job left alone, with their options. A run may fill them before this step."""
    unnamed: bool = False
    """It was done by a ref or a position, which is not kept. A run stops before it."""

    @property
    def given_part(self) -> str:
        """The part of its step that a value replaces."""
        return "target" if self.step.do == "click" or (self.step.do == "each" and self.step.target) else "value"

    @property
    def last(self) -> str:
        return self.choice if self.choice is not None else getattr(self.step, self.given_part) or ""

    @property
    def needs_eyes(self) -> bool:
        """0.1.0 kept refs. On another page, the same number is another control."""
        return self.unnamed or has_no_name(self.step)


def has_no_name(step: Step) -> bool:
    return any(ref_in(part or "") is not None for part in (step.target, step.value if step.do == "drag" else None))


class Recipe(BaseModel):
    moves: list[Move]
    sites: list[str] = []
    """The sites that the job only read."""
    form: str = ""
    """The page on which its first value was entered."""
    profile: str | None = None
    named: bool = False
    """Whether a model or the user chose its name."""
    final: bool = False
    """Its last step cannot be undone."""
    version: int = 1
    """In 1, which 0.1.0 stored, choices are not yet values."""
    called: str = Field("", exclude=True)
    """A name for it, if it has just been made."""

    @property
    def fields(self) -> dict[str, str]:
        """Each parameter with the value that it had last time."""
        return {move.field: move.last for move in self.moves if move.field}

    @property
    def options(self) -> dict[str, list[str]]:
        return {move.field: move.options for move in self.moves if move.field and move.options}

    @property
    def untouched(self) -> dict[str, list[str]]:
        return {name: options for move in self.moves for name, options in move.untouched.items()}


def recipe_of(item: Item) -> Recipe:
    return Recipe.model_validate_json(item.data)


def named(routine: Item, name: str) -> Item:
    return replace(routine, name=name, data=recipe_of(routine).model_copy(update={"named": True}).model_dump_json())


def moves_of(address: str, path: Sequence[Done], request: str) -> list[Move]:
    moves = [_opening(Step(do="goto", value=address))]
    for at, entry in enumerate(path):
        stays = entry.before == entry.after and not (entry.commit or entry.enters)
        if entry.body:
            moves += _for_each(entry)
        elif has_no_name(entry.step) or _is_by_position(entry):
            moves.append(_unnamed(entry.step))
        elif stays and not any(each.enters for each in path[:at]) and _BANNER.search(entry.step.target or ""):
            moves.append(Move(step=entry.step, optional=True))
        elif entry.step.do == "click" and not entry.enters:
            moves.append(
                Move(step=entry.step, field=_name_of_pick(path, at, request), untouched=entry.control.untouched)
            )
        else:
            moves.append(_entering(entry))
    return _untouched_once(with_unique_names(moves))


def _for_each(entry: Done) -> list[Move]:
    """The rows are a value, and so is what all of them get."""
    moves = [Move(step=entry.step, field=FITTING if entry.step.target else ROWS)]
    for step in map(without_secret, entry.body):
        is_given = step.do in ("fill", "upload") and "{" not in (step.value or "")
        label = re.sub(r"(?: in )?\{[^{}]*\}", "", step.target or "").strip() or "Value"
        moves.append(_unnamed(step) if has_no_name(step) else Move(step=step, field=label if is_given else None))
    return [*moves, Move(step=Step(do="end"))]


def _is_by_position(entry: Done) -> bool:
    """As against a figure such as "1,250", which was found as a control."""
    is_pointed = entry.step.do in ("click", "hover", "drag") and not entry.control.kind
    return is_pointed and bool(_POINT.fullmatch((entry.step.target or "").strip()))


def _unnamed(step: Step) -> Move:
    step = without_secret(step).model_copy(update={"target": None} | ({"value": None} if step.do == "drag" else {}))
    is_given = step.do in ("fill", "upload") and "{{" not in (step.value or "")
    return Move(step=step, field=UNNAMED_FIELD if is_given else None, unnamed=True)


def key_of(name: str) -> str:
    return fold(name.replace("_", " ")).strip(" *:?")


def _untouched_once(moves: Sequence[Move]) -> list[Move]:
    """Each stays with the last button of its form, unless a step has that name."""
    taken = {key_of(name or "") for move in moves for name in (move.field, move.step.target)}
    result = []
    for move in reversed(moves):
        own = {name: options for name, options in move.untouched.items() if key_of(name) not in taken}
        taken |= set(map(key_of, own))
        result.append(move.model_copy(update={"untouched": own}))
    return result[::-1]


def with_unique_names(moves: Sequence[Move], taken: Iterable[str] = ()) -> list[Move]:
    """The names that are `taken` stay with the moves that have them first."""
    used, result = set(taken), []
    for move in moves:
        names = [move.field, *(f"{move.field} {number}" for number in range(2, len(moves) + len(used) + 2))]
        name = next(name for name in names if name not in used) if move.field else None
        used.add(name or "")
        result.append(move.model_copy(update={"field": name}))
    return result


def _opening(step: Step) -> Move:
    """An address such as /orders/4471/return names an item."""
    parts = urlsplit(step.value or "")
    has_id = re.search(r"[/=][A-Z]{0,4}-?\d{3,}(?![^/&?#])", f"{parts.path}?{parts.query}#{parts.fragment}")
    return Move(step=step, field=ADDRESS if has_id else None)


def _entering(entry: Done) -> Move:
    step, control = without_secret(entry.step), entry.control
    if step.do == "goto":
        return _opening(step)
    if control.kind == "radio" and (step.do == "click" or step.value == "true" or _names_option(entry)):
        option = control.name if step.do == "click" or step.value == "true" else step.value
        return Move(step=step, field=one_line(control.question, 100) or CHOICE, choice=option, options=control.options)
    if entry.ticked is not None:
        step = Step(do="fill", target=step.target, value=str(entry.ticked).lower(), commit=step.commit)
    if step.do == "dialog" and (step.value or "").startswith("accept:"):
        return Move(step=step, field="Dialog")
    if step.do not in ("fill", "upload") or "{{" in (step.value or ""):
        return Move(step=step)
    return Move(step=step, field=step.target or ("File" if step.do == "upload" else "Text"), options=control.options)


def _names_option(entry: Done) -> bool:
    """As against the question, which a step may name in its own words."""
    target, control = (entry.step.target or "").partition(" in ")[0], entry.control
    return target == control.name != control.question


def _name_of_pick(path: Sequence[Done], at: int, request: str) -> str | None:
    """None for a click that is only the way on."""
    entry, earlier = path[at], path[at - 1] if at else None
    target, control = entry.step.target or "", entry.control
    if control.name and target.startswith(f"{control.name} in ") and control.in_row:
        return ITEM
    if entry.commit is not None or at == len(path) - 1 or control.kind not in _PRESSED:
        return None
    if re.search(r"\d{3}", target):  # Such as "Order 4471".
        return ITEM
    if not control.kind or entry.card or ONWARD.match(target):
        return None
    if entry.before != entry.after or control.kind == "link":
        return ITEM if control.in_row or _leads_to_item(entry) or was_asked_for(target, request) else None
    if earlier and earlier.step.do == "click" and not earlier.enters and earlier.control.kind not in _PRESSED:
        return earlier.control.name or CHOICE  # An option of the list that was just opened.
    then = path[at + 1]
    if not then.step.target:  # It only sets the focus, or asks for a file.
        return None
    opens = then.control.kind == "item" or (then.step.do != "upload" and then.control.form != control.form)
    return CHOICE if control.kind == "item" or control.in_row or was_asked_for(target, request) or not opens else None


def _leads_to_item(entry: Done) -> bool:
    """The link adds a number to the address, or its own name below a folder."""
    here, there = (urlsplit(url)._replace(scheme="", netloc="").geturl() for url in (entry.before, entry.after))
    parts = [part for part in there.partition("?")[0].split("/") if part]
    is_named = len(parts) > 1 and set(all_words(entry.step.target or "")) <= set(all_words(parts[-1]))
    return is_named or not set(re.findall(r"\d+", there)) <= set(re.findall(r"\d+", here))


def was_asked_for(target: str, request: str) -> bool:
    """Typed commands name every click."""
    words = set(all_words(target))
    return bool(words) and words <= set(all_words(request)) and not re.search(r"\bclick\b", request, re.IGNORECASE)
