import shutil
import sys
import zipfile

import pytest

from memhub.clients.content import SKILL_NAME
from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.extensions.skills import prune
from tests.support.folders import snapshot, write
from tests.support.programs import commit, git, make_repository

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs links and modes")


def manifest(body="One", name="pdf"):
    return f"---\nname: {name}\ndescription: Reads PDFs\n---\n{body}\n"


def archive(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return str(path)


@pytest.fixture
def install(user, tmp_path, user_home):
    for tool in (".claude", ".codex"):
        (user_home / tool).mkdir()

    def run(body="One", **files):
        shutil.rmtree(tmp_path / "pdf", ignore_errors=True)
        for name, content in {"SKILL.md": manifest(body), **files}.items():
            write(tmp_path / "pdf" / name, content)
        return user("skill.install", source=str(tmp_path / "pdf"))

    return run


@pytest.fixture
def copy(user_home):
    return user_home / ".claude/skills/pdf/SKILL.md"


def test_versions_are_kept_and_rolled_back(user, install, copy, user_home):
    before = snapshot(user_home)
    assert install(**{"old/a.bin": b"\0\xff"})["version"] == 1 and snapshot(user_home) == before
    user("skill.enable", name="pdf")
    first = snapshot(user_home)
    assert (user_home / ".codex/skills/pdf/old/a.bin").read_bytes() == b"\0\xff"
    assert install("Two")["version"] == install("Two")["version"] == 2
    assert copy.read_text() == manifest("Two") and not (copy.parent / "old").exists()
    assert user("skill.revert", name="pdf")["version"] == 1 and snapshot(user_home) == first
    user("skill.disable", name="pdf")
    assert snapshot(user_home) == before
    user("client.undo")
    assert snapshot(user_home) == first and len(user("skill.show", name="pdf")["places"][0]["copies"]) == 2


def test_clean_up_looks_at_every_project_and_can_be_undone(user, hub, install, tmp_path, monkeypatch):
    shop = make_repository(tmp_path / "shop")
    for body in ("One", "Two", "Three"):
        install(body)
    user("skill.enable", name="pdf", clients="claude-code", project=str(shop), version=1)
    assert (shop / ".claude/skills/pdf/SKILL.md").read_text() == manifest("One")
    shop.rename(tmp_path / "unplugged")

    def numbers():
        return [version["number"] for version in user("skill.show", name="pdf")["versions"]]

    assert [each["version"] for each in user("skill.prune")["versions"]] == [2] and numbers() == [3, 2, 1]
    user("skill.prune", apply=True)
    assert numbers() == [3, 1]
    user("skill.restore")
    assert user("skill.revert", name="pdf")["version"] == 2 and not shop.exists()
    user("skill.prune", apply=True)
    monkeypatch.setattr(prune, "DAYS_KEPT", -1)
    user("skill.prune", apply=True)
    assert numbers() == [2, 1] and len(list((hub.home.root / "skill-versions").iterdir())) == 2


def test_a_removed_skill_comes_back(user, install, copy):
    install()
    user("skill.enable", name="pdf")
    removed = user("skill.remove", name="pdf")
    assert not copy.exists() and user("skill.list")["skills"] == []
    user("skill.restore", collection=removed["collection"])
    user("client.undo", receipt=removed["receipt"])
    assert copy.exists() and user("skill.sync")["changes"] == []


def test_a_foreign_copy_is_never_overwritten_or_removed(user, install, copy):
    write(copy, manifest("Theirs"))
    assert [found["name"] for found in user("skill.scan")["skills"]] == ["pdf"]
    install()
    with pytest.raises(Conflict, match="not put there by MemHub"):
        user("skill.enable", name="pdf", clients="claude-code")
    result = user("skill.enable", name="pdf")
    assert [failure["client"] for failure in result["failures"]] == ["claude-code"] and len(result["changes"]) == 1
    user("skill.sync", force=True)
    user("skill.remove", name="pdf")
    assert copy.read_text() == manifest("Theirs")


def test_an_edited_copy_stays_unless_forced_and_a_lost_one_is_mended(user, install, copy):
    install()
    user("skill.enable", name="pdf", clients="claude-code")
    write(copy, manifest("Mine"))
    assert "edited by hand" in install("Two")["failures"][0]["message"] and "Mine" in copy.read_text()
    user("skill.sync", force=True)
    assert "Two" in copy.read_text()
    shutil.rmtree(copy.parent)
    user("skill.sync")
    write(copy, copy.read_text() + "More")
    assert "stays" in user("skill.disable", name="pdf")["notices"][0] and copy.exists()


@posix_only
def test_nothing_is_read_or_written_through_a_link(user, install, copy, tmp_path):
    outside = write(tmp_path / "outside/a.txt", "private")
    install(**{"data/a.txt": "ours"})
    user("skill.enable", name="pdf", clients="claude-code")
    shutil.rmtree(copy.parent / "data")
    (copy.parent / "data").symlink_to(outside.parent)
    assert not user("skill.sync", force=True)["ok"] and outside.read_text() == "private"
    with pytest.raises(InvalidInput, match="is a link"):
        user("skill.install", source=str(copy.parent))


@pytest.mark.parametrize(
    "name",
    ["../x", "a/../../x", "/x", "..\\x", "C:/x", "a:stream", "NUL", "a/com1.txt", "x.", "x ", "skill.MD", "SKILL.md/x"],
)
def test_an_archive_with_an_unsafe_path_is_refused(user, tmp_path, name):
    source = archive(tmp_path / "a.zip", {"SKILL.md": manifest(), name: "x"})
    with pytest.raises(InvalidInput, match=r"leaves the skill's folder|twice"):
        user("skill.install", source=source)
    assert user("skill.list")["skills"] == []


def test_links_bombs_and_damage_in_an_archive_are_refused(user, tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    cases = {"is a link": {link: "../x"}, "25 MB": {"big": bytes(26 << 20)}, "1000": {f"f{n}": "" for n in range(1000)}}
    for cause, members in cases.items():
        with pytest.raises(InvalidInput, match=cause):
            user("skill.install", source=archive(tmp_path / "a.zip", {"SKILL.md": manifest(), **members}))
    with pytest.raises(InvalidInput, match="damaged"):
        user("skill.install", source=str(write(tmp_path / "cut.zip", (tmp_path / "a.zip").read_bytes()[:-30])))


def test_an_archive_as_windows_or_macos_makes_it(user, tmp_path):
    text = "\ufeff---\r\nname: PDF Tools\r\ndescription: Use when: reading 文件\r\n---\r\n"
    members = {"pdf-main\\SKILL.md": text, "pdf-main\\ref\\说明.md": "x", "__MACOSX/pdf-main/SKILL.md": "x"}
    user("skill.install", source=archive(tmp_path / "a.zip", members))
    shown = user("skill.show", name="pdf-tools")
    assert (shown["files"], shown["description"]) == (["SKILL.md", "ref/说明.md"], "Use when: reading 文件")


@pytest.mark.parametrize(
    "text", ["No front matter", manifest(name=SKILL_NAME), manifest(name="../up"), manifest(name="nul")]
)
def test_a_bad_or_reserved_name_is_refused(user, tmp_path, text):
    with pytest.raises(InvalidInput, match=r"SKILL\.md"):
        user("skill.install", source=str(write(tmp_path / "s/SKILL.md", text)))


@posix_only
def test_a_repository_is_read_and_nothing_of_it_runs(user, user_home, tmp_path):
    script = f"#!/bin/sh\necho ran > {tmp_path}/ran\n"
    files = {"skills/pdf/SKILL.md": manifest(), "skills/xls/SKILL.md": manifest(name="xls")}
    repository = make_repository(tmp_path / "repo", files | {".gitattributes": "* filter=mark\n"})
    write(repository / "skills/pdf/install.sh", script).chmod(0o755)
    commit(repository, {})
    git(repository, "tag", "v1")
    commit(repository, {"skills/pdf/SKILL.md": manifest("Two")})
    git(repository, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/pdf/vendor")
    git(repository, "commit", "-m", "Add a submodule")
    hook = write(tmp_path / "hooks/reference-transaction", script)
    hook.chmod(0o755)
    write(user_home / ".gitconfig", f'[core]\nhooksPath = {hook.parent}\n[filter "mark"]\nsmudge = {hook}\n')

    with pytest.raises(InvalidInput, match="pdf, xls"):
        user("skill.install", source=repository.as_uri())
    user("skill.install", source=repository.as_uri(), which="pdf", ref="v1")
    assert "has not changed" in user("skill.update", name="pdf")["notices"][0]
    assert "submodule" in user("skill.install", source=repository.as_uri(), which="pdf")["notices"][0]
    user("skill.enable", name="pdf", clients="claude-code")
    assert (user_home / ".claude/skills/pdf/install.sh").stat().st_mode & 0o100
    assert "Two" in user("skill.show", name="pdf")["text"] and not (tmp_path / "ran").exists()


def test_a_source_that_is_not_there_and_an_agent_are_refused(user, agent, tmp_path):
    with pytest.raises(InvalidInput, match="Git could not fetch"):
        user("skill.install", source=(tmp_path / "none").as_uri())
    with pytest.raises(NotFound, match="not a folder"):
        user("skill.install", source="--upload-pack=x")
    with pytest.raises(Refused):
        agent("skill.install", source=str(tmp_path))


def test_the_commands(cli, install):
    install()
    assert "copied" in cli("skill", "enable", "pdf").stdout
    assert "claude-code codex" in cli("skill", "list").stdout
    assert "current" in cli("skill", "show", "pdf").stdout


@posix_only
def test_one_tools_read_only_folder_holds_up_no_other(user, install, copy, user_home):
    install()
    (user_home / ".codex").chmod(0o555)
    result = user("skill.enable", name="pdf")
    assert [(each["client"], "read-only" in each["message"]) for each in result["failures"]] == [("codex", True)]
    assert copy.exists() and not (user_home / ".codex/skills").exists()
    (user_home / ".codex").chmod(0o755)
    assert user("skill.sync")["ok"] and (user_home / ".codex/skills/pdf/SKILL.md").exists()


@posix_only
def test_a_skills_env_file_is_copied_for_its_owner_alone(user, install, copy):
    install(**{".env": "KEY=word"})
    user("skill.enable", name="pdf")
    assert copy.with_name(".env").stat().st_mode & 0o777 == 0o600


def test_another_skill_of_the_same_name_replaces_the_installed_one_only_when_asked(user, install, copy, tmp_path):
    install()
    user("skill.enable", name="pdf", clients="claude-code")
    other = str(write(tmp_path / "other/SKILL.md", manifest("Other")))
    with pytest.raises(Conflict, match="already installed from"):
        user("skill.install", source=other)
    assert copy.read_text() == manifest() and install("Two")["version"] == 2
    assert user("skill.install", source=other, replace=True)["version"] == 3 and "Other" in copy.read_text()
    user("skill.revert", name="pdf")
    assert user("skill.update", name="pdf")["version"] == 2 and "Two" in copy.read_text()


def test_namesakes_in_one_source_are_different_skills(user, tmp_path):
    source = archive(tmp_path / "a.zip", {"a/pdf/SKILL.md": manifest(), "b/pdf/SKILL.md": manifest("Other")})
    user("skill.install", source=source, which="a/pdf")
    with pytest.raises(Conflict, match="already installed from"):
        user("skill.install", source=source, which="b/pdf")


def test_edits_kept_as_a_version_leave_the_skill_its_source(user, install, copy, tmp_path):
    install()
    user("skill.enable", name="pdf", clients="claude-code")
    write(copy, manifest("Mine"))
    assert user("skill.install", source=str(copy.parent))["version"] == 2
    assert {each["source"] for each in user("skill.show", name="pdf")["versions"]} == {str(tmp_path / "pdf")}
    assert "Version 2 is kept" in user("skill.update", name="pdf")["notices"][0]
    write(tmp_path / "pdf/SKILL.md", manifest("Newer"))
    assert user("skill.update", name="pdf")["version"] == 3 and "Newer" in copy.read_text()


@posix_only
def test_a_script_that_is_executable_at_the_source_is_so_in_the_tool(user, install, copy, tmp_path):
    install(**{"run.sh": "#!/bin/sh\n"})
    user("skill.enable", name="pdf", clients="claude-code")
    script = copy.with_name("run.sh")
    (tmp_path / "pdf/run.sh").chmod(0o755)
    user("skill.update", name="pdf")
    assert script.stat().st_mode & 0o100
    user("client.undo")
    assert not script.stat().st_mode & 0o100
    user("skill.update", name="pdf")
    script.chmod(0o644)
    assert user("skill.sync")["changes"] and script.stat().st_mode & 0o100


@posix_only
def test_a_script_from_an_archive_without_modes_is_executable(user, install, copy, tmp_path):
    script, text = zipfile.ZipInfo("run.sh"), zipfile.ZipInfo("a.txt")
    script.create_system = text.create_system = 0
    members = {"SKILL.md": manifest(), script: "#!/bin/sh\n", text: "Words"}
    user("skill.install", source=archive(tmp_path / "a.zip", members))
    user("skill.enable", name="pdf", clients="claude-code")
    assert [bool(copy.with_name(name).stat().st_mode & 0o100) for name in ("run.sh", "a.txt")] == [True, False]


@pytest.mark.parametrize("is_packed", [False, True])
def test_what_a_skill_will_lack_in_a_tool_is_named(user, tmp_path, is_packed):
    files = {
        "skills/pdf/SKILL.md": manifest("See [it](../shared/a.md). Run tools/lint.py and ${CLAUDE_PLUGIN_ROOT}/b.sh."),
        "skills/pdf/ref/inside.md": "See ../SKILL.md",
        "skills/pdf/scripts/node_modules/left-pad/index.js": "",
        "skills/pdf/font.ttf": "version https://git-lfs.github.com/spec/v1\n",
        "skills/xls/.venv/a": "",
        "tools/lint.py": "",
    }
    for name, content in files.items():
        write(tmp_path / "all" / name, content)
    (tmp_path / "all/skills/pdf/out").mkdir()
    source = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all") if is_packed else str(tmp_path / "all")
    left_out, pointers, outside = user("skill.install", source=source)["notices"]
    assert ": out, scripts/node_modules." in left_out and ": font.ttf." in pointers
    assert ": ${CLAUDE_PLUGIN_ROOT}/b.sh, ../shared/a.md, tools/lint.py." in outside


def test_a_whole_skill_is_installed_without_a_word(install):
    assert not install("Run scripts/a.py ...", **{"scripts/a.py": "open('../SKILL.md')", ".git/a": ""}).get("notices")
