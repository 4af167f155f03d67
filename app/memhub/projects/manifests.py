"""Reading what a repository is from one commit. The working tree is never opened."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct

from memhub.core.text import N_
from memhub.store.labels import shorten
from memhub.system.git import git_output

_MAX_FILE_BYTES = 64 * 1024
_MAX_VALUE_LENGTH = 300
_GIT_SECONDS = 2
_DEEPER_FOLDERS = (".github/workflows/", ".circleci/")
_LEFT_OUT = (
    *(".*", "node_modules/", "__pycache__/", "dist/", "target/", "vendor/", "venv/"),
    *("*.pem", "*.key", "*.p12", "*.env", "id_rsa*", "id_ed25519*", "credentials*", "secrets*"),
)
# What the mere presence of a file shows. Patterns are in lower case.
_SIGNS: dict[str, dict[str, tuple[str, ...]]] = {
    "Languages": {
        "Python": ("pyproject.toml", "setup.py", "requirements*.txt"),
        "JavaScript": ("package.json",),
        "TypeScript": ("tsconfig.json",),
        "Rust": ("cargo.toml",),
        "Go": ("go.mod",),
        N_("Java or Kotlin"): ("pom.xml", "build.gradle*"),
        "Ruby": ("gemfile",),
        "PHP": ("composer.json",),
        ".NET": ("*.sln", "*.csproj"),
        "Swift": ("package.swift",),
        "Dart": ("pubspec.yaml",),
        "Elixir": ("mix.exs",),
        N_("C or C++"): ("cmakelists.txt",),
    },
    "Package manager": {
        "uv": ("uv.lock",),
        "Poetry": ("poetry.lock",),
        "PDM": ("pdm.lock",),
        "Pipenv": ("pipfile",),
        "pnpm": ("pnpm-lock.yaml",),
        "Yarn": ("yarn.lock",),
        "Bun": ("bun.lock*",),
        "npm": ("package-lock.json",),
    },
    "Task runner": {
        "make": ("makefile",),
        "just": ("justfile",),
        "Task": ("taskfile.y*ml",),
        "tox": ("tox.ini",),
        "nox": ("noxfile.py",),
    },
}
# Files whose names are themselves the fact.
_NAMED = {
    "Containers": ("dockerfile*", "containerfile", "compose.y*ml", "docker-compose*.y*ml", ".devcontainer/"),
    "CI": (".github/workflows/*.y*ml", ".gitlab-ci.yml", ".circleci/config.yml", "azure-pipelines.yml", "jenkinsfile"),
    "Documents": ("readme*", "contributing*", "architecture*", "changelog*", "agents.md", "claude.md", "docs/"),
}


class Fact(Struct):
    name: str
    value: str
    # The files of the commit that show it.
    sources: list[str]


def read_facts(root: Path, commit: str) -> list[Fact] | None:
    """The facts of one commit, most telling first; None if git cannot read it."""
    from memhub.core.redaction import mask_secrets  # Its patterns take a while to compile.

    listing = git_output(root, "ls-tree", "-z", "--long", commit, "--", ".", *_DEEPER_FOLDERS, timeout=_GIT_SECONDS)
    if listing is None:
        return None
    paths, readable = _entries(listing)
    facts = list(_from_names(paths))
    declared = []
    for path in readable:
        if reader := _READERS.get(path.lower()):
            text = git_output(root, "cat-file", "blob", f"{commit}:{path}", timeout=_GIT_SECONDS)
            if text is None:
                return None
            declared += _from_manifest(path, reader, text.removeprefix("\ufeff"))
    return [
        Fact(fact.name, shorten(mask_secrets(fact.value)[0], _MAX_VALUE_LENGTH), fact.sources[:20])
        for fact in (*declared, *facts)
    ]


def _entries(listing: str) -> tuple[list[str], list[str]]:
    """Every path, with `/` after a folder; and the ordinary files that are small enough to read."""
    paths, readable = [], []
    for entry in filter(None, listing.split("\0")):
        details, _, path = entry.partition("\t")
        mode, kind, _, size = details.split()
        paths.append(path if kind == "blob" else f"{path}/")
        if mode.startswith("100") and size.isdigit() and int(size) <= _MAX_FILE_BYTES:
            readable.append(path)
    return paths, readable


def _matching(paths: list[str], patterns: Iterable[str]) -> list[str]:
    return [path for path in paths if any(fnmatchcase(path.lower(), pattern) for pattern in patterns)]


def _from_names(paths: list[str]) -> Iterator[Fact]:
    top = [path for path in paths if "/" not in path.rstrip("/")]
    for name, signs in _SIGNS.items():
        shown = {value: found for value, patterns in signs.items() if (found := _matching(top, patterns))}
        if shown:
            yield Fact(name, ", ".join(shown), [path for found in shown.values() for path in found])
    for name, patterns in _NAMED.items():
        if found := _matching(paths, patterns):
            yield Fact(name, ", ".join(found), found)
    left_out = set(_matching(top, _LEFT_OUT))
    if layout := sorted((path for path in top if path not in left_out), key=lambda path: not path.endswith("/")):
        yield Fact("Top level", ", ".join(layout), [])


def _from_manifest(path: str, reader: Callable[[str], dict[str, Any]], text: str) -> list[Fact]:
    try:
        values = reader(text)
    except (ValueError, AttributeError, TypeError, RecursionError):  # A broken manifest says nothing.
        return []
    return [Fact(name, value, [path]) for name, value in values.items() if value and isinstance(value, str)]


def _package(table: dict[str, Any]) -> str:
    return ": ".join(part for part in (table.get("name"), table.get("description")) if part and isinstance(part, str))


def _pyproject(text: str) -> dict[str, Any]:
    document = tomllib.loads(text)
    project = document.get("project") or document.get("tool", {}).get("poetry", {})
    return {N_("Python package"): _package(project), N_("Python version"): project.get("requires-python")}


def _package_json(text: str) -> dict[str, Any]:
    package = json.loads(text)
    return {
        N_("Node package"): _package(package),
        N_("Node version"): package.get("engines", {}).get("node"),
        "Scripts": ", ".join(package.get("scripts", ())),
    }


def _cargo(text: str) -> dict[str, Any]:
    package = tomllib.loads(text).get("package", {})
    return {N_("Rust crate"): _package(package), N_("Rust version"): package.get("rust-version")}


def _go_mod(text: str) -> dict[str, Any]:
    found = dict(re.findall(r"^(module|go)[ \t]+(\S+)", text, re.M))
    return {N_("Go module"): found.get("module"), N_("Go version"): found.get("go")}


def _makefile(text: str) -> dict[str, Any]:
    return {N_("Make targets"): ", ".join(dict.fromkeys(re.findall(r"^([A-Za-z][\w-]*+)[ \t]*+:(?!:?=)", text, re.M)))}


_READERS = {
    "pyproject.toml": _pyproject,
    "package.json": _package_json,
    "cargo.toml": _cargo,
    "go.mod": _go_mod,
    "makefile": _makefile,
}
