"""A search's hits, put in order by what their text cannot say: feedback, pins, and which is the newer word."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from memhub.memory.filters import Filter
from memhub.memory.models import Memory
from memhub.memory.replacing import heirs_of
from memhub.memory.similar import challengers, undecided
from memhub.memory.views import MemoryView, Viewer
from memhub.search.ranking import Ranked

# The most that feedback and a pin add to a score, where the best match scores 1.
_FEEDBACK_BOUND = 0.12
_PIN_BONUS = 0.02
# Within this, two hits fit a query about as well. Words cannot say so for a query that shares none with either.
_NEAR_TIE = 0.25


class Hit(MemoryView, kw_only=True):
    strength: Literal["strong", "weak"]
    score: float
    # The memory that replaced it, or a newer one that says nearly the same while nobody has decided between them.
    newer: str | None


@dataclass
class Found:
    memory: Memory
    ranked: Ranked
    adjustment: float = 0.0
    newer: str | None = None

    @property
    def score(self) -> float:
        return self.ranked.score + self.adjustment

    def hit_fields(self, viewer: Viewer) -> dict[str, Any]:
        strength = "strong" if self.ranked.is_strong else "weak"
        return viewer.fields(self.memory) | {"strength": strength, "score": round(self.score, 3), "newer": self.newer}

    def as_hit(self, viewer: Viewer) -> Hit:
        return Hit(**self.hit_fields(viewer))


def as_heirs(ranked: list[Ranked], allowed: Filter) -> list[Ranked]:
    """A reversal is often put in other words than the question, so a replaced memory leads to what replaced it."""
    heirs = heirs_of([item.seq for item in ranked]) if allowed.state == "active" else {}
    passing = allowed.accept([seq for seq in heirs.values() if seq]) if heirs else []
    best: dict[int, Ranked] = {}
    for item in ranked:
        if item.seq not in heirs:
            best.setdefault(item.seq, item)
        elif (heir := heirs[item.seq]) and heir in passing:
            best.setdefault(heir, replace(item, seq=heir, is_heir=True))
    return list(best.values())


def in_final_order(ranked: list[Ranked]) -> list[Found]:
    by_seq = {item.seq: item for item in ranked}
    found = [
        Found(memory, by_seq[memory.seq], _FEEDBACK_BOUND * memory.feedback_score + _PIN_BONUS * memory.pinned)
        for memory in Memory.numbered(list(by_seq))
    ]
    return newer_first(sorted(found, key=lambda item: -item.score))


def newer_first(found: list[Found]) -> list[Found]:
    """Of two memories that say nearly the same, put the newer first, unless the query is after the older alone."""
    by_id = {item.memory.id: item for item in found}
    pairs = [(by_id[newer], by_id[older]) for newer, older in undecided(by_id) if newer in by_id]
    for newer, older in sorted(pairs, key=lambda pair: pair[0].memory.seq):
        if newer.memory.shown_state != "active":
            continue
        older.newer = newer.memory.id
        fits_too = newer.ranked.keywords.terms >= older.ranked.keywords.terms and older.score - newer.score <= _NEAR_TIE
        if fits_too and found.index(newer) > found.index(older):
            newer.ranked.is_strong |= older.ranked.is_strong
            found.remove(newer)
            found.insert(found.index(older), newer)
    return found


def with_challenger(found: list[Found], allowed: Filter) -> list[Found]:
    """The best hit is the one that is acted on, so what may reverse it comes next, whatever its own words."""
    if not (found and (newer := next(iter(challengers(found[0].memory, allowed)), None))):
        return found
    best, *rest = found
    best.newer = newer.id
    ranked = next((item.ranked for item in rest if item.memory.id == newer.id), Ranked(newer.seq, 0, False))
    ranked.is_strong |= best.ranked.is_strong
    return [best, Found(newer, ranked), *(item for item in rest if item.memory.id != newer.id)]
