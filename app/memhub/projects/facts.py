"""Repository facts. They follow from a commit alone, so they are kept by commit and read again when HEAD moves."""

import msgspec
from msgspec import Struct

from memhub.core.call import Call, Scope
from memhub.projects.manifests import Fact, read_facts
from memhub.projects.models import project_root
from memhub.store.database import best_effort_write, insert, sql
from memhub.system.git import git_output

_KEPT_COMMITS = 200


class RepositoryFacts(Struct):
    folder: str
    commit: str
    facts: list[Fact]


def current_facts(call: Call, scope: Scope) -> RepositoryFacts | None:
    """The facts at HEAD; None without a repository or a commit. Call it outside any transaction: it runs git."""
    root = project_root(scope.project_id, scope)
    if root is None or not (root / ".git").exists():
        return None
    commit = (git_output(root, "rev-parse", "--verify", "HEAD", timeout=2) or "").strip()
    if not commit:
        return None
    if row := sql("SELECT facts FROM repository_facts WHERE commit_id = ?", commit).fetchone():
        return RepositoryFacts(str(root), commit, msgspec.json.decode(row[0], type=list[Fact]))
    facts = read_facts(root, commit)
    if facts is None:
        return None
    best_effort_write(call, lambda: _keep(commit, facts))
    return RepositoryFacts(str(root), commit, facts)


def _keep(commit: str, facts: list[Fact]) -> None:
    encoded = msgspec.json.encode(facts).decode()
    seq = insert("INSERT OR REPLACE INTO repository_facts (commit_id, facts) VALUES (?, ?)", commit, encoded)
    sql("DELETE FROM repository_facts WHERE seq <= ? - ?", seq, _KEPT_COMMITS)
