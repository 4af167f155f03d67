"""What a briefing is made of. To add a section, write its offer and give it a line in `SECTIONS`."""

from collections.abc import Iterator, Sequence
from functools import partial

from memhub.agent_text import as_quoted, memory_entry
from memhub.briefing.selector import KNOWN, MAX_COUNTED, Item, Offer, Request, Section
from memhub.core import clock
from memhub.core.call import PERSON
from memhub.memory import worth
from memhub.memory.filters import Filter
from memhub.memory.models import CURRENT, VOLUNTEERED, Memory
from memhub.memory.similar import undecided
from memhub.memory.views import Viewer
from memhub.projects.models import UNFILED, all_projects
from memhub.store import local
from memhub.store.database import sql

# As in the index `memory_briefed`.
_GROUP = (
    "CASE WHEN pinned THEN 'pinned' WHEN tier = 'core' THEN 'core' WHEN kind = 'decision' THEN 'decisions' "
    "ELSE 'recent' END"
)
_BATCH = 25
_CHARACTERS_PER_DECISION = 300
_NEW_BONUS, _HALVING_DAYS = 1.5, 14.0


def chosen_memories(name: str, title: str, seqs: Sequence[int]) -> Section:
    """A section of just these memories."""
    return Section(name, title, 1, lambda request: Offer(_memory_items(request, seqs), len(seqs)))


def listed_projects(allowed: Filter) -> set[str | None]:
    """Global, with the scope's projects or with all that are not archived. What is unfiled is briefed nowhere."""
    if allowed.partition_names is not None:
        return set(allowed.scope.project_ids)
    return {None, *(project.id for project in all_projects() if project.status != "archived")} - {UNFILED}


def _memory_items(request: Request, seqs: Sequence[int]) -> Iterator[Item]:
    """These memories as entries, in the order given, loaded as they are asked for."""
    viewer = Viewer(request.allowed.scope)
    is_mixed = request.allowed.partition_names is None or bool(request.allowed.scope.member_ids)
    for start in range(0, len(seqs), _BATCH):
        memories = Memory.numbered(seqs[start : start + _BATCH])
        newer = {older: id for id, older in undecided(memory.id for memory in memories) if _is_current(id)}
        for memory in memories:
            if request.own_files and request.own_files.say(memory):
                yield KNOWN
                continue
            fields = viewer.fields(memory) | {"newer": newer.get(memory.id)}
            entry = memory_entry(fields, length=request.item_length, show_project=is_mixed)
            yield Item(memory.id, f"- {entry}")


def _is_current(id: str) -> bool:
    return sql(f"SELECT 1 FROM memory WHERE id = ? AND +{CURRENT}", id, clock.now()).fetchone() is not None


def _best(allowed: Filter, group: str) -> list[int]:
    """Of each project's newest, which is one walk down the index however many memories the other groups hold.

    A rule does not age, so of two that are worth the same the first one stays. Anything else counts for more while new.
    An agent's note of progress, or one-off instruction, is briefed for half a day.
    """
    condition, values = allowed.where()
    days = "(julianday('now') - julianday(created_at))"
    is_rule = group in ("pinned", "core")
    query = (
        f"SELECT {worth.SCORE} + {0 if is_rule else _NEW_BONUS} / (1 + max({days}, 0) / {_HALVING_DAYS}), "
        f"{'-' if is_rule else ''}julianday(created_at), {'-' if is_rule else ''}seq "
        f"FROM memory INDEXED BY memory_briefed {worth.JOINED} WHERE project_id IS ? AND {_GROUP} = ? "
        f"AND {VOLUNTEERED} AND (pinned OR applies_to = '[]') AND {condition} "
        f"AND ({worth.PASSING} < {worth.SURELY_PASSING} OR author = '{PERSON}' OR {days} < 0.5) "
        f"ORDER BY created_at DESC LIMIT {MAX_COUNTED}"
    )
    found = [row for project_id in listed_projects(allowed) for row in sql(query, project_id, group, *values)]
    return [abs(seq) for *_, seq in sorted(found, reverse=True)[:MAX_COUNTED]]


def _memories(group: str, request: Request) -> Offer:
    seqs = _best(request.allowed, group)
    # Without an end to "recent", old decisions would take all the room of yesterday's lessons.
    offered = seqs[: request.budget // _CHARACTERS_PER_DECISION] if group == "decisions" else seqs
    return Offer(_memory_items(request, offered), len(seqs))


def _profile(request: Request) -> Offer:
    """The user's own words may take half of a usual budget, and a third of a small one."""
    text, length = as_quoted(local.setting("profile").strip()), request.budget // 3 + max(request.budget - 1500, 0) // 3
    items = [Item(None, f"- {text[:length]}{'…' if len(text) > length else ''}")] if text else []
    return Offer(items, len(items))


def _repository(request: Request) -> Offer:
    if request.repository is None or not request.repository.facts:
        return Offer((), 0)
    lines = [f"- {fact.name}: {fact.value}" for fact in request.repository.facts]
    lines[0] = f"From the files at commit {request.repository.commit[:7]}:\n{lines[0]}"
    return Offer([Item(None, line) for line in lines], len(lines))


PROFILE = Section("profile", "About the user", 0.15, _profile)
PINNED = Section("pinned", "Pinned", 0.20, partial(_memories, "pinned"))
CORE = Section("core", "Preferences and rules", 0.35, partial(_memories, "core"))
RULES = (PINNED, CORE)

# In order of precedence. The sections in `work` follow the profile.
SECTIONS = (
    PROFILE,
    *RULES,
    Section("decisions", "Decisions", 0.20, partial(_memories, "decisions")),
    Section("repository", "Repository", 0.05, _repository),
    Section("recent", "Other memories", 0.10, partial(_memories, "recent")),
)
