"""The vectors of what was said. They follow the words in the background, newest first."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import apsw

from memhub.core.call import Call
from memhub.core.ids import new_id
from memhub.history import database
from memhub.history.database import rows
from memhub.history.writing import urgency
from memhub.search import model
from memhub.search.index import Partitions
from memhub.search.vectors import pack
from memhub.store.sqlite import transaction

if TYPE_CHECKING:
    from memhub.search.encoder import Encoder

_BATCH, _NEAREST = 48, 150
_PRIOR_TEXTS, _PRIOR_SPREAD = 8, 0.08


class Closeness(NamedTuple):
    cosine: float
    # The same, in standard deviations above the others'.
    z_score: float


def waiting(index: apsw.Connection) -> int:
    return int(index.execute("SELECT count(*) FROM unencoded").get)


def encode_all(call: Call, index: apsw.Connection) -> None:
    from_model, done = model.chosen_identity(call.home), 0
    if from_model:
        _adopt(index, from_model)
    query = "SELECT seq, digest, kind, text FROM unencoded JOIN event USING (seq) ORDER BY urgency DESC LIMIT ?"
    with ThreadPoolExecutor(1 if call.caller.via == "background" else min(os.cpu_count() or 1, 4)) as workers:
        while from_model and database.is_on() and (batch := rows(index, query, _BATCH)):
            encoder = model.encoder(call.home)
            if encoder is None or encoder.identity != from_model:
                return
            from memhub.search import classifier

            packed = list(map(pack, workers.map(encoder.encode, (text for *_, text in batch))))
            with transaction(index):
                for (seq, digest, kind, _), each in zip(batch, packed, strict=True):
                    lasting = classifier.chances("turns", from_model, each).get("lasting", 0) if kind == "user" else 0
                    index.execute(
                        "INSERT OR REPLACE INTO vector (seq, place, lasting, mean) SELECT event.seq, "
                        "place, :lasting, :mean "
                        f"FROM event JOIN conversation ON conversation.seq = event.seq >> {database.EVENT_BITS} "
                        "WHERE event.seq = :seq AND digest = :digest;"
                        "DELETE FROM unencoded WHERE seq = :seq AND seq IN (SELECT seq FROM vector WHERE seq = :seq)",
                        {"seq": seq, "digest": digest, "lasting": lasting, "mean": each.mean},
                    )
            call.progress(done := done + len(batch), done + waiting(index))


def has_vectors(index: apsw.Connection, identity: str | None) -> bool:
    return bool(rows(index, "SELECT 1 FROM encoding, vector WHERE model = ? LIMIT 1", identity))


def closeness(
    index: apsw.Connection, encoder: "Encoder", query: str, places: Sequence[int], others: Sequence[int]
) -> dict[int, Closeness]:
    """Of the events in these places that are nearest to the query, and of the `others`."""
    import numpy as np

    from memhub.search.matrix import matrix_of, unpacked

    def stored_after(number: int) -> apsw.Cursor:
        return index.execute(
            "SELECT number, number, place, mean, x'' FROM vector WHERE number > ? ORDER BY 1", (number,)
        )

    asked = encoder.encode(query).mean
    with matrix_of(
        "history", index.execute("SELECT mark FROM encoding").get, stored_after, encoder.dimensions
    ) as matrix:
        own = matrix.rows_on(Partitions(tuple(places), False, 0, 1))
        sample = matrix.sample(own)
        # What all the texts have in common tells none of them apart.
        common = sample.sum(axis=0) / (len(sample) + _PRIOR_TEXTS)
        nearest = matrix.nearest(own, asked - common)[:_NEAREST]
    chosen = "SELECT seq, mean FROM vector WHERE {} IN (SELECT value FROM json_each(?))"
    found = rows(
        index, f"{chosen.format('number')} UNION {chosen.format('seq')}", json.dumps(nearest), json.dumps(others)
    )
    if not found:
        return {}
    means = unpacked([mean for _, mean in found])
    own_scores, typical = (
        ((each - common) @ (asked - common)) / np.linalg.norm(each - common, axis=1) for each in (means, sample)
    )
    centre = typical.sum() / (len(typical) + _PRIOR_TEXTS)
    spread = np.sqrt(
        (((typical - centre) ** 2).sum() + _PRIOR_TEXTS * _PRIOR_SPREAD**2) / (len(typical) + _PRIOR_TEXTS)
    )
    pairs = zip((means @ asked).tolist(), ((own_scores - centre) / spread).tolist(), strict=True)
    return {seq: Closeness(*pair) for (seq, _), pair in zip(found, pairs, strict=True)}


def _adopt(index: apsw.Connection, identity: str) -> None:
    """If the vectors are another model's, start again."""
    if rows(index, "SELECT model FROM encoding") == [(identity,)]:
        return
    with transaction(index):
        redone = rows(index, "SELECT seq, kind, at FROM vector JOIN event USING (seq)")
        index.executemany(
            "INSERT OR IGNORE INTO unencoded VALUES (?, ?)", [(seq, urgency(*rest)) for seq, *rest in redone]
        )
        index.execute(
            "DELETE FROM vector; DELETE FROM encoding; INSERT INTO encoding VALUES (?, ?)", (identity, new_id())
        )
