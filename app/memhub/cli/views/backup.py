"""Backups in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import table, the_rest
from memhub.cli.views import Result
from memhub.core.clock import age, now


def show_now(backup: Result) -> list[str]:
    return [f"Backed up and verified: {backup['path']} ({backup['bytes'] / 1e6:.1f} MB)"]


def show_list(result: Result) -> list[str]:
    rows = [(each["name"], _made(each), _memories(each), f"{each['bytes'] / 1e6:.1f} MB") for each in result["backups"]]
    return table(("NAME", "MADE", "MEMORIES", "SIZE"), rows) if rows else ["No backup yet. Run: memhub backup now"]


show_scheduled = show_list


def show_verify(result: Result) -> list[str]:
    return [f"{each['name']}: {each['fault'] or 'good'}" for each in result["backups"]] or ["No backup yet."]


def show_prune(result: Result) -> list[str]:
    if not result["backups"]:
        return ["No backup is past retention."]
    return ["Deleted:" if result["applied"] else "With --apply, these are deleted:", *show_list(result)]


def show_restore(result: Result) -> Iterator[str]:
    yield f"Restored {result['restored']}."
    if result["previous"]:
        yield f"To take it back: memhub backup restore {result['previous']}"
    if result["set_aside"]:
        yield f"The damaged store is kept as {result['set_aside']}"


def show_start_afresh(result: Result) -> Iterator[str]:
    yield "The store is new. See what could be saved with: memhub trash list"


def _made(backup: Result) -> str:
    return "dated ahead" if backup["created_at"] > now(60) else age(backup["created_at"])


def _memories(backup: Result) -> str:
    return "unreadable" if backup["memories"] is None else f"{backup['memories']:,}"


def show_memories(result: Result) -> Iterator[str]:
    rows = [(each["id"], each["text"], each["project"], each["now"] or "gone") for each in result["memories"]]
    yield from table(("ID", "TEXT", "PROJECT", "NOW"), rows) if rows else ["Every memory of that backup is still here."]
    yield from the_rest(result["total"], rows)


def show_rescue(result: Result) -> list[str]:
    return [f"Brought back [{each['id']}] {each['text']}" for each in result["memories"]]
