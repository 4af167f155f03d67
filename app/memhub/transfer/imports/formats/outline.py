"""A Markdown text as the statements in it, each with the headings that it stands under."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memhub.memory.fields import tidy_text

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]*")
_BOLD_LINE = re.compile(r"(\*\*|__)((?:(?!\1).){1,100})\1[:：]?")
_LABEL_LINE = re.compile(r"={2,} *([^=]{1,60}?) *={2,}|\[([^\[\]]{2,60})\]|【([^【】]{1,30})】")
_REFERS_BACK = re.compile(r"(?i)\W*(?:(?:all (?:of )?)?the above|the \w+ above|these rules|以上|上述)")
_TAG_LINE = re.compile(r"\s*<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>\s*(?:<summary>(.*?)</summary>\s*)?")
_SUMMARY = re.compile(r"\s*<summary>(.*?)</summary>\s*")
_LAYOUT_TAGS = ("div", "p", "center", "details", "section", "picture", "a")
_ENDS_A_SENTENCE = tuple(".!?;。！？；")
# A list stays in one piece with its lead up to this length. A longer one is split, and each item gets the lead.
_LONGEST_WHOLE, _LONGEST_LEAD, _LONGEST_TITLE = 700, 300, 60
# A bold line by itself is a heading below all others.
_BOLD_LEVEL = 7


@dataclass
class Block:
    line: int
    # The headings above it, outermost first.
    under: list[str]
    text: str
    kind: Literal["statement", "comment", "empty heading"] = "statement"


class _Piece(NamedTuple):
    """A top-level part of the text: a heading, list, code, paragraph, comment or break."""

    kind: str
    line: int
    text: str
    level: int = 0
    # A list's items, each with its line.
    items: tuple[tuple[int, str], ...] = ()


class _Gathered:
    """The blocks so far, and what the next piece may belong to."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.last: Block | None = None
        # Whether `last` began with words that lead to a row of short paragraphs; where the last list's items begin.
        self._is_listing, self._list_start = False, 0

    def add(self, piece: _Piece, under: list[str], before: _Piece | None, following: _Piece | None) -> None:
        found, last = self.blocks, self.last if self.last and self.last.under == under else None
        lead = last if last and _leads(last.text, piece) else None
        if before and before.kind == "list" and found and _REFERS_BACK.match(piece.text):
            for block in found[min(self._list_start, len(found) - 1) :]:
                block.text = f"{block.text}\n{piece.text}"
        elif piece.items and not (lead and len(lead.text + piece.text) <= _LONGEST_WHOLE):
            if lead:
                under = [*under, _title(found.pop(found.index(lead)).text)]
            self._list_start = len(found)
            found += (Block(line, under, item) for line, item in piece.items)
            self.last = found[-1] if following and following.kind == "code" else None
        elif last and (lead or (self._is_listing and _is_an_item(piece))):
            self._is_listing = _is_an_item(piece) and (self._is_listing or last.text.endswith((":", "：")))
            last.text, self._list_start = f"{last.text}\n{piece.text}", len(found)
        else:
            self.last = Block(piece.line, under, piece.text)
            found.append(self.last)
            self._is_listing, self._list_start = False, len(found)


def blocks(text: str) -> list[Block]:
    """Each bullet and paragraph stands alone. Steps, code and lists stay with the words that lead to them."""
    text, tags = _without_tags(text)
    found, above = _Gathered(), dict[int, _Piece]()
    pieces = list(_pieces(text))
    for before, piece, following in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False):
        if piece.kind == "paragraph" and before and before.kind in ("code", "list"):
            above.pop(_BOLD_LEVEL, None)  # It was the caption of that example or list.
        if _leads_to_headings(piece, following, max(above, default=0)):
            level = max(above, default=0)
            title = f"{above[level].text} › " if level in above else ""
            above[level] = piece._replace(text=title + _title(piece.text))
            continue
        if piece.kind == "heading":
            above = {level: each for level, each in above.items() if level < piece.level}
        under = _headings(piece.line, above, tags)
        if piece.kind == "heading":
            if following is None or (following.kind == "heading" and following.level <= piece.level):
                found.blocks.append(
                    Block(piece.line, under, piece.text, "statement" if _says_something(piece) else "empty heading")
                )
            above[piece.level], found.last = piece, None
        elif piece.kind == "break":
            above.pop(_BOLD_LEVEL, None)
            found.last = None
        elif piece.kind == "comment":
            found.blocks.append(Block(piece.line, under, piece.text, "comment"))
        else:
            found.add(piece, under, before, following)
    return [block for block in found.blocks if block.text]


