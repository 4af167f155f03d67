"""Which folders are one project."""

import pytest

from memhub.core.errors import InvalidInput
from memhub.projects.addresses import normalise_remote
from memhub.system.files import delete_tree
from tests.support.programs import commit, git, make_repository


@pytest.fixture
def project_at(user):
    """Saves a memory from a folder, and returns the project's id."""
    return lambda folder, **more: user.at(folder)("memory.remember", text=f"Saved at {folder}", **more)["project_id"]


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/shop.git"])
def test_a_repository_its_worktree_its_subfolder_and_its_clone_are_one(tmp_path, user, project_at, remote):
    shop = make_repository(tmp_path / "shop", {"src/a.py": "x"}, remote)
    git(shop, "worktree", "add", tmp_path / "feature")
    git(tmp_path, "clone", shop, "copy")
    if remote:
        git(tmp_path / "copy", "remote", "set-url", "origin", "https://me:pw@Example.com/acme/shop/")
    folders = (tmp_path / "feature" / "src", shop, shop / "src", tmp_path / "copy")
    assert len({project_at(folder) for folder in folders}) == 1
    assert [project["name"] for project in user("project.list")["projects"]] == ["shop"]


def test_a_link_to_a_repository_is_that_repository(tmp_path, project_at):
    shop = make_repository(tmp_path / "shop")
    (tmp_path / "link").symlink_to(shop, target_is_directory=True)
    assert project_at(tmp_path / "link") == project_at(shop) is not None


@pytest.mark.parametrize("make", [make_repository, lambda folder: git(folder, "init"), lambda folder: None])
def test_namesakes_are_two(tmp_path, user, project_at, make):
    first, second = tmp_path / "a" / "api", tmp_path / "b" / "api"
    for folder in (first, second):
        folder.mkdir(parents=True)
        make(folder)
    ids = [project_at(first), project_at(second)]
    assert None not in ids and ids[0] != ids[1]
    assert user.at(first).recall("saved") == [f"Saved at {first}"]
    assert project_at(second, project="API") == ids[1]
    with pytest.raises(InvalidInput) as refusal:
        user.remember("Which?", project="api")
    assert str(first) in str(refusal.value) and str(second) in str(refusal.value)
    assert project_at(tmp_path, project=ids[0]) == project_at(tmp_path, project=str(first)) == ids[0]


def test_the_home_folder_is_no_project_even_as_a_repository(user_home, project_at):
    make_repository(user_home)
    for name in ("Downloads", "one", "two"):
        (user_home / name).mkdir()
    assert {
        project_at(folder) for folder in (user_home, user_home.parent, user_home / "Downloads", user_home.anchor)
    } == {None}
    assert project_at(user_home / "one") != project_at(user_home / "two")


def test_global_memories_apply_to_every_project(tmp_path, user):
    shop, blog = (user.at(make_repository(tmp_path / name)) for name in ("shop", "blog"))
    shop.remember("Answer briefly, always", project="global")
    shop.remember("Prices are always in cents")
    assert blog.recall("always") == shop.recall("always", project="global") == ["Answer briefly, always"]
    assert len(shop.recall("always")) == len(user.recall("always")) == 2


def test_a_project_keeps_its_memories_as_it_grows_up_and_moves(tmp_path, user, project_at):
    shop = tmp_path / "shop"
    (shop / "src").mkdir(parents=True)
    id = project_at(shop)
    assert project_at(shop / "src") == id
    for step in (
        lambda: git(shop, "init"),
        lambda: commit(shop, {"a": "a"}),
        lambda: git(shop, "remote", "add", "origin", "https://example.com/me/shop"),
        lambda: git(shop, "remote", "set-url", "origin", "https://example.com/acme/store"),
    ):
        step()
        assert len(user.at(shop).recall("saved")) == 2
        assert project_at(shop) == id
    assert project_at(shop.rename(tmp_path / "moved")) == id
    assert user("project.show", name="shop")["key"] == "remote:example.com/acme/store"


def test_another_repository_at_the_same_path_is_another_project(tmp_path, project_at):
    id = project_at(make_repository(tmp_path / "work", {"a": "a"}))
    delete_tree(tmp_path / "work")
    assert project_at(make_repository(tmp_path / "work", {"b": "b"})) != id


def test_a_project_made_by_name_joins_the_repository_of_that_name(tmp_path, user, project_at):
    id = user("memory.remember", text="Use UTC", project="Shop")["project_id"]
    shop = make_repository(tmp_path / "shop")
    assert user.at(shop).recall("UTC") == ["Use UTC"]
    assert project_at(shop) == id
    assert project_at(make_repository(tmp_path / "other" / "shop")) != id


def test_one_folder_spelled_in_two_cases_is_one_project(tmp_path, project_at, monkeypatch):
    (tmp_path / "Shop").mkdir()
    if not (tmp_path / "shop").exists():
        # As on a disk that ignores case: a second spelling, which resolving does not correct.
        (tmp_path / "shop").symlink_to("Shop")
        monkeypatch.setattr("os.path.realpath", lambda path, **_: str(path))
    assert project_at(tmp_path / "Shop") == project_at(tmp_path / "shop")


def test_without_git_a_repository_is_still_one_project(tmp_path, project_at, monkeypatch):
    shop = make_repository(tmp_path / "shop", {"src/a.py": "x"})
    monkeypatch.setenv("PATH", "")
    assert project_at(shop) == project_at(shop / "src") is not None


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://user:secret@GitHub.com/Acme/Shop.git/", "github.com/acme/shop"),
        ("git@github.com:acme/shop.git", "github.com/acme/shop"),
        ("ssh://git@github.com:22/acme/shop", "github.com/acme/shop"),
        ("/srv/git/shop.git", None),
        ("file:///srv/git/shop.git", None),
        ("C:\\git\\shop", None),
        ("../shop", None),
    ],
)
def test_every_spelling_of_a_remote_gives_one_key_without_credentials(url, key):
    assert normalise_remote(url) == key
