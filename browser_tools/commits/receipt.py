"""What the site made of a commit. `confirmed` needs evidence, and is never the default."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.commits.own_row import lines_for, row_with_choice, row_words
from gofer.browser_tools.commits.response import NetworkAnswer, refuses
from gofer.browser_tools.host import Evidence, Finding
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, Region

_OPENING_LINES = 8
_SHORT_PAGE = 600
_SHORTEST_VALUE = 3
_LONGEST_QUOTE = 160

_SHOWS_ERROR = "the page shows an error"
_MIXED = "the signs are of both success and failure; check on the site before sending it again"
FURTHER_STEP = "the site asks for a further step"


@dataclass(frozen=True)
class Submission:
    """What is known of a commit from before it left."""

    before: PageContent | None = None
    labels: Sequence[str] = ()
    """The fields of its form. Empty where the form is meant to stay, as when a field saves itself."""
    changed: Sequence[Field] = ()
    removes: Sequence[str] = ()
    """The rows that it is to destroy."""
    untouched: PageContent | None = None
    """The page before its values were entered."""
    row: str = ""
    control: str = ""
    """What was pressed, where that is all there is to a change and `before` was read just ahead of it."""
    opened: PageContent | None = None
    """The page before the last click, such as the one that opened a cell."""

    def without(self, field: Field) -> PageContent | None:
        """The page before that value was entered. A filter that was typed first may only have brought its row."""
        pages = [self.untouched, self.opened, self.before]
        return next((page for page in pages if row_words(field, page)), self.untouched or self.before)

    @property
    def values(self) -> list[str]:
        return [each.value for each in self.changed if each.text == each.value and len(each.text) >= _SHORTEST_VALUE]


@dataclass(frozen=True)
class Verdict:
    text: str
    why: str = ""
    """Why it is not confirmed; empty when it is."""
    evidence: Evidence | None = None
    stops: bool = False
    """It is not known to be refused, yet the batch cannot go on as if it were done."""
    refused: bool = False
    more: bool = False
    silent: bool = False
    """The site gave no sign either way, so reading the change back would settle it."""
    stayed: bool = False


@dataclass(frozen=True)
class Aftermath:
    """The page after a commit, beside the page before it."""

    sent: Submission
    after: PageContent
    reloaded: bool = False
    announced: Sequence[tuple[int, str]] = ()
    """The notices since the commit left, whether or not they still show."""

    @cached_property
    def fresh(self) -> list[Line]:
        """Without the earlier page, only a page that was loaded anew is known to be new."""
        return fresh_lines(self.sent.before, self.after) if self.sent.before or self.reloaded else []

    @cached_property
    def news(self) -> dict[str, int]:
        before = self.sent.before
        old = {text for _, text in before.news} if before else set()
        # The same complaint on a form that was handed back is a new complaint.
        again = self.form_is_back and self.reloaded
        told = [*self.announced, *self.after.news]
        return {text: zone for zone, text in told if text not in old or (again and zone & Region.ERROR)}

    @cached_property
    def said(self) -> list[str]:
        """All that is new: notices first, then dialogs, then the content from its first notice or heading on."""
        start = next((at for at, line in enumerate(self.fresh) if line.zone & (Region.NOTICE | Region.HEADING)), 0)
        lines = sorted([*self.fresh[start:], *self.fresh[:start]], key=lambda line: not line.zone & Region.DIALOG)
        return list(dict.fromkeys([*self.news, *(line.prose for line in lines)]))

    @cached_property
    def old_names(self) -> set[str]:
        """Of the controls that were there before."""
        return {each["name"] for each in _controls(self.sent.before)}

    @cached_property
    def _fields(self) -> list[Control]:
        return [control for line in self.after.lines for control in line.controls if "limits" in control]

    @cached_property
    def form_is_back(self) -> bool:
        labels = set(self.sent.labels)
        return bool(labels) and len({each["name"] for each in self._fields} & labels) >= 0.7 * len(labels)

    @property
    def has_new_fields(self) -> bool:
        return bool(self.sent.before) and any(each["name"] not in self.old_names for each in self._fields)

    @property
    def is_handed_back(self) -> bool:
        kept = any(each.get("value") in self.sent.values and each["kind"] != "select" for each in self._fields)
        echoed = any(value in line.prose for line in self.fresh for value in self.sent.values)
        return self.form_is_back and self.reloaded and (kept or not echoed)

    @property
    def marked_errors(self) -> list[str]:
        headings = [self.own(line.prose) for line in self.fresh if line.zone & Region.HEADING]
        # Under the heading "Order placed", with the form gone, an error's style alone marks a warning.
        warns = not self.form_is_back and words.success_in(headings[:1])
        return [text for text, zone in self.news.items() if zone & Region.ERROR and (words.denies(text) or not warns)]

    @property
    def marks_a_field(self) -> bool:
        return self.form_is_back and any("invalid" in each.get("states", ()) for each in self._fields)

    @cached_property
    def opening(self) -> list[str]:
        """Where a site says how it went. Table rows and the depths of a long page are content."""
        prose = [text for text in self.said if " | " not in text]
        short = sum(map(len, prose)) < _SHORT_PAGE
        return prose if short else prose[: len(self.news) + _OPENING_LINES]

    @property
    def question(self) -> str | None:
        """What the page now asks, with a button to answer."""
        buttons = [each for each in _controls(self.after) if each["kind"] in ("button", "link")]
        if self.reloaded and not any(line.zone & Region.FORM for line in self.after.lines):
            return None
        if not any(each["name"] not in self.old_names for each in buttons) and not self.dialog:
            return None
        asks = [text for text in self.opening if words.asks(text)]
        return next(iter(asks), self.dialog or None)

    @property
    def new_button(self) -> str | None:
        """The one way on that has appeared on a page that is otherwise as it was: the control itself asks."""
        names = {each["name"] for each in _controls(self.after) if each["kind"] == "button"} - self.old_names
        onward = [name for name in names if not words.is_decline(name)]
        return onward[0] if self.sent.before and len(onward) == 1 and not self.said and not self.reloaded else None

    @property
    def dialog(self) -> str:
        return " ".join(line.prose for line in self.fresh if line.zone & Region.DIALOG)

    def own(self, text: str) -> str:
        """The user's own words, shown back, say nothing of how they were received."""
        for line in (line.strip() for value in self.sent.values for line in value.splitlines()):
            text = text.replace(line, "") if len(line) > _SHORTEST_VALUE else text
        return " ".join(text.split())

    def is_new(self, quote: str) -> bool:
        """Whether the page says it, and did not before."""
        wanted = key_of(quote)
        if len(key_of(self.own(quote))) < 2 or wanted not in key_of(" ".join(self.said)) + key_of(_text(self.after)):
            return False
        if any(wanted in key_of(text) for text in self.news):
            return True
        if not self.sent.before:
            return self.reloaded
        return key_of(_text(self.after)).count(wanted) > key_of(_text(self.sent.before)).count(wanted)

    def whole(self, quote: str) -> str:
        """The line that a quote is a part of, where a reference often stands; of a long one, the sentence."""
        around = [*(text for text in self.said if " | " not in text), *self.sentences_with(quote)]
        return next((each for each in around if key_of(quote) in key_of(each) and len(each) <= _LONGEST_QUOTE), quote)

    def sentences_with(self, quote: str) -> list[str]:
        """A quote may leave out the "not" that stands before it."""
        start = key_of(re.split(r"(?<=[.!?])\s+", quote.strip())[0])
        return [each for text in self.said for each in re.split(r"(?<=[.!?])\s+", text) if start in key_of(each)][:1]


