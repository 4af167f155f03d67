"""Claude Code: a log for each conversation, and one for each of its subagents."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from memhub.history.readers.events import About, Event, Items, Unknown, blocks, ended, moment, said, text_of
from memhub.history.readers.formats import Lines, State, json_in

_NOT_CONVERSATION = (
    *("api-request", "queue-operation", "last-prompt", "call-started", "tools-used", "cost-state", "mode", "atis-"),
    *("summary", "file-history", "progress", "custom-title", "ai-title", "agent-", "permission-mode", "pr-link", "tag"),
)


def _parse(record: dict[str, Any], path: Path, state: State) -> Items:
    kind = record["type"]
    if kind not in ("user", "assistant", "system", "attachment"):
        if not kind.startswith(_NOT_CONVERSATION):
            raise Unknown
        return
    key, at = record.get("uuid") or f"{path.name}:{state['place']}", moment(record.get("timestamp"))
    name, is_apart = _conversation_in(path)
    is_subagent = is_apart or bool(record.get("isSidechain"))
    # A fork's copied lines may still name the conversation that they came from.
    session = record.get("sessionId") if is_subagent and not is_apart else name
    yield About(session or name, record.get("cwd") or "", record.get("gitBranch") or "", is_subagent)
    if kind == "system":
        if record.get("subtype") == "compact_boundary":
            yield Event(key, "compacted", "", at)
    elif kind == "attachment":
        if (added := record["attachment"]).get("type") == "queued_command":  # Typed while it was at work.
            yield from said(key, text_of(added["prompt"]), at, is_forkable=True)
    elif record.get("isApiErrorMessage"):
        yield ended(key, "limit" if record.get("error") in ("rate_limit", "billing_error") else "error", at)
    elif not (
        record.get("isMeta") or record.get("isCompactSummary") or record["message"].get("model") == "<synthetic>"
    ):
        content = record["message"]["content"]
        if kind == "user" and text_of(content).startswith("[Request interrupted by user"):
            yield ended(key, "interrupted", at)
        else:
            yield from blocks(key, kind, content, at, is_forkable=True)


@lru_cache(maxsize=4)
def _conversation_in(path: Path) -> tuple[str, bool]:
    """Its id, and whether the file is a subagent's."""
    return (path.parents[1].name, True) if path.parent.name == "subagents" else (path.stem, False)


def kept_days(root: Path) -> float:
    return float(json_in(root.parent / "settings.json", {}).get("cleanupPeriodDays", 30))


FORMATS = dict.fromkeys(("*/*.jsonl", "*/*/subagents/agent-*.jsonl"), Lines(_parse))
