"""The dispatcher: the one way in to every operation, and the one place that wires the layers together.

Importing this module is cheap. The store and each domain load when a call first needs them.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from memhub.core.call import DISPATCHER, Call, Caller, Progress, Scope
from memhub.core.errors import HubError, Refused, as_hub_error, unexpected
from memhub.core.paths import Home
from memhub.core.relay import relay, running_app
from memhub.core.text import Translate
from memhub.domains import find_operation, public_operations

if TYPE_CHECKING:
    from memhub.core.operation import Operation
    from memhub.projects.callers import Whereabouts
    from memhub.projects.place import Place
    from memhub.projects.resolve import Sighting
    from memhub.store.receipts import Receipt

# Operations that may load the search model. While the app runs they are handed to it, so that it alone holds one.
MODEL_OPERATIONS = frozenset(
    {"briefing.start", "briefing.prompt", "project.resolve", "memory.recall", "memory.inspect"}
)

# Operations that keep copies of records outside the store. They run after anything is destroyed or revoked.
AFTER_DESTROY = ("briefing.purge",)
# The same for what runs keep of tasks and messages.
AFTER_DESTROYING_WORK = ("run.sweep",)

# Before these, every checkout is looked at. Any other call looks only at those of its own project.
_ABOUT_ALL_PROJECTS = frozenset(
    {"project.similar", "project.show", "project.init", "project.bind", "project.merge", "project.file"}
    | {"sync.now", "sync.add", "data.export", "data.import", "dispatch.run"}
)
# Like a save, these say when their project is kept apart from one that may be the same.
_SAYING_DOUBTS = frozenset({"memory.recall", "briefing.fetch", "briefing.show"})
_FOLLOW_WAIT_SECONDS = 0.25
_KEEPER = Caller("memhub", "background")


class Hub:
    """Runs operations on one home. Safe to share between threads."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home()
        self.is_app = False

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any],
        caller: Caller,
        *,
        translate: Translate = str,
        progress: Progress | None = None,
        is_unattended: bool = False,
    ) -> dict[str, Any]:
        """Run an operation and return its result as plain JSON data. Raises only `HubError`.

        With `is_unattended` nobody reads the result, so its notices are kept for Home.
        """
        with self._explaining_failures(name):
            if name in MODEL_OPERATIONS and (answer := self._ask_app(name, arguments, caller)) is not None:
                return answer
            call = Call(self.home, caller.tidied(), partial(self._run_nested, caller, translate), translate)
            call.operations, call.task_added, call.task_moved = public_operations, _task_added, _task_moved
            call.is_unattended = is_unattended or caller.via in ("background", DISPATCHER.via)
            if progress:
                call.progress = progress
            try:
                return self._dispatch(find_operation(name), arguments, call)
            except Refused as refusal:
                _record_refusal(refusal)
                raise
            finally:
                if call.notices and call.is_unattended:
                    import_module("memhub.store.notices").keep(call.notices)

    def close(self) -> None:
        """Close this thread's connection. The next call opens a new one."""
        from memhub.store.database import db

        db.close()

    def _ask_app(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> dict[str, Any] | None:
        app = None if self.is_app else running_app(self.home)
        answer = relay(app, name, arguments, caller) if app else None
        if answer is not None and (loaded := sys.modules.get("memhub.search.loaded")):
            loaded.release()  # This process may have loaded the model before the app started.
        return answer

    def _run_nested(
        self,
        caller: Caller,
        translate: Translate,
        name: str,
        arguments: dict[str, Any],
        as_caller: Caller | None = None,
    ) -> dict[str, Any]:
        return self.call(name, arguments, as_caller or caller, translate=translate)

    def _dispatch(self, operation: "Operation", arguments: Mapping[str, Any], call: Call) -> dict[str, Any]:
        from memhub.core.inputs import KEEP_ORIGINAL, check_arguments
        from memhub.core.operation import Effect, builtins
        from memhub.store.database import db
        from memhub.store.receipts import Receipt, Repeated

        if operation.person_only and not call.caller.is_person:
            raise Refused(
                "Only a person may do this ({name}). Ask the user to do it in the MemHub window.",
                name=operation.name,
            )
        is_write = operation.effect is not Effect.READ
        values, masked = check_arguments(operation.parameters, arguments, is_write=is_write)
        if values.get(KEEP_ORIGINAL):
            if not call.caller.is_user:
                raise Refused("Only the user may keep words that look like a secret. They can do so in the window.")
            values, masked = check_arguments(operation.parameters, arguments, is_write=True, masks=False)
        if masked:
            _mention_masked(call, masked)

        db.use(self.home)
        key = values.pop("idempotency_key", None)
        receipt = Receipt(call, key, operation.name, values) if key else None
        where = _find_project(operation, values, call)
        sighting = where.sighting if where and is_write else None
        call.transaction = partial(_transaction, operation, call, sighting, receipt)
        try:
            _check_policy(operation, values, call, receipt)
            result = _run(operation, values, call, receipt)
        except Repeated as repeated:
            call.notice("This request had already been carried out, so nothing more was changed.")
            return repeated.receipt.replay(partial(_show, call)) | {
                "repeated": True,
                "notices": builtins(call.notices, call.translate),
            }
        for action in call.after_commit:
            action()
        spares_records = values.get("dry_run") or operation.name == "backup.prune"
        if (operation.effect is Effect.DESTROY and not spares_records) or operation.name == "memory.revoke":
            _purge_copies(call, operation.name)

        answer: dict[str, Any] = builtins(result, call.translate)
        if masked and any(parameter.name == KEEP_ORIGINAL for parameter in operation.parameters):
            answer["masked"] = masked
        if where and not operation.name.startswith("graph."):  # Its results are server-memory's, key for key.
            _explain_project(operation.name, where, call, answer)
        return answer | {"notices": builtins(call.notices, call.translate)} if call.notices else answer

    @contextmanager
    def _explaining_failures(self, name: str) -> Iterator[None]:
        try:
            yield
        except HubError:
            raise
        except OSError as error:
            raise as_hub_error(error) from error
        except Exception as error:
            from memhub.core.logs import log, log_path
            from memhub.store.database import explain_failure

            log(self.home, f"{name} failed", error)
            raise explain_failure(error, self.home.database) or unexpected(error, log_path(self.home)) from error


def _mention_masked(call: Call, masked: list[str]) -> None:
    call.notice(
        "Masked {count} secret(s) before saving: {words}. Keep credentials out of MemHub.",
        count=len(masked),
        words=[f"“{each}”" for each in masked[:10]],
    )


def _check_policy(operation: "Operation", values: dict[str, Any], call: Call, receipt: "Receipt | None") -> None:
    """With no rule or role that could apply and nothing to destroy, this is one small query and loads nothing."""
    from memhub.core.operation import Effect
    from memhub.store.database import sql

    caller = call.caller
    if not caller.is_agent:
        return
    has_role = (
        "SELECT 1 FROM agent, link WHERE name = ? COLLATE NOCASE AND source_id = agent.id AND link.deleted_at IS NULL"
    )
    has_rules = sql(f"SELECT 1 FROM policy_rule UNION ALL {has_role} LIMIT 1", caller.name).fetchone()
    if has_rules or operation.effect is Effect.DESTROY:
        from memhub.automation.vetting import vet

        if receipt:  # A retry of what was allowed once needs no second approval.
            receipt.check()
        vet(call, operation, values)


def _record_refusal(refusal: Refused) -> None:
    from memhub.store.database import db

    if refusal.aftermath and not db.connection().in_transaction:
        record, refusal.aftermath = refusal.aftermath, None
        record()


def _task_added(*arguments: Any) -> None:
    import_module("memhub.automation.guard").task_added(*arguments)


def _task_moved(*arguments: Any) -> None:
    import_module("memhub.automation.guard").task_moved(*arguments)


def _run(operation: "Operation", values: dict[str, Any], call: Call, receipt: "Receipt | None") -> Any:
    from memhub.core.operation import Effect
    from memhub.store.database import reading, writing

    if operation.effect is Effect.READ and operation.lock == "whole":
        with reading():
            return operation.function(call, **values)
    if operation.lock == "whole":
        with writing() if receipt else nullcontext():  # The receipt is committed with the write.
            with call.transaction():
                result = operation.function(call, **values)
            if receipt:
                receipt.finish(call, result)
        return result
    if receipt:
        receipt.check()
    result = operation.function(call, **values)
    if receipt and call.home.database.exists():
        with writing():
            receipt.finish(call, result)
    return result


def _show(call: Call, record_type: str, id: str) -> dict[str, Any]:
    """A record as its own `show` operation gives it."""
    name = f"{record_type}.show"
    return call.run(name, {find_operation(name).parameters[0].name: id})


def _purge_copies(call: Call, after: str) -> None:
    if not call.home.database.exists():  # The whole store was purged, and must not be made again.
        return
    for name in AFTER_DESTROY + AFTER_DESTROYING_WORK * after.startswith(("task.", "message.")):
        try:
            call.run(name, {})
        except HubError as error:  # What was asked for is done, so this is no failure of the call.
            call.notice("A copy outside the store may remain. {cause}", cause=error)


def _find_project(operation: "Operation", values: dict[str, Any], call: Call) -> "Whereabouts | None":
    """Work out the call's project. This reads the caller's repository, so it comes before the lock."""
    if operation.name in _ABOUT_ALL_PROJECTS:
        _follow_checkouts(call, None)
    if not (operation.scoped or call.caller.via == "mcp"):
        return None
    from memhub.core.operation import Effect
    from memhub.projects.callers import placed, whereabouts

    call.caller = placed(call, lambda: import_module("memhub.collab.presence").hooks_folder(call))
    if not operation.scoped:
        return None
    where = whereabouts(call, operation.name, values.pop("project", None), values)
    call.scope, place = where.scope(), where.sighting.place if where.sighting else None
    is_write = operation.effect is not Effect.READ and call.caller.via != "hook"
    # Before a project is made, any known checkout may turn out to have come to the same remote.
    concerned = None if is_write and place and not call.scope.project_id else call.scope.project_ids
    followed = _follow_checkouts(call, concerned, place)
    if followed:
        call.scope = where.scope()
    elif followed is False and call.caller.via == "hook":  # Silence is better than another project's memories.
        call.scope = Scope(root=call.scope.root, is_open=False)
    if is_write and where.sighting:
        where.sighting.prepared()
    return where


def _follow_checkouts(call: Call, project_ids: list[str | None] | None, here: "Place | None" = None) -> bool | None:
    """Part the checkouts that have come to differ. True if any was changed, False if one should have been."""
    from memhub.projects.checkouts import changes
    from memhub.projects.models import all_projects
    from memhub.store import activity
    from memhub.store.database import CANNOT_WRITE, writing

    found = changes([each for each in all_projects() if project_ids is None or each.id in project_ids], here)
    if not found:
        return None
    may_part, own = any(change.may_part for change in found), replace(call, caller=_KEEPER, touches=[])
    follow = import_module("memhub.transfer.parting").follow
    try:
        with writing(None if may_part and call.caller.via != "hook" else _FOLLOW_WAIT_SECONDS):
            follow(own, found)
            activity.record(own, "project.follow")
    except CANNOT_WRITE:
        return False if may_part else None
    return True


def _explain_project(name: str, where: "Whereabouts", call: Call, answer: dict[str, Any]) -> None:
    from memhub.projects.callers import explain_save

    if where.is_save:
        explain_save(call, where, answer.get("project_id", call.scope.project_id))
    if where.sighting and (where.is_save or name in _SAYING_DOUBTS):
        import_module("memhub.projects.similar").mention_doubt(call, where.sighting)


@contextmanager
def _transaction(
    operation: "Operation",
    call: Call,
    sighting: "Sighting | None",
    receipt: "Receipt | None",
    wait_seconds: float | None = None,
) -> Iterator[None]:
    from memhub.projects.callers import noting_checkout
    from memhub.store import activity
    from memhub.store.database import db, writing

    with writing(wait_seconds):
        if receipt:
            receipt.check()
        if sighting:
            call.scope = sighting.register(call)._replace(member_ids=call.scope.member_ids)
        changes_before, touches_before = db.connection().total_changes(), len(call.touches)
        with noting_checkout(call, sighting):
            yield
        is_unreported = len(call.touches) == touches_before and db.connection().total_changes() != changes_before
        if is_unreported and operation.lock == "whole" and not operation.internal:
            call.touch("changed", operation.name.partition(".")[0], None, call.scope.project_id)
        if receipt and call.touches:
            receipt.begin(call)
        activity.record(call, operation.name)