def is_bad_news(zone: int, text: str) -> bool:
    """An alert may carry either kind, so its words decide."""
    return bool(zone & Region.ERROR) or words.tells_of_failure(text)


def fresh_lines(before: PageContent | None, after: PageContent) -> list[Line]:
    old = {line.prose for line in before.lines} if before else set()
    return [line for line in after.lines if line.prose not in old and _is_prose(line)]


def without_reading(page: Aftermath, answer: NetworkAnswer) -> Verdict | None:
    """The verdict where no words could change it: the network's veto, or a question before anything left."""
    text = _gist(page)
    if answer.trouble:
        return Verdict(text, answer.trouble, stops=True)
    if (status := answer.status or 0) >= 400:
        # A server that fails may have done the thing first.
        return Verdict(text, f"the site answered with HTTP {status}", stops=True, refused=status < 500)
    if answer.failed or ("json" in page.after.media_type and page.fresh and refuses(page.fresh[0].prose)):
        return Verdict(text, "its answer reports a failure", refused=True)
    if not answer.wrote and page.dialog and (question := page.question) and not _plain_success(page):
        return Verdict(question, "the site first asks a question", more=True)
    if not answer.busy and (button := page.new_button) and (words.asks_for_more(button) or button.endswith("?")):
        return Verdict(button, "the site first asks a question", more=True)
    return None


