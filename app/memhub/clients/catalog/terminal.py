"""Agents that run in a terminal."""

import re
from dataclasses import replace

from memhub.clients.content import PRE_APPROVED_TOOLS
from memhub.clients.dialect import TYPED, Dialect, either, marked
from memhub.clients.hook_code import OPENCODE_PLUGIN
from memhub.clients.parts import (
    Approvals,
    Client,
    Event,
    History,
    Hooks,
    Instructions,
    InstructionsListed,
    ManualStep,
    Plugin,
    PolicyFile,
    Server,
    paste_instructions,
    skill_in,
)
from memhub.core.text import N_

SHARED_SKILLS = ("~/.agents/skills", "./.agents/skills")
COPILOT_INSTRUCTIONS = Instructions(
    ("~/.copilot/instructions/memhub.instructions.md", "./.github/instructions/memhub.instructions.md"),
    front_matter='---\napplyTo: "**"\n---\n',
)
COPILOT_HOOKS = Hooks(
    ("~/.copilot/hooks/memhub.json",),
    {
        "session-start": Event("sessionStart"),
        "prompt": Event("userPromptSubmitted"),
        "pre-edit": Event("preToolUse", "create|edit"),
        "tool-used": Event("postToolUse", "view|create|edit|bash|powershell"),
    },
    layout="by_shell",
    version=1,
    client="copilot",
)

_CLAUDE_SETTINGS = ("~/.claude/settings.json", "./.claude/settings.local.json")
_GEMINI_SETTINGS = ("~/.gemini/settings.json", "./.gemini/settings.json")
_QWEN_SETTINGS = ("~/.qwen/settings.json", "./.qwen/settings.json")
_OPENCODE_CONFIG = (
    "<config>/opencode/opencode.jsonc",
    "<config>/opencode/opencode.json",
    "./opencode.json",
    "./opencode.jsonc",
)
# A file of our own: creating AGENTS.md would hide the CLAUDE.md that OpenCode reads in its absence.
_OPENCODE_INSTRUCTIONS = Instructions(("<config>/opencode/memhub.md", "./.opencode/memhub.md"))
_OPENCODE_DIALECT = Dialect(either("url", type="remote"), variable="{env:")
_GEMINI_DIALECT = Dialect(
    {"http": ("httpUrl", {}), "sse": ("url", {"type": "sse"})}, variable="${", bare_variables=True, takes_cwd=True
)

CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        (
            # Without alwaysLoad the model sees only our tools' names until it searches for them.
            Server(
                ("~/.claude.json", "./.mcp.json"),
                type="stdio",
                dialect=TYPED,
                ours={"alwaysLoad": True},
                projects=("projects",),
            ),
            Approvals(_CLAUDE_SETTINGS, ("permissions", "allow"), "mcp__memhub__{}"),
            Instructions(("~/.claude/CLAUDE.md", "./.claude/rules/memhub.md")),
            Hooks(
                _CLAUDE_SETTINGS,
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event(
                        "PreToolUse", "Edit|Write|NotebookEdit|mcp__memhub__task|mcp__memhub__claim_files"
                    ),
                    "tool-used": Event("PostToolUse", "Read|Edit|Write|NotebookEdit|Bash"),
                    "tool-failed": Event("PostToolUseFailure", "Bash|PowerShell"),
                    "subagent-start": Event("SubagentStart"),
                    "subagent-stop": Event("SubagentStop"),
                },
                windows_shell=None,
                off_switch=("disableAllHooks",),
            ),
            skill_in("~/.claude/skills", "./.claude/skills"),
        ),
        programs=("claude",),
        history=History("claude", ("~/.claude/projects",), (), ("--resume",)),
        signs=("~/.claude.json", "~/.claude"),
        moves=(("~/.claude.json", "$CLAUDE_CONFIG_DIR/.claude.json"), ("~/.claude", "$CLAUDE_CONFIG_DIR")),
        skills=("~/.claude/skills", "./.claude/skills"),
        tested="2.1.358",
        headless=True,
    ),
    Client(
        "codex",
        "Codex",
        (
            Server(
                ("~/.codex/config.toml", "./.codex/config.toml"),
                ("mcp_servers",),
                format="toml",
                dialect=Dialect(
                    {"http": ("url", {})},
                    "http_headers",
                    forwards_variables=True,
                    takes_cwd=True,
                    names=re.compile(r"[\w-]+", re.ASCII),
                ),
                approvals={"tools": {tool: {"approval_mode": "approve"} for tool in PRE_APPROVED_TOOLS}},
                projects=("projects",),
            ),
            Instructions(
                ("?~/.codex/AGENTS.override.md", "~/.codex/AGENTS.md", "?./AGENTS.override.md", "./AGENTS.md")
            ),
            Hooks(
                ("~/.codex/hooks.json", "./.codex/hooks.json"),
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event("PreToolUse", "apply_patch"),
                    "tool-used": Event("PostToolUse", "Bash|apply_patch"),
                    "subagent-stop": Event("SubagentStop"),
                },
            ),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("codex",),
        history=History("codex", ("~/.codex",), (), ("resume",)),
        signs=("~/.codex",),
        moves=(("~/.codex", "$CODEX_HOME"),),
        skills=("~/.codex/skills", *SHARED_SKILLS),
        tested="0.177.3",
        headless=True,
        lists_models=("debug", "models"),
        approval=N_("In Codex, type /hooks and trust MemHub's hooks: it runs none until you do."),
    ),
    Client(
        "gemini",
        "Gemini CLI",
        (
            Server(
                _GEMINI_SETTINGS, dialect=_GEMINI_DIALECT, allow_list=("mcp", "allowed"), deny_list=("mcp", "excluded")
            ),
            # Not `trust: true`, which would approve `forget` too.
            PolicyFile(("~/.gemini/policies/memhub.toml",)),
            # It warns that this list is to go, but reads no policy file in a project.
            Approvals(_GEMINI_SETTINGS[1:], ("tools", "allowed"), "mcp_memhub_{}"),
            Approvals(_GEMINI_SETTINGS[:1], ("tools", "allowed"), "mcp_memhub_{}", is_former=True),
            Instructions(("~/.gemini/GEMINI.md", "./GEMINI.md")),
            Hooks(
                _GEMINI_SETTINGS,
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("BeforeAgent"),
                    "pre-edit": Event("BeforeTool", "write_file|replace"),
                    "tool-used": Event("AfterTool", "read_file|write_file|replace|run_shell_command"),
                },
            ),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("gemini",),
        history=History("gemini", ("~/.gemini/tmp",), ("-i",), ("--resume",)),
        signs=("~/.gemini/settings.json",),
        moves=(("~/.gemini", "$GEMINI_CLI_HOME/.gemini"), ("~/.agents", "$GEMINI_CLI_HOME/.agents")),
        skills=("~/.gemini/skills", "./.gemini/skills", *SHARED_SKILLS),
        tested="0.72.0",
        headless=True,
        manual=(ManualStep("Trust the folder when Gemini CLI asks: it starts no MCP server in an untrusted one."),),
    ),
    Client(
        "opencode",
        "OpenCode",
        (
            Server(
                _OPENCODE_CONFIG,
                ("mcp",),
                type="local",
                joins_command=True,
                env_key="environment",
                dialect=_OPENCODE_DIALECT,
            ),
            _OPENCODE_INSTRUCTIONS,
            InstructionsListed(_OPENCODE_CONFIG, ("instructions",), _OPENCODE_INSTRUCTIONS),
            Plugin(
                ("<config>/opencode/plugins/memhub.js", "./.opencode/plugins/memhub.js"),
                OPENCODE_PLUGIN,
                ("session-start", "prompt", "pre-edit", "tool-used"),
                ("write", "edit", "apply_patch"),
            ),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("opencode",),
        history=History("opencode", ("<data>/opencode",), ("--prompt",), ("--session",)),
        signs=("<config>/opencode",),
        skills=("<config>/opencode/skills", "./.opencode/skills", *SHARED_SKILLS),
        tested="1.19.5",
        never_asks=True,
        headless=True,
        lists_models=("models",),
    ),
    Client(
        "qwen",
        "Qwen Code",
        (
            Server(
                _QWEN_SETTINGS,
                dialect=replace(
                    _GEMINI_DIALECT, remotes={"http": ("httpUrl", {}), "sse": ("url", {})}, assumes_sse=True
                ),
                ours={"alwaysLoadTools": True},
                allow_list=("mcp", "allowed"),
                deny_list=("mcp", "excluded"),
            ),
            Approvals(_QWEN_SETTINGS, ("permissions", "allow"), "mcp__memhub__{}"),
            Instructions(("~/.qwen/QWEN.md", "./QWEN.md")),
            Hooks(
                _QWEN_SETTINGS,
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event("PreToolUse", "write_file|edit"),
                    "tool-used": Event("PostToolUse", "read_file|write_file|edit|run_shell_command"),
                    "tool-failed": Event("PostToolUseFailure", "run_shell_command"),
                    "subagent-stop": Event("SubagentStop"),
                },
                names_shell=True,
            ),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("qwen",),
        history=History("qwen", ("~/.qwen/projects",), ("-i",), ("--resume",)),
        signs=("~/.qwen",),
        moves=(("~/.qwen", "$QWEN_HOME"),),
        skills=("~/.qwen/skills", "./.qwen/skills", *SHARED_SKILLS),
        tested="0.24.4",
        headless=True,
    ),
    Client(
        "copilot",
        "Copilot CLI",
        (
            Server(
                ("~/.copilot/mcp-config.json",),
                type="local",
                dialect=replace(TYPED, takes_cwd=True),
                always={"tools": ["*"]},
            ),
            COPILOT_INSTRUCTIONS,
            COPILOT_HOOKS,
            skill_in(*SHARED_SKILLS),
        ),
        programs=("copilot",),
        history=History("copilot", ("~/.copilot/session-state",), ("-i",), ("--resume",)),
        signs=("~/.copilot",),
        moves=(("~/.copilot", "$COPILOT_HOME"),),
        skills=("~/.copilot/skills", "./.github/skills", *SHARED_SKILLS),
        tested="1.0.102",
        headless=True,
        manual=(ManualStep("Copilot CLI asks before it first saves a memory. Allow it there."),),
    ),
    Client(
        "mimo",
        "MiMo Code",
        (
            Server(
                (
                    "<config>/mimocode/mimocode.jsonc",
                    "<config>/mimocode/mimocode.json",
                    "windows:<local>/mimocode/mimocode.jsonc",
                    "windows:<local>/mimocode/mimocode.json",
                ),
                ("mcp",),
                type="local",
                joins_command=True,
                env_key="environment",
                dialect=_OPENCODE_DIALECT,
            ),
            # No prompt hook: it keeps a session's first system prompt, so a later message would be lost.
            Plugin(
                ("<config>/mimocode/plugins/memhub.js", "windows:<local>/mimocode/plugins/memhub.js"),
                OPENCODE_PLUGIN,
                ("session-start", "pre-edit", "tool-used"),
                ("write", "edit", "multiedit", "apply_patch"),
            ),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("mimo",),
        signs=("<config>/mimocode", "windows:<local>/mimocode"),
        moves=(("<config>/mimocode", "$MIMOCODE_HOME/config"), ("<local>/mimocode", "$MIMOCODE_HOME/config")),
        skills=SHARED_SKILLS,
        headless=True,
        lists_models=("models",),
        manual=paste_instructions("Add these lines to your project's AGENTS.md."),
    ),
    Client(
        "codebuddy",
        "CodeBuddy",
        (
            Server(
                ("~/.codebuddy/.mcp.json", "~/.codebuddy/mcp.json", "?~/.codebuddy.json"), type="stdio", dialect=TYPED
            ),
            Instructions(("~/.codebuddy/CODEBUDDY.md",)),
            Hooks(
                ("~/.codebuddy/settings.json",),
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event("PreToolUse", "^(Edit|MultiEdit|Write|NotebookEdit)$"),
                    "tool-used": Event("PostToolUse", "^(Read|Edit|MultiEdit|Write|NotebookEdit|Bash)$"),
                },
                windows_shell="posix",
            ),
            skill_in("~/.codebuddy/skills"),
        ),
        programs=("codebuddy",),
        signs=("~/.codebuddy",),
        skills=("~/.codebuddy/skills", "./.codebuddy/skills"),
        headless=True,
    ),
    Client(
        "hermes",
        "Hermes",
        (
            Server(
                ("windows:<local>/hermes/config.yaml", "~/.hermes/config.yaml"),
                ("mcp_servers",),
                format="yaml",
                dialect=Dialect({"http": ("url", {}), "sse": ("url", {"transport": "sse"})}, variable="${"),
            ),
            # Its persona file. Creating it would replace the persona that Hermes writes on its first run.
            Instructions(("?windows:<local>/hermes/SOUL.md", "?~/.hermes/SOUL.md")),
            Hooks(
                ("windows:<local>/hermes/config.yaml", "~/.hermes/config.yaml"),
                {"prompt": Event("pre_llm_call"), "pre-edit": Event("pre_tool_call", "write_file|patch")},
                layout="bare",
                windows_shell="posix",
                format="yaml",
            ),
            skill_in("windows:<local>/hermes/skills", "~/.hermes/skills"),
        ),
        programs=("hermes",),
        signs=("~/.hermes", "windows:<local>/hermes"),
        moves=(("~/.hermes", "$HERMES_HOME"), ("<local>/hermes", "$HERMES_HOME")),
        skills=("windows:<local>/hermes/skills", "~/.hermes/skills"),
        tested="0.19.0",
        never_asks=True,
        headless=True,
        manual=(ManualStep("Hermes asks before it first runs MemHub's hook. Allow it there."),),
    ),
    Client(
        "openclaw",
        "OpenClaw",
        (
            Server(
                ("~/.openclaw/openclaw.json",),
                ("mcp", "servers"),
                format="json5",
                dialect=Dialect(
                    marked("transport", "streamable-http"), variable="${", takes_cwd=True, assumes_sse=True
                ),
            ),
            # OpenClaw writes its own AGENTS.md only while there is none.
            Instructions(("?~/.openclaw/workspace/AGENTS.md",)),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("openclaw",),
        signs=("~/.openclaw",),
        moves=(
            ("~/.openclaw/openclaw.json", "$OPENCLAW_CONFIG_PATH"),
            ("~/.openclaw", "$OPENCLAW_STATE_DIR"),
            ("~/.openclaw", "$OPENCLAW_HOME/.openclaw"),
        ),
        skills=("~/.openclaw/skills", "~/.agents/skills"),
        tested="2026.9.6",
        never_asks=True,
        headless=True,
    ),
)
