"""A commit as the user is shown it: in the page's own words, what is done to what."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.commits.policy import Facts
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.host import Commit, Harm, Level, Stakes
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.snapshot.read import PageContent, Region
from gofer.text import clip, digest
from gofer.urls import origin_of

_VALUE_CHARS = 20_000
_LISTED = 10
_SHORT_PAGE = 900
_MOST_DETAILS = 40


def card_of(facts: Facts, requests: Sequence[Outgoing], mask: Mask) -> Commit:
    """With its own form and what is not yet sent. `at_level` fits it to the verdict."""
    action = facts.action
    urls = [each.url for each in requests] or [action.url or action.page]
    url = next((each for each in urls if origin_of(each) != origin_of(action.page)), action.page)
    commit = Commit(
        url=mask(url),
        action=wording(action, mask),
        fields={},
        files=[mask(name) for name in action.files],
        page=mask(action.page),
        control=clip(mask(action.name), 300),
        about=clip(mask(_subject(action)), 5000),
        sentence=clip(mask(action.sentence), 500) * (bool(action.dialog) or not action.row or "?" in action.sentence),
        request=mask(named(requests, url)),
    )
    return _with_fields(commit, facts, facts.unsent, mask)


def at_level(
    commit: Commit, facts: Facts, level: Level | None, verdict: Stakes | None, page: PageContent | None, mask: Mask
) -> Commit:
    commit = replace(commit, title=clip(mask(page.title if page else facts.action.heading), 120))
    if level == "change":
        return replace(commit, level="change")
    harm = _harm(facts, commit, verdict)
    undecided = not harm and not (verdict and verdict.harm) and not (commit.about or facts.action.dialog)
    details = [clip(mask(line), 300) for line in goods(page)] if page and (harm == "spends" or undecided) else []
    harm = "spends" if details and level == "final" else harm
    commit = replace(commit, level="final" if level else None, harm=harm, details=details)
    # What earlier pages have sent is part of a final, but not of a deletion.
    if harm == "destroys":
        return commit
    return replace(_with_fields(commit, facts, facts.entered, mask), empty=_left_empty(facts.action, mask))


def _left_empty(action: Action, mask: Mask) -> list[str]:
    empty = [each for each in action.form if not (each.value or each.old or each.search) and each.kind != "radio"]
    # A file field has no value here; what is attached is in `files`.
    empty = [each for each in empty if not (each.kind == "file" and action.files)]
    return list(_labelled((each for each in empty if each.label), mask))[:_MOST_DETAILS]


def _with_fields(commit: Commit, facts: Facts, entered: Sequence[Field], mask: Mask) -> Commit:
    """Earlier pages first. Of a field that is still on the page, the ledger knows more."""
    known = {each.place: each for each in facts.entered}
    own = [known.get(each.place, each) if each.entered else each for each in facts.action.form if _shows(each)]
    # A form that the site handed back has the same values again, though nobody entered them there.
    here = {*(each.place for each in own), *((each.label, each.value) for each in own)}
    earlier = [each for each in entered if each.place not in here and (each.label, each.value) not in here]
    earlier = [each for each in earlier if each.kind != "file" or each.value not in facts.action.files]
    own, earlier = _without_selection(own, facts.action), _without_selection(earlier, facts.action)
    own, earlier = ([each for each in part if each.value or each.old] for part in (own, earlier))
    named = {each.value for each in (*own, *earlier) if each.label}
    # The nameless box in which a cell is edited repeats that cell.
    own, earlier = ([each for each in part if each.label or each.value not in named] for part in (own, earlier))
    fields, unsent = _labelled([*earlier, *own], mask), {each.place for each in facts.unsent}
    changed = {label: each for label, each in fields.items() if each.place in unsent and each.is_changed}
    return replace(
        commit,
        fields={label: clip(mask(each.shown), _VALUE_CHARS) for label, each in fields.items()},
        old={
            label: clip(mask(replace(each, value=each.old or "", hidden_value="").shown), 500)
            for label, each in changed.items()
        },
        form={label: clip(mask(each.shown), _VALUE_CHARS) for label, each in _labelled(own, mask).items()},
    )


def _without_selection(fields: Sequence[Field], action: Action) -> list[Field]:
    """The one box that selects a row is no value: the row is named as what the action is done to."""
    boxes = Counter(each.row for each in fields if each.kind == "checkbox")
    selecting = {row for row in action.selected if boxes[row] == 1}
    return [each for each in fields if not (each.row in selecting and (each.kind, each.value) == ("checkbox", "yes"))]


def wording(action: Action, mask: Mask) -> str:
    name = f' "{clip(mask(action.name), 300 if action.verb == "accept" else 120)}"' if action.name else ""
    if action.verb == "go to":
        return f'go to "{clip(mask(action.url), 120)}"'
    subject, verb = _subject(action), action.verb if name else action.verb.removesuffix(" for")
    return verb + name + (f' in "{clip(mask(subject), 120)}"' if subject else "")


def _subject(action: Action) -> str:
    return ": ".join(filter(None, [action.row, "; ".join(action.selected)]))


def _shows(field: Field) -> bool:
    return field.entered or (bool(field.value) and (field.kind, field.value) != ("checkbox", "no"))


def _labelled(fields: Iterable[Field], mask: Mask) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for field in fields:
        label = clip(mask(": ".join(filter(None, [field.row, field.label]))), 200) or "(no label)"
        if label in found and field.heading != found[label].heading and field.kind != "file":
            label = f"{label} ({clip(mask(field.heading), 60)})"
        first = label
        for number in range(2, len(found) + 2):
            label = f"{first} ({number})" if label in found else label
        found[label] = field
    return found


def _harm(facts: Facts, commit: Commit, verdict: Stakes | None) -> Harm | None:
    action = facts.action
    names = " ".join([action.name, *action.aliases])
    if any(each.is_card for each in (*facts.entered, *action.form)) or words.spends(names):
        return "spends"
    if verdict and verdict.harm in ("spends", "destroys"):
        return "spends" if verdict.harm == "spends" else "destroys"
    question = action.sentence * (bool(action.dialog) or "?" in action.sentence)
    return "destroys" if words.destroys(f"{names} {question} {commit.request}") else None


def goods(page: PageContent) -> list[str]:
    """The lines with a price, and those before them that may name what it is for. All that a short page says."""
    lines = [line for line in page.lines if line.prose and not line.zone & Region.NAVIGATION]
    priced = [at for at, line in enumerate(lines) if words.amounts(line.prose)]
    near = {
        at - back for at in priced for back in range(min(at, 3) + 1) if not back or len(lines[at - back].prose) < 120
    }
    short = bool(priced) and sum(len(line.prose) for line in lines) <= _SHORT_PAGE
    shown: list[str] = []
    for at, line in enumerate(lines):
        if at in near or (short and any(isinstance(part, str) for part in line.parts)):
            # A bare number or price belongs to the line before it.
            bare = shown and not re.search(r"[^\W\d]{4}", line.prose)
            shown.append(f"{shown.pop()} | {line.prose}" if bare else line.prose)
    # The total comes last.
    left_out = len(shown) - _MOST_DETAILS
    return [*shown[: _MOST_DETAILS - 10], f"… {left_out} more lines …", *shown[-10:]] if left_out > 0 else shown


def named(requests: Sequence[Outgoing], url: str) -> str:
    """A host is named if it is not that of `url`."""
    host, names = urlsplit(url).netloc, []
    for request in requests[:_LISTED]:
        there = urlsplit(request.url).netloc
        names.append(f"{request.method} {there * (there != host)}{clip(request.route, 160)}")
    return ", ".join(names) + f" and {len(requests) - _LISTED} more" * (len(requests) > _LISTED)


def likeness(facts: Facts, requests: Sequence[Outgoing]) -> str:
    """Equal for actions that one verdict can serve: the same kind of request, control, fields and options."""
    action = facts.action
    # Without a request, only its question tells one "Yes" from another.
    route = sorted({each.endpoint for each in requests}) or [Outgoing("", action.page).endpoint]
    question = action.sentence * (not any(each.is_write for each in requests) or not action.name)
    fields = sorted(
        {(_unnumbered(each.label), each.value * each.is_choice) for each in facts.unsent if each.is_changed}
    )
    return digest(*route, action.verb, _unnumbered(action.name), _unnumbered(question), repr(fields))


def _unnumbered(text: str) -> str:
    return re.sub(r"\d+", "", text)
