"""What the site made of a commit, judged from its answer and from the page before and after."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gofer.browser_tools.notation import key_of
from gofer.browser_tools.reading import Line, Reading, Zone

_FAILED = re.compile(
    r"\b(errors?|fail(s|ed|ure)?|invalid|incorrect|wrong|denied|declined|rejected|refused|forbidden|unauthori[sz]ed|"
    r"unsuccessful|unable|cannot|can['’]t|could ?n[o'’]t|sorry|unfortunately|expired|timed out|try again|oops|"
    r"(is|are) required|must (be|have|contain|match)|too (late|long|short|old|large|big|many)|unavailable|insufficient|"
    r"sold out|out of stock|no longer|went wrong|(a|some) problems?|exceeds?|"
    r"not (be |been )?(valid|allowed|found|possible|eligible|available)|"
    r"already (been |exists|taken|used|claimed|filed)|please (correct|fix|enter|fill|provide|select|choose)|"
    r"fehler|ungültig|fehlgeschlagen|erreur|invalide|échec|inválid[oa]|errore|ошибка)\b|오류|실패|エラー|失敗|错误|失败",
    re.IGNORECASE,
)
_DONE = (
    r"success(ful(ly)?)?|saved|sent|submitted|received|created|updated|deleted|removed|added|posted|filed|confirmed|"
    r"completed?|done|booked|paid|placed|accepted|registered|subscribed|published|recorded|moved|cancell?ed|"
    r"erfolgreich|gespeichert|gesendet|succès|enregistrée?|envoyée?|éxito|guardad[oa]|enviad[oa]|успешно"
)
_SUCCEEDED = re.compile(
    rf"\b({_DONE}|thanks?|danke|merci|gracias|grazie|obrigad[oa]|спасибо)\b|"
    r"완료|감사|접수|저장되|完了|ありがとう|保存しました|成功|谢谢",
    re.IGNORECASE,
)
_DENIAL = (
    r"(\b((can)?not|never|nothing|none|no( \w+){1,2} (is|are|was|were|has|have|could)|nicht|pas|no se|no fue|não|не)|"
    r"n['’]t)( (be|been|being|get|is|was|were|has|have|could|yet|\w+ly|été|ha|pudo|foi))*"
    rf" ({_DONE}|processed)\b"
)
# "Not registered yet?" denies nothing.
_DENIED = re.compile(rf"{_DENIAL}(?![^.!?]{{0,60}}\?)", re.IGNORECASE)
_NOT_DONE = re.compile(rf"{_DENIAL}|\b(must|should|to) be ({_DONE})\b", re.IGNORECASE)
_NO_ERRORS = re.compile(
    r"\b(no|0|without|any) (errors?|failures?)\b|\bif\b[^.!]*|\bcannot be (undone|changed)", re.IGNORECASE
)
_SHORT_PAGE = 600
_LEADING_LINES = 3

_SHOWS_ERROR = "the page shows an error"


@dataclass(frozen=True)
class Sent:
    """What is known of a commit from before it left."""

    before: Reading | None
    labels: Sequence[str]
    """The fields of its form. Empty where the form is meant to stay, as when a field saves itself."""
    values: Sequence[str]


@dataclass(frozen=True)
class Answer:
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


def refuses(body: bytes) -> bool:
    """Whether a JSON answer with a good status says that it failed."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return False
    said = {name.lower(): value for name, value in answer.items()} if isinstance(answer, dict) else {}
    return (
        any(said.get(name) is False for name in ("ok", "success"))
        or any(said.get(name) not in (None, False, 0, "", "0", [], {}) for name in ("error", "errors"))
        or any(
            str(said.get(name)).lower() in ("error", "fail", "failed", "failure", "rejected", "declined")
            for name in ("status", "result")
        )
    )


def is_bad_news(zone: int, text: str) -> bool:
    """An alert may carry either kind, so its words decide."""
    return bool(zone & Zone.ERROR or _FAILED.search(_NO_ERRORS.sub("", text))) or _denies(text)


def _denies(text: str) -> bool:
    return bool(_DENIED.search(_NO_ERRORS.sub("", text)))


