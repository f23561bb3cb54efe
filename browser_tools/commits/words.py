"""The words that Gofer knows without a model.

No such list can be finished, so none is trusted to be. A word inside a name or a path only ever raises suspicion. What
lifts it is a whole name, and what confirms is an outright statement.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_CURRENCY = r"[$€£¥₩₹₽₺₪฿₫₱]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|KRW|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|kr|zł|Kč)\b"
_NUMBER = r"\d(?:[\d.,'’ \u00a0\u202f]*\d)?"
_AMOUNT = re.compile(rf"(?:{_CURRENCY})\.?\s?({_NUMBER})|({_NUMBER})\s?(?:{_CURRENCY}|[원円元])")


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _anywhere(words: str, unspaced: str = "(?!)") -> re.Pattern[str]:
    """`unspaced` is for the scripts that put no spaces between words."""
    return _pattern(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])|{unspaced}")


_DESTROYS = _anywhere(
    r"delet(e|es|ing|ion)|remov(e|es)|erase|destroy|purge|wipe|empty|unsubscribe|revoke|deactivate|terminate|"
    r"close( \w+)? account|cancel( \w+)? (order|booking|subscription|reservation|account|membership|plan|trip|flight)|"
    r"löschen|entfernen|kündigen|supprimer|eliminar|borrar|excluir|elimina|verwijder(en)?|usuń|удалить",
    "삭제|削除|删除|刪除",
)
_SPENDS = _anywhere(
    r"pay|buy|purchase|donate|transfer|withdraw|charge|(place|complete|confirm)( \w+)? (order|bid|payment|booking)|"
    r"(order|book) now|payer|acheter|commander|pagar|comprar|paga|acquista|betalen|bezahlen|kaufen|bestellen|"
    r"überweisen|оплатить|купить",
    "결제|구매|주문하기|송금|購入|支払|注文を確定|支付|付款|购买",
)
_SENDS = _anywhere(
    r"(re)?send|publish|post|approve|envoyer|publier|enviar|publicar|invia|verzenden|versturen|wyślij|senden|"
    r"abschicken|отправить",
    "보내기|전송|送信|投稿|发送|發送",
)
_SAVES = _anywhere(
    r"submit|save|confirm|create|update|change|reset|register|sign ?up|join|subscribe|book|cancel|amount|iban|payee"
)
_SURELY_PAYS = _pattern(
    r"pay( now)?|buy( it)? now|(order|book|donate|transfer) now|(confirm|order) (and|&) pay|send money|"
    r"(place|complete|confirm|submit)( my| your| the)? (order|payment|purchase|transfer)|"
    r"payer|pagar|paga|betalen|(jetzt )?bezahlen|jetzt kaufen|zahlungspflichtig bestellen|"
    r"оплатить|결제(하기)?|支払う|支付|付款"
)
_SURELY_SENDS = _pattern(
    r"send( (now|message|e?-?mail|reply))?|envoyer|enviar|invia|verzenden|versturen|wyślij|(ab)?senden|отправить|"
    r"보내기|送信|发送|發送"
)
# On a link or a tab these name a part of the site.
_PAYS_OR_SENDS_ON_A_BUTTON = _pattern("buy|purchase|donate|transfer|publish|post")
_SIGNS_OUT = _pattern(
    r"(log|sign) ?(out|off)|abmelden|(se )?déconne(xion|cter)|cerrar sesión|uitloggen|"
    r"выйти|로그아웃|ログアウト|退出登录|登出"
)
_DECLINES = _pattern(r"|no( thanks)?|not now|cancel|close|dismiss|back|keep( it)?|abbrechen|nein|annuler|non|cancelar")
_SIGN_IN = _anywhere(r"(log|sign)[ _-]?(in|on)|sessions?|anmelden|connexion|iniciar sesión", "로그인|ログイン|登录")
_WHO = _anywhere(r"user(name|id)?|login(id)?|account|e?-?mail|identifier|phone|id|name")
_USER = _anywhere(r"user(name|id)?|login(id)?")
_CODE = _anywhere(r"(verification|authentication|one[ -]time|login) code|t?otp|2fa|mfa|captcha", "인증|認証|验证码")
_ACCOUNT = _anywhere(
    r"account|acct|iban|routing|sort code|konto\w*|compte|cuenta|conta|conto|rekening\w*", "계좌|口座|账号"
)
_READS = _pattern(
    r"search|query|find|filter|lookup|suggest(ions?)?|autocomplete|validat(e|ion)|check|preview|list|get|read|refresh|"
    r"logs?|track|collect|analytics|metrics|events?|beacon|telemetry|rum|ping|heartbeat|keep-?alive|consent|"
    r"draft|autosave|log[_-]?(in|out)|sign[_-]?(in|out)"
)
_FETCHES = ("get", "list", "read", "search", "find", "query", "fetch", "count")
_ONWARD = _pattern(
    r"(next|continue)( step| page)?|weiter|suivant|continuer|siguiente|continuar|avanti|volgende|다음|次へ|下一步"
)

_DONE = (
    r"saved|sent|submitted|received|created|updated|deleted|removed|added|posted|filed|confirmed|completed?|booked|paid|"
    r"placed|accepted|registered|subscribed|published|recorded|moved|lodged|scheduled|reserved|renewed|uploaded"
)
_STATES_SUCCESS = _pattern(
    rf"(\b(has|have|was|were|is|are)|['’]ve)( been| now)* ({_DONE})\b|(^|\w (?<!\bbe ))({_DONE})\W*$|"
    rf"\d ({_DONE}) (for|to|on|as|under|with)\b|^\S+( \S+)? ({_DONE}) (to|as) \S+( \S+)?$|"
    r"\bsuccess(ful(ly)?)?\b|\ball set\b|\bthanks?( you)? for your (order|purchase|payment|booking|donation)\b"
)
_THANKS = _pattern(r"thanks?( you)?")
_DENIES = _pattern(
    r"\b((can)?not|never|nothing|none|no( \w+){1,2} (is|are|was|were|has|have|could)|nicht|pas|no se|no fue|não|не)\b|"
    r"n['’]t\b"
)
_FAILS = _anywhere(
    r"errors?|fail(s|ed|ure)?|invalid|incorrect|wrong|denied|declined|rejected|refused|forbidden|unauthori[sz]ed|"
    r"unsuccessful|expired|timed out|try again|oops|turned down|ineligible|(down for|under) maintenance|blocked|"
    r"too (late|long|short|old|large|big|many)|unavailable|insufficient|sold out|out of stock|exceeds?|"
    r"already (been|exists|taken|used|claimed|in use)|please (correct|fix)|"
    rf"(not|\w+n['’]t)( be| been| yet)* ({_DONE}|processed|go(ne)? through|"
    r"valid|allowed|found|possible|eligible|available)|"
    r"(unable to|cannot|can['’]t|could ?n[o'’]t) (?!be (undone|changed))\w+|"
    r"fehler|ungültig|fehlgeschlagen|abgelehnt|erreur|invalide|échec|refusée?|inválid[oa]|rechazad[oa]|errore|ошибка",
    "오류|실패|エラー|失敗|错误|失败",
)
_HEDGES = _anywhere(r"but|however|sorry|unfortunately|regret|almost|nearly|already|if|once|until|when|before|will be")
_ASIDES = _pattern(
    r"\b(no|0|without|any) (errors?|failures?|failed)\b|\bif\b[^.!]*|\b(can ?not|can['’]t) be (undone|changed)|"
    r"\bdo not\b[^.!]*|\bsorry (for|about|that|to)\b|(^|(?<=[.!?]))[^.!?,:]{0,40}\?"
)
_GOES_ON = _pattern(
    r"^\W*(step \d\W+(of \d\W+)?)?(please )?(review|preview|check|confirm|verify)\b|\bare you sure\b|\bnot a robot\b|"
    r"\b(almost|nearly) (done|there|finished)|\benter (the|your) [\w -]{0,20}code\b"
)


@lru_cache(maxsize=256)
def spaced(identifier: str) -> str:
    """`deleteAddress` and `delete_address` as words."""
    return re.sub(r"([a-z])([A-Z])", r"\1 \2", identifier).replace("_", " ")


def amounts(text: str) -> set[str]:
    """The sums of money in it, as bare digits."""
    return {re.sub(r"\D", "", before or after) for before, after in _AMOUNT.findall(text)}


def _whole(name: str) -> str:
    """A control's name without its signs and its price."""
    return " ".join(re.sub(r"[^\w&-]|\d", " ", _AMOUNT.sub("", name)).split())


