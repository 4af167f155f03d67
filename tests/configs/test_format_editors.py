"""Any value at any key path, in every format, with every other byte kept."""

import copy
import json
import tomllib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from memhub.configs.document import BadConfig, Document
from tests.support import config_texts as texts

FORMATS = ["json", "json5", "toml", "yaml"]


def key_paths(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield (*path, key)
        yield from key_paths(member, (*path, key))


def parent_of(data, path):
    for key in path[:-1]:
        data = data[key]
    return data


def without_empty_tables(value):
    """A TOML table that has no header goes with its last key."""
    if isinstance(value, list):
        return [without_empty_tables(item) for item in value]
    if isinstance(value, dict):
        return {key: member for key, item in value.items() if (member := without_empty_tables(item)) != {}}
    return value


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=120)
@given(data=texts.objects, value=texts.values, draw=st.data())
def test_any_value_can_be_replaced_added_or_removed(format, data, value, draw):
    assume(data)
    document = Document(draw.draw(texts.config_text(format, data)), format)
    assert document.data == data
    path = draw.draw(st.sampled_from(list(key_paths(data))))
    expected = copy.deepcopy(data)
    parent = parent_of(expected, path)

    action = draw.draw(st.sampled_from(["replace", "add", "remove"]))
    if action == "replace":
        document.set(path, value)
        parent[path[-1]] = value
    elif action == "remove":
        document.remove(path)
        del parent[path[-1]]
    elif isinstance(parent, list):
        document.append(path[:-1], value)
        parent.append(value)
    else:
        document.set((*path[:-1], "new one"), value)
        parent["new one"] = value

    tidy = without_empty_tables if format == "toml" else lambda value: value
    assert tidy(Document(document.text, format).data) == tidy(expected)


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        (
            "json",
            '{\n\t"a": 1 // one\n\t// last\n}',
            '{\n\t"a": 1, // one\n\t"s": {\n\t\t"x": {\n\t\t\t"k": "v"\n\t\t}\n\t}\n\t// last\n}',
        ),
        ("json", '{"s":{"a":1,}}', '{"s":{"a":1, "x": {"k": "v"},}}'),
        ("json5", "{s: {a: 0x1F, b: 'it\\'s'}}", '{s: {a: 0x1F, b: \'it\\\'s\', "x": {"k": "v"}}}'),
        ("toml", "[s.a]\n[z]\n[s.b]\n# end\n", '[s.a]\n[z]\n[s.b]\n# end\n\n[s.x]\nk = "v"\n'),
        ("toml", "s = {a = 1} # mine\n", 's = {a = 1, x = { k = "v" }} # mine\n'),
        (
            "yaml",
            "s:\n    a: 'one'  # mine\n\n# next\nz: 1\n",
            "s:\n    a: 'one'  # mine\n    x:\n      k: v\n\n# next\nz: 1\n",
        ),
        ("yaml", "s: {}  # mine\r\nz: 1\r\n", "s:  # mine\r\n  x:\r\n    k: v\r\nz: 1\r\n"),
        ("yaml", "base: &b {a: 1}\ns:\n  a: *b\n", "base: &b {a: 1}\ns:\n  a: *b\n  x:\n    k: v\n"),
    ],
)
def test_an_addition_follows_the_files_own_layout(format, before, after):
    document = Document(before, format)
    document.set(("s", "x"), {"k": "v"})
    assert document.text == after


def test_setting_an_object_keeps_the_comments_inside_it():
    document = Document('[s.x]\n# why\nkeep = 1 # mine\nold = 2\nchange = "a"\n', "toml")
    document.set(("s", "x"), {"keep": 1, "change": "b", "new": [True]})
    assert document.text == '[s.x]\n# why\nkeep = 1 # mine\nchange = "b"\nnew = [true]\n'


def test_arrays_of_tables_are_reached_by_position():
    document = Document("[[rule]]\nn = 1\n\n[[rule]]\nn = 2\n[rule.when]\nday = 1979-05-27 07:32:00\n", "toml")
    document.set(("rule", 1, "n"), 3)
    document.remove(("rule", 0))
    document.append(("rule",), {"n": 4})
    assert [rule["n"] for rule in tomllib.loads(document.text)["rule"]] == [3, 4]


@pytest.mark.parametrize("format", FORMATS)
def test_a_windows_path_is_escaped(format):
    document = Document("", format)
    document.set(("s", "command"), path := r"C:\Users\x\new\memhub.exe")
    assert json.dumps(path) in document.text


@pytest.mark.parametrize(
    ("format", "text", "line", "cause"),
    [
        ("json", '{\n"a": 1,\n"b": {', 3, "the file ends too soon"),
        ("json", '{\n"a": 1\n"b": 2}', 3, "expected a comma"),
        ("json", "{\n a: 1}", 2, "expected a name in double quotes"),
        ("json", '{"a": 1}\n}', 2, "expected the end of the file"),
        ("json", '{"a": 1} /* open', 1, "expected the end of the file"),
        ("json", "[1]", 1, "expected named settings"),
        ("json", "[" * 5000, 1, "nested too deeply"),
        ("json5", "{a: 'open\n}", 1, "expected a value"),
        ("toml", 'a = 1\nb = "C:\\Users"\n', 2, "Invalid hex"),
        ("toml", "[a]\n[a]\n", 2, "twice"),
        ("yaml", "a: 1\n\tb: 2\n", 2, "cannot start any token"),
        ("yaml", "a: first-secret\na: second-secret\n", 2, "duplicate key"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(format, text, line, cause):
    with pytest.raises(BadConfig, match=f"line {line}: .*{cause}") as caught:
        Document(text, format).get(("a",))
    assert "secret" not in str(caught.value)


def test_an_edit_that_would_reach_through_a_yaml_alias_is_refused():
    document = Document(text := "s: &shared\n  a: 1\nother: *shared\n", "yaml")
    for path in [("s", "x"), ("other", "x")]:
        with pytest.raises(BadConfig, match="without disturbing the rest"):
            document.set(path, 1)
    assert document.text == text
