"""The memories about a file: those that are tied to it or to its folder, have it as their entity, or name it."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from memhub.collab.file_claims import paths
from memhub.core.call import Call
from memhub.core.terms import as_one_name
from memhub.memory import worth
from memhub.memory.filters import Filter
from memhub.memory.models import KEYWORDS, VOLUNTEERED, Memory
from memhub.store.database import sql
from memhub.store.records import to_json
from memhub.system.git import git_output

MOST_TOLD = 3
# What does not fit comes when the next such file is touched.
RULES_BUDGET = 2500
_MOST_FILES, _MOST_WORDS, _MOST_NAMING = 12, 200, 200
# Codex has no tool for reading, so its reads are commands. One that only lists or runs a file has not read it.
_READERS = re.compile(r"(?i)(?:^|[\s;&|(\"'])(?:cat|sed|head|tail|less|more|bat|nl|awk|rg|grep|type|gc|get-content)\s")
_PATH = re.compile(r"[A-Za-z0-9_.@+\[\]/-]*\w\.[A-Za-z]\w*", re.ASCII)


def only_reads(command: str) -> bool:
    """What such a command prints is no error of its own."""
    return bool(_READERS.match(command))


def touched(call: Call, given: Sequence[str], command: str) -> list[str]:
    """As paths from the project's top."""
    words = re.findall(r"""\"([^"]+)"|'([^']+)'|([^\s;&|<>()]+)""", command) if _READERS.search(command) else []
    named = (paths.in_full(call, "".join(word)) for word in words[:_MOST_WORDS] if "".join(word).isprintable())
    found = (paths.anchor(call, path) for path in (*given, *filter(os.path.isfile, filter(None, named))))
    return [path for path in dict.fromkeys(found) if not paths.is_absolute(path)][:_MOST_FILES]


def memories_about(call: Call, files: Sequence[str], allowed: Filter) -> list[Memory]:
    """The best few, whether or not they have been told, so that reading a file again brings no worse ones."""
    closeness: dict[int, int] = {}
    for path in files if call.scope.root else ():
        for seq, level in (*_tied_to(call, path), *_naming(call, path, allowed)):
            closeness[seq] = max(level, closeness.get(seq, 0))
    rows = sql(
        f"SELECT seq, {worth.SCORE} FROM memory {worth.JOINED} WHERE seq IN (SELECT value FROM json_each(?)) "
        f"AND {VOLUNTEERED} AND {worth.PASSING} < {worth.LIKELY_PASSING}",
        json.dumps(allowed.accept(list(closeness))),
    )
    best = sorted(rows, key=lambda row: (-closeness[row[0]] - row[1], -row[0]))[:MOST_TOLD]
    return Memory.numbered([seq for seq, _ in best])


def rules_for(call: Call, files: Sequence[str], allowed: Filter) -> list[Memory]:
    """All that apply to such files alone, in the order that they were written in."""
    query = (
        "SELECT applies_to, json_group_array(seq) FROM memory INDEXED BY memory_scoped "
        f"WHERE applies_to != '[]' AND project_id IS ? AND {VOLUNTEERED} GROUP BY applies_to"
    )
    groups = [row for id in {None, call.scope.project_id} for row in sql(query, id)] if files else []
    seqs = [seq for patterns, each in groups if _covers(json.loads(patterns), files) for seq in json.loads(each)]
    return Memory.numbered(sorted(allowed.accept(seqs))) if seqs else []


def _covers(patterns: list[str], files: Sequence[str]) -> bool:
    """As in .gitignore: a pattern with no slash holds at any depth, and a folder covers what is in it."""
    from wcmatch import glob  # Most stores have no such memory.
    from wcmatch._wcparse import PatternLimitException

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.NEGATE | glob.NEGATEALL | glob.FORCEUNIX
    patterns = [form for each in map(_from_the_top, patterns) for form in (each, f"{each}/**")]
    with suppress(PatternLimitException):
        return bool(glob.globfilter(files, patterns, flags=flags))
    return False


def _from_the_top(pattern: str) -> str:
    """A folder or file such as [slug] is a route's name, and no choice of letters."""
    negation, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    path = re.sub(
        r"(?<![^/])\[+(?:\.\.\.)?[A-Za-z_]{2,}\]+(?![^/.])", lambda name: re.sub(r"[][]", r"\\\g<0>", name[0]), path
    )
    return negation + (path.strip("/") if "/" in path.rstrip("/") else f"**/{path.rstrip('/')}")


def _tied_to(call: Call, path: str) -> Iterator[tuple[int, int]]:
    project_id = call.scope.project_id
    folders = [str(folder) for folder in PurePosixPath(path).parents][:-1]
    for seq, anchors in sql(
        "SELECT seq, anchors FROM memory INDEXED BY memory_anchored WHERE project_id = ? AND anchors != '[]' "
        "AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(anchors, value))",
        project_id,
        json.dumps([to_json(each) for each in (path, *folders)]),
    ).fetchall():
        tied = {anchor["path"] for anchor in json.loads(anchors)}
        if path in tied or not tied.isdisjoint(folders):
            yield seq, 4 if path in tied else 0
    # An entity may begin with the project's name.
    names = (path, f"{call.scope.name}/{path}")
    about = "SELECT seq FROM memory WHERE entity != '' AND entity IN (?, ?) AND +project_id = ?"
    yield from ((seq, 4) for (seq,) in sql(about, *names, project_id))


def _naming(call: Call, path: str, allowed: Filter) -> Iterator[tuple[int, int]]:
    term, partitions = as_one_name(path), KEYWORDS.partitions(allowed.partition_names)
    seqs = KEYWORDS.postings([term], partitions, _MOST_NAMING) if term and partitions.documents else []

    @cache
    def is_the_only(ending: str) -> bool:
        """A repository may have fifty files called index.ts."""
        listed = git_output(Path(call.scope.root or ""), "ls-files", "-z", "--", f":(glob)**/{_literal(ending)}")
        return set((listed or "").split("\0")) <= {"", path}

    for memory in Memory.numbered(seqs):
        named = {each.removeprefix("./") for each in _PATH.findall(memory.text.replace("\\", "/"))}
        if path in named or any(path.endswith(f"/{each}") and is_the_only(each) for each in named):
            yield memory.seq, 2


def _literal(path: str) -> str:
    return re.sub(r"[\[\]*?]", r"\\\g<0>", path)