def destroys(text: str) -> bool:
    return bool(_DESTROYS.search(spaced(text)))


def spends(text: str) -> bool:
    return bool(_SPENDS.search(spaced(text)))


def is_grave(text: str) -> bool:
    return destroys(text) or spends(text)


def sends(text: str) -> bool:
    return bool(_SENDS.search(spaced(text)))


def may_save(text: str) -> bool:
    return is_grave(text) or sends(text) or bool(_SAVES.search(spaced(text)))


def is_paying_or_sending(name: str, on_a_button: bool) -> bool:
    known = [_SURELY_PAYS, _SURELY_SENDS, *[_PAYS_OR_SENDS_ON_A_BUTTON] * (on_a_button or bool(amounts(name)))]
    return any(each.fullmatch(_whole(name)) for each in known)


def is_sign_out(name: str) -> bool:
    return bool(_SIGNS_OUT.fullmatch(_whole(name)))


def is_decline(name: str) -> bool:
    """A cross counts, a control with no name at all does not."""
    return bool(name and _DECLINES.fullmatch(_whole(name).strip("x")))


def is_onward(name: str) -> bool:
    return bool(_ONWARD.fullmatch(_whole(name)))


def is_reading(segment: str) -> bool:
    return bool(_READS.fullmatch(segment))


