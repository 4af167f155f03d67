"""Writing and rendering prompts. A tool takes a prompt for the user's own words, so only a person writes one."""

import re
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import Deleted, Effect, RevisionRead, operation
from memhub.extensions.prompts.models import Prompt
from memhub.store import people
from memhub.store.labels import shorten

Name = Annotated[str, "The prompt's name."]
Version = Annotated[Annotated[int, Meta(ge=1)] | None, "A version's number. Default: the latest."]
_TEXT = "The template. {{ name }} is a variable; Jinja's if, for and set work too."
_DESCRIPTION, _KIND = "What it is for, as tools list it.", "A word to group prompts by."
_VALID_NAME = re.compile(r"\w[\w-]{0,63}")


class Variable(Struct):
    name: str
    required: bool


class PromptView(Struct):
    id: str
    name: str
    description: str
    kind: str
    text: str
    variables: list[Variable]
    version: int
    revision: str
    author: str
    updated_at: str


class Prompts(Struct):
    prompts: list[PromptView]


class Versions(Struct):
    versions: list[PromptView]


class Rendered(Struct):
    name: str
    description: str
    text: str


@operation("prompt.add", Effect.WRITE, person_only=True)
def add(
    call: Call,
    name: Annotated[str, "Its name, which becomes a slash command in many tools."],
    text: Annotated[str, _TEXT],
    *,
    description: Annotated[str, _DESCRIPTION] = "",
    kind: Annotated[str, _KIND] = "general",
) -> PromptView:
    """Save a prompt template. Connected tools offer it as an MCP prompt."""
    return _save(call, Prompt(), "saved", name=name, text=text, description=description, kind=kind)


@operation("prompt.edit", Effect.WRITE, person_only=True)
def edit(
    call: Call,
    name: Name,
    *,
    text: Annotated[str | None, _TEXT] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    kind: Annotated[str | None, _KIND] = None,
    new_name: Annotated[str | None, "Its new name."] = None,
    revision: RevisionRead = None,
) -> PromptView:
    """Change a prompt. The earlier version is kept."""
    prompt = _find(name)
    prompt.require_revision(revision)
    given = {"name": new_name, "text": text, "description": description, "kind": kind}
    return _save(call, prompt, "edited", **{field: value for field, value in given.items() if value is not None})


@operation("prompt.revert", Effect.WRITE, person_only=True)
def revert(
    call: Call,
    name: Name,
    *,
    version: Annotated[Annotated[int, Meta(ge=1)] | None, "The version to bring back. Default: the one before."] = None,
) -> PromptView:
    """Bring back an earlier version of a prompt, as a new version."""
    prompt = _find(name)
    earlier = _version(prompt, version or max(_version(prompt).version - 1, 1))
    return _save(call, prompt, "restored", text=earlier.text, description=earlier.description, kind=earlier.kind)


@operation("prompt.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, name: Name) -> Deleted:
    """Delete a prompt with all its versions."""
    prompt = _find(name)
    prompt.erase(call)
    return Deleted([prompt.id])


@operation("prompt.list", Effect.READ)
def list_prompts(call: Call, *, kind: Annotated[str, "Only prompts of this kind."] = "") -> Prompts:
    """List the prompts."""
    return Prompts([_version(prompt) for prompt in _all() if kind in ("", prompt.kind)])


@operation("prompt.show", Effect.READ)
def show(call: Call, name: Name, *, version: Version = None) -> PromptView:
    """Show a prompt's template and its variables."""
    return _version(_find(name), version)


@operation("prompt.history", Effect.READ)
def history(call: Call, name: Name) -> Versions:
    """List a prompt's versions, newest first."""
    return Versions(_versions(_find(name))[::-1])


@operation("prompt.render", Effect.READ)
def render(
    call: Call,
    name: Name,
    pairs: Annotated[list[str] | None, Verbatim, "Its variables, each as NAME=VALUE."] = None,
    *,
    values: Annotated[dict[str, str] | None, "Its variables, as a JSON object."] = None,
    version: Version = None,
) -> Rendered:
    """Fill in a prompt's variables."""
    from memhub.extensions.prompts import sandbox

    prompt, given = _version(_find(name), version), dict(values or {})
    for pair in pairs or ():
        variable, equals, given[variable] = pair.partition("=")
        if not equals:
            raise InvalidInput("'{text}' has no value. Write it as NAME=VALUE.", text=pair[:40])
    known = [variable.name for variable in prompt.variables]
    if stray := [variable for variable in given if variable not in known]:
        raise unknown("variable", stray[0], known)
    if missing := [variable.name for variable in prompt.variables if variable.required and variable.name not in given]:
        raise InvalidInput("The prompt {prompt} needs a value for: {missing}.", prompt=prompt.name, missing=missing)
    # Tools send a field that was left blank as "", and its default should apply.
    filled = {variable: value for variable, value in given.items() if value}
    return Rendered(prompt.name, prompt.description, sandbox.render(prompt.text, filled))


def _save(call: Call, prompt: Prompt, action: str, **fields: str) -> PromptView:
    from memhub.extensions.prompts import sandbox

    before = prompt.content()
    for field, value in fields.items():
        setattr(prompt, field, value)
    prompt.name = _free_name(prompt) if prompt.name != before["name"] else prompt.name
    prompt.description, prompt.kind = shorten(prompt.description, 300), shorten(prompt.kind, 40) or "general"
    if not prompt.text.strip():
        raise InvalidInput("The template is empty. Write the prompt.", name="text")
    if prompt.text != before["text"]:
        sandbox.require_renderable(prompt.text)
    prompt.variables = sandbox.variables_of(prompt.text)
    if prompt.content() != before:
        prompt.commit(call, action)
    return _version(prompt)


def _free_name(prompt: Prompt) -> str:
    name = "-".join(prompt.name.split())
    if not _VALID_NAME.fullmatch(name):
        raise InvalidInput(
            "'{text}' cannot name a prompt. Use up to 64 letters, digits, - and _.", text=prompt.name[:80]
        )
    if any(other.id != prompt.id and other.name.casefold() == name.casefold() for other in _all()):
        raise Conflict("There is already a prompt called {text}. Edit it, or choose another name.", text=name)
    return name


def _all() -> list[Prompt]:
    return Prompt.where("1 ORDER BY name COLLATE NOCASE, seq")


def _find(name: str) -> Prompt:
    prompts, wanted = _all(), "-".join(name.split()).casefold()
    if found := next((prompt for prompt in prompts if wanted in (prompt.name.casefold(), prompt.id)), None):
        return found
    raise unknown("prompt", name, (prompt.name for prompt in prompts))


def _versions(prompt: Prompt) -> list[PromptView]:
    kept = [(revision, revision.content) for revision in prompt.history() if revision.content]
    return [
        PromptView(
            id=prompt.id,
            **_shown(content),
            version=number,
            revision=revision.id,
            author=people.shown(revision.author),
            updated_at=revision.created_at,
        )
        for number, (revision, content) in enumerate(kept, 1)
    ]


def _version(prompt: Prompt, number: int | None = None) -> PromptView:
    known = _versions(prompt)
    if number is None:
        return structs.replace(known[-1], **_shown(prompt.content()), revision=prompt.revision)
    if number > len(known):
        raise NotFound("{prompt} has versions 1 to {last}. Choose one of them.", prompt=prompt.name, last=len(known))
    return known[number - 1]


def _shown(content: dict[str, Any]) -> dict[str, Any]:
    variables = [Variable(name, required) for name, required in content["variables"].items()]
    return {field: content[field] for field in ("name", "description", "kind", "text")} | {"variables": variables}
