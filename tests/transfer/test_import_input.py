"""Files as people really save them."""

import json

import pytest

from memhub.core.errors import InvalidInput
from memhub.transfer.imports.dates import read_time
from tests.support.devices import holds, memories, query

ROWS = [
    {"type": "entity", "name": "shop/cart", "entityType": "file", "observations": ["Totals in cents"]},
    {"type": "entity", "name": "shop/db", "entityType": "store", "observations": ["税率缓存十分钟"]},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
TABLE = 'text,project,created_at\n"Totals in cents",shop,2026-03-01\n税率缓存十分钟,shop,2026-03-02\n'
SAVED = {
    "bom": LINES.encode("utf-8-sig"),
    "crlf": LINES.replace("\n", "\r\n\r\n"),
    "cr": LINES.replace("\n", "\r"),
    "utf-16": LINES.encode("utf-16"),
    "utf-16 without a mark": LINES.encode("utf-16-be"),
    "nuls": LINES.replace("\n", "\n\0"),
    "pretty": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "list": json.dumps(ROWS, indent=0),
    "whole": json.dumps({"entities": ROWS, "relations": []}, indent=1),
    "capitals": json.dumps([{name.upper(): value for name, value in row.items()} for row in ROWS]),
    "fenced": f"```json\n// From a chat\n{LINES}```\n",
    "csv": TABLE,
    "fenced csv": f"```csv\n{TABLE}```\n",
    "full-width": TABLE.replace("shop", "ｓｈｏｐ").replace("text", "ｔｅｘｔ"),
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t").encode("utf-16"),
    "padded": TABLE.replace(",", " , "),
    "title": "Our notes,,\n\n" + TABLE.replace("text,project,created_at", "Text,PROJECT,Created At") + ",,\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same(user, take, form):
    result = take("saved.txt", SAVED[form])
    assert (memories(user), result["projects"], result["problems"]) == (
        ["Totals in cents", "税率缓存十分钟"],
        ["shop"],
        [],
    )


def test_a_legacy_encoding_is_named_or_asked_for(user, take):
    assert "cp1252" in take("a.csv", "text\nGröße für das Café – ok\n".encode("cp1252"))["notices"][0]
    russian = "text\nвсегда пишите тесты\n".encode("cp1251")
    with pytest.raises(InvalidInput, match="--encoding"):
        take("b.csv", russian)
    take("b.csv", russian, encoding="cp1251")
    assert memories(user) == ["Größe für das Café – ok", "всегда пишите тесты"]


@pytest.mark.parametrize(
    "damage",
    [b'{"type":"entity","name":"x",', b'{"type":"ent', b"<<<<<<< HEAD", b"42", b'{"type":"entity"}', b'{"a":' * 5000],
    ids=lambda damage: damage[:16].decode(),
)
def test_a_damaged_line_is_reported_by_number(user, take, damage):
    first, second = LINES.encode().splitlines()
    assert [each["line"] for each in take("a.jsonl", b"\n".join([first, damage, second]))["problems"]] == [2]
    assert len(memories(user)) == 2


CHINESE = "价格一律用整数保存，单位是分，这样可以避免浮点数带来的舍入误差。每个星期二才可以发布新的版本。"
JAPANESE = "価格は整数で保存します。丸め誤差を避けるためです。デプロイは火曜日だけです。テストを先に書くこと。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CHINESE, "gbk"),
        ("價格一律以整數儲存，單位是分，這樣可以避免浮點數帶來的誤差。每個星期二才可以發佈新的版本。", "big5"),
        (JAPANESE, "euc-jp"),
        (JAPANESE, "shift-jis"),
        ("가격은 정수로 저장합니다", "euc-kr"),
    ],
)
def test_east_asian_encodings_are_told_apart(user, take, text, encoding):
    take("a.csv", f"text\r\n{text}\r\n".encode(encoding))
    assert memories(user) == [text]


def test_a_byte_order_mark_outweighs_the_named_encoding(user, take):
    take("a.csv", "text\n测试\n".encode("utf-8-sig"), encoding="gbk")
    take("b.csv", "text\n数据\n".encode("utf-16"), encoding="gbk")
    take("c.csv", "text\nNo mark and only ASCII\n".encode("utf-16-le"))
    assert set(memories(user)) == {"测试", "数据", "No mark and only ASCII"}


def test_a_weekday_does_not_change_how_a_date_is_read():
    assert read_time("Sun 2026-03-01 12:00Z", "dmy") == "2026-03-01T12:00:00.000Z"
    assert read_time("25/12/72 12:00Z", None) == "1972-12-25T12:00:00.000Z"
    with pytest.raises(InvalidInput, match="--dates"):
        read_time("10:00 01/02/2026", None)


