"""Projects in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import memory_entry
from memhub.cli.output import facts, plain, table
from memhub.cli.views import Result

_ARROWS = {"out": "{relation} → {name}", "in": "← {relation} {name}"}
_WHY = {
    "history": "They began with the same commit.",
    "name": "They have the same name.",
    "folder": "One's folder lies in the other's.",
}


def show_list(result: Result) -> list[str]:
    rows = [(p["id"], p["name"], p["status"], p["folders"]) for p in result["projects"]]
    return (
        table(("ID", "NAME", "STATUS", "FOLDERS"), rows)
        if rows
        else ["No projects yet. Saving a memory in one adds it."]
    )


def show_show(project: Result) -> list[str]:
    return facts(
        [
            ("Project", f"{project['name']} [{project['id']}]"),
            ("Also called", project["aliases"]),
            ("Description", project["description"]),
            ("Status", project["status"] + (", hooks paused" if project["hooks_paused"] else "")),
            ("Key", project["key"]),
            ("Folders", "\n".join(project["folders"])),
            ("Relations", "\n".join(_ARROWS[each["direction"]].format(**each) for each in project["relations"])),
        ]
    )


show_add = show_rename = show_alias = show_describe = show_archive = show_restore = show_show
show_relate = show_bind = show_show


def show_init(project: Result) -> list[str]:
    return [*show_show(project), *_repository(project["repository"])]


def show_merge(merged: Result) -> list[str]:
    return [f"Moved: {plain(merged['moved']) or 'nothing'}.", *show_show(merged["project"])]


def show_similar(result: Result) -> Iterator[str]:
    for pair in result["pairs"]:
        newer, older = pair["newer"], pair["older"]
        yield f"Is {_placed(newer)} the same project as {_placed(older)}? {_WHY[pair['why']]}"
        yield f"  Yes: memhub project merge {newer['id']} {older['id']}"
        yield f"  No:  memhub project relate {newer['id']} differs_from {older['id']}"
    if not result["pairs"]:
        yield "No two projects look like one."


def show_unfiled(result: Result) -> list[str]:
    rows = [(each["id"], each["type"].replace("_", " "), each["author"], each["label"]) for each in result["records"]]
    if not rows:
        return ["Nothing is unfiled."]
    more = [f"And {rest} more."] if (rest := result["total"] - len(rows)) else []
    return [*table(("ID", "TYPE", "BY", "WHAT"), rows), *more, "File them with: memhub project file PROJECT ID..."]


def show_file(result: Result) -> list[str]:
    return [f"Filed in {result['project']}: {', '.join(result['filed'])}."]


def show_explore(page: Result) -> Iterator[str]:
    if page["project"]:
        yield from show_show(page["project"])
    else:
        yield f"{page['name']} is not a project yet. Make it one with: memhub project init"
    yield from _repository(page["repository"])
    for name in ("decisions", "constraints"):
        yield f"\n{name.capitalize()}" + ("" if page[name] else ": none saved.")
        yield from (memory_entry(memory, length=300) for memory in page[name])
    if page["links"]:
        yield "\nLinks"
        yield from (f"{link['source']} —{link['relation']}→ {link['target']}" for link in page["links"])


def show_resolve(result: Result) -> Iterator[str]:
    if not result["ok"]:
        yield f"{result['include']} was not found. Create it, or correct the include."
    rows = [(c["path"], c["exists"], c["source"], c["evidence"]) for c in result["candidates"]]
    yield from table(("PATH", "EXISTS", "SOURCE", "EVIDENCE"), rows)


def _placed(project: Result) -> str:
    remote = project["key"].removeprefix("remote:") if project["key"].startswith("remote:") else None
    return f"{project['name']} ({', '.join(filter(None, (*project['folders'][:1], remote))) or 'no folder here'})"


def _repository(repository: Result | None) -> list[str]:
    if repository is None:
        return ["\nRepository: no commit to read on this device."]
    return [
        f"\nRepository at commit {repository['commit'][:7]}",
        *facts((fact["name"], fact["value"]) for fact in repository["facts"]),
    ]
