"""The files on the branch: a manifest, and numbered files of records, each named for the device that added it."""

import re

import msgspec
from msgspec import Struct

from memhub.core import clock
from memhub.transfer.records import wire
from memhub.transfer.sync.git import File, Repository

MANIFEST = "memhub.json"
MAX_FILE_BYTES = 32 * 1024 * 1024
# A file is closed once it has this much. Small ones keep a transaction short, and are cheap to rewrite.
FILE_BYTES = 512 * 1024
_PATH = re.compile(r"changes/\d+/\d\d/(\d{1,12})-[\w-]+\.jsonl", re.ASCII)


class Manifest(Struct):
    memhub: int = wire.FORMAT
    files: int = 0
    # One person's branch has their id and their devices' home folders. A team's has its projects' ids and names.
    # A branch of format 1 has neither.
    person: wire.Id | None = None
    homes: list[str] = []
    projects: dict[wire.Id, wire.Label] | None = None
    # When each person last synced, to within the hour.
    seen: dict[wire.Id, str] = {}

    def next_path(self, device: str) -> str:
        """A hundred to a folder, so that a commit stays small however many there are."""
        self.files += 1
        return f"changes/{self.files // 10_000}/{self.files // 100 % 100:02}/{self.files:08}-{device}.jsonl"


def read_manifest(repository: Repository, tip: str | None) -> Manifest:
    if tip is None:
        return Manifest()
    (data,) = repository.read([f"{tip}:{MANIFEST}"], MAX_FILE_BYTES)
    try:
        manifest = msgspec.json.decode(data or b"", type=Manifest)
    except (msgspec.DecodeError, UnicodeError):
        manifest = Manifest(files=-1)
    if manifest.memhub > wire.FORMAT:
        raise wire.needs_update()
    manifest.memhub = wire.FORMAT
    manifest.seen = {id: moment for id, moment in manifest.seen.items() if clock.STAMP.fullmatch(moment)}
    if not 0 <= manifest.files < 10**11:
        manifest.files = max(map(_number, in_order(repository.changed_files(None, tip))), default=0)
    return manifest


def in_order(files: list[File]) -> list[File]:
    """Ours alone, as they were pushed: a revision never comes before its parent."""
    return sorted((file for file in files if _PATH.fullmatch(file.path)), key=_number)


def _number(file: File) -> int:
    return int(file.path.rpartition("/")[2].partition("-")[0])
