"""Taking in an export's profile, preferences, recipes and skills, and taking them back."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from memhub.configs.plan import Plan
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.settings import SETTINGS
from memhub.extensions.skills import install, prune
from memhub.extensions.skills.library import Library
from memhub.extensions.skills.models import digests_of
from memhub.extensions.skills.package import Member, Package, read_package, require_safe_path
from memhub.store import local
from memhub.system.files import write_atomically
from memhub.transfer.belongings import PREFERENCES, RECIPES_FOLDER, TYPES, Belonging, File, Recipe, Setting, Skill
from memhub.transfer.records.validate import Validator

Kind = Literal["profile", "setting", "recipe", "skill"]


class Named(Struct, frozen=True):
    kind: Kind
    name: str


class Change(Struct):
    """What undoing needs. Each state is as `state_of` gives it."""

    of: Named
    before: Any
    after: Any


class Offer(Struct):
    """One thing that the file has."""

    of: Named
    state: Any
    # A skill's versions, with their sources, in the order in which to install them.
    versions: list[tuple[Package, dict[str, str]]] = msgspec.field(default_factory=list)
    is_current_known: bool = False


def is_belonging(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") in TYPES and "revisions" not in value


class Offers:
    """A file's lines, checked and gathered by what they are about."""

    def __init__(self, validator: Validator) -> None:
        self._validator = validator
        self.found: dict[Named, Offer] = {}

    def add(self, value: Any) -> None:
        try:
            line: Belonging = msgspec.convert(value, Belonging)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InvalidInput("This is not a MemHub record ({cause}).", cause=error) from None
        match line:
            case Setting():
                offer = self._setting(line)
            case Recipe():
                offer = _recipe(line)
            case Skill():
                offer = self._skill(line)
        self.found[offer.of] = offer

    def _setting(self, line: Setting) -> Offer:
        if line.name not in PREFERENCES:
            raise InvalidInput("The setting '{name}' is not taken from a file. Set it yourself.", name=line.name[:40])
        value = SETTINGS[line.name].convert(self._validator.clean(line.value))
        return Offer(Named("profile" if line.name == "profile" else "setting", line.name), value)

    def _skill(self, line: Skill) -> Offer:
        members = [Member(path, len(f.content()), True, f.executable, f.content) for path, f in line.files.items()]
        package = read_package(members, "")
        of, version = Named("skill", package.name), (package, self._validator.clean(structs.asdict(line.source)))
        offer = self.found.get(of) or Offer(of, None)
        offer.versions.append(version)
        if line.current or not offer.is_current_known:
            offer.state, offer.is_current_known = digests_of(package.files), line.current
        return offer


def _recipe(line: Recipe) -> Offer:
    try:
        require_safe_path(f"{line.name}.json")
        is_safe = "/" not in line.name
    except InvalidInput:
        is_safe = False
    if not is_safe:
        raise InvalidInput("'{name}' cannot be {given}.", name="name", given=repr(line.name)[:40])
    return Offer(Named("recipe", line.name), msgspec.to_builtins(File.of(line.file.content())))


def state_of(call: Call, of: Named) -> Any:
    """What is here under that name, as plain data that can be compared; None if nothing is."""
    match of.kind:
        case "recipe":
            path = call.home.root / RECIPES_FOLDER / f"{of.name}.json"
            return msgspec.to_builtins(File.of(path.read_bytes())) if path.exists() else None
        case "skill":
            library = Library(call.home, Plan())
            return library.version(of.name).files if of.name in library.names() else None
    value = local.setting(of.name)
    return None if value == SETTINGS[of.name].default else value


def take(call: Call, offer: Offer) -> Change:
    before = state_of(call, offer.of)
    if offer.of.kind == "skill":
        current = next(version for version in offer.versions if digests_of(version[0].files) == offer.state)
        # Each becomes current as it is installed, so a skill that tools may have gets only the one.
        for version in [*offer.versions, current] if before is None else [current]:
            install.add_version(call, *version)
    else:
        _put(call, offer.of, offer.state)
    return Change(offer.of, before, offer.state)


def note(import_id: str, change: Change) -> None:
    local.put(f"import:{import_id}", [*local.get(f"import:{import_id}", []), msgspec.to_builtins(change)])


def take_back(call: Call, import_id: str) -> list[tuple[Named, bool]]:
    """Whether each was taken back. What has been changed since stays, and so does a new skill that a tool has."""
    outcomes = []
    for change in msgspec.convert(local.get(f"import:{import_id}", []), list[Change]):
        is_untouched = state_of(call, change.of) == change.after
        if is_untouched and change.of.kind != "skill":
            _put(call, change.of, change.before)
        outcomes.append((change.of, is_untouched and (change.of.kind != "skill" or _take_back_skill(call, change))))
    with call.transaction():
        local.remove(f"import:{import_id}")
    return outcomes


def _take_back_skill(call: Call, change: Change) -> bool:
    library, name = Library(call.home, Plan()), change.of.name
    if change.before is None and not library.selections(name):
        call.quietly().run(prune.remove, name)
        return True
    earlier = next((version for version in library.versions(name) if version.files == change.before), None)
    if earlier:
        install.revert(call, name, version=earlier.number)
    return earlier is not None


def _put(call: Call, of: Named, state: Any) -> None:
    if of.kind == "recipe":
        path = call.home.folder(RECIPES_FOLDER) / f"{of.name}.json"
        if state is None:
            path.unlink()
        else:
            write_atomically(path, msgspec.convert(state, File).content())
    with call.transaction():
        if of.kind != "recipe":
            local.put(f"setting:{of.name}", SETTINGS[of.name].default if state is None else state)
        call.touch("changed", "recipe" if of.kind == "recipe" else "setting", of.name)
