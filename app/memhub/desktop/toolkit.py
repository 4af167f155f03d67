"""Keeping what GTK and WebKitGTK write inside our own folder."""

import os
import sys
from pathlib import Path

from platformdirs import user_config_path

_replaced: dict[str, str | None] = {}


def confine(folder: Path, **more: str) -> None:
    """Call it before the toolkit loads. The graphics driver and fontconfig keep caches too."""
    if sys.platform != "linux":
        return
    variables = {"XDG_CACHE_HOME": str(folder / "cache"), **more}
    # Reading the desktop's settings makes dconf create a file, even for a user who has none to read.
    if not (user_config_path("dconf") / "user").exists():
        variables["GSETTINGS_BACKEND"] = os.environ.get("GSETTINGS_BACKEND", "memory")
    _replaced.update({name: os.environ.get(name) for name in variables})
    os.environ.update(variables)


def release() -> None:
    """Call it once the toolkit has loaded, so that a browser that a link opens keeps its own cache and settings."""
    while _replaced:
        name, value = _replaced.popitem()
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value
