"""Fetching a file whose size and checksum are known beforehand."""

import hashlib
import os
import ssl
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError

from memhub.core.errors import Unavailable
from memhub.core.text import Text

NETWORK_ERRORS = (URLError, HTTPException, TimeoutError, ConnectionError, ssl.SSLError)
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class RemoteFile:
    url: str
    # SHA-256, or for a small file in a repository git's SHA-1 of it.
    checksum: str
    size: int


def fetch(file: RemoteFile, path: Path, progress: Callable[[int], None], *handlers: urllib.request.BaseHandler) -> None:
    """`path` comes to exist only if the whole file is right. `progress` is given the bytes so far.

    What has arrived when a connection fails stays beside `path`, and the next call goes on from there.
    """
    partial = path.with_name(f"{file.checksum[:16]}.partial")
    received = partial.stat().st_size if partial.exists() else 0
    if received < file.size:
        request = urllib.request.Request(file.url, headers={"Range": f"bytes={received}-"} if received else {})
        with urllib.request.build_opener(*handlers).open(request, timeout=TIMEOUT_SECONDS) as response:
            received = received if response.status == HTTPStatus.PARTIAL_CONTENT else 0
            with partial.open("ab" if received else "wb") as output:
                while received <= file.size and (block := response.read(1 << 18)):
                    received += output.write(block)
                    progress(min(received, file.size))
                output.flush()
                os.fsync(output.fileno())
            if received < file.size and getattr(response, "length", None):
                raise ConnectionError(Text("the connection was closed early"))
    if not is_whole(file, partial):
        partial.unlink(missing_ok=True)
        raise Unavailable(
            "The download of {file} does not match its checksum, so it was discarded. Try again.", file=path.name
        )
    partial.replace(path)


def is_whole(file: RemoteFile, path: Path) -> bool:
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    digest = hashlib.sha256() if len(file.checksum) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == file.checksum.lower()
