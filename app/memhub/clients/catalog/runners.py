"""How each tool is run without a person, by its id. The program is the first of its entry's `programs`."""

from collections.abc import Mapping
from typing import NamedTuple

PROMPT, MODEL, SESSION = "{prompt}", "{model}", "{session}"
_DENY_EDITS = '{"edit": "deny", "bash": "deny"}'


class Headless(NamedTuple):
    """Words of a command line, in this order: `start`, one level of access, `model`, `resume`, `end`."""

    start: str
    # For a step that only reads; to edit files in its folder; and with no checks at all, if the user chose that.
    read: str = ""
    edit: str = ""
    unrestricted: str = ""
    model: str = f"--model {MODEL}"
    resume: str = ""
    # Without PROMPT here, the prompt goes on standard input.
    end: str = ""
    # It prints as it works, so a long silence means that it hangs.
    streams: bool = False
    # Set for a step that only reads, where the tool has no word for that.
    read_variables: Mapping[str, str] = {}
    # Nothing that we have seen work keeps it from editing in such a step.
    may_edit_unasked: bool = False


RUNNERS = {
    "claude-code": Headless(
        "-p --output-format stream-json --verbose",
        read="--permission-mode default",
        edit="--permission-mode acceptEdits",
        unrestricted="--dangerously-skip-permissions",
        resume=f"--resume {SESSION}",
        streams=True,
    ),
    "codex": Headless(
        "exec --json --skip-git-repo-check",
        read="-s read-only",
        edit="-s workspace-write",
        unrestricted="--dangerously-bypass-approvals-and-sandbox",
        resume=f"resume {SESSION}",
        end="-",
        streams=True,
    ),
    "gemini": Headless(
        "-o stream-json --skip-trust",
        edit="--approval-mode auto_edit",
        unrestricted="--approval-mode yolo",
        resume=f"--resume {SESSION}",
        streams=True,
    ),
    "opencode": Headless(
        "run --format json",
        unrestricted="--auto",
        resume=f"--session {SESSION}",
        streams=True,
        read_variables={"OPENCODE_PERMISSION": _DENY_EDITS},
    ),
    "qwen": Headless(
        "-o stream-json",
        read="--approval-mode default",
        edit="--approval-mode auto-edit",
        unrestricted="--approval-mode yolo",
        resume=f"--resume {SESSION}",
        streams=True,
    ),
    "copilot": Headless(
        "--output-format json",
        edit="--allow-tool write",
        unrestricted="--allow-all-tools",
        resume=f"--resume={SESSION}",
        streams=True,
    ),
    "antigravity": Headless(
        "--output-format json", unrestricted="--dangerously-skip-permissions", end=f"-p {PROMPT}", may_edit_unasked=True
    ),
    "codebuddy": Headless(
        "-p", edit="--permission-mode acceptEdits", unrestricted="--permission-mode bypassPermissions"
    ),
    "mimo": Headless(
        "run",
        unrestricted="--dangerously-skip-permissions",
        read_variables={"MIMOCODE_PERMISSION": _DENY_EDITS},
        may_edit_unasked=True,
    ),
}
