"""The screens, in the order of the sidebar."""

from dataclasses import dataclass
from urllib.parse import urlencode

from memhub.core.text import N_


@dataclass(frozen=True)
class Screen:
    # The module of this package whose blueprint serves it.
    module: str
    # A path below another screen's, such as /tools/skills, makes it a tab of that screen.
    path: str
    title: str
    # A name from lucide.dev. Tabs have none.
    icon: str = ""
    # G, then this key, goes there.
    key: str = ""
    # Its name as the first of its own tabs.
    tab: str = ""
    # The types of record that it shows at `path?id=ID`.
    records: tuple[str, ...] = ()

    @property
    def section(self) -> str:
        return section_of(self.path)


# One a line.
SCREENS = (
    Screen("home", "/", N_("Home"), "house", "h"),
    Screen("memories", "/memories", N_("Memories"), "brain", "m", tab=N_("All"), records=("memory",)),
    Screen("memories", "/memories/tidy", N_("Tidy up")),
    Screen("memories", "/memories/graph", N_("Graph")),
    Screen("memories", "/memories/explain", N_("Explain")),
    Screen("briefing", "/memories/briefing", N_("Briefing")),
    Screen("briefing", "/memories/packs", N_("Packs"), records=("context_pack",)),
    Screen("trash", "/memories/trash", N_("Trash")),
    Screen("history", "/history", N_("History"), "history", "y", tab=N_("Conversations"), records=("conversation",)),
    Screen("history", "/history/suggestions", N_("Worth remembering?")),
    Screen("history", "/history/sources", N_("Sources")),
    Screen("tasks", "/tasks", N_("Tasks"), "square-kanban", "t", tab=N_("Board"), records=("task",)),
    Screen("tasks", "/tasks/handoffs", N_("Handoffs"), records=("handoff",)),
    Screen("tasks", "/tasks/files", N_("File claims")),
    Screen("tasks", "/tasks/state", N_("Shared state"), records=("shared_state",)),
    Screen("messages", "/messages", N_("Messages"), "messages-square", "i", tab=N_("Threads"), records=("message",)),
    Screen("messages", "/messages/notifications", N_("Notifications")),
    Screen("workflows", "/workflows", N_("Workflows"), "workflow", "w", tab=N_("All"), records=("workflow",)),
    Screen("workflows", "/workflows/recipes", N_("Recipes")),
    Screen("workflows", "/workflows/runs", N_("Runs"), records=("run",)),
    Screen("workflows", "/workflows/reviews", N_("Reviews")),
    Screen("workflows", "/workflows/dispatch", N_("Dispatch")),
    Screen("team", "/team", N_("Team"), "users", "a", tab=N_("Agents"), records=("agent",)),
    Screen("team", "/team/people", N_("People"), records=("person",)),
    Screen("team", "/team/roles", N_("Roles"), records=("role",)),
    Screen("team", "/team/teams", N_("Teams"), records=("team",)),
    Screen("policy", "/team/policy", N_("Policy")),
    Screen("tools", "/tools", N_("Tools"), "plug", "o", tab=N_("Connections")),
    Screen("extensions", "/tools/servers", N_("MCP servers")),
    Screen("extensions", "/tools/skills", N_("Skills")),
    Screen("extensions", "/tools/prompts", N_("Prompts"), records=("prompt",)),
    Screen("tools", "/tools/tokens", N_("API tokens")),
    Screen("projects", "/projects", N_("Projects"), "folder-git-2", "p", records=("project",)),
    Screen("insights", "/insights", N_("Insights"), "chart-column", "n"),
    Screen("settings", "/settings", N_("Settings"), "settings", "s", tab=N_("General")),
    Screen("data", "/settings/backups", N_("Backups")),
    Screen("data", "/settings/sync", N_("Sync")),
    Screen("data", "/settings/data", N_("Import and export")),
    Screen("data", "/settings/health", N_("Health")),
    Screen("settings", "/settings/about", N_("About")),
)


def section_of(path: str) -> str:
    return "/" + path.split("/")[1]


def record_url(record_type: str, record_id: str | None) -> str | None:
    """Where a record of any type is shown, if a screen shows it."""
    screen = next((screen for screen in SCREENS if record_type in screen.records), None)
    return f"{screen.path}?{urlencode({'id': record_id})}" if screen and record_id else None
