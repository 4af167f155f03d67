"""Policy in the terminal."""

from memhub.cli.output import table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    columns = ("id", "decision", "operation", "actor", "project", "scope", "priority", "pack", "reason")
    rows = [[rule[column] for column in columns] for rule in result["rules"]]
    return (
        table([column.upper() for column in columns], rows) if rows else ["No rules. Agents may use every operation."]
    )


def show_add(rule: Result) -> list[str]:
    return show_list({"rules": [rule]})


show_show = show_add


def show_check(answer: Result) -> list[str]:
    return [
        f"{answer['decision']}: {answer['because']}."
        + (" This is advice to the tool." if not answer["enforced"] else "")
    ]


def show_why(result: Result) -> list[str]:
    lines = [f"{age(r['created_at'])}, {r['actor']} tried {r['operation']}: {r['because']}" for r in result["refusals"]]
    return lines or ["Policy has refused nothing."]


def show_packs(result: Result) -> list[str]:
    rows = [
        (p["name"], p["deny"], p["ask"], p["repairs"], [a["actor"] for a in p["attached"]]) for p in result["packs"]
    ]
    return table(("PACK", "DENY", "ASK", "REPAIRS", "ATTACHED TO"), rows)


def show_attach(pack: Result) -> list[str]:
    return show_packs({"packs": [pack]})


show_detach = show_attach
