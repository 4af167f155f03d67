"""The paths of file claims: anchored to the project, and compared without regard to case or slash style."""

import os
import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import PurePath

from memhub.core.call import Call
from memhub.projects.models import folders_of

WHOLE_PROJECT = "."


def anchor(call: Call, given: str) -> str:
    """The path from the project's top. One outside the project stays absolute."""
    path = _typed(given).removesuffix("/**")
    roots = [call.scope.root] if call.scope.root else folders_of(call.scope.project_id or "")
    if not is_absolute(path):
        folder = call.caller.folder
        is_inside = folder and any(_within(_real(folder), _real(root)) for root in roots)
        if not (folder and (is_inside or call.scope.is_open)):
            return posixpath.normpath(path)
        path = f"{folder}/{path}"
    path = _real(path)
    return next(filter(None, (_within(path, _real(root)) for root in roots)), path)


def in_full(call: Call, given: str) -> str | None:
    """None for a relative path from a caller in no folder."""
    path = _typed(given)
    if is_absolute(path):
        return _real(path)
    return _real(f"{call.caller.folder}/{path}") if call.caller.folder else None


def existing_folder(path: str) -> str:
    """The nearest one above a file, whose own folder an edit may be about to make."""
    folders = list(map(str, PurePath(path).parents))
    return next(filter(os.path.isdir, folders), path)


def is_absolute(path: str) -> bool:
    return re.match(r"/|[A-Za-z]:/", path) is not None


def comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def overlap(first: str, second: str) -> bool:
    """Whether two comparable paths share a file. A folder covers all below it, and * stands for any text."""
    return covers(first, second) or covers(second, first)


def covers(outer: str, inner: str) -> bool:
    if outer == WHOLE_PROJECT:
        return not is_absolute(inner)
    if "*" in outer:
        return fnmatchcase(inner, outer.replace("[", "[[]"))  # Brackets are common in names, as in [id].tsx.
    return inner == outer or inner.startswith(f"{outer}/")


def _typed(given: str) -> str:
    return os.path.expanduser(given.strip()).replace("\\", "/")  # noqa: PTH111 - Path fails on ~nobody


def _real(path: str) -> str:
    return os.path.realpath(path).replace("\\", "/")


def _within(path: str, root: str) -> str | None:
    parts, top = path.split("/"), root.rstrip("/").split("/")
    if list(map(comparable, parts[: len(top)])) != list(map(comparable, top)):
        return None
    return "/".join(parts[len(top) :]) or WHOLE_PROJECT
