"""From facts to a commit: the policy's ruling, then the judge where the policy leaves it open."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlsplit

from gofer.browser_tools.commits import card
from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.commits.policy import Facts, is_plain, leaves_errand, level_of, rule
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.commits.screen import Held, Screen
from gofer.browser_tools.host import Commit, Host
from gofer.browser_tools.snapshot.read import PageContent
from gofer.text import digest


async def enter(screen: Screen, host: Host, action: Action, site: str) -> None:
    """Put the values that the page reports into the ledger. Those of a search or a sign-in are not kept."""
    ledger = screen.ledger
    if action.verb == "go to":
        ledger.forget(site, [each for each in ledger.entered(site) if each.sent])
    # What stands in the page's address, such as the words of a search, has been sent already.
    in_url, here = {value for _, value in parse_qsl(urlsplit(action.page).query)}, {f.place for f in action.form}
    ledger.mark_sent(site, [each for each in ledger.entered(site) if each.text in in_url and each.place not in here])
    if is_plain(screen.facts(action, site)):
        ledger.forget(site, action.form if action.is_press else [])
        return
    known = {(each.place, each.value) for each in ledger.entered(site)}
    fields = [each for each in action.fields if each.entered and not each.search]
    for at, field in enumerate(fields):
        if field.acted_on or (field.place, field.value) not in known:
            own = [await host.is_users_own(each) for each in field.addressees]
            fields[at] = replace(field, strange=not all(own))
    ledger.enter(site, fields)
    if action.kind == "button":
        # A later page no longer shows them. On this one, a file that is not there has been taken off again.
        if any(each.kind == "file" for each in action.form):
            ledger.forget(site, [each for each in ledger.entered(site) if each.kind == "file" and not each.sent])
        kept = {each.value for each in ledger.entered(site) if each.kind == "file"}
        files = [name for name in action.files if name not in kept]
        ledger.enter(
            site, [Field("Attached", name, "file", heading=name, entered=True, acted_on=True) for name in files]
        )


async def is_errands(screen: Screen, host: Host, url: str) -> bool:
    """Whether it is on one of the errand's sites, or the judge admits its site now."""
    if not screen.errand.covers(url) and await host.belongs(url):
        screen.errand = await host.errand()
    return screen.errand.covers(url)


async def weigh(
    screen: Screen,
    host: Host,
    facts: Facts,
    held: Sequence[Held],
    page: PageContent | None,
    covered_by: Commit | None,
    boxes: Sequence[str],
) -> Commit | None:
    """The commit that an action, or the writes that it set off, amount to. None if nothing is at stake."""
    if not held and (outside := leaves_errand(facts)) and await is_errands(screen, host, outside):
        facts = replace(facts, errand=screen.errand)
    rulings = {screen.ruling(each) for each in held} or {rule(facts)}
    if not covered_by and not rulings & {"final", "judge"}:
        return None
    stated = facts.action.request
    writes = [each.write for each in held] or (
        [stated] if stated and (stated.is_write or facts.action.kind == "link") else []
    )
    commit = card.card_of(facts, writes, host.mask)
    if covered_by:
        commit = card.at_level(commit, facts, covered_by.level, None, page, host.mask)
        return replace(commit, covered=True, harm=commit.harm or covered_by.harm)
    markable = {each.endpoint: each.family for each in writes if each.is_write and not each.is_suspect}
    verdict, like_boxes = None, _likeness_of_boxes(facts, writes, boxes)
    if "final" not in rulings and like_boxes:
        verdict = await host.stakes(replace(commit, boxes=[host.mask(name) for name in boxes]), like_boxes, {})
    # Unless all the boxes are changes that were asked for, each gets a verdict of its own.
    if "final" not in rulings and (not like_boxes or (verdict and not (verdict.level == "change" and verdict.asked))):
        earlier = screen.overtaken if held and not any(each.navigates for each in writes) else []
        like = digest(card.likeness(facts, writes), *(each.name for each in earlier))
        told = replace(commit, earlier=[card.wording(each, host.mask) for each in earlier])
        verdict = await host.stakes(told, like, markable)
    level = level_of("final" if "final" in rulings else "judge", verdict)
    if level == "none":
        screen.errand = await host.errand()
        if facts.action.is_press and any(each.kind == "password" for each in facts.action.form):
            screen.ledger.forget(screen.site, facts.action.form)  # It was a sign-in.
        return None
    commit = card.at_level(commit, facts, level, verdict, page, host.mask)
    asked = level == "change" and verdict is not None and verdict.asked
    asked = asked and await is_errands(screen, host, commit.page) and await is_errands(screen, host, commit.url)
    unsure = level is None and len(markable) == len(writes) == 1 and not commit.harm
    return replace(commit, asked=asked, endpoint=writes[0].endpoint if unsure else None)


def _likeness_of_boxes(facts: Facts, writes: Sequence[Outgoing], boxes: Sequence[str]) -> str | None:
    """The same for each of `boxes`, if each saves itself with the same kind of request."""
    name, changed = facts.action.name, [each for each in facts.unsent if each.is_changed]
    if [(each.kind, each.label) for each in changed] != [("checkbox", name)] or name not in boxes or len(boxes) < 2:
        return None
    routes = sorted({unquote(each.endpoint).replace(f"/{name}", "/#") for each in writes})
    return digest(*routes, changed[0].value, *boxes) if routes else None
