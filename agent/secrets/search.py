"""Finding any of thousands of strings in a text, in time that does not grow with their number."""

from collections.abc import Collection, Iterator

_FEW = 100
# Every string of six characters holds one of the pieces of four that begin at each third place of the text.
_PIECE, _STRIDE = 4, 3


class Search:
    def __init__(self, strings: Collection[str]) -> None:
        self._strings = strings
        self._one_by_one: list[str] = []
        self._shapes: dict[str, set[tuple[int, int]]] = {}
        """By piece, the offset of it in a string that has it, and that string's length."""
        for string in strings:
            if len(strings) <= _FEW or len(string) < _PIECE + _STRIDE - 1:
                self._one_by_one.append(string)
                continue
            for offset in range(_STRIDE):
                self._shapes.setdefault(string[offset : offset + _PIECE], set()).add((offset, len(string)))

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and string of each find, from the left, and at one place the longest first."""
        found = {(at, string) for string in self._one_by_one if string in text for at in _places(string, text)}
        shapes = self._shapes
        for at in [at for at in range(0, len(text), _STRIDE) if text[at : at + _PIECE] in shapes] if shapes else ():
            for offset, length in shapes[text[at : at + _PIECE]]:
                if offset <= at and (string := text[at - offset : at - offset + length]) in self._strings:
                    found.add((at - offset, string))
        return sorted(((at, at + len(string), string) for at, string in found), key=lambda span: (span[0], -span[1]))


def _places(string: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(string, at + 1)) >= 0:
        yield at
