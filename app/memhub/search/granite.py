"""The default model, made ready to run from the files that its publisher gives.

Its graph, which has no weights in it, is `granite.onnx` here; `build/granite_graph.py` writes that. This module
writes the weights that the graph points at, with the adapter added and in 8 bits, and the vocabulary in a form that
loads quickly.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from memhub.search.model_files import (
    GRAPH,
    MODEL_FILE,
    PUBLISHED_WEIGHTS,
    TOKENIZER_FILE,
    VOCABULARY_FILE,
    WEIGHTS_FILE,
)

# What `build/adapter/train.py` adds to each matrix, so that a developer's question lands near its answer.
ADAPTER_FILE = Path(__file__).with_name("adapter.npz")
NO_TOKEN = 1_000_000
TABLE = "embeddings.tok_embeddings"
_ALIGNMENT = 4096
_ROWS_AT_ONCE = 8192

Tensor = NDArray[Any]


class Vocabulary(msgspec.Struct):
    pattern: str
    ranks: dict[bytes, int]
    # The special tokens before and after a text.
    first: int
    last: int


def prepare(published: Path, target: Path) -> None:
    with (target / WEIGHTS_FILE).open("wb") as file:
        for _, offset, tensor in laid_out(published):
            file.seek(offset)
            tensor.tofile(file)
    write_vocabulary(published, target)
    shutil.copyfile(GRAPH, target / MODEL_FILE)


def write_vocabulary(published: Path, target: Path) -> None:
    (target / VOCABULARY_FILE).write_bytes(msgspec.msgpack.encode(_vocabulary(published / TOKENIZER_FILE)))


def laid_out(published: Path) -> Iterator[tuple[str, int, Tensor]]:
    """Each tensor, with its name and its place in the weights' file."""
    offset = 0
    with np.load(ADAPTER_FILE) as stored:
        adapter = dict(stored)
    for name, halves in read(published):
        for part, tensor in _quantised(name, halves, adapter).items():
            yield f"{name}{part}", offset, tensor
            offset += -(-tensor.nbytes // _ALIGNMENT) * _ALIGNMENT


def read(published: Path) -> Iterator[tuple[str, Tensor]]:
    """A safetensors file of bfloat16, which NumPy lacks."""
    with (published / PUBLISHED_WEIGHTS).open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))
        header.pop("__metadata__", None)
        for name, entry in sorted(header.items()):
            start, end = entry["data_offsets"]
            file.seek(8 + length + start)
            yield name.removesuffix(".weight"), np.fromfile(file, "<u2", (end - start) // 2).reshape(entry["shape"])


def _quantised(name: str, halves: Tensor, adapter: dict[str, Tensor]) -> dict[str, Tensor]:
    if halves.ndim == 1:
        return {"": widened(halves)}
    if name == TABLE:
        # A norm follows the table, so a row's own mean does not matter. ONNX Runtime maps it, and reads few rows.
        parts = (widened(halves[start : start + _ROWS_AT_ONCE]) for start in range(0, len(halves), _ROWS_AT_ONCE))
        rows = [in_8_bits(part - part.mean(axis=1, keepdims=True), 127) for part in parts]
        return {"": np.concatenate([row for row, _ in rows]), ".scale": np.concatenate([scale for _, scale in rows])}
    change = adapter[f"{name}.up"] @ (adapter[f"{name}.scale"] * adapter[f"{name}.down"])
    values, scales = in_8_bits(widened(halves) + change, 63)  # With more, processors without VNNI overflow.
    return {"": np.ascontiguousarray(values.T), ".scale": scales[:, 0]}


def widened(halves: Tensor) -> Tensor:
    """A bfloat16 is the upper half of a float32."""
    floats: Tensor = (halves.astype("<u4") << 16).view("<f4")
    return floats


def in_8_bits(values: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scales = np.maximum(np.abs(values).max(axis=-1, keepdims=True), 1e-9) / largest
    return np.round(values / scales).astype(np.int8), scales


def _vocabulary(path: Path) -> Vocabulary:
    """The `tokenizers` library takes over a second and 280 MB to load this one, so tiktoken is given its ranks."""
    published = json.loads(path.read_bytes())
    # Byte-level BPE spells each byte as a printable character: itself if it is one, else one from U+0100 on.
    printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
    to_byte = {256 + number: byte for number, byte in enumerate(sorted(set(range(256)) - set(printable)))}
    special = {token["content"] for token in published["added_tokens"]}
    ranks = {
        token.translate(to_byte).encode("latin-1"): rank
        for token, rank in published["model"]["vocab"].items()
        if token not in special
    }
    # The vocabulary lacks a few bytes. Its own tokenizer drops them, while tiktoken must have a rank for each.
    ranks = {bytes([byte]): NO_TOKEN + byte for byte in range(256)} | ranks
    first, last = sorted(token["ids"][0] for token in published["post_processor"]["special_tokens"].values())
    return Vocabulary(published["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"], ranks, first, last)
