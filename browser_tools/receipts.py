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
    r"not (be |been )?(valid|allowed|accepted|found|saved|sent|filed|submitted|processed|possible|eligible|available)|"
    r"already (been |exists|taken|used|claimed|filed)|please (correct|fix|enter|fill|provide|select|choose)|"
    r"fehler|ungültig|fehlgeschlagen|erreur|invalide|échec|inválid[oa]|errore|ошибка)\b|오류|실패|エラー|失敗|错误|失败",
    re.IGNORECASE,
)
_SUCCEEDED = re.compile(
    r"\b(thanks?|success(ful(ly)?)?|saved|sent|submitted|received|created|updated|deleted|removed|added|posted|filed|"
    r"confirmed|completed?|done|booked|paid|placed|accepted|registered|subscribed|published|recorded|moved|cancell?ed|"
    r"danke|erfolgreich|gespeichert|gesendet|merci|succès|enregistrée?|envoyée?|gracias|éxito|guardad[oa]|enviad[oa]|"
    r"grazie|obrigad[oa]|спасибо|успешно)\b|완료|감사|접수|저장되|完了|ありがとう|保存しました|成功|谢谢",
    re.IGNORECASE,
)
_NO_ERRORS = re.compile(
    r"\b(no|0|without|any) (errors?|failures?)\b|\bif\b[^.!]*|\bcannot be (undone|changed)", re.IGNORECASE
)
_SHORT_PAGE = 600


@dataclass(frozen=True)
class Sent:
    """What is known of a commit from before it left."""

    before: Reading | None
    labels: Sequence[str]
    """The fields of its form. Empty where the form is meant to stay, as when a field saves itself."""
    values: Sequence[str]


@dataclass(frozen=True)
class Verdict:
    text: str
    why: str = ""
    """Why it is not confirmed; empty when it is."""
    refused: bool = False
    """The site turned it down, as against giving no sign."""
    stops: bool = False
    """It is not known to be refused, yet the batch cannot go on as if it were done."""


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
    return bool(zone & Zone.ERROR or _FAILED.search(_NO_ERRORS.sub("", text)))


def fresh_lines(before: Reading | None, after: Reading) -> list[Line]:
    old = {line.prose for line in before.lines} if before else set()
    return [line for line in after.lines if line.prose not in old and _is_prose(line)]


def judge(sent: Sent, after: Reading, status: int | None, reloaded: bool, said: Sequence[tuple[int, str]]) -> Verdict:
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

    if status is not None and status >= 400:
        # A server that fails may have done the thing first.
        return Verdict(text, f"the site answered with HTTP {status}", refused=status < 500, stops=True)
    if errors:
        return Verdict(text, "the page shows an error", refused=True)
    if back and any("invalid" in each.get("states", ()) for each in fields):
        return Verdict(text, "the page marks a field as invalid", refused=True)
    if status is None:
        return Verdict(text, "the page sent no request that Gofer could see")
    if any(_SUCCEEDED.search(_without(sent.values, each)) for each in told):
        return Verdict(text)
    if reloaded and not back and _asks_for_password(after) and not _asks_for_password(sent.before):
        return Verdict(text, "the site asks to sign in", stops=True)
    kept = any(each.get("value") in sent.values and each["kind"] != "select" for each in fields)
    echoed = any(len(value) > 3 and value in line.prose for line in fresh for value in sent.values)
    if back and reloaded and (kept or not echoed):
        return Verdict(text, "the site handed the form back", stops=True)
    if back and kept and not told:
        return Verdict(text, "the form is still there, unchanged")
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
    """Errors that nothing marks as such. The first line that sounds like success or failure settles it."""
    short = sum(len(line.prose) for line in fresh) < _SHORT_PAGE
    for line in fresh:
        own = _without(sent.values, line.prose)
        if (back or short or line.zone & (Zone.HEADING | Zone.RED)) and is_bad_news(0, own):
            return [line.prose]
        if _SUCCEEDED.search(own):
            break
        if back and line.zone & Zone.RED:
            return [line.prose]
    return []


def _asks_for_password(reading: Reading | None) -> bool:
    return any(
        control["kind"] == "password" for line in (reading.lines if reading else ()) for control in line.controls
    )
