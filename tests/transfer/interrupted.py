"""Run an operation, and die at a chosen step or meet a full disk: `interrupted.py OPERATION JSON kill|full|count N`."""

import json
import os
import resource
import signal
import sys
from types import SimpleNamespace

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.domains import find_operation
from memhub.hub import Hub
from memhub.store import migrations

name, arguments, mode, number = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3], int(sys.argv[4])
steps = 0


def on_call(frame, event, function):
    global steps
    if event == "c_call" and function.__name__ in ("execute", "backup", "unlink", "fork_exec"):
        steps += 1
        if mode == "kill" and steps == number:
            os.kill(os.getpid(), signal.SIGKILL)


if name == "migrate":
    script = "CREATE TABLE extra AS SELECT * FROM revision;\n" + "UPDATE memory SET text = text || '';\n" * 30
    sys.modules["memhub.store.migrations.next"] = SimpleNamespace(apply=lambda c: migrations.run_script(c, script))
    migrations.STEPS.append("next")
    name = "hub.status"
find_operation(name)
if name == "data.import":
    sys.modules["memhub.transfer.imports.load"]._BATCH = 50
if mode == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (number, number))
else:
    sys.setprofile(on_call)
try:
    Hub().call(name, arguments, Caller(is_person=True))
except HubError as error:
    sys.exit(f"{error.code}: {error}")
print(steps)
