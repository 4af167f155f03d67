"""The parts of a gate that are measured on the real diff."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from memhub.automation.gates import new_packages
from memhub.automation.gates.terms import DependencyBudget, MinimalImplementation, Terms
from memhub.automation.runs.checkouts import Change, Checkout
from memhub.collab.models import Holder
from memhub.core.text import Text
from memhub.members.actions import ACTIONS, SYNONYMS, matches
from memhub.policy import rules

_MEGABYTE = 1024 * 1024
_LINE_LENGTH = 2000
_GENERATED = re.compile(r"(^|/)([\w.-]+\.lock|package-lock\.json|pnpm-lock\.yaml|go\.sum)$")


@dataclass
class Work:
    """What a task has changed so far."""

    checkout: Checkout
    base: str
    tree: str

    @cached_property
    def changes(self) -> list[Change]:
        return self.checkout.changes(self.base, self.tree)

    @cached_property
    def diff(self) -> str:
        return self.checkout.diff(self.base, self.tree)

    @cached_property
    def packages(self) -> list[new_packages.Dependency]:
        return new_packages.added(self.checkout, self.base, self.tree, self.changes)


@dataclass
class Findings:
    # For each measure that was taken, what is wrong.
    faults: dict[str, list[str]]
    # What only a person can settle.
    doubts: list[str]


def measure(work: Work, terms: Terms, answer: str, worker: Holder, project_id: str | None) -> Findings:
    found = Findings({}, [])
    if (minimal := terms.minimal_implementation) and minimal.enabled:
        found.faults["minimalImplementation"] = list(_excess(work, minimal))
    try:
        if (budget := terms.dependency_budget) and budget.enabled:
            found.faults["dependencyBudget"] = [*_over_budget(work, budget, answer), *_too_large(work, budget, found)]
        _judge_actions(work, terms, worker, project_id, found)
    except ValueError as error:
        found.faults["dependencyBudget"] = [
            Text("{cause} cannot be read, so its dependencies cannot be counted.", cause=error)
        ]
    return found


def _excess(work: Work, limits: MinimalImplementation) -> Iterator[str]:
    written = [change for change in work.changes if change.status != "D" and not _GENERATED.search(change.path)]
    new = [change.path for change in written if change.status == "A"]
    if limits.max_new_files is not None and len(new) > limits.max_new_files:
        yield Text(
            "{count} new files, and the limit is {max_new_files}: {new}",
            count=len(new),
            max_new_files=limits.max_new_files,
            new=", ".join(new[:20]),
        )
    if (most := limits.max_lines_per_file) is not None:
        # Lines added, so that a small fix to a file that was already long is not held against it.
        yield from (
            Text("{path} gains {added} lines, and the limit is {most}.", path=c.path, added=c.added, most=most)
            for c in written
            if c.added > most
        )
    for pattern in limits.forbidden_patterns:
        for path, line in _added_lines(work.diff):
            if _holds(pattern, line[:_LINE_LENGTH]):
                yield Text(
                    "{path} adds the forbidden pattern {pattern}: {line}",
                    path=path,
                    pattern=pattern,
                    line=line.strip()[:120],
                )
                break


def _holds(pattern: str, line: str) -> bool:
    try:
        return re.search(pattern, line) is not None
    except re.error:
        return pattern in line


def _added_lines(diff: str) -> Iterator[tuple[str, str]]:
    path, is_header = "", False
    for line in diff.split("\n"):
        if line.startswith(("diff --git ", "@@")):
            is_header = line.startswith("diff")
        elif is_header and line.startswith("+++ "):
            path = line[len("+++ b/") :].strip()
        elif not is_header and line.startswith("+"):
            yield path, line[1:]


def _over_budget(work: Work, budget: DependencyBudget, answer: str) -> Iterator[str]:
    names = [package.name for package in work.packages]
    if (most := budget.max_new_dependencies) is not None and len(names) > most:
        yield Text(
            "{count} new dependencies, and the limit is {most}: {names}",
            count=len(names),
            most=most,
            names=", ".join(names),
        )
    scopes = [pattern for scope in budget.allowed_scopes for pattern in (scope, f"{scope.rstrip('/')}/*")]
    for name, section, _ in work.packages:
        if matches(name.lower(), [each.lower() for each in budget.forbidden_packages]):
            yield Text("{name} is a forbidden package.", name=name)
        if scopes and not (matches(name, scopes) or section in scopes):
            yield Text(
                "{name} is outside the allowed scopes ({allowed_scopes}).",
                name=name,
                allowed_scopes=", ".join(budget.allowed_scopes),
            )
        if budget.require_justification and name.lower() not in answer.lower():
            yield Text("{name} is new, and the answer does not say why it is needed.", name=name)


def _too_large(work: Work, budget: DependencyBudget, found: Findings) -> Iterator[str]:
    if budget.max_total_size_mb is None or not work.packages:
        return
    top = work.checkout.top()
    sizes = {package.name: new_packages.installed_size(top, package) for package in work.packages}
    total = sum(size or 0 for size in sizes.values()) / _MEGABYTE
    if total > budget.max_total_size_mb:
        yield Text(
            "The new dependencies take {total} MB, and the limit is {max_total_size_mb} MB.",
            total=round(total, 1),
            max_total_size_mb=budget.max_total_size_mb,
        )
    if absent := [name for name, size in sizes.items() if size is None]:
        found.doubts.append(Text("Not installed, so of unknown size: {absent}.", absent=", ".join(absent)))


def _judge_actions(work: Work, terms: Terms, worker: Holder, project_id: str | None, found: Findings) -> None:
    """The actions that leave a trace in a diff, against the gate and the policy."""
    traces: dict[str, Callable[[], list[str]]] = {
        "modify-files": lambda: [change.path for change in work.changes],
        "delete": lambda: [change.path for change in work.changes if change.status == "D"],
        "install-dependencies": lambda: [package.name for package in work.packages],
    }
    forbidden, allowed = (
        [SYNONYMS.get(name, name) for name in names or ()] for names in (terms.forbidden_actions, terms.allowed_actions)
    )
    is_listed = any(name in ACTIONS for name in allowed)  # Otherwise the list is prose, for the tool to read.
    for action, trace in traces.items():
        ruling = rules.on_action(worker, action, project_id)
        if action in forbidden or (is_listed and action not in allowed):
            ruling = rules.Ruling("deny", Text("the gate does not allow {action}", action=action))
        # Leave to edit is asked for before the run.
        is_settled = ruling.decision == "allow" or (ruling.decision, action) == ("ask", "modify-files")
        if ruling.is_enforced and not is_settled and (done := trace()):
            said = Text("{action}: {names} ({because}).", action=action, names=done[:10], because=ruling.because)
            (found.faults.setdefault("actions", []) if ruling.decision == "deny" else found.doubts).append(said)
