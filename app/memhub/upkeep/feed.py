"""The release feed: which version is the newest, and where each system's installer is."""

import platform
import re
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from memhub import __version__
from memhub.core.errors import Refused, Unavailable
from memhub.system.app_client import LOOPBACK_NAMES
from memhub.system.download import NETWORK_ERRORS, RemoteFile, fetch


class Download(Struct):
    url: str
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}\Z")]
    size: Annotated[int, Meta(gt=0, le=2**31)]


class Release(Struct):
    version: str
    notes_url: str | None
    # None if it has no installer for this system.
    download: Download | None

    @property
    def is_newer(self) -> bool:
        return _numbers(self.version) > _numbers(__version__)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


_TIMEOUT_SECONDS = 20
_MAX_BYTES = 1 << 20
_ARCHITECTURES = {"amd64": "x86_64", "aarch64": "arm64"}


class _Document(Struct):
    version: Annotated[str, Meta(pattern=r"^[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}\Z")]
    downloads: dict[str, Download]
    notes_url: str | None = None


class Feed:
    def __init__(self, url: str) -> None:
        self._url = url

    def newest(self, kind: str) -> Release:
        opener = urllib.request.build_opener(self._redirects())
        with self._reaching(self._url), opener.open(self._url, timeout=_TIMEOUT_SECONDS) as response:
            data = response.read(_MAX_BYTES)
        try:
            document = msgspec.json.decode(data, type=_Document)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Unavailable(
                "{url} is not a release feed ({cause}). Try again later.", url=self._url, cause=error
            ) from None
        machine = platform.machine().lower()
        download = document.downloads.get(f"{kind}-{_ARCHITECTURES.get(machine, machine)}")
        notes = document.notes_url if self._is_allowed(document.notes_url or "") else None
        return Release(document.version, notes, download)

    def download(self, download: Download, path: Path, progress: Callable[[int], None]) -> None:
        with self._reaching(download.url):
            fetch(RemoteFile(download.url, download.sha256, download.size), path, progress, self._redirects())

    def _is_allowed(self, url: str) -> bool:
        """Plain HTTP serves only to try a feed out, wholly on this computer."""
        try:
            parts, feed = urlsplit(url), urlsplit(self._url)
        except ValueError:
            return False
        is_local = all(each.scheme == "http" and each.hostname in LOOPBACK_NAMES for each in (parts, feed))
        return url.isascii() and (parts.scheme == "https" or is_local)

    def _validate(self, url: str) -> None:
        if not self._is_allowed(url):
            raise Refused("Updates come over HTTPS only, so {url} was not fetched.", url=url[:200])

    def _redirects(self) -> urllib.request.HTTPRedirectHandler:
        validate = self._validate

        class Validated(urllib.request.HTTPRedirectHandler):
            def redirect_request(self, *arguments: Any, **more: Any) -> urllib.request.Request | None:
                try:
                    validate(arguments[-1])
                except Refused:
                    arguments[1].close()
                    raise
                return super().redirect_request(*arguments, **more)

        return Validated()

    @contextmanager
    def _reaching(self, url: str) -> Iterator[None]:
        self._validate(url)
        try:
            yield
        except NETWORK_ERRORS as error:
            if isinstance(error, HTTPError):
                error.close()
            raise Unavailable(
                "Could not fetch {url} ({cause}). Check the connection and try again.",
                url=url,
                cause=getattr(error, "reason", error),
            ) from None
