"""Room on the disk that is kept for what must not fail: recording a commit's outcome, deleting, and starting."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gofer.errors import GoferError

RESERVE_BYTES = 4 << 20
_PORTION = 256 << 10
_FOR_STARTING = 3 * _PORTION
# Random, since a disk that compresses keeps no room for zeros. With the high bit set, it never reads as a word.
_HIGH_BIT = bytes(byte | 0x80 for byte in range(256))


def disk_full(folder: Path, consequence: str = "") -> GoferError:
    return GoferError(f"{consequence}The disk that holds {folder} is full; free some space.", "storage")


class Reserve:
    """A file that is shortened when the disk is full."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "reserve"
        self._claims: set[object] = set()

    def refill(self) -> bool:
        """Whether it is whole. It never takes the last of the disk."""
        with suppress(OSError):
            if (missing := RESERVE_BYTES - self._size()) > 0 and self._free() >= missing + _PORTION:
                self._file.touch(mode=0o600)
                with self._file.open("ab") as file:
                    file.write(os.urandom(missing).translate(_HIGH_BIT))
        return self._size() >= RESERVE_BYTES

    def claim(self, thread: str) -> None:
        """Before a commit leaves. Until `release`, any write may draw: its outcome may wait behind any other."""
        if not self.refill():
            raise disk_full(self._folder, "Not sent: there would be no room to record what came of it. ")
        self._claims.add(thread)

    def release(self, thread: str) -> None:
        self._claims.discard(thread)

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._claims.add(claim := object())
        try:
            yield
        finally:
            self._claims.remove(claim)

    def draw(self) -> bool:
        """Gives a portion to the disk, if there is a claim and some is left."""
        return bool(self._claims) and self._size() >= _FOR_STARTING + _PORTION and self._shorten()

    def draw_for_start(self) -> None:
        if self._free() < _PORTION:
            self._shorten()

    def _shorten(self) -> bool:
        try:
            os.truncate(self._file, max(0, self._size() - _PORTION))
        except OSError:
            return False
        return True

    def _size(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0

    def _free(self) -> int:
        return shutil.disk_usage(self._folder).free
