"""The code that Connect writes around `memhub hook`, for tools that cannot simply run it and read its answer."""

import json
from collections.abc import Mapping, Sequence

from memhub.clients.launcher import Shell, shell_line

MARK = "Written by MemHub, which replaces or removes this file."

_RUN_HOOK = """\
import { execFile } from "node:child_process";

// Resolves to the hook's text, or to none: a failure here must never hold up the conversation.
function runHook(name, payload, timeout = 10000) {
  return new Promise((resolve) => {
    if (!HOOKS[name]) return resolve("");
    const [program, ...args] = HOOKS[name];
    const options = { timeout, windowsHide: true };
    // What it printed before its time ran out may already count as told.
    const finish = (error, output) => resolve(error && !error.killed ? "" : output.trim());
    const child = execFile(program, args, options, finish);
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(payload));
  }).catch(() => "");
}
"""

# MiMo Code is a fork of OpenCode, and spells its tools' arguments in snake case.
OPENCODE_PLUGIN = """\
export const MemHub = async ({ directory }) => {
  // The system prompt is built afresh for each request, so each session keeps what it has been told.
  const told = new Map();
  const parents = new Map();
  const about = (id) => ({ session_id: parents.get(id) ?? id, agent_id: parents.has(id) ? id : "", cwd: directory });
  const inputOf = (args) => ({
    filePath: args?.filePath ?? args?.file_path,
    patch: args?.patchText ?? args?.patch_text,
    command: args?.command,
  });
  return {
    event: async ({ event: { type, properties } }) => {
      const session = type === "session.created" && properties?.info;
      if (session?.parentID) parents.set(session.id, parents.get(session.parentID) ?? session.parentID);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const payload = about(sessionID);
      if (!told.has(sessionID)) told.set(sessionID, [await runHook("session-start", payload)]);
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      told.get(sessionID).push(await runHook("prompt", { ...payload, prompt: prompt.join("\\n") }));
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const [briefing, ...later] = told.get(sessionID) ?? [];
      const text = [briefing, ...later.filter(Boolean).slice(-8)].filter(Boolean).join("\\n\\n");
      if (text) system.push(text);
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!EDIT_TOOLS.includes(tool)) return;
      const refusal = await runHook("pre-edit", { ...about(sessionID), tool_input: inputOf(args) });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (![...EDIT_TOOLS, "read", "bash"].includes(tool) || typeof result?.output !== "string") return;
      const exit_code = result.metadata?.exit ?? 0;
      const outcome = { exit_code, tool_response: exit_code ? result.output.slice(-5000) : "" };
      const text = await runHook("tool-used", { ...about(sessionID), tool_input: inputOf(args), ...outcome });
      if (text) result.output += `\\n\\n${text}`;
    },
  };
};
"""

CLINE_PLUGIN = """\
// Cline loads a copy of this file for each session. Its sub-agents share that session, and so its claims.
let session = {};

async function ask(name, { conversationId, agentId, parentAgentId }, fields) {
  const agent_id = parentAgentId ? agentId : "";
  const payload = { session_id: session.id ?? conversationId, agent_id, cwd: session.folder, ...fields };
  try {
    // Cline restarts a plugin that takes three seconds.
    return JSON.parse(await runHook(name, payload, 2800));
  } catch {
    return {};
  }
}

export default {
  name: "memhub",
  manifest: { capabilities: ["hooks"] },
  setup(api, context) {
    session = { id: context?.session?.sessionId, folder: context?.cwd ?? context?.workspaceInfo?.rootPath };
  },
  hooks: {
    async beforeRun({ snapshot }) {
      const parts = snapshot.messages?.findLast((message) => message.role === "user")?.content;
      const texts = Array.isArray(parts) ? parts.filter((part) => part.type === "text").map((part) => part.text) : [];
      const prompt = texts.join("\\n").replace(/<\\/?user_input\\b[^>]*>/g, "");
      const { contextModification } = await ask("prompt", snapshot, { prompt });
      if (contextModification) return { appendContext: contextModification };
    },
    async beforeTool({ snapshot, toolCall, input }) {
      const isEdit = EDIT_TOOLS.includes(toolCall?.toolName);
      if (!isEdit && toolCall?.toolName !== "read_files") return;
      const path = input?.path ?? input?.files?.[0]?.path;
      const tool_input = typeof input === "string" ? { input } : { path, input: input?.input };
      const verdict = isEdit ? await ask("pre-edit", snapshot, { tool_input }) : {};
      if (verdict.cancel) return { skip: true, reason: verdict.errorMessage };
      const about = await ask("tool-used", snapshot, { tool_input });
      const text = [verdict.contextModification, about.contextModification].filter(Boolean).join("\\n\\n");
      if (text) return { appendContext: text };
    },
  },
};
"""

_REFUSING = 'said=$("$@") && [ -n "$said" ] || exit 0; printf "%s" "$said" >&2; exit 2'


def plugin(body: str, commands: Mapping[str, list[str]], edit_tools: Sequence[str]) -> str:
    """`commands` has each hook's command line."""
    lines = "".join(f"  {json.dumps(name)}: {json.dumps(command)},\n" for name, command in commands.items())
    return (
        f"// {MARK}\nconst HOOKS = {{\n{lines}}};\nconst EDIT_TOOLS = {json.dumps(edit_tools)};\n\n{_RUN_HOOK}\n{body}"
    )


def script(words: list[str], shell: Shell) -> str:
    """A program that runs this command line, and does nothing if MemHub is gone."""
    heading = f"# {MARK} Delete this line to make it yours.\n"
    if shell == "powershell":
        return f"{heading}try {{ {shell_line(words, shell)} }} catch {{ }}\nexit 0\n"
    # Without `exec` the script would pass for the tool, and the tool's own claims for another's.
    return f"#!/bin/sh\n{heading}[ -x {shell_line(words[:1], shell)} ] || exit 0\nexec {shell_line(words, shell)}\n"


def refusing_line(words: list[str], shell: Shell) -> str:
    """Exits with 2 and the hook's text if it succeeds and has any. However MemHub fails, it exits with 0."""
    if shell == "powershell":
        asking = f"try {{ $said = {shell_line(words, shell)} }} catch {{ }}"
        refusing = "[Console]::Error.Write($said -join [char]10); exit 2"
        return f"{asking}; if ($LASTEXITCODE -eq 0 -and $said) {{ {refusing} }}; exit 0"
    return shell_line(["/bin/sh", "-c", _REFUSING, "sh", *words], shell)
