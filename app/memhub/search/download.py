"""Fetching a model from Hugging Face, checked against its checksum."""

import os
import urllib.request
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin

from memhub.core.call import Progress
from memhub.core.errors import NotFound, Unavailable
from memhub.search.model_files import DEFAULT_MODEL, MODEL_FILE, TOKENIZER_FILE
from memhub.system.download import NETWORK_ERRORS, TIMEOUT_SECONDS, RemoteFile, fetch

# Where repositories keep each file; the smallest form first.
_CANDIDATES = {
    TOKENIZER_FILE: ("tokenizer.json",),
    MODEL_FILE: ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
}
DEFAULT_FILES = {
    TOKENIZER_FILE: ("da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0", 711_661),
    MODEL_FILE: ("afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1", 22_972_370),
}
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


def download(model: str, folder: Path, progress: Progress) -> None:
    """Put the model's two files in `folder`. `HF_ENDPOINT` names a mirror."""
    base = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{model}/resolve"
    try:
        files = {name: _locate(base, model, name) for name in _CANDIDATES}
        done, total = 0, sum(file.size for file in files.values())
        for name, file in files.items():
            fetch(file, folder / name, lambda received: progress(done + received, total))  # noqa: B023 - used at once
            done += file.size
    except NETWORK_ERRORS as error:
        raise Unavailable(
            "Could not download {model} ({cause}). Check the connection and try again; keyword recall works meanwhile.",
            model=model,
            cause=getattr(error, "reason", error),
        ) from None


def _locate(base: str, model: str, name: str) -> RemoteFile:
    if model == DEFAULT_MODEL:
        return RemoteFile(f"{base}/{_DEFAULT_REVISION}/{_CANDIDATES[name][0]}", *DEFAULT_FILES[name])
    for candidate in _CANDIDATES[name]:
        url = f"{base}/main/{candidate}"
        if headers := _head(url):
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
