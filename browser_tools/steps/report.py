"""The words that come back from a batch: first what the page said, then how each step went."""

import re
from collections.abc import Mapping, Sequence

from gofer.browser_tools.commits.receipt import is_bad_news
from gofer.browser_tools.host import Repeat, StepOutcome
from gofer.browser_tools.snapshot.notation import Mask, quoted
from gofer.browser_tools.snapshot.read import PageContent, Region
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Tab
from gofer.text import counted

_MOST = 8
_MOST_LEFT = 40


def page_said(
    session: Session,
    tab: Tab,
    earlier: PageContent | None,
    now: PageContent,
    files: Sequence[str],
    mask: Mask,
) -> list[str]:
    """Leaves out what already stood on the page that the model saw last."""
    same_page = earlier and earlier.lines and earlier.lines[0].document.alive
    old = {text for _, text in earlier.news} if earlier and same_page else set()
    showing = {text: zone for zone, text in now.news}
    # An error that has been dealt with, or whose page was left, would only mislead.
    passed = {
        text: zone
        for text, zone in tab.activity.notices.items()
        if not is_bad_news(zone, text) and not _is_progress(text)
    }
    if earlier:
        passed = {text: zone for text, zone in passed.items() if (zone, text) not in earlier.news}
    news = {text: zone for text, zone in (passed | showing).items() if text not in old}
    errors = [text for text, zone in news.items() if is_bad_news(zone, text)] + _unmarked_errors(earlier, now, news)
    notices = [text for text in news if text not in errors]

    def listed(texts: Sequence[str]) -> str:
        return ", ".join(quoted(text, mask, 300) for text in texts[:_MOST]) + " and more" * (len(texts) > _MOST)

    lines = [f"Error on the page: {listed(errors)}"] * bool(errors) + session.take_notes()
    for kind, text in tab.activity.alerts:
        if kind == "alert":
            lines.append(f"An alert was accepted: {quoted(text, mask, 500)}")
        elif kind == "beforeunload":
            lines.append("The page's warning about leaving it (beforeunload) was accepted.")
    tab.activity.alerts = [each for each in tab.activity.alerts if each[0] == "stuck"]
    if question := tab.question:
        lines.append(
            f"A {question.type} dialog is open and waits for a dialog step: {quoted(question.message, mask, 500)}"
        )
    if dialog := _dialog_in(now) if not earlier or _dialog_in(earlier) != _dialog_in(now) else "":
        lines.append(f"A dialog is open on the page: {quoted(dialog, mask, 300)}")
    gone, still = ([text for text in notices if (text in showing) is shows] for shows in (False, True))
    lines += [f"Shown on the way, and gone again: {listed(gone)}"] * bool(gone)
    lines += [f"The page says: {listed(still)}"] * bool(still)
    return [mask(line) for line in lines] + [f"New file: {quoted(name, mask)}" for name in files]


def _is_progress(text: str) -> bool:
    return text.endswith(("...", "…"))


def _unmarked_errors(earlier: PageContent | None, now: PageContent, news: Mapping[str, int]) -> list[str]:
    """Red text that has appeared, with words of trouble in it."""
    old = {line.prose for line in earlier.lines if line.zone & Region.RED} if earlier else set()
    red = [
        line.prose for line in now.lines if line.zone & Region.RED and not line.zone & (Region.ERROR | Region.NOTICE)
    ]
    return [text for text in red if text not in old and text not in news and len(text) < 300 and is_bad_news(0, text)]


def _dialog_in(reading: PageContent) -> str:
    return " ".join(line.prose for line in reading.lines if line.zone & Region.DIALOG and line.prose)


def steps_done(outcomes: Sequence[StepOutcome], planned: int, mask: Mask) -> list[str]:
    lines, quiet = [], set[int]()
    for number, outcome in enumerate(outcomes, 1):
        step = outcome.step
        about = step.target or (step.value if step.do != "fill" else "")
        head = f"{number}. {step.do} {quoted(about, mask, 80)}" if about else f"{number}. {step.do}"
        if number not in quiet:
            lines.append(f"{head}: {outcome.text}" if outcome.ok else f"{head} FAILED: {outcome.text}")
        lines += [outcome.shown] * bool(outcome.shown)
        if repeat := outcome.repeat:
            ran = outcomes[number : number + len(repeat.steps)]
            quiet = {
                number + 1 + at for at in range(repeat.size, len(ran)) if _is_as_in_first_row(ran, at, repeat.size)
            }
            unlisted = " Steps that went as in the first row are not listed." * bool(quiet)
            lines.append(f"  {rows_done(repeat, sum(each.ok for each in ran), mask)}{unlisted}")
    if (left := planned - len(outcomes)) > 0:
        lines.append("The step after it was not run." if left == 1 else f"The {left} steps after it were not run.")
    return lines


def _is_as_in_first_row(ran: Sequence[StepOutcome], at: int, size: int) -> bool:
    own, first = (re.sub(r'"(?:[^"\\]|\\.)*"', "", each.text) for each in (ran[at], ran[at % size]))
    return ran[at].ok and not ran[at].shown and own == first and "not confirmed" not in own


def rows_done(repeat: Repeat, passed: int, mask: Mask) -> str:
    """`passed` counts the steps that went well since the `each`."""
    done = min(passed // repeat.size, len(repeat.rows))
    said = f"{done} of {counted(len(repeat.rows), 'row')} run through."
    if not (left := [quoted(name, mask, 60) for name in repeat.rows[done:]]):
        return said
    more = f" and {len(left) - 1 - _MOST_LEFT} more" * (len(left) - 1 > _MOST_LEFT)
    waiting = f" Not begun: {', '.join(left[1 : _MOST_LEFT + 1])}{more}." * (len(left) > 1)
    return f"{said} It stopped in {left[0]}.{waiting}"
