"""A commit as the user is shown it: in the page's own words, what is done to what."""

import re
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
    """With every value entered since the flow began. `at_level` fits it to the verdict."""
    action = facts.action
    url = next((each.url for each in requests if origin_of(each.url) != origin_of(action.page)), None)
    if not url and not requests and action.url and origin_of(action.url) != origin_of(action.page):
        url = action.url
    fields = _labelled(_fields(facts), mask)
    unsent = {each.place for each in facts.unsent}
    return Commit(
        url=mask(url or action.page),
        action=wording(action, mask),
        fields={label: clip(mask(each.shown), _VALUE_CHARS) for label, each in fields.items()},
        files=[mask(name) for name in action.files],
        page=mask(action.page),
        control=clip(mask(action.name), 300),
        about=clip(mask(_subject(action)), 1000),
        sentence=clip(mask(action.sentence), 500),
        old={
            label: clip(mask(replace(each, value=each.old or "", hidden_value="").shown), 500)
            for label, each in fields.items()
            if each.place in unsent and each.old != each.value
        },
        form={
            label: clip(mask(each.shown), _VALUE_CHARS)
            for label, each in _labelled(filter(_shows, action.form), mask).items()
        },
        request=mask(named(requests, url or action.page)),
    )


def at_level(
    commit: Commit, facts: Facts, level: Level | None, verdict: Stakes | None, page: PageContent | None, mask: Mask
) -> Commit:
    commit = replace(commit, title=clip(mask(page.title if page else facts.action.heading), 120))
    if level == "change":
        # What an earlier change has sent is no part of this one.
        fields = {label: value for label, value in commit.fields.items() if label in commit.old or label in commit.form}
        return replace(commit, level="change", fields=fields)
    harm = _harm(facts, commit, verdict)
    undecided = not harm and not (verdict and verdict.harm) and not (commit.about or facts.action.dialog)
    details = [clip(mask(line), 300) for line in goods(page)] if page and (harm == "spends" or undecided) else []
    harm = "spends" if details and level == "final" else harm
    return replace(commit, level="final" if level else None, harm=harm, details=details)


def wording(action: Action, mask: Mask) -> str:
    name = f' "{clip(mask(action.name), 300 if action.verb == "accept" else 120)}"' if action.name else ""
    if action.verb == "go to":
        return f'go to "{clip(mask(action.url), 120)}"'
    subject = _subject(action)
    return action.verb + name + (f' in "{clip(mask(subject), 120)}"' if subject else "")


def _subject(action: Action) -> str:
    return action.row or "; ".join(action.selected)


def _shows(field: Field) -> bool:
    return field.entered or (bool(field.value) and (field.kind, field.value) != ("checkbox", "no"))


def _fields(facts: Facts) -> list[Field]:
    """Earlier pages first. Of a field that is still on the page, the ledger knows more."""
    entered = {each.place: each for each in facts.entered}
    own = [entered.get(each.place, each) if each.entered else each for each in facts.action.form if _shows(each)]
    here = {each.place for each in own}
    # A form that the site handed back has the same values again, though nobody entered them there.
    repeated = {(each.label, each.value) for each in own}
    return [
        *(each for each in facts.entered if each.place not in here and (each.label, each.value) not in repeated),
        *own,
    ]


def _labelled(fields: Iterable[Field], mask: Mask) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for field in fields:
        label = clip(mask(": ".join(filter(None, [field.row, field.label]))), 200) or "(no label)"
        if label in found and field.heading != found[label].heading:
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
    """The lines with a price, and those before them that may name what it is for. All of a short page."""
    lines = [line.prose for line in page.lines if line.prose and not line.zone & Region.NAVIGATION]
    priced = [at for at, line in enumerate(lines) if words.amounts(line)]
    if not priced or sum(map(len, lines)) <= _SHORT_PAGE:
        return lines if priced else []
    kept = sorted(
        {near for at in priced for near in range(max(at - 3, 0), at + 1) if near == at or len(lines[near]) < 120}
    )
    shown = [lines[at] for at in kept]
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
    question = action.sentence * (bool(action.dialog) or "?" in action.sentence or not action.name)
    fields = sorted({(_unnumbered(each.label), each.value * each.is_choice) for each in facts.unsent})
    return digest(*route, action.verb, _unnumbered(action.name), _unnumbered(question), repr(fields))


def _unnumbered(text: str) -> str:
    return re.sub(r"\d+", "", text)
