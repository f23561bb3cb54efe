"""Spelling a value for a field, and telling a value that a page reformatted from one that it changed."""

import contextlib
import re
from datetime import date, datetime
from decimal import Decimal

_YES = {"true", "yes", "on", "checked", "check", "1", "y", "x", "selected"}
_NO = {"false", "no", "off", "unchecked", "uncheck", "0", "n", ""}
_DATE_PATTERN = re.compile(
    r"\b(dd?|tt|jj|mm?|yyyy|jjjj|aaaa)([./ -])(dd?|tt|mm?)\2(dd?|mm?|yy(?:yy)?|jjjj|aaaa)\b", re.I
)
_WRITTEN_DATES = ("%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d.%m.%Y")
_MONTHS = ("jan", "feb", "mar(ch)?\\b", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_AMOUNT = re.compile(r"(?P<minus>-)?[^\d.,-]{0,4}(?P<inner>(?<![^\W\d])-)?(?P<number>[.,]?\d(?:[\d.,'’\s]*\d)?)\D{0,6}")
_CURRENCY = re.compile(r"\b(USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|KRW|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN)\b")
_COLOURS = {
    "black": "000000",
    "white": "ffffff",
    "red": "ff0000",
    "green": "008000",
    "blue": "0000ff",
    "yellow": "ffff00",
}


def truth_of(value: str) -> bool | None:
    word = value.strip().lower()
    return True if word in _YES else False if word in _NO else None


def date_in(value: str) -> date | None:
    """Only where the order of day and month is beyond doubt."""
    text = value.strip().replace(",", "")
    for layout in ("%Y-%m-%d", *_WRITTEN_DATES):
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, layout).date()  # noqa: DTZ007
    readings = set()
    for layout in ("%m/%d/%Y", "%d/%m/%Y"):
        with contextlib.suppress(ValueError):
            readings.add(datetime.strptime(text, layout).date())  # noqa: DTZ007
    return readings.pop() if len(readings) == 1 else None


def iso_date(value: str) -> date | None:
    return date_in(value) if re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()) else None


def as_hinted(day: date, hint: str) -> str | None:
    """The date as a hint such as DD/MM/YYYY asks for it."""
    if not (match := _DATE_PATTERN.search(hint)):
        return None

    def part(letters: str) -> str:
        if len(letters) == 4 or letters == "yy":
            return str(day.year)[-len(letters) :]
        return f"{day.month if letters[0] == 'm' else day.day:0{len(letters)}}"

    return match[2].join(part(match[at].lower()) for at in (1, 3, 4))


def for_input(kind: str, value: str) -> str:
    """The one spelling that a native input of that type takes."""
    text = value.strip()
    if kind in ("date", "month") and (day := date_in(text)):
        return day.isoformat()[: 10 if kind == "date" else 7]
    if kind == "datetime-local":
        return text.replace(" ", "T", 1)
    if kind == "time" and (match := re.fullmatch(r"(\d\d?)(?::(\d\d))?\s*(?:([ap])\.?m\.?)?", text, re.I)):
        hour = int(match[1]) % 12 + 12 * (match[3].lower() == "p") if match[3] else int(match[1])
        return f"{hour:02}:{match[2] or '00'}"
    if kind == "color":
        return "#" + _COLOURS.get(text.lower(), text.lower().lstrip("#"))
    return value


