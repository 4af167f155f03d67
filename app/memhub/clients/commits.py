"""Keeping what belongs to this computer out of git's commits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memhub.configs.document import Document
from memhub.configs.draft import Draft, EditState
from memhub.configs.plan import real_path
from memhub.configs.splice import append_paragraph, next_line, paragraph_start
from memhub.projects.place import locate
from memhub.system.git import git_output


@dataclass(frozen=True)
class Exclusion:
    """One owner's patterns in a repository's `info/exclude`, which is itself never committed."""

    owner: str
    patterns: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"exclusion:{self.owner}"

    def state(self, document: Document) -> EditState:
        found = self._find(document.text)
        return "missing" if not found else "current" if tuple(found[1].splitlines()) == self.patterns else "stale"

    def apply(self, draft: Draft) -> None:
        self.revert(draft)
        lines = [f"# memhub:begin {self.owner}", *self.patterns, f"# memhub:end {self.owner}"]
        draft.document.text = append_paragraph(draft.document.text, lines)

    def revert(self, draft: Draft) -> None:
        text = draft.document.text
        if found := self._find(text):
            draft.document.text = text[: paragraph_start(text, found.start())] + text[next_line(text, found.end()) :]

    def _find(self, text: str) -> re.Match[str] | None:
        owner = re.escape(self.owner)
        return re.search(rf"^# memhub:begin {owner}\r?\n((?:.*\n)*?)# memhub:end {owner}", text, re.MULTILINE)


def exclusions(owner: str, files: Iterable[Path]) -> dict[Path, Exclusion]:
    """What hides these files from git, by the `info/exclude` of each repository that holds any."""
    patterns: dict[Path, set[str]] = {}
    for file in map(real_path, files):
        if (place := locate(str(_nearest_folder(file)))) and place.git_folder:
            literal = re.sub(r"[\\*?\[]", r"\\\g<0>", file.relative_to(place.root).as_posix())
            patterns.setdefault(place.git_folder / "info" / "exclude", set()).add(f"/{literal}")
    return {path: Exclusion(owner, tuple(sorted(lines))) for path, lines in patterns.items()}


def would_be_committed(file: Path) -> bool:
    """Whether it is in a repository, and git does not ignore it. It need not exist yet."""
    return _git(file, "ls-files") is not None and _git(file, "check-ignore") is None


def cannot_be_excluded(file: Path) -> bool:
    """Git tracks it, or a `.gitignore` asks for it with `!`, which overrules `info/exclude`."""
    return bool(_git(file, "ls-files") or re.search(r":\d+:!", _git(file, "check-ignore", "--verbose") or ""))


def _git(file: Path, *arguments: str) -> str | None:
    target = real_path(file)
    folder = _nearest_folder(target)
    return git_output(folder, *arguments, "--", target.relative_to(folder).as_posix())


def _nearest_folder(file: Path) -> Path:
    return next((parent for parent in file.parents if parent.is_dir()), file.parent)
