"""Desktop apps, and the tools that are connected by hand."""

from memhub.clients.dialect import Dialect, either, marked
from memhub.clients.parts import Client, ManualStep, Server, paste_instructions, skill_in
from memhub.core.text import N_

# The Microsoft Store build reads its own copy of AppData.
_CLAUDE_FOLDERS = ("windows:<local>/Packages/Claude_*/LocalCache/Roaming/Claude", "<app>/Claude")
_JAN_FOLDERS = ("linux:<data>/Jan", "<app>/Jan")

_ADD_SERVER = (
    ManualStep("In the tool's settings, add a local (stdio) MCP server. If it takes JSON, paste this.", "json"),
    ManualStep("If it asks for a command instead, use this.", "command"),
    ManualStep("Add these lines to its custom instructions or system prompt.", "instructions"),
    ManualStep("Restart it, and ask it to remember something."),
)
_IF_IT_HAS_MCP = ManualStep("MemHub knows no file of this tool that is safe to edit. Look for MCP in its settings.")

CLIENTS = (
    Client(
        "claude-desktop",
        "Claude Desktop",
        (Server(tuple(f"{folder}/claude_desktop_config.json" for folder in _CLAUDE_FOLDERS)),),
        signs=_CLAUDE_FOLDERS,
        manual=(
            ManualStep(
                "While Claude runs, it may write over its config. If MemHub is missing there, quit Claude fully and "
                "repair the connection, or install MemHub's extension in it."
            ),
            *paste_instructions("In Claude's settings, add these lines to your personal preferences."),
        ),
    ),
    Client(
        "workbuddy",
        "WorkBuddy",
        (
            Server(("~/.workbuddy/mcp.json", "~/.workbuddy-ai/mcp.json"), dialect=Dialect(marked("type", "http"))),
            skill_in("~/.workbuddy/skills", "~/.workbuddy-ai/skills"),
        ),
        signs=("~/.workbuddy", "~/.workbuddy-ai"),
        skills=("~/.workbuddy/skills", "~/.workbuddy-ai/skills"),
        approval=N_("Restart WorkBuddy, and trust the memhub server in its MCP settings."),
        manual=paste_instructions("Add these lines to your project's AGENTS.md."),
    ),
    Client(
        "lm-studio",
        "LM Studio",
        (Server(("~/.lmstudio/mcp.json", "~/.cache/lm-studio/mcp.json"), dialect=Dialect(either("url"))),),
        programs=("lms",),
        signs=("~/.lmstudio", "~/.cache/lm-studio"),
        manual=paste_instructions("Switch on mcp/memhub in the chat, and add these lines to its system prompt."),
    ),
    Client(
        "jan",
        "Jan",
        (
            Server(
                tuple(f"{folder}/data/mcp_config.json" for folder in _JAN_FOLDERS),
                dialect=Dialect(marked("type", "http", command="", args=[])),
                always={"env": {}, "active": True},
            ),
        ),
        signs=_JAN_FOLDERS,
        manual=paste_instructions("Add these lines to your assistant's instructions in Jan."),
    ),
    Client("qclaw", "QClaw", signs=("~/.qclaw",), manual=(_IF_IT_HAS_MCP, *_ADD_SERVER)),
    Client("marvis", "Marvis", signs=("<app>/Tencent/Marvis",), manual=(_IF_IT_HAS_MCP, *_ADD_SERVER)),
    Client("coze", "Coze", signs=("~/.coze",), manual=(_IF_IT_HAS_MCP, *_ADD_SERVER)),
    Client(
        "ollama",
        "Ollama front ends",
        programs=("ollama",),
        signs=("~/.ollama",),
        manual=(ManualStep("Ollama itself takes no MCP servers. Set up the app that you chat in."), *_ADD_SERVER),
    ),
    Client("other", "Any other tool", manual=_ADD_SERVER),
)
