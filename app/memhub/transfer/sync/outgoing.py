"""The revisions that a remote lacks. They are read from the store each time, so there is no outbox."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from memhub.core.call import PERSON, Call
from memhub.core.ids import derived_id
from memhub.memory.models import Memory
from memhub.store import local
from memhub.transfer.models import Remote
from memhub.transfer.records import ledger, wire
from memhub.transfer.records.forks import SHARED, WITHDRAWN, heads_of
from memhub.transfer.records.validate import masked
from memhub.transfer.sync.border import Border
from memhub.transfer.sync.scope import Share, hanging_on


class Parcel(NamedTuple):
    """What goes of one record."""

    type: str
    id: str
    steps: list[wire.Step]
    # Their numbers in this store. A withdrawal is in no store of its author's, so it has none.
    seqs: list[int]


class Outgoing:
    def __init__(self, call: Call, remote: Remote) -> None:
        self._call, self._remote = call, remote
        self._share = None if remote.project_ids is None else Share(remote.project_ids, remote)
        self._border = Border()
        # The records to blank in each of the remote's files.
        self.erased_by_file: dict[str, set[str]] = defaultdict(set)
        # Memories that hold a credential, with the first of their revisions that waits.
        self.held_back: dict[str, int] = {}

    def __iter__(self) -> Iterator[Parcel]:
        waiting = deque(wire.changed_records(self._remote.pushed_seq))
        listed = {id for _, id in waiting}
        while waiting:
            if parcel := self._parcel(*waiting.popleft()):
                is_moving = any(step.action in (SHARED, WITHDRAWN) for step in parcel.steps)
                if self._share and (is_moving or (parcel.steps[-1].content or {}).get("entity")):
                    more = [each for each in hanging_on(parcel.type, parcel.id) if each[1] not in listed]
                    waiting += more
                    listed.update(id for _, id in more)
                yield parcel

    def _parcel(self, record_type: str, id: str) -> Parcel | None:
        steps, held = wire.steps_of(id), ledger.held(self._remote, id)
        there = {seq for seq, _ in held} | {seq for seq, step in steps.items() if step.device == wire.STOCK}
        heads = heads_of(steps.values())
        if self._share and held and self._share.must_withdraw(record_type, id, heads):
            self._blank(id, held)
            return Parcel(record_type, id, [self._withdrawal([steps[seq] for seq in sorted(there)])], [])
        if there >= steps.keys():
            return None
        if self._share:
            steps = self._share.outgoing(record_type, id, steps, bool(held))
        if heads[-1].content is None:
            self._blank(id, held)
        unsent = {seq: step for seq, step in steps.items() if seq not in there}
        for step in unsent.values():
            safe = step.content and masked(record_type, step.content)
            if safe != step.content and step in heads:
                if record_type == Memory.record_type():
                    self.held_back[id] = min(unsent)
                    return None
                self._call.notice(
                    "The {what} {id} holds a credential, and was sent with it masked.", what=record_type, id=id
                )
            # An earlier wording cannot be edited, so it leaves masked. The preview shows none, so none goes with it.
            step.content = None if self._remote.stage == "waiting" and not held and step not in heads else safe
        history = [structs.replace(step) for step in steps.values()] if self._share else []
        for step in unsent.values() if self._share else ():
            self._border.send(record_type, step, history)
        return Parcel(record_type, id, list(unsent.values()), list(unsent)) if unsent else None

    def _blank(self, id: str, held: list[tuple[int, str]]) -> None:
        for _, file in held:
            self.erased_by_file[file].add(id)

    def _withdrawal(self, there: list[wire.Step]) -> wire.Step:
        """It names every revision that was shared, since a reader may never get those between."""
        parents = sorted(step.id for step in there)
        at = max(step.at for step in there)
        step = wire.Step(derived_id(*parents, WITHDRAWN), parents, local.device_id(), PERSON, WITHDRAWN, at, None)
        self._border.send("", step)
        return step
