"""Fetching a file whose size and checksum are known beforehand."""

import hashlib
import ssl
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError

from memhub.core.errors import Unavailable
from memhub.core.text import Text
from memhub.system.files import flush_to_disk, replace_file
from memhub.system.rate_limits import patiently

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

    A connection that fails is opened again for as long as each brings more. After that, what has arrived stays beside
    `path`, and the next call goes on from there.
    """
    partial = path.with_name(f"{file.checksum[:16]}.partial")
    opener = urllib.request.build_opener(*handlers)
    while (before := _size(partial)) < file.size:
        try:
            patiently(lambda: _fetch_rest(file, partial, progress, opener))
            break
        except NETWORK_ERRORS as error:
            if isinstance(error, HTTPError) and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                error.close()
                break  # There is no more, so it is not the file that was promised.
            if _size(partial) <= before:
                raise
    if not is_whole(file, partial):
        partial.unlink(missing_ok=True)
        raise Unavailable(
            "The download of {file} does not match its checksum, so it was discarded. Try again.", file=path.name
        )
    replace_file(partial, path)


def _fetch_rest(
    file: RemoteFile, partial: Path, progress: Callable[[int], None], opener: urllib.request.OpenerDirector
) -> None:
    received = before = _size(partial)
    request = urllib.request.Request(file.url, headers={"Range": f"bytes={received}-"} if received else {})
    with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
        received = received if response.status == HTTPStatus.PARTIAL_CONTENT else 0
        with partial.open("ab" if received else "wb") as output, suppress(IncompleteRead):
            while received <= file.size and (block := response.read(1 << 18)):
                received += output.write(block)
                progress(min(received, file.size))
            output.flush()
            flush_to_disk(output.fileno())
        # `length` counts down what the server announced. If it announced nothing, a cut looks like the end, unless
        # the file is sent from its start again and ends at the same place.
        length = getattr(response, "length", 0)
        ended_alike = response.status == HTTPStatus.OK and received == before
        if received < file.size and (length or (length is None and not ended_alike)):
            raise ConnectionError(Text("the connection was closed early"))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def is_whole(file: RemoteFile, path: Path) -> bool:
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    digest = hashlib.sha256() if len(file.checksum) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == file.checksum.lower()
