"""A memory about a file is told when the file is first read or edited."""

import json

import pytest

from memhub.hooks.answers import answer
from tests.support.programs import make_repository

FILES = ("src/cart.py", "src/tax/rates.py", "web/index.ts", "api/index.ts", "README.md")


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", dict.fromkeys(FILES, "some lines\n"))


@pytest.fixture
def touch(hub, shop):
    def run(client="opencode", **tool_input):
        return answer(hub, "tool-used", client, {"session_id": "s", "cwd": str(shop), "tool_input": tool_input}, None)

    return run


@pytest.mark.parametrize(
    ("saved", "path"),
    [
        ({"text": "Totals are in cents", "files": ["src/cart.py"]}, "src/cart.py"),
        ({"text": "Rates come from the ministry", "files": ["src/tax"]}, "src/tax/rates.py"),
        ({"text": "Totals are in cents", "entity": "src/cart.py"}, "src/cart.py"),
        ({"text": "Never round in cart.py."}, "src/cart.py"),
        ({"text": "不要在cart.py里取整"}, "src/cart.py"),
        ({"text": "`web/index.ts` is generated"}, "web/index.ts"),
    ],
)
def test_it_is_told_once_and_for_that_file_alone(user, shop, touch, saved, path):
    id = user.at(shop)("memory.remember", **saved)["id"]
    assert [touch(file_path=str(shop / other)) for other in FILES if other != path] == [""] * 4
    assert f"[{id}]" in touch(file_path=str(shop / path))
    assert touch(file_path=path) == ""


def test_a_name_that_several_files_have_points_at_none(user, shop, touch):
    user.at(shop).remember("index.ts re-exports everything")
    assert touch(file_path="web/index.ts") == ""


def test_a_command_that_reads_a_file_counts_and_one_that_lists_it_does_not(user, shop, touch):
    id = user.at(shop).remember("Totals are in cents", files=["src/cart.py"])
    assert touch(command="git add src/cart.py") == ""
    said = json.loads(touch("codex", command="sed -n '1,80p' \"src/cart.py\" | head"))["hookSpecificOutput"]
    assert said["hookEventName"] == "PostToolUse" and id in said["additionalContext"]


def test_reading_a_file_again_brings_no_worse_memories(user, shop, touch):
    for subject in ("Totals", "Coupons", "Shipping", "Gifts", "Refunds"):
        user.at(shop).remember(subject, files=["src/cart.py"])
    assert touch(file_path="src/cart.py").count("\n- [") == 3
    assert touch(file_path="src/cart.py") == ""


def test_another_project_s_file_of_the_same_name_brings_nothing(user, shop, touch, tmp_path):
    blog = make_repository(tmp_path / "blog", {"src/cart.py": "x"})
    user.at(blog).remember("Never round in src/cart.py", files=["src/cart.py"])
    user.at(shop).remember("Totals are in cents", files=["src/tax"])
    assert touch(file_path="src/cart.py") == touch(file_path=str(blog / "src/cart.py")) == ""


def test_cursor_hears_its_messages_after_a_tool_call(hub, user, shop):
    fields = {"conversation_id": "s", "workspace_roots": [str(shop)], "tool_input": {"command": "ls"}}
    user.at(shop).remember("Use pnpm")
    answer(hub, "session-start", "cursor", fields, None)
    user.at(shop)("message.send", to="cursor", text="Mind the cache")
    assert "Mind the cache" in json.loads(answer(hub, "tool-used", "cursor", fields, None))["additional_context"]
    assert answer(hub, "tool-used", "cursor", fields, None) == ""
