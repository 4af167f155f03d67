"""Memories in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import memory_entry
from memhub.cli.output import facts, plain, table, the_rest
from memhub.cli.views import Result
from memhub.core.clock import age
from memhub.core.limits import MAX_TEXT_BYTES, MOST_PAIRS

_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def show_remember(saved: Result) -> Iterator[str]:
    where = "for every project" if saved["project_id"] is None else f"in project {saved['project']}"
    yield f"{'Saved' if saved['created'] else 'Already known:'} [{saved['id']}] {where}."
    if saved["shared"]:
        yield f"It goes to your team. To keep it to yourself: memhub memory edit {saved['id']} --private"
    if saved["replaced"]:
        yield f"It replaces {plain(saved['replaced'])}."
    for older in saved["similar"] + saved["nearest"]:
        yield (
            f"{'It resembles' if older in saved['similar'] else 'On a near subject:'} {memory_entry(older, length=200)}"
        )
        yield f"  If that is outdated: memhub memory settle {saved['id']} {older['id']}"


show_supersede = show_remember


def show_recall(found: Result) -> Iterator[str]:
    hits = found["results"]
    if not any(hit["strength"] == "strong" for hit in hits):
        yield "No strong match." + (" The nearest:" if hits else "")
    length = 2 * MAX_TEXT_BYTES if len(hits) == 1 else 2000  # An id finds just one, and must give all of it.
    for hit in hits:
        yield memory_entry(hit, length=length, show_project=hit["project"] != found["project"])


def show_inspect(inspection: Result) -> Iterator[str]:
    yield f"Searched by {'meaning and keywords' if inspection['mode'] == 'hybrid' else 'keywords only'}."
    for heading, items in (("Surfaced", inspection["surfaced"]), ("Left out", inspection["left_out"])):
        yield f"\n{heading}:" if items else f"\n{heading}: nothing."
        for item in items:
            yield memory_entry(item, length=200, show_project=True)
            yield f"  → {' '.join(item['why'])}"


def show_list(page: Result) -> Iterator[str]:
    if not page["memories"]:
        yield 'No memories here. Save one with: memhub remember "TEXT" --reason "WHY"'
        return
    yield from _table(page["memories"])
    if page.get("has_more"):
        yield f"There are {page['total']:,} in all: raise --limit, or use --offset."


def _show_changed(result: Result) -> list[str]:
    return _table(result["memories"])


show_move = show_archive = show_revoke = show_restore = show_pin = show_unpin = show_promote = _show_changed
show_annotate = show_expire = show_settle = show_undo = show_undo_forget = _show_changed


def show_show(memory: Result) -> list[str]:
    arrows = {"out": "{relation} → [{id}] {label}", "in": "← {relation} [{id}] {label}"}
    return facts(
        [
            ("Id", memory["id"]),
            ("Text", memory["text"]),
            ("Reason", memory["reason"]),
            ("Kind", f"{memory['kind']} ({memory['tier']} tier{', pinned' if memory['pinned'] else ''})"),
            ("Tags", memory["tags"]),
            ("Project", memory["project"]),
            ("About", memory["entity"]),
            ("Files", memory["files"]),
            ("Only for", memory["applies_to"]),
            ("Team", "private" if memory["private"] else "shared" if memory["shared"] else ""),
            ("Saved", f"by {memory['author']} ({memory['via']}), {age(memory['created_at'])}"),
            ("State", ": ".join(filter(None, (memory["state"], memory["state_reason"])))),
            ("Expires", memory["expires_at"]),
            ("May be stale", "\n".join(memory["stale"])),
            ("Revision", memory["revision"]),
            ("Provenance", memory.get("provenance")),
            ("Notes", "\n".join(f"{note['author']}: {note['text']}" for note in memory.get("notes", ()))),
            (
                "Links",
                "\n".join(arrows[link["direction"]].format(**link) for link in memory.get("links", ())),
            ),
            ("Feedback", [f"{item['verdict']} ({item['author']})" for item in memory.get("feedback", ())]),
        ]
    )


show_edit = show_revert = show_confirm = show_feedback = show_keep_change = show_undo_change = show_show


def show_forget(result: Result) -> Iterator[str]:
    ids, copies = result["forgotten"], result["copies"]
    yield f"Moved {plain(ids)} to the trash, for 30 days." if result["trashed"] else f"Forgot {plain(ids)}."
    if result["undo"]:
        yield result["undo"]
    else:
        yield from remaining_copies(copies, ids)


def remaining_copies(copies: Result, ids: list[str]) -> Iterator[str]:
    if any(copies.values()):
        yield from facts(
            [
                ("Still in the backups", copies["backups"]),
                ("Still in the git history of", copies["remotes"]),
                ("Perhaps still in", copies["files"]),
            ]
        )
        if copies["backups"] or copies["remotes"]:
            yield " ".join(["To remove those copies: memhub memory scrub", *ids])


def show_scrub(result: Result) -> Iterator[str]:
    cleared = result["cleared"]
    yield from facts(
        [("Removed from the backups", cleared["backups"]), ("Removed from the history of", cleared["remotes"])]
    )
    yield from (f"{failure['name']}: {failure['message']}" for failure in result["failures"])
    if not (cleared["backups"] or cleared["remotes"] or result["failures"]):
        yield "No backup or remote holds a copy."


def show_changes(result: Result) -> Iterator[str]:
    for change in result["changes"]:
        memory = change["memory"]
        yield f"[{memory['id']}] {change['author']}, {age(change['created_at'])}: {memory['text']}"
        yield from (f"  {name} was: {plain(value)}" for name, value in change["before"].items())
        yield from (f"  replaced by [{each['id']}] {each['text']}" for each in change["replaced_by"])
    yield from the_rest(result["total"], result["changes"])
    yield "Decide with: memhub memory undo-change ID, or keep-change ID" if result["changes"] else "None wait."


def show_history(history: Result) -> Iterator[str]:
    for revision in history["revisions"]:
        yield f"{revision['revision']}  {revision['action']} by {revision['author']}, {age(revision['created_at'])}"
        for change in revision["changes"]:
            words = "".join(_MARKS[span["change"]].format(span["text"]) for span in change["spans"])
            if change["before"] is None:
                words = plain(change["after"])
            yield f"  {change['field']}: " + (words or f"{plain(change['before'])} → {plain(change['after'])}")


def show_similar(result: Result) -> Iterator[str]:
    for pair in result["pairs"]:
        yield f"Newer {memory_entry(pair['newer'], length=300)}"
        yield f"Older {memory_entry(pair['older'], length=300)}\n"
    yield from the_rest(result["total"], result["pairs"], or_more=result["total"] == MOST_PAIRS)
    yield ("Decide with: memhub memory settle NEWER OLDER --keep newer|older|both" if result["pairs"] else "None wait.")


def show_stale(result: Result) -> Iterator[str]:
    yield from (memory_entry(memory, length=300) for memory in result["memories"])
    yield from the_rest(result["total"], result["memories"])
    yield "If one still holds: memhub memory confirm ID" if result["memories"] else "None look stale."


def _table(memories: list[Result]) -> list[str]:
    rows = [(m["id"], m["text"], _state(m), m["project"], m["author"], age(m["created_at"])) for m in memories]
    return table(("ID", "TEXT", "KIND", "PROJECT", "BY", "SAVED"), rows)


def _state(memory: Result) -> str:
    marks = {
        "pinned": memory["pinned"],
        memory["state"]: memory["state"] != "active",
        "may be stale": memory["stale"],
    }
    return ", ".join([memory["kind"], *(mark for mark, applies in marks.items() if applies)])


def show_proposals(result: Result) -> Iterator[str]:
    yield from (memory_entry(memory, length=2000) for memory in result["memories"])
    yield "Decide with: memhub memory accept|decline ID" if result["total"] else "No teammate's rule is waiting."


def show_accept(memory: Result) -> list[str]:
    return [f"[{memory['id']}] is now your rule too."]


def show_decline(memory: Result) -> list[str]:
    return [f"[{memory['id']}] is in none of your briefings."]


def show_news(result: Result) -> Iterator[str]:
    yield from (memory_entry(memory, length=600) for memory in result["memories"])
    yield f"Mark these as seen with: memhub memory seen {result['upto']}" if result["total"] else "Nothing new."
