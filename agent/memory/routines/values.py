"""The values of one run of a routine, and the steps that they give. Pure functions."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from gofer.agent.formats.words import fold
from gofer.agent.memory.routines.done import without_secret
from gofer.agent.memory.routines.moves import Move, Recipe, key_of
from gofer.agent.secrets.codes import UNKEPT
from gofer.browser_tools.step import Step
from gofer.browser_tools.values import truth_of
from gofer.errors import GoferError
from gofer.text import one_line

SHOWN_CHARS = 60
"""A prompt has this much of each of last time's values."""


def name_of(move: Move) -> str:
    """A step that is no parameter can still be changed, under the name of its target."""
    return move.field or move.step.target or ""


def spelled(values: object) -> dict[str, str]:
    """A call's values as the text that steps take."""
    given = values if isinstance(values, dict) else {}
    for name, value in given.items():
        if isinstance(value, list | dict):
            raise GoferError(f"The value of {name[:60]!r} must be one text; nothing was done.")
    return {name: Step(do="fill", value=value).value or "" for name, value in given.items()}


def values_for(
    recipe: Recipe, sign_in: Recipe | None, given: Mapping[str, str], reuse: bool, attached: Sequence[str] = ()
) -> dict[str, str]:
    """Last time's values are used only when asked for: an old ticket number would file the old claim again."""
    values = by_name(recipe, sign_in, given)
    values |= _new_files(recipe, values, attached, reuse)
    values = {field: last for field, last in recipe.fields.items() if reuse and last != UNKEPT} | values
    if missing := {field: last for field, last in recipe.fields.items() if field not in values}:
        listed = ", ".join(
            f"{field} ({'not kept' if last == UNKEPT else f'last: {last}'})" for field, last in missing.items()
        )
        listed += "".join(
            f". {field} takes {' | '.join(recipe.options[field])}" for field in missing if field in recipe.options
        )
        advice = "" if reuse else "; or pass reuse to take last time's"
        raise GoferError(f"Nothing was done. Give {listed}{advice}.")
    return values


def by_name(recipe: Recipe, sign_in: Recipe | None, given: Mapping[str, str]) -> dict[str, str]:
    """`given`, under the names that the routine has for them."""
    fields = (sign_in.fields if sign_in else {}) | recipe.fields
    names = [*recipe.untouched, *filter(None, map(name_of, recipe.moves)), *fields]
    by_key, moves = {key_of(name): name for name in names}, {move.field: move for move in recipe.moves}
    if unknown := [name for name in given if key_of(name) not in by_key]:
        raise GoferError(
            f"The routine has no field {unknown[0][:60]!r}; nothing was done. It has: {', '.join(fields)}."
            + f" These may be given too: {', '.join(recipe.untouched)}." * bool(recipe.untouched)
        )
    rows = {key_of(name_of(move)) for move in recipe.moves if move.step.do == "each"}
    if any(key_of(name) in rows and not text.strip() for name, text in given.items()):
        raise GoferError("Nothing was done: the rows cannot be left empty.")
    values = {name if name in names else by_key[key_of(name)]: text for name, text in given.items() if text != UNKEPT}
    return {name: _as_meant(moves[name], text) if name in moves else text for name, text in values.items()}


def _as_meant(move: Move, value: str) -> str:
    if value == one_line(move.last, SHOWN_CHARS):
        return move.last
    if move.choice is None or not move.options or not value or (truth := truth_of(value)) is None:
        return value
    # Filled into a radio button, "yes" would pick that button whatever it says.
    meant = [each for each in move.options if fold(each) == fold(value)]
    if len(meant := meant or [each for each in move.options if truth_of(each) is truth]) != 1:
        raise GoferError(f"Nothing was done. {move.field} takes one of: {'; '.join(move.options)}.")
    return meant[0]


def _new_files(recipe: Recipe, values: Mapping[str, str], attached: Sequence[str], reuse: bool) -> dict[str, str]:
    """A file that the user has just attached is not passed over for last time's."""
    files = {move.field: move.last for move in recipe.moves if move.field and move.step.do == "upload"}
    old = [field for field, last in files.items() if values.get(field, last) == last and last not in attached]
    open_fields = [field for field in old if field not in values or not reuse]
    spare = [name for name in attached if name not in {values.get(field, last) for field, last in files.items()}]
    if not (open_fields and spare):
        return {}
    field, ending = open_fields[0], PurePosixPath(files[open_fields[0]]).suffix.lower()
    fitting = [name for name in spare if PurePosixPath(name).suffix.lower() == ending]
    if reuse and len(open_fields) == len(fitting) == 1:
        return {field: fitting[0]}
    if not reuse and not any(field in values for field in open_fields):
        return {}
    raise GoferError(
        f"Nothing was done: {', '.join(spare)} is attached, and {files[field]} is last time's file. "
        f"Give {' and '.join(open_fields)} the file to send{'' if reuse else ', with reuse if it is the old one'}."
    )


def filled(moves: Sequence[Move], values: Mapping[str, str]) -> list[Step]:
    """The steps with their parameters put in. An empty value leaves its step out."""
    steps, fields = list[Step](), {move.field for move in moves}
    for move in moves:
        steps += [Step(do="fill", target=name, value=values[name]) for name in move.untouched if values.get(name)]
        if not move.field and (name_of(move) not in values or name_of(move) in fields):
            steps.append(move.step)
        elif value := values.get(name_of(move)):
            steps.append(_step_with(move, value))
    return steps


def _step_with(move: Move, value: str) -> Step:
    step = move.step
    if move.choice is None:
        return step.model_copy(update={move.given_part: value})
    if value == move.choice:
        return step
    # Any button of a group leads to the others, but only the question can tell what "yes" means.
    by_question = truth_of(value) is not None and not move.options and move.choice not in ("true", "false")
    return Step(do="fill", target=move.field if by_question else step.target, value=value, commit=step.commit)


def with_values(recipe: Recipe, values: Mapping[str, str]) -> Recipe:
    """`recipe` with these as last time's values."""

    def updated(move: Move) -> Move:
        if not move.field or move.field not in values or move.last == UNKEPT:
            return move
        value = values[move.field]
        if move.choice is not None:
            return move.model_copy(update={"step": _step_with(move, value) if value else move.step, "choice": value})
        return move.model_copy(update={"step": without_secret(_step_with(move, value))})

    return recipe.model_copy(update={"moves": [updated(move) for move in recipe.moves]})
