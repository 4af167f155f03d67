"""Finding near copies by their words alone, cheaply enough to do while saving."""

from collections import Counter
from collections.abc import Collection, Sequence

from memhub.search.index import KeywordIndex, Partitions

_MAX_TERMS = 24
_POSTINGS_PER_TERM = 150
_MAX_NEIGHBOURS = 6


def likely_neighbours(index: KeywordIndex, terms: Sequence[str], partitions: Partitions, but: int) -> list[int]:
    """The few documents that share most of `terms`. The cost does not grow with the store."""
    sample = terms[:: len(terms) // _MAX_TERMS + 1]
    shared: Counter[int] = Counter()
    common = []
    for term in sample:
        postings = index.postings([term], partitions, limit=_POSTINGS_PER_TERM)
        shared.update(postings)
        if len(postings) == _POSTINGS_PER_TERM:
            common.append(term)
    del shared[but]
    likely = [seq for seq, count in shared.most_common(4 * _MAX_NEIGHBOURS) if count + len(common) >= len(sample) / 2]
    if len(common) >= 2:  # An old document may be among the newest of none of its words.
        likely += index.postings(common, partitions, limit=_MAX_NEIGHBOURS + 1)
    wanted = set(terms)
    documents = index.documents(set(likely) - {but})
    counts = {seq: len(wanted.intersection(words.split())) for seq, words in documents.items()}
    best = sorted(counts, key=lambda seq: (counts[seq], seq), reverse=True)[:_MAX_NEIGHBOURS]
    return [seq for seq in best if counts[seq] >= len(wanted) / 2]


def overlap(first: Collection[str], second: Collection[str]) -> float:
    """From 0 to 1: the share of their terms that two texts have in common (Dice's coefficient)."""
    common = len(set(first).intersection(second))
    return 2 * common / (len(first) + len(second)) if common >= 2 else 0.0  # One word in common says nothing.
