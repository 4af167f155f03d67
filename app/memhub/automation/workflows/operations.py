"""Following a workflow, reviewing its work, and ending it."""

from typing import Annotated

from msgspec import Struct, structs

from memhub.automation import board
from memhub.automation.models import WRITING, Job, Run, Verdict, Workflow, WorkflowStep, Workspace
from memhub.automation.runs import checks
from memhub.automation.runs.checks import ReceiptView
from memhub.automation.runs.jobs import JobView, job_view
from memhub.automation.workflows import reviews, steps
from memhub.collab import addresses, fields, presence
from memhub.collab.models import FINISHED, Task, find_task
from memhub.collab.tasks.status import require_unfinished
from memhub.collab.tasks.views import notes_of
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.core.languages import folded
from memhub.core.operation import AllProjects, Deleted, Effect, Limit, operation
from memhub.projects.models import project_names
from memhub.search.substring import roots_of
from memhub.store import people
from memhub.store.records import in_scope, marks

WorkflowId = Annotated[str, "The id of the workflow, or of one of its steps."]


class WorkflowView(Struct):
    id: str
    title: str
    status: str
    recipe: str
    project: str
    author: str
    created_at: str
    steps_done: int
    steps_total: int


class StepView(Struct):
    # Its task's.
    id: str
    name: str
    role: str
    expects: str
    assignee: str
    state: str
    needs: list[str]
    required: bool
    verdict: str | None
    # The latest note with any text.
    note: str
    job: JobView | None
    attempts: int


class WorkflowDetail(WorkflowView):
    goal: str
    acceptance: str
    observers: list[str]
    steps: list[StepView]
    branch: str | None
    worktree: str | None
    # The latest run that judged a change. It holds the diff, and the receipt is its own.
    run_id: str | None
    receipt: ReceiptView | None


class Workflows(Struct):
    workflows: list[WorkflowView]


