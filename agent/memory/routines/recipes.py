"""Reducing the steps of a job to those that were needed. Pure functions of the record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from urllib.parse import urljoin

from pydantic import BaseModel

from gofer.agent.events import Event, Looked, Receipt, Sending, Stepped
from gofer.agent.memory.items import Item
from gofer.agent.secrets.codes import PASSWORD_WORD, UNKEPT, is_secret_field
from gofer.browser_tools.step import Step
from gofer.urls import host_of

_ENTERS = ("fill", "upload")
_SENDS = ("click", "press")
_ONLY_FINDS = ("download", "scroll", "wait", "back", "profile")
_ACCOUNT_FIELD = re.compile(r"user|login|mail|account|member|phone|\bid\b", re.IGNORECASE)
_BANNER = re.compile(r"cookie|^(?:accept|reject|allow|decline)\b|^(?:got it|no,? thanks|not now|dismiss|close)$", re.I)


class Move(BaseModel):
    step: Step
    field: str | None = None
    """The parameter that gives this step its value, or for a click its target."""
    optional: bool = False
    """A banner that was clicked away may not come again."""

    @property
    def last(self) -> str:
        return (self.step.target if self.step.do == "click" else self.step.value) or ""


class Recipe(BaseModel):
    moves: list[Move]
    sites: list[str] = []
    """The sites that the job only read."""
    form: str = ""
    """The page on which its first value was entered."""
    profile: str | None = None
    named: bool = False
    """Whether a model or the user chose its name."""

    @property
    def fields(self) -> dict[str, str]:
        """Each parameter with the value that it had last time."""
        return {move.field: move.last for move in self.moves if move.field}


def recipe_of(item: Item) -> Recipe:
    return Recipe.model_validate_json(item.data)


def named(routine: Item, name: str) -> Item:
    return replace(routine, name=name, data=recipe_of(routine).model_copy(update={"named": True}).model_dump_json())


@dataclass(frozen=True)
class Done:
    """A step that worked, with the page that it was done on and the page that it led to."""

    step: Step
    before: str
    after: str
    seq: int
    commit: bool | None = None
    """Whether its commit was confirmed; None if it was no commit."""
    refused: bool = False
    """The site refused its commit. One that is only not confirmed may have gone through."""
    ok: bool = True

    @property
    def site(self) -> str | None:
        return host_of(self.after if self.step.do == "goto" else self.before)


def steps_done(events: Sequence[Event]) -> list[Done]:
    done: list[Done] = []
    url, commit, refused = "", None, False
    for event in events:
        if isinstance(event, Sending):
            commit, refused = False, False
        elif isinstance(event, Receipt):
            commit, refused = None if event.more else event.confirmed, event.undone and not event.more
        elif isinstance(event, Looked) and event.read.url and event.read.url != url:
            done.append(Done(Step(do="goto", value=event.read.url), url, event.read.url, event.seq))
            url = event.read.url
        elif isinstance(event, Stepped):
            if event.ok or commit is not None:
                done.append(Done(_with_whole_address(event, url), url, event.url, event.seq, commit, refused, event.ok))
            url, commit, refused = event.url, None, False
    return done


def _with_whole_address(stepped: Stepped, before: str) -> Step:
    """A routine starts in an empty tab, where a path alone leads nowhere."""
    step = stepped.step
    address = (step.value or step.target or "").strip()
    if step.do != "goto" or re.match(r"https?:|about:", address, re.IGNORECASE):
        return step
    is_path = address.startswith("/") and not address.startswith("//")
    scheme = "http" if stepped.url.startswith("http:") else "https"
    whole = urljoin(before, address) if is_path else f"{scheme}://{address.lstrip('/')}"
    return step.model_copy(update={"target": None, "value": whole})


def _is_secret(step: Step) -> bool:
    return step.do == "fill" and bool(
        PASSWORD_WORD.search(step.target or "") or re.search(r"\{\{\s*secret:|\[password\]", step.value or "")
    )


def sign_ins(done: Sequence[Done]) -> list[range]:
    """The stretches of `done` that signed in: from the way to the sign-in page to the step that sent the secret."""
    found: list[range] = []
    for index, entry in enumerate(done):
        floor = found[-1].stop if found else 0
        send = next((at for at in range(index, len(done)) if done[at].step.do in _SENDS), None)
        if not _is_secret(entry.step) or index < floor or send is None or done[send].commit is not None:
            continue
        start = index
        while start > floor and done[start - 1].step.do == "fill":
            start -= 1
        if found and start == floor and not any(_names_account(each.step) for each in done[start:index]):
            found[-1] = range(found[-1].start, send + 1)  # A second factor, or a second try.
            continue
        if start - 2 >= floor and _names_account(done[start - 2].step) and done[start - 1].step.do in _SENDS:
            start -= 2  # The name on one page, the password on the next.
        for way in ("click", "goto"):
            if start > floor and done[start - 1].step.do == way and done[start - 1].commit is None:
                start -= 1
        found.append(range(start, send + 1))
    return found


def _names_account(step: Step) -> bool:
    return step.do == "fill" and bool(_ACCOUNT_FIELD.search(step.target or ""))


def sign_in_recipe(done: Sequence[Done]) -> Recipe:
    """Of several tries at the password, the last."""
    secrets = [index for index, entry in enumerate(done) if _is_secret(entry.step)]
    tries = [index for index in secrets if done[index].step.target == done[secrets[0]].step.target]
    done = [*done[: tries[0]], *done[tries[-1] :]]
    moves = [Move(step=without_secret(entry.step)) for entry in done if entry.step.do not in _ONLY_FINDS]
    if done[0].step.do != "goto":
        moves.insert(0, Move(step=Step(do="goto", value=done[0].before)))
    return Recipe(moves=[_as_parameter(move) if move.step.value == UNKEPT else move for move in moves])


def job_recipe(done: Sequence[Done], since: int = -1) -> Recipe | None:
    """The shortest replay of `done` that ends in its last confirmed commit, without signing in.

    A commit up to the event `since` belongs to an earlier job. Later ones are parts of this job's form.
    """
    end = max((index for index, entry in enumerate(done) if entry.commit), default=None)
    if end is None:
        return None
    visited = dict.fromkeys(entry.site for entry in done[:end] if entry.site and entry.site != done[end].site)
    profiles = [entry.step.value for entry in done[:end] if entry.step.do == "profile"]
    done = _without_excursions(done[: end + 1])
    signing = {index for stretch in sign_ins(done) for index in stretch}
    start = max((index for index, entry in enumerate(done) if entry.step.do == "goto" or index in signing), default=-1)
    earlier = max((index for index, entry in enumerate(done) if entry.commit and entry.seq <= since), default=-1)
    if earlier > start:  # Not from the page that the earlier job led to: loading that may send it again.
        start = next((at for at in range(earlier + 1, len(done)) if done[at].step.do in _ENTERS), len(done)) - 1
    if start == len(done) - 1:
        return None
    # The address of a goto is more stable than the one that it redirected to.
    address = done[start].step.value if start >= 0 and done[start].step.do == "goto" else done[start + 1].before
    moves = [Move(step=Step(do="goto", value=address))]
    path = _without_detours(done[start + 1 :])
    for entry in _last_values(path):
        step, stays = without_secret(entry.step), entry.before == entry.after and not entry.commit
        move = Move(step=step, optional=stays and len(moves) == 1 and bool(_BANNER.search(step.target or "")))
        varies = _varies(step) and not (entry.commit and step.do == "click")
        moves.append(_as_parameter(move, [kept.field for kept in moves]) if varies else move)
    form = next((_page(entry.before) for entry in path if entry.step.do in _ENTERS), "")
    profile = profiles[-1] if profiles else None
    return Recipe(moves=moves, sites=list(visited), form=form, profile=profile) if address else None


def same_job(one: Recipe, other: Recipe) -> bool:
    """The same fields and button, on the same page or at the end of the same way: a page may carry a draft's id."""
    if (sorted(one.fields), one.moves[-1].step.target) != (sorted(other.fields), other.moves[-1].step.target):
        return False
    return _way(one) == _way(other) or bool(one.fields and one.form and one.form == other.form)


