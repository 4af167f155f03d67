"""Architecture decision records. Each is one memory: what was decided, why, and whether it still holds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from memhub.core.errors import InvalidInput
from memhub.core.text import Text
from memhub.memory.fields import tidy_text
from memhub.transfer.imports import places
from memhub.transfer.imports.dates import read_time
from memhub.transfer.imports.formats import outline, status
from memhub.transfer.imports.formats.page import Page
from memhub.transfer.imports.source import Found, given

# The templates' parts, in the languages that they are commonly translated into. The first that fits counts.
_PARTS = {
    "status": r"status|state|estado|statut|状态|狀態|ステータス|状態|상태|статус",
    "date": r"(?:decision )?date|datum|fecha|data|(?:决策)?日期|日付|날짜|дата",
    "people": r"deciders?|decision[- ]makers?|authors?|consulted|informed|决策者|决策人|作者",
    "options": r".*(?:options?|alternati\w+|pros and cons|opciones|optionen|备选|候选|替代|可选|选项|選択肢|代替案).*",
    "reason": r"(?:context|kontext|background|problem|rationale|reason|motivation|why|decision drivers"
    r"|背景|上下文|理由|原因|问题|决策(?:驱动|依据|理由|背景)|コンテキスト|배경|контекст).*",
    "consequences": r".*(?:consequ|conséquences|consecuencias|konsequenzen|последствия"
    r"|后果|後果|影响|影響).*|结果|結果",
    "decision": r"(?:the )?(?:decisi[oó]n|décision|decisão|entscheidung|outcome|chosen \w+|решение"
    r"|决策|决定|決定|決策|结论|결정).*",
}
_LABELLED = re.compile(
    r"(?m)^[ \t]*(?:[-*+] +|> *|\| *)?(?:\*\*|__)?([^\W\d][\w -]{0,24}?)(?:\*\*|__)? *[:：|] *(?:\*\*|__)?(.*)$"
)
_BADGE = re.compile(r"\[?!\[[^\]]*\]\([^)]*/status-([^-)/]+)[^)]*\)(?:\]\([^)]*\))?", re.IGNORECASE)
_TABLE = re.compile(r"(?m)^ *(\|.*\|)\n *\|[-: |]+\|\n *(\|.*\|)$(?!\n *\|)")
# Above a record's first part, a line that stands out or speaks of the record itself.
_BANNER = re.compile(
    r"(?im)^ *(?:>|\*\*|__|!!!|⚠).*|^.*(?:\bthis (?:adr|decision|record|document)\b|[本此该](?:决策|文档|记录)).*"
)
_OPTION = re.compile(r"(?i)(?:option|alternative|方案|选项) ?(?:\d+|[a-z]\b|[一二三四五])")
_NUMBERED_TITLE = re.compile(r"(?i)\W*ADR[- _#]*\d+")
_SUPERSEDES = re.compile(r"(?i)(?<!partially )\bsuper[sc]edes\b\D{0,12}(\d+)")
_NO_RECORD = re.compile(r"(?i)readme|index|.*template.*")
_LONGEST_REASON = 1500


class _Section(NamedTuple):
    line: int
    part: str
    title: str
    text: str


def recognises(page: Page) -> bool:
    if places.applies_in(page.path):
        return False
    if any(folder.name.lower() in places.DECISION_FOLDERS for folder in page.path.parents[:2]):
        return True
    parts = {each.part for each in _sections(list(outline.sections(_labelled(page.text))))} | {
        "status"
    } & page.facts.keys()
    return "decision" in parts and (
        "status" in parts or {"reason", "options"} <= parts or {"reason", "consequences"} <= parts
    )


def read(page: Page) -> Iterator[Found]:
    if _NO_RECORD.fullmatch(page.path.stem) and page.source.path != page.path:
        yield page.left_out(0, Text("An index or a template, and no decision"))
        return
    headed = list(outline.sections(_labelled(page.text)))
    starts = [place for place, (_, _, title, _) in enumerate(headed) if _NUMBERED_TITLE.match(title)]
    if len(starts) < 2:
        yield from _record(page, headed, page.path.stem)
        return
    for start, end in zip(starts, [*starts[1:], None], strict=True):  # A log of several.
        yield from _record(page, headed[start:end], f"{page.path.stem} {headed[start][2]}")


def note_supersessions(found: list[Found]) -> None:
    """A later record may say that it supersedes one whose own file was never brought up to date."""
    drafts = [draft for each in found if isinstance(each.outcome, list) for draft in each.outcome]
    records = [draft.fields for draft in drafts if "status" in draft.fields.get("provenance", ())]
    for later in (each for each in records if each["state"] != "archived" and each["kind"] == "decision"):
        for number in _SUPERSEDES.findall(later["provenance"]["status"]):
            for earlier in records:
                if earlier is not later and earlier["provenance"].get("number") == str(int(number)):
                    earlier |= {"state": "superseded", "state_reason": later["text"].partition("\n")[0][:200]}


def _record(page: Page, headed: list[tuple[int, int, str, str]], key: str) -> Iterator[Found]:
    line, first = next(((line, title) for line, _, title, _ in headed if title), (0, ""))
    title = page.facts.get("title") or ("" if _part(first, whole=True) else first) or page.path.stem
    sections = _sections(headed)

    def said(*parts: str) -> str:
        return "\n".join(filter(None, (each.text for each in sections if each.part in parts)))

    # A banner, or the folder that it was moved to, is often all that was brought up to date.
    signs = (*map(status.in_words, _BANNER.findall(said(""))), page.path.parent.name)
    stated = next(filter(status.ended, signs), status.in_words(page.facts.get("status") or said("status")))
    state = status.standing(stated)
    decision, reason = (
        _with_options(said("decision"), said("options"), headed),
        said("", "reason", "consequences", "other"),
    )
    # If its parts are in no language that is known here, it stays whole: a part alone could say the opposite.
    whole = "\n".join(filter(None, (f"{'' if title == name else name}\n{text}".strip() for _, _, name, text in headed)))
    fields: dict[str, Any] = {
        "text": tidy_text(f"{title}{f' [{stated}]' if stated else ''}\n{decision or whole}"),
        "reason": _shortened(reason) if decision else "",
        "kind": "note" if state == "undecided" else "decision",
        "tier": "archive" if state == "undecided" else "working",
        "state": "active",
        "state_reason": "",
        "tags": ["adr"],
    } | status.not_current(stated)
    number = re.search(r"\d+", title if " " in key and _NUMBERED_TITLE.match(title) else page.path.stem)
    fields["provenance"] = page.common["provenance"] | {"status": stated} | given(number=number and str(int(number[0])))
    with suppress(InvalidInput):
        fields["created_at"] = read_time(said("date").partition("\n")[0].strip("* "), page.source.dates)
    yield page.memory(line, fields, key=f"decision {page.path.parent.name} {key}")
    for each in sections if decision else ():
        if each.part == "options" and each.title:
            yield page.left_out(each.line, Text("Not what was decided: {words}", words=each.title[:80]))
    if decision and len(reason) > _LONGEST_REASON:
        yield page.left_out(line, Text("The end of its context and consequences, which are long"))


def _labelled(text: str) -> str:
    """A badge, or a table with one row under its headings, as the labelled lines that most records have."""

    def as_lines(table: re.Match[str]) -> str:
        names, values = ([cell.strip() for cell in row.strip("|").split("|")] for row in table.groups())
        if not all(_part(name.strip("*")) for name in names[:2]):
            return table[0]
        return "\n".join(f"{name}: {value}" for name, value in zip(names, values, strict=False))

    return _TABLE.sub(as_lines, _BADGE.sub(lambda badge: f"\nStatus: {unquote(badge[1])}\n", text))


def _with_options(decision: str, options: str, headed: list[tuple[int, int, str, str]]) -> str:
    """A decision for "Option 2" says what that is."""
    lines = [line.strip("-*+# ").replace("**", "") for line in (*options.split("\n"), *(each[2] for each in headed))]
    named = {found[0].casefold(): line.rstrip(":") for line in reversed(lines) if (found := _OPTION.match(line))}
    chosen = _OPTION.search(decision)
    meant = named.get(chosen[0].casefold(), "") if chosen else ""
    return decision if meant.casefold() in decision.replace("**", "").casefold() else f"{decision}\n{meant[:300]}"


def _sections(headed: list[tuple[int, int, str, str]]) -> list[_Section]:
    """A subsection belongs to the part above it, unless it is a part of its own. So does a labelled line."""
    found, above = [], dict[int, str]()
    for place, (line, level, title, text) in enumerate(headed):
        above = {depth: part for depth, part in above.items() if depth < level}
        outer = next(reversed(above.values()), "").replace("other", "")
        is_title = not any(each[2] for each in headed[:place]) and not _part(title, whole=True)
        own = "" if is_title else _part(title)
        part = outer if outer == "options" or (outer == "decision" and own in ("reason", "decision")) else own or outer
        part = above[level] = part or ("" if is_title else "other")
        if (outer and part == outer) or part in ("consequences", "other"):
            text = f"{title}:\n{text}" if text else ""
        labels = (
            [each for each in _LABELLED.finditer(text) if _part(each[1])] if part in ("", "status", "other") else []
        )
        found.append(
            _Section(line, part, "" if outer == part else title, text[: labels[0].start()] if labels else text)
        )
        for label, end in zip(labels, [*(each.start() for each in labels[1:]), len(text)], strict=False):
            words = text[label.start(2) : end].strip("| \n")
            words = f"{label[1]}: {words}" if _part(label[1]) == "consequences" else words
            is_one_line = _part(label[1]) in ("status", "date", "people")
            found.append(
                _Section(
                    line, _part(label[1]), label[1], words.partition("\n")[0].strip("| ") if is_one_line else words
                )
            )
    return found


def _part(title: str, *, whole: bool = False) -> str:
    name = re.sub(r"^[\W\d_]+|^[一二三四五六七八九十]+、|\s*[(（].*", "", title).strip().casefold()
    if whole and (len(name.split()) > 1 or re.search(r"\d|[:：].", title)):  # "Decision on the license" is a title.
        return ""
    return next((part for part, words in _PARTS.items() if re.fullmatch(words, name)), "")


def _shortened(text: str) -> str:
    """At the end of a line or a sentence."""
    if len(text) <= _LONGEST_REASON:
        return tidy_text(text)
    ends = [found.end() for found in re.finditer(r"\n|[.!?] |[。！？]", text[:_LONGEST_REASON])]
    return tidy_text(text[: ends[-1] if ends else _LONGEST_REASON]) + " …"
