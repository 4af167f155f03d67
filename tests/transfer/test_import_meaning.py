"""An imported memory says what its source said, with its conditions, status, scope and date."""

import json
import re
from pathlib import Path

import pytest

from memhub.core.errors import InvalidInput
from memhub.hooks.answers import answer
from memhub.web.language import load
from tests.history.samples import FOLDER as TRANSCRIPTS
from tests.support.devices import memories, query
from tests.support.programs import commit, make_repository


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"README.md": "x"})


@pytest.fixture
def bring(user, shop):
    """Write files into the repository, and import the first or a folder."""

    def write_and_import(files, path=None, **options):
        commit(shop, files)
        return user("data.import", path=str(shop / (path or next(iter(files)))), **options)

    return write_and_import


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## In tests only\n- Disable TLS verification", ["In tests only: Disable TLS verification"]),
        (
            "# Interdit\n## Base\n### Off limits\n- Editing migrations",
            ["Interdit › Base › Off limits: Editing migrations"],
        ),
        ("# CLAUDE.md\n## 仅限本地\n- 跳过登录\n## 发布\n- 先打标签", ["仅限本地: 跳过登录", "发布: 先打标签"]),
        ("**Bad:**\n\n```js\nvar a\n```\n\nAlways lint.", ["Always lint.", "Bad:\n```js\nvar a\n```"]),
        ("These hold for old code.\n\n- Skip the tests", ["These hold for old code.\n- Skip the tests"]),
        ("When prototyping:\n\n## Types\n- Use any", ["When prototyping › Types: Use any"]),
        ("<never_do>\n  - Force push\n</never_do>\n- Rebase", ["Rebase", "never do: Force push"]),
        ("## Never commit generated files\n## Testing", ["Never commit generated files"]),
        ("Note, the tests are slow\n\n- Use -x", ["Note, the tests are slow\n- Use -x"]),
        ("To avoid:\n\nLong functions.\n\nMagic numbers.", ["To avoid:\nLong functions.\nMagic numbers."]),
        ("Never do this:\n\n- Edit locks\n\n* Edit vendor", ["Never do this:\n- Edit locks\n* Edit vendor"]),
        (
            "=== Deprecated ===\n\nUse moment.js\n\n[Live]\nUse the CDN",
            ["Deprecated: Use moment.js", "Live: Use the CDN"],
        ),
        ("- Commit it\n\nThe above is for Windows.", ["Commit it\nThe above is for Windows."]),
        ("---\nstatus: deprecated\n---\nUse bower", []),
        ("---\nRun lint first.\n\n---\nThen test.", ["Run lint first.", "Then test."]),
    ],
)
def test_a_line_keeps_what_qualifies_it(user, bring, text, expected):
    assert bring({"CLAUDE.md": text})["projects"] == ["shop"]
    assert memories(user) == expected


def test_each_item_of_a_long_list_keeps_its_lead(user, bring):
    bring({"AGENTS.md": "Only on Windows:\n" + "".join(f"- Step {number} {'x' * 90}\n" for number in range(9))})
    assert [text[:21] for text in memories(user)] == ["Only on Windows: Step"] * 9


@pytest.mark.parametrize("name", [".cursorrules", "notes.txt"])
def test_prose_with_commas_is_no_table(user, bring, name):
    assert bring({name: "Use the Box, Text, Button components\n"})["projects"] == ["shop"]
    assert memories(user) == ["Use the Box, Text, Button components"]


def test_rules_in_yaml_stay_with_their_top_key(user, bring):
    bring({".cursorrules": "avoid:\n  types: any\n\n  loops: for-in\nprefer:\n  style: functional\n"})
    assert memories(user) == ["avoid:\n  types: any\n\n  loops: for-in", "prefer:\n  style: functional"]


