"""What the site made of a commit, judged from its answer and from the page before and after."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gofer.browser_tools.commits.words import asks_for_more, denies, states_success, tells_of_failure, tells_of_success
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, Region

_FAILED_STATUS = re.compile(r"(\w+[_ -])?(error|fail(ed|ure)?|rejected|declined|denied|invalid)", re.IGNORECASE)
_OUTCOME_ROW = re.compile(r"(\w+ )?(status|result|error|payment)\b", re.IGNORECASE)
_WRAPPERS = ("data", "result", "response", "payload")
_SHORT_PAGE = 600
_LEADING_LINES = 3
_OPENING_LINES = 8
_OPENING_WORDS = 5

_SHOWS_ERROR = "the page shows an error"


@dataclass(frozen=True)
class Submission:
    """What is known of a commit from before it left."""

    before: PageContent | None
    labels: Sequence[str]
    """The fields of its form. Empty where the form is meant to stay, as when a field saves itself."""
    values: Sequence[str]


@dataclass(frozen=True)
class NetworkAnswer:
    """What the network says of a commit."""

    status: int | None
    trouble: str = ""
    """Why a request got no status."""
    failed: bool = False
    """Its body reports a failure."""
    doubtful: bool = False
    """The request may have had nothing to do with the commit, like a poll or a count of visits."""


@dataclass(frozen=True)
class Verdict:
    text: str
    why: str = ""
    """Why it is not confirmed; empty when it is."""
    stops: bool = False
    """It is not known to be refused, yet the batch cannot go on as if it were done."""
    refused: bool = False
    """The site turned it down, as against giving no sign."""


def refuses(body: bytes | str) -> bool:
    """Whether a JSON answer with a good status says that it failed."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return False
    said = _members(answer)
    codes = (str(said.get(name)) for name in ("code", "status", "statuscode"))
    wrapped = [_members(said.get(name)) for name in _WRAPPERS]
    # GraphQL puts a mutation's outcome under its name.
    outcomes = [_members(each) for each in wrapped[0].values()]
    return (
        any(map(_flags_failure, [said, *wrapped, *outcomes]))
        or any(_FAILED_STATUS.fullmatch(str(said.get(name))) for name in ("status", "result"))
        or (bool(said.keys() & {"message", "msg"}) and any(re.fullmatch(r"[45]\d\d", code) for code in codes))
    )


def _members(value: object) -> dict[str, object]:
    return {name.lower().replace("_", ""): each for name, each in value.items()} if isinstance(value, dict) else {}


def _flags_failure(said: dict[str, object]) -> bool:
    errors = ("error", "errors", "usererrors", "validationerrors", "fielderrors", "errormessage")
    return (
        any(said.get(name) is False for name in ("ok", "success"))
        or any(said.get(name) not in (None, False, 0, "", "0", [], {}) for name in errors)
        or str(said.get("typename")).endswith("Error")
    )


def is_bad_news(zone: int, text: str) -> bool:
    """An alert may carry either kind, so its words decide."""
    return bool(zone & Region.ERROR) or tells_of_failure(text)


def fresh_lines(before: PageContent | None, after: PageContent) -> list[Line]:
    old = {line.prose for line in before.lines} if before else set()
    return [line for line in after.lines if line.prose not in old and _is_prose(line)]


