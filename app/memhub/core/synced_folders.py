"""Telling whether a service such as Dropbox syncs a path. It copies the store's files one by one, which corrupts it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# What each service calls the folder that it makes, in the user's home or on another disk.
_NAMES = {
    "Dropbox": r"Dropbox( \(.+\))?|.+ Dropbox",
    "OneDrive": r"OneDrive( - .+)?",
    "iCloud": r"iCloud ?Drive",
    "Google Drive": r"Google ?Drive|My Drive( \(.+\))?|Shared drives|我的云端硬盘|Insync",
    "Nextcloud": r"Nextcloud\d?",
    "ownCloud": r"ownCloud\d?",
    "Nutstore": r"Nutstore( Files)?|(我的)?坚果云",
    "Baidu Netdisk": r"BaiduSyncdisk|百度网盘同步空间",
    "Box": r"Box Sync",
    "MEGA": r"MEGAsync",
    "pCloud": r"pCloud ?Drive",
    "Proton Drive": r"Proton Drive",
    "Seafile": r"Seafile",
    "Synology Drive": r"SynologyDrive",
    "Yandex Disk": r"Yandex\.?Disk",
}
# Words that name a service only in the home itself.
_NAMES_IN_HOME = _NAMES | {"Box": r"Box( Sync)?", "MEGA": r"MEGA(sync)?"}
# What a service keeps at the top of a folder that it syncs, wherever that is and whatever it is called.
_MARKS = {
    "Dropbox": (".dropbox.cache", ".dropbox"),
    "OneDrive": (".849C9593-D756-4E56-8D6E-42412F2A707B",),
    "Google Drive": (".tmp.drivedownload", ".tmp.driveupload", ".shortcut-targets-by-id"),
    "Nextcloud": (".nextcloudsync.log", ".sync_*.db", "._sync_*.db"),
    "ownCloud": (".owncloudsync.log", ".csync_journal.db"),
    "Syncthing": (".stfolder",),
    "Resilio Sync": (".sync/ID",),
    "MEGA": (".megaignore",),
    "Synology Drive": (".SynologyWorkingDirectory",),
}
# Places that the system gives to such services.
_PLACES = (
    ("iCloud", r"/Library/Mobile Documents/"),
    ("Google Drive", r"/Library/CloudStorage/GoogleDrive|/gvfs/google-drive:"),
    ("Nutstore", r"/我的坚果云/"),
)
_CLOUD_STORAGE = re.compile(r"/Library/CloudStorage/([^/-]+)")


def synced_by(path: Path) -> str | None:
    """The service that syncs where `path` really is, or would be."""
    real, home = Path(os.path.realpath(path)), Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
    for service, place in _PLACES:
        if re.search(place, real.as_posix()):
            return service
    if provider := _CLOUD_STORAGE.search(real.as_posix()):
        return provider[1]
    roots = list(_roots(home))
    for folder in real.parents:
        if found := _marked(folder) or _named(folder, home) or next((s for s, r in roots if _same(folder, r)), None):
            return found
    return None


def _marked(folder: Path) -> str | None:
    for service, marks in _MARKS.items():
        with suppress(OSError):
            # As a folder, `.dropbox` holds the program's settings, and is in the home.
            if any(found.name != ".dropbox" or found.is_file() for mark in marks for found in folder.glob(mark)):
                return service
    return None


def _named(folder: Path, home: Path) -> str | None:
    """Further down in the home, or in a checkout, a name is only a name."""
    if folder == home or home in folder.parent.parents or os.path.lexists(folder / ".git"):
        return None
    return _service_called(folder.name, _NAMES_IN_HOME if folder.parent == home else _NAMES)


def _service_called(name: str, names: dict[str, str]) -> str | None:
    return next((service for service, pattern in names.items() if re.fullmatch(pattern, name)), None)


def _roots(home: Path) -> Iterator[tuple[str, Path]]:
    """The folders that services say they sync, and those that a link with a service's name leads to."""
    for variable in ("OneDrive", "OneDriveConsumer", "OneDriveCommercial"):
        if folder := os.environ.get(variable):
            yield "OneDrive", Path(folder)
    for settings in (home / ".dropbox", home / "AppData/Local/Dropbox", home / "AppData/Roaming/Dropbox"):
        with suppress(OSError, ValueError, AttributeError, KeyError, TypeError):
            for account in json.loads((settings / "info.json").read_bytes()).values():
                yield "Dropbox", Path(account["path"])
    for name in ("Desktop", "Documents"):  # iCloud Drive has these while it syncs the home's own.
        if os.path.islink(home / "Library/Mobile Documents/com~apple~CloudDocs" / name):  # noqa: PTH114
            yield "iCloud", home / name
    with suppress(OSError):
        for child in home.iterdir():
            if (service := _service_called(child.name, _NAMES_IN_HOME)) and not os.path.lexists(child / ".git"):
                yield service, child


def _same(folder: Path, other: Path) -> bool:
    """As files, which copes with links and with names in another case."""
    try:
        return folder.samefile(other)
    except (OSError, ValueError):
        return folder == other