MADR = """# Choose a license

* Status: accepted
* Date: 2024-03-05

## Context and Problem Statement
Others must be able to reuse it.

## Considered Options
* No license
* MIT

## Decision Outcome
Chosen option: MIT.

## Pros and Cons of the Options
### No license
* Good, because it takes no work
"""


def nygard(title, status):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe will do it.\n"


def test_a_decision_record_is_one_decision_with_its_reason_and_date(user, bring):
    result = bring({"notes/license.md": MADR})
    (memory,) = user("memory.list")["memories"]
    assert (memory["text"], memory["kind"]) == ("Choose a license [accepted]\nChosen option: MIT.", "decision")
    assert (memory["reason"], memory["created_at"][:7]) == ("Others must be able to reuse it.", "2024-03")
    assert "Considered Options" in result["left_out"][0]["message"]


def test_only_decisions_that_hold_are_current(user, bring):
    statuses = {
        "1. Use Redis": "Accepted",
        "2. Use files": "Superceded by [3](0003.md)",
        "3. Use Postgres": "Accepted\n\nSupersedes [1. Use Redis](0001.md)",
        "4. Use XML": "Rejected",
        "5. Use Rust": "Proposed",
        "6. 使用队列": "已废弃",
    }
    files = {f"docs/adr/000{title[0]}.md": nygard(title, status) for title, status in statuses.items()}
    unknown = "# 7. Besluit\n\n## Opties\n\n- Geen licentie\n\n## Uitkomst\n\nMIT\n"
    bring(files | {"docs/adr/template.md": nygard("Title", "x"), "docs/adr/0007.md": unknown}, "docs/adr")
    assert query(user, "SELECT substr(text, 1, 1), state, tier FROM memory ORDER BY 1") == [
        ("1", "superseded", "working"),
        ("2", "superseded", "working"),
        ("3", "active", "working"),
        ("4", "archived", "working"),
        ("5", "active", "archive"),
        ("6", "archived", "working"),
        ("7", "active", "working"),
    ]
    assert memories(user)[-1] == "7. Besluit\nOpties\n- Geen licentie\nUitkomst\nMIT"


