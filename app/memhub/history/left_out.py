"""The tools, projects and conversations that are kept out. The list is in the store, so it outlasts the index."""

from pathlib import Path

from msgspec import Struct, convert, to_builtins

from memhub.history.places import Place
from memhub.projects.place import holds
from memhub.store import local

_NAME = "history:left_out"


class LeftOut(Struct):
    tools: list[str] = []
    # Projects, by their top folders and by their remotes, so that another checkout stays out too.
    folders: list[str] = []
    remotes: dict[str, str] = {}
    conversations: list[str] = []

    def covers(self, place: Place) -> bool:
        inside = (holds(Path(top), Path(each)) for top in self.folders for each in (place.folder, place.root) if each)
        return any(inside) or place.remote in self.remotes.values()


def load() -> LeftOut:
    return convert(local.get(_NAME, {}), LeftOut)


def save(left_out: LeftOut) -> None:
    local.put(_NAME, to_builtins(left_out))