def sections(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Each heading's line, level and title, with the text up to the next. What comes before any has level 0."""
    lines, starts = text.split("\n"), [(0, 0, 0, "")]
    tokens = _parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            starts.append((*token.map, int(token.tag[1]), _title(tokens[index + 1].content)))  # type: ignore[arg-type]
    for (line, body, level, title), end in zip(starts, [*(each[0] for each in starts[1:]), len(lines)], strict=True):
        yield line, level, title, "\n".join(lines[body:end]).strip()


def _pieces(text: str) -> Iterator[_Piece]:
    lines, tokens = text.split("\n"), _parse(text)

    def own(token: Token) -> str:
        start, end = token.map or (0, 0)
        return textwrap.dedent("\n".join(lines[start:end])).strip("\n").rstrip()

    for index, token in enumerate(tokens):
        if token.map is None or token.level or _goes_on(tokens, index):
            continue
        line, words = token.map[0], own(token)
        first, _, rest = words.partition("\n")
        bold = _BOLD_LINE.fullmatch(first.strip()) if token.type == "paragraph_open" else None
        if token.type == "heading_open":
            yield _Piece("heading", line, _title(tokens[index + 1].content), int(token.tag[1]))
        elif bold and not rest and not bold[2].endswith(_ENDS_A_SENTENCE):
            yield _Piece("heading", line, _title(bold[2]), _BOLD_LEVEL)
        elif token.type == "paragraph_open" and (label := _LABEL_LINE.fullmatch(first.strip())):
            yield _Piece("heading", line, _title("".join(label.groups(""))), _BOLD_LEVEL)
            yield from (each._replace(line=line + 1 + each.line) for each in _pieces(rest))
        elif token.type == "bullet_list_open":
            later = (at for at in range(index + 1, len(tokens)) if not tokens[at].level and tokens[at].map)
            end = next((at for at in later if not _goes_on(tokens, at)), len(tokens))
            items = [each for each in tokens[index:end] if each.type == "list_item_open" and each.level == 1]
            words = "\n".join(own(each) for each in tokens[index:end] if each.map and not each.level)
            yield _Piece(
                "list", line, words, items=tuple(((each.map or [0])[0], _unbulleted(own(each))) for each in items)
            )
        elif token.type == "html_block" and words.startswith("<!--"):
            comment, _, rest = words.partition("-->")
            yield _Piece("comment", line, comment)
            yield from (each._replace(line=line) for each in _pieces(rest))
        else:
            kinds = {
                "hr": "break",
                "fence": "code",
                "code_block": "code",
                "ordered_list_open": "list",
                "table_open": "list",
            }
            yield _Piece(kinds.get(token.type, "paragraph"), line, tidy_text(words))


def _goes_on(tokens: list[Token], index: int) -> bool:
    """To Markdown, another mark before the bullets starts another list. To their writer it is the same."""
    return index > 0 and (tokens[index - 1].type, tokens[index].type) == ("bullet_list_close", "bullet_list_open")


def _is_an_item(piece: _Piece) -> bool:
    is_short = len(piece.text) <= _LONGEST_TITLE and "\n" not in piece.text
    return piece.kind == "paragraph" and is_short and not piece.text.endswith((":", "："))


def _leads(text: str, piece: _Piece) -> bool:
    """Whether what follows may depend on these words for its meaning."""
    is_one_paragraph = "```" not in text and len(text) <= _LONGEST_LEAD
    if text.rstrip("*_").endswith((":", "：")) or piece.kind == "code":
        return True
    if piece.kind == "list":
        return is_one_paragraph and not re.search(r"\n\s*(?:[-*+|]|\d+[.)]) ", text)
    is_title = len(text) <= _LONGEST_TITLE and "\n" not in text and not text.rstrip("*_").endswith(_ENDS_A_SENTENCE)
    return is_title and (piece.text.endswith(_ENDS_A_SENTENCE) or "\n" in piece.text)


def _leads_to_headings(piece: _Piece, following: _Piece | None, level: int) -> bool:
    is_lead = piece.kind == "paragraph" and piece.text.endswith((":", "：")) and len(piece.text) <= _LONGEST_LEAD
    return is_lead and following is not None and following.kind == "heading" and following.level > level


def _headings(line: int, above: dict[int, _Piece], tags: list[tuple[int, int, str]]) -> list[str]:
    """A heading within a tag ends with that tag."""
    ended = [(start, end) for start, end, _ in tags if end < line]
    headings = [(each.line, each.text) for each in above.values() if not any(s < each.line < e for s, e in ended)]
    return [title for _, title in sorted(headings + [(s, name) for s, e, name in tags if s < line < e]) if title]


def _without_tags(text: str) -> tuple[str, list[tuple[int, int, str]]]:
    """Prompts are often divided by tags such as <never>. Returns each pair's lines and name; they act as headings."""
    lines, pairs, open_tags = text.split("\n"), [], list[tuple[int, str, str]]()
    fenced = {line for each in _parse(text) if each.type == "fence" and each.map for line in range(*each.map)}
    for number, line in enumerate(lines):
        if number in fenced:
            continue
        if (summary := _SUMMARY.fullmatch(line)) and open_tags:
            open_tags[-1], lines[number] = (*open_tags[-1][:2], summary[1]), ""
        elif (tag := _TAG_LINE.fullmatch(line)) and not tag[1]:
            open_tags.append((number, tag[2], tag[3] or ("" if tag[2] in _LAYOUT_TAGS else line.strip()[1:-1])))
        elif tag and any(name == tag[2] for _, name, _ in open_tags):
            while (opened := open_tags.pop())[1] != tag[2]:
                pass
            start = opened[0]
            pairs.append((start, number, _title(re.sub(r"<[^>]+>", "", opened[2]).replace("_", " "))))
            inside = textwrap.dedent("\n".join(lines[start + 1 : number])).split("\n") if number > start + 1 else []
            lines[start : number + 1] = ["***", *inside, "***"]  # A break, so that no list runs on past a tag.
    return "\n".join(lines), pairs


def _says_something(heading: _Piece) -> bool:
    """A heading with nothing under it may be a rule in itself, or only a template's."""
    return (
        heading.level == _BOLD_LEVEL
        or len(heading.text.split()) > 2
        or len(re.findall(r"[^\x00-\u2fff]", heading.text)) > 5
    )


def _parse(text: str) -> list[Token]:
    return MarkdownIt().enable("table").disable("inline").parse(text)


def _title(text: str) -> str:
    return " ".join(text.replace("**", "").split()).strip("*:： ")


def _unbulleted(item: str) -> str:
    first, _, rest = item.partition("\n")
    return tidy_text(_BULLET.sub("", first, count=1) + "\n" + textwrap.dedent(rest))
