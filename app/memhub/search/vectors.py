"""The stored vectors, and the queue of documents that still need them."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memhub.core.ids import new_id
from memhub.store import local
from memhub.store.database import Rows, change, sql

if TYPE_CHECKING:
    from memhub.search.encoder import Encoded


class Packed(NamedTuple):
    """A document's vectors as stored: about 0.4 KB, and 52 bytes a token."""

    # The mean vector as signed bytes, scaled to fill them.
    mean: bytes
    tokens: bytes
    # One bit for each dimension of each token's vector.
    signs: bytes


def pack(encoded: "Encoded") -> Packed:
    import numpy as np

    mean = np.round(encoded.mean * (127 / max(np.abs(encoded.mean).max(), 1e-9))).astype(np.int8)
    signs = np.packbits(encoded.vectors > 0, axis=1)
    return Packed(mean.tobytes(), np.unique(encoded.tokens).astype("<u4").tobytes(), signs.tobytes())


class VectorIndex:
    """The tables `<name>_vector`, `_token_signs` and `_unencoded`, beside the keyword index of the same name."""

    def __init__(
        self,
        name: str,
        read_texts: Callable[[Sequence[int]], dict[int, str]],
        on_saved: Callable[[int, str, Packed], None],
    ) -> None:
        """`on_saved` is given a document's number, the model and its vectors."""
        self.name = name
        self.read_texts = read_texts
        self._on_saved = on_saved

    def remove(self, seq: int) -> None:
        for table in ("vector", "token_signs", "unencoded"):
            sql(f"DELETE FROM {self.name}_{table} WHERE seq = ?", seq)

    def enqueue(self, seq: int) -> None:
        sql(f"INSERT OR IGNORE INTO {self.name}_unencoded VALUES (?)", seq)

    def waiting(self, model: str, limit: int, partitions: Sequence[int] | None = None) -> list[int]:
        """Documents without vectors from this model, newest first."""
        queue = f"{self.name}_unencoded CROSS JOIN {self.name}_document USING (seq)"
        rows = sql(
            f"SELECT seq FROM {queue if self.generation[0] == model else f'{self.name}_document'} "
            "WHERE ?1 IS NULL OR shelf IN (SELECT value FROM json_each(?1)) ORDER BY seq DESC LIMIT ?2",
            None if partitions is None else json.dumps(partitions),
            limit,
        )
        return [row[0] for row in rows]

    def count(self, table: str) -> int:
        return int(sql(f"SELECT count(*) FROM {self.name}_{table}").fetchone()[0])

    @property
    def generation(self) -> tuple[str, str]:
        """The model that made the vectors, and a mark that is new each time they are all thrown away."""
        model, mark = local.get(f"vectors:{self.name}", ("", ""))
        return model, mark

    def _adopt(self, model: str) -> None:
        """Under the write lock: if the vectors are another model's, start again."""
        if self.generation[0] != model:
            for table in ("vector", "token_signs"):
                sql(f"DELETE FROM {self.name}_{table}")
            sql(f"INSERT OR IGNORE INTO {self.name}_unencoded SELECT seq FROM {self.name}_document")
            local.put(f"vectors:{self.name}", (model, new_id()))

    def save(self, model: str, encoded: dict[int, tuple[str, Packed]]) -> None:
        """Under the write lock: store each document's vectors, unless its text changed while it was encoded."""
        self._adopt(model)
        for seq, text in self.read_texts(list(encoded)).items():
            encoded_text, packed = encoded[seq]
            if text == encoded_text and change(f"DELETE FROM {self.name}_unencoded WHERE seq = ?", seq):
                sql(
                    f"INSERT INTO {self.name}_vector (seq, shelf, mean, tokens) "
                    f"SELECT seq, shelf, ?, ? FROM {self.name}_document WHERE seq = ?",
                    packed.mean,
                    packed.tokens,
                    seq,
                )
                sql(f"INSERT INTO {self.name}_token_signs VALUES (?, ?)", seq, packed.signs)
                self._on_saved(seq, model, packed)

    def stored_after(self, number: int) -> Rows:
        return sql(
            f"SELECT number, seq, shelf, mean, tokens FROM {self.name}_vector WHERE number > ? ORDER BY 1", number
        )

    def signs(self, seqs: Sequence[int]) -> dict[int, bytes]:
        query = f"SELECT seq, signs FROM {self.name}_token_signs WHERE seq IN (SELECT value FROM json_each(?))"
        return dict(sql(query, json.dumps(list(seqs))))
