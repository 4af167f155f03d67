"""What a memory is worth to a tool that has not asked for it. The table `memory_worth` stays on this device."""

import json
from collections.abc import Sequence

from memhub.core.call import PERSON
from memhub.search.vectors import Packed
from memhub.store.database import sql

# The rest is SQL for a row of `memory`, joined so.
JOINED = "LEFT JOIN memory_worth USING (seq)"
# The chance that it was only meant for its moment. Whoever pins, confirms or praises it has said otherwise.
PASSING = (
    "(CASE WHEN pinned OR standing > 0.1 OR provenance LIKE '%confirmed_at%' THEN 0 ELSE coalesce(passing, 0) END)"
)
SCORE = (
    f"(2 * (author = '{PERSON}') + 1.5 * (kind = 'correction') + 0.75 * (reason != '') + 3 * standing "
    f"+ 0.3 * min(coalesce(uses, 0), 5) - 4 * max({PASSING} - 0.3, 0))"
)
# From these chances on, it is proposed for tidying; is not told with a file; and leaves the briefing.
MAYBE_PASSING, LIKELY_PASSING, SURELY_PASSING = 0.6, 0.7, 0.85


def note_used(ids: Sequence[str]) -> None:
    """Under the write lock: a tool has recalled these, or a prompt or a file has brought them."""
    if ids:
        sql(
            "INSERT INTO memory_worth (seq, uses) SELECT seq, 1 FROM memory "
            "WHERE id IN (SELECT value FROM json_each(?)) ON CONFLICT DO UPDATE SET uses = uses + 1",
            json.dumps(list(ids)),
        )


def passing_sort(model: str, packed: Packed) -> tuple[str, float]:
    """Which passing sort of note it most resembles, and the chance that it is of either."""
    from memhub.search import classifier  # It loads NumPy, which a briefing does without.

    chances = classifier.chances("notes", model, packed)
    return (max(("progress", "one-off"), key=chances.__getitem__), 1 - chances["keep"]) if chances else ("", 0)


def appraise(seq: int, model: str, packed: Packed) -> None:
    sql(
        "INSERT INTO memory_worth (seq, sort, passing) VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET sort = ?2, passing = ?3",
        seq,
        *passing_sort(model, packed),
    )


def forget_appraisal(seq: int, *, and_uses: bool) -> None:
    sql(
        "DELETE FROM memory_worth WHERE seq = ?" if and_uses else "UPDATE memory_worth SET passing = 0 WHERE seq = ?",
        seq,
    )