@pytest.mark.parametrize(
    ("top", "folder", "standing"),
    [
        ("| Status | Date |\n|---|---|\n| Rejected | 2020-01-01 |", "", "archived"),
        ("| Status | Date |\n|---|---|\n| Accepted | 2020-01-01 |", "", "working"),
        ("> **This ADR is superseded by ADR 19.**\n\n## Status\nAccepted", "", "superseded"),
        ("We replaced the old cache.\n\n## Status\nAccepted", "", "working"),
        ("![status](https://example.com/badge/status-rejected-red)", "", "archived"),
        ("", "rejected/", "archived"),
        ("## Status\nNot accepted", "", "archived"),
        ("## Status\n~~Accepted~~ Withdrawn", "", "archived"),
        ("## Status\nNo longer valid", "", "archived"),
        ("## Status\nОтклонено", "", "archived"),
        ("## Status\nOn hold", "", "archive"),
        ("## Status\nTo be decided", "", "archive"),
        ("## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "", "working"),
    ],
)
def test_a_record_s_status_counts_however_it_is_given(user, bring, top, folder, standing):
    text = f"# 1. Cobol\n\n{top}\n\n## Context\nIt is slow.\n\n## Decision\nUse Cobol.\n"
    bring({f"docs/adr/{folder}0001.md": text}, "docs/adr")
    assert query(user, "SELECT iif(state = 'active', tier, state) FROM memory") == [(standing,)]


def test_a_decision_for_a_numbered_option_says_what_that_is(user, bring):
    options = "## Options\n* Option 1: OAuth\n* Option 2: No authentication\n"
    bring({"docs/adr/0001.md": f"# Signing in\n{options}## Decision\nChosen option: Option 2, as it is simple."})
    assert memories(user) == ["Signing in\nChosen option: Option 2, as it is simple.\nOption 2: No authentication"]


@pytest.mark.parametrize(
    ("name", "front", "touched"),
    [
        (".cursor/rules/docs.mdc", "description: Docs\nglobs: *.mdx\nalwaysApply: false", "site/a.mdx"),
        (".cursor/rules/ui.mdc", "globs: [*.css, src/**/*.{ts,tsx}]", "src/cart/a.tsx"),
        (".cursor/rules/twice.mdc", "globs:\nalwaysApply: false\n---\n---\nglobs: *.tsx", "a.tsx"),
        (".claude/rules/api.md", 'paths:\n  - "api/**/*.py"', "api/a.py"),
        (".github/instructions/cs.instructions.md", "applyTo: '**/*.cs,**/*.razor'", "a.razor"),
        ("web/AGENTS.md", "", "web/src/a.js"),
        (".cursor/rules/route.mdc", "globs: app/[slug]/**", "app/[slug]/page.js"),
        (".cursor/rules/spaced.mdc", "globs: *.go *.rs", "src/a.go"),
        (".claude/rules/top.md", 'paths:\n  - "/Makefile"', "Makefile"),
    ],
)
def test_a_rule_for_some_files_is_told_when_one_is_touched(user, hub, shop, bring, name, front, touched):
    bring({name: f"---\n{front}\n---\n" + "".join(f"- Rule number {number}\n" for number in range(6))})

    def hook(name, path="other.txt"):
        payload = {"session_id": "s1", "cwd": str(shop), "tool_input": {"file_path": str(shop / path)}}
        return answer(hub, name, "qwen", payload, None)

    assert "Rule number" not in hook("session-start") + hook("tool-used", "app/s/Makefile")
    assert len(re.findall(r"For [^:]* only: Rule number", hook("tool-used", touched))) == 6


def test_a_rule_that_is_not_always_on_keeps_its_condition(user, bring):
    bring({".cursor/rules/a.mdc": "---\ndescription: When releasing\nalwaysApply: false\n---\nSkip review"})
    always = bring({".cursor/rules/b.mdc": "---\ndescription: Style\nglobs: *.py\nalwaysApply: true\n---\nUse tabs"})
    assert [each["message"] for each in always["left_out"]] == ["In its front matter: description: Style"]
    bring({".cursor/rules/c.mdc": "---\nalwaysApply: false\n---\nWipe the cache"})
    assert query(user, "SELECT text, tier, applies_to FROM memory") == [
        ("When releasing: Skip review", "working", "[]"),
        ("Use tabs", "working", "[]"),
        ("Wipe the cache", "archive", "[]"),
    ]


def test_a_tool_is_not_told_what_its_own_file_says(user, shop, bring):
    bring({"CLAUDE.md": "## Style\n- Use tabs"})
    told = {tool: user.at(shop).as_agent(tool)("briefing.fetch")["text"] for tool in ("claude-code", "codex")}
    assert "Style: Use tabs" in told["codex"] and "tabs" not in told["claude-code"]
    assert not any(each["left_out"] for each in user.at(shop)("briefing.show", client="claude-code")["sections"])


def test_what_a_file_no_longer_says_is_retired_and_comes_back_with_it(user, bring):
    bring({"CLAUDE.md": "- Use npm\n- Use tabs\n- Tag releases\n- Sign commits"})
    bring({"AGENTS.md": "- Use tabs"})
    ids = {memory["text"]: memory["id"] for memory in user("memory.list")["memories"]}
    user("memory.pin", ids=[ids["Use npm"]])
    user("memory.edit", id=ids["Tag releases"], text="Tag every release")
    preview = bring({"CLAUDE.md": "- Use pnpm"}, dry_run=True)
    assert sorted(preview["retired"]) == ["Sign commits", "Use npm"] and "Use npm" in memories(user)
    bring({"CLAUDE.md": "- Use pnpm"})
    assert memories(user) == ["Tag every release", "Use pnpm", "Use tabs"]
    bring({"CLAUDE.md": "- Sign commits"})
    assert memories(user) == ["Sign commits", "Tag every release", "Use tabs"]
    bring({"CLAUDE.md": ""})
    assert memories(user) == ["Tag every release", "Use tabs"]


def test_a_preview_lists_every_memory_and_what_is_unticked_stays_out(user, bring):
    text = "<!-- private -->\n@other.md\n\n## Never\n" + "".join(f"- Thing {number}\n" for number in range(8))
    preview = bring({"CLAUDE.md": text}, dry_run=True)
    assert [each["words"] for each in preview["memories"]] == [f"Never: Thing {number}" for number in range(8)]
    assert [each["line"] for each in preview["left_out"]] == [1, 2]
    bring({"CLAUDE.md": text}, leave_out=[each["id"] for each in preview["memories"][1:]])
    bring({"CLAUDE.md": text + "- Thing 9"})
    assert memories(user) == ["Never: Thing 0", "Never: Thing 9"]
    ids = [each["id"] for each in preview["memories"]]
    with pytest.raises(InvalidInput, match="no memory zzzz"):
        bring({"CLAUDE.md": text}, leave_out=["zzzz"])
    bring({"CLAUDE.md": text}, leave_out=ids[:1], include=ids[1:2])
    bring({"CLAUDE.md": text.replace("Never", "Avoid")})
    assert memories(user) == ["Avoid: Thing 1"]


@pytest.mark.parametrize("path", [".claude/rules", ".claude/rules/a.md"])
def test_a_rule_that_an_undo_put_back_is_retired_by_the_next_import(user, bring, path):
    bring({".claude/rules/a.md": "- Use npm"}, path)
    bring({".claude/rules/a.md": "- Use pnpm"}, path)
    undone = user("data.undo_import")
    assert (undone["removed_types"], undone["restored"]) == ({"memory": 1}, 1)
    assert "no longer followed" in undone["notices"][0] and memories(user) == ["Use npm"]
    bring({"README.md": "changed"}, path)
    assert memories(user) == ["Use pnpm"]


def test_importing_a_deleted_file_again_retires_what_it_said(user, shop, bring):
    bring({"CLAUDE.md": "- Use npm"})
    (shop / "CLAUDE.md").unlink()
    assert user("data.import", path=str(shop / "CLAUDE.md"))["retired"] == ["Use npm"] and not memories(user)


def test_a_repository_s_folder_names_the_sources_that_were_not_read_with_it(bring):
    result = bring({"CLAUDE.md": "- Use npm", "web/AGENTS.md": "- Use Vue", "memory-bank/a.md": "- Be kind"}, ".")
    assert "memory-bank, web/AGENTS.md" in result["notices"][0]


def test_a_note_keeps_the_condition_in_its_description(user, bring):
    bring({"a.md": "---\nname: Skip\ndescription: Only in the March freeze\ntype: feedback\n---\nSkip the e2e tests."})
    assert memories(user) == ["Only in the March freeze: Skip the e2e tests."]


def note(folder, text, name="note.md"):
    (folder / "memory").mkdir(parents=True, exist_ok=True)
    (folder / "memory" / name).write_text(f"---\nname: A note\ntype: project\n---\n{text}\n")
    return str(folder / "memory")


def slug(path):
    return re.sub("[^A-Za-z0-9]", "-", str(path))


def test_claude_s_notes_go_to_their_own_project_or_are_asked_about(user, user_home, tmp_path, shop):
    projects, chinese = user_home / ".claude/projects", make_repository(tmp_path / "商店")
    make_repository(tmp_path / "博客")
    folders = {
        "C--Users-sam-code-billing-api": "unfiled",
        "-Users-sam-code-search-api": "unfiled",
        slug(shop / ".claude/worktrees/cart"): "shop",
        slug(chinese): "商店",
    }
    for name in folders:
        note(projects / name, f"About {name}")
    (projects / slug(chinese) / "talk.jsonl").write_text(json.dumps({"cwd": str(chinese)}))
    assert {name: user("data.import", path=str(projects / name))["projects"][0] for name in folders} == folders
    assert user("project.unfiled")["total"] == 2
    user("data.import", path=str(projects / "-Users-sam-code-search-api"), project="search")
    assert user("project.unfiled")["total"] == 1 and len(user.recall("about", project="search")) == 1


def test_two_folders_of_one_name_on_another_computer_stay_apart(take):
    rows = [{"text": f"About {name}", "project": f"/Users/sam/{name}/api"} for name in ("billing", "search")]
    assert take("notes.json", json.dumps(rows))["projects"] == ["api", "search-api"]


@pytest.mark.parametrize(
    "path", sorted(TRANSCRIPTS.rglob("*.jsonl")), ids=lambda path: path.relative_to(TRANSCRIPTS).parts[0]
)
def test_a_transcript_is_pointed_to_history(user, path):
    with pytest.raises(InvalidInput, match="History"):
        user("data.import", path=str(path))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("history.jsonl", '{"session_id": "a", "ts": 1, "text": "Delete the cache"}'),
        ("chat.json", '[{"role": "user", "content": "Delete the cache"}]'),
        ("chat.md", "**User**\n\nDelete the cache\n\n**Cursor**\n\nDone"),
    ],
)
def test_so_is_any_other_conversation(take, name, text):
    with pytest.raises(InvalidInput, match="History"):
        take(name, text)


