"""Whether policy has anything to say about a call. Every agent's call asks, so this loads nothing else."""

from memhub.core.call import Caller
from memhub.core.operation import Effect, Operation
from memhub.store.database import sql

_HAS_ROLE = (
    "SELECT 1 FROM agent, link WHERE name = ? COLLATE NOCASE AND source_id = agent.id AND link.deleted_at IS NULL"
)


def may_apply(caller: Caller, operation: Operation) -> bool:
    has_rules = sql(f"SELECT 1 FROM policy_rule UNION ALL {_HAS_ROLE} LIMIT 1", caller.name).fetchone()
    return bool(has_rules) or operation.effect is Effect.DESTROY
