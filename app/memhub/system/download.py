"""Fetching a file whose size and checksum are known beforehand."""

import hashlib
import os
import ssl
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError

from memhub.core.errors import Unavailable

NETWORK_ERRORS = (URLError, HTTPException, TimeoutError, ConnectionError, ssl.SSLError)
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class RemoteFile:
    url: str
    # SHA-256, or for a small file in a repository git's SHA-1 of it.
    checksum: str
    size: int


def fetch(file: RemoteFile, path: Path, progress: Callable[[int], None], *handlers: urllib.request.BaseHandler) -> None:
    """`path` comes to exist only if the whole file is right. `progress` is given the bytes so far."""
    digest = hashlib.sha256() if len(file.checksum) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
    partial, received = path.with_name(f"{path.name}.partial"), 0
    opener = urllib.request.build_opener(*handlers)
    try:
        with opener.open(file.url, timeout=TIMEOUT_SECONDS) as response, partial.open("wb") as output:
            while received <= file.size and (block := response.read(1 << 18)):
                received += output.write(block)
                digest.update(block)
                progress(min(received, file.size))
            output.flush()
            os.fsync(output.fileno())
        if (received, digest.hexdigest()) != (file.size, file.checksum.lower()):
            raise Unavailable(
                "The download of {file} does not match its checksum, so it was discarded. Try again.", file=path.name
            )
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
