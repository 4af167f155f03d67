"""Editors, and the agents that live in them."""

from dataclasses import replace

from memhub.clients.catalog.terminal import COPILOT_HOOKS, COPILOT_INSTRUCTIONS, SHARED_SKILLS
from memhub.clients.content import PRE_APPROVED_TOOLS
from memhub.clients.dialect import TYPED, Dialect, either, marked
from memhub.clients.hook_code import CLINE_PLUGIN
from memhub.clients.parts import (
    Client,
    Event,
    History,
    Hooks,
    HookScript,
    Instructions,
    ManualStep,
    Plugin,
    Server,
    paste_instructions,
    skill_in,
)
from memhub.core.text import N_

_AUTO_APPROVE = {"autoApprove": list(PRE_APPROVED_TOOLS)}
_CLINE_EXTENSION = "<app>/Code/User/globalStorage/saoudrizwan.claude-dev"
_ZED_FOLDERS = ("windows:<app>/Zed", "macos:~/.config/zed", "linux:<config>/zed")


_DEVIN_FOLDERS = ("windows:<app>/devin", "macos:~/.config/devin", "linux:~/.config/devin")
_VSCODE_SERVERS = Server(
    ("<app>/Code/User/mcp.json", "<app>/Code - Insiders/User/mcp.json", "./.vscode/mcp.json"),
    ("servers",),
    type="stdio",
    dialect=replace(TYPED, variable="${env:", takes_cwd=True),
)


def _devin(file: str) -> tuple[str, ...]:
    return tuple(f"+{folder}/{file}" for folder in _DEVIN_FOLDERS)


def _cline_hook(event: str) -> tuple[str, ...]:
    file = f"<documents>/Cline/Hooks/{event}"
    return f"+windows:{file}.ps1", f"+macos:{file}", f"+linux:{file}"


