"""Deciding what an agent may do: which rule wins, and what holds where none speaks."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from memhub.collab import addresses
from memhub.collab.models import Holder
from memhub.core.text import Text, joined
from memhub.members.actions import ACTIONS
from memhub.members.membership import groups_of, may_edit_files, roles_of
from memhub.members.models import Agent, Role, Team
from memhub.policy.models import Decision, PolicyRule, Refusal
from memhub.store.database import sql

Reach = Literal["all", "project", "own"]
EVERYONE = "*"

_DEEDS = {
    "read-memory": Text("read memories"),
    "write-memory": Text("save or change memories"),
    "send-message": Text("send messages"),
    "claim-task": Text("take tasks"),
    "dispatch": Text("be run or start runs"),
    "modify-files": Text("edit files"),
    "run-tests": Text("run tests"),
    "archive": Text("archive anything"),
    "install-dependencies": Text("add dependencies"),
    "push": Text("push commits"),
    "push-main": Text("push to main"),
    "delete": Text("delete anything"),
    "purge": Text("purge anything"),
    "*": Text("do anything"),
}
_WIDTH = {"own": 0, "project": 1, "all": 2}
_SEVERITY = {"allow": 0, "ask": 1, "deny": 2}
_REFUSALS_KEPT = 500


class Ruling(NamedTuple):
    decision: Decision
    because: str
    rule: PolicyRule | None = None
    # False for a default, which MemHub tells a tool but does not hold it to.
    is_enforced: bool = True


def rules_for(holder: Holder) -> list[PolicyRule]:
    agent = Agent.called(holder.name)
    groups = [group.address for kind in (Role, Team) for group in groups_of(agent, kind)] if agent else []
    actors = {actor.casefold() for actor in (EVERYONE, holder.name, holder.address, *groups)}
    return [rule for rule in PolicyRule.where() if rule.actor.casefold() in actors]


def winner(rules: Sequence[PolicyRule], names: Sequence[str], project_id: str | None, reach: Reach) -> Ruling | None:
    """By the most specific rule, then the highest priority, then the newest."""
    fitting = [
        rule
        for rule in rules
        if rule.project_id in (None, project_id)
        and _WIDTH[rule.scope] >= _WIDTH[reach]
        and any(fnmatchcase(name, rule.operation) for name in names)
    ]
    rule = max(fitting, key=lambda each: (_specificity(each), each.priority, each.seq), default=None)
    decision: Decision = rule.decision if rule else "allow"  # type: ignore[assignment]
    return Ruling(decision, describe(rule), rule) if rule else None


def on_action(holder: Holder, action: str, project_id: str | None, reach: Reach = "project") -> Ruling:
    names = [action, "push"] if action == "push-main" else [action]
    decision = ACTIONS[action]
    default = Ruling(
        decision,
        Text("no rule speaks of {action}, and the default is {decision}", action=action, decision=decision),
        None,
        False,
    )
    if action == "modify-files" and not may_edit_files(holder.name):
        roles = ", ".join(role.name for role in roles_of(holder.name))
        default = Ruling("deny", Text("the role {roles} has no permission to edit files", roles=roles))
    return winner(rules_for(holder), names, project_id, reach) or default


def may_edit(name: str, project_id: str | None) -> bool:
    """Whether it can be dispatched to edit files, if need be with the user's approval."""
    return on_action(Holder(name), "modify-files", project_id, "own").decision != "deny"


def strictest(rulings: Iterable[Ruling]) -> Ruling:
    return max(rulings, key=lambda ruling: _SEVERITY[ruling.decision])


def describe(rule: PolicyRule) -> str:
    actor = Text("every agent") if rule.actor == EVERYONE else addresses.shown(rule.actor)
    deed = _DEEDS.get(rule.operation, Text("use the operation {operation}", operation=rule.operation))
    # Whole sentences, so that each can be translated.
    by_rule = {
        "allow": Text("a rule allows {actor} to {deed}", actor=actor, deed=deed),
        "ask": Text("a rule says that {actor} needs approval to {deed}", actor=actor, deed=deed),
        "deny": Text("a rule forbids {actor} to {deed}", actor=actor, deed=deed),
    }
    by_pack = {
        "ask": Text(
            "the pack {pack} says that {actor} needs approval to {deed}", pack=rule.pack, actor=actor, deed=deed
        ),
        "deny": Text("the pack {pack} forbids {actor} to {deed}", pack=rule.pack, actor=actor, deed=deed),
    }
    sentences = by_rule | by_pack if rule.pack else by_rule
    return joined(": ", (sentences[rule.decision], rule.reason))


def note_refusal(actor: str, operation: str, project_id: str | None, ruling: Ruling) -> None:
    refusal = Refusal.create(
        actor=actor,
        operation=operation,
        project_id=project_id,
        decision=ruling.decision,
        rule_id=ruling.rule.id if ruling.rule else None,
        because=ruling.because,
    )
    sql("DELETE FROM refusal WHERE seq <= ?", refusal.seq - _REFUSALS_KEPT)


def _specificity(rule: PolicyRule) -> int:
    return 4 * (rule.actor != EVERYONE) + 2 * (rule.project_id is not None) + (rule.scope != "all")


class Pack(NamedTuple):
    description: str
    deny: tuple[str, ...] = ()
    ask: tuple[str, ...] = ()
    repairs: int | None = None
    parent: str | None = None

    def decisions(self) -> dict[str, Decision]:
        own: dict[str, Decision] = {**dict.fromkeys(self.ask, "ask"), **dict.fromkeys(self.deny, "deny")}
        return (PACKS[self.parent].decisions() if self.parent else {}) | own


PACKS = {
    "conservative-reviewer": Pack(
        "Reads and judges, and changes nothing.",
        deny=("modify-files", "push", "delete", "install-dependencies"),
        ask=("claim-task",),
    ),
    "trusted-executor": Pack(
        "Builds freely, and asks before adding a dependency.",
        deny=("push", "delete", "purge"),
        ask=("install-dependencies",),
        repairs=3,
    ),
    "senior-developer": Pack(
        "Asks only before deleting or pushing to main.", deny=("purge",), ask=("push-main", "delete"), repairs=5
    ),
    "junior-developer": Pack(
        "Asks before it takes, edits or tests anything.",
        ask=("modify-files", "run-tests", "claim-task"),
        repairs=2,
        parent="trusted-executor",
    ),
    "planner-persona": Pack(
        "Plans, and leaves the doing to others.", deny=("run-tests",), ask=("dispatch",), parent="conservative-reviewer"
    ),
}


def priority_for(actor: str) -> int:
    """A conversation's pack beats its tool's, which beats its role's."""
    kind = actor.partition(":")[0]
    return 90 if kind == "session" else 50 if kind in ("role", "team", "*") else 70


def repair_limit(holder: Holder, project_id: str | None) -> int | None:
    attached = [rule for rule in rules_for(holder) if rule.pack in PACKS and rule.project_id in (None, project_id)]
    chosen = max(attached, key=lambda rule: (rule.priority, rule.seq), default=None)
    return PACKS[chosen.pack].repairs if chosen and chosen.pack else None