def judge(
    sent: Submission, after: PageContent, answer: NetworkAnswer, reloaded: bool, said: Sequence[tuple[int, str]]
) -> Verdict:
    """`said` is what the page announced since the commit left, whether or not that still shows."""
    fresh, labels = fresh_lines(sent.before, after), set(sent.labels)
    fields = [control for line in after.lines for control in line.controls if "limits" in control]
    back = bool(labels) and len({each["name"] for each in fields} & labels) >= 0.7 * len(labels)
    kept = any(each.get("value") in sent.values and each["kind"] != "select" for each in fields)
    # The same complaint on a page that was loaded again is a new complaint.
    old = {text for _, text in sent.before.news} if sent.before and not (back and reloaded) else set()
    news = {text: zone for zone, text in [*said, *after.news] if text not in old}
    headings = [_without(sent.values, line.prose) for line in fresh if line.zone & Region.HEADING]
    leading = [line.prose for line in fresh if not _is_row(line)][:_OPENING_LINES]
    done = states_success(_without(sent.values, text) for text in [*leading, *news])
    # Under the heading "Order placed", with the form gone, an error's style alone marks a warning.
    closed = not back and states_success(headings[:1])
    marked = [text for text, zone in news.items() if zone & Region.ERROR and not closed]
    over = done and not (back and kept)
    errors = [
        text
        for text, zone in news.items()
        if text in marked or tells_of_failure(_without(sent.values, text), over and not zone & Region.ERROR)
    ]
    errors = errors or _plain_errors(sent, fresh, back, over)
    told = [*news, *(line.prose for line in _from_the_notice(fresh))]
    text = " ".join(dict.fromkeys([*errors, *told[:40]]))

    if answer.trouble:
        return Verdict(text, answer.trouble, stops=True)
    status = answer.status or 0
    if status >= 400 and not answer.doubtful:
        # A server that fails may have done the thing first.
        return Verdict(text, f"the site answered with HTTP {status}", stops=True, refused=status < 500)
    if marked:
        return Verdict(text, _SHOWS_ERROR, refused=True)
    if back and any("invalid" in each.get("states", ()) for each in fields):
        return Verdict(text, _SHOWS_ERROR if errors else "the page marks a field as invalid", refused=True)
    if (answer.failed and not answer.doubtful) or ("json" in after.media_type and fresh and refuses(fresh[0].prose)):
        return Verdict(text, "its answer reports a failure", refused=True)
    # Above a form that came back filled in, a word such as "sent" deep in a sentence is more likely advice.
    reach = _OPENING_WORDS if back and kept and reloaded else None
    openings = (" ".join(_without(sent.values, each).split()[:reach]) for each in told)
    good = done or any(map(tells_of_success, [*openings, *(_without(sent.values, each) for each in news)]))
    if good and (errors or answer.failed or status >= 400):
        # To call this refused would invite a second filing.
        why = "the signs are of both success and failure; check on the site before sending it again"
        return Verdict(text, why, stops=True)
    if errors:
        return Verdict(text, _SHOWS_ERROR, refused=True)
    if not status:
        return Verdict(text, "the page sent no request that Gofer could see")
    if not done and any(map(asks_for_more, headings[:2])):
        return Verdict(text, "the site asks for a further step")
    if good:
        return Verdict(text)
    if reloaded and not back and _asks_for_password(after) and not _asks_for_password(sent.before):
        return Verdict(text, "the site asks to sign in", stops=True)
    echoed = any(len(value) > 3 and value in line.prose for line in fresh for value in sent.values)
    if back and reloaded and (kept or not echoed):
        return Verdict(text, "the site handed the form back", stops=True)
    if back and kept and not told:
        return Verdict(text, "the form is still there, unchanged")
    if answer.doubtful:
        why = "the page tells of no success, and its requests may have been for something else"
        return Verdict(text, why, stops=answer.failed or status >= 400)
    return Verdict(text or after.title)


def _from_the_notice(lines: Sequence[Line]) -> list[Line]:
    """A notice heads a page's content. What stands before it is mostly the site's frame, and goes last."""
    start = next((at for at, line in enumerate(lines) if line.zone & Region.NOTICE), 0)
    return [*lines[start:], *lines[:start]]


def _is_prose(line: Line) -> bool:
    has_text = any(isinstance(part, str) and key_of(part) for part in line.parts)
    return has_text and not line.zone & Region.NAVIGATION


def _is_row(line: Line) -> bool:
    return " | " in line.prose


def _without(values: Sequence[str], text: str) -> str:
    """The user's own words, shown back, say nothing of how they were received."""
    for value in values:
        for line in value.splitlines():
            text = text.replace(line.strip(), "") if len(line.strip()) > 3 else text
    return text


def _plain_errors(sent: Submission, fresh: Sequence[Line], back: bool, done: bool) -> list[str]:
    """Errors that nothing marks as such. After a word of success only an early denial counts: the rest is content."""
    short, good = sum(len(line.prose) for line in fresh) < _SHORT_PAGE, False
    # In a table that shows the user's values, other rows tell of other entries or answers.
    listed = not back and any(_is_row(line) and _without(sent.values, line.prose) != line.prose for line in fresh)
    for at, line in enumerate(fresh):
        own = _without(sent.values, line.prose)
        if listed and _is_row(line) and own == line.prose and not _OUTCOME_ROW.match(own):
            continue
        if at < _LEADING_LINES and (denies(own) or (line.zone & Region.HEADING and tells_of_failure(own, done))):
            return [line.prose]
        if not good and (back or short or line.zone & (Region.HEADING | Region.RED)) and tells_of_failure(own, done):
            return [line.prose]
        good = good or tells_of_success(own)
        if not good and back and line.zone & Region.RED:
            return [line.prose]
    return []


def _asks_for_password(reading: PageContent | None) -> bool:
    return any(
        control["kind"] == "password" for line in (reading.lines if reading else ()) for control in line.controls
    )
