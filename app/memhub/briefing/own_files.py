"""The instruction files that a tool loads by itself. What they say need not be told to it again."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memhub.core.call import Call
from memhub.memory.models import Memory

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
# The rules that a tool applies by itself, where they hold.
_RULES = {
    "claude-code": (".claude/rules/",),
    "cursor": (".cursor/rules/", ".cursorrules"),
    "copilot": (".github/instructions/",),
    "vscode": (".github/instructions/", ".github/copilot-instructions.md"),
    "windsurf": (".windsurf/rules/", ".windsurfrules"),
    "cline": (".clinerules",),
    "kiro": (".kiro/steering/",),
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

    def say(self, memory: Memory) -> bool:
        """As whole lines, so that "use tabs" is not found in "never use tabs"."""
        file, root = memory.provenance.get("file", ""), self._call.scope.root
        if root and file.startswith(_RULES.get(self._call.caller.name, ())) and os.path.lexists(Path(root, file)):
            return True
        # An import puts a line's headings before it.
        under = memory.provenance.get("under", "")
        parts = (under.rpartition(" › ")[2], memory.text.removeprefix(f"{under}: "))
        return bool(self._lines) and all(_bare(part) in self._lines for part in parts)


def _bare(text: str) -> str:
    """Each line between line breaks, without its bullet, emphasis, case and full stop."""
    lines = (re.sub(r"^\W*(?:\d+[.)])?|[.。:：*`\s]+$|[*`]", "", line).strip().casefold() for line in text.splitlines())
    return "".join(f"\n{line}\n" for line in lines if line)
