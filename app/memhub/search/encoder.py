"""Text to vectors, with ONNX Runtime."""

import os
import unicodedata
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Again, since the environment may have been replaced since MemHub started, as it is in the tests.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from memhub.core.errors import InvalidInput
from memhub.core.terms import STOP_WORDS
from memhub.search.model_files import MAX_TOKENS, MODEL_FILE, identity
from memhub.search.tokenizer import DefaultTokenizer, tokenizer_in

_UNRELATED_SAMPLES = ("The oven is hot.", "Which train goes north?", "Compile the parser.", "She plays the cello.")
_CHINESE_SAMPLE = "缓存过期之后需要重新部署数据库"

_MEANWHILE = ThreadPoolExecutor(2, "memhub-encode")

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Encoded:
    # The unit vector of the whole text.
    mean: Floats
    # Its tokens, without the model's special ones, and the unit vector of each.
    tokens: NDArray[np.uint32]
    vectors: Floats


class Encoder:
    """A sentence model that gives a vector for each token. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._last: tuple[str, Future[Encoded]] | None = None
        try:
            self._load(folder)
            unrelated = np.array([self.encode(text).mean for text in _UNRELATED_SAMPLES])
            self.dimensions: int = unrelated.shape[1]
        except Exception as error:  # noqa: BLE001 - both libraries raise plain Exception for a bad file
            raise InvalidInput(
                "The model in {path} cannot be used ({cause}). It must be a sentence model with token vectors as "
                "its first output. Install it again, or choose another.",
                path=folder,
                cause=" ".join(str(error).split())[:160],
            ) from None
        self._floor = float(np.clip((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean(), 0, 0.95))
        spelt = self._tokenizer.decode(self._tokenizer.encode(_CHINESE_SAMPLE))
        self._is_multilingual = "".join(spelt.split()) == _CHINESE_SAMPLE

    def _load(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()  # Those that it gives to Windows' event tracing.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # More would only spin on short texts.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(folder / MODEL_FILE), options, ["CPUExecutionProvider"])
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._tokenizer = tokenizer_in(folder)
        self.identity = identity(folder)

    def begin(self, text: str) -> Future[Encoded]:
        """Start on a text while the caller does other work, since the model needs no GIL. The last is remembered."""
        last = self._last
        if last is None or last[0] != text:
            last = self._last = (text, _MEANWHILE.submit(self._run, text))
        return last[1]

    def encode(self, text: str) -> Encoded:
        last = self._last
        return last[1].result() if last and last[0] == text else self._run(text)

    def _run(self, text: str) -> Encoded:
        # One text at a time: a quantised model's output depends on what else is in its batch.
        ids = np.array([self._tokenizer.encode(text[: MAX_TOKENS * 16])], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        is_word = (ids[0][:, None] != self._tokenizer.special).all(axis=1)
        # The default model was trained to sum a text up in its first token.
        whole = vectors[0] if isinstance(self._tokenizer, DefaultTokenizer) else vectors.mean(axis=0)
        return Encoded(unit(whole), ids[0][is_word].astype(np.uint32), unit(vectors[is_word, :]))

    def calibrated(self, cosine: float) -> float:
        """Rescaled so that unrelated texts score about 0, whichever the model: some score everything above 0.7."""
        return (cosine - self._floor) / (1 - self._floor)

    def is_filler(self, tokens: NDArray[np.uint32]) -> list[bool]:
        """For each token, whether it is a stop word or punctuation."""
        words = (self._tokenizer.decode([token]).strip().lower() for token in tokens.tolist())
        return [word in STOP_WORDS or word in ("", "?", ".", ",", "!", "'", '"') for word in words]

    def understands(self, text: str) -> bool:
        """An English model's scores mean nothing for other scripts."""
        if self._is_multilingual or text.isascii():
            return True
        letters = [character for character in text if character.isalpha()]
        foreign = [letter for letter in letters if letter > "\u024f" and "LATIN" not in unicodedata.name(letter, "")]
        # One wide character says about as much as three letters.
        weight = sum(3 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in foreign)
        return weight < (len(letters) - len(foreign)) / 2


def unit(vectors: Floats) -> Floats:
    units: Floats = (vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)).astype(np.float32)
    return units
