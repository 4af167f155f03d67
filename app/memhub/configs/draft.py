"""One file as it is now, and as a plan would leave it."""

import codecs
import hashlib
import re
from bisect import bisect_left
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec
from msgspec import Struct

from memhub.configs.document import BadConfig, Document, Format
from memhub.configs.splice import KeyPath

# "usable" works as it is, and applying it again would add something.
EditState = Literal["current", "usable", "stale", "missing"]
_LAYOUT_ONLY = re.compile(r"(?:[\s{}\[\],~]|null)*")


class Edit(Protocol):
    """Something that we keep in a file, and can take out again."""

    @property
    def key(self) -> str:
        """Tells it from our other edits in the same file."""

    def state(self, document: Document) -> EditState: ...
    def apply(self, draft: "Draft") -> None: ...
    def revert(self, draft: "Draft") -> None: ...


class Origin(Struct, omit_defaults=True):
    """How a file was before our edits, in enough detail to restore it and with none of its values."""

    is_ours: bool = False
    edits: list[str] = []
    made_parents: list[KeyPath] = []
    # List items that we want, and that were there already.
    kept: list[str] = []
    # Removal cannot know that `{}` was once `{ }`. By digest of its result: start, end and the first spelling.
    layouts: dict[str, tuple[int, int, str]] = {}


class Draft:
    """Change `document` directly, or through `apply` if `revert` should later restore the very bytes."""

    def __init__(self, path: Path, format: Format, origin: Origin | None = None) -> None:
        self.path = path
        self.before = read_bytes(path)
        self.origin = origin if origin and self.before is not None else Origin(is_ours=self.before is None)
        self.document = Document(decode(self.before or b"", path), format, path)
        self._is_deleted = False

    @property
    def after(self) -> bytes | None:
        """None for no file."""
        if not self.document.text and (self._is_deleted or self.before is None):
            return None
        mark = codecs.BOM_UTF8 if (self.before or b"").startswith(codecs.BOM_UTF8) else b""
        return mark + self.document.text.encode()

    def apply(self, edit: Edit) -> None:
        state, text = edit.state(self.document), self.document.text
        if state != "current":
            edit.apply(self)
        if state == "missing":
            self._note_layout(edit, text)
        if edit.key not in self.origin.edits:
            self.origin.edits.append(edit.key)

    def revert(self, edit: Edit) -> None:
        if edit.state(self.document) != "missing":
            edit.revert(self)
            text = self.document.text
            if layout := self.origin.layouts.pop(digest(text.encode()), None):
                self.document.text = text[: layout[0]] + layout[2] + text[layout[1] :]
            if self.origin.is_ours and self.document.text.strip() in ("", "{}"):
                self.delete()
        if edit.key in self.origin.edits:
            self.origin.edits.remove(edit.key)

    def delete(self) -> None:
        """A link is the user's, so its file is only emptied."""
        self.document.text, self._is_deleted = "", not self.path.is_symlink()

    def put(self, path: KeyPath, value: Any) -> None:
        """Set a value, noting which of its parents we make."""
        parents = [path[:length] for length in range(1, len(path))]
        self.origin.made_parents += [
            p for p in parents if not self.document.has(p) and p not in self.origin.made_parents
        ]
        self.document.set(path, value)

    def take(self, path: KeyPath) -> None:
        """Remove a value, and the parents that we made if it leaves them empty."""
        while path[:-1] in self.origin.made_parents and len(self.document.get(path[:-1], ())) == 1:
            path = path[:-1]
            self.origin.made_parents.remove(path)
        self.document.remove(path)

    def _note_layout(self, edit: Edit, original: str) -> None:
        applied, origin = self.document.text, self.origin
        self.origin = msgspec.structs.replace(origin, made_parents=[*origin.made_parents], kept=[*origin.kept])
        edit.revert(self)
        reverted, self.document.text, self.origin, self._is_deleted = self.document.text, applied, origin, False
        if reverted != original:
            start, tail = common_ends(reverted, original)
            spelling = original[start : len(original) - tail]
            if _LAYOUT_ONLY.fullmatch(spelling):
                origin.layouts[digest(reverted.encode())] = (start, len(reverted) - tail, spelling)


def common_ends(first: str, second: str) -> tuple[int, int]:
    """How many characters the two share at the start, and then at the end."""
    head = _shared_length(first, second)
    return head, _shared_length(first[head:][::-1], second[head:][::-1])


def _shared_length(first: str, second: str) -> int:
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: first[:length] != second[:length])


def read_bytes(path: Path) -> bytes | None:
    """The file's content; None only if it truly is not there."""
    if path.is_file():
        try:
            return path.read_bytes()
        except PermissionError:
            raise BadConfig("{path} may not be read. Check its permissions and try again.", path=path) from None
    if path.exists():
        raise BadConfig("{path} is not a file. Move it away and try again.", path=path)
    if link := next((p for p in (path, *path.parents) if p.is_symlink() and not p.exists()), None):
        raise BadConfig(
            "{path} is a link to {target}, which does not exist. Mend or remove the link and try again.",
            path=link,
            target=link.readlink(),
        )
    return None


def decode(data: bytes, path: Path) -> str:
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        if b"\0" not in data:
            return data.decode()
        fault = data.index(b"\0")
    except UnicodeDecodeError as error:
        fault = error.start
    raise BadConfig(
        "{path} is not UTF-8 text at line {line}. It was left as it is; save it as UTF-8 and try again.",
        path=path,
        line=data.count(b"\n", 0, fault) + 1,
    )


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
