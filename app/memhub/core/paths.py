"""Where MemHub keeps its data, and where its own files are."""

import os
import sys
from pathlib import Path

from memhub.core.errors import InvalidInput


class Home:
    """The data folder of one install."""

    def __init__(self, root: str | Path | None = None) -> None:
        chosen = root or os.environ.get("MEMHUB_HOME") or default_home()
        self.root = typed_path(chosen).absolute()
        self.database = self.root / "memhub.db"
        self.backups = self.root / "backups"
        self.logs = self.root / "logs"

    def create(self) -> None:
        if self.root.exists() and not self.root.is_dir():
            raise InvalidInput(
                "{path} is a file, not a folder. Point --home or MEMHUB_HOME at a folder.", path=self.root
            )
        if not self.database.exists() and not any(self.backups.glob("*Z-*.db")):
            self._refuse_synced()
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _refuse_synced(self) -> None:
        from memhub.core.synced_folders import synced_by

        if service := synced_by(self.database):
            raise InvalidInput(
                "{path} is in a folder that {service} syncs, which would corrupt the store. Choose a data folder "
                "outside it with MEMHUB_HOME. To share memories between computers, use 'memhub sync add'.",
                path=self.root,
                service=service,
            )

    def folder(self, *names: str) -> Path:
        """An owner-only folder inside the home, created if need be."""
        self.create()
        path = self.root
        for name in names:
            path /= name
            path.mkdir(mode=0o700, exist_ok=True)
        return path


def typed_path(given: str | Path, folder: str | None = None) -> Path:
    """A path as someone typed it in `folder`. Unlike `Path.expanduser`, this takes `~nobody` for a name."""
    return Path(folder or ".", os.path.expanduser(given))  # noqa: PTH111


def default_home() -> Path:
    if sys.platform == "win32":
        # Packaged clients redirect their children's AppData writes, which would split the store in two.
        return Path.home() / ".memhub"
    from platformdirs import user_data_path

    return user_data_path("memhub", appauthor=False)


def resource_folder(name: str) -> Path:
    """`webui` or `icons`: inside the package when installed, at the top of the checkout otherwise."""
    package = Path(__file__).parent.parent
    bundled = package / f"_{name}"
    return bundled if bundled.is_dir() else package.parent.parent / name
