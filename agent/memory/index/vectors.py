"""Unit vectors held in memory, and the nearest of them."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
_BLOCK = 2048


def pack(vector: Vector) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: bytes) -> Vector:
    return np.frombuffer(packed, "<f2").astype(np.float32)


class Vectors:
    """Rows are kept in blocks of a fixed size, so that growing never copies them. At `limit`, the lowest id is dropped.

    A row has a byte for each number, and a scale. That takes a quarter of the room and moves a cosine by about 0.001.
    """

    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        self._blocks: list[NDArray[np.void]] = []
        self._ids: list[int] = []
        self._rows: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def full(self) -> bool:
        return len(self._ids) == self.limit

    def get(self, item: int) -> Vector | None:
        if item not in self._rows:
            return None
        [row] = self._row(self._rows[item])
        vector: Vector = row["steps"] * row["scale"]
        return vector

    def put(self, item: int, vector: Vector) -> None:
        if item not in self._rows:
            if self.full:
                if item < (oldest := min(self._ids)):
                    return
                self.remove(oldest)
            if len(self._ids) == len(self._blocks) * _BLOCK:
                self._blocks.append(np.zeros(_BLOCK, [("scale", np.float32), ("steps", np.int8, len(vector))]))
            self._rows[item] = len(self._ids)
            self._ids.append(item)
        scale = np.abs(vector).max() / 127 or 1
        self._row(self._rows[item])[0] = (scale, np.rint(vector / scale))

    def remove(self, item: int) -> None:
        """The last row takes the freed place, and its own is zeroed."""
        if (row := self._rows.pop(item, None)) is None:
            return
        moved = self._ids.pop()
        last = self._row(len(self._ids))
        if moved != item:
            self._ids[row], self._rows[moved] = moved, row
            self._row(row)[:] = last
        last[:] = 0

    def nearest(self, vector: Vector, count: int) -> list[int]:
        if not self._ids:
            return []
        # einsum stays on this thread; the matrix product wakes a BLAS pool, which is slow on a busy machine.
        products = [np.einsum("ij,j->i", block["steps"], vector) * block["scale"] for block in self._blocks]
        cosines = np.concatenate(products)[: len(self._ids)]
        rows = np.argpartition(-cosines, min(count, len(cosines)) - 1)[:count]
        return [self._ids[row] for row in rows]

    def _row(self, row: int) -> NDArray[np.void]:
        """A view of length one."""
        return self._blocks[row // _BLOCK][row % _BLOCK :][:1]