def _way(recipe: Recipe) -> list[str]:
    """With no value to give, even the query may be all that tells two jobs apart."""
    start, *rest = recipe.moves
    clicks = [move.last for move in rest if move.step.do == "click" and not (move.field or move.optional)]
    return [_page(start.last) if recipe.fields else start.last, *clicks]


def _page(url: str) -> str:
    return re.sub(r"/?\?[^#]*|/$", "", url)


def remedy(done: Sequence[Done]) -> tuple[int, str] | None:
    """The last refused commit, by its event, and what was entered differently before the next was confirmed."""
    commits = [index for index, entry in enumerate(done) if entry.commit is not None]
    pairs = [(one, then) for one, then in pairwise(commits) if done[then].commit and done[one].refused]
    if not pairs:
        return None
    refused, accepted = pairs[-1]
    before, after = (
        {entry.step.target: without_secret(entry.step).value for entry in part if entry.step.do == "fill"}
        for part in (done[:refused], done[refused:accepted])
    )
    changes = [
        f'{field} = "{value}"' + (f' in place of "{before[field]}"' if field in before else "")
        for field, value in after.items()
        if before.get(field) != value
    ]
    return (done[refused].seq, f"It was accepted with {', '.join(changes)}.") if changes else None


def _without_excursions(done: Sequence[Done]) -> list[Done]:
    """Leaving a page to look something up, and returning by `tab` or `back`, finds that page as it was left."""
    kept: list[Done] = []
    for entry in done:
        returns = entry.step.do in ("tab", "back")
        left = [at for at, past in enumerate(kept) if returns and past.before == entry.after != past.after]
        if left and not any(past.commit for past in kept[left[-1] :]):
            del kept[left[-1] :]
        else:
            kept.append(entry)
    return kept


