"""Every kind of record. What is not listed here is neither exported nor synced; a test holds the list to the schema."""

from memhub.automation.models import Gate, Workflow, WorkflowStep
from memhub.briefing.models import ContextPack
from memhub.collab.models import Handoff, Message, ReadReceipt, SharedState, Task, TaskNote
from memhub.extensions.prompts.models import Prompt
from memhub.members.models import Agent, Role, Team
from memhub.memory.models import Entity, Feedback, Memory, Stance
from memhub.projects.models import Project
from memhub.store.database import sql
from memhub.store.links import Link
from memhub.store.people import Person
from memhub.store.records import Record

_MODELS: tuple[type[Record], ...] = (
    Memory,
    Entity,
    Feedback,
    Project,
    Link,
    Workflow,
    WorkflowStep,
    Gate,
    ContextPack,
    Prompt,
    Task,
    TaskNote,
    Handoff,
    Message,
    SharedState,
    Agent,
    Role,
    Team,
    Person,
    Stance,
    ReadReceipt,
)
# What sync keeps for itself, and does not count.
BOOKKEEPING = tuple(model.record_type() for model in (Person, Stance, ReadReceipt))
RECORD_TYPES = {model.record_type(): model for model in _MODELS}


def row_of(record_type: str, id: str) -> Record | None:
    """The record, even if it is only a tombstone."""
    model = RECORD_TYPES.get(record_type)
    return model.ever_with_id(id) if model else None


def tables_with_projects() -> list[str]:
    rows = sql(
        "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND c.name = 'project_id'"
    )
    return [row[0] for row in rows]