def _is_good_news(text: str) -> bool:
    return bool(_SUCCEEDED.search(_NOT_DONE.sub("", text)))


def fresh_lines(before: Reading | None, after: Reading) -> list[Line]:
    old = {line.prose for line in before.lines} if before else set()
    return [line for line in after.lines if line.prose not in old and _is_prose(line)]


def judge(sent: Sent, after: Reading, answer: Answer, reloaded: bool, said: Sequence[tuple[int, str]]) -> Verdict:
    """`said` is what the page announced since the commit left, whether or not that still shows."""
    fresh, labels = fresh_lines(sent.before, after), set(sent.labels)
    fields = [control for line in after.lines for control in line.controls if "limits" in control]
    back = bool(labels) and len({each["name"] for each in fields} & labels) >= 0.7 * len(labels)
    # The same complaint on a page that was loaded again is a new complaint.
    old = {text for _, text in sent.before.news} if sent.before and not (back and reloaded) else set()
    news = {text: zone for zone, text in [*said, *after.news] if text not in old}
    errors = [text for text, zone in news.items() if is_bad_news(zone, _without(sent.values, text))]
    errors = errors or _plain_errors(sent, fresh, back)
    told = [*news, *(line.prose for line in _from_the_notice(fresh))]
    text = " ".join(dict.fromkeys([*errors, *told[:40]]))

    if answer.trouble:
        return Verdict(text, answer.trouble, stops=True)
    status = answer.status or 0
    if status >= 400 and not answer.doubtful:
        # A server that fails may have done the thing first.
        return Verdict(text, f"the site answered with HTTP {status}", stops=True, refused=status < 500)
    if any(zone & Zone.ERROR for zone in news.values()):
        return Verdict(text, _SHOWS_ERROR, refused=True)
    if back and any("invalid" in each.get("states", ()) for each in fields):
        return Verdict(text, _SHOWS_ERROR if errors else "the page marks a field as invalid", refused=True)
    if answer.failed and not answer.doubtful:
        return Verdict(text, "its answer reports a failure", refused=True)
    good = any(_is_good_news(_without(sent.values, each)) for each in told)
    if good and (errors or answer.failed or status >= 400):
        # To call this refused would invite a second filing.
        why = "the signs are of both success and failure; check on the site before sending it again"
        return Verdict(text, why, stops=True)
    if errors:
        return Verdict(text, _SHOWS_ERROR, refused=True)
    if not status:
        return Verdict(text, "the page sent no request that Gofer could see")
    if good:
        return Verdict(text)
    if reloaded and not back and _asks_for_password(after) and not _asks_for_password(sent.before):
        return Verdict(text, "the site asks to sign in", stops=True)
    kept = any(each.get("value") in sent.values and each["kind"] != "select" for each in fields)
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
    start = next((at for at, line in enumerate(lines) if line.zone & Zone.NOTICE), 0)
    return [*lines[start:], *lines[:start]]


def _is_prose(line: Line) -> bool:
    has_text = any(isinstance(part, str) and key_of(part) for part in line.parts)
    return has_text and not line.zone & Zone.NAVIGATION


def _without(values: Sequence[str], text: str) -> str:
    """The user's own words, shown back, say nothing of how they were received."""
    for value in values:
        for line in value.splitlines():
            text = text.replace(line.strip(), "") if len(line.strip()) > 3 else text
    return text


def _plain_errors(sent: Sent, fresh: Sequence[Line], back: bool) -> list[str]:
    """Errors that nothing marks as such. After a word of success only an early denial counts: the rest is content."""
    short, good = sum(len(line.prose) for line in fresh) < _SHORT_PAGE, False
    for at, line in enumerate(fresh):
        own = _without(sent.values, line.prose)
        if at < _LEADING_LINES and _denies(own):
            return [line.prose]
        if not good and (back or short or line.zone & (Zone.HEADING | Zone.RED)) and is_bad_news(0, own):
            return [line.prose]
        good = good or _is_good_news(own)
        if not good and back and line.zone & Zone.RED:
            return [line.prose]
    return []


def _asks_for_password(reading: Reading | None) -> bool:
    return any(
        control["kind"] == "password" for line in (reading.lines if reading else ()) for control in line.controls
    )
