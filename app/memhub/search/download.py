"""Fetching a model from Hugging Face, checked against its checksum."""

import os
import urllib.request
from email.message import Message
from functools import partial
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin

from memhub.core.call import Progress
from memhub.core.errors import NotFound, Unavailable
from memhub.search.model_files import DEFAULT_MODEL, MODEL_FILE, PUBLISHED_WEIGHTS, TOKENIZER_FILE
from memhub.system.download import NETWORK_ERRORS, TIMEOUT_SECONDS, RemoteFile, fetch, is_whole
from memhub.system.rate_limits import patiently

# Where repositories keep each file; the smallest form first.
_CANDIDATES = {
    TOKENIZER_FILE: ("tokenizer.json",),
    MODEL_FILE: ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
}
_DEFAULT_REVISION = "d0638e6c9b1f30388df3fd3187951b547c422883"
_DEFAULT_FILES = {
    TOKENIZER_FILE: ("4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f", 25_301_672),
    PUBLISHED_WEIGHTS: ("f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be", 194_889_568),
}


def download(model: str, folder: Path, progress: Progress) -> None:
    """Put the model's two files in `folder`, going on from what is there. `HF_ENDPOINT` names a mirror."""
    try:
        files = _default_files() if model == DEFAULT_MODEL else {name: _locate(model, name) for name in _CANDIDATES}
        done, total = 0, sum(file.size for file in files.values())
        for name, file in files.items():
            if not is_whole(file, folder / name):
                fetch(file, folder / name, lambda received: progress(done + received, total))  # noqa: B023 - used at once
            done += file.size
    except NETWORK_ERRORS as error:
        raise Unavailable(
            "Could not download {model} ({cause}). Check the connection and try again; keyword recall works meanwhile.",
            model=model,
            cause=getattr(error, "reason", error),
        ) from None


def holds_default(folder: Path) -> bool:
    """Whether the folder has the default model's files, exactly as they were published."""
    return all(is_whole(file, folder / name) for name, file in _default_files().items())


def _default_files() -> dict[str, RemoteFile]:
    base = f"{_base(DEFAULT_MODEL)}/{_DEFAULT_REVISION}"
    return {name: RemoteFile(f"{base}/{name}", *known) for name, known in _DEFAULT_FILES.items()}


def _base(model: str) -> str:
    return f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{model}/resolve"


def _locate(model: str, name: str) -> RemoteFile:
    for candidate in _CANDIDATES[name]:
        url = f"{_base(model)}/main/{candidate}"
        if headers := patiently(partial(_head, url)):
            checksum = (headers["X-Linked-Etag"] or headers["ETag"] or "").removeprefix("W/").strip('"')
            return RemoteFile(url, checksum, int(headers["X-Linked-Size"] or headers["Content-Length"] or 0))
    raise NotFound(
        "Hugging Face has no public model '{model}' with {file}. Check the name, or choose one with ONNX weights.",
        model=model,
        file=name,
    )


class _StayPut(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _head(url: str, redirects: int = 3) -> Message | None:
    """The hub's own headers: those of the storage that it redirects to carry another checksum."""
    request = urllib.request.Request(url, method="HEAD", headers={"Accept-Encoding": "identity"})
    try:
        with urllib.request.build_opener(_StayPut).open(request, timeout=TIMEOUT_SECONDS) as response:
            headers: Message = response.headers
            return headers
    except HTTPError as error:
        with error:
            if error.code in (401, 403, 404):
                return None
            if error.code >= 400 or not redirects:
                raise
            if error.headers["X-Linked-Size"]:
                return error.headers
            return _head(urljoin(url, error.headers["Location"]), redirects - 1)
