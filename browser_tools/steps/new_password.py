"""Making a password that a field will take."""

import re
import secrets
import string

from gofer.browser_tools.page.field_replies import FieldRules

_USUAL_LENGTH = 20
# Those that sites most often allow come first.
_SYMBOLS = "!#$@%*?&-_.+"
_CLASSES: tuple[tuple[str, ...], ...] = (
    (string.ascii_uppercase, string.ascii_lowercase, string.digits),
    (string.ascii_lowercase, string.digits),
    (string.ascii_uppercase, string.digits),
    (string.ascii_uppercase, string.ascii_lowercase),
    (string.ascii_lowercase,),
    (string.digits,),
)
_UNIT = r"\s*(?:char|digit|letter|zeichen|caract|caratter|teken|文字|자|位|个字)"
_RANGE = re.compile(rf"(\d+)\s*(?:-|–|~|〜|to|and|bis|und|à|et|a|y)\s*(\d+){_UNIT}", re.IGNORECASE)
_AT_LEAST = re.compile(
    rf"(?:at least|min\w*\.?(?: of| length)?:?|au moins|al menos|no (?:fewer|less) than)\s*(\d+){_UNIT}", re.I
)
_AT_MOST = re.compile(
    rf"(?:at most|max\w*\.?(?: of| length)?:?|up to|(?:more|longer) than|exceed|höchstens|au plus)\s*(\d+){_UNIT}", re.I
)
_NO_SYMBOLS = re.compile(
    r"\b(?:no|without|not (?:contain|include|use)(?: any)?|keine) (?:special|symbol|sonderzeichen)|alphanumeric only"
    r"|only (?:contain |use )?letters and (?:numbers|digits)|letters and (?:numbers|digits) only",
    re.IGNORECASE,
)


def candidates(rules: FieldRules) -> list[str]:
    """Fresh passwords, the best first. The page then says which is the first to fit its pattern."""
    said = f"{rules['hint']}\n{rules['around']}"
    # As in "one of !@#$", or in the `passwordrules` attribute.
    listed = "".join(re.findall(r"(?:[!#$@%*?&_.+^()=-],? ?){3,}", said) + re.findall(r"\[(.+?)\]", rules["declared"]))
    symbols = sorted(_SYMBOLS, key=lambda symbol: symbol not in listed)
    plain_declared = "required" in rules["declared"] and not re.search(r"special|\[|ascii|unicode", rules["declared"])
    mixes = [(*_CLASSES[0], symbol) for symbol in symbols]
    mixes = [*_CLASSES, *mixes] if plain_declared or _NO_SYMBOLS.search(said) else [*mixes, *_CLASSES]
    return [_made(length, classes) for length in _lengths(rules, said) for classes in mixes]


def _lengths(rules: FieldRules, said: str) -> list[int]:
    """The one that the page's words allow comes first, but only its attributes rule any out."""
    ranges = [(int(low), int(high)) for low, high in _RANGE.findall(said)]
    lows = [
        *_AT_LEAST.findall(said),
        *re.findall(r"minlength:\s*(\d+)", rules["declared"]),
        *(low for low, _ in ranges),
    ]
    highs = [
        *_AT_MOST.findall(said),
        *re.findall(r"maxlength:\s*(\d+)", rules["declared"]),
        *(high for _, high in ranges),
    ]
    # A range for a user name may stand in the same form, so what is worded never makes a password weak.
    high = min([rules["longest"], *(int(each) for each in highs if int(each) >= 8), 128])
    best = min(max([_USUAL_LENGTH, rules["shortest"], *map(int, lows)]), high)
    in_pattern = [int(each) for each in re.findall(r"(?<=[{,])\d+(?=[,}])", rules["pattern"])]
    others = sorted({16, 12, 8, *in_pattern}, key=lambda length: abs(length - best))
    return [length for length in dict.fromkeys([best, *others]) if 4 <= length <= 128]


def _made(length: int, classes: tuple[str, ...]) -> str:
    """It has two of each class where there is room, starts with the first, and has no character twice in a row."""
    each = 2 if length >= 3 * len(classes) else 1
    pool = "".join(classes)
    while True:
        rest = [*(classes * each)[1:], *[pool] * length][: length - 1]
        secrets.SystemRandom().shuffle(rest)
        made = "".join(map(secrets.choice, [classes[0], *rest]))
        if length > 40 or not re.search(r"(.)\1", made):
            return made
