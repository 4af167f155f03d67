"""A skill's versions. Each is one archive in the data folder, named by its digest and never changed."""

import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import peewee

from memhub.configs.draft import digest
from memhub.core.errors import Unavailable
from memhub.core.paths import Home
from memhub.store.records import Table, json_field
from memhub.system.files import write_atomically

SKILLS_FOLDER = "skill-versions"


class SkillFile(NamedTuple):
    content: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


class SkillVersion(Table):
    seq = peewee.AutoField()
    name = peewee.TextField()
    number = peewee.IntegerField()
    digest = peewee.TextField()
    description = peewee.TextField()
    # The arguments of `skill.install` that fetch it again, without credentials.
    source: dict[str, str] = json_field()
    # Each file's digest, by its path in the skill.
    files: dict[str, str] = json_field()
    size = peewee.IntegerField()
    created_at = peewee.TextField()
    # The clean-up that removed it. Its archive stays a while, for undo.
    collection = peewee.TextField(null=True)
    collected_at = peewee.TextField(null=True)

    def archive(self, home: Home) -> Path:
        return home.root / SKILLS_FOLDER / f"{self.name}-{self.digest[:16]}.zip"

    def store_files(self, home: Home, files: dict[str, SkillFile]) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path, file in files.items():
                member = zipfile.ZipInfo(path)
                member.external_attr = file.mode << 16
                archive.writestr(member, file.content, zipfile.ZIP_DEFLATED)
        home.folder(SKILLS_FOLDER)
        write_atomically(self.archive(home), packed.getvalue())

    def executables(self, home: Home) -> list[str]:
        """None are known if the archive is damaged, which `read_files` reports."""
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(self.archive(home)) as archive:
            return [member.filename for member in archive.infolist() if member.external_attr >> 16 & 0o100]
        return []

    def read_files(self, home: Home) -> dict[str, SkillFile]:
        try:
            with zipfile.ZipFile(self.archive(home)) as archive:
                members = {path: archive.getinfo(path) for path in self.files}
                files = {p: SkillFile(archive.read(m), bool(m.external_attr >> 16 & 0o100)) for p, m in members.items()}
            if digests_of(files) == self.files:
                return files
        except (FileNotFoundError, KeyError, zipfile.BadZipFile, zlib.error):
            pass
        raise Unavailable(
            "The files of {skill} version {number} are missing or damaged. Install it again.",
            skill=self.name,
            number=self.number,
        )


def digests_of(files: dict[str, SkillFile]) -> dict[str, str]:
    return {path: digest(file.content) for path, file in sorted(files.items())}
