"""Starting a workflow: a recipe, and who plays each role, become tasks with gates."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import structs

from memhub.automation import board
from memhub.automation.gates.terms import Terms, save_gate, terms_of
from memhub.automation.models import WRITING, Workflow, WorkflowStep, Workspace
from memhub.automation.runs import checkouts, runners
from memhub.automation.workflows import recipes, reviews
from memhub.automation.workflows.operations import WorkflowDetail, detail
from memhub.automation.workflows.recipes import DEFAULT_RECIPE, Recipe, Step
from memhub.collab import addresses, fields
from memhub.collab.models import EVERYONE, Task
from memhub.collab.tasks import dependencies
from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput, unknown
from memhub.core.operation import Effect, operation
from memhub.core.redaction import mask_secrets
from memhub.core.text import N_
from memhub.policy import rules
from memhub.policy.commands import Command, parse
from memhub.store import local
from memhub.store.labels import shorten

Names = list[str] | None
_TITLE_LENGTH = 100


@dataclass(frozen=True)
class _Plan:
    workflow: Workflow
    recipe: Recipe
    values: dict[str, str]
    verify: list[Command]


@operation("workflow.start", Effect.WRITE, scoped=True)
def start(
    call: Call,
    goal: Annotated[str, "What is to be achieved."],
    *,
    recipe: Annotated[str, "The recipe's name."] = DEFAULT_RECIPE,
    planner: Annotated[str, "Who plans. Default: nobody if the recipe allows that, else the executor."] = "",
    executor: Annotated[str, "Who builds."] = "",
    reviewer: Annotated[Names, "Who reviews; each must approve. Default: you."] = None,
    observer: Annotated[Names, "Who is told when it is done or blocked."] = None,
    tools: Annotated[Names, "ROLE:TOOL, for a recipe's own roles."] = None,
    var: Annotated[Names, "NAME=VALUE, for the recipe's variables."] = None,
    verify: Annotated[str, "Commands that must succeed after each build step, joined by &&."] = "",
    acceptance: Annotated[str, "What must be true at the end."] = "",
    isolate: Annotated[bool, "Work in a git worktree and branch of its own."] = True,
) -> WorkflowDetail:
    """Start a workflow from a recipe. Each step is a task, which dispatch runs when its turn comes."""
    chosen, goal = recipes.find_recipe(call.home, recipe), fields.required("goal", goal)
    named = {"planner": [planner], "executor": [executor], "reviewer": reviewer or [], "observer": observer or []}
    by_kind = {kind: [_address(call, name) for name in names if name.strip()] for kind, names in named.items()}
    cast = _cast(call, chosen, by_kind, tools or [])
    workflow = Workflow(
        project_id=call.scope.project_id,
        title=shorten(goal.splitlines()[0], _TITLE_LENGTH),
        goal=goal,
        acceptance=fields.tidy(acceptance),
        recipe=chosen.name,
        observers=by_kind["observer"],
        author=call.caller.name,
    ).commit(call, "started")
    workspace = Workspace(id=workflow.id, project_id=workflow.project_id, root=call.scope.root)
    workspace.is_isolated = isolate and _can_isolate(call, workspace, chosen, cast)
    workspace.store()

    plan = _Plan(workflow, chosen, _values(chosen, var or []) | {"goal": goal}, parse(verify))
    made: dict[str, list[Task]] = {}
    for step in chosen.in_order():
        needed = list(dict.fromkeys(task for id in step.depends_on for task in made[id]))
        # A step that nobody plays is left out, and what follows it waits for what it would have.
        made[step.id] = [_add_step(call, plan, step, address, needed) for address in cast[step.role]] or needed
    if not workflow.steps():
        raise InvalidInput("Nobody plays any role of this recipe. Name someone.")
    reviews.request_those_due(call, workflow.steps())
    _mention_obstacles(call, chosen, cast)
    if not any(terms_of(step.task_id).commands() for step in workflow.steps()):
        call.notice("It has no check, so its work will be reviewed but not verified.")
    return detail(call, workflow)


def _add_step(call: Call, plan: _Plan, step: Step, address: str, needed: list[Task]) -> Task:
    workflow, expects = plan.workflow, plan.recipe.expects(step)
    name = shorten(recipes.fill(call.translate(step.title), plan.values) or step.id, 60)
    parts = [recipes.fill(call.translate(step.task), plan.values), f"{call.translate(N_('Goal'))}: {workflow.goal}"]
    if workflow.acceptance:
        parts.append(call.translate("Acceptance") + f": {workflow.acceptance}")
    task = Task(
        project_id=workflow.project_id,
        title=f"{name}: {workflow.title}",
        details=mask_secrets("\n\n".join(parts))[0],
        author=call.caller.name,
        assignee=address,
        assigned_at=clock.now(),
    ).commit(call, "added", quiet=True)
    board.issue_permit(task)
    for earlier in needed:
        dependencies.add(call, task, earlier)
    WorkflowStep(
        workflow_id=workflow.id,
        task_id=task.id,
        position=len(workflow.steps()),
        name=name,
        role=plan.recipe.kind(step),
        participant=address,
        expects=expects,
        needs=[earlier.id for earlier in needed],
        is_required=step.required,
    ).commit(call, "added", quiet=True)
    own = step.quality_gate or Terms()
    if expects in WRITING:
        terms = own.over(plan.recipe.quality_gate or Terms())
        commands = [*recipes.filled_commands(terms, plan.values), *plan.verify]
        save_gate(call, task, structs.replace(terms, verify_commands=commands))
    elif own.review_required and expects == "answer":
        save_gate(call, task, own)
    return task


def _cast(call: Call, recipe: Recipe, by_kind: dict[str, list[str]], tools: list[str]) -> dict[str, list[str]]:
    roles, cast = recipe.cast(), dict[str, list[str]]()
    for pair in tools:
        role, _, name = pair.partition(":")
        if role not in roles:
            raise unknown("role", role, roles)
        cast.setdefault(role, []).append(_address(call, name))
    builders = by_kind["executor"] or [a for role in cast if roles[role].kind == "executor" for a in cast[role]][:1]
    fallbacks = {"planner": builders, "reviewer": [PERSON]}
    for kind, names in by_kind.items():
        open_roles = [role for role, spec in roles.items() if spec.kind == kind and role not in cast]
        for index, role in enumerate(open_roles):
            # Several roles of a kind share out the names; a lone one takes them all.
            own = names[index :: len(open_roles)] or names[:1]
            cast[role] = own or ([] if roles[role].optional else fallbacks.get(kind, []))
            if not cast[role] and kind == "executor" and not roles[role].optional:
                raise InvalidInput("Nobody is named to build. Choose an executor.", name="executor")
    return cast


def _builders(recipe: Recipe, cast: dict[str, list[str]]) -> set[str]:
    return {address for step in recipe.steps if recipe.expects(step) in WRITING for address in cast[step.role]}


def _can_isolate(call: Call, workspace: Workspace, recipe: Recipe, cast: dict[str, list[str]]) -> bool:
    if not checkouts.is_repository(checkouts.root_of(call.home, workspace)):
        call.notice("This project has no git repository here, so the work is not isolated in a worktree.")
    elif not all(map(runners.runner_for, _builders(recipe, cast))):
        call.notice("MemHub cannot run the builder itself, so the work is checked in your checkout.")
    else:
        return True
    return False


def _values(recipe: Recipe, pairs: list[str]) -> dict[str, str]:
    declared, given = recipe.declared(), {}
    for pair in pairs:
        name, has_sign, value = pair.partition("=")
        if not has_sign:
            raise InvalidInput("'{given}' has no value. Write NAME=VALUE.", given=pair[:80])
        if name.strip() not in declared:
            raise unknown("variable", name, declared)
        given[name.strip()] = value.strip()
    values = {name: given.get(name) or variable.default for name, variable in declared.items()}
    if missing := next((name for name, value in values.items() if value is None and declared[name].required), None):
        raise InvalidInput("The recipe needs a value for '{name}'. Give one.", name=missing)
    return {name: value or "" for name, value in values.items()}


def _address(call: Call, name: str) -> str:
    if (address := addresses.resolve(call, name)) == EVERYONE:
        raise InvalidInput("A step is for one tool, agent, role or team, or for you. Name one.")
    return address


def _mention_obstacles(call: Call, recipe: Recipe, cast: dict[str, list[str]]) -> None:
    tools = {tool for names in cast.values() for address in names if (tool := runners.runner_for(address))}
    if tools and not local.setting("dispatch.enabled"):
        call.notice("Dispatch is off, so nothing runs until you turn it on.")
    for tool in sorted(tools):
        if not runners.program_of(tool):
            call.notice("{name} is not on PATH, so its steps cannot be run.", name=tool)
    for address in sorted(_builders(recipe, cast)):
        builder = runners.runner_for(address, edits=True, project_id=call.scope.project_id)
        if builder and not rules.may_edit(builder, call.scope.project_id):
            call.notice("{name} may not edit files, so it will not be run to build.", name=builder)
