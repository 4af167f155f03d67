"""Finding the file that an instruction file's `@include` means."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, operation
from memhub.core.paths import typed_path
from memhub.memory.filters import Filter
from memhub.memory.recall import search
from memhub.projects.models import project_root
from memhub.store.database import reading
from memhub.system.git import git_output

_MAX_CANDIDATES = 10
_TOOL_FOLDERS = (".claude", ".codex", ".gemini", ".qwen", ".copilot", ".cursor", ".agents", ".config/opencode")
_TOOL_FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "QWEN_HOME", "COPILOT_HOME")
# A path in prose: between quotation marks, or a run of characters up to a space or punctuation.
_MENTION = re.compile(r"""[`"]([^`"\n]{1,300})[`"]|([^\s`"'()<>,;@，。]{1,300})""")

Source = Literal["given", "beside", "repository", "tool", "memory"]
_CONFIDENCE: dict[Source, float] = {"beside": 0.95, "given": 0.9, "repository": 0.7, "tool": 0.6, "memory": 0.5}


class Candidate(Struct):
    path: str
    exists: bool
    source: Source
    confidence: float
    # The file, folder or memory that suggested it.
    evidence: str


class Resolved(Struct):
    include: str
    # Whether any candidate exists.
    ok: bool
    candidates: list[Candidate]


@operation("project.resolve", Effect.READ, scoped=True, lock="manual")
def resolve(
    call: Call,
    include: Annotated[str, "The include as written, such as @RULES.md."],
    *,
    file: Annotated[str | None, "The instruction file that names it."] = None,
) -> Resolved:
    """Find the file that a missing @include means: nearby, in the repository, in tools' folders or in memories."""
    wanted = include.strip().removeprefix("@").replace("\\", "/")
    if not Path(wanted).name:
        raise InvalidInput("The include names no file. Give it as written, such as @RULES.md.")
    found: dict[str, Candidate] = {}
    for base, name, source, evidence in _places(call, wanted, file):
        path = os.path.normpath(base / typed_path(name))
        exists = os.path.isfile(path)  # noqa: PTH113 - unlike Path's, it takes any name that a memory may hold
        if exists or source != "tool":
            found.setdefault(path, Candidate(path, exists, source, _CONFIDENCE[source] if exists else 0.0, evidence))
    candidates = sorted(found.values(), key=lambda candidate: -candidate.confidence)[:_MAX_CANDIDATES]
    return Resolved(wanted, candidates[0].exists, candidates)


def _places(call: Call, wanted: str, file: str | None) -> Iterator[tuple[Path, str, Source, str]]:
    here, name = Path(call.caller.folder or Path.home()), Path(wanted).name
    if file:
        naming = here / typed_path(file)
        yield naming.parent, wanted, "beside", str(naming)
    yield here, wanted, "given", str(here)
    root = project_root(call.scope.project_id, call.scope)
    if root:
        tracked = (git_output(root, "ls-files", "-z") or "").split("\0")
        yield from ((root, path, "repository", str(root)) for path in tracked if _ends_in(path, name))
    moved = [Path(os.environ[variable]) for variable in _TOOL_FOLDER_VARIABLES if os.environ.get(variable)]
    for folder in (*moved, *(Path.home() / folder for folder in _TOOL_FOLDERS)):
        yield from ((folder, path, "tool", str(folder)) for path in (wanted, name))
    with reading():
        hits, _ = search(call, name, Filter(call.scope, all_projects=True), 20)
    for hit in hits:
        for quoted, bare in _MENTION.findall(f"{hit.memory.text}\n{hit.memory.reason}"):
            if _ends_in(path := (quoted or bare).rstrip(".:!?"), name):
                yield root or here, path, "memory", hit.memory.id


def _ends_in(path: str, name: str) -> bool:
    return path.replace("\\", "/").rpartition("/")[2].casefold() == name.casefold()
