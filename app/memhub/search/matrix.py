"""The documents' mean vectors in memory, for finding those nearest to a query."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memhub.search.encoder import Floats, unit
from memhub.search.index import Partitions

Rows = NDArray[np.intp]
# Given a vector's number, the later ones in order: each one's number, document, partition, mean and tokens.
StoredAfter = Callable[[int], Iterable[Any]]

# Past this many documents, their sign bits choose the ones whose cosine is worth working out.
_EXACT_LIMIT = 1000
_SAMPLE_SIZE = 256
_LOAD_BATCH = 4096


class Matrix:
    """Grows as vectors are stored. A deleted document's row lingers unseen, since every result is checked in SQL."""

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self._dimensions = dimensions
        self._last_number = 0
        self._seqs = np.zeros(0, np.int64)
        self._partitions = np.zeros(0, np.int32)
        self._means = np.zeros((0, dimensions), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._sign_words = [np.zeros(0, np.uint64) for _ in range((dimensions + 63) // 64)]
        self._row_of_seq = np.zeros(0, np.int32)  # The row plus one, so that zero is "none".
        self._last_rows: tuple[object, Rows] = (None, np.zeros(0, np.intp))
        self._token_counts: dict[int, NDArray[np.int64]] = {}

    def catch_up(self, stored_after: StoredAfter) -> None:
        cursor = iter(stored_after(self._last_number))
        while rows := list(islice(cursor, _LOAD_BATCH)):
            self._append(rows)

    def rows_on(self, partitions: Partitions) -> Rows:
        if self._last_rows[0] != (partitions.numbers, self.size):
            rows = np.flatnonzero(np.isin(self._partitions[: self.size], partitions.numbers))
            self._last_rows = ((partitions.numbers, self.size), rows)
        return self._last_rows[1]

    def numbers(self) -> range:
        """Every number that a document here may have."""
        return range(len(self._row_of_seq))

    def rows_of(self, seqs: Sequence[int]) -> Rows:
        """The row of each document; -1 where it has none."""
        wanted = np.array(seqs, np.intp)
        is_known = wanted < len(self._row_of_seq)
        rows = np.full(len(wanted), -1, np.intp)
        rows[is_known] = self._row_of_seq[wanted[is_known]] - 1
        return rows

    def means(self, rows: Rows) -> Floats:
        means: Floats = self._means[rows].astype(np.float32) * self._scales[rows, None]
        return means

    def sample(self, rows: Rows) -> Floats:
        """The mean vectors of an even sample of the rows."""
        return self.means(rows[:: len(rows) // _SAMPLE_SIZE + 1])

    def nearest(self, rows: Rows, query: Floats) -> list[int]:
        """Document numbers, nearest first: the first few hundred."""
        if len(rows) <= _EXACT_LIMIT:
            products = (self._means[rows].astype(np.float32) @ query) * self._scales[rows]
            return list(self._seqs[rows[np.argsort(-products, kind="stable")]].tolist())
        distances = np.zeros(self.size, np.uint16)
        for column, word in zip(self._sign_words, self._words(query[None, :])[0], strict=True):
            distances += np.bitwise_count(column[: self.size] ^ word)
        distances = distances[rows]
        return self.nearest(rows[np.argpartition(distances, _EXACT_LIMIT // 2)[: _EXACT_LIMIT // 2]], query)

    def token_frequencies(self, tokens: NDArray[np.uint32], partitions: Partitions) -> NDArray[np.int64]:
        frequencies = np.zeros(len(tokens), np.int64)
        for partition in partitions.numbers:
            if (counts := self._token_counts.get(partition)) is not None:
                frequencies[tokens < len(counts)] += counts[tokens[tokens < len(counts)]]
        return frequencies

    def _append(self, rows: list[Any]) -> None:
        numbers, seqs, partitions, means, tokens = zip(*rows, strict=True)
        start, end = self.size, self.size + len(rows)
        block = np.frombuffer(b"".join(means), np.int8).reshape(len(rows), self._dimensions)
        self._seqs = _put(self._seqs, start, seqs)
        self._partitions = _put(self._partitions, start, partitions)
        self._means = _put(self._means, start, block)
        self._scales = _put(self._scales, start, 1 / np.maximum(np.linalg.norm(block.astype(np.float32), axis=1), 1))
        self._sign_words = [
            _put(old, start, new) for old, new in zip(self._sign_words, self._words(block).T, strict=True)
        ]
        replaced = self.rows_of(seqs)
        self._partitions[replaced[replaced >= 0]] = -1
        self._row_of_seq = _with_room(self._row_of_seq, max(seqs) + 1)
        self._row_of_seq[list(seqs)] = np.arange(start, end) + 1
        for partition in set(partitions):
            ids = np.frombuffer(
                b"".join(own for own, on in zip(tokens, partitions, strict=True) if on == partition), "<u4"
            )
            added = np.bincount(ids)
            counts = self._token_counts[partition] = _with_room(
                self._token_counts.get(partition, added[:0]), len(added)
            )
            counts[: len(added)] += added
        self.size, self._last_number = end, numbers[-1]

    def _words(self, vectors: NDArray[Any]) -> NDArray[np.uint64]:
        bits = np.zeros((len(vectors), 64 * len(self._sign_words)), bool)
        bits[:, : self._dimensions] = vectors > 0
        return np.packbits(bits, axis=1).view(np.uint64)


def unpacked(stored: Sequence[bytes]) -> Floats:
    """Mean vectors as they are stored, as unit vectors."""
    return unit(np.array([np.frombuffer(mean, np.int8) for mean in stored], np.float32))


def closest_pairs(stored: Sequence[bytes], least_cosine: float) -> list[tuple[int, int]]:
    """For each vector that has one so close before it: its place, and that of the closest such."""
    means = unpacked(stored)
    cosines = np.tril(means @ means.T, -1)
    return [(place, int(row.argmax())) for place, row in enumerate(cosines) if row.max() >= least_cosine]


_lock = threading.Lock()
_matrices: dict[str, tuple[str, Matrix]] = {}


@contextmanager
def matrix_of(name: str, generation: str, stored_after: StoredAfter, dimensions: int) -> Iterator[Matrix]:
    """An index's matrix, up to date, for this thread alone. Another `generation` starts it afresh."""
    with _lock:
        if _matrices.get(name, ("",))[0] != generation:
            _matrices[name] = (generation, Matrix(dimensions))
        matrix = _matrices[name][1]
        matrix.catch_up(stored_after)
        yield matrix


def forget_matrices() -> None:
    with _lock:
        _matrices.clear()


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if len(array) >= size:
        return array
    grown = np.zeros((size + size // 2, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def _put(array: NDArray[Any], start: int, values: Any) -> NDArray[Any]:
    array = _with_room(array, start + len(values))
    array[start : start + len(values)] = values
    return array
