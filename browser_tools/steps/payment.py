"""A stored payment card: the user's leave to give it to a site, and each part as a field wants it."""

import calendar
import re
from dataclasses import replace

from gofer.browser_tools.commits import card, words
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.host import CardUse, StoredCard
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.snapshot.read import read_tab
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.targets import Target, search
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.settle import LOADED_MS, settle
from gofer.errors import GoferError
from gofer.urls import site_of

CARD = re.compile(r"\s*\{\{\s*card:\s*([^{}]+?)\.(number|expiry|month|year|code|holder)\s*\}\}\s*")


async def card_value(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> str:
    """The number and the code stay placeholders, which the host fills in as they are typed."""
    if not (written := CARD.fullmatch(value)):
        raise GoferError("Write {{card:NAME.PART}} alone, with PART number, expiry, month, year, code or holder.")
    name, part = written.groups()
    if part in ("number", "code") and target.kind in ("textarea", "editor"):
        raise GoferError(f"A card goes into a payment form only, and {context.quote(target.name)} is for text.")
    stored, rules = await context.host.payment_card(name), await target.call("rulesOf")
    if site_of(field["intent"]["page"]) not in stored.sites:
        await _ask(context, stored, target.name, field, rules)
    if part in ("number", "code"):
        return f"{{{{secret:card:{name}.{part}}}}}"
    if part == "holder" and not stored.holder:
        raise GoferError("That card was stored without its holder's name; fill the name itself.")
    if part == "holder":
        return stored.holder
    spellings = _spellings(stored, part, target.kind, rules)
    if rules["options"]:
        return _option(spellings, stored.month if part == "month" else None, rules["options"])
    return spellings[max(await target.call("firstFitting", spellings), 0)]


def _spellings(stored: StoredCard, part: str, kind: str, rules: field_replies.FieldRules) -> list[str]:
    """The likeliest first."""
    month, years = f"{stored.month:02}", [str(stored.year)[2:], str(stored.year)]
    if part == "month":
        return [month, str(stored.month), calendar.month_name[stored.month], calendar.month_abbr[stored.month]]
    if kind == "month":
        return [f"{stored.year}-{month}"]
    hinted = re.search(r"(?<![^\W\d])(?:mm\W*)?(yy|jj|aa)(\1)?(?![^\W\d])", rules["hint"], re.IGNORECASE)
    if hinted[2] if hinted else part == "year":
        years.reverse()
    return years if part == "year" else [f"{month}{gap}{year}" for year in years for gap in ("/", "", " / ", "-", ".")]


def _option(spellings: list[str], month: int | None, options: list[str]) -> str:
    """A list of months may be in any language."""
    for spelling in spellings:
        if found := next((each for each in options if re.match(rf"{re.escape(spelling)}(?!\d)", each, re.I)), None):
            return found
    named = len(options) in (12, 13) and not any(character.isdigit() for character in "".join(options))
    return options[-12:][month - 1] if month and named else spellings[0]


async def _ask(
    context: StepContext, stored: StoredCard, name: str, field: replies.FieldFacts, rules: field_replies.FieldRules
) -> None:
    """One card covers the frames that the batch fills, and a button that sends the form without saying that it pays."""
    tab, host, action = context.tab, context.host, Action.of("enter", field["intent"])
    # A provider's frames come after the page.
    await settle(tab, 0, LOADED_MS)
    fills, click = _batch_ahead(context)
    pages = [action.page, *[await _page_of(context, step) for step in fills if CARD.fullmatch(step.value or "")]]
    sites = list(dict.fromkeys(filter(None, map(site_of, [tab.page.url, *pages]))))
    if site_of(action.page) is None:
        raise GoferError("A card goes only into a page of a website.")
    button = await _name_of(context, click) if click else rules["sender"][1] if rules["sender"] else ""
    button = "" if words.spends(button) else button
    facts = context.guard.screen.facts(action, site_of(tab.page.url) or "")
    commit = card.at_level(card.card_of(facts, [], host.mask), facts, "final", None, None, host.mask)
    ahead = {host.mask(await _name_of(context, step)): step.value or "" for step in fills}
    shown = {
        label: text for label, text in (commit.fields | ahead).items() if label != name and not CARD.fullmatch(text)
    }
    page = await read_tab(tab)
    commit = replace(
        commit,
        url=host.mask(next((url for url in pages if url and site_of(url) != sites[0]), tab.page.url)),
        page=host.mask(tab.page.url),
        action=f"give {stored.label} to {' and '.join(sites)}" + f' and click "{host.mask(button)}"' * bool(button),
        fields={label: host.mask(text) for label, text in shown.items()} | {"Card": stored.label},
        old={},
        control="",
        title=host.mask(page.title)[:120],
        harm="spends",
        details=[host.mask(line)[:300] for line in card.goods(page)],
        admits=sites[0],
        card_use=CardUse(name=stored.name, label=stored.label, sites=sites, button=host.mask(button)),
    )
    await host.approve(commit, lambda: screenshot_of(tab))
    context.guard.screen.errand = await host.errand()


def _batch_ahead(context: StepContext) -> tuple[list[Step], Step | None]:
    """The fills that follow, and the click after them."""
    steps = [step for step in context.rest if step.do not in ("wait", "scroll")]
    end = next((at for at, step in enumerate(steps) if step.do != "fill"), len(steps))
    return steps[:end], next((step for step in steps[end : end + 1] if step.do == "click"), None)


async def _found(context: StepContext, step: Step) -> Target | None:
    """Without waiting: a control that comes later gets a card of its own."""
    if (number := ref_in(step.target or "")) is None:
        found, count = await search(context, "find", step.target or "", step.do)
        return found[0] if count == 1 else None
    document, control = context.refs.control(number) or (None, 0)
    if not document or not document.alive:
        return None
    answer: replies.Found = await document.call("findAgain", control, step.do)
    return Target(document, **answer["found"][0]) if answer["found"] else None


async def _name_of(context: StepContext, step: Step) -> str:
    found = await _found(context, step)
    return found.name if found else step.target or ""


async def _page_of(context: StepContext, step: Step) -> str:
    found = await _found(context, step)
    if found and found.kind == "frame":
        frame = await found.document.child(found.id)
        found = Target(frame, **only) if (only := await frame.call("onlyField")) else None
    return str((await found.call("inspect"))["intent"]["page"]) if found else ""
