"""Recipes: the steps of a workflow and their gates, as JSON. The user's own override the built-in ones."""

# ruff: noqa: RUF012 - msgspec copies a default for each instance

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from memhub.automation.gates.terms import Terms
from memhub.automation.json_files import convert, invalid, read_document
from memhub.automation.models import Expects, Role
from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput, NotFound, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import Deleted, Effect, operation
from memhub.core.paths import Home
from memhub.core.text import Text
from memhub.policy.commands import Command, Strict, normalised
from memhub.system.files import write_atomically

DEFAULT_RECIPE = "implement-and-review"
_BUILT_IN = Path(__file__).with_name("builtin")
_VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_KIND_WORDS: dict[Role, str] = {"reviewer": "review", "observer": "observ", "planner": "plan|analy|architect|product"}
_EXPECTS: dict[Role, Expects] = {
    "planner": "answer",
    "executor": "changes",
    "reviewer": "verdict",
    "observer": "answer",
}

Name = Annotated[str, Meta(pattern=r"^\w[\w-]{0,63}\Z")]
Words = Annotated[str, Meta(pattern=r"\S", max_length=20_000)]
RecipeName = Annotated[str, "The recipe's name."]
RecipeFile = Annotated[str, Verbatim, "A recipe's JSON file."]


class RoleSpec(Strict):
    kind: Role | None = None
    description: str = ""
    # With nobody named for it, its steps are left out.
    optional: bool = False


class Variable(Strict):
    description: str = ""
    default: str | None = None
    required: bool = True


class Step(Strict):
    id: Name
    role: str
    task: Words
    title: str = ""
    depends_on: list[str] = []
    expects: Expects | None = None
    required: bool = True
    quality_gate: Terms | None = None


class Recipe(Strict):
    name: Name
    title: Words
    roles: list[str] | dict[str, str | RoleSpec]
    steps: Annotated[list[Step], Meta(min_length=1, max_length=50)]
    description: str = ""
    version: str | int | None = None
    variables: dict[str, str | Variable] = {}
    quality_gate: Terms | None = None

    def cast(self) -> dict[str, RoleSpec]:
        """Each role in full. One that gives no kind is known by its name."""
        given = self.roles if isinstance(self.roles, dict) else dict.fromkeys(self.roles, "")
        specs = {name: RoleSpec(description=spec) if isinstance(spec, str) else spec for name, spec in given.items()}
        return {name: structs.replace(spec, kind=spec.kind or _kind_by_name(name)) for name, spec in specs.items()}

    def kind(self, step: Step) -> Role:
        return self.cast()[step.role].kind or "executor"

    def expects(self, step: Step) -> Expects:
        return step.expects or _EXPECTS[self.kind(step)]

    def declared(self) -> dict[str, Variable]:
        return {name: Variable(default=v) if isinstance(v, str) else v for name, v in self.variables.items()}

    def in_order(self) -> list[Step]:
        by_id = {step.id: step for step in self.steps}
        return [by_id[id] for id in TopologicalSorter({s.id: s.depends_on for s in self.steps}).static_order()]


class StepView(Struct):
    id: str
    title: str
    role: str
    expects: str
    task: str
    needs: list[str]


class RecipeView(Struct):
    name: str
    title: str
    description: str
    # None for a built-in one.
    path: str | None
    roles: dict[str, RoleSpec]
    variables: dict[str, Variable]
    steps: list[StepView]
    definition: dict[str, Any]


class Broken(Struct):
    path: str
    message: str


class Recipes(Struct):
    recipes: list[RecipeView]
    broken: list[Broken]


@operation("recipe.list", Effect.READ, lock="manual")
def list_recipes(call: Call) -> Recipes:
    """List the recipes, and any file of yours that is not a valid one."""
    found = Recipes([], [])
    for name, path in sorted(_files(call.home).items(), key=lambda each: (each[0] != DEFAULT_RECIPE, each[0])):
        try:
            found.recipes.append(_view(structs.replace(load(path), name=name), path))
        except HubError as error:
            found.broken.append(Broken(str(path), error.message(call.translate)))
    return found


@operation("recipe.show", Effect.READ, lock="manual")
def show(call: Call, name: RecipeName) -> RecipeView:
    """Show a recipe. With --json, its `definition` is a start for one of your own."""
    return _view(find_recipe(call.home, name), _files(call.home)[name])


@operation("recipe.validate", Effect.READ, person_only=True, lock="manual")
def validate(call: Call, path: RecipeFile) -> RecipeView:
    """Check a recipe's file: its fields, roles, variables, commands and the order of its steps."""
    file = call.path(path)
    return _view(load(file), file)


