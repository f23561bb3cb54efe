"""What a site's words say of a commit: that it was done, that it was not, or that there is more to do."""

import re
from collections.abc import Iterable


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_DONE = (
    r"success(ful(ly)?)?|saved|sent|submitted|received|created|updated|deleted|removed|added|posted|filed|confirmed|"
    r"completed?|done|booked|paid|placed|accepted|registered|subscribed|published|recorded|moved|cancell?ed|"
    r"lodged|scheduled|reserved|renewed|uploaded|"
    r"erfolgreich|gespeichert|gesendet|eingegangen|succès|enregistrée?|envoyée?|éxito|guardad[oa]|enviad[oa]|успешно"
)
_ASSURED = r"all set|on (its|the) way|be in touch|get back to you"
_THANKS = r"thanks?(?!( you)? for your (patience|understanding))|danke|merci|gracias|grazie|obrigad[oa]|спасибо"
_SUCCEEDED = _pattern(
    rf"\b({_DONE}|{_ASSURED}|{_THANKS})\b|완료|감사|접수|저장되|完了|ありがとう|保存しました|成功|谢谢"
)
# "Claims filed online" and "Thank you" are also found on refusals; "was filed" and "Claim filed." are not.
_STATED = _pattern(
    rf"(\b(has|have|was|were|is|are)|['’]ve)( been| now)* ({_DONE})\b|\w (?<!\bbe )({_DONE})\W*$|"
    rf"\b(success(ful(ly)?)?|all set|thanks?( you)? for your (order|purchase|payment|booking|donation))\b"
)
_DENIAL = (
    r"(\b((can)?not|never|nothing|none|no( \w+){1,2} (is|are|was|were|has|have|could)|nicht|pas|no se|no fue|não|не)|"
    r"n['’]t)( (be|been|being|get|is|was|were|has|have|could|yet|\w+ly|été|pu|être|ha|pudo|foi))*"
    rf" ({_DONE}|processed|go(ne)? through|traitée?|verarbeitet|procesar)\b"
)
# "Not registered yet?" denies nothing.
_DENIED = _pattern(rf"{_DENIAL}(?![^.!?]{{0,60}}\?)")
_TOO_LATE = rf"already (been )?({_DONE})|fully booked"
_NOT_DONE = _pattern(
    rf"{_DENIAL}|\b({_TOO_LATE}|(almost|nearly|(must|should|to) be) ({_DONE}))\b|\b(if|once|until|when|before)\b[^.!,]*"
)
_FAILED = _pattern(
    r"\b(errors?|fail(s|ed|ure)?|invalid|incorrect|wrong|denied|declined|rejected|refused|forbidden|unauthori[sz]ed|"
    r"unsuccessful|expired|timed out|try again|oops|turned down|ineligible|(down for|under) maintenance|"
    r"(request|access) (was )?blocked|limit (has been )?reached|too (late|long|short|old|large|big|many)|"
    r"unavailable|insufficient|sold out|out of stock|no longer available|"
    r"(was|is|been|had|into|encountered) (a|some) problems?|exceeds?|deadline has passed|"
    r"(\w+n['’]t|not) (be |been )?(valid|allowed|found|possible|eligible|available|recogni[sz]ed|authori[sz]ed|"
    r"approved|permitted|qualify|match|exist|work)|"
    r"(unable to|\w*n[o'’]t able to|cannot|can['’]t|could ?n[o'’]t) (be )?"
    r"(process|accept|complete|confirm|find|verif|save|send|submit|book|place|charge|take|proceed|continue)\w*|"
    r"no (such|matching)|(have|has|found) no (record|booking|account|order|reservation)|"
    rf"{_TOO_LATE}|already (been|exists|taken|used|claimed|in use)|please (correct|fix)|"
    r"fehler|ungültig|fehlgeschlagen|abgelehnt|erreur|invalide|échec|échoué|refusée?|inválid[oa]|rechazad[oa]|errore|"
    r"erro|mislukt|ошибка)\b|오류|실패|エラー|失敗|错误|失败"
)
# These tell of a refusal, unless the page has first said that the thing was done.
_CAVEATS = _pattern(
    r"\b(sorry|unfortunately|we regret|unable|cannot|can['’]t|could ?n[o'’]t|no longer|leider|(a|some) problems?|"
    r"(is|are) required|must (be|have|contain|match)|please (enter|fill|provide|select|choose)|"
    r"(claims|applications|bookings|registrations?|sales) (is|are|has|have) (now )?closed)\b"
)
_ASIDES = _pattern(
    r"\b(no|0|without|any) (errors?|failures?|failed)\b|\bif\b[^.!]*|\bcannot be (undone|changed)|"
    r"\b(will not|won['’]t) be \w+ (until|unless|before)\b[^.!]*|\b(nothing|no \w+) (\w+ )?(is|are) required|"
    r"(^|(?<=[.!?]))[^.!?,:]{0,40}\?"
)
_APOLOGY = _pattern(r"\bsorry (for|about|that|to (hear|see))\b")
_GOES_ON = _pattern(
    r"^\W*(step \d\W+(of \d\W+)?)?(please )?(review|check|confirm|verify)( (and|&) \w+)?( (your|the))? "
    r"(answers|details|information|order|booking|claim|application|payment|purchase|transfer|identity)\W*$|"
    r"^\W*review (and|&) \w+\W*$|\bare you sure\b|\b(you are|are you|you['’]re) (a )?human\b|\bnot a robot\b|"
    r"^\W*(you['’]re |you are )?(almost|nearly) (done|there|finished)|"
    r"\benter (the|your) [\w -]{0,20}code\b"
)


def denies(text: str) -> bool:
    return bool(_DENIED.search(_ASIDES.sub("", text)))


def tells_of_failure(text: str, done: bool = False) -> bool:
    """`done` is whether the page has stated its success, after which a regret or a demand is about something else."""
    text = _ASIDES.sub("", text)
    return bool(_FAILED.search(text) or _DENIED.search(text) or (not done and _CAVEATS.search(text)))


def tells_of_success(text: str) -> bool:
    return bool(_SUCCEEDED.search(_NOT_DONE.sub("", text)))


def states_success(texts: Iterable[str]) -> bool:
    """Whether a sentence says outright that the thing was done, before any says that it was not."""
    for sentence in (each for text in texts for each in re.split(r"(?<=[.!?])\s+", text)):
        if tells_of_failure(_APOLOGY.sub("", sentence)):
            return False
        if not sentence.endswith("?") and _STATED.search(_NOT_DONE.sub("", sentence)):
            return True
    return False


def asks_for_more(heading: str) -> bool:
    """As a page of review, a check of identity or a CAPTCHA does."""
    return bool(_GOES_ON.search(heading))
