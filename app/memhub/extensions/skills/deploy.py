"""Bringing tools' skill folders in line with the selections. They get copies, which outlive MemHub as no link would."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from memhub.clients.catalog import CLIENTS
from memhub.clients.commits import cannot_be_excluded, exclusions
from memhub.clients.connect import Failure
from memhub.configs.apply import carry_out, require_writable
from memhub.configs.document import BadConfig
from memhub.configs.draft import digest
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.extensions.skills.library import Library
from memhub.extensions.skills.models import SkillVersion
from memhub.extensions.skills.package import is_litter

# "foreign" is not of our making; "theirs" is neither, but has the very same files.
CopyState = Literal["current", "stale", "missing", "edited", "foreign", "theirs"]
_SAMPLES = (".example", ".sample", ".template")


class CopyChange(Struct):
    path: str
    action: Literal["copied", "updated", "removed"]
    version: int


class SkillChanges(Struct):
    ok: bool
    dry_run: bool
    changes: list[CopyChange]
    # For `client.undo`.
    receipt: str | None
    failures: list[Failure]


def copy_state(library: Library, path: str, wanted: SkillVersion) -> CopyState:
    folder, written = Path(path), _written(library, wanted.name, path)
    if written is None or folder.is_symlink():
        if not os.path.lexists(folder) or (folder.is_dir() and not folder.is_symlink() and not _has_files(folder)):
            return "missing"
        is_same = all(_digest_at(folder / name) == expected for name, expected in wanted.files.items())
        return "theirs" if is_same else "foreign"
    found = {name: _digest_at(folder / name) for name in written.files | wanted.files}
    is_edited = any(seen not in (None, written.files.get(n), wanted.files.get(n)) for n, seen in found.items())
    if is_edited or _has_links(folder, list(found)):
        return "edited"
    if not any(found.values()):
        return "missing"
    is_same = {name: seen for name, seen in found.items() if seen} == wanted.files
    return "current" if is_same and not _cannot_run(library, folder, wanted) else "stale"


class Copier:
    def __init__(self, call: Call, library: Library, force: bool = False) -> None:
        self.call, self.library, self.force = call, library, force
        self.changes: list[CopyChange] = []
        self.failures: list[Failure] = []

    def align(self, name: str) -> None:
        library, selected = self.library, set()
        for selection in library.selections(name):
            version = library.version(name, selection.pinned)
            is_reachable = selection.folder is None or Path(selection.folder).is_dir()
            if not is_reachable:
                self.call.notice("The project folder {path} is not there, and was skipped.", path=selection.folder)
            for client, path in selection.paths.items():
                if path not in selected and is_reachable:
                    try:
                        self._copy(path, version)
                    except (Conflict, BadConfig) as error:
                        tool = CLIENTS[client].name if client in CLIENTS else client
                        self.failures.append(Failure(client, tool, error.message(self.call.translate)))
                selected.add(path)
        for path in library.copies(name).keys() - selected:
            self._take_away(name, path)

    def finish(self, action: str, subject: str, dry_run: bool) -> SkillChanges:
        receipt = carry_out(self.call, self.library.plan, action, subject, dry_run=dry_run, kind="skill").receipt
        return SkillChanges(not self.failures, dry_run, self.changes, receipt, self.failures)

    def _copy(self, path: str, version: SkillVersion) -> None:
        state, folder = copy_state(self.library, path, version), Path(path)
        written = _written(self.library, version.name, path)
        if state == "theirs":
            return
        if state == "foreign":
            raise foreign_copy(path)
        old = list(written.files) if written else []
        if state == "edited" and (not self.force or _has_links(folder, [*old, *version.files])):
            raise Conflict(
                "{path} was edited by hand, and was left as it is. "
                "Install that folder to keep the edits, or force a sync to replace them.",
                path=path,
            )
        if state != "current":
            for name in version.files:
                require_writable(folder / name)  # Now, so that one tool's folder holds up no other.
            self._keep_keys_out_of_git(path, version)
            for name, file in version.read_files(self.library.home).items():
                self.library.plan.write(
                    folder / name, file.content, mode=file.mode & (0o700 if _holds_keys(name) else 0o777)
                )
            for script in _cannot_run(self.library, folder, version):  # A file that is replaced keeps its mode.
                mode = script.stat().st_mode & 0o777
                self.library.plan.set_mode(script, mode | (mode & 0o444) >> 2)
            kept = [folder / name for name in version.files if (folder / name).exists()]
            for stale in (folder / name for name in old if name not in version.files):
                if stale.exists() and not any(map(stale.samefile, kept)):  # It may differ only in its capitals.
                    self.library.plan.write(stale, None)
            self.changes.append(CopyChange(path, "copied" if state == "missing" else "updated", version.number))
        self.library.note_copy(version.name, path, version.number)

    def _keep_keys_out_of_git(self, path: str, version: SkillVersion) -> None:
        files = [Path(path, name) for name in version.files if _holds_keys(name) and not name.endswith(_SAMPLES)]
        if committed := next(filter(cannot_be_excluded, files), None):
            raise Conflict("Git commits {path}, which may hold keys. Have git ignore it first.", path=committed)
        for file, exclusion in exclusions(_owner(path), files).items():
            self.library.plan.draft(file, "text").apply(exclusion)

    def _take_away(self, name: str, path: str) -> None:
        written = _written(self.library, name, path)
        state = copy_state(self.library, path, written) if written else "missing"
        if written and state in ("current", "stale"):
            for file in written.files:
                self.library.plan.write(Path(path, file), None)
            for exclude_file, exclusion in exclusions(_owner(path), [Path(path)]).items():
                self.library.plan.draft(exclude_file, "text").revert(exclusion)
            self.changes.append(CopyChange(path, "removed", written.number))
        elif state != "missing":
            self.call.notice("{path} was edited by hand, so it stays. Delete it yourself if you wish.", path=path)
        self.library.note_copy(name, path, None)


def foreign_copy(path: str) -> Conflict:
    return Conflict("{path} was not put there by MemHub, and was left as it is. Move it away first.", path=path)


def _cannot_run(library: Library, folder: Path, version: SkillVersion) -> list[Path]:
    """The files of a copy that should be executable, and are not."""
    scripts = [folder / name for name in version.executables(library.home)] if os.name != "nt" else []
    return [script for script in scripts if script.is_file() and not script.stat().st_mode & 0o100]


def _holds_keys(name: str) -> bool:
    return Path(name).name.startswith(".env")


def _owner(path: str) -> str:
    return f"skill {digest(os.fsencode(path))[:8]}"


def _written(library: Library, name: str, path: str) -> SkillVersion | None:
    number = library.copies(name).get(path)
    return next((row for row in library.rows if (row.name, row.number) == (name, number)), None)


def _digest_at(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else "not a file" if os.path.lexists(path) else None


def _has_files(folder: Path) -> bool:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return any(not is_litter(path.relative_to(folder).as_posix()) for path in found)


def _has_links(folder: Path, names: list[str]) -> bool:
    """Writing through one would change a file somewhere else."""
    steps = {step for name in names for step in (Path(name), *Path(name).parents)}
    return any((folder / step).is_symlink() for step in steps)
