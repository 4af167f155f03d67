"""Editing the policy, and asking it what it would say and why."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.collab import addresses, presence
from memhub.collab.models import Holder
from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput, NotFound, unknown
from memhub.core.operation import Deleted, Effect, Limit, Operation, operation
from memhub.core.text import Text
from memhub.domains import public_operations
from memhub.members.actions import ACTIONS, USUAL_OPERATIONS, actions_of, known_pattern
from memhub.members.directory import GROUP_KINDS
from memhub.policy import enforce, rules
from memhub.policy.models import Decision, PolicyRule, Refusal
from memhub.policy.rules import EVERYONE, PACKS, Reach, Ruling, priority_for
from memhub.projects.models import project_names
from memhub.projects.resolve import named_project
from memhub.store.records import in_scope

Actor = Annotated[str, "A tool or agent, role:NAME, team:NAME, session:TOOL:ID, or * for every agent."]
OnlyIn = Annotated[str | None, "Only in this project. Default: in all."]
What = Annotated[str, "An action such as write-memory or push, an operation such as task.claim, or task.*."]
PackName = Annotated[str, "The pack's name."]


class RuleView(Struct):
    id: str
    decision: str
    operation: str
    actor: str
    project: str | None
    project_id: str | None
    scope: str
    priority: int
    pack: str | None
    reason: str


class Rules(Struct):
    rules: list[RuleView]
    # What an agent is told about an action that no rule speaks of.
    defaults: dict[str, Decision]


class Answer(Struct):
    actor: str
    operation: str
    decision: str
    because: str
    enforced: bool
    rule: RuleView | None


class RefusalView(Struct):
    created_at: str
    actor: str
    operation: str
    decision: str
    because: str
    rule_id: str | None


class Refusals(Struct):
    refusals: list[RefusalView]


class Attachment(Struct, frozen=True):
    actor: str
    project: str | None
    project_id: str | None


class PackView(Struct):
    name: str
    description: str
    deny: list[str]
    ask: list[str]
    repairs: int | None
    attached: list[Attachment]


class Packs(Struct):
    packs: list[PackView]


@operation("policy.add", Effect.WRITE, person_only=True)
def add(
    call: Call,
    decision: Annotated[Decision, "What happens."],
    operation: What,
    *,
    actor: Actor = EVERYONE,
    project: OnlyIn = None,
    scope: Annotated[Reach, "Anything, only things in the agent's current project, or only its own."] = "all",
    priority: Annotated[int, Meta(ge=0, le=1000), "Decides between equally specific rules."] = 100,
    reason: Annotated[str, Meta(max_length=500), "Why. A refused agent is told this."] = "",
) -> RuleView:
    """Add a rule for agents. The most specific rule wins, then the highest priority, then the newest."""
    rule = PolicyRule.create(
        decision=decision,
        operation=known_pattern(operation),
        actor=_actor(call, actor),
        project_id=named_project(call, project),
        scope=scope,
        priority=priority,
        reason=" ".join(reason.split()),
    )
    call.touch("added", "policy_rule", rule.id, rule.project_id)
    return _view(rule)


@operation("policy.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, id: Annotated[str, "The rule's id."]) -> Deleted:
    """Delete a rule."""
    rule = PolicyRule.find(id)
    rule.delete_instance()
    call.touch("removed", "policy_rule", rule.id, rule.project_id)
    return Deleted([rule.id])


@operation("policy.show", Effect.READ)
def show(call: Call, id: Annotated[str, "The rule's id."]) -> RuleView:
    """Show a rule."""
    return _view(PolicyRule.find(id))


@operation("policy.list", Effect.READ)
def list_rules(call: Call) -> Rules:
    """List the rules, newest first, and the defaults."""
    return Rules([_view(rule) for rule in _listed("1 ORDER BY seq DESC")], ACTIONS)


@operation("policy.check", Effect.READ, scoped=True)
def check(
    call: Call,
    operation: Annotated[str, "An action such as push, or an operation such as task.claim."],
    *,
    actor: Annotated[str | None, "The tool or agent. Default: the caller."] = None,
    scope: Annotated[Reach, "Whose thing it is done to."] = "project",
) -> Answer:
    """Say whether an agent may do something, and by which rule."""
    name = known_pattern(operation)
    address = addresses.resolve(call, actor) if actor else presence.identify(call).address
    holder = Holder(*address.split(":", 2)[1:]) if address.startswith("session:") else Holder(address)
    declared = public_operations().get(name)
    if holder.name == PERSON and call.caller.is_person:
        ruling = Ruling("allow", Text("policy binds agents, and never the user"))
    elif name in ACTIONS:
        ruling = _on_action(holder, name, (call.scope.project_id, scope))
    elif declared:
        ruling = _on_operation(holder, declared, (call.scope.project_id, scope))
    else:
        raise InvalidInput("'{name}' stands for several operations. Name one.", name=name)
    rule = _view(ruling.rule) if ruling.rule else None
    return Answer(addresses.shown(holder.name), name, ruling.decision, ruling.because, ruling.is_enforced, rule)


@operation("policy.why", Effect.READ, scoped=True)
def why(call: Call, *, limit: Limit = 20) -> Refusals:
    """List the latest requests that policy stopped, each with the rule that did it."""
    scope, values = in_scope(call)
    found = Refusal.where(f"{scope} ORDER BY seq DESC LIMIT ?", *values, limit)
    return Refusals([RefusalView(r.created_at, r.actor, r.operation, r.decision, r.because, r.rule_id) for r in found])


@operation("policy.packs", Effect.READ)
def list_packs(call: Call) -> Packs:
    """List the packs, and who has each."""
    return Packs([_pack_view(name) for name in PACKS])


@operation("policy.attach", Effect.WRITE, person_only=True)
def attach(call: Call, pack: PackName, actor: Actor, *, project: OnlyIn = None) -> PackView:
    """Give someone a pack's rules, in place of any pack that they had."""
    if pack not in PACKS:
        raise unknown("pack", pack, PACKS)
    address, project_id = _actor(call, actor), named_project(call, project)
    _detach(address, project_id, list(PACKS))
    for action, decision in PACKS[pack].decisions().items():
        shared = {"actor": address, "project_id": project_id, "priority": priority_for(address), "pack": pack}
        PolicyRule.create(decision=decision, operation=action, **shared)
    call.touch("added", "policy_rule", None, project_id)
    return _pack_view(pack)


