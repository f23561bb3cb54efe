"""When a commit's outcome is so plain that the user need not wait for the judge to read the page."""

import re

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.receipt import FURTHER_STEP, Aftermath, Verdict, ends_a_sentence, verdict_on
from gofer.browser_tools.commits.response import NetworkAnswer
from gofer.browser_tools.host import Commit

_LONGEST_NOTICE = 120


def plain_verdict(page: Aftermath, answer: NetworkAnswer, commit: Commit) -> Verdict | None:
    """None if the page has to be read. That is so for every final but a deletion, as "Draft saved" would pass."""
    if not answer.wrote or answer.other_failed or page.dialog:
        return None
    verdict, is_change = verdict_on(page, answer, None), commit.level == "change"
    if verdict.evidence == "words":
        first = page.said[0]
        fits = is_change or (commit.harm == "destroys" and words.tells_of_removal(page.own(first)))
        is_one_sentence = len(first) <= _LONGEST_NOTICE and not re.search(r"[.!?]\s", first)
        is_plain = is_one_sentence and words.success_in([page.own(first)]) and says_only(page, first)
        return verdict if fits and is_plain else None
    if not is_change or page.news or _has_doubts(page, ""):
        return None
    if verdict.silent and _is_next_page(page, commit):
        return Verdict("", FURTHER_STEP, more=True)
    return verdict if (verdict.evidence or verdict.silent) and says_only(page, "") else None


def says_only(page: Aftermath, line: str) -> bool:
    """Whether nothing else that is new could take the line back, in whatever language."""
    return not _has_doubts(page, line) and not any(map(ends_a_sentence, _others(page, line)))


def _has_doubts(page: Aftermath, line: str) -> bool:
    return any(words.denies(text) or words.hedges(text) for text in _others(page, line))


def _others(page: Aftermath, line: str) -> list[str]:
    return [page.own(text) for text in page.opening if text != line]


def _is_next_page(page: Aftermath, commit: Commit) -> bool:
    return words.is_onward(commit.control) and not page.form_is_back and page.has_new_fields