def _bare(text: str) -> str:
    """Without case, spacing and signs. Unlike in a name, accents count."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _amounts(text: str) -> list[Decimal]:
    """The ways to read an amount, the one with a decimal point first: 1.125 may also be a thousand and more."""
    if not (match := _AMOUNT.fullmatch(text.strip())):
        return []
    sign, number, readings = "-" * bool(match["minus"] or match["inner"]), match["number"], []
    for point, comma in (".,", ",."):
        whole, _, fraction = number.partition(point)
        grouped = re.fullmatch(rf"\d*|[1-9]\d{{0,2}}([{comma}'’\s]\d{{2,3}})*[{comma}'’\s]\d{{3}}", whole)
        if grouped and re.fullmatch(r"\d*", fraction):
            readings.append(Decimal(sign + re.sub(r"\D", "", whole) + f".{fraction}0"))
    return readings


def holds_secret(wanted: str, held: str, password: bool) -> bool:
    """Nobody is shown the result. A card number may be regrouped, but not cut; a password has to be exact."""
    return held == wanted or (not password and not wanted.strip()[:-1].startswith(held) and holds(wanted, held))


def holds(wanted: str, held: str, beside: str = "") -> bool:
    """Whether a field that shows `held` took `wanted`. `beside` is the text around it, such as a dial code."""
    if wanted.split() == held.split():
        return True
    mine, theirs = _bare(wanted), _bare(held)
    if not mine or not theirs:
        return False
    if day := iso_date(wanted):
        return _shows_date(held, day)
    if _is_respelled(wanted.strip(), held.strip()):
        return True
    if re.fullmatch(r"\S+@\S+", wanted.strip()):
        return wanted.strip().casefold() == held.strip().casefold()
    # The zeros that lead a postal code or an account number are part of it.
    if re.fullmatch(r"0\d{3,}", wanted.strip()) and len(theirs) < len(mine) and "+" not in held + beside:
        return False
    if (meant := _amounts(wanted)) and (shown := _amounts(held)):
        # A field for a number alone may drop the currency.
        if meant[0] in shown and (mine.isdigit() or (_CURRENCY.search(wanted) and re.fullmatch(r"[\d., ]+", held))):
            return True
        # Bare digits may be a telephone number.
        if meant[0] not in shown and re.search(r"[.,-]", wanted + held):
            return False
    if mine == theirs:
        return ("@" in wanted) == ("@" in held)
    if not mine.isdigit():
        return False
    # A telephone field may add the country's code, or move it out of the field.
    added = held.strip().startswith(("+", "1 ", "1-")) and theirs.endswith(mine.lstrip("0")) and len(mine) >= 7
    code = mine.removesuffix(theirs.lstrip("0"))
    national = theirs[0] == "0" or (code == "1" and len(theirs) == 10)
    return added or (wanted.strip().startswith("+") and len(code) <= 3 and (f"+{code}" in beside or national))


def _is_respelled(wanted: str, held: str) -> bool:
    """The same time, date, web address or card number, in other characters."""
    if ":" in held and re.fullmatch(r"\d\d:\d\d", time := for_input("time", wanted)):
        return time == for_input("time", re.sub(r"(:\d\d):00", r"\1", held))
    if (numbers := _date_numbers(wanted)) and numbers == _date_numbers(held):
        return True
    if re.search(r"[^\W\d]{3}", wanted + held) and (day := date_in(wanted)):
        return _shows_date(held, day)
    if masked := re.fullmatch(r"([•●*]{4,})(\d{4})", re.sub(r"[ -]", "", held)):
        return len(_bare(wanted)) == len(masked[0]) and _bare(wanted).endswith(masked[2])
    return re.sub(r"^https?://|/$", "", wanted) == re.sub(r"^https?://|/$", "", held)


def _date_numbers(text: str) -> list[int]:
    """Those of a date such as 4/3/2027 or a card's 04/29, without the century."""
    is_date = re.fullmatch(r"(\d\d?[/.-]\d\d?[/.-]|\d\d? ?/ ?)(20)?\d\d", text)
    return [int(each) % 100 for each in re.findall(r"\d+", text)] if is_date else []


def _shows_date(text: str, day: date) -> bool:
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    years = (day.year, day.year % 100)
    if re.search(r"[^\W\d]{3}", text) and len(numbers) == 2:
        # A month in another language is taken on trust.
        named = [at for at, month in enumerate(_MONTHS, 1) if re.search(rf"\b{month}", text, re.IGNORECASE)]
        return (day.month in named or not named) and any(sorted(numbers) == sorted([each, day.day]) for each in years)
    # With the year last, either order of day and month is in use; with the year first, only one is.
    return text.strip() == f"{day:%Y%m%d}" or any(
        numbers[:3] in ([year, day.month, day.day], [day.day, day.month, year], [day.month, day.day, year])
        for year in years
    )
