import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.transfer.escapes import cell, from_cell, from_inert_markdown, inert_markdown
from memhub.transfer.records import wire
from tests.support.devices import device, fill, memories, query, records


def export(user, path, **options):
    return Path(user("data.export", path=str(path), **options)["path"])


def test_export_import_export_gives_the_same_bytes(user, tmp_path):
    id = fill(user)["memory"]
    for number in range(60):
        user("memory.edit", id=id, text=f"Wording {number}")
    first, other = export(user, tmp_path / "first.jsonl"), device(tmp_path / "other")
    assert other("data.import", path=str(first))["problems"] == []
    assert export(other, tmp_path / "second.jsonl").read_bytes() == first.read_bytes()
    assert records(other) == records(user)
    assert b"Soon forgotten" not in first.read_bytes()
    assert other("data.import", path=str(first))["added"] == user("data.import", path=str(first))["added"] == {}
    assert query(other, "SELECT 1 FROM task WHERE origin = ?", other("sync.status")["device"]) == []
    other("data.undo_import")
    assert records(other) == records(device(tmp_path / "fresh"))


def test_an_old_export_brings_back_nothing_that_was_forgotten(user, tmp_path):
    id = user.remember("Regretted")
    paths = [export(user, tmp_path / name) for name in ("a.jsonl", "a.csv", "a.md")]
    user("memory.forget", ids=[id])
    assert [user("data.import", path=str(path))["added"] for path in paths] == [{}, {}, {}]


@pytest.mark.parametrize("name", ["out.csv", "out.md"])
def test_memories_come_back_from_csv_and_markdown(user, tmp_path, name):
    fill(user)
    user.remember("=HYPERLINK(1)\n\n- a list\n## a heading", reason="'-1", project="shop")
    user("memory.pin", ids=[user.remember("Likes tea", entity="Ada · “QA” *", tags=["pinned"])])
    other = device(tmp_path / "other")
    other("data.import", path=str(export(user, tmp_path / name)))
    columns = "SELECT m.id, text, reason, kind, tags, entity, pinned, author, m.created_at, name FROM memory m"
    current = f"{columns} LEFT JOIN project p ON p.id = project_id WHERE state = 'active' ORDER BY 1"
    assert query(other, current) == query(user, current)


def test_cells_stay_text(user, tmp_path):
    texts = ["=1+1", "+A1", "-2", "@SUM(1)", "007", "1/2", "TRUE"]
    for text in texts:
        user.remember(text)
    with export(user, tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["text"] for row in csv.DictReader(file)} == {f"'{text}" for text in texts}


@given(st.text("'=-1 a\\<!["))
def test_escaping_can_be_undone(text):
    assert from_cell(cell(text)) == from_inert_markdown(inert_markdown(text)) == text


def test_one_project_can_be_exported(user, tmp_path):
    fill(user)
    other = device(tmp_path / "other")
    other("data.import", path=str(export(user, tmp_path, project="shop")))
    assert memories(other) == ["Use pnpm 9"]


def test_another_file_is_replaced_only_by_force(user, agent, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Mine")
    with pytest.raises(Conflict):
        export(user, notes)
    with pytest.raises(Refused):
        export(agent, tmp_path / "out.jsonl")
    assert notes.read_text() == "Mine"
    assert export(user, export(user, notes, force=True)).read_text() != "Mine"


def test_exports_to_a_folder_on_one_day_all_stay(user, tmp_path):
    fill(user)
    full = export(user, tmp_path)
    before = full.read_bytes()
    user.remember("Since")
    paths = [full, export(user, tmp_path, project="shop"), export(user, tmp_path), export(user, tmp_path)]
    assert len(set(paths)) == 4 and full.read_bytes() == before
    assert paths[1].stem.endswith("-shop")
    assert export(user, tmp_path, force=True) == full and b"Since" in full.read_bytes()


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.md"])
@pytest.mark.parametrize("options", [{}, {"project": "shop"}])
def test_a_script_exports_to_one_path_again_and_no_earlier_export_is_lost(user, tmp_path, name, options):
    fill(user)
    (folder := tmp_path / "exports").mkdir()
    seen = []
    for text in ("First", "Second", "Third"):
        user.remember(text, project="shop")
        for _ in range(2):
            assert export(user, folder / name, **options) == folder / name
        seen.append((folder / name).read_bytes())
        assert text.encode() in seen[-1]
    assert sorted(path.read_bytes() for path in folder.iterdir()) == sorted(seen)
    user.remember("Fourth", project="shop")
    export(user, folder / name, force=True, **options)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize(("name", "other_format"), [("out.jsonl", "csv"), ("out.csv", "markdown"), ("out.md", "jsonl")])
def test_a_narrower_or_different_export_does_not_take_a_full_ones_name(user, tmp_path, name, other_format):
    fill(user)
    before = export(user, tmp_path / name).read_bytes()
    for options in ({"project": "shop"}, {"format": other_format}):
        with pytest.raises(Conflict, match="fuller export"):
            export(user, tmp_path / name, **options)
    assert (tmp_path / name).read_bytes() == before


def test_no_force_replaces_the_stores_own_files(user, hub):
    user.remember("Kept")
    for suffix in ("", "-wal"):
        with pytest.raises(InvalidInput):
            export(user, f"{hub.home.database}{suffix}", force=True)


def test_a_cut_export_says_so_and_a_newer_one_is_refused(user, take, tmp_path):
    other = device(tmp_path / "other")
    fill(other)
    header, *lines = export(other, tmp_path / "whole.jsonl").read_text(encoding="utf-8").splitlines()
    assert "cut short" in take("cut.jsonl", "\n".join([header, *lines[:-1]]))["notices"][0]
    with pytest.raises(Refused, match="Update MemHub"):
        take("new.jsonl", "\n".join([json.dumps({"memhub": wire.FORMAT + 1}), *lines]))
