"""Search models, fetched once into `.cache/` by MemHub's own code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from memhub.search import granite
from memhub.search.model_files import DEFAULT_MODEL, is_complete
from tests.support.machine import CACHE, ORIGINAL_ENVIRONMENT

OTHER_MODEL = "Xenova/all-MiniLM-L6-v2"
_FETCH = (
    "import pathlib, sys; from memhub.search.download import download; "
    "download(sys.argv[1], pathlib.Path(sys.argv[2]), lambda *_: None)"
)


def published(model=DEFAULT_MODEL):
    """The folder of a model's files as Hugging Face has them."""
    folder = CACHE / "published" / model.replace("/", "--")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if len([path for path in folder.iterdir() if path.suffix != ".partial"]) < 2:
            subprocess.run([sys.executable, "-c", _FETCH, model, folder], env=ORIGINAL_ENVIRONMENT, check=True)
    return folder


def add_model(home):
    """Give a data folder the default model, as if it had been installed there."""
    source, ready = published(), CACHE / "model-ready"
    with FileLock(f"{ready}.lock"):
        if not is_complete(ready):
            shutil.rmtree(ready, ignore_errors=True)  # Earlier copies are links to the same weights.
            ready.mkdir()
            granite.prepare(source, ready)
    target = home / "models" / DEFAULT_MODEL.replace("/", "--")
    shutil.copytree(ready, target, dirs_exist_ok=True, copy_function=_share_if_large)
    return target


def _share_if_large(source, target):
    """A hundred megabytes for each test would fill the disk. No test writes to the weights."""
    if Path(source).stat().st_size < 10_000_000:
        shutil.copyfile(source, target)
    elif not Path(target).exists():
        try:
            os.link(source, target)
        except OSError:  # They are on different disks.
            shutil.copyfile(source, target)
