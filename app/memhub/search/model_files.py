"""Where the search model's files are."""

import re
import zlib
from functools import lru_cache
from pathlib import Path

from memhub.core.paths import Home, typed_path
from memhub.core.settings import SETTINGS

MODEL_FILE, TOKENIZER_FILE = "model.onnx", "tokenizer.json"
# The default model has these in place of a tokenizer.json, and is published with its weights in the last.
VOCABULARY_FILE, WEIGHTS_FILE, PUBLISHED_WEIGHTS = "vocabulary.bin", "weights.bin", "model.safetensors"
# How much of a text a model reads.
MAX_TOKENS = 256
DEFAULT_MODEL: str = SETTINGS["search.model"].default
NO_MODEL = "none"
# Where an installer's build keeps the default model.
BUNDLED_MODEL = Path(__file__).parent.parent / "_model"
GRAPH = Path(__file__).with_name("granite.onnx")


def is_hub_name(model: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model, re.ASCII) is not None


def model_folder(home: Home, model: str) -> Path:
    """The folder that a model's name or path stands for, whether or not it exists yet."""
    return home.root / "models" / (model.replace("/", "--") if is_hub_name(model) else typed_path(model))


def is_default_in(folder: Path) -> bool:
    """As this version makes it ready. The graph differs with each adapter, so one from another version is not."""
    graph = folder / MODEL_FILE
    return (
        (folder / VOCABULARY_FILE).exists() and graph.is_file() and _current_checksum(graph) == _current_checksum(GRAPH)
    )


def files_of(folder: Path) -> tuple[str, ...]:
    """The files of the model in a folder. The first two tell it from any other."""
    return (MODEL_FILE, VOCABULARY_FILE, WEIGHTS_FILE) if is_default_in(folder) else (MODEL_FILE, TOKENIZER_FILE)


def is_complete(folder: Path | None) -> bool:
    return folder is not None and all((folder / name).is_file() for name in files_of(folder))


def identity(folder: Path) -> str:
    """Names all that decides a text's vectors. Those of two identities cannot be compared, so an index notes whose."""
    return "-".join(_current_checksum(folder / name) for name in files_of(folder)[:2])


def _current_checksum(path: Path) -> str:
    status = path.stat()
    return _checksum(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _checksum(path: Path, modified: int, size: int) -> str:
    value = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            value = zlib.crc32(block, value)
    return f"{value:08x}"