def verdict_on(page: Aftermath, answer: NetworkAnswer, finding: Finding | None) -> Verdict:
    """`finding` is the judge's reading of the page. It is believed only as far as the page bears it out."""
    quote = finding.quote.strip() if finding and page.is_new(finding.quote) else ""
    reading = finding.verdict if finding and (quote or finding.verdict != "done") else None
    if finding and not reading and key_of(finding.quote) in map(key_of, page.sent.values):
        reading = "unclear"  # It saw no more than the user's own words, shown back.
    success = quote if reading == "done" else None if reading else _plain_success(page)
    if verdict := _against(page, answer, reading, quote, success):
        return verdict
    # What the judge has read and found to say nothing is not worth quoting.
    text = " ".join(list(page.news)[:2]) if reading in ("unclear", "more") else _gist(page)
    if reading == "more":
        return Verdict(quote or text, FURTHER_STEP, more=True)
    if not reading and not success and (asks := _asks_for_more(page, answer)):
        return Verdict(asks, FURTHER_STEP, more=True)
    if not answer.busy:
        return Verdict(text, "the page sent no request that Gofer could see", stayed=True)
    told = success and (words.success_in([success]) or any(key_of(success) in key_of(each) for each in page.news))
    if page.is_handed_back and not told:
        return Verdict(text, "the site handed the form back", stops=True, silent=not page.said or bool(success))
    if success:
        return Verdict(page.whole(success) if reading else success, evidence="words")
    if page.reloaded and _asks_for_password(page.after) and not _asks_for_password(page.sent.before):
        return Verdict(text, "the site asks to sign in", stops=True)
    if answer.other_failed:
        return Verdict(text, "one of its requests failed, and the page tells of no success", stops=True)
    return _by_structure(page, answer, reading is not None) or Verdict(
        text, "the site gave no sign that it was done", silent=answer.wrote
    )


def _against(
    page: Aftermath, answer: NetworkAnswer, reading: str | None, quote: str, success: str | None
) -> Verdict | None:
    """Signs of a refusal. With a sign of success beside them, to call it refused would invite a second filing."""
    errors = page.marked_errors
    if reading == "more" and not (page.form_is_back and (errors or page.marks_a_field)):
        return None
    if not reading and not answer.wrote and page.question:
        return None
    why = _SHOWS_ERROR if errors else "the page marks a field as invalid" if page.marks_a_field else ""
    if reading == "refused":
        if not quote and not why:
            return Verdict(_gist(page), "the site seems to refuse it", stops=True)
        errors, why = [quote] if quote else errors, "the site turned it down"
    elif reading == "done":
        denied = [each for each in page.sentences_with(quote) if words.denies(page.own(each))]
        errors = errors or denied or [quote] * words.tells_of_failure(page.own(quote))
    elif not reading and not errors:
        errors = [text for text in page.opening if words.tells_of_failure(page.own(text))][:1]
    if not errors and not why:
        return None
    text = " ".join(errors[:3]) or _gist(page)
    if success or answer.status == 201 or (not reading and not why and words.success_in(map(page.own, page.opening))):
        return Verdict(" ".join(dict.fromkeys([success or "", text])).strip(), _MIXED, stops=True)
    return Verdict(text, why or _SHOWS_ERROR, refused=True)


