"""The search model: installing it, and encoding the memories with it."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.ids import new_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.memory.models import VECTORS
from memhub.search import model as loaded
from memhub.search.model_files import (
    BUNDLED_MODEL,
    DEFAULT_MODEL,
    files_of,
    is_complete,
    is_hub_name,
    model_folder,
)
from memhub.search.vectors import pack
from memhub.store import local

_BATCH = 128


class ModelStatus(Struct):
    model: str
    state: Literal["ready", "not_installed", "off", "broken"]
    # What that means for recall, and what to do about it.
    detail: str
    folder: str | None
    encoded: int
    waiting: int


@operation("model.status", Effect.READ)
def status(call: Call) -> ModelStatus:
    """Show the search model, and how many memories it has encoded."""
    model, folder = local.setting("search.model"), loaded.chosen_folder(call.home)
    waiting = VECTORS.count("unencoded")
    found = ModelStatus(model, "ready", "", str(folder) if folder else None, VECTORS.count("vector"), waiting)
    if folder is None:
        found.state, found.detail = "off", call.translate("The search model is off: recall uses keywords only.")
    elif not is_complete(folder):
        found.state = "not_installed"
        found.detail = call.translate("The search model is not installed: recall uses keywords only.")
    elif problem := loaded.problem(call.home):
        found.state, found.detail = "broken", problem.message(call.translate)
    else:
        found.detail = call.translate("Recall uses meaning and keywords.")
    return found


@operation("model.install", Effect.WRITE, person_only=True, lock="manual")
def install(
    call: Call,
    source: Annotated[
        str | None,
        Verbatim,
        "A folder with model.onnx and tokenizer.json, or a Hugging Face name. Default: the chosen model.",
    ] = None,
    *,
    if_missing: Annotated[bool, "Do nothing if a model is installed, or is switched off."] = False,
) -> ModelStatus:
    """Fetch the search model, or take one from a folder, and use it from now on.

    The default is a download of 220 MB from Hugging Face, which is checked against its checksum and goes on where it
    was cut short. It runs on this computer. One that was switched off is switched on again, with no download.
    """
    chosen, chosen_folder = local.setting("search.model"), loaded.chosen_folder(call.home)
    if if_missing and (chosen_folder is None or is_complete(chosen_folder)):
        return status(call)
    at_hand = _last_installed(call) if chosen_folder is None and not source else None
    model = at_hand or _install(call, source or (chosen if is_hub_name(chosen) else DEFAULT_MODEL))
    with call.transaction():
        if model == DEFAULT_MODEL and not if_missing:
            local.remove("setting:search.model")  # So that a later default takes its place.
        elif model != chosen:
            local.put("setting:search.model", model)
        call.touch(N_("switched on") if at_hand else N_("installed"), "model", None)
    return status(call)


@operation("model.index", Effect.WRITE, lock="manual")
def index(call: Call) -> ModelStatus:
    """Encode every memory that waits for the search model, and return when none does.

    The app does this by itself, and so does each recall for the newest few.
    """
    chosen = local.setting("search.model")
    if chosen != DEFAULT_MODEL and is_hub_name(chosen) and not is_complete(loaded.chosen_folder(call.home)):
        _install(call, chosen)  # Naming it in the settings was asking for it.
    done = 0
    with ThreadPoolExecutor(1 if call.caller.via == "background" else min(os.cpu_count() or 1, 4)) as workers:
        # The model is looked up for each batch, since the setting may change meanwhile.
        while _has_work(call) and (encoder := loaded.encoder(call.home)):
            texts = VECTORS.read_texts(VECTORS.waiting(encoder.identity, _BATCH))
            if not texts:
                break
            packed = map(pack, workers.map(encoder.encode, texts.values()))
            encoded = dict(zip(texts, zip(texts.values(), packed, strict=True), strict=True))
            with call.transaction():
                VECTORS.save(encoder.identity, encoded)
            done += len(texts)
            call.progress(done, done + VECTORS.count("unencoded"))
    return status(call)


def _has_work(call: Call) -> bool:
    """Known without loading the model, so that an idle app need not hold it."""
    model = loaded.chosen_identity(call.home)
    return bool(model and VECTORS.waiting(model, 1))


def _last_installed(call: Call) -> str | None:
    """The model that was in use before search by meaning was switched off, if it is still here."""
    installed = (each for each in (call.home.root / "models").glob("[!.]*") if is_complete(each))
    if newest := max(installed, key=lambda folder: folder.lstat().st_mtime, default=None):
        return newest.name.replace("--", "/")
    return DEFAULT_MODEL if is_complete(BUNDLED_MODEL) else None


def _install(call: Call, source: str) -> str:
    """Stage the files, prove that they work, and only then put them in place. Returns the setting's value."""
    from filelock import FileLock

    from memhub.search.download import download

    given = call.path(source)
    if not given.is_dir() and not is_hub_name(source):
        raise InvalidInput(
            "There is no folder {path}. Give a folder, or a name such as {name}.", path=source, name=DEFAULT_MODEL
        )
    models = call.home.folder("models")
    # The app and a command may both be asked to, and would write the same files.
    with FileLock(models / ".installing"), tempfile.TemporaryDirectory(dir=models, prefix=".staging-") as scratch:
        staged, fetched = Path(scratch) / "model", models / f".download-{source.replace('/', '--')}"
        staged.mkdir()
        if not given.is_dir():
            fetched.mkdir(exist_ok=True)
            download(source, fetched, call.progress)
        is_default = _stage(given if given.is_dir() else fetched, staged)
        if not given.is_dir():
            shutil.rmtree(fetched)
        try:
            identity = loaded.load(staged).identity
        except InvalidInput as error:
            raise InvalidInput(error.template, **error.details | {"path": source}) from None
        model = f"{given.resolve().name}-{identity[:8]}" if given.is_dir() else source
        model = DEFAULT_MODEL if is_default else model
        target = model_folder(call.home, model)
        if target.exists() or target.is_symlink():
            target.rename(Path(scratch) / new_id())
        staged.rename(target)
    return model


def _stage(source: Path, staged: Path) -> bool:
    """Says whether it was the default model, as published."""
    from memhub.search.download import holds_default

    if holds_default(source):
        from memhub.search.granite import prepare

        prepare(source, staged)
        return True
    for name in files_of(source):
        if not (source / name).is_file():
            raise InvalidInput(
                "{path} has no {file}. A model's folder holds model.onnx and tokenizer.json.", path=source, file=name
            )
        shutil.copyfile(source / name, staged / name)
    return False