@operation("recipe.add", Effect.WRITE, person_only=True, lock="manual")
def add(call: Call, path: RecipeFile) -> RecipeView:
    """Install a recipe. It takes the place of any other of its name."""
    checked = validate(call, path)
    target = call.home.folder("recipes") / f"{checked.name}.json"
    write_atomically(target, msgspec.json.format(msgspec.json.encode(checked.definition)) + b"\n")
    with call.transaction():
        call.touch("added", "recipe", checked.name)
    return structs.replace(checked, path=str(target))


@operation("recipe.delete", Effect.DESTROY, person_only=True, lock="manual")
def delete(call: Call, name: RecipeName) -> Deleted:
    """Delete a recipe of yours. A built-in one of that name applies again."""
    path = _files(call.home).get(name)
    if path is None or path.parent == _BUILT_IN:
        raise NotFound("You have no recipe '{name}' of your own. List the recipes to see which are.", name=name)
    path.unlink()
    with call.transaction():
        call.touch("removed", "recipe", name)
    return Deleted([name])


def find_recipe(home: Home, name: str) -> Recipe:
    if name not in (files := _files(home)):
        raise unknown("recipe", name, files)
    return structs.replace(load(files[name]), name=name)


def load(path: Path) -> Recipe:
    document = read_document(path)
    if isinstance(document, dict):
        document.pop("$schema", None)
    recipe = convert(document, Recipe, path)
    for field, cause in _faults(recipe):
        raise invalid(path, field, cause)
    return recipe


def fill(text: str, values: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values[found[1]], text)


def filled_commands(terms: Terms, values: Mapping[str, str]) -> list[str | Command]:
    """Values go into words that are already split, so none can add an argument or a command."""
    return [
        structs.replace(command, command=fill(command.command, values), args=[fill(a, values) for a in command.args])
        for command in terms.commands()
    ]


def _faults(recipe: Recipe) -> Iterator[tuple[str, object]]:
    ids, roles, known = [step.id for step in recipe.steps], recipe.cast(), {"goal", *recipe.variables}
    yield from _gate_faults(recipe.quality_gate, "qualityGate", known)
    for index, step in enumerate(recipe.steps):
        at = f"steps[{index}]"
        if step.id in ids[:index]:
            yield f"{at}.id", Text("'{id}' is used twice", id=step.id)
        if step.role not in roles:
            yield (
                f"{at}.role",
                Text("'{role}' is not among the roles ({roles})", role=step.role, roles=", ".join(roles)),
            )
        yield from (
            (f"{at}.dependsOn", Text("there is no step '{id}'", id=id)) for id in step.depends_on if id not in ids
        )
        yield from _variable_faults(f"{step.title} {step.task}", f"{at}.task", known)
        yield from _gate_faults(step.quality_gate, f"{at}.qualityGate", known)
        if step.quality_gate and recipe.expects(step) in ("answer", "verdict") and step.quality_gate.verify_commands:
            yield (
                f"{at}.qualityGate.verifyCommands",
                Text('only a step that expects "changes" or "checks" runs commands'),
            )
    try:
        recipe.in_order()
    except CycleError as error:
        yield (
            f"steps[{ids.index(error.args[1][0])}].dependsOn",
            Text("the steps form a cycle: {steps}", steps=" → ".join(error.args[1])),
        )


def _gate_faults(terms: Terms | None, at: str, known: set[str]) -> Iterator[tuple[str, object]]:
    terms = terms or Terms()
    for index, entry in enumerate(terms.verify_commands or ()):
        try:
            for command in normalised(entry):
                yield from _variable_faults(command.line, f"{at}.verifyCommands[{index}]", known)
        except InvalidInput as error:
            yield f"{at}.verifyCommands[{index}]", error
    minimal = terms.minimal_implementation
    for index, pattern in enumerate(minimal.forbidden_patterns if minimal else ()):
        try:
            re.compile(pattern)
        except re.error as error:
            yield (
                f"{at}.minimalImplementation.forbiddenPatterns[{index}]",
                Text("not a regular expression ({cause})", cause=error),
            )


def _variable_faults(text: str, at: str, known: set[str]) -> Iterator[tuple[str, object]]:
    yield from (
        (at, Text("the variable '{name}' is not declared", name=name))
        for name in _VARIABLE.findall(text)
        if name not in known
    )


def _kind_by_name(name: str) -> Role:
    return next((kind for kind, words in _KIND_WORDS.items() if re.search(words, name, re.I)), "executor")


def _files(home: Home) -> dict[str, Path]:
    return {path.stem: path for folder in (_BUILT_IN, home.root / "recipes") for path in folder.glob("*.json")}


def _view(recipe: Recipe, path: Path) -> RecipeView:
    steps = [
        StepView(step.id, step.title or step.id, recipe.kind(step), recipe.expects(step), step.task, step.depends_on)
        for step in recipe.in_order()
    ]
    own = None if path.parent == _BUILT_IN else str(path)
    definition = msgspec.to_builtins(recipe)
    return RecipeView(
        recipe.name, recipe.title, recipe.description, own, recipe.cast(), recipe.declared(), steps, definition
    )
