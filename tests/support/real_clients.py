"""The real AI tools, each pointed at the mock model with a dummy key and nothing else set up."""

import json
import os
import subprocess
import sys
from functools import cache
from typing import NamedTuple

from tests.support.client_packages import cannot_run, node_folder, program
from tests.support.isolation import MOCK_URL, namespace_command, run_isolated
from tests.support.machine import find_program
from tests.support.mock_model import DONE, offered_tools

_API = f"{MOCK_URL}/v1"
_KEY = "dummy"
_CODEX_CONFIG = f"""\
model = "mock"
model_provider = "mock"
features.plugins = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{_API}"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": _API, "apiKey": _KEY},
    "models": {"mock": {}},
}
_OPENCLAW_PROVIDER = {
    "baseUrl": _API,
    "apiKey": _KEY,
    "api": "openai-completions",
    "models": [{"id": "mock", "name": "mock", "contextWindow": 200000}],
}
_HERMES_CONFIG = f"""\
model:
  provider: custom
  default: mock
  base_url: {_API}
  api_key: {_KEY}
  context_length: 200000
"""


class Setup(NamedTuple):
    # The prompt goes on standard input, unless it takes the place of PROMPT.
    arguments: str
    variables: dict[str, str]
    files: dict[str, str | dict]
    login: str = ""


SETUPS = {
    "claude-code": Setup(
        "-p --output-format json",
        {"ANTHROPIC_BASE_URL": MOCK_URL, "ANTHROPIC_API_KEY": _KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {},
    ),
    "codex": Setup("exec --json -", {"MOCK_KEY": _KEY}, {".codex/config.toml": _CODEX_CONFIG}),
    "gemini": Setup(
        "-o json -m gemini-2.5-flash",
        {"GOOGLE_GEMINI_BASE_URL": MOCK_URL, "GEMINI_API_KEY": _KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": {"security": {"auth": {"selectedType": "gemini-api-key"}}}},
    ),
    "opencode": Setup(
        "run --format json -m mock/mock",
        # With a plugin it first asks npm for a package of types, and would retry for a minute.
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
        {".config/opencode/opencode.json": {"provider": {"mock": _OPENCODE_PROVIDER}}},
    ),
    "qwen": Setup("-o json --auth-type openai -m mock", {"OPENAI_BASE_URL": _API, "OPENAI_API_KEY": _KEY}, {}),
    "copilot": Setup(
        "--output-format json --model mock",
        {"COPILOT_PROVIDER_BASE_URL": _API, "COPILOT_PROVIDER_API_KEY": _KEY, "COPILOT_OFFLINE": "true"},
        {},
    ),
    "cline": Setup("--json --act PROMPT", {}, {}, login=f"auth -p openai-compatible -k {_KEY} -m mock -b {_API}"),
    "hermes": Setup("chat -Q -q PROMPT", {}, {".hermes/config.yaml": _HERMES_CONFIG}),
    "openclaw": Setup(
        "agent --local --agent main --json --message PROMPT",
        {},
        {
            ".openclaw/openclaw.json": {
                "models": {"providers": {"mock": _OPENCLAW_PROVIDER}},
                "agents": {"defaults": {"model": {"primary": "mock/mock"}}},
            }
        },
    ),
}


SIX = ("claude-code", "codex", "gemini", "qwen", "copilot", "opencode")
# What lets a tool run commands and edit files with nobody to ask.
_UNATTENDED = {
    "claude-code": "--allowedTools Bash,Edit,Write",
    "codex": "--dangerously-bypass-approvals-and-sandbox",
    "gemini": "--approval-mode yolo",
    "qwen": "--approval-mode yolo",
    "copilot": "--allow-all",
}
_RESUMING = {"codex": "resume {} -", "copilot": "--resume={}", "opencode": "--session {}"}


def running(id, command):
    """The call with which the model has this tool run a command."""
    if id == "codex":
        return "exec_command", {"cmd": command, "login": False}
    name = {"claude-code": "Bash", "gemini": "run_shell_command", "qwen": "run_shell_command"}.get(id, "bash")
    return name, {"command": command, "description": "Run it"} | ({"is_background": False} if id == "qwen" else {})


def reading(id, path):
    if id == "codex":
        return running(id, f"cat {path}")
    name, field = {
        "claude-code": ("Read", "file_path"),
        "copilot": ("view", "path"),
        "opencode": ("read", "filePath"),
    }.get(id, ("read_file", "file_path"))
    return name, {field: str(path)}


def creating(id, path, text):
    if id == "codex":
        return running(id, f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\nEOF")
    if id == "copilot":
        return "create", {"path": str(path), "file_text": text}
    name, field = {"claude-code": ("Write", "file_path"), "opencode": ("write", "filePath")}.get(
        id, ("write_file", "file_path")
    )
    return name, {field: str(path), "content": text}


class Conversation(NamedTuple):
    """What the model was sent, each request as JSON text."""

    requests: list[str]
    tools: list[str]
    output: str


class RealClient:
    def __init__(self, id, home, folder):
        self.id, self.home, self.folder, self._setup = id, home, folder, SETUPS[id]
        self._unshare = _working_unshare()
        self.program, self.unattended = program(id), _UNATTENDED.get(id, "").split()
        # MEMHUB_HOME is left out on purpose: what Connect wrote must be enough.
        path = os.pathsep.join([str(node_folder()), os.environ["PATH"]])
        self.environment = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", **self._setup.variables}
        for name, content in self._setup.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        if self._setup.login:
            self.run(*self._setup.login.split())

    def run(self, *arguments, command=None, status=0, **options):
        command = command or [self.program, *arguments]
        result = run_isolated(self._unshare, command, environment=self.environment, folder=self.folder, **options)
        assert result["status"] == status, result["errors"] + result["output"]
        return result

    def ask(self, prompt, *calls, arguments=(), resuming=None, then=None):
        """One turn, in which the model makes these calls, each `(tool, arguments)`, and then takes the step `then`."""
        words = [prompt if word == "PROMPT" else word for word in self._setup.arguments.split()]
        if resuming:
            words = [word for word in words if word != "-"] + _RESUMING.get(self.id, "--resume {}").format(
                resuming
            ).split()
        script = [{"tool": tool, "args": values} for tool, values in calls] + ([then] if then else [])
        result = self.run(*words, *arguments, stdin="" if prompt in words else prompt, script=script)
        assert then or DONE in result["output"], result["errors"] + result["output"]
        requests = [json.dumps(body, ensure_ascii=False) for body in result["requests"]]
        return Conversation(requests, [name for _, name in offered_tools(result["requests"][0])], result["output"])

    def codex_hooks(self):
        """The hooks as Codex itself lists them, each with its `key`, `currentHash` and `trustStatus`."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.folder)]}},
        ]
        result = self.run("app-server", stdin="".join(json.dumps(m) + "\n" for m in messages), until='"id":2')
        return json.loads(result["output"])["result"]["data"][0]["hooks"]

    def trust_hooks(self):
        """Do what the user does in Codex's /hooks screen. The other tools have no such step."""
        if self.id == "codex":
            records = [
                f'\n[hooks.state."{h["key"]}"]\ntrusted_hash = "{h["currentHash"]}"\n' for h in self.codex_hooks()
            ]
            with (self.home / ".codex/config.toml").open("a") as config:
                config.write("".join(records))


def require_edits(id):
    """Codex edits inside a sandbox of its own, which needs a user namespace. A chroot allows none."""
    if (
        id == "codex"
        and subprocess.run([_working_unshare(), "--user", sys.executable, "-V"], capture_output=True).returncode
    ):
        cannot_run("Codex edits files only in a user namespace, and none can be made here")


@cache
def _working_unshare():
    unshare = find_program("unshare") if sys.platform == "linux" else None
    if (
        not unshare
        or subprocess.run([*namespace_command(unshare), sys.executable, "-V"], capture_output=True).returncode
    ):
        cannot_run("The real AI tools run only in a Linux network namespace, and none can be made here")
    return unshare
