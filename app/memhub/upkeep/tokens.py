"""Tokens that let an agent or an editor use the HTTP API under its own name, without a person's rights."""

import hashlib
import secrets
from typing import Annotated

import peewee
from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import Conflict, InvalidInput, unknown
from memhub.core.ids import new_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.tool_names import agent_name
from memhub.store.database import sql
from memhub.store.records import Table

PREFIX = "mht_"
_RESERVED_NAMES = (PERSON, "memhub")


class Token(Table):
    id = peewee.TextField(primary_key=True, default=new_id)
    name = peewee.TextField()
    digest = peewee.TextField()
    created_at = peewee.TextField(default=clock.now)


class TokenView(Struct):
    name: str
    created_at: str


class NewToken(TokenView):
    token: str


class Tokens(Struct):
    tokens: list[TokenView]


class Holder(Struct):
    name: str | None


@operation("token.add", Effect.WRITE, person_only=True)
def add(
    call: Call, name: Annotated[str, Meta(max_length=64), "Who will use it: the author of what they save."]
) -> NewToken:
    """Make a token for an agent or an editor.

    It is shown only this once. It opens the HTTP API and /mcp, but not the window or what only a person may do.
    """
    name = agent_name(" ".join(name.split()))
    if not name or not name.isprintable() or name.casefold() in _RESERVED_NAMES:
        raise InvalidInput("'{name}' cannot name a token. Use the name of the tool, such as vscode.", name=name)
    if Token.first("name = ?", name):
        raise Conflict("There is already a token named '{name}'. Revoke it first, or choose another name.", name=name)
    secret = PREFIX + secrets.token_hex(24)
    token = Token(name=name, digest=_digest(secret))
    token.insert_row()
    call.touch("created", "token", None)
    return NewToken(token.name, token.created_at, secret)


@operation("token.list", Effect.READ, person_only=True)
def list_tokens(call: Call) -> Tokens:
    """List the tokens by name. The tokens themselves are not kept."""
    return Tokens([TokenView(token.name, token.created_at) for token in Token.where("1 ORDER BY name")])


@operation("token.revoke", Effect.DESTROY, person_only=True)
def revoke(call: Call, name: Annotated[str, "The token's name."]) -> TokenView:
    """Stop a token from working, at once. What was saved with it stays."""
    name = " ".join(name.split())
    token = Token.first("name = ?", name) or Token.first("name = ?", agent_name(name))
    if token is None:
        raise unknown("token", name, (each.name for each in Token.where()))
    token.delete_instance()
    call.touch("revoked", "token", None)
    return TokenView(token.name, token.created_at)


@operation("token.identify", Effect.READ, internal=True)
def identify(call: Call, token: Annotated[str, Verbatim]) -> Holder:
    row = sql("SELECT name FROM token WHERE digest = ?", _digest(token)).fetchone()
    return Holder(agent_name(row[0]) if row else None)  # Format 1 let a tool have a token under each spelling.


def _digest(secret: str) -> str:
    """192 random bits cannot be guessed, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