@operation("workflow.list", Effect.READ, scoped=True)
def list_workflows(
    call: Call,
    *,
    query: Annotated[str, "Only those whose goal holds all of these words."] = "",
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Workflows:
    """List workflows, newest first."""
    scope, values = in_scope(call, all_projects)
    roots = roots_of(query)
    listed = Workflow.where(f"{scope} ORDER BY seq DESC LIMIT ?", *values, -1 if roots else limit)
    found = [each for each in listed if all(root in folded(f"{each.id} {each.goal}") for root in roots)]
    return Workflows([_view(workflow) for workflow in found[:limit]])


@operation("workflow.show", Effect.READ)
def show(call: Call, id: WorkflowId) -> WorkflowDetail:
    """Show a workflow's steps, branch and receipt."""
    return detail(call, find_workflow(id))


@operation("workflow.review", Effect.WRITE)
def review(
    call: Call,
    id: Annotated[str, "The id of the review step, or of its workflow."],
    verdict: Annotated[Verdict, "changes sends the work back to its builder; reject stops the workflow."],
    *,
    note: Annotated[str, "Your findings."] = "",
) -> WorkflowDetail:
    """Give a review's verdict. Only its reviewer or the user can, and nobody for their own work."""
    step, name = _review_step(call, id), call.caller.name
    task, job = find_task(step.task_id), Job.live_for(step.task_id)
    require_unfinished(task)
    note = fields.required("note", note) if verdict == "changes" else fields.tidy(note)
    if not steps.is_ready(step):
        raise Conflict("The steps before {id} are not done. Finish those first.", id=task.id)
    if job and job.state == "running" and job.tool == name:  # It counts once the run has ended well.
        job.verdict = {"verdict": verdict, "note": note}
        job.save()
    else:
        _require_reviewer(call, step, task)
        reviews.settle(call, task, verdict, note, name)
    call.touch("reviewed", "workflow", step.workflow_id, task.project_id)
    return detail(call, step.workflow)


@operation("workflow.cancel", Effect.WRITE, person_only=True)
def cancel(call: Call, id: WorkflowId) -> WorkflowDetail:
    """Cancel the steps that are not done, and stop any that runs. The branch stays."""
    workflow = find_workflow(id)
    for step in reversed(workflow.steps()):
        if (task := board.live_task(step.task_id)) and task.status not in FINISHED:
            board.put(call, task, "cancelled", by=call.caller.name)
    call.touch("cancelled", "workflow", workflow.id, workflow.project_id)
    return detail(call, workflow)


@operation("workflow.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, id: WorkflowId) -> Deleted:
    """Erase a workflow that is done or cancelled. Its tasks, branch and worktree stay."""
    workflow = find_workflow(id)
    if (status := _view(workflow).status) not in FINISHED:
        raise Conflict("{id} is {status}. Finish or cancel it first.", id=workflow.id, status=status)
    for step in workflow.steps():
        step.erase(call, quiet=True)
    workflow.erase(call)
    return Deleted([workflow.id])


def find_workflow(id: str) -> Workflow:
    try:
        return Workflow.find(id)
    except NotFound:
        step = _step_of(id)
        if step is None:
            raise
        return step.workflow


def detail(call: Call, workflow: Workflow) -> WorkflowDetail:
    own = workflow.steps()
    workspace = Workspace.first("id = ?", workflow.id) or Workspace()
    written = [step.task_id for step in own if step.expects in WRITING]
    judged = Run.latest(f"task_id IN ({marks(written)}) AND tree IS NOT NULL", *written)
    return WorkflowDetail(
        **structs.asdict(_view(workflow)),
        goal=workflow.goal,
        acceptance=workflow.acceptance,
        observers=[addresses.shown(each) for each in workflow.observers],
        steps=[_step_view(step) for step in own],
        branch=workspace.branch,
        worktree=workspace.path,
        run_id=judged.id if judged else None,
        receipt=checks.latest_receipt(judged.id) if judged else None,
    )


def _view(workflow: Workflow) -> WorkflowView:
    own = workflow.steps()
    states = {step.id: steps.state_of(step, board.live_task(step.task_id)) for step in own}
    return WorkflowView(
        id=workflow.id,
        title=workflow.title,
        status=steps.status_of(own, states),
        recipe=workflow.recipe,
        project=project_names()[workflow.project_id],
        author=people.shown(workflow.author),
        created_at=workflow.created_at,
        steps_done=list(states.values()).count("completed"),
        steps_total=len(own),
    )


def _step_view(step: WorkflowStep) -> StepView:
    task = board.live_task(step.task_id)
    job = Job.latest("subject_id = ?", step.task_id)
    notes = [note.text for note in notes_of(task) if note.text] if task else []
    assignee = task.assignee if task and task.assignee and step.expects != "verdict" else step.participant
    return StepView(
        id=step.task_id,
        name=step.name,
        role=step.role,
        expects=step.expects,
        assignee=addresses.shown(assignee),
        state=steps.state_of(step, task),
        needs=step.needs,
        required=step.is_required,
        verdict=step.verdict,
        note=notes[-1] if notes else "",
        job=job_view(job) if job else None,
        attempts=Run.count("task_id = ?", step.task_id),
    )


def _step_of(id: str) -> WorkflowStep | None:
    try:
        return WorkflowStep.of(find_task(id).id)
    except NotFound:
        return None


def _review_step(call: Call, id: str) -> WorkflowStep:
    named = _step_of(id)
    if named and named.expects == "verdict":
        return named
    if named is None and board.live_task(id):
        raise InvalidInput("{id} is not part of a workflow. Answer its review request, or move the task.", id=id)
    mine = addresses.reaching(presence.identify(call))
    waiting = [s for s in find_workflow(id).steps() if s.expects == "verdict" and s.verdict != "approve"]
    if not waiting:
        raise InvalidInput("No review of {id} is outstanding. Show the workflow to see its steps.", id=id)
    return next((step for step in waiting if step.participant in mine), waiting[0])


def _require_reviewer(call: Call, step: WorkflowStep, task: Task) -> None:
    if call.caller.is_user:
        return
    if step.participant not in addresses.reaching(presence.identify(call)) or call.caller.name == "user":
        raise Refused("This review is for {name}. Leave it to them.", name=addresses.shown(step.participant))
    if task.status == "blocked":
        raise Refused("{id} is blocked. Ask the user to reopen it.", id=task.id)
    for earlier in steps.earlier(step):
        built = board.live_task(earlier.task_id) if earlier.expects in WRITING else None
        if built and call.caller.name in (built.worker, built.assignee):
            raise Refused("Nobody may review their own work. Leave it to a dispatched run, or to the user.")
