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
            "memory.remember",
            "memory.edit",
            "memory.recall",
            "memory.nearest",
            "memory.inspect",
            "memory.browse",
            "memory.history",
            "memory.lifecycle",
            "memory.forget",
            "memory.agent_changes",
            "memory.from_team",
            "memory.similar",
            "memory.undo",
            "memory.feedback",
            "memory.links",
            "memory.entities",
            "backups.scrub",
        ),
    ),
    "tidy": ("Proposals to merge, retire or shorten memories.", ("memory.tidy",)),
    "history": (
        "Search your tools' past conversations.",
        tuple(
            f"history.{name}" for name in ("browse", "search", "brief", "status", "switches", "suggestions", "limits")
        ),
    ),
    "project": (
        "The projects that memories belong to.",
        (
            "projects.operations",
            "projects.bind",
            "projects.similar",
            "overview.explore",
            "briefing.includes",
            "transfer.merge_projects",
            "transfer.unfiled",
        ),
    ),
    "client": (
        "Connect AI tools, and see how each stands.",
        (
            "clients.connect",
            "clients.status",
            "clients.capabilities",
            "clients.bundle",
            "upkeep.uninstall",
            "clients.history",
        ),
    ),
    "server": ("Your other MCP servers, in every tool.", ("extensions.servers.overview", "extensions.servers.switch")),
    "skill": (
        "Skills, installed once for every tool.",
        (
            "extensions.skills.install",
            "extensions.skills.select",
            "extensions.skills.overview",
            "extensions.skills.prune",
        ),
    ),
    "prompt": ("Prompt templates, which tools get as MCP prompts.", ("extensions.prompts.operations",)),
    "model": ("The search model, which finds memories by meaning.", ("memory.search_model",)),
    "briefing": (
        "What tools are told when they start.",
        ("briefing.deliver", "briefing.show", "briefing.snapshots"),
    ),
    "context": ("Saved packs of memories, to hand to a tool.", ("briefing.context_packs",)),
    "inbox": ("Memories that tools append to a file.", ("transfer.inbox.operations",)),
    "task": (
        "The task board that all tools share.",
        (
            "collab.tasks.operations",
            "collab.tasks.claim",
            "collab.tasks.move_back",
            "collab.tasks.fail",
            "collab.tasks.archive",
            "collab.tasks.reviews",
            "automation.gates.task_commands",
        ),
    ),
    "handoff": ("Have another tool continue a piece of work.", ("collab.tasks.handoffs",)),
    "signal": ("Short-lived notices for one taker.", ("collab.tasks.signals",)),
    "message": (
        "Messages between tools, and with you.",
        ("collab.messages.send", "collab.messages.read", "collab.messages.requests"),
    ),
    "notification": (
        "What should interrupt you, and where.",
        ("collab.messages.notifications", "collab.messages.webhook"),
    ),
    "file": ("Who is editing which files.", ("collab.file_claims.operations", "collab.file_claims.before_edit")),
    "state": ("Versioned values that tools share.", ("collab.state",)),
    "agent": ("Agents, with their personas.", ("teams.agents", "collab.presence")),
    "role": ("Roles, with their permissions.", ("teams.roles",)),
    "team": ("Teams of agents.", ("teams.teams",)),
    "workflow": (
        "Plan, build and review, from a recipe.",
        ("automation.workflows.start", "automation.workflows.operations"),
    ),
    "recipe": ("The steps and gates that workflows are made from.", ("automation.workflows.recipes",)),
    "dispatch": ("Run tasks through the tools' own programs.", ("automation.dispatch.operations",)),
    "runner": ("How dispatch runs each tool.", ("automation.runs.runners",)),
    "run": (
        "Attempts, checks and reported work, with their receipts.",
        ("automation.runs.operations", "automation.runs.reported"),
    ),
    "gate": (
        "What a task must pass before it is done.",
        ("automation.gates.operations", "automation.dispatch.gate_check"),
    ),
    "spec": ("The commands in a project's .tasks.json.", ("automation.gates.specs",)),
    "worktree": ("The branches that isolated work is done on.", ("automation.workflows.worktrees",)),
    "approval": ("What waits for your yes or no.", ("automation.approval_queue",)),
    "policy": ("What agents may do.", ("policy.operations",)),
    "lesson": ("Proposed memories and changes to skills.", ("automation.lessons",)),
    "insights": ("How dispatched work has gone.", ("overview.insights",)),
    "graph": ("Entities, observations and relations, as server-memory has them.", ("memory.knowledge_graph",)),
    "data": (
        "Import from other tools, and export.",
        ("transfer.imports.operations", "transfer.imports.following", "transfer.imports.undo", "transfer.export"),
    ),
    "backup": (
        "Verified copies of the store.",
        ("backups.operations", "backups.restore", "backups.rescue"),
    ),
    "trash": ("What an agent, another device or a restore removed.", ("transfer.trash",)),
    "notice": ("What background jobs have reported.", ("store.notices",)),
    "sync": (
        "Keep several computers in step through git.",
        tuple(f"transfer.sync.{name}" for name in ("add", "remotes", "preview", "exchange", "conflicts")),
    ),
    "person": ("You and your teammates.", ("transfer.identity",)),
    "health": ("Check the data, and mend it.", ("health.check",)),
    "token": ("Access to the HTTP API for agents and editors.", ("upkeep.tokens",)),
    "activity": ("Who changed what.", ("overview.activity",)),
    "settings": ("Preferences of this install.", ("upkeep.settings",)),
    "autostart": ("Starting the app when you log in.", ("upkeep.autostart",)),
    "setup": ("The set-up guide on Home.", ("overview.setup_guide",)),
    "update": ("Newer versions of MemHub.", ("upkeep.updates",)),
    "hub": (
        "MemHub as a whole.",
        ("overview.status", "health.doctor", "health.verify", "upkeep.pause", "overview.search"),
    ),
}

# Operations that may load the search model. While the app runs they are handed to it, so that it alone holds one.
MODEL_OPERATIONS = frozenset(
    {"briefing.start", "briefing.prompt", "briefing.subagent", "project.resolve"}
    | {"memory.recall", "memory.inspect", "memory.nearest", "history.search"}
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
