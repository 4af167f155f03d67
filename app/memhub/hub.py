"""The dispatcher: the one way in to every operation.

It checks the arguments, finds the project, applies policy, takes the lock, runs the function and logs what changed.
Importing this module is cheap. The store and each domain load when a call first needs them.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from memhub.core.call import Call, Caller, Progress
from memhub.core.errors import HubError, Refused, as_hub_error, unexpected
from memhub.core.paths import Home
from memhub.core.text import N_, Translate, verbatim
from memhub.domains import MODEL_OPERATIONS, find_operation
from memhub.system.app_client import relay, running_app

if TYPE_CHECKING:
    from memhub.core.operation import Operation
    from memhub.projects.resolve import ProjectRef
    from memhub.store.idempotency import IdempotencyRecord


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
        is_cancelled: Callable[[], bool] = bool,
    ) -> dict[str, Any]:
        """Run an operation and return its result as plain JSON data. Raises only `HubError`.

        With `is_unattended` nobody reads the result, so its notices are kept for Home.
        """
        with self._explaining_failures(name):
            if (answer := self._ask_app(name, arguments, caller)) is not None:
                return answer
            call = Call(self.home, caller.tidied(), self.run_nested, translate)
            call.is_unattended, call.is_cancelled = is_unattended or caller.is_memhub, is_cancelled
            if progress:
                call.progress = progress
            try:
                return _answer(find_operation(name), arguments, call)
            finally:
                if call.notices and call.is_unattended:
                    from memhub.store import notices

                    notices.keep(call.notices)

    def close(self) -> None:
        """Close this thread's connection. The next call opens a new one."""
        from memhub.store.database import db

        db.close()

    def _ask_app(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> dict[str, Any] | None:
        app = running_app(self.home) if name in MODEL_OPERATIONS and not self.is_app else None
        answer = relay(app, name, arguments, caller) if app else None
        if answer is not None and (loaded := sys.modules.get("memhub.search.model")):
            loaded.release()  # This process may have loaded the model before the app started.
        return answer

    def run_nested(
        self, outer: Call, function: Callable[..., Any], args: tuple[Any, ...], named: dict[str, Any]
    ) -> Any:
        from msgspec import convert

        from memhub.core.operation import BY_FUNCTION

        operation = BY_FUNCTION[function]
        arguments = {
            parameter.name: value for parameter, value in zip(operation.parameters, args, strict=False)
        } | named
        if outer.inner_project:
            arguments["project"] = outer.inner_project
        call = Call(self.home, outer.caller.tidied(), self.run_nested, outer.translate, erased=outer.erased)
        with self._explaining_failures(operation.name):
            if (answer := self._ask_app(operation.name, arguments, call.caller)) is None:
                result, _ = _dispatch(operation, arguments, call)
            else:
                result = convert(answer, operation.result_type)
                call.notices += (verbatim(notice) for notice in answer.get("notices", ()))
        outer.notices += [notice for notice in call.notices if notice not in outer.notices]
        return result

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


def _answer(operation: "Operation", arguments: Mapping[str, Any], call: Call) -> dict[str, Any]:
    from memhub.core.inputs import KEEP_ORIGINAL
    from memhub.core.operation import builtins
    from memhub.store.idempotency import Repeated

    answer: dict[str, Any]
    try:
        result, masked = _dispatch(operation, arguments, call)
    except Repeated as repeated:
        call.notice("This request had already been carried out, so nothing more was changed.")
        answer = repeated.record.replay(partial(_show, call)) | {"repeated": True}
    else:
        answer = builtins(result, call.translate)
        if masked and any(parameter.name == KEEP_ORIGINAL for parameter in operation.parameters):
            answer["masked"] = masked
    if call.erased and call.home.database.exists():  # A store that was purged whole must not be made again.
        _announce_erased(call)
    return answer | {"notices": builtins(call.notices, call.translate)} if call.notices else answer


def _dispatch(operation: "Operation", arguments: Mapping[str, Any], call: Call) -> tuple[Any, list[str]]:
    """The operation's result, and a hint at each secret that was masked in its arguments."""
    from memhub.core.operation import Effect
    from memhub.store.database import db
    from memhub.store.idempotency import IdempotencyRecord

    values, masked = _checked(operation, arguments, call)
    db.use(call.home)
    key = values.pop("idempotency_key", None)
    keyed = IdempotencyRecord(call, key, operation.name, values) if key else None
    where = None
    if operation.scoped or operation.about_all_projects or call.caller.via == "mcp":
        from memhub import scoping

        where = scoping.find_project(operation, values, call)
    project_ref = where.project_ref if where and operation.effect is not Effect.READ else None
    call.transaction = partial(_transaction, operation, call, project_ref, keyed)
    try:
        _check_policy(operation, values, call, keyed)
        result = _run(operation, values, call, keyed)
    except Refused as refusal:
        if refusal.aftermath and not db.connection().in_transaction:
            record, refusal.aftermath = refusal.aftermath, None
            record()
        raise
    for action in call.after_commit:
        action()
    if where:
        scoping.explain_project(operation.name, where, call, result)
    return result, masked


def _checked(operation: "Operation", arguments: Mapping[str, Any], call: Call) -> tuple[dict[str, Any], list[str]]:
    from memhub.core.inputs import KEEP_ORIGINAL, check_arguments
    from memhub.core.operation import Effect

    if operation.person_only and not call.caller.is_person:
        raise Refused(
            "Only a person may do this ({name}). Ask the user to do it in the MemHub window.", name=operation.name
        )
    values, masked = check_arguments(operation.parameters, arguments, is_write=operation.effect is not Effect.READ)
    if values.get(KEEP_ORIGINAL):
        if not call.caller.is_user:
            raise Refused("Only the user may keep words that look like a secret. They can do so in the window.")
        values, masked = check_arguments(operation.parameters, arguments, is_write=True, masks=False)
    if masked:
        call.notice(
            N_("Masked {count} secret before saving: {words}. Keep credentials out of MemHub.")
            if len(masked) == 1
            else N_("Masked {count} secrets before saving: {words}. Keep credentials out of MemHub."),
            count=len(masked),
            words=[f"“{each}”" for each in masked[:10]],
        )
    return values, masked


def _check_policy(
    operation: "Operation", values: dict[str, Any], call: Call, keyed: "IdempotencyRecord | None"
) -> None:
    from memhub.policy.applies import may_apply

    if call.caller.is_agent and may_apply(call.caller, operation):
        from memhub.policy.enforce import authorise

        if keyed:  # A retry of what was allowed once needs no second approval.
            keyed.check()
        authorise(call, operation, values)


def _run(operation: "Operation", values: dict[str, Any], call: Call, keyed: "IdempotencyRecord | None") -> Any:
    from memhub.core.operation import Effect
    from memhub.store.database import reading, writing

    if operation.effect is Effect.READ and operation.lock == "whole":
        with reading():
            return operation.function(call, **values)
    if operation.lock == "whole":
        with writing() if keyed else nullcontext():  # The key is committed with the write.
            with call.transaction():
                result = operation.function(call, **values)
            if keyed:
                keyed.finish(call, result)
        return result
    if keyed:
        keyed.check()
    result = operation.function(call, **values)
    if keyed and call.home.database.exists():
        with writing():
            keyed.finish(call, result)
    return result


def _show(call: Call, record_type: str, id: str) -> dict[str, Any]:
    """A record as its own `show` operation gives it."""
    from memhub.core.operation import builtins

    shown: dict[str, Any] = builtins(
        call.quietly().run(find_operation(f"{record_type}.show").function, id), call.translate
    )
    return shown


def _announce_erased(call: Call) -> None:
    from memhub.events import RecordsErased, publish
    from memhub.store import local
    from memhub.store.database import CANNOT_WRITE, writing

    try:
        publish(call, RecordsErased(frozenset(call.erased)))
    except (HubError, OSError) as error:  # What was asked for is done, so this is no failure of the call.
        cause = error if isinstance(error, HubError) else as_hub_error(error)
        call.notice("A copy outside the store may remain. {cause}", cause=cause)
    with suppress(*CANNOT_WRITE), writing():
        local.clear_erased(call.erased)


@contextmanager
def _transaction(
    operation: "Operation",
    call: Call,
    project_ref: "ProjectRef | None",
    keyed: "IdempotencyRecord | None",
    wait_seconds: float | None = None,
) -> Iterator[None]:
    from memhub.core.operation import Effect
    from memhub.store import activity, local
    from memhub.store.database import db, writing
    from memhub.store.records import latest_revision

    with writing(wait_seconds):
        if keyed:
            keyed.check()
        if project_ref:
            call.scope = project_ref.register(call)._replace(member_ids=call.scope.member_ids)
        changes_before, touches_before = db.connection().total_changes(), len(call.touches)
        revisions_before = latest_revision()
        yield
        if latest_revision() != revisions_before:
            from memhub.projects.callers import note_checkout

            note_checkout(call, project_ref, revisions_before)
        changes = db.connection().total_changes() - changes_before - call.rows_checked_in
        is_unreported = len(call.touches) == touches_before and changes > 0
        is_write = operation.effect is not Effect.READ
        if is_unreported and is_write and operation.lock == "whole" and not operation.internal:
            call.touch("changed", operation.name.partition(".")[0], None, call.scope.project_id)
        if keyed and call.touches:
            keyed.begin(call)
        activity.record(call, operation.name)
        if is_write and call.caller.via != "hook":
            call.erased |= local.erased_types()
