"""Named values that stay on this device: its id, the settings, and cursors of background work."""

import json
from typing import Any

from memhub.core.settings import SETTINGS
from memhub.store.database import sql


def get(name: str, default: Any = None) -> Any:
    row = sql("SELECT value FROM local_value WHERE name = ?", name).fetchone()
    return default if row is None else json.loads(row[0])


def put(name: str, value: Any) -> None:
    sql("INSERT OR REPLACE INTO local_value VALUES (?, ?)", name, json.dumps(value, ensure_ascii=False))


def remove(name: str) -> None:
    sql("DELETE FROM local_value WHERE name = ?", name)


def device_id() -> str:
    return str(get("device"))


def setting(name: str) -> Any:
    return get(f"setting:{name}", SETTINGS[name].default)


def settings() -> dict[str, Any]:
    chosen = dict(sql("SELECT name, value FROM local_value WHERE name GLOB 'setting:*'"))
    return {
        name: json.loads(chosen[key]) if (key := f"setting:{name}") in chosen else declared.default
        for name, declared in SETTINGS.items()
    }


def note_erased(record_type: str) -> None:
    """Kept until `events.RecordsErased` has been told, so that a kill cannot lose it."""
    sql("INSERT OR IGNORE INTO local_value VALUES (?, 'true')", f"erased:{record_type}")


def erased_types() -> set[str]:
    return {name.partition(":")[2] for (name,) in sql("SELECT name FROM local_value WHERE name GLOB 'erased:*'")}


def clear_erased(record_types: set[str]) -> None:
    for record_type in record_types:
        remove(f"erased:{record_type}")
