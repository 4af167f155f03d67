"""The profile, preferences, recipes and skills in a full export."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.devices import device, memories
from tests.support.folders import snapshot, write

PICTURE = bytes(range(256))


def install(user, folder, body):
    write(folder / "SKILL.md", f"---\nname: pdf\ndescription: Reads PDFs\n---\n{body}\n")
    write(folder / "logo.png", PICTURE)
    write(folder / "scripts/run.sh", "echo 你好\r\n").chmod(0o755)
    user("skill.install", source=str(folder))


def furnish(user, folder, word):
    user("settings.set", name="profile", value=f"{word} profile")
    recipe = user("recipe.show", name="docs-cleanup")["definition"] | {"name": "tidy", "title": f"{word} recipe"}
    user("recipe.add", path=str(write(folder / "tidy.json", recipe)))
    install(user, folder / "pdf", f"{word} skill")


def what_it_has(user, user_home):
    """As the user and their tools would see it."""
    user("skill.enable", name="pdf", clients="claude-code")
    body = (user_home / ".claude/skills/pdf/SKILL.md").read_text().splitlines()[-1]
    user("skill.disable", name="pdf", clients="claude-code")
    return [user("settings.get", name="profile")["value"], user("recipe.show", name="tidy")["title"], body]


@pytest.fixture
def exported(tmp_path):
    """Of a skill's three versions, the second is current."""
    other = device(tmp_path / "other")
    other.remember("A memory", project="shop")
    install(other, tmp_path / "theirs/pdf", "Oldest")
    furnish(other, tmp_path / "theirs", "Their")
    install(other, tmp_path / "theirs/pdf", "Regretted")
    other("skill.revert", name="pdf")
    for name, value in {"ui.theme": "dark", "dispatch.enabled": True, "backup.every_hours": 0}.items():
        other("settings.set", name=name, value=value)
    return other("data.export", path=str(tmp_path / "all.jsonl"))["path"]


def test_a_fresh_home_gets_everything_back(exported, user, user_home, tmp_path):
    added = {"project": 1, "memory": 1, "profile": 1, "setting": 1, "recipe": 1, "skill": 1}
    assert user("data.import", path=exported, dry_run=True)["added"] == added
    assert (user("skill.list")["skills"], user("settings.get", name="profile")["value"]) == ([], "")
    result = user("data.import", path=exported)
    assert (result["added"], result["problems"], len(result["notices"])) == (added, [], 3)
    assert snapshot(user_home) == {}
    assert Path(user("data.export", path=str(tmp_path))["path"]).read_bytes() == Path(exported).read_bytes()
    assert what_it_has(user, user_home) == ["Their profile", "Their recipe", "Their skill"]
    settings = {each["name"]: each["value"] for each in user("settings.list")["settings"]}
    assert (settings["ui.theme"], settings["dispatch.enabled"], settings["backup.every_hours"]) == ("dark", False, 24)
    user("skill.enable", name="pdf", clients="claude-code")
    assert (user_home / ".claude/skills/pdf/logo.png").read_bytes() == PICTURE
    assert sys.platform == "win32" or (user_home / ".claude/skills/pdf/scripts/run.sh").stat().st_mode & 0o100
    again = user("data.import", path=exported)
    assert (again["added"], again["differing"], again["id"]) == ({}, [], None)


def test_what_differs_is_kept_unless_replacing_is_asked_for_and_that_is_undone(
    exported, user, user_home, tmp_path, cli
):
    furnish(user, tmp_path / "mine", "My")
    assert "profile, recipe tidy, skill pdf" in cli("import", exported).stdout
    assert (what_it_has(user, user_home), memories(user)) == (["My profile", "My recipe", "My skill"], ["A memory"])
    assert cli.json("import", exported, "--replace")["added"] == {"profile": 1, "recipe": 1, "skill": 1}
    assert what_it_has(user, user_home) == ["Their profile", "Their recipe", "Their skill"]
    assert user("data.undo_import")["removed"] == 3
    assert what_it_has(user, user_home) == ["My profile", "My recipe", "My skill"]


def test_undoing_takes_out_what_has_not_been_changed_since(exported, user, hub):
    user("data.import", path=exported)
    user("settings.set", name="profile", value="Edited")
    assert user("data.undo_import")["kept"] == 1
    assert [user("settings.get", name=name)["value"] for name in ("profile", "ui.theme")] == ["Edited", "auto"]
    assert (user("skill.list")["skills"], snapshot(hub.home.root / "recipes")) == ([], {})


def test_one_projects_export_holds_none_of_them(exported, tmp_path):
    path = device(tmp_path / "other")("data.export", path=str(tmp_path), project="shop")["path"]
    assert b"Their" not in Path(path).read_bytes()


def test_a_skill_whose_files_are_gone_is_named_and_the_rest_exported(user, hub, tmp_path):
    furnish(user, tmp_path / "mine", "My")
    next(hub.home.root.glob("skill-versions/*")).unlink()
    result = user("data.export", path=str(tmp_path))
    assert "pdf version 1 was left out" in result["notices"][0]
    assert b"My recipe" in Path(result["path"]).read_bytes()


MANIFEST = {"SKILL.md": {"text": "---\nname: pdf\ndescription: Reads\n---\n"}}


@pytest.mark.parametrize(
    "line",
    [
        {"type": "setting", "name": "dispatch.enabled", "value": True},
        {"type": "setting", "name": "ui.theme", "value": "plaid"},
        {"type": "recipe", "name": "../token", "file": {"text": "{}"}},
        {"type": "recipe", "name": "tidy", "file": {"base64": "not base64"}},
        {"type": "skill", "name": "pdf", "current": True, "source": {}, "files": {}},
        {"type": "skill", "name": "pdf", "current": True, "source": {}, "files": MANIFEST | {"../x": {"text": ""}}},
    ],
)
def test_a_bad_line_is_reported_and_the_rest_is_masked_and_taken(user, take, line):
    secret = "ghp_" + "a1B2" * 9
    lines = [{"memhub": 1}, line, {"type": "setting", "name": "profile", "value": f"I use {secret}"}]
    result = take("bad.jsonl", "\n".join(map(json.dumps, lines)))
    assert (result["added"], [problem["line"] for problem in result["problems"]]) == ({"profile": 1}, [2])
    assert user("settings.get", name="profile")["value"] == "I use [masked]"
