"""The packages that a change adds, read from the manifests before and after it."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from memhub.automation.runs.checkouts import Change, Checkout

# Each package's name, with the section that lists it.
Listed = Iterator[tuple[str, str]]

_NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Dependency(NamedTuple):
    name: str
    section: str
    manifest: str


def added(checkout: Checkout, base: str, tree: str, changes: list[Change]) -> list[Dependency]:
    """Raises ValueError, with the path, for a manifest that the change has made unreadable."""
    before: set[str] = set()
    after: dict[str, Dependency] = {}
    for change in changes:
        reader = next((r for pattern, r in _READERS.items() if fnmatch(PurePosixPath(change.path).name, pattern)), None)
        if reader:
            with suppress(ValueError):
                before |= {name for name, _ in _read(reader, checkout.text(base, change.path), change.path)}
            for name, section in _read(reader, checkout.text(tree, change.path), change.path):
                after[name] = Dependency(name, section, change.path)
    return [dependency for name, dependency in after.items() if name not in before]


def installed_size(top: Path, dependency: Dependency) -> int | None:
    """Bytes on disk, if it is installed beside its manifest."""
    folder = (top / dependency.manifest).parent
    module = dependency.name.replace("-", "_")
    sites = [*folder.glob("*venv/lib/*/site-packages"), *folder.glob("*venv/Lib/site-packages")]
    places = [folder / "node_modules" / dependency.name, folder / "vendor" / dependency.name]
    place = next((path for path in (*places, *(site / module for site in sites)) if path.is_dir()), None)
    return sum(path.lstat().st_size for path in place.rglob("*") if not path.is_dir()) if place else None


def _read(reader: Callable[[str], Listed], text: str, path: str) -> list[tuple[str, str]]:
    try:
        return list(reader(text.removeprefix("\ufeff"))) if text.strip() else []
    except (ValueError, TypeError, AttributeError):
        raise ValueError(path) from None


def _sections(table: dict[str, Any], names: Iterable[str]) -> Listed:
    return ((package, section) for section in names for package in table.get(section) or ())


def _requirements(lines: Iterable[Any], section: str) -> Listed:
    for line in lines:
        if isinstance(line, str) and (found := re.match(r"\s*(?:-e\s+)?(\w+\+\S+|[A-Za-z0-9][\w.-]*)", line)):
            yield re.sub(r"[_.]+", "-", found[1]).lower(), section


def _pyproject(text: str) -> Listed:
    table = tomllib.loads(text)
    project, poetry = table.get("project", {}), table.get("tool", {}).get("poetry", {})
    groups = [
        ("dependencies", project.get("dependencies", ())),
        ("dependencies", poetry.get("dependencies", {}).keys() - {"python"}),
        *project.get("optional-dependencies", {}).items(),
        *table.get("dependency-groups", {}).items(),
        *((name, group.get("dependencies", ())) for name, group in poetry.get("group", {}).items()),
    ]
    for section, lines in groups:
        yield from _requirements(lines, section)


def _cargo(text: str) -> Listed:
    table = tomllib.loads(text)
    for part in (table, table.get("workspace", {}), *table.get("target", {}).values()):
        yield from _sections(part, ("dependencies", "dev-dependencies", "build-dependencies"))


def _by_pattern(pattern: str) -> Callable[[str], Listed]:
    return lambda text: ((name, "dependencies") for name in re.findall(pattern, text, re.M))


_READERS: dict[str, Callable[[str], Listed]] = {
    "package.json": lambda text: _sections(json.loads(text), _NPM_SECTIONS),
    "composer.json": lambda text: _sections(json.loads(text), ("require", "require-dev")),
    "pyproject.toml": _pyproject,
    "requirements*.txt": lambda text: _requirements(text.splitlines(), "dependencies"),
    "Cargo.toml": _cargo,
    "go.mod": _by_pattern(r"^\s*(?:require\s+)?([\w.-]+\.\w+/\S+)\s+v\S+(?!.*// indirect)\s*(?://.*)?$"),
    "Gemfile": _by_pattern(r"""^\s*gem\s+["']([^"']+)"""),
}
