"""Instruction files, and when each holds: always, for some files, in some situations, or only when asked for."""

import re
from collections.abc import Iterator
from pathlib import Path

from memhub.core.text import Text
from memhub.transfer.imports import places
from memhub.transfer.imports.formats import outline
from memhub.transfer.imports.formats.page import Page
from memhub.transfer.imports.source import Found

# As Cursor, Claude Code, Copilot and Kiro name them.
_PATTERNS = ("globs", "paths", "applyto", "filematchpattern")
_EVERY_FILE = {"*", "**", "**/*", "*.*", "**/*.*", "**/**"}
_ALWAYS = {"alwaysapply": "true", "trigger": "always_on", "inclusion": "always"}
_WHEN_ASKED = {"trigger": "manual", "inclusion": "manual"}
_NESTED_KEY = re.compile(r"(?m)^ +[\w -]+:")


def read(page: Page) -> Iterator[Found]:
    facts = {name: value.strip().lower() for name, value in page.facts.items()}
    is_always = bool(_ALWAYS.items() & facts.items())
    named = [] if is_always else _patterns(page)
    page.common["applies_to"] = _below_top(page, [] if _EVERY_FILE.intersection(named) else named)
    if page.path.name.casefold() == "claude.local.md":
        page.common["private"] = True
    blocks = _structured(page.text) or outline.blocks(page.text)
    is_optional = "alwaysapply" in facts or facts.get("trigger") == "model_decision"
    when = " ".join(page.facts.get("description", "").split())
    if has_condition := is_optional and not (is_always or named) and bool(when):
        for block in blocks:  # The model decides by the description, so that is the condition.
            block.under = list(dict.fromkeys([when.rstrip(".。"), *block.under]))
    elif _WHEN_ASKED.items() & facts.items() or (is_optional and not (is_always or named)):
        page.common["tier"] = "archive"
    said = (*_PATTERNS, *_ALWAYS, "status", "date", "created", *(("description",) if has_condition else ()))
    for name in (name for name in page.facts if name not in said):
        yield page.left_out(0, Text("In its front matter: {name}: {words}", name=name, words=page.facts[name][:100]))
    yield from page.statements(blocks)


def _patterns(page: Page) -> list[str]:
    listed = ",".join(page.facts.get(name, "") for name in _PATTERNS).strip(", ")
    listed = listed[1:-1] if re.fullmatch(r"\[.*\]", listed) else listed
    # A space parts two patterns only where each has a wildcard, since a folder's name may have one.
    parts = (each.strip("\"' ") for each in re.split(r",(?![^{]*\})", listed))
    spaced = (each.split() if all("*" in word for word in each.split()) else [each] for each in parts)
    found = (each.removeprefix("./") for several in spaced for each in several)
    return [each for each in dict.fromkeys(found) if each and each not in ("null", "~")]


def _below_top(page: Page, patterns: list[str]) -> list[str]:
    """Rules in a subfolder are for that folder's files."""
    folder, top = places.applies_in(page.path), Path(page.source.project or "")
    if not (folder and top.is_absolute() and folder.resolve().is_relative_to(top) and folder.resolve() != top):
        return [each.removeprefix("/") if "/" in each[1:].rstrip("/") else each for each in patterns]
    below = re.sub(r"[\[\]{}*?]", r"\\\g<0>", folder.resolve().relative_to(top).as_posix())
    return [f"{below}/{'' if '/' in each else '**/'}{each.removeprefix('/')}" for each in patterns] or [f"{below}/**"]


def _structured(text: str) -> list[outline.Block]:
    """Rules that are written as JSON or YAML mean what their nesting says, so each top-level key stays whole."""
    if text.lstrip().startswith("{"):
        return [outline.Block(0, [], re.sub(r"\n\s*", " ", text.strip()))]
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith((" ", "#"))]
    if len(_NESTED_KEY.findall(text)) < 3 or not all(re.match(r"[\w -]+:", line) for line in lines) or not lines:
        return []
    parts = re.finditer(r"(?m)^(?:#.*\n)*\w.*(?:\n(?: .*|$))*", text)
    return [outline.Block(text.count("\n", 0, part.start()), [], part[0].strip()) for part in parts]