CLIENTS = (
    Client(
        "cursor",
        "Cursor",
        (
            Server(("~/.cursor/mcp.json", "./.cursor/mcp.json"), dialect=Dialect(either("url"), variable="${env:")),
            Instructions(("./.cursor/rules/memhub.mdc",), front_matter="---\nalwaysApply: true\n---\n"),
            Hooks(
                ("~/.cursor/hooks.json", "./.cursor/hooks.json"),
                {
                    "session-start": Event("sessionStart"),
                    "prompt": Event("beforeSubmitPrompt"),
                    "pre-edit": Event("preToolUse", "Write"),
                    "tool-used": Event("postToolUse", "Read|Write|Shell"),
                },
                layout="bare",
                version=1,
            ),
            skill_in("~/.cursor/skills", "./.cursor/skills"),
        ),
        programs=("cursor-agent",),
        history=History("cursor", ("<app>/Cursor/User", "~/.cursor/projects"), ()),
        signs=("~/.cursor", "<app>/Cursor"),
        skills=("~/.cursor/skills", "./.cursor/skills"),
        headless=True,
        manual=paste_instructions("In Cursor's settings, open Rules and add these lines as a User Rule."),
    ),
    Client(
        "vscode",
        "VS Code",
        (
            _VSCODE_SERVERS,
            replace(_VSCODE_SERVERS, places=("+<app>/Code - Insiders/User/mcp.json",)),
            COPILOT_INSTRUCTIONS,
            COPILOT_HOOKS,
            skill_in("~/.copilot/skills", "./.github/skills"),
        ),
        programs=("code", "code-insiders"),
        history=History("vscode", ("<app>/Code/User", "<app>/Code - Insiders/User")),
        signs=("<app>/Code", "<app>/Code - Insiders"),
        skills=("~/.copilot/skills", "./.github/skills"),
        approval=N_("Open Copilot Chat in VS Code, and trust the memhub server when it asks."),
        manual=(
            ManualStep(
                "Each profile but the default has its own servers. In another, run 'MCP: Add Server' with this.",
                "command",
            ),
        ),
    ),
    Client(
        "windsurf",
        "Windsurf",
        (
            Server(("~/.codeium/windsurf/mcp_config.json",), dialect=Dialect(either("serverUrl"), variable="${env:")),
            Server(_devin("mcp_config.json")),
            Instructions(("~/.codeium/windsurf/memories/global_rules.md",)),
            Instructions(_devin("AGENTS.md")),
            # Devin Local, the agent of Windsurf's successor, Devin Desktop.
            Hooks(
                _devin("config.json"),
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event("PreToolUse", "^(edit|write|notebook_edit)$"),
                    "tool-used": Event("PostToolUse", "^(read|edit|write|notebook_edit|exec)$"),
                },
            ),
            # Cascade's hooks have no way to add context. The first only tells us that a new chat has begun.
            Hooks(
                ("~/.codeium/windsurf/hooks.json",),
                {"session-start": Event("pre_user_prompt"), "pre-edit": Event("pre_write_code")},
                layout="by_system",
                judges_by_status=True,
            ),
            skill_in("~/.codeium/windsurf/skills"),
        ),
        programs=("windsurf", "devin"),
        signs=("~/.codeium/windsurf", *_DEVIN_FOLDERS),
        skills=("~/.codeium/windsurf/skills", "./.windsurf/skills"),
    ),
    Client(
        "cline",
        "Cline",
        (
            Server(
                ("~/.cline/data/settings/cline_mcp_settings.json",),
                dialect=Dialect(marked("type", "streamableHttp"), variable="${env:", takes_cwd=True, assumes_sse=True),
                approvals=_AUTO_APPROVE,
            ),
            # Older builds of the extension.
            Server((f"+{_CLINE_EXTENSION}/settings/cline_mcp_settings.json",), approvals=_AUTO_APPROVE),
            Instructions(("<documents>/Cline/Rules/memhub.md",)),
            Instructions(("~/Documents/Cline/Rules/memhub.md",), is_former=True),
            # For the CLI, whose hook files can add no context to a prompt, and refuse an edit only by ending the run.
            Plugin(
                ("~/.cline/plugins/memhub.js",),
                CLINE_PLUGIN,
                ("prompt", "pre-edit", "tool-used"),
                ("editor", "apply_patch"),
            ),
            # For the extension, which loads no plugins. Some builds drop what a start or prompt hook tells them.
            HookScript(_cline_hook("TaskStart"), "session-start"),
            HookScript(_cline_hook("PreToolUse"), "pre-edit"),
            skill_in("~/.cline/skills"),
        ),
        programs=("cline",),
        history=History("cline", ("~/.cline/data", _CLINE_EXTENSION), ()),
        signs=("~/.cline", _CLINE_EXTENSION),
        skills=("~/.cline/skills", "./.cline/skills"),
        tested="3.0.76",
        never_asks=True,
        headless=True,
    ),
    Client(
        "continue",
        "Continue",
        (
            Server(
                ("~/.continue/mcpServers/memhub.json", "./.continue/mcpServers/memhub.json"),
                dialect=replace(TYPED, variable=""),
            ),
            Instructions(("~/.continue/rules/memhub.md", "./.continue/rules/memhub.md")),
            skill_in("~/.continue/skills", "./.continue/skills"),
        ),
        signs=("~/.continue",),
        history=History("continue_dev", ("~/.continue/sessions",)),
        skills=("~/.continue/skills", "./.continue/skills"),
    ),
    Client(
        "zed",
        "Zed",
        (
            Server(
                (*(f"{folder}/settings.json" for folder in _ZED_FOLDERS), "./.zed/settings.json"),
                ("context_servers",),
                dialect=Dialect({"http": ("url", {})}),
            ),
            Instructions((*(f"{folder}/AGENTS.md" for folder in _ZED_FOLDERS), "?./AGENTS.md")),
            skill_in(*SHARED_SKILLS),
        ),
        programs=("zed", "zeditor"),
        history=History("zed", ("linux:<data>/zed/threads", "macos:<app>/Zed/threads", "windows:<local>/Zed/threads")),
        signs=_ZED_FOLDERS,
        skills=SHARED_SKILLS,
    ),
    Client(
        "kiro",
        "Kiro",
        (
            Server(
                ("~/.kiro/settings/mcp.json", "./.kiro/settings/mcp.json"),
                dialect=Dialect(either("url"), variable="${"),
                approvals=_AUTO_APPROVE,
            ),
            Instructions(("~/.kiro/steering/memhub.md", "./.kiro/steering/memhub.md")),
            Hooks(
                ("~/.kiro/hooks/memhub.json", "./.kiro/hooks/memhub.json"),
                {
                    "session-start": Event("SessionStart"),
                    "prompt": Event("UserPromptSubmit"),
                    "pre-edit": Event("PreToolUse", "fs_write|str_replace|fs_append"),
                },
                layout="by_trigger",
                windows_shell="cmd",
                version="v1",
                judges_by_status=True,
            ),
            skill_in("~/.kiro/skills", "./.kiro/skills"),
        ),
        programs=("kiro", "kiro-cli"),
        signs=("~/.kiro",),
        skills=("~/.kiro/skills", "./.kiro/skills"),
    ),
    Client(
        "antigravity",
        "Antigravity",
        (
            Server(("~/.gemini/config/mcp_config.json",), dialect=Dialect(either("serverUrl"))),
            # Older builds of the editor.
            Server(("+~/.gemini/antigravity/mcp_config.json",)),
            Instructions(("~/.gemini/GEMINI.md",)),
            # No edit hook: it must allow, deny or ask, and cannot leave an edit to the user's own settings.
            Hooks(
                ("~/.gemini/config/hooks.json",),
                {"session-start": Event("PreInvocation")},
                ("memhub",),
                layout="typed",
                windows_shell="cmd",
                fallback="echo {}",
                garbles_quotes=True,
            ),
            skill_in("~/.gemini/config/skills"),
        ),
        programs=("agy",),
        signs=("~/.gemini/antigravity", "~/.gemini/config", "<app>/Antigravity"),
        skills=("~/.gemini/config/skills", "./.agents/skills"),
        headless=True,
    ),
)
