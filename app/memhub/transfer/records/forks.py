"""What a set of revisions amounts to. Nothing here depends on the device or the order, which is why sync converges."""

import json
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from memhub.core.ids import derived_id
from memhub.core.text import N_
from memhub.store import people
from memhub.store.records import Record
from memhub.store.trash import EMPTIED, RECOVERED, TRASHED
from memhub.transfer.records import names
from memhub.transfer.records.wire import Step

# Lists in which order means nothing, so that both sides' additions and removals can apply.
_SETS = ("tags", "notes", "aliases", "former_keys", "participants", "other_ids")
MERGER = "merge"
# What a team is told when a record leaves it, and when it comes to it from elsewhere.
WITHDRAWN, SHARED = N_("withdrawn"), N_("shared")
_DELETIONS = ("forgot", "deleted", "purged", "unimported", TRASHED, EMPTIED, WITHDRAWN)
# The actions of a person's choice in a conflict.
CHOSE, KEPT_BOTH = "merged", "kept both"


class Merge(NamedTuple):
    content: dict[str, Any]
    # Users' content that the heads changed in different ways. `content` has the latest head's.
    disputed: list[str]


def heads_of(steps: Collection[Step]) -> list[Step]:
    """The revisions that none follows. The last is the one to show: a tombstone that stands, or else the latest."""
    followed = {parent for step in steps for parent in step.parents}
    heads = sorted((step for step in steps if step.id not in followed), key=lambda step: (step.at, step.id))
    dead, live = [head for head in heads if head.content is None], [head for head in heads if head.content is not None]
    is_back = (
        dead and live and any(step.action in (RECOVERED, SHARED) for step in steps) and not standing_deletions(steps)
    )
    return dead + live if is_back else live + dead


def standing_deletions(steps: Collection[Step]) -> list[Step]:
    """The deletions that nobody has undone, oldest first. Bringing a record back also undoes those made before then."""
    returns = [(step, ancestry(steps, step)) for step in steps if step.action in (RECOVERED, "restored")]

    def is_undone(deletion: Step) -> bool:
        before = ancestry(steps, deletion)
        if deletion.action == WITHDRAWN and any(step.action == SHARED and step.id not in before for step in steps):
            return True
        return any(
            deletion.id in earlier or (step.action == RECOVERED and step.at > deletion.at and step.id not in before)
            for step, earlier in returns
        )

    deletions = (step for step in steps if step.action in _DELETIONS and not is_undone(step))
    return sorted(deletions, key=lambda step: (step.at, step.id))


def ancestry(steps: Collection[Step], *ends: Step) -> set[str]:
    """The ids of these revisions, and of all that they follow."""
    by_id = {step.id: step for step in steps}
    found, frontier = set(), [end.id for end in ends]
    while frontier:
        if (id := frontier.pop()) in by_id and id not in found:
            found.add(id)
            frontier += by_id[id].parents
    return found


def are_rival_choices(heads: list[Step]) -> bool:
    """Each head is a person's choice in one and the same conflict."""
    return len(heads) > 1 and all(
        head.action in (CHOSE, KEPT_BOTH)
        and head.device != MERGER
        and head.content
        and set(head.parents) == set(heads[0].parents)
        for head in heads
    )


def merge(model: type[Record], steps: Collection[Step], heads: list[Step]) -> Merge:
    """Column by column, against the last revision that the heads have in common."""
    if are_rival_choices(heads):
        return Merge(heads[-1].content or {}, [])
    base = _common_content(steps, heads)
    versions = [head.content or {} for head in heads]
    content, disputed = {}, []
    for name in dict.fromkeys(name for version in reversed(versions) for name in version):
        values = [version[name] for version in versions if name in version]
        changed = [value for value in values if name not in base or value != base[name]] or values
        content[name] = changed[-1]
        if any(value != changed[-1] for value in changed):
            if name in _SETS and all(isinstance(value, list) for value in changed):
                content[name] = _merge_sets(base.get(name) or [], changed)
            elif name in model.ERASED and not isinstance(changed[-1], bool) and name != "provenance":
                disputed.append(name)
    if disputed:
        shown = next(each for each in reversed(versions) if each.get(disputed[-1]) == content[disputed[-1]])
        content |= {name: shown[name] for name in model.CREDIT}
    return Merge(content, disputed)


def joining_step(heads: list[Step], content: dict[str, Any] | None) -> Step:
    """Every device that joins the same heads makes the same revision, as far as teammates can see the same."""
    parents = sorted(head.id for head in heads)
    common = content and names.renamed(content, lambda name: people.split(name)[1]) | dict.fromkeys(
        ("anchors", "files", "private")
    )
    id = derived_id(*parents, json.dumps(names.without_homes(common, names.my_homes()), sort_keys=True))
    return Step(id, parents, MERGER, heads[-1].author, "merged", max(head.at for head in heads), content)


def _common_content(steps: Collection[Step], heads: list[Step]) -> dict[str, Any]:
    """Heads that each settled one conflict have several nearest ancestors. Only what those agree on is common."""
    common = set.intersection(*(ancestry(steps, head) for head in heads))
    first, *others = [step.content or {} for step in heads_of([s for s in steps if s.id in common])] or [{}]
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def _merge_sets(base: list[Any], versions: Iterable[list[Any]]) -> list[Any]:
    merged = list(base)
    for version in versions:
        merged = [item for item in merged if item in version or item not in base]
        merged += [item for item in version if item not in base and item not in merged]
    return merged
