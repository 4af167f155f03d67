"""What changes in a record on its way to a team and back: names say whose they are, and one's own disk stays out."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from memhub.core.call import Scope
from memhub.projects.models import project_root
from memhub.store import people
from memhub.system.git import git_output
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records import names, wire
from memhub.transfer.records.forks import MERGER

# Whom a person pins for is their own affair.
_PLAIN_ACTIONS = dict.fromkeys(("pinned", "unpinned", "promoted", "demoted"), "changed")


class Border:
    def __init__(self) -> None:
        self._my_ids, self._homes = people.my_ids(), names.my_homes()
        self._as_theirs, self._as_mine = names.as_theirs(people.my_id() or ""), names.as_mine(self._my_ids)
        self._tracked: dict[str | None, set[str]] = {}

    def send(self, record_type: str, step: wire.Step, history: Collection[wire.Step] = ()) -> None:
        step.author, step.action = self._as_theirs(step.author), _PLAIN_ACTIONS.get(step.action, step.action)
        if step.content:
            step.content = names.renamed(self._fit_to_leave(record_type, step.content, history), self._as_theirs)

    def receive(self, entry: wire.Entry) -> None:
        """What was taken out on the way there is put back, unless a teammate has changed that part."""
        known = {step.id: step for step in wire.steps_of(entry.id).values()}
        unnamed = [step for step in entry.revisions if not people.is_teammates(step.author)]
        for step in entry.revisions:
            if step in unnamed:
                names.attribute([step], known, self.is_teammates)
            step.author = self._as_mine(step.author)
            if step.content:
                step.content = names.renamed(step.content, self._as_mine)
                for parent in (known[id].content for id in step.parents if id in known):
                    step.content |= self._put_back(step.content, parent or {}, known.values())
            known.setdefault(step.id, step)

    def is_teammates(self, device: str) -> bool:
        return device not in self._my_ids and device != MERGER

    def _fit_to_leave(
        self, record_type: str, content: dict[str, Any], history: Collection[wire.Step]
    ) -> dict[str, Any]:
        keys = RECORD_TYPES[record_type].never_masked({})
        fit = {k: v if k in keys else names.without_homes(v, self._homes) for k, v in content.items()}
        if fit.get("kind") != "preference":  # Nothing else that leaves could be taken for private.
            fit.pop("private", None)
        for name, kept in self._files_kept_here(content, history).items():
            fit[name] = [each for each in content[name] if each not in kept]
        return fit

    def _put_back(
        self, content: dict[str, Any], parent: dict[str, Any], history: Collection[wire.Step]
    ) -> dict[str, Any]:
        same = {
            name: value
            for name, value in parent.items()
            if name in content and value != content[name] == names.without_homes(value, self._homes)
        }
        for name, kept in self._files_kept_here(parent, history).items():
            same[name] = content[name] + [each for each in kept if each not in content[name]]
        return same

    def _files_kept_here(self, content: dict[str, Any], history: Collection[wire.Step]) -> dict[str, list[Any]]:
        """Of each list of files, those that git does not track and that did not come from a teammate."""
        found = {}
        for name in filter(content.get, ("anchors", "files")):
            first_named = {
                _path(each): step.author
                for step in reversed(list(history))
                for each in (step.content or {}).get(name, ())
            }
            named = {path for path, author in first_named.items() if people.is_teammates(author)}
            unnamed = (each for each in content[name] if _path(each) not in named)
            found[name] = [each for each in unnamed if not self._is_tracked(content["project_id"], _path(each))]
        return found

    def _is_tracked(self, project_id: str | None, path: str) -> bool:
        """With no checkout to ask, no file counts as tracked."""
        if project_id not in self._tracked:
            self._tracked[project_id] = _tracked_in(project_root(project_id, Scope()))
        return path.rstrip("/") in self._tracked[project_id]


def _tracked_in(root: Path | None) -> set[str]:
    """The files that git knows of, and their folders."""
    listed = git_output(root, "ls-files", "-z") if root else None
    files = listed.split("\0") if listed else []
    return {*files, *(folder.as_posix() for file in files for folder in Path(file).parents)}


def _path(file: str | dict[str, Any]) -> str:
    return file if isinstance(file, str) else str(file["path"])
