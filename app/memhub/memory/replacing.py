"""One memory taking the place of another."""

import json
from collections.abc import Sequence
from typing import get_args

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.text import N_
from memhub.memory.models import CURRENT, Memory, Tier
from memhub.store import links
from memhub.store.database import sql

SUPERSEDES = "supersedes"
RESEMBLES = "resembles"
REPLACEMENT_FORGOTTEN = N_("The memory that replaced it was forgotten.")


def replace(call: Call, old: Memory, new: Memory) -> list[Memory]:
    """Make `new` the current word on what `old` said. Returns the near copies of `old`, which `new` now faces."""
    if old.state == "superseded" and (successors := [each.id for each in _standing(successors_of(old))]):
        if new.id in successors:
            return []
        raise Conflict(
            "{id} was already replaced by {successor}. Replace that one instead.",
            id=old.id,
            successor=successors,
        )
    if old.state != "revoked":  # That says more, and only a person may undo it.
        old.state, old.state_reason = "superseded", ""
        old.commit(call, "superseded")
    links.connect(call, new.ref, SUPERSEDES, old.ref)
    _inherit(call, new, old)
    if old.project_id is None and new.project_id:
        call.notice(
            "{old} applied to every project, and {new} applies to one. If the others still need it, restore it.",
            old=old.id,
            new=new.id,
        )
    return _hand_on_near_copies(call, old, new)


def _inherit(call: Call, winner: Memory, loser: Memory) -> None:
    """A changed rule must stay in every briefing, as the rule was."""
    tier = min(winner.tier, loser.tier, key=get_args(Tier).index)
    if (tier, winner.pinned or loser.pinned) != (winner.tier, winner.pinned):
        action = "pinned" if tier == winner.tier else "promoted"
        winner.tier, winner.pinned = tier, winner.pinned or loser.pinned
        winner.commit(call, action, quiet=True)


def successors_of(memory: Memory) -> list[str]:
    return [link.source_id for link in _supersessions_of(memory)]


def heirs_of(seqs: Sequence[int]) -> dict[int, int | None]:
    """For each of these memories that was replaced: the active one at the end of its line, if there is one."""
    rows = sql(
        "WITH RECURSIVE line (first, seq, id, state) AS (SELECT seq, seq, id, state FROM memory NOT INDEXED "
        "WHERE seq IN (SELECT value FROM json_each(?)) AND state = 'superseded' "
        "UNION SELECT first, newer.seq, newer.id, newer.state FROM line CROSS JOIN link ON link.target_id = line.id "
        "CROSS JOIN memory newer ON newer.id = link.source_id "
        "WHERE line.state = 'superseded' AND +link.relation = ? AND +link.deleted_at IS NULL) "
        "SELECT first, max(iif(state = 'active', seq, NULL)) FROM line GROUP BY first",
        json.dumps(list(seqs)),
        SUPERSEDES,
    )
    return dict(rows)


def part_from_successors(call: Call, memory: Memory) -> None:
    for link in _supersessions_of(memory):
        link.erase(call, quiet=True)


def rejoin_successor(call: Call, memory: Memory) -> None:
    """For one that is put back as replaced."""
    for link in links.Link.ever("target_id = ? AND +relation = ? ORDER BY seq DESC LIMIT 1", memory.id, SUPERSEDES):
        links.connect(call, link.other_end(memory.id), SUPERSEDES, memory.ref)


def lose_successor(call: Call, forgotten: Memory) -> None:
    """What it replaced is then replaced by what replaced it. Failing that, only the user knows if it holds again."""
    for old in (each for each in _predecessors_of(forgotten) if each.state == "superseded"):
        for heir in _standing(successors_of(forgotten)):
            links.connect(call, heir.ref, SUPERSEDES, old.ref)
        if not _standing(successors_of(old)):
            old.state, old.state_reason = "archived", REPLACEMENT_FORGOTTEN
            old.commit(call, "archived", quiet=True)
            call.notice("It had replaced {id}, which is now archived. Restore that if it holds again.", id=old.id)


def regain_successor(call: Call, returned: Memory) -> None:
    for old in _predecessors_of(returned):
        if (old.state, old.state_reason) == ("archived", REPLACEMENT_FORGOTTEN):
            old.state, old.state_reason = "superseded", ""
            old.commit(call, "superseded", quiet=True)


def _predecessors_of(memory: Memory) -> list[Memory]:
    replacing = (each for each in links.links_of(memory.id) if each.relation == SUPERSEDES)
    return _standing([link.target_id for link in replacing if link.source_id == memory.id])


def _standing(ids: list[str]) -> list[Memory]:
    """Those that have not been forgotten."""
    return [memory for id in ids for memory in Memory.where("id = ?", id)]


def pair_up(call: Call, first: Memory, second: Memory) -> None:
    """Have two near copies wait for a decision."""
    older, newer = sorted((first, second), key=lambda memory: (memory.created_at, memory.seq))
    links.connect(call, newer.ref, RESEMBLES, older.ref)


def _hand_on_near_copies(call: Call, old: Memory, new: Memory) -> list[Memory]:
    """Otherwise a still older version, never decided on, would pass for current again."""
    pairs = [(link.source_id, link.target_id) for link in links.links_of(old.id) if link.relation == RESEMBLES]
    ids = sorted({id for pair in pairs for id in pair} - {old.id, new.id})
    copies = [copy for id in ids for copy in Memory.where(f"id = ? AND +{CURRENT}", id, clock.now())]
    for copy in copies:
        pair_up(call, copy, new)
    return copies


def _supersessions_of(memory: Memory) -> list[links.Link]:
    return [link for link in links.links_of(memory.id) if link.relation == SUPERSEDES and link.target_id == memory.id]