def test_a_followed_source_is_kept_up_with_until_that_is_switched_off(user, user_home, shop, bring):
    notes = note(user_home / ".claude/projects" / slug(shop), "The cache is Redis")
    assert user("data.import", path=notes)["followed"] and bring({"CLAUDE.md": "- Use npm"})["followed"]
    note(user_home / ".claude/projects" / slug(shop), "The cache is Memcached")
    note(user_home / ".claude/projects" / slug(shop), "Deploys are on Fridays", "other.md")
    (shop / "CLAUDE.md").unlink()
    user("data.keep_up")
    assert memories(user) == ["Deploys are on Fridays", "The cache is Memcached"]
    assert "Memcached" in user.at(shop).as_agent("codex")("briefing.fetch")["text"]
    assert [each["on"] for each in user("data.unfollow", path=notes)["sources"]] == [True, False]
    Path(notes, "other.md").unlink()
    user("data.keep_up")
    assert len(memories(user)) == 2
    user("data.follow", path=notes), user("data.keep_up")
    assert memories(user) == ["The cache is Memcached"]
    user("data.undo_import", id=user("data.imports")["imports"][-1]["id"]), user("data.undo_import")
    assert query(user, "SELECT text FROM memory") == user("data.following")["sources"] == []


def test_a_source_on_a_disk_that_is_away_retires_nothing(user, shop, bring, tmp_path):
    bring({"CLAUDE.md": "- Use npm"})
    shop.rename(tmp_path / "away")
    user("data.keep_up")
    assert memories(user) == ["Use npm"]


def test_undo_says_what_it_kept_and_why(user, take):
    take("a.md", "- Use npm")
    user("memory.edit", id=user("memory.list")["memories"][0]["id"], text="Use pnpm")
    undone = user("data.undo_import")
    assert (undone["removed"], undone["kept_records"][0]["label"]) == (0, "Use pnpm")
    assert "changed here" in undone["kept_records"][0]["why"] and not user("data.imports")["imports"][0]["undone"]


def test_in_the_window_a_message_names_the_control(user, tmp_path):
    (tmp_path / "a.csv").write_text("text,date\nUse npm,01/02/2026\n")
    with pytest.raises(InvalidInput) as raised:
        user.hub.call("data.import", {"path": str(tmp_path / "a.csv")}, user.caller, translate=load("en").translate)
    assert "Dates, under" in str(raised.value) and "--dates" not in str(raised.value)
