"""A payment card: checking what was entered, and naming it without giving it away."""

import re
from dataclasses import dataclass, field
from datetime import date

from gofer.errors import GoferError

_BRANDS = {
    "Visa": r"4",
    "Mastercard": r"5[1-5]|2(?:22[1-9]|2[3-9]|[3-6]|7[01]|720)",
    "Amex": r"3[47]",
    "Discover": r"6011|64[4-9]|65",
    "JCB": r"35",
    "Diners": r"3[0689]",
    "UnionPay": r"62",
}


@dataclass(frozen=True)
class CardDetails:
    number: str = field(repr=False)
    month: int
    year: int
    holder: str
    code: str = field(repr=False)
    """Empty if the user is to be asked for it each time."""

    @property
    def brand(self) -> str:
        return next((brand for brand, start in _BRANDS.items() if re.match(start, self.number)), "Card")

    @property
    def label(self) -> str:
        return f"{self.brand} •••• {self.number[-4:]}"


def checked_card(number: str, expiry: str, holder: str, code: str, today: date) -> CardDetails:
    digits = re.sub(r"[\s.-]", "", number)
    if not re.fullmatch(r"[0-9]{12,19}", digits):
        raise GoferError("A card's number has 12 to 19 digits; nothing was stored.")
    if sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10:
        raise GoferError("That card number has a mistyped digit; nothing was stored.")
    written = re.fullmatch(r"(?P<month>0?[1-9]|1[0-2])\s*[/.\s-]?\s*(?:20)?(?P<year>[0-9]{2})", expiry.strip())
    if not (written := written or re.fullmatch(r"20(?P<year>[0-9]{2})[/-](?P<month>0[1-9]|1[0-2])", expiry.strip())):
        raise GoferError("Give the expiry as month and year, such as 08/31; nothing was stored.")
    month, year = int(written["month"]), 2000 + int(written["year"])
    if (year, month) < (today.year, today.month):
        raise GoferError(f"That card expired in {month:02}/{year}; nothing was stored.")
    if not re.fullmatch(r"(?:[0-9]{3,4})?", code.strip()):
        raise GoferError("A security code has 3 or 4 digits; nothing was stored.")
    return CardDetails(digits, month, year, " ".join(holder.split())[:100], code.strip())
