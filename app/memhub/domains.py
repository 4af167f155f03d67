"""Where each operation is declared. The map is static, so that finding one loads only its own domain."""

from importlib import import_module
from typing import TYPE_CHECKING

from memhub.core.errors import unknown

if TYPE_CHECKING:
    from memhub.core.operation import Operation

# The first word of an operation's name: what it is about, and the modules that declare its operations.
DOMAINS: dict[str, tuple[str, tuple[str, ...]]] = {
    "memory": (
        "Save, find and look after memories.",
        (
            "memory.saving",
            "memory.recall",
            "memory.inspection",
            "memory.browsing",
            "memory.history",
            "memory.counts",
            "memory.lifecycle",
            "memory.forgetting",
            "memory.agent_changes",
            "memory.resemblance",
            "memory.review",
            "memory.graph",
            "memory.entities",
            "transfer.backups.scrubbing",
        ),
    ),
    "project": (
        "The projects that memories belong to.",
        (
            "projects.operations",
            "projects.binding",
            "projects.similar",
            "briefing.exploring",
            "briefing.includes",
            "transfer.merging",
            "transfer.filing",
        ),
    ),
    "client": (
        "Connect AI tools, and see how each stands.",
        (
            "clients.connecting",
            "clients.status",
            "clients.capabilities",
            "clients.uninstalling",
            "clients.changes.receipts",
        ),
    ),
    "server": ("Your other MCP servers, in every tool.", ("clients.servers.listing", "clients.servers.switching")),
    "skill": (
        "Skills, installed once for every tool.",
        (
            "clients.skills.installing",
            "clients.skills.selecting",
            "clients.skills.listing",
            "clients.skills.collecting",
            "clients.skills.revising",
        ),
    ),
    "prompt": ("Prompt templates, which tools get as MCP prompts.", ("clients.prompts.operations",)),
    "model": ("The search model, which finds memories by meaning.", ("memory.indexing",)),
    "briefing": (
        "What tools are told when they start.",
        ("briefing.serving", "briefing.showing", "briefing.snapshots"),
    ),
    "context": ("Saved packs of memories, to hand to a tool.", ("briefing.packs",)),
    "inbox": ("Memories that tools append to a file.", ("transfer.inbox",)),
    "task": (
        "The task board that all tools share.",
        (
            "collab.tasks",
            "collab.working",
            "collab.setbacks",
            "collab.retiring",
            "collab.reviews",
            "automation.gated_tasks",
        ),
    ),
    "handoff": ("Have another tool continue a piece of work.", ("collab.handoffs",)),
    "signal": ("Short-lived notices for one taker.", ("collab.signals",)),
    "message": ("Messages between tools, and with you.", ("collab.messages", "collab.reading", "collab.requests")),
    "notification": ("What should interrupt you, and where.", ("collab.notifications", "collab.webhook")),
    "file": ("Who is editing which files.", ("collab.files", "collab.editing")),
    "state": ("Versioned values that tools share.", ("collab.state",)),
    "agent": ("Agents, with their personas.", ("teams.agents", "collab.presence")),
    "role": ("Roles, with their permissions.", ("teams.groups",)),
    "team": ("Teams of agents.", ("teams.groups",)),
    "workflow": ("Plan, build and review, from a recipe.", ("automation.starting", "automation.workflows")),
    "recipe": ("The steps and gates that workflows are made from.", ("automation.recipes",)),
    "dispatch": ("Run tasks through the tools' own programs.", ("automation.dispatch",)),
    "runner": ("How dispatch runs each tool.", ("automation.runners",)),
    "run": ("Attempts, checks and reported work, with their receipts.", ("automation.runs", "automation.reported")),
    "gate": ("What a task must pass before it is done.", ("automation.gates",)),
    "spec": ("The commands in a project's .tasks.json.", ("automation.spec_runs",)),
    "worktree": ("The branches that isolated work is done on.", ("automation.worktrees",)),
    "approval": ("What waits for your yes or no.", ("automation.decisions",)),
    "policy": ("What agents may do.", ("automation.policy",)),
    "lesson": ("Proposed memories and changes to skills.", ("automation.lessons",)),
    "insights": ("How dispatched work has gone.", ("automation.insights",)),
    "graph": ("Entities, observations and relations, as server-memory has them.", ("memory.knowledge_graph",)),
    "data": (
        "Import from other tools, and export.",
        ("transfer.imports.operations", "transfer.imports.undoing", "transfer.exporting"),
    ),
    "backup": (
        "Verified copies of the store.",
        ("store.backups", "transfer.backups.restoring", "transfer.backups.rescuing"),
    ),
    "trash": ("What an agent, another device or a restore removed.", ("transfer.trash",)),
    "notice": ("What background jobs have reported.", ("store.notices",)),
    "sync": (
        "Keep several computers in step through git.",
        ("transfer.sync.remotes", "transfer.sync.exchange", "transfer.sync.conflicts"),
    ),
    "health": ("Check the data, and mend it.", ("health.store_checks",)),
    "token": ("Access to the HTTP API for agents and editors.", ("store.tokens",)),
    "activity": ("Who changed what.", ("health.activity",)),
    "settings": ("Preferences of this install.", ("store.settings",)),
    "autostart": ("Starting the app when you log in.", ("upkeep.autostart",)),
    "setup": ("The set-up guide on Home.", ("health.setup",)),
    "update": ("Newer versions of MemHub.", ("upkeep.updates",)),
    "hub": (
        "MemHub as a whole.",
        ("health.status", "health.doctor", "health.verify", "upkeep.pausing", "search.everywhere"),
    ),
}

# Operations that may load the search model. While the app runs they are handed to it, so that it alone holds one.
MODEL_OPERATIONS = frozenset(
    {"briefing.start", "briefing.prompt", "project.resolve", "memory.recall", "memory.inspect"}
)


def domain_operations(domain: str) -> dict[str, "Operation"]:
    """The public operations of one domain, by name."""
    loaded = list(_load(domain).items())
    return {name: found for name, found in loaded if name.startswith(f"{domain}.") and not found.internal}


def public_operations() -> dict[str, "Operation"]:
    return {name: found for domain in DOMAINS for name, found in domain_operations(domain).items()}


def find_operation(name: str, *, allow_internal: bool = True) -> "Operation":
    domain = name.partition(".")[0]
    found = _load(domain, until=name).get(name) if domain in DOMAINS else None
    if found is None or (found.internal and not allow_internal):
        raise unknown("operation", name, public_operations())
    return found


def _load(domain: str, until: str | None = None) -> dict[str, "Operation"]:
    """The registry, once it holds this domain, or just the operation that is wanted."""
    from memhub.core.operation import REGISTRY

    for module in DOMAINS[domain][1]:
        if until not in REGISTRY:
            import_module(f"memhub.{module}")
    return REGISTRY
