"""MEMORY.md, BOOTSTRAP.md and INDEX.md: the store as Markdown, for people and for tools that only read files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.briefing.sections import CORE, PINNED, PROFILE, SECTIONS, listed_projects
from memhub.briefing.selector import MAX_COUNTED, REFERENCE, Item, Offer, Request, Section, select
from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import Unavailable
from memhub.core.operation import AllProjects, Effect, operation
from memhub.events import RecordsErased
from memhub.memory import filters
from memhub.projects.facts import current_facts
from memhub.projects.models import project_names
from memhub.store import local, people
from memhub.store.database import reading, sql
from memhub.store.labels import shorten
from memhub.system.files import locked, write_atomically

Kind = Literal["memory", "bootstrap", "index"]

FILES: dict[Kind, str] = {"memory": "MEMORY.md", "bootstrap": "BOOTSTRAP.md", "index": "INDEX.md"}
_BUDGET = 40_000
_DEFAULT_LIMIT = 120
_INDEX_LINE_LENGTH = 100
_STAMP = "<!-- Written by MemHub at {time}; ages count from then. Edits here are overwritten. -->\n"


class Snapshot(Struct):
    text: str


class Refreshed(Struct):
    folder: str
    written: list[str]


@operation("briefing.snapshot", Effect.READ, scoped=True, lock="manual")
def snapshot(
    call: Call,
    kind: Annotated[Kind, "Which one: by importance, only what every tool needs, or a line for each."] = "memory",
    *,
    all_projects: AllProjects = False,
    tags: filters.TagsFilter = None,
    limit: Annotated[int, Meta(ge=1, le=MAX_COUNTED), "The most entries."] = _DEFAULT_LIMIT,
) -> Snapshot:
    """Print memories as Markdown, for a project or a tag. Outside any project it covers them all."""
    filters.mention_unknown_project(call)
    return Snapshot(_markdown(call, kind, filters.Filter(call.scope, all_projects, tags=tags), limit))


@operation("briefing.refresh", Effect.READ, lock="manual")
def refresh(call: Call) -> Refreshed:
    """Bring MEMORY.md, BOOTSTRAP.md and INDEX.md in the data folder up to date. The app does this by itself."""
    with _writing_files(call):
        written = [name for kind, name in FILES.items() if _write(call, kind)]
    return Refreshed(str(call.home.root), written)


def records_erased(call: Call, event: RecordsErased) -> None:
    """Rewrite the snapshots that exist. They are removed first, so that no failure leaves forgotten text in one."""
    if event.record_types <= {"link", "feedback"}:  # No snapshot shows these.
        return
    with _writing_files(call):
        present = [kind for kind, name in FILES.items() if (call.home.root / name).exists()]
        for kind in present:
            (call.home.root / FILES[kind]).resolve().unlink()
        for leftover in call.home.root.glob(".*.md.*.tmp"):  # From a writer that was killed.
            leftover.unlink()
        for kind in present:
            _write(call, kind)


@contextmanager
def _writing_files(call: Call) -> Iterator[None]:
    """Held from reading to writing, or a slow refresh could put back what has just been forgotten."""
    busy = Unavailable("Another program is writing the snapshots. Run 'memhub briefing refresh' later.")
    with locked(call.home.folder() / "snapshots.lock", 30, busy):
        yield


def _write(call: Call, kind: Kind) -> bool:
    path = call.home.root / FILES[kind]
    body = _markdown(call, kind, filters.Filter(Scope()), MAX_COUNTED if kind == "index" else _DEFAULT_LIMIT).encode()
    if _body(path) == body:
        return False
    write_atomically(path, _STAMP.format(time=clock.now()).encode() + body)
    return True


def _body(path: Path) -> bytes | None:
    try:
        return path.read_bytes().partition(b"\n")[2]
    except FileNotFoundError:
        return None


def _markdown(call: Call, kind: Kind, allowed: filters.Filter, limit: int) -> str:
    is_one_project = allowed.partition_names is not None and allowed.scope.project_id
    repository = current_facts(call, allowed.scope) if is_one_project and not allowed.tags else None
    heading = f"# MemHub {kind}{f' for project {allowed.scope.name}' if is_one_project else ''}\n{REFERENCE}"
    with reading():
        if kind == "index":
            sections = _index_sections(allowed)
        else:
            sections = [PROFILE, PINNED, CORE] if kind == "bootstrap" else list(SECTIONS)
        if allowed.tags:
            sections = [section for section in sections if section is not PROFILE]
        budget = local.setting("briefing.budget") if kind == "bootstrap" else max(_BUDGET, limit * 150)
        text = select(Request(call, allowed, budget, repository, limit), heading, sections).text
    return (text or f"{heading}\n\nThere are no memories to show.") + "\n"


def _index_sections(allowed: filters.Filter) -> list[Section]:
    """A section for each project, with an equal share."""
    names = project_names()
    projects = sorted(listed_projects(allowed), key=lambda id: (id is not None, names[id].casefold()))
    return [_index_section(allowed, id, names[id], 1 / len(projects)) for id in projects]


def _index_section(allowed: filters.Filter, project_id: str | None, name: str, share: float) -> Section:
    condition, values = allowed.where()
    rows = f"FROM memory INDEXED BY memory_by_project WHERE project_id IS ? AND {condition}"
    seqs = sql(f"SELECT seq {rows} ORDER BY created_at DESC LIMIT {MAX_COUNTED}", project_id, *values).fetchall()

    def items() -> Iterator[Item]:
        for (seq,) in seqs:
            id, kind, text, author = sql("SELECT id, kind, text, author FROM memory WHERE seq = ?", seq).fetchone()
            yield Item(id, f"- [{id}] {shorten(text, _INDEX_LINE_LENGTH)} ({kind}; {people.shown(author)})")

    title = f"{name} ({len(seqs)}{'+' if len(seqs) == MAX_COUNTED else ''})"
    return Section(name, title, share, lambda request: Offer(items(), len(seqs)))
