"""Reading a tool's entry as a definition, and writing a definition as a tool's entry."""

import re
from dataclasses import replace
from typing import Any

from memhub.clients.dialect import Dialect, Transport
from memhub.clients.edits import SWITCHED_OFF, launch_of
from memhub.clients.parts import Client
from memhub.core.errors import InvalidInput
from memhub.extensions.servers.definition import Definition

_TRANSPORT_KEYS = ("type", "transport", "transportType")
_URL_KEYS = ("httpUrl", "serverUrl", "url")
# The keys that say what a server is. All others are its tool's own business.
DEFINING_KEYS = (
    *(*_TRANSPORT_KEYS, "command", "args", "env", "environment", "cwd", *_URL_KEYS, "headers", "http_headers"),
    *("env_vars", "env_http_headers", "bearer_token_env_var", "workingDirectory"),
)
_ESSENTIAL_EXTRAS = ("envFile", "headersHelper", "bearer_token")
_NAME = r"([A-Za-z_]\w*)"
_VARIABLE = re.compile(rf"\$\{{{_NAME}\}}")
_PLACEHOLDER = re.compile(r"\$\{(?:input:|command:|config:|workspaceFolder|userHome|pathSeparator|/|\w+:-)|\{file:")


class Unsupported(InvalidInput):
    """A tool could not run a server as it is defined."""


def is_switched_off(entry: Any) -> bool:
    return isinstance(entry, dict) and any(entry.get(name) is off for name, off in SWITCHED_OFF.items())


def read_entry(client: Client, entry: Any) -> Definition | None:
    """None if it names neither a program nor an address, as when an editor's extension supplies the server."""
    if not isinstance(entry, dict):
        return None
    assert client.server
    dialect, launch = client.server.dialect, entry | launch_of(entry)
    if isinstance(nested := launch.get("command"), dict):  # Zed's earlier shape.
        launch |= nested | {"command": nested.get("path")}
    words = [_text(word) for key in ("command", "args") for word in _listed(launch.get(key))]
    url = next((_text(launch[key]) for key in _URL_KEYS if launch.get(key)), "")
    if url:
        headers = _pairs(launch.get(dialect.headers_key)) | _forwarded_headers(launch)
        found = Definition(_transport(dialect, launch, url), url=url, headers=headers)
    elif launch.get("command"):
        env = {str(name): f"${{{name}}}" for name in _listed(launch.get("env_vars"))}
        env |= _pairs(launch.get("env") or launch.get("environment"))
        found = Definition("stdio", words, env, _text(launch.get("cwd") or launch.get("workingDirectory") or ""))
    else:
        return None
    texts = found.texts
    placeholder = next((match[0] + "…}" for text in texts if (match := _PLACEHOLDER.search(text))), "")
    spellings = [re.escape(dialect.variable) + _NAME + r"\}"] if dialect.variable else []
    if dialect.bare_variables:
        spellings.append(r"\$([A-Z_][A-Z_0-9]*)\b")
    for spelling in spellings:
        found = _rewritten(found, re.compile(spelling), r"${\1}")
    is_forwarding = any(launch.get(key) for key in ("env_vars", "env_http_headers", "bearer_token_env_var"))
    chosen = [key for key, value in entry.items() if (key, value) not in client.server.always.items()]
    return replace(
        found,
        uses_variables=is_forwarding or any(re.search(spelling, text) for spelling in spellings for text in texts),
        depends_on=placeholder or next((key for key in _ESSENTIAL_EXTRAS if entry.get(key)), ""),
        extras=tuple(str(key) for key in chosen if key not in (*DEFINING_KEYS, *SWITCHED_OFF)),
    )


def write_entry(client: Client, name: str, definition: Definition) -> dict[str, Any]:
    """The entry, if the tool would read it as this very definition."""
    entry = _spelled(client, name, definition)
    read_back = read_entry(client, entry)
    if read_back is None or read_back.differences(definition):
        raise Unsupported(
            "{tool} would take part of {server} for a variable. Add it there by hand.", tool=client.name, server=name
        )
    return entry


