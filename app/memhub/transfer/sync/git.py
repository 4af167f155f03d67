"""A bare repository that carries one remote's branch. It is only a cache: the store says what has been exchanged.

There is no working tree and nothing is ever merged. Each commit is written on top of what was just fetched.
"""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from memhub.core.errors import Conflict, Unavailable
from memhub.system.files import delete_tree
from memhub.system.git import failure_cause, finish_git, start_git

BRANCH = "refs/heads/memhub-sync"
_FETCHED, _OUTGOING = "refs/memhub/fetched", "refs/memhub/outgoing"
_TIMEOUT_SECONDS = 1800
_OPTIONS = (
    "gc.autoDetach=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    "credential.interactive=false",
)


class Overtaken(Conflict):
    """Another device pushed first."""


class File(NamedTuple):
    path: str
    blob: str


class Repository:
    def __init__(self, folder: Path, url: str) -> None:
        self._folder, self._url = folder, url

    def fetch(self) -> str | None:
        """The remote's newest commit, or None if it has no branch of ours yet."""
        self._make_ready()
        listed = self._run("ls-remote", "--", self._url, BRANCH, "HEAD")
        if listed.returncode:
            raise self._unreachable(listed)
        if listed.stdout:
            self._use_hash("sha256" if len(listed.stdout.split()[0]) == 64 else "sha1")
        tips = [line.split()[0] for line in listed.stdout.decode().splitlines() if line.split()[-1] == BRANCH]
        if not tips or self._run("merge-base", "--is-ancestor", tips[0], _FETCHED).returncode == 0:
            return tips[0] if tips else None
        fetched = self._run("fetch", "--quiet", "--no-tags", "--", self._url, f"+{BRANCH}:{_FETCHED}")
        if fetched.returncode:
            if b"corrupt" in fetched.stderr or b"bad object" in fetched.stderr:
                self.delete()
            raise self._unreachable(fetched)
        return self._local("rev-parse", _FETCHED).decode().strip()

    def contains(self, tip: str | None, commit: str) -> bool:
        return tip is not None and self._run("merge-base", "--is-ancestor", commit, tip).returncode == 0

    def changed_files(self, since: str | None, tip: str) -> list[File]:
        if since is None:
            rows = (row.split(maxsplit=3) for row in _words(self._local("ls-tree", "-r", "-z", tip)))
            return [File(path, blob) for _, kind, blob, path in rows if kind == "blob"]
        words = _words(self._local("diff-tree", "-r", "-z", "--no-renames", "--diff-filter=AM", since, tip))
        return [File(path, facts.split()[3]) for facts, path in zip(words[::2], words[1::2], strict=True)]

    def read(self, names: list[str], limit: int) -> Iterator[bytes | None]:
        """Each object in turn; None for one that is missing or larger than `limit`."""
        with self._start("cat-file", "--batch") as git:
            assert git.stdin and git.stdout
            for name in names:
                git.stdin.write(f"{name}\n".encode())
                git.stdin.flush()
                header = git.stdout.readline().split()
                if not header:
                    raise self._broken(b"cat-file")
                yield None if header[-1] == b"missing" else _take(git.stdout, int(header[2]), limit)

    def commit(self, parent: str | None, device: str, files: Iterator[tuple[str, bytes]]) -> str:
        with self._start("fast-import", "--quiet", "--force", "--done") as git:
            assert git.stdin
            try:
                with suppress(BrokenPipeError):
                    git.stdin.write(_commit_header(parent, device))
                    for path, data in files:
                        git.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
                    git.stdin.write(b"done\n")
            finally:
                errors = git.communicate()[1]
        if git.returncode:
            raise self._broken(errors)
        return self._local("rev-parse", _OUTGOING).decode().strip()

    def drop_history(self, tip: str, device: str) -> str:
        """Replace the branch by one commit with the same files, unless another device has pushed meanwhile."""
        tree = self._local("rev-parse", f"{tip}^{{tree}}").strip()
        with self._start("fast-import", "--quiet", "--force") as git:
            errors = git.communicate(_commit_header(None, device) + b'M 040000 %s ""\n' % tree)[1]
        if git.returncode:
            raise self._broken(errors)
        commit = self._local("rev-parse", _OUTGOING).decode().strip()
        self.push(commit, f"--force-with-lease={BRANCH}:{tip}")
        self.delete()
        self.fetch()
        # A host clears away what is unreachable by itself. Nobody does that for a folder, which may hold nothing else.
        remote = Repository(Path(self._url), self._url)
        if Path(self._url).is_dir() and remote._run("for-each-ref", "--format=%(refname)").stdout.split() == [
            BRANCH.encode()
        ]:
            remote._run("gc", "--quiet", "--prune=now")
        return commit

    def push(self, commit: str, *options: str) -> None:
        pushed = self._run(
            "push", "--porcelain", "--no-verify", "--no-signed", *options, "--", self._url, f"{commit}:{BRANCH}"
        )
        said = pushed.stdout + pushed.stderr
        if pushed.returncode and any(
            sign in said for sign in (b"[rejected]", b"cannot lock ref", b"failed to update ref")
        ):
            raise Overtaken("Other devices kept pushing first. Nothing is lost; sync again in a moment.")
        if pushed.returncode and b"hash algorithm" in said:  # An empty remote does not say which it uses.
            self._use_hash("sha1" if self._hash() == "sha256" else "sha256")
            raise Overtaken("Other devices kept pushing first. Nothing is lost; sync again in a moment.")
        if pushed.returncode:
            raise Unavailable(
                "{url} did not take the changes ({cause}). They stay here, and are sent with the next sync.",
                url=self._url,
                cause=failure_cause(pushed.stderr),
            )
        self._local("update-ref", _FETCHED, commit)

    def delete(self) -> None:
        with suppress(OSError):
            delete_tree(self._folder)

    def _make_ready(self) -> None:
        if not all((self._folder / part).exists() for part in ("HEAD", "objects", "refs")):
            self._create("sha1")
        # Our own lock is held, so these were left by a git that was killed.
        for stale in (*self._folder.glob("*.lock"), *(self._folder / "refs").rglob("*.lock")):
            stale.unlink(missing_ok=True)

    def _use_hash(self, name: str) -> None:
        """The remote's, whatever the user's git would choose for a new repository."""
        if self._hash() != name:
            self._create(name)

    def _hash(self) -> str:
        with suppress(OSError):
            return "sha256" if b"sha256" in (self._folder / "config").read_bytes() else "sha1"
        return ""

    def _create(self, hash_name: str) -> None:
        self.delete()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._local("init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}")

    def _local(self, *arguments: str) -> bytes:
        finished = self._run(*arguments)
        if finished.returncode:
            raise self._broken(finished.stderr)
        return finished.stdout

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return finish_git(self._start(*arguments), _TIMEOUT_SECONDS)

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        try:
            return start_git(None, f"--git-dir={self._folder}", *arguments, settings=_OPTIONS)
        except FileNotFoundError:
            raise Unavailable("Sync needs git, which was not found. Install git and try again.") from None

    def _unreachable(self, finished: subprocess.CompletedProcess[bytes]) -> Unavailable:
        return Unavailable(
            "Could not fetch from {url} ({cause}). Nothing is lost. Check the network, and that git can sign in there.",
            url=self._url,
            cause=failure_cause(finished.stderr),
        )

    def _broken(self, errors: bytes) -> Unavailable:
        self.delete()
        return Unavailable(
            "git failed in {path} ({cause}). Nothing is lost. Check that the disk is not full, and sync again.",
            path=self._folder,
            cause=failure_cause(errors),
        )


def _commit_header(parent: str | None, device: str) -> bytes:
    message = f"Sync from {device}"
    header = (
        f"reset {_OUTGOING}\ncommit {_OUTGOING}\ncommitter MemHub <{device}@memhub.invalid> {int(time.time())} +0000\n"
        f"data {len(message)}\n{message}\n"
    )
    return (f"{header}from {parent}\n" if parent else header).encode()


def _take(stream: IO[bytes], size: int, limit: int) -> bytes | None:
    if size <= limit:
        return stream.read(size + 1)[:-1]
    for start in range(0, size + 1, limit):
        stream.read(min(limit, size + 1 - start))
    return None


def _words(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")[:-1]