def _without_detours(done: Sequence[Done]) -> list[Done]:
    """Coming back to a page drops the steps since, but not what was entered on that page. Refused commits go too."""
    path: list[Done] = []
    for index, entry in enumerate(done):
        left = [at for at, past in enumerate(path) if past.before == entry.before != past.after]
        since = path[left[0] :] if left else []
        # A form in several parts may lead back to its overview. That is no detour, unless it sent a whole earlier job.
        if since and (any(past.commit for past in since) or not any(past.step.do in _ENTERS for past in since)):
            del path[left[0] :]
        if entry.step.do not in _ONLY_FINDS and (entry.commit is not False or _led_on(done, index)):
            path.append(entry)
    return path


def _led_on(done: Sequence[Done], index: int) -> bool:
    """Sites seldom confirm a part of a form. But the job's last step, with no new field since, was a first try."""
    sent, last = done[index], done[-1]
    before, after = ({each.step.target for each in part if each.step.do in _ENTERS} for part in (done[:index], done))
    first_try = (sent.step.target, sent.before) == (last.step.target, last.before) and before == after
    return sent.ok and not sent.refused and not first_try


def _last_values(path: Sequence[Done]) -> list[Done]:
    """A field that was corrected before the next click keeps its place and gets its last value."""
    kept: list[Done] = []
    places: dict[tuple[str, str | None], int] = {}
    for entry in path:
        if entry.step.do == "fill":
            place = places.setdefault((entry.step.do, entry.step.target), len(kept))
            kept[place : place + 1] = [entry]
            continue
        if entry.step.do != "upload":
            places.clear()
        if not any(entry.step == earlier.step for earlier in kept if earlier.step.do == "upload"):
            kept.append(entry)
    return kept


def without_secret(step: Step) -> Step:
    """A secret's name stays. Whatever else went into a field for secrets is not kept."""
    secret = step.do == "fill" and (_is_secret(step) or is_secret_field(step.target or ""))
    return step.model_copy(update={"value": UNKEPT}) if secret and "{{" not in (step.value or "") else step


def _varies(step: Step) -> bool:
    if step.do == "click":
        return bool(re.search(r"\d{3}", step.target or ""))  # Such as "Order 4471".
    return step.do in _ENTERS and step.value not in ("true", "false") and "{{" not in (step.value or "")


def _as_parameter(move: Move, taken: Sequence[str | None] = ()) -> Move:
    name = "Item to open" if move.step.do == "click" else move.step.target or "File"
    names = [name, *(f"{name} {number}" for number in range(2, len(taken) + 3))]
    return Move(step=move.step, field=next(name for name in names if name not in taken))