@operation("policy.detach", Effect.WRITE, person_only=True)
def detach(call: Call, pack: PackName, actor: Actor, *, project: OnlyIn = None) -> PackView:
    """Take a pack's rules away from someone."""
    if pack not in PACKS:
        raise unknown("pack", pack, PACKS)
    # As it is listed, since the role or conversation may be gone.
    listed = {addresses.shown(rule.actor): rule.actor for rule in PolicyRule.where()}
    project_id = named_project(call, project)
    if not _detach(listed.get(actor) or _actor(call, actor), project_id, [pack]):
        raise NotFound("{name} does not have that pack there. List the packs to see who does.", name=actor)
    call.touch("removed", "policy_rule", None, project_id)
    return _pack_view(pack)


def _on_action(holder: Holder, action: str, target: enforce.Target) -> Ruling:
    """Roles, and rules that name operations, bear on an action through the operations that count as it."""
    parts = {
        name: enforce.rule_on(holder, declared, [target])
        for name, declared in public_operations().items()
        if not declared.person_only and action in actions_of(name, declared.effect)
    }
    ruling = rules.on_action(holder, action, *target)
    if usual := parts.get(USUAL_OPERATIONS.get(action, "")):
        ruling = usual if usual.rule else rules.strictest([ruling, usual])
    strictest = rules.strictest([ruling, *parts.values()])
    if strictest is ruling:
        return ruling
    return ruling._replace(because=Text("only in part: {cause}", cause=strictest.because))


def _on_operation(holder: Holder, declared: Operation, target: enforce.Target) -> Ruling:
    if declared.person_only:
        return Ruling("deny", Text("only a person may do this"))
    return enforce.rule_on(holder, declared, [target])


def _detach(address: str, project_id: str | None, packs: list[str]) -> int:
    theirs = (PolicyRule.actor == address) & (PolicyRule.project_id == project_id)
    return int(PolicyRule.delete().where(theirs & PolicyRule.pack.in_(packs)).execute())


def _actor(call: Call, given: str) -> str:
    address = addresses.resolve(call, given)
    if address == PERSON:
        raise InvalidInput("Policy binds agents, and never the user. Name a tool, an agent or a role.")
    return EVERYONE if address == "all" else address


def _listed(condition: str, *values: str) -> list[PolicyRule]:
    """The rules of a deleted role or team bind nobody. They are kept, since the deletion may be undone."""
    groups = {group.address for kind in GROUP_KINDS.values() for group in kind.everyone()}
    found = PolicyRule.where(condition, *values)
    return [rule for rule in found if rule.actor in groups or rule.actor.partition(":")[0] not in GROUP_KINDS]


def _view(rule: PolicyRule) -> RuleView:
    return RuleView(
        id=rule.id,
        decision=rule.decision,
        operation=rule.operation,
        actor=addresses.shown(rule.actor),
        project=project_names().get(rule.project_id) if rule.project_id else None,
        project_id=rule.project_id,
        scope=rule.scope,
        priority=rule.priority,
        pack=rule.pack,
        reason=rule.reason,
    )


def _pack_view(name: str) -> PackView:
    pack, views = PACKS[name], map(_view, _listed("pack = ?", name))
    attached = dict.fromkeys(Attachment(rule.actor, rule.project, rule.project_id) for rule in views)
    deny, ask = ([action for action, said in pack.decisions().items() if said == each] for each in ("deny", "ask"))
    return PackView(name, pack.description, deny, ask, pack.repairs, list(attached))
