"""The one switch that stops MemHub from acting by itself. Hooks, dispatch and sync each read its setting."""

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.store import local
from memhub.upkeep.settings import set_setting


class Paused(Struct):
    paused: bool
    # False if it was so already.
    changed: bool


@operation("hub.pause", Effect.WRITE, person_only=True, lock="manual")
def pause(call: Call) -> Paused:
    """Pause hooks, dispatch and automatic sync, in every project.

    Tools can still remember and recall when they choose to, and jobs that are running go on to their end.
    """
    return _set_paused(call, True)


@operation("hub.resume", Effect.WRITE, person_only=True, lock="manual")
def resume(call: Call) -> Paused:
    """Carry on after a pause. Hooks that were paused for a project stay so."""
    return _set_paused(call, False)


def _set_paused(call: Call, paused: bool) -> Paused:
    before = local.setting("paused")
    return Paused(call.run(set_setting, "paused", paused).value, before != paused)
