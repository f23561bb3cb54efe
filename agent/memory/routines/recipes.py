"""Making a routine or a sign-in of the steps that were done. Pure functions."""

import re
from collections.abc import Sequence

from gofer.agent.memory.routines.done import Done, sign_ins, without_secret
from gofer.agent.memory.routines.moves import Move, Recipe, moves_of, with_unique_names
from gofer.agent.memory.routines.names import name_for
from gofer.agent.memory.routines.shortest import ONLY_FINDS, shortest, without_excursions
from gofer.agent.secrets.codes import UNKEPT
from gofer.browser_tools.commits.request import has_token
from gofer.browser_tools.step import Step


def sign_in_recipe(done: Sequence[Done]) -> Recipe:
    """Of several tries at the password, the last."""
    secrets = [index for index, entry in enumerate(done) if entry.is_secret]
    tries = [index for index in secrets if done[index].step.target == done[secrets[0]].step.target]
    done = [*done[: tries[0]], *done[tries[-1] :]]
    steps = [without_secret(entry.step) for entry in done if entry.step.do not in ONLY_FINDS]
    if done[0].step.do != "goto":
        steps.insert(0, Step(do="goto", value=done[0].before))
    moves = [Move(step=step, field=(step.target or "Password") if step.value == UNKEPT else None) for step in steps]
    return Recipe(moves=with_unique_names(moves), form=_page(done[tries[0]].before))


def job_recipe(done: Sequence[Done], since: int = -1, request: str = "") -> Recipe | None:
    """The shortest replay of `done` that ends in its last confirmed commit, without signing in.

    A commit up to the event `since` belongs to an earlier job. Later ones are parts of this job's form.
    """
    end = max((index for index, entry in enumerate(done) if entry.commit), default=None)
    if end is None or _fell_short(done[end], done[end + 1 :]):
        return None
    visited = dict.fromkeys(entry.site for entry in done[:end] if entry.site and entry.site != done[end].site)
    profiles = [entry.step.value for entry in done[:end] if entry.step.do == "profile"]
    done = without_excursions(done[: end + 1])
    start = _start_of(done, since)
    if start == len(done) - 1:
        return None
    # The address of a goto is more stable than the one that it redirected to.
    address = done[start].step.value if start >= 0 and done[start].step.do == "goto" else done[start + 1].before
    if not address or (start >= 0 and done[start].step.do == "goto" and _works_once(address, done[start + 1].before)):
        return None
    path = shortest(done[start + 1 :])
    return Recipe(
        moves=moves_of(address, path, request),
        sites=list(visited),
        form=next((_page(entry.before) for entry in path if entry.enters), ""),
        profile=profiles[-1] if profiles else None,
        final=not done[-1].is_change,
        version=2,
        called=name_for(path, address, request),
    )


def _works_once(link: str, landed: str) -> bool:
    """A link with a token, as for a reset, is not for later prompts. A record's id stays in the page's address."""
    return has_token(link) or any(part not in landed for part in re.findall(r"(?=[\w-]*\d)[\w-]{24,}", link))


def _fell_short(confirmed: Done, later: Sequence[Done]) -> bool:
    """Whether the job went on to something else that was refused or not confirmed, as from a basket to the order."""
    tries = [entry for entry in later if entry.commit is False]
    own = _button(confirmed.step)
    return any(_button(entry.step) != own and (confirmed.is_change or not entry.is_change) for entry in tries)


def _start_of(done: Sequence[Done], since: int) -> int:
    """The last step that the routine has no need to repeat, or the goto that it begins with."""
    signed_in = max((stretch.stop - 1 for stretch in sign_ins(done)), default=-1)
    starts = [signed_in, *(at for at, entry in enumerate(done) if entry.step.do == "goto" and at > signed_in)]
    start = starts.pop()
    # An order needs what was put in the basket on an earlier page.
    while starts and not done[-1].is_change and _prepares(done[starts[-1] + 1 : start], done[-1], since):
        start = starts.pop()
    earlier = max((index for index, entry in enumerate(done) if entry.commit and entry.seq <= since), default=-1)
    if earlier > start:  # Not from the page that the earlier job led to: loading that may send it again.
        return next((at for at in range(earlier + 1, len(done)) if done[at].enters), len(done)) - 1
    return start


def _prepares(stretch: Sequence[Done], last: Done, since: int) -> bool:
    sent = [entry for entry in stretch if entry.card and entry.ok]
    return bool(sent) and all(entry.is_change and entry.seq > since and entry.site == last.site for entry in sent)


def same_job(one: Recipe, other: Recipe) -> bool:
    """The same button, on the same page or at the end of the same way: a page may carry a draft's id.

    Other answers bring other fields, so only most of them have to be the same.
    """
    if _last_button(one) != _last_button(other) or not _share_fields(one, other):
        return False
    return _way(one) == _way(other) or bool(one.fields and one.form and one.form == other.form)


def mends(new: Recipe, old: Recipe) -> bool:
    """Whether `new`, which was done after `old` had stopped, is that job done to its end."""
    same_start = _page(new.moves[0].last) == _page(old.moves[0].last)
    return (new.final or not old.final) and (same_start or (bool(old.fields) and _share_fields(new, old)))


def _share_fields(one: Recipe, other: Recipe) -> bool:
    fewer, more = sorted((set(one.fields), set(other.fields)), key=len)
    return fewer == more or 2 * len(fewer & more) > len(more)


def _last_button(recipe: Recipe) -> str:
    return next(_button(move.step) for move in reversed(recipe.moves) if move.step.do != "end")


def _button(step: Step) -> str:
    """Without the row that it stands in."""
    return (step.target or "").partition(" in ")[0]


def _way(recipe: Recipe) -> list[str]:
    """With no value to give, even the query may be all that tells two jobs apart."""
    start, *rest = recipe.moves
    clicks = [move.last for move in rest if move.step.do == "click" and not (move.field or move.optional)]
    address = re.sub(r"\d{3,}", "", start.last) if start.field else start.last
    return [_page(address) if recipe.fields else address, *clicks]


def _page(url: str) -> str:
    return re.sub(r"/?\?[^#]*|/$", "", url)
