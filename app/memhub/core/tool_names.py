"""The ways that people write an AI tool's name.

Every layer needs these, and the catalogue is both above most of them and slow to load. A test holds the two together.
"""

import unicodedata

TOOL_NAMES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "qwen": "Qwen Code",
    "copilot": "Copilot CLI",
    "mimo": "MiMo Code",
    "codebuddy": "CodeBuddy",
    "hermes": "Hermes",
    "openclaw": "OpenClaw",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "windsurf": "Windsurf",
    "cline": "Cline",
    "continue": "Continue",
    "zed": "Zed",
    "kiro": "Kiro",
    "antigravity": "Antigravity",
    "claude-desktop": "Claude Desktop",
    "workbuddy": "WorkBuddy",
    "lm-studio": "LM Studio",
    "jan": "Jan",
    "qclaw": "QClaw",
    "marvis": "Marvis",
    "coze": "Coze",
    "ollama": "Ollama front ends",
}
TOOL_IDS = tuple(TOOL_NAMES)
# Names that differ from the id in more than capitals and spacing. "Claude" is not one, since two tools have it.
_OTHER_NAMES = {
    "claude-code": ("Claude Code CLI", "Claude CLI"),
    "codex": ("Codex CLI", "OpenAI Codex"),
    "gemini": ("Gemini CLI",),
    "qwen": ("Qwen Code",),
    "copilot": ("Copilot CLI", "GitHub Copilot CLI"),
    "mimo": ("MiMo Code",),
    "hermes": ("Hermes Agent",),
    "vscode": ("Visual Studio Code",),
    "ollama": ("Ollama front ends",),
}


def _letters(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKC", name).casefold() if letter not in " \t-_.")


_IDS = {_letters(name): id for id in TOOL_IDS for name in (id, *_OTHER_NAMES.get(id, ()))}


def tool_id(name: str) -> str | None:
    """The tool that a name means, whatever its capitals and spacing."""
    return _IDS.get(_letters(name))


def agent_name(name: str) -> str:
    """A name as it is stored and compared: a tool's id, or else the name as it was given."""
    return tool_id(name) or name