def test_front_matter_that_is_not_strict_yaml_is_still_read(user, take):
    take(
        "note.md", "---\nname: Testing: no mocks\ntype: feedback\n---\nUse a real store.\n\n**Why:** Mocks hid a bug.\n"
    )
    assert query(user, "SELECT kind, author, reason FROM memory") == [("correction", "claude-code", "Mocks hid a bug.")]


def test_too_little_text_to_tell_by_is_refused_and_not_guessed(user, take):
    data = "text\n価格は整数で保存します\n".encode("euc-jp")
    with pytest.raises(InvalidInput, match="--encoding"):
        take("a.csv", data)
    take("a.csv", data, encoding="euc-jp")
    assert memories(user) == ["価格は整数で保存します"]


@pytest.mark.parametrize("text", ["合并…", "远程仓库", "✓ ok", "🚀🚀🚀", "a→b", "£5", "# coding: gbk 你好"])
def test_utf_8_is_never_taken_for_another_encoding(user, take, text):
    take("a.md", f"- {text}\n")
    assert memories(user) == [text]


def test_a_stray_byte_spoils_only_its_line_once_the_encoding_is_named(user, take):
    data = "text\n税率\n".encode() + b"bad \xff\n" + "Größe\n".encode()
    with pytest.raises(InvalidInput, match="damaged"):
        take("a.csv", data)
    result = take("a.csv", data, encoding="utf-8")
    assert (memories(user), result["problems"][0]["line"]) == (["Größe", "税率"], 3)


def test_bad_rows_swallow_no_others(user, take):
    result = take("a.csv", f'text,date\n"Open,\nOne,\nToo,many,cells\nTwo,someday\n{"x" * 70_000},\n"Three",\n')
    assert [each["line"] for each in result["problems"]] == [2, 4, 5, 6]
    assert memories(user) == ["One", "Three"]


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-25T14:30:00Z", "2026-03-25 16:30+02:00", "2026/3/25 14:30 UTC", "25.03.2026 14:30Z", "1774449000"),
        *("3/25/26 2:30 PM GMT", "March 25, 2026 14:30 UTC", "Wed, 25 Mar 2026 14:30:00 GMT", "1774449000000"),
        "2026年3月25日 14:30Z",
        "2026-03-25 22:30 UTC+8",
        "2026/3/25 9:30 GMT-5",
        "Wed 25.03.2026 14:30Z",
        "14:30Z 25/03/26",
        "Wed, 25 Mar 2026 09:30:00 EST",
    ],
)
def test_date_spellings(text):
    assert read_time(text, None) == "2026-03-25T14:30:00.000Z"


@pytest.mark.parametrize(
    "text",
    ["May", "March 2026", "25 March", "14:30", "25 March 2026 14:30 CST", "soon", "260301", "2026 03 01", "2026-13-01"],
)
def test_a_date_that_is_incomplete_or_unclear_is_refused(text):
    with pytest.raises(InvalidInput, match="not a time"):
        read_time(text, None)


def test_an_ambiguous_date_is_asked_about_unless_the_file_settles_it(user, take):
    with pytest.raises(InvalidInput, match=r"line 2.*--dates"):
        take("a.csv", "text,date\nOne,01/02/2026 12:00Z\n")
    take("a.csv", "text,date\nOne,01/02/2026 12:00Z\n", dates="mdy")
    take("b.csv", "text,date\nTwo,01/02/2026 12:00Z\nThree,25/02/2026 12:00Z\n")
    days = query(user, "SELECT substr(created_at, 1, 10) FROM memory ORDER BY seq")
    assert days == [("2026-01-02",), ("2026-02-01",), ("2026-02-25",)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "", "empty"),
        ("a.json", '{"name": "package"}', "no format"),
        ("a.json", '{"entities": [', "line 1"),
        ("a.csv", "project,kind,tags\nshop,fact,time\n", "no column of text"),
        ("a.csv", "text,text\n1,2\n", "Two columns"),
        ("a.xlsx", b"PK\x03\x04", "archive or a document"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(take, name, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        take(name, content)


def test_a_file_past_the_limit_is_refused_unread(user, tmp_path):
    with (tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(3 * 1024**3)
    with pytest.raises(InvalidInput, match="2 GB"):
        user("data.import", path=file.name)


def test_a_source_that_repeats_itself_is_taken_once(user, take):
    table = "text,kind\nSame,fact\nSame,lesson\n"
    assert (take("a.csv", table)["added"], take("a.csv", table)["added"]) == ({"memory": 1}, {})
    assert (take("a.md", "## A\n- Rule\n")["added"], take("b.md", "## B\n- Rule\n")["added"]) == ({"memory": 1}, {})


def test_secrets_are_masked(user, take):
    secret = "ghp_" + "a1B2" * 9
    assert "Masked" in take("a.csv", f"text,author,project\nUse {secret},{secret},{secret}\n")["notices"][0]
    assert memories(user) == ["Use [masked]"] and not holds(user, secret)
