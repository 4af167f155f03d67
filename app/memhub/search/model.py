"""The model that this process holds, if any. Nothing heavy is imported until one is asked for."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memhub.core.errors import HubError, Unavailable
from memhub.core.paths import Home
from memhub.search.model_files import BUNDLED_MODEL, DEFAULT_MODEL, NO_MODEL, identity, is_complete, model_folder
from memhub.store import local

if TYPE_CHECKING:
    from memhub.search.encoder import Encoder

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"
_lock = threading.Lock()
# At most one entry, by identity: the model, or why it would not load.
_held: dict[str, "Encoder | HubError"] = {}
# The app keeps its model. With it closed, every tool's server would keep one too, so those let go when idle.
_IDLE_SECONDS = 20
_letting_go: list[threading.Timer] = []
is_kept = threading.Event()


def chosen_folder(home: Home) -> Path | None:
    model = local.setting("search.model").strip()
    if model.lower() in ("", NO_MODEL):
        return None
    folder = model_folder(home, model)
    is_bundled = model == DEFAULT_MODEL and not is_complete(folder) and is_complete(BUNDLED_MODEL)
    return BUNDLED_MODEL if is_bundled else folder


def is_missing(home: Home) -> bool:
    """A model is chosen, and is not on disk."""
    folder = chosen_folder(home)
    return folder is not None and not is_complete(folder)


def chosen_identity(home: Home) -> str | None:
    folder = chosen_folder(home)
    return identity(folder) if folder and is_complete(folder) else None


def encoder(home: Home) -> "Encoder | None":
    """The chosen model; None if there is none on disk. Raises if there is one that cannot be used."""
    folder, key = chosen_folder(home), chosen_identity(home)
    if folder is None or key is None:
        release()
        return None
    with _lock:
        if key not in _held:
            _held.clear()
            try:
                _held[key] = load(folder)
            except HubError as error:
                _held[key] = error
        found = _held[key]
        if not (is_kept.is_set() or isinstance(found, HubError)):
            _let_go_later()
    if isinstance(found, HubError):
        raise found.with_traceback(None)
    return found


def begin_if_loaded(text: str) -> None:
    """Start on a text that will soon be asked for. A process that leaves the model to the app does nothing."""
    for held in list(_held.values()):
        if not isinstance(held, HubError):
            held.begin(text)


def _let_go_later() -> None:
    while _letting_go:
        _letting_go.pop().cancel()
    _letting_go.append(timer := threading.Timer(_IDLE_SECONDS, release))
    timer.daemon = True
    timer.start()


def problem(home: Home) -> HubError | None:
    """Why the chosen model would not load, if this process has tried."""
    found = _held.get(chosen_identity(home) or "")
    return found if isinstance(found, HubError) else None


def load(folder: Path) -> "Encoder":
    # Read once, as numpy loads. Its threads would only spin on matrices this small, and stall on a busy machine.
    is_ours = _BLAS_THREADS not in os.environ
    os.environ.setdefault(_BLAS_THREADS, "1")
    try:
        from memhub.search.encoder import Encoder
    except ImportError as error:
        raise Unavailable(
            "ONNX Runtime cannot run on this computer ({cause}). Keyword recall still works.", cause=error
        ) from None
    finally:
        if is_ours:
            os.environ.pop(_BLAS_THREADS, None)
    return Encoder(folder)


def release() -> None:
    """Give the model's memory back, as when the app has started and holds its own."""
    with _lock:
        if not _held:
            return
        _held.clear()
    with suppress(ImportError):
        from memhub.search.matrix import forget_matrices

        forget_matrices()
    from memhub.system.processes import give_back_memory

    give_back_memory()
