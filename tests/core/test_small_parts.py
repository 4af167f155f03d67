import subprocess
import sys

import pytest

from memhub.core.errors import nearest
from memhub.system.processes import is_running
from tests.support.programs import wait_until


@pytest.mark.parametrize(("typed", "meant"), [("doen", "done"), ("perm", "permission"), ("OPNE", "open")])
def test_the_first_suggestion_is_what_was_meant(typed, meant):
    assert nearest(typed, ["open", "done", "param", "permission"], 1) == [meant]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_process_is_not_running_though_nobody_has_waited_for_it():
    with subprocess.Popen(["sleep", "600"]) as process:
        assert is_running(process.pid)
        process.kill()
        wait_until(lambda: not is_running(process.pid))
