"""The numbers that Word puts before a list's paragraphs. They are not in the text, which may refer to them."""

import re
from xml.etree.ElementTree import Element

_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv",
    1: "i",
}  # fmt: skip


def attribute(element: Element | None, name: str) -> str:
    """In whatever namespace. Empty if either is missing."""
    pairs = element.attrib.items() if element is not None else ()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def setting(element: Element | None, path: str) -> str:
    return attribute(element.find(path) if element is not None else None, "val")


def written(number: int, form: str) -> str:
    """`form` is Word's name for it, or OpenDocument's sample of it."""
    if form in ("lowerLetter", "upperLetter", "a", "A") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form in ("lowerRoman", "upperRoman", "i", "I") and 0 < number < 4000:
        text = ""
        for worth, letters in _ROMAN.items():
            text, number = text + letters * (number // worth), number % worth
    else:
        return f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith("upper") or form.isupper() else text


class Numbering:
    def __init__(self, definitions: Element) -> None:
        abstract = definitions.iterfind("{*}abstractNum")
        self._abstract = {attribute(each, "abstractNumId"): each for each in abstract}
        self._lists = {attribute(each, "numId"): each for each in definitions.iterfind("{*}num")}
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next(self, list_id: str, depth: int) -> str:
        """The label of the list's next paragraph, with a space after it."""
        if (own := self._lists.get(list_id)) is None or (level := self._level(own, depth)) is None:
            return ""
        if (form := setting(level, "{*}numFmt")) in ("bullet", "none"):
            return "- " * (form == "bullet")
        # Lists of one definition count on from each other, unless one is told to start again.
        counts = self._counts.setdefault(setting(own, "{*}abstractNumId"), {})
        restart = setting(_at(own, "{*}lvlOverride", depth), "{*}startOverride")
        if restart.isdecimal() and (list_id, depth) not in self._begun:
            counts[depth] = int(restart[:9])
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        self._begun.add((list_id, depth))
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]

        def number(place: re.Match[str]) -> str:
            outer = self._level(own, at := int(place[1]) - 1)
            return written(counts.get(at, _start(outer)), setting(outer, "{*}numFmt"))

        return re.sub(r"%([1-9])", number, setting(level, "{*}lvlText")[:100]) + " "

    def _level(self, own: Element, depth: int) -> Element | None:
        override = _at(own, "{*}lvlOverride", depth)
        level = override.find("{*}lvl") if override is not None else None
        return (
            level if level is not None else _at(self._abstract.get(setting(own, "{*}abstractNumId")), "{*}lvl", depth)
        )


def _at(parent: Element | None, path: str, depth: int) -> Element | None:
    children = parent.iterfind(path) if parent is not None else ()
    return next((each for each in children if attribute(each, "ilvl") == str(depth)), None)


def _start(level: Element | None) -> int:
    return int(start[:9]) if (start := setting(level, "{*}start")).isdecimal() else 1
