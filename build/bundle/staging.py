"""A copy of the package with all that it needs offline, and the icons, ready to be frozen."""

import json
import platform
import secrets
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bundle import ROOT, WORK, BuildError, empty_folder, run, say
from memhub import __version__
from memhub.core.errors import HubError
from memhub.desktop.icon import render
from memhub.search import granite
from memhub.search.download import download
from memhub.search.model_files import BUNDLED_MODEL, DEFAULT_MODEL
from memhub.system.installation import BUILD_FILE

ICON_SIZES = (16, 24, 32, 48, 64, 128, 256)
_LEFT_OUT = shutil.ignore_patterns("__pycache__", "node_modules", ".*")


@dataclass(frozen=True)
class Build:
    kind: str
    work: Path
    # The folder of libraries beside the programs. No two builds share a name, so an upgrade overwrites nothing
    # that a running server may yet load.
    runtime: str

    @property
    def stage(self) -> Path:
        return self.work / "stage"

    def freeze(self, python: Callable[..., str] = lambda *words: run(sys.executable, *words)) -> Path:
        """Returns the folder that PyInstaller wrote to."""
        say("Freezing the programs")
        frozen = empty_folder(self.work / "frozen")
        folders = ("--workpath", empty_folder(self.work / "pyinstaller"), "--distpath", frozen)
        python("-E", "-m", "PyInstaller", "-y", *folders, ROOT / "build" / "memhub.spec", "--", self.stage)
        return frozen


def processor() -> str:
    """As the release feed names it."""
    return "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"


def stage(kind: str, feed: str | None) -> Build:
    build = Build(kind, WORK / kind, f"runtime-{__version__}-{secrets.token_hex(4)}")
    copy_package(empty_folder(build.stage) / "memhub", kind, feed)
    _prepare_model(build.stage / "memhub" / BUNDLED_MODEL.name)
    facts = {"version": __version__, "runtime": build.runtime, "model": DEFAULT_MODEL}
    (build.stage / "facts.json").write_text(json.dumps(facts), "utf-8")
    render(256).save(build.stage / "memhub.ico", sizes=[(size, size) for size in ICON_SIZES])
    render(1024).save(build.stage / "memhub.icns")
    return build


def copy_package(target: Path, kind: str, feed: str | None) -> None:
    shutil.copytree(ROOT / "app" / "memhub", target, ignore=_LEFT_OUT)
    for name in ("webui", "icons"):
        shutil.copytree(ROOT / name, target / f"_{name}", ignore=_LEFT_OUT)
    (target / BUILD_FILE).write_text(json.dumps({"kind": kind, "feed": feed}), "utf-8")


def _prepare_model(target: Path) -> None:
    published = WORK / "model"
    published.mkdir(exist_ok=True)
    say(f"Fetching {DEFAULT_MODEL}")
    try:
        download(DEFAULT_MODEL, published, lambda *_: None)
    except HubError as error:
        raise BuildError(str(error)) from None
    granite.prepare(published, empty_folder(target))