def reading_verb(name: str) -> str:
    """The verb of a remote procedure such as `getUser`, `search_count` or `user.get`, if it has no other."""
    parts: list[str] = re.findall(r"[^\W_]+", spaced(name).lower())
    if not parts or may_save(" ".join(parts)) or {"and", "or"} & set(parts):
        return ""
    return parts[0] if parts[0] in _FETCHES else "get" * (parts[-1] == "get")


def speaks_of_sign_in(text: str) -> bool:
    return bool(_SIGN_IN.search(spaced(text)))


def asks_who(label: str) -> bool:
    return bool(_WHO.search(spaced(label)))


def asks_for_user(label: str) -> bool:
    return bool(_USER.search(spaced(label)))


@lru_cache(maxsize=256)
def asks_for_code(label: str) -> bool:
    return bool(_CODE.search(spaced(label)))


def asks_for_account(label: str) -> bool:
    return bool(_ACCOUNT.search(spaced(label)))


def tells_of_failure(text: str) -> bool:
    return bool(_FAILS.search(_ASIDES.sub("", text)))


def denies(text: str) -> bool:
    return bool(_DENIES.search(_ASIDES.sub("", text))) or tells_of_failure(text)


def success_in(lines: Iterable[str]) -> str | None:
    """The first line with a sentence that says outright, and without a hedge, that the thing was done."""
    for line in lines:
        for sentence in re.split(r"(?<=[.!?])\s+", line):
            plain = not (sentence.endswith("?") or _HEDGES.search(sentence) or denies(sentence))
            if plain and _STATES_SUCCESS.search(sentence):
                return line
    return None


def tells_of_removal(text: str) -> bool:
    return bool(re.search(r"\b(delet(ed|ion)|removed)\b", text, re.IGNORECASE))


def hedges(text: str) -> bool:
    """Whether it has a word such as "but" or "unfortunately", beyond a condition or a polite apology."""
    return bool(re.search(r"\b(but|however|sorry|unfortunately|regret)\b", _ASIDES.sub("", text), re.IGNORECASE))


def asks(text: str) -> bool:
    return "?" in text or "？" in text


def is_thanks(text: str) -> bool:
    return bool(_THANKS.fullmatch(_whole(text)))


def asks_for_more(heading: str) -> bool:
    """As a page of review, a check of identity or a CAPTCHA does."""
    return bool(_GOES_ON.search(heading))
