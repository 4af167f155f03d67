"""Servers that a tool has for one project only. Their files are read and never changed, and are not trusted."""

import hmac
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from memhub.clients.catalog import CLIENTS
from memhub.clients.content import SERVER_NAME
from memhub.clients.dialect import Dialect
from memhub.clients.parts import Client
from memhub.configs.document import BadConfig
from memhub.configs.draft import Draft
from memhub.configs.plan import real_path
from memhub.core.call import Call
from memhub.core.errors import HubError, NotFound, as_hub_error
from memhub.extensions.servers.definition import Definition, one_line
from memhub.extensions.servers.entries import DEFINING_KEYS, read_entry
from memhub.extensions.servers.inventory import Copy, Inventory
from memhub.projects.place import locate
from memhub.store import local
from memhub.store.database import sql

_LARGEST_FILE_KB = 256
# Each tool's files in a project, with the name that a folder must hold to have that file.
_PLACES = [
    (client, place[2:], place.split("/")[1])
    for client in CLIENTS.values()
    for place in (client.server.places if client.server else ())
    if place.startswith("./")
]


@dataclass(frozen=True, repr=False)
class ProjectServer:
    # It changes with the definition, so choosing by it approves exactly what was shown beside it.
    id: str
    name: str
    client: Client
    folder: Path
    file: Path
    # As it runs in its project.
    definition: Definition

    @cached_property
    def portable(self) -> Definition:
        """As another tool must have it."""
        return anchored(self.definition, self.folder)

    def require_folder(self) -> None:
        if any(str(self.folder) in text for text in self.portable.texts) and not os.path.lexists(self.folder):
            raise NotFound("{server} runs in {path}, which no longer exists.", server=self.name, path=self.folder)

    def as_source(self) -> Copy:
        self.require_folder()
        return Copy(self.client, "on", None, self.portable)


class ProjectServers:
    def __init__(self, call: Call, inventory: Inventory) -> None:
        self.faults: list[HubError] = []
        self._found: dict[str, ProjectServer] = {}
        self._key = local.device_id().encode()
        self._global_files = set(map(real_path, inventory.files.values()))
        folders = [path for (path,) in sql("SELECT path FROM project_folder")]
        if call.caller.folder and (place := locate(call.caller.folder)):
            folders += [str(place.root), call.caller.folder]
        folders += inventory.connected_folders
        for id in inventory.documents:
            with self._noting_faults(inventory.files[id]):
                folders += self._read_global_file(inventory, CLIENTS[id])
        # Asking a network share that is away would hold everything up.
        local_folders = [folder for folder in folders if _is_folder_name(folder) and folder[:2] not in ("//", "\\\\")]
        self.folders = list(dict.fromkeys(map(Path, local_folders)))
        for folder in self.folders:
            self._read_folder(folder)
        self.servers = sorted(self._found.values(), key=lambda s: (str(s.folder).casefold(), s.name.casefold()))

    def server(self, id: str) -> ProjectServer:
        if id in self._found:
            return self._found[id]
        if named := [f"{each.id} ({each.client.name}, {each.folder})" for each in self.servers if each.name == id]:
            raise NotFound("Give the id of {server}, not its name: {nearest}.", server=id, nearest=named[:10])
        if not re.fullmatch("[0-9a-f]{10}", id):
            raise NotFound(
                "'{id}' is not the id of a project's server. 'memhub server list' shows those ids.", id=id[:80]
            )
        raise NotFound(
            "No project's server has the id '{id}'. An id changes with its definition: look at the list again.", id=id
        )

    def _read_global_file(self, inventory: Inventory, client: Client) -> list[str]:
        """Returns the folders that it names."""
        assert client.server
        document, (projects, key) = inventory.documents[client.id], (client.server.projects, client.server.key)
        folders = list(filter(_is_folder_name, document.members(projects))) if projects else []
        for folder in folders:
            if document.get((*projects, folder, *key)):
                with self._noting_faults(document.path):
                    self._add(client, Path(folder), document.path, document.members((*projects, folder, *key)))
        return folders

    def _read_folder(self, folder: Path) -> None:
        with self._noting_faults(folder):
            try:
                names = set(os.listdir(folder))  # noqa: PTH208 - one call for each folder, and no Path for each name
            except (FileNotFoundError, NotADirectoryError):
                return
            for client, place, first_name in _PLACES:
                if first_name in names and os.path.lexists(file := folder / place):
                    with self._noting_faults(file):
                        self._read_file(client, folder, file)

    def _read_file(self, client: Client, folder: Path, file: Path) -> None:
        assert client.server
        if real_path(file) in self._global_files:  # The home folder is often among a tool's projects.
            return
        if file.is_file() and file.stat().st_size > _LARGEST_FILE_KB * 1024:
            raise BadConfig(
                "{path} is over {size} KB, so its servers are not listed.", path=file, size=_LARGEST_FILE_KB
            )
        self._add(client, folder, file, Draft(file, client.server.format).document.members(client.server.key))

    def _add(self, client: Client, folder: Path, file: Path, entries: dict[str, Any]) -> None:
        assert client.server
        for name, entry in entries.items():
            with self._noting_faults(file):
                definition = read_entry(client, with_folder_named(entry, client.server.dialect, folder))
                # With no such key it only adjusts a server that is defined elsewhere.
                if definition is None and isinstance(entry, dict) and entry.keys() & DEFINING_KEYS:
                    raise BadConfig(
                        "In {path}, {server} names no program or address.", path=file, server=one_line(name)
                    )
                if name == SERVER_NAME or definition is None:
                    continue
                if not name.isprintable() or not _is_text("".join([*definition.texts, *definition.names])):
                    raise _unreadable_entry(file)
                # Keyed, since a plain digest would let a short password be guessed from it.
                identity = ascii((client.id, str(folder), str(file), name, vars(definition))).encode()
                id = hmac.new(self._key, identity, "sha256").hexdigest()[:10]
                self._found[id] = ProjectServer(id, name, client, folder, file, definition)

    @contextmanager
    def _noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (HubError, OSError) as error:
            self.faults.append(as_hub_error(error))
        except RecursionError:
            self.faults.append(_unreadable_entry(path))