def _spelled(client: Client, name: str, definition: Definition) -> dict[str, Any]:
    assert client.server
    dialect, server, details = client.server.dialect, client.server, {"tool": client.name, "server": name}
    _require_support(dialect, definition, details)
    forwarded: dict[str, Any] = {}
    if definition.uses_variables and dialect.variable:
        definition = _rewritten(definition, _VARIABLE, dialect.variable + r"\1}")
    elif definition.uses_variables:
        if dialect.forwards_variables:
            definition, forwarded = _forwarding(definition)
        if any(_VARIABLE.search(text) for text in definition.texts):
            raise Unsupported(
                "{server} uses an environment variable in a way that {tool} cannot. Add it there by hand.", **details
            )
    if definition.transport == "stdio":
        entry, optional = server.launch(definition.words), {server.env_key: definition.env, "cwd": definition.cwd}
    else:
        key, marks = dialect.remotes[definition.transport]
        entry, optional = {**marks, key: definition.url}, {dialect.headers_key: definition.headers}
    entry |= {key: value for key, value in (forwarded | optional).items() if value}
    return entry | {key: value for key, value in server.always.items() if key not in entry}


def _require_support(dialect: Dialect, definition: Definition, details: dict[str, str]) -> None:
    if definition.transport != "stdio" and definition.transport not in dialect.remotes:
        raise Unsupported(
            "{tool} takes no {transport} server in its config, so it cannot have {server}.",
            transport=definition.transport.upper(),
            **details,
        )
    if definition.depends_on:
        raise Unsupported(
            "{server} relies on {feature}, which cannot be carried over to {tool}. Add it there by hand.",
            feature=definition.depends_on,
            **details,
        )
    if definition.cwd and not dialect.takes_cwd:
        raise Unsupported(
            "{server} must be started in its own folder, and {tool} has no setting for that. "
            "Add it there by hand, with full paths.",
            **details,
        )
    if not dialect.names.fullmatch(details["server"]):
        raise Unsupported(
            "{tool} takes only letters, digits, - and _ in a server's name. Give {server} another name.", **details
        )


def _transport(dialect: Dialect, launch: dict[str, Any], url: str) -> Transport:
    marks = " ".join(mark.lower() for key in _TRANSPORT_KEYS if isinstance(mark := launch.get(key), str))
    if launch.get("httpUrl") or "http" in marks:
        return "http"
    looks_like_sse = url.partition("?")[0].rstrip("/").endswith("/sse") and "sse" in dialect.remotes
    return "sse" if "sse" in marks or dialect.assumes_sse or looks_like_sse else "http"


def _forwarded_headers(launch: dict[str, Any]) -> dict[str, str]:
    headers = {header: f"${{{name}}}" for header, name in _pairs(launch.get("env_http_headers")).items()}
    if name := launch.get("bearer_token_env_var"):
        headers["Authorization"] = f"Bearer ${{{name}}}"
    return headers


def _forwarding(definition: Definition) -> tuple[Definition, dict[str, Any]]:
    """The definition without the values that Codex has keys of its own for, and those keys."""
    names = [name for name, value in definition.env.items() if value == f"${{{name}}}"]
    named = {header: match[1] for header, value in definition.headers.items() if (match := _VARIABLE.fullmatch(value))}
    bearer = re.fullmatch(f"Bearer {_VARIABLE.pattern}", definition.headers.get("Authorization", ""))
    taken = [*named, *(["Authorization"] if bearer else [])]
    rest = replace(
        definition,
        env={name: value for name, value in definition.env.items() if name not in names},
        headers={header: value for header, value in definition.headers.items() if header not in taken},
    )
    return rest, {"env_vars": names, "bearer_token_env_var": bearer and bearer[1], "env_http_headers": named}


def _rewritten(definition: Definition, pattern: re.Pattern[str], spelling: str) -> Definition:
    return replace(
        definition,
        words=[pattern.sub(spelling, word) for word in definition.words],
        env={name: pattern.sub(spelling, value) for name, value in definition.env.items()},
        cwd=pattern.sub(spelling, definition.cwd),
        url=pattern.sub(spelling, definition.url),
        headers={name: pattern.sub(spelling, value) for name, value in definition.headers.items()},
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _pairs(value: Any) -> dict[str, str]:
    members = value.items() if isinstance(value, dict) else ()
    return {str(name): _text(member) for name, member in members if member is not None}


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
