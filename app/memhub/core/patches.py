"""The patch format of Codex, which other tools have taken up."""

import re


def patched_files(patch: str) -> list[str]:
    return re.findall(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", patch, re.MULTILINE)