def _unreadable_entry(file: Path) -> BadConfig:
    return BadConfig("{path} has a server whose name or settings are not plain text. It is not listed.", path=file)


def _is_folder_name(text: str) -> bool:
    return _is_text(text) and os.path.isabs(text)  # noqa: PTH117 - far quicker


def _is_text(text: str) -> bool:
    """JSON can spell a NUL and half a surrogate pair, which no path, page or command can hold."""
    return "\0" not in text and text.encode(errors="replace").decode() == text


_PROJECT_FOLDER = r"\$\{(?:workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR(?::-[^}]*)?)\}"
_SEPARATORS = re.compile(r"""[\s=,;:&|"'()]+""")
_ROOTED = re.compile(r"[/\\~$%@]|[A-Za-z]:[/\\]")
_PLAINLY_RELATIVE = re.compile(
    r"""(?<![^\s=,;:"'])\.\.?(?![^\s/\\,;:"'])|\$PWD\b|\$\{PWD|\$\(pwd\)|%CD%|sqlite:///\w"""
)
# It may not have been built or created yet.
_FILE_NAME = re.compile(r"\.(?:[cm]?[jt]s|py|rb|php|sh|ps1|jar|dll|exe|json|ya?ml|toml|env|db|sqlite3?)$")
_PATH_VARIABLE = re.compile(r"PATH|DIR|ROOT|FILE|FOLDER|HOME", re.IGNORECASE)
# Programs that look for a manifest in the folder where they start.
_PROJECT_RUNNER = re.compile(
    r"(?:^|[\s/\\])(?:(?:npm|bun|uv|poetry|pipenv|pdm|hatch|pixi|cargo|go|dotnet|bundle|deno|docker)(?:\.exe|\.cmd)?"
    r"(?: -\S+){0,9} (?:(?<!docker )run|start|task|compose|(?<!docker )exec)"
    r"|(?:pnpm|yarn)(?:\.cmd)?(?! dlx)|make|just|mix|mvn|gradle|docker-compose)(?: |$)"
)


def with_folder_named(entry: Any, dialect: Dialect, folder: Path) -> Any:
    """The entry with the folder itself wherever its tool would fill that in."""
    spellings = [_PROJECT_FOLDER, *([re.escape(dialect.variable) + r"PWD\}"] if dialect.variable else [])]
    pattern = re.compile("|".join(spellings + ([r"\$PWD\b"] if dialect.bare_variables else [])))

    def named(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: named(member) for key, member in value.items()}
        if isinstance(value, list):
            return [named(item) for item in value]
        return pattern.sub(lambda _: str(folder), value) if isinstance(value, str) else value

    return named(entry)


def anchored(definition: Definition, folder: Path) -> Definition:
    """With a full `cwd` if it needs one. Rewriting its arguments instead would be a guess at which are paths."""
    if definition.transport != "stdio":
        return definition
    if any("$CLAUDE_PROJECT_DIR" in word for word in definition.words):  # Left for a shell, which others give none.
        return replace(definition, depends_on="$CLAUDE_PROJECT_DIR")
    if not definition.cwd and not _needs_its_folder(definition, folder):
        return definition
    cwd = definition.cwd if _ROOTED.match(definition.cwd) else os.path.normpath(folder / definition.cwd)
    program, *arguments = definition.words
    # Systems disagree on whether a program is looked for before or after the change of folder.
    if _is_relative_program(program):
        program = os.path.normpath(Path(cwd, program))
    return replace(definition, words=[program, *arguments], cwd=cwd)


def _needs_its_folder(definition: Definition, folder: Path) -> bool:
    """When in doubt it does: a needless `cwd` is shown and harmless, and a missing one runs another project's file."""
    program, *arguments = definition.words
    paths = [value for name, value in definition.env.items() if _PATH_VARIABLE.search(name) or re.search("[./]", value)]
    modules = [name.partition(".")[0] for flag, name in zip(definition.words, arguments, strict=False) if flag == "-m"]
    return bool(
        _is_relative_program(program)
        or _PROJECT_RUNNER.search(" ".join(definition.words).replace("docker.exe", "docker"))
        or any(_has(folder, name) or _has(folder, f"{name}.py") for name in modules)
        or any(_holds_relative_path(text, folder) for text in (*program.split()[1:], *arguments, *paths))
    )


def _is_relative_program(program: str) -> bool:
    first = program.partition(" ")[0]
    return not _ROOTED.match(first) and ("/" in first or "\\" in first)


def _holds_relative_path(text: str, folder: Path) -> bool:
    if _PLAINLY_RELATIVE.search(text) or (not _ROOTED.match(text) and _has(folder, text)):
        return True
    # What follows a space in a full path, or a sign in an address, only looks like a file's name.
    is_whole = _ROOTED.match(text.rpartition("=")[2]) or "://" in text
    for word in _SEPARATORS.split(text):
        if word and not _ROOTED.match(word):
            first_part = next(iter(PureWindowsPath(word).parts), "")
            if _has(folder, first_part) or (_FILE_NAME.search(word) and not is_whole):
                return True
    return False


def _has(folder: Path, name: str) -> bool:
    return bool(name) and os.path.lexists(folder / name)
