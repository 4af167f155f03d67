"""A pytest plugin: a run of the whole suite fails if some public operation never succeeded in it."""

import pytest

from memhub import hub
from memhub.domains import public_operations

_seen = set()


@pytest.fixture(autouse=True, scope="session")
def _noting_operations():
    """Only in this process, so an operation that tests reach only through a program needs a test of its own."""
    dispatch = hub._dispatch

    def noting(operation, arguments, call):
        result = dispatch(operation, arguments, call)
        _seen.add(operation.name)
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hub, "_dispatch", noting)
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _seen.update(getattr(node, "workeroutput", {}).get("operations", ()))


def pytest_sessionfinish(session, exitstatus):
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput["operations"] = sorted(_seen)
    elif (
        exitstatus == pytest.ExitCode.OK and _is_whole_suite(config) and (missed := public_operations().keys() - _seen)
    ):
        print(f"\nNo test ran these operations: {', '.join(sorted(missed))}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _is_whole_suite(config):
    option = config.option
    is_narrowed = (
        option.keyword or option.ignore or option.deselect or option.collectonly or getattr(option, "lf", False)
    )
    return config.args_source is config.ArgsSource.TESTPATHS and option.markexpr in ("", "not slow") and not is_narrowed
