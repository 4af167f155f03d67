"""Reading and changing settings."""

from typing import Annotated, Any

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import unknown
from memhub.core.inputs import Parameter
from memhub.core.operation import Effect, operation
from memhub.core.settings import SETTINGS
from memhub.store import local

Name = Annotated[str, "The setting's name, such as ui.theme."]


class Setting(Struct):
    name: str
    value: Any
    default: Any
    choices: tuple[str, ...]
    help: str


class Settings(Struct):
    settings: list[Setting]


@operation("settings.list", Effect.READ)
def list_settings(call: Call) -> Settings:
    """List every setting with its value."""
    return Settings([_view(SETTINGS[name], value) for name, value in local.settings().items()])


@operation("settings.get", Effect.READ)
def get_setting(call: Call, name: Name) -> Setting:
    """Show one setting."""
    return _view(_declared(name), local.setting(name))


@operation("settings.set", Effect.WRITE, person_only=True)
def set_setting(call: Call, name: Name, value: Annotated[Any, "The new value."]) -> Setting:
    """Change a setting."""
    declared = _declared(name)
    local.put(f"setting:{name}", declared.convert(value))
    call.touch("changed", "setting", name)
    return _view(declared, local.setting(name))


@operation("settings.reset", Effect.WRITE, person_only=True)
def reset_setting(call: Call, name: Name) -> Setting:
    """Return a setting to its default."""
    declared = _declared(name)
    local.remove(f"setting:{name}")
    call.touch("changed", "setting", name)
    return _view(declared, local.setting(name))


def _declared(name: str) -> Parameter:
    if name not in SETTINGS:
        raise unknown("setting", name, SETTINGS)
    return SETTINGS[name]


def _view(declared: Parameter, value: Any) -> Setting:
    return Setting(declared.name, value, declared.default, declared.choices, declared.help)