def _plain_success(page: Aftermath) -> str | None:
    """With no verdict only an outright statement counts, with nothing near it that takes it back."""
    own = {page.own(text): text for text in page.opening}
    if len(own) == 1 and words.is_thanks(page.opening[0]):
        return page.opening[0]
    found = words.success_in(own)
    if not found or not page.is_new(own[found]):
        return None
    lines = list(own)
    near = lines[: lines.index(found) + 2]
    if any(words.hedges(text) or words.denies(text) for text in near):
        return None
    # A reference often stands on the next line.
    following = own[near[-1]] if near[-1] != found and re.search(r"\d{3}", near[-1]) and len(near[-1]) < 100 else ""
    return f"{own[found]} {following}".strip()


def _asks_for_more(page: Aftermath, answer: NetworkAnswer) -> str | None:
    headings = [line.prose for line in page.fresh if line.zone & Region.HEADING][:2]
    asks = next((text for text in headings if words.asks_for_more(page.own(text))), None)
    question = page.question
    return asks or (question if question and (not answer.wrote or words.asks_for_more(question)) else None)


def _by_structure(page: Aftermath, answer: NetworkAnswer, was_read: bool) -> Verdict | None:
    if answer.status == 201:
        return Verdict("", evidence="created")
    if not answer.redirected or not is_quiet(page, was_read):
        return None
    if page.sent.removes:
        return Verdict("", evidence="gone") if rows_are_gone(page.sent, page.after) else None
    # A page of review shows the values too, above a button that sends them.
    in_forms = (each for line in page.after.lines if line.zone & Region.FORM for each in line.controls)
    onward = any(each["kind"] == "button" and each["name"] not in page.old_names for each in in_forms)
    shown = values_shown(page.sent, page.after)
    return Verdict(shown, evidence="shown") if shown and (was_read or not onward) else None


def is_quiet(page: Aftermath, was_read: bool) -> bool:
    """Whether the page says nothing that, for all Gofer knows, could be a refusal."""
    return was_read or not any(ends_a_sentence(page.own(text)) for text in page.opening)


def ends_a_sentence(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}[.!。！]$", text))


def values_shown(sent: Submission, page: PageContent) -> str:
    """The lines that newly show the values as content, if all the values are there, each in its own row."""
    quoted = list[str]()
    for field in (each for each in sent.changed if each.value in sent.values):
        value, earlier = key_of(field.value), sent.without(field)
        old, now = ([line.prose for line in lines_for(field, earlier, each)] for each in (earlier, page))
        chosen = row_with_choice(field, earlier, page)
        line = min((line for line in now if value in key_of(line)), key=old.__contains__, default=chosen)
        if not line:
            return ""
        if chosen or key_of(" ".join(now)).count(value) > key_of(" ".join(old)).count(value):
            quoted.append(line)
    return " ".join(dict.fromkeys(quoted)) if sent.before else ""


def rows_are_gone(sent: Submission, page: PageContent) -> bool:
    """From a page that is otherwise the same, the rows beside them included."""
    before, now = key_of(_text(sent.before)), key_of(_text(page))
    lines = [line.prose for line in sent.before.lines if not line.zone & Region.DIALOG] if sent.before else []
    # Totals and counts change with the rows.
    old, new = ({_letters(each) for each in side} - {""} for side in (lines, [line.prose for line in page.lines]))
    staying = {each for each in old if not any(_letters(row) in each or each in _letters(row) for row in sent.removes)}
    same = len(staying & new) >= 0.9 * len(staying) and bool(new)
    return same and all(0 <= now.count(key_of(row)) < before.count(key_of(row)) for row in sent.removes)


def _letters(text: str) -> str:
    return re.sub(r"\d", "", key_of(text))


def _gist(page: Aftermath) -> str:
    """What a person would take for the site's answer: its complaint, else its notice, else how the page begins."""
    return " ".join(page.marked_errors[:3] or list(page.news)[:2] or page.opening[:2])


def _text(page: PageContent | None) -> str:
    return " ".join(line.prose for line in page.lines) if page else ""


def _controls(page: PageContent | None) -> list[Control]:
    return [control for line in page.lines for control in line.controls] if page else []


def _is_prose(line: Line) -> bool:
    has_text = any(isinstance(part, str) and key_of(part) for part in line.parts)
    return has_text and not line.zone & Region.NAVIGATION


def _asks_for_password(page: PageContent | None) -> bool:
    return any(control["kind"] == "password" for control in _controls(page))
