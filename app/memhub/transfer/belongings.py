"""What a full export holds besides records: the profile and other preferences, the user's own recipes, and skills."""

from collections.abc import Iterator
from typing import Any, Self

from msgspec import Struct

from memhub.configs.plan import Plan
from memhub.core.call import Call
from memhub.core.errors import Unavailable
from memhub.core.settings import SETTINGS
from memhub.extensions.skills.library import Library
from memhub.store import local

# The other settings start, stop or guard something on this computer, which no imported file may decide.
PREFERENCES = ("profile", "ui.language", "ui.theme", "briefing.budget", "notifications.tray")
RECIPES_FOLDER = "recipes"


class File(Struct, omit_defaults=True):
    """Text stays readable in the export. Anything else is written in base64."""

    text: str | None = None
    base64: bytes = b""
    executable: bool = False

    @classmethod
    def of(cls, content: bytes, executable: bool = False) -> Self:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            return cls(None, content, executable)
        # JSON takes six characters for a control character, which could make a line too long to import.
        is_text = text.translate(dict.fromkeys(b"\t\r\n")).isprintable()
        return cls(text, b"", executable) if is_text else cls(None, content, executable)

    def content(self) -> bytes:
        return self.base64 if self.text is None else self.text.encode(errors="replace")


class Source(Struct):
    """Where `skill update` fetches a skill from."""

    source: str = ""
    which: str = ""
    ref: str = ""


class Setting(Struct, tag="setting"):
    name: str
    value: Any


class Recipe(Struct, tag="recipe"):
    name: str
    file: File


class Skill(Struct, tag="skill"):
    """One version. A skill's lines come oldest first."""

    name: str
    current: bool
    source: Source
    files: dict[str, File]


Belonging = Setting | Recipe | Skill
TYPES = ("setting", "recipe", "skill")


def belongings(call: Call) -> Iterator[Belonging]:
    for name in PREFERENCES:
        if (value := local.setting(name)) != SETTINGS[name].default:
            yield Setting(name, value)
    for path in sorted((call.home.root / RECIPES_FOLDER).glob("*.json")):
        if path.is_file():
            yield Recipe(path.stem, File.of(path.read_bytes()))
    library = Library(call.home, Plan())
    for name in library.names():
        for version in library.versions(name):
            try:
                files = {path: File.of(*file) for path, file in sorted(version.read_files(call.home).items())}
            except Unavailable:
                call.notice(
                    "{skill} version {number} was left out, since its files are missing or damaged.",
                    skill=name,
                    number=version.number,
                )
                continue
            yield Skill(name, version.number == library.version(name).number, Source(**version.source), files)
