"""A memory's files stay where they are, wherever the memory or its project goes."""

import pytest

from tests.support.programs import make_repository

LINES = "".join(f"line number {number}\n" for number in range(9))


@pytest.fixture
def anchored(user, user_home):
    shop = make_repository(user_home / "code" / "shop", {"src/shop.py": LINES})
    blog = make_repository(user_home / "code" / "blog", {"index.md": "Hello"})
    user.at(blog).remember("Posts are Markdown")
    return shop, blog, user.at(shop).remember("Totals are in cents", files=["~/code/shop/src/shop.py"])


@pytest.mark.parametrize("how", ["merge", "move", "bulk move", "global"])
def test_an_untouched_file_is_not_stale_and_a_deleted_one_is(user, anchored, how):
    shop, blog, id = anchored
    if how == "merge":
        user("project.merge", name="shop", into="blog")
    elif how == "bulk move":
        user("memory.move", ids=[id], move_to="blog")
    else:
        user("memory.edit", id=id, move_to="global" if how == "global" else "blog")
    assert [each("memory.stale")["total"] for each in (user, user.at(blog), user.at(shop))] == [0, 0, 0]
    (shop / "src/shop.py").write_text("all new")
    assert user.at(blog)("memory.show", id=id)["stale"] == ["src/shop.py was rewritten"]
    confirmed = user("memory.confirm", id=id)
    assert (confirmed["files"], confirmed["stale"]) == (["src/shop.py"], [])
    (shop / "src/shop.py").unlink()
    assert user("memory.show", id=id)["stale"] == ["src/shop.py was deleted or moved"]


def test_a_path_from_the_home_folder_is_claimed_too(user, anchored):
    user("file.claim", files=["~/code/shop/src/shop.py"], project="shop")
    assert [each["path"] for each in user("file.list", project="shop")["claims"]] == ["src/shop.py"]
