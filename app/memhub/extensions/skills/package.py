"""Turning what a folder, archive or repository lists into a skill. It is only read: nothing is unpacked or run."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memhub.clients.content import SERVER_NAME, SKILL_NAME
from memhub.configs.draft import decode
from memhub.configs.markdown import front_matter_fields
from memhub.core.errors import InvalidInput, unknown
from memhub.core.redaction import mask_secrets
from memhub.core.text import Text
from memhub.extensions.skills.gaps import DEPENDENCIES, find_gaps
from memhub.extensions.skills.models import SkillFile
from memhub.store.labels import shorten

MANIFEST = "SKILL.md"
MAX_FILES, MAX_BYTES = 1000, 25 * 1024 * 1024
_NEVER_NEEDED = frozenset({".git", "__macosx", ".ds_store", "thumbs.db", "__pycache__"})
LITTER = _NEVER_NEEDED | DEPENDENCIES
_UNSAFE_PART = re.compile(
    r"""[\x00-\x1f\x7f\ud800-\udfff<>:"|?*\\] | [. ]$ | ^$ | ^git~\d+$
    | ^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])\ *(?:\.|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_VALID_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,16000}?)\n---[ \t]*(?:\n|$)", re.DOTALL)


class Member(NamedTuple):
    # A folder's ends in a slash.
    path: str
    size: int
    is_regular: bool
    # None where the source keeps no modes, as on Windows.
    is_executable: bool | None
    read: Callable[[], bytes]

    def file(self) -> SkillFile:
        content = self.read()
        return SkillFile(content, content.startswith(b"#!") if self.is_executable is None else self.is_executable)


class Package(NamedTuple):
    name: str
    description: str
    files: dict[str, SkillFile]
    # What it had at its source and lacks here, for the user to know.
    gaps: tuple[Text, ...] = ()


def read_package(members: list[Member], which: str) -> Package:
    """`which` picks among several skills, by its folder's path or name."""
    listed = {member.path for member in members if _NEVER_NEEDED.isdisjoint(member.path.lower().split("/"))}
    members = [member for member in members if not is_litter(member.path) and not member.path.endswith("/")]
    prefix = _choose_root(members, which.replace("\\", "/").strip("/"))
    chosen = [m._replace(path=m.path.removeprefix(prefix)) for m in members if m.path.startswith(prefix)]
    chosen = [m._replace(path=MANIFEST) if m.path.lower() == MANIFEST.lower() else m for m in chosen]
    if len(chosen) > MAX_FILES or sum(member.size for member in chosen) > MAX_BYTES:
        raise InvalidInput("A skill may have {files} files and 25 MB at most, and this one is larger.", files=MAX_FILES)
    _require_portable(chosen)
    files = {member.path: member.file() for member in chosen}
    # Some tools miss the front matter behind a byte-order mark.
    files[MANIFEST] = SkillFile(files[MANIFEST].content.removeprefix(codecs.BOM_UTF8))
    inside = {path for path in listed if path.startswith(prefix)}
    not_taken = [path.removeprefix(prefix) for path in inside - {prefix} - {member.path for member in members}]
    return Package(*read_manifest(files[MANIFEST].content), files, tuple(find_gaps(files, not_taken, listed - inside)))


def read_manifest(content: bytes) -> tuple[str, str]:
    """The name and description in a SKILL.md."""
    found = _FRONT_MATTER.match(re.sub(r"\r\n?", "\n", decode(content, Path(MANIFEST))))
    fields = front_matter_fields(found[1]) if found else {}
    name, description = "-".join(fields.get("name", "").lower().split()), fields.get("description", "")
    if not name or not description.strip():
        raise InvalidInput("SKILL.md must begin with a name and a description between two lines of ---. Add them.")
    if not _VALID_NAME.fullmatch(name) or _UNSAFE_PART.search(name):
        raise InvalidInput("'{text}' cannot name a skill. Use up to 64 of a-z, 0-9 and - in SKILL.md.", text=name[:80])
    if name in (SERVER_NAME, SKILL_NAME):
        raise InvalidInput("{text} is the name of MemHub's own skill. Give yours another in SKILL.md.", text=name)
    return name, shorten(mask_secrets(description)[0], 1024)


def is_litter(path: str) -> bool:
    return not LITTER.isdisjoint(path.lower().split("/"))


def require_safe_path(path: str) -> None:
    """One that stays inside its folder and means a plain file, on every system."""
    parts = path.split("/")
    if len(path) > 400 or any(_UNSAFE_PART.search(part) or len(part.encode()) > 200 for part in parts):
        raise InvalidInput(
            "The path '{path}' leaves the skill's folder or is not allowed on every system. Nothing was installed.",
            path=path[:120],
        )


def _require_portable(members: list[Member]) -> None:
    files: set[str] = set()
    folders: set[str] = set()
    for member in members:
        require_safe_path(member.path)
        if not member.is_regular:
            raise InvalidInput("'{path}' is a link or a special file. Put a plain file in its place.", path=member.path)
        folded = unicodedata.normalize("NFC", member.path).casefold()
        parents = set(map(str, PurePosixPath(folded).parents))
        if folded in files or folded in folders or not parents.isdisjoint(files):
            raise InvalidInput("'{path}' is in the skill twice, counting capitals. Rename one.", path=member.path)
        files.add(folded)
        folders |= parents


def _choose_root(members: list[Member], which: str) -> str:
    """The folder of the skill, as the start of its files' paths."""
    manifests = [m.path for m in members if m.path.rpartition("/")[2].lower() == MANIFEST.lower()]
    roots = sorted(path[: -len(MANIFEST)] for path in manifests)
    if not roots:
        raise InvalidInput("There is no SKILL.md in it. Give a folder, ZIP file or repository that has one.")
    names = sorted({root.strip("/").rpartition("/")[2] for root in roots} - {""})
    if which:
        roots = [r for r in roots if r == f"{which}/"] or [r for r in roots if f"/{r}".endswith(f"/{which}/")]
        if not roots:
            raise unknown("skill", which, names)
    if all(root.startswith(roots[0]) for root in roots):
        return roots[0]
    choices = [root.strip("/") for root in roots] if which else names
    raise InvalidInput("It holds several skills. Say which one: {nearest}.", nearest=choices[:40], name="which")
