"""Running a routine. Its steps run like the model's, so a commit still waits for approval."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from gofer.agent.formats.words import fold
from gofer.agent.memory.routines.recipes import Move, Recipe
from gofer.agent.secrets.codes import UNKEPT
from gofer.agent.tool import Result
from gofer.browser_tools.step import Step
from gofer.errors import GoferError

RunBatch = Callable[[list[Step]], Awaitable[Result]]

_SIGN_IN = re.compile(r"(?:sign|log)[ -]?[io]n|account|anmeld|connexion|sesi[oó]n|로그인|ログイン|登录", re.IGNORECASE)
_STOPPED = "The routine stopped here; the steps after this one did not run. Go on from this page with act."


def filled(moves: Sequence[Move], values: Mapping[str, str]) -> list[Step]:
    """The steps with their parameters put in. An empty value leaves its step out."""
    steps = []
    for move in moves:
        if not move.field:
            steps.append(move.step)
        elif value := values.get(move.field):
            steps.append(move.step.model_copy(update={"target" if move.step.do == "click" else "value": value}))
    return steps


def values_for(recipe: Recipe, sign_in: Recipe | None, given: Mapping[str, str], reuse: bool) -> dict[str, str]:
    """Last time's values are used only when asked for: an old ticket number would file the old claim again."""
    fields = (sign_in.fields if sign_in else {}) | recipe.fields
    by_key = {_key(field): field for field in fields}
    if unknown := [name for name in given if _key(name) not in by_key]:
        raise GoferError(
            f"The routine has no field {unknown[0][:60]!r}; nothing was done. It has: {', '.join(fields)}."
        )
    values = {field: last for field, last in recipe.fields.items() if reuse and last != UNKEPT}
    values |= {by_key[_key(name)]: value for name, value in given.items()}
    if missing := [f"{field} (last: {last})" for field, last in recipe.fields.items() if field not in values]:
        raise GoferError(f"Nothing was done. Give {', '.join(missing)}; or pass reuse to take last time's.")
    return values


async def replay(act: RunBatch, recipe: Recipe, sign_in: Recipe | None, values: Mapping[str, str]) -> Result:
    """Go to where the job starts, sign in if the site asks for it, and do the rest in one batch."""
    start = recipe.moves[0].step
    results = [await act([Step(do="profile", value=recipe.profile), start] if recipe.profile else [start])]
    if sign_in and results[-1].ok and (signed_in := await _sign_in(act, sign_in, values, results[-1])):
        results.append(signed_in)
        if signed_in.ok and not (signed_in.read and signed_in.read.url == start.value):
            results.append(await act([start]))
    if results[-1].ok:
        moves = [move for move in recipe.moves[1:] if not move.optional or _shows(results[-1], move.step)]
        results.append(await act(filled(moves, values)))
    last = results[-1]
    return replace(last, text="\n".join([*(result.text for result in results), *([] if last.ok else [_STOPPED])]))


async def _sign_in(act: RunBatch, sign_in: Recipe, values: Mapping[str, str], page: Result) -> Result | None:
    """None if this page neither asks for a sign-in nor offers the way to one that can be taken."""
    moves = sign_in.moves[1:]
    form = next(index for index, move in enumerate(moves) if move.step.do == "fill")
    secret = next((move for move in moves if move.field or "{{" in move.last), moves[form])
    send = next(move for move in moves[form:] if move.step.do != "fill")
    missing = [move.field for move in moves if move.field and not values.get(move.field)]
    # A field such as "Email" may be on any form, so more of the sign-in has to be there.
    if _shows(page, moves[form].step) and (_shows(page, secret.step) or _shows(page, send.step)):
        if missing:
            advice = f"The site wants a sign-in and no secret is stored: ask the user, and add {missing[0]} to values."
            return replace(page, text=advice, ok=False, cause="site")
        moves = moves[form:]
    elif missing or not (form and _SIGN_IN.search(moves[0].last) and _shows(page, moves[0].step)):
        return None
    result = await act(filled(moves, values))
    if result.ok and _shows(result, secret.step):
        return replace(result, text=f"{result.text}\nThe site still asks for the sign-in.", ok=False, cause="site")
    return result


def _shows(page: Result, step: Step) -> bool:
    """Whether the page has the step's target. A link or button may have a count after its name: "Inbox (3)"."""
    if not (step.target and page.read):
        return False
    wanted, fills = _key(step.target), step.do == "fill"
    names = [_key(control.name) for control in page.read.controls if control.is_field == fills]
    return any(wanted in name if fills else name == wanted or name.startswith(f"{wanted} (") for name in names)


def _key(name: str) -> str:
    return fold(name.replace("_", " ")).strip(" *:")
