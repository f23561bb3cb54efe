"""Reducing the steps of a job to those that were needed. Pure functions."""

import re
from collections.abc import Sequence

from gofer.agent.memory.routines.done import Done

ONLY_FINDS = ("download", "scroll", "wait", "back", "profile", "read", "each", "end")


def shortest(done: Sequence[Done]) -> list[Done]:
    path = _without_failed_tries(_without_dead_clicks(_without_detours(done)))
    return _without_replaced_files(_last_values(path))


def without_excursions(done: Sequence[Done]) -> list[Done]:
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
        if left and _was_needless(path[left[0] :]):
            del path[left[0] :]
        returns = entry.step.do == "back" and bool(path) and path[-1].is_change
        if (returns or entry.body or entry.step.do not in ONLY_FINDS) and (
            entry.commit is not False or _led_on(done, index)
        ):
            path.append(entry)
    return path


def _was_needless(round_trip: Sequence[Done]) -> bool:
    """A form in several parts may lead back to its overview. That is no detour, unless it sent a whole earlier job."""
    if any(past.commit and not past.is_change for past in round_trip):
        return True
    return not any(past.enters or past.body or (past.commit and past.is_change) for past in round_trip)


def _led_on(done: Sequence[Done], index: int) -> bool:
    """Sites seldom confirm a part of a form. But the job's last step, with no new field since, was a first try."""
    sent, last = done[index], done[-1]
    before, after = ({each.step.target for each in part if each.enters} for part in (done[:index], done))
    first_try = (sent.step.target, sent.before) == (last.step.target, last.before) and before == after
    return sent.ok and not sent.refused and not first_try


def _without_dead_clicks(path: Sequence[Done]) -> list[Done]:
    """One that changed nothing may still have set the focus, or opened a file field, for a step with no target."""
    return [
        entry
        for entry, then in zip(path, [*path[1:], None], strict=True)
        if not entry.idle or entry.enters or entry.card or entry.commit is not None or not (then and then.step.target)
    ]


def _without_failed_tries(path: Sequence[Done]) -> list[Done]:
    """Clicks that left the form as it was and had to be made again: a Next that it objected to, or Next and Back."""
    kept: list[Done] = []
    for index, entry in enumerate(path):
        start = next((at + 1 for at in reversed(range(len(kept))) if not _is_plain_click(kept[at])), 0)
        again = next((each for each in path[index:] if not each.enters), entry)
        for at in range(start, len(kept)) if entry.enters else ():
            # "Add" may leave a form as it was and still have worked.
            adds = re.match(r"\W*add\b|\+", kept[at].control.name, re.IGNORECASE)
            if _is_same_form(kept[at], entry) and kept[at].control.name == again.control.name and not adds:
                del kept[at:]
                break
        kept.append(entry)
    return kept


def _is_plain_click(entry: Done) -> bool:
    return entry.step.do == "click" and not entry.enters and not entry.commit


def _is_same_form(one: Done, other: Done) -> bool:
    first, second = ((each.before, each.control.form, each.control.filled) for each in (one, other))
    return bool(one.control.form) and first == second


def _last_values(path: Sequence[Done]) -> list[Done]:
    """A field that was corrected keeps its place and gets its last value."""
    kept: list[Done] = []
    places: dict[str, int] = {}
    for entry in path:
        if entry.step.do == "upload":
            kept += [entry] * all(entry.step != earlier.step for earlier in kept)
        elif entry.enters and entry.step.target and not entry.commit:
            # A group's buttons share their field, and a field keeps its name when the form comes back with errors.
            keys = [key for key in (entry.control.field, entry.step.target) if key]
            known = _places_on_return(kept, entry) | places
            place = next((known[key] for key in keys if key in known), len(kept))
            places |= dict.fromkeys(keys, place)
            kept[place : place + 1] = [entry]
        else:
            places.clear()
            kept.append(entry)
    return kept


def _places_on_return(kept: Sequence[Done], entry: Done) -> dict[str, int]:
    """The fields of this form, if it was left for another and is now found as it was left."""
    left = [at for at, past in enumerate(kept) if not past.enters and _is_same_form(past, entry)]
    since = kept[left[0] :] if left else []
    if any(past.commit for past in since) or all(past.control.form in ("", entry.control.form) for past in since):
        return {}
    own = [(at, past) for at, past in enumerate(kept[: left[0]]) if past.enters and past.before == entry.before]
    return {past.control.field: at for at, past in own if past.control.field == entry.control.field != ""}


def _without_replaced_files(path: Sequence[Done]) -> list[Done]:
    """A field for one file holds only the last, and the card says which that was."""
    sent = {name for entry in path if entry.card for name in entry.card.files}
    uploads = [entry for entry in path if entry.step.do == "upload"]
    served = {entry.step.target for entry in uploads if entry.step.value in sent}
    return [
        entry for entry in path if entry not in uploads or entry.step.value in sent or entry.step.target not in served
    ]
