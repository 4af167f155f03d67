"""The settings that exist. Their values are in the store, and stay on this device."""

from typing import Annotated, Literal

from msgspec import Meta

from memhub.core.inputs import Parameter

SETTINGS = {
    setting.name: setting
    for setting in (
        Parameter("ui.language", Literal["auto", "en", "zh-hans"], "The window's language.", "auto"),
        Parameter("ui.theme", Literal["auto", "light", "dark"], "The window's colours.", "auto"),
        Parameter("paused", bool, "Hooks, dispatch and automatic sync are paused, in every project.", False),
        Parameter(
            "profile",
            Annotated[str, Meta(max_length=2000)],
            "Who you are and how you like to work. Every tool is told this when it starts.",
            "",
        ),
        Parameter(
            "briefing.budget",
            Annotated[int, Meta(ge=1000, le=8500)],
            "The most characters that a tool is told when it starts.",
            3000,
        ),
        Parameter(
            "briefing.matches",
            Literal["usual", "few", "off"],
            "How readily a prompt brings the memories that bear on it. The briefing is told either way.",
            "usual",
        ),
        Parameter(
            "history.agents",
            Literal["own", "all"],
            "Whose past conversations an agent may search: its own project's, or every project's.",
            "own",
        ),
        Parameter(
            "history.keep_days",
            Annotated[int, Meta(ge=0, le=36500)],
            "For how long History keeps a conversation after its tool has cleaned it up through age.",
            365,
        ),
        Parameter(
            "claims.mode",
            Literal["warn", "block", "off"],
            "What happens when a tool is about to edit a file that another conversation has claimed.",
            "warn",
        ),
        Parameter(
            "dispatch.enabled", bool, "Run assigned tasks and direct messages through the tools' programs.", False
        ),
        Parameter("dispatch.concurrency", Annotated[int, Meta(ge=1, le=6)], "How many jobs run at once.", 1),
        Parameter("dispatch.isolate", bool, "Give each new task a git worktree, as workflows have.", False),
        Parameter("dispatch.timeout_minutes", Annotated[float, Meta(gt=0, le=1440)], "How long a run may take.", 10),
        Parameter(
            "dispatch.silence_minutes",
            Annotated[float, Meta(gt=0, le=1440)],
            "How long a tool that prints as it works may be silent.",
            5,
        ),
        Parameter("claims.automatic", bool, "Editing a file claims it for 15 minutes.", True),
        Parameter(
            "notifications.tray",
            Literal["info", "warning", "error", "need_input", "critical", "off"],
            "The least severity at which a notification pops up.",
            "warning",
        ),
        Parameter(
            "backup.every_hours",
            Annotated[int, Meta(ge=0, le=720)],
            "Hours between the app's own backups; 0 switches them off.",
            24,
        ),
        Parameter("import.follow", bool, "Imported instruction files and notes are followed as they change.", True),
        Parameter("sync.automatic", bool, "The app syncs by itself, after changes and every five minutes.", True),
        Parameter(
            "search.model",
            str,
            "The search model: a Hugging Face name, a folder with model.onnx and tokenizer.json, or 'none'.",
            "ibm-granite/granite-embedding-97m-multilingual-r2",
        ),
    )
}
