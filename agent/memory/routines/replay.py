"""Running a routine. Its steps run like the model's, so a commit still waits for approval."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

from gofer.agent.memory.routines.done import without_secret
from gofer.agent.memory.routines.moves import Move, Recipe, has_no_name, key_of
from gofer.agent.memory.routines.values import filled, name_of
from gofer.agent.secrets.codes import PASSWORD_WORD, is_secret_field
from gofer.agent.storage.new_passwords import is_current
from gofer.agent.storage.vault import PLACEHOLDER, Secret
from gofer.agent.threads.state import State
from gofer.agent.tool import Result
from gofer.browser_tools.step import Step

RunBatch = Callable[[list[Step]], Awaitable[Result]]

_SIGN_IN = re.compile(r"(?:sign|log)[ -]?[io]n|account|anmeld|connexion|sesi[oó]n|로그인|ログイン|登录", re.IGNORECASE)
_STOPPED = "The routine stopped here; the steps after this one did not run."
_GO_ON = "Go on from this page with act: once the job is confirmed, the routine is saved as mended. Its steps were:"
_UNNAMED = "Step ({}) was last done by a ref or a position, so its control has to be found on the page."


def _stored_secrets(sign_in: Recipe, secrets: Sequence[Secret]) -> dict[str, str]:
    """Values for a sign-in whose secret was stored later, or under another name. `secrets` are those of its site."""
    entered = {move.last.casefold() for move in sign_in.moves if move.step.do == "fill"}
    usable = [each for each in secrets if is_current(each) and not (each.locked or each.unsent)]
    values = {}
    for at, move in enumerate(move for move in sign_in.moves if move.field or PLACEHOLDER.search(move.last)):
        if any(name == each.name for name in PLACEHOLDER.findall(move.last) for each in secrets):
            continue
        is_code = not PASSWORD_WORD.search(move.step.target or "") and (at > 0 or is_secret_field(name_of(move)))
        fitting = [each for each in usable if each.totp == is_code]
        own = [each for each in fitting if each.user.casefold() in entered] or [
            each for each in fitting if not each.user
        ]
        if len(own) == 1:
            values[name_of(move)] = f"{{{{secret:{own[0].name}}}}}"
    return values


async def replay(
    act: RunBatch,
    recipe: Recipe,
    sign_in: Recipe | None,
    values: Mapping[str, str],
    secrets: Sequence[Secret],
    state: State,
) -> Result:
    """Go to where the job starts, sign in if the site asks for it, and do the rest in one batch."""
    [start] = filled(recipe.moves[:1], values) or [recipe.moves[0].step]
    results = [await act([Step(do="profile", value=recipe.profile), start] if recipe.profile else [start])]
    # The job may have a field of the same name as one of the sign-in's, such as "Email".
    login = {name: values[name] for name in sign_in.fields if values.get(name)} if sign_in else {}
    login = (_stored_secrets(sign_in, secrets) if sign_in else {}) | login
    if sign_in and results[-1].ok and (signed_in := await _sign_in(act, sign_in, login, results[-1])):
        results.append(signed_in)
        if signed_in.ok and not (signed_in.read and signed_in.read.url == start.value):
            results.append(await act([start]))
    moves = [move for move in recipe.moves[1:] if not move.optional or _shows(results[-1], move.step)]
    steps = filled(moves, values)
    named = filled(_while_named(moves, values), values)
    if results[-1].ok and named:
        results.append(await act(named))
    last, told = results[-1], list[str]()
    if last.ok and len(named) < len(steps):
        last, told = replace(last, ok=False, cause="site"), [_UNNAMED.format(len(named) + 1)]
    if not last.ok:
        mendable = told or _can_be_mended(state)
        told += [f"{_STOPPED} {_GO_ON}", *map(_step_line, range(1, len(steps) + 1), steps)] if mendable else [_STOPPED]
    return replace(last, text="\n".join([*(result.text for result in results), *told]))


def _while_named(moves: Sequence[Move], values: Mapping[str, str]) -> Sequence[Move]:
    """Up to the first step whose control is not known, or the `each` that has it."""
    for at, move in enumerate(moves):
        if (own := filled([move], values)) and (move.unnamed or has_no_name(own[-1])):
            edges = [edge for edge in range(at) if moves[edge].step.do in ("each", "end")]
            return moves[: edges[-1] if edges and moves[edges[-1]].step.do == "each" else at]
    return moves


def _can_be_mended(state: State) -> bool:
    """Not if the user has spoken, or if the step that failed was withheld or may have gone through."""
    steps = state.running.steps if state.running else []
    began = steps[-2].seq if len(steps) > 1 else state.running.call.seq if state.running else 0
    if state.unread:
        return False
    if state.sent and state.sent[-1].sending.seq > began:
        return not state.sent[-1].unknown and not state.sent[-1].confirmed
    return not (state.decision and state.decision.seq > began and (not state.decision.approve or state.approved))


def _step_line(number: int, step: Step) -> str:
    target = None if has_no_name(step) else step.target
    parts = [json.dumps(part, ensure_ascii=False) for part in (target, without_secret(step).value) if part]
    return f"  ({number}) {step.do} {' '.join(parts)}"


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
    wanted, fills = key_of(step.target), step.do == "fill"
    names = [key_of(control.name) for control in page.read.controls if control.is_field == fills]
    return any(wanted in name if fills else name == wanted or name.startswith(f"{wanted} (") for name in names)
