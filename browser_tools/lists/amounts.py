"""Reading a column of figures, and adding it up."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

_UNIT = r"(?:[A-Z]{0,3}[$€£¥₹₩₽₺₪₫฿₴]|[A-Z]{3}(?= )|kr\.?|Fr\.|zł)"
_DIGITS = r"\d+(?:[.,'\N{RIGHT SINGLE QUOTATION MARK} ]\d+)*"
_FIGURE = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_UNIT})? ?(?P<inner>[-+])?(?P<digits>{_DIGITS})"
    rf" ?(?P<after>{_UNIT}|[^\W\d_]{{1,5}})?(?P<close>[-)])?"
)
_MONEY = re.compile(
    rf"(?<![\w.,])-?(?:{_UNIT} ?-?\d+(?:[.,]\d+)*|\d+(?:[.,]\d{{3}})*[.,]\d\d(?![.,]?\d)(?: ?{_UNIT})?)"
)
_DAY_OR_HOUR = re.compile(
    r"(?i)\d\d? ?(janv?|ene|f[eé][bv]r?|m[aä]r[sz]?|march|a[pbv]r(il)?|ma[iy]o?|ju[nl][eiy]?|juin|juil|aug|ago|août"
    r"|sept?|o[ck]t|nov|d[eéi][cz]|[ap]m|st|nd|rd|th)"
)
_STRUCK = re.compile(r"~~.*?~~")
_DASHES = str.maketrans(dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-"))


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str


def _bare(cell: str) -> str:
    return " ".join(_STRUCK.sub("", cell).translate(_DASHES).split())


def amount_of(cell: str, point: str = ".") -> Amount | None:
    """`point` is the decimal sign. None for a date, a code, and a figure that is written with the other sign."""
    if not (match := _FIGURE.fullmatch(_bare(cell))) or bool(match["open"]) != (match["close"] == ")"):
        return None
    if _DAY_OR_HOUR.fullmatch(match[0]):
        return None
    whole, _, fraction = match["digits"].partition(point)
    if not re.fullmatch(r"0|[1-9]\d*|[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}", whole) or not re.fullmatch(r"\d*", fraction):
        return None
    value = Decimal(re.sub(r"\D", "", whole) + f".{fraction}" * bool(fraction))
    negative = "-" in (match["sign"], match["inner"]) or match["close"]
    return Amount(-value if negative else value, match["before"] or match["after"] or "")


def decimal_sign(cells: Sequence[str]) -> str:
    """The one with which more of a column can be read. 1,250 is then a thousand and more, or one and a quarter."""
    return max(".,", key=lambda point: sum(amount_of(cell, point) is not None for cell in cells))


def money_in(text: str) -> str:
    """The one sum of money in a sentence, or ""."""
    found = _MONEY.findall(_bare(text))
    return found[0] if len(found) == 1 else ""


def total_of(cells: Sequence[str]) -> str:
    """In words, with one sum for each unit; "" for a column that is not one of amounts."""
    filled = [cell for cell in cells if _bare(cell).strip("-")]
    point = decimal_sign(filled)
    amounts = [amount for cell in filled if (amount := amount_of(cell, point))]
    if not amounts or len(amounts) < 0.7 * len(filled) or _only_numbers_rows(amounts):
        return ""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for amount in amounts:
        sums[amount.unit] += amount.value
    said = " and ".join(f"{value:f} {unit}".strip() for unit, value in sums.items())
    if len(amounts) > 3 and len(sums) == 1 and amounts[-1].value * 2 == sums[amounts[-1].unit] != 0:
        said += f" (the last row equals the sum of the others, {amounts[-1].value:f}, so it may be their total)"
    unread = len(filled) - len(amounts)
    return said + f" (without {unread} that cannot be read as amounts)" * bool(unread)


def _only_numbers_rows(amounts: Sequence[Amount]) -> bool:
    values = [amount.value for amount in amounts]
    plain = all(not each.unit and each.value.as_tuple().exponent == 0 for each in amounts)
    return plain and len(values) > 9 and len(set(values)) == len(values) == max(values) - min(values) + 1
