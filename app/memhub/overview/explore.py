"""One page on a project: what its code is, and what people have decided about it."""

from dataclasses import replace

from msgspec import Struct

from memhub.briefing.show import own_memories
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, operation
from memhub.memory.browse import newest
from memhub.memory.links import graph
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.facts import RepositoryFacts, current_facts
from memhub.projects.models import Project
from memhub.projects.resolve import require_project
from memhub.projects.views import ProjectView, view
from memhub.store.database import reading

MOST_SHOWN = 20


class Connection(Struct):
    source_id: str
    source: str
    relation: str
    target_id: str
    target: str


class Exploration(Struct):
    name: str
    # None for a folder where nothing has been saved yet.
    project: ProjectView | None
    repository: RepositoryFacts | None
    decisions: list[MemoryView]
    constraints: list[MemoryView]
    links: list[Connection]


@operation("project.explore", Effect.READ, scoped=True, lock="manual")
def explore(call: Call) -> Exploration:
    """Show a project on one page: its repository's facts, current decisions and constraints, and links."""
    scope = call.scope
    if scope.name is None:
        raise InvalidInput("This is not a project's folder. Go to one, or name a project.")
    if not (scope.project_id or scope.root):
        require_project(scope.name, None)
    repository = current_facts(call, scope)
    with reading():
        viewer = Viewer(scope)
        decisions, constraints = (
            viewer.views(newest(replace(own_memories(scope), kind=kind), MOST_SHOWN))
            for kind in ("decision", "constraint")
        )
        project = view(Project.find(scope.project_id)) if scope.project_id else None
        return Exploration(scope.name, project, repository, decisions, constraints, _connections(call))


def _connections(call: Call) -> list[Connection]:
    found = graph(call, depth=1)
    labels = {node.id: node.label for node in found.nodes}
    return [
        Connection(edge.source, labels[edge.source], edge.relation, edge.target, labels[edge.target])
        for edge in found.edges
        if edge.relation not in ("about", "resembles", "supersedes")  # Bookkeeping, and history.
    ][:MOST_SHOWN]
