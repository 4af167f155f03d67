"""What this device knows of a tool, beyond its files."""

import peewee

from memhub.store.records import Table, json_field


class ClientRecord(Table):
    id = peewee.TextField(primary_key=True)
    # Its last MCP handshake, and the version that it gave.
    last_seen_at = peewee.TextField(null=True)
    version = peewee.TextField(default="")
    # As declared.
    models: list[str] = json_field(default=list)
    strengths: list[str] = json_field(default=list)
    # As its own program listed them.
    listed_models: list[str] = json_field(default=list)
    listed_at = peewee.TextField(null=True)

    @classmethod
    def of(cls, client: str) -> "ClientRecord":
        """Its row, or a blank one that is not yet saved."""
        return cls.first("id = ?", client) or cls(id=client)
