"""The instruction files that a tool loads by itself. What they say need not be told to it again."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memhub.core.call import Call

# By tool: its files in a project, and those in the user's home.
_FILES = {
    "claude-code": (("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), (".claude/CLAUDE.md",)),
    "codex": (("AGENTS.md",), (".codex/AGENTS.md",)),
    "gemini": (("GEMINI.md",), (".gemini/GEMINI.md",)),
    "qwen": (("QWEN.md",), (".qwen/QWEN.md",)),
    "opencode": (("AGENTS.md",), (".config/opencode/AGENTS.md",)),
    "copilot": (("AGENTS.md", ".github/copilot-instructions.md"), ()),
    "cursor": (("AGENTS.md",), ()),
}
# Codex reads no more than this.
_MOST_BYTES = 32 * 1024


class OwnFiles:
    def __init__(self, call: Call) -> None:
        self._call = call

    @cached_property
    def _lines(self) -> str:
        """Read when first asked about, since most prompts bring no memory."""
        in_project, in_home = _FILES.get(self._call.caller.name, ((), ()))
        root, lines = self._call.scope.root, ""
        paths = [Path(root, name) for name in in_project] if root else []
        for path in (*paths, *(Path.home() / name for name in in_home)):
            with suppress(OSError), path.open("rb") as file:
                lines += _bare(file.read(_MOST_BYTES).decode(errors="replace"))
        return lines

    def say(self, text: str) -> bool:
        """As whole lines, so that "use tabs" is not found in "never use tabs"."""
        return bool(self._lines) and _bare(text) in self._lines


def _bare(text: str) -> str:
    """Each line between line breaks, without its bullet, emphasis, case and full stop."""
    lines = (re.sub(r"^\W*(?:\d+[.)])?|[.。*`\s]+$|[*`]", "", line).strip().casefold() for line in text.splitlines())
    return "".join(f"\n{line}\n" for line in lines if line)
