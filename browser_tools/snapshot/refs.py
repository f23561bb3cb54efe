"""Refs: the short numbers by which a snapshot's controls are called."""

import re

from gofer.browser_tools.tabs.document import FrameDocument

_REF = re.compile(r"\[?@(\d{1,9})\b(?: [^\]]*)?\]?")


class Refs:
    """A number is never given twice, so a ref from an earlier page cannot mean a control of a later one."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[FrameDocument, int], int] = {}
        self._controls: dict[int, tuple[FrameDocument, int]] = {}
        self._last = 0

    def of(self, document: FrameDocument, control: int) -> str:
        key = (document, control)
        if key not in self._numbers:
            self._last += 1
            self._numbers[key], self._controls[self._last] = self._last, key
        return f"@{self._numbers[key]}"

    def given(self, document: FrameDocument, control: int) -> int | None:
        return self._numbers.get((document, control))

    def control(self, number: int) -> tuple[FrameDocument, int] | None:
        return self._controls.get(number)

    def forget_closed(self) -> None:
        self._numbers = {key: number for key, number in self._numbers.items() if key[0].alive}
        self._controls = {number: key for key, number in self._numbers.items()}

    @property
    def width(self) -> int:
        """The most characters that a ref in the next snapshot can take."""
        return len(str(self._last + 5000)) + 1


def ref_in(target: str) -> int | None:
    """Models also send a ref with its brackets, or with the rest of its control."""
    match = _REF.fullmatch(target.strip())
    return int(match[1]) if match else None
