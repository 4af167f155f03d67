import pytest

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.store.database import sql
from memhub.transfer.record_types import RECORD_TYPES
from tests.support.programs import git, make_repository

REMOTE = "git@example.com:acme/shop.git"


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"src/cart.py": "total = 0\n"}, remote=REMOTE)


def names(user, **arguments):
    return [project["name"] for project in user("project.list", **arguments)["projects"]]


def test_init_registers_the_repository_once_from_any_of_its_folders(user, shop):
    first = user.at(shop / "src")("project.init", name="Storefront")
    again = user("project.init", folder=str(shop))

    assert (first["created"], again["created"], again["id"]) == (True, False, first["id"])
    assert (first["key"], first["folders"]) == ("remote:example.com/acme/shop", [str(shop)])
    assert first["repository"]["commit"] == git(shop, "rev-parse", "HEAD")
    assert names(user) == ["Storefront"]


def test_init_joins_a_project_that_had_only_a_name(user, shop):
    user.remember("Use pnpm", project="store")
    user.at(shop)("project.init", name="store")
    assert (names(user), user.at(shop).recall("pnpm")) == (["store"], ["Use pnpm"])


def test_init_refuses_the_home_folder_and_a_taken_name(user, shop, user_home, tmp_path):
    with pytest.raises(InvalidInput, match="home or system folder"):
        user.at(user_home)("project.init")
    user.at(make_repository(tmp_path / "blog"))("project.init")
    with pytest.raises(Conflict, match="already means"):
        user.at(shop)("project.init", name="blog")
    assert names(user) == ["blog"]


def test_aliases_and_former_names_find_the_project(user):
    id = user("project.add", name="shop", description="The store")["id"]
    user("project.alias", name="shop", alias="till")
    renamed = user("project.rename", name="TILL", new_name="market")

    assert (renamed["aliases"], renamed["description"]) == (["till", "shop"], "The store")
    assert user("memory.remember", text="Use pnpm", project="shop")["project_id"] == id
    user("project.alias", name="market", alias="till", remove=True)
    with pytest.raises(NotFound):
        user("project.show", name="till")


@pytest.mark.parametrize(("name", "error"), [("BLOG", Conflict), ("global", InvalidInput), (" ", InvalidInput)])
def test_a_name_must_be_free_and_valid(user, name, error):
    user("project.add", name="shop")
    user("project.add", name="blog")
    for operation, arguments in (
        ("add", {"name": name}),
        ("rename", {"name": "shop", "new_name": name}),
        ("alias", {"name": "shop", "alias": name}),
    ):
        with pytest.raises(error):
            user(f"project.{operation}", **arguments)


def test_renaming_tells_two_projects_of_one_name_apart(user, tmp_path):
    first, second = (user.at(make_repository(tmp_path / side / "api"))("project.init")["id"] for side in "ab")
    user("project.rename", name=second, new_name="billing-api")
    assert user("project.show", name="api")["id"] == first


def test_relations_show_from_both_ends(user):
    kiosk = user("project.add", name="kiosk")["id"]
    user("project.add", name="shop")
    related = user("project.relate", name="shop", relation="Fork of", other="kiosk")

    assert related["relations"] == [{"relation": "fork_of", "direction": "out", "id": kiosk, "name": "kiosk"}]
    assert user("project.show", name="kiosk")["relations"][0]["direction"] == "in"
    assert user("project.relate", name="shop", relation="fork_of", other="kiosk", remove=True)["relations"] == []


def test_an_archived_project_is_hidden_but_keeps_its_memories(user):
    user.remember("Use pnpm", project="shop")
    user("project.archive", name="shop")

    assert (names(user), names(user, include_archived=True)) == ([], ["shop"])
    assert "pnpm" not in user("briefing.snapshot")["text"]
    assert "pnpm" in user("briefing.show", project="shop")["text"]
    user("project.restore", name="shop")
    assert names(user) == ["shop"]


def test_a_bound_repository_stays_bound_when_its_config_changes(user, shop):
    user.at(shop).remember("Before")
    user("project.add", name="suite")

    bound = user.at(shop)("project.bind", name="suite")
    git(shop, "config", "core.autocrlf", "false")

    assert "stays in project shop" in bound["notices"][0]
    assert user.at(shop / "src")("memory.remember", text="After")["project"] == "suite"


def test_binding_takes_a_subfolder_with_or_without_a_repository(user, shop, tmp_path):
    inner = tmp_path / "notes" / "taxes"
    inner.mkdir(parents=True)
    user.at(inner.parent)("project.init")
    user("project.add", name="money")

    user.at(inner)("project.bind", name="money")

    assert [user.at(folder)("project.show")["name"] for folder in (inner, inner.parent)] == ["money", "notes"]
    (shop / "src" / "deep").mkdir()
    user.at(shop / "src")("project.bind", name="money")
    saved = [user.at(folder)("memory.remember", text="Here")["project"] for folder in (shop / "src" / "deep", shop)]
    assert saved == ["money", "shop"]


def test_merge_moves_every_record_and_keeps_every_way_in(user, agent, shop, tmp_path):
    memory = user.at(shop).remember("Totals are in cents", entity="cart")
    pack = user.at(shop)("context.add", title="Cart")["id"]
    old = user("project.alias", name="shop", alias="till")["id"]
    user.remember("Carts expire daily", entity="cart", project="suite")
    user("project.add", name="kiosk")
    for other in ("kiosk", "suite"):
        user("project.relate", name="shop", relation="part_of", other=other)
    with pytest.raises(Refused):
        agent("project.merge", name="shop", into="suite")

    merged = user("project.merge", name="shop", into="suite")

    assert merged["moved"] == {"memory": 1, "context_pack": 1}
    assert names(user) == ["kiosk", "suite"]
    assert [relation["name"] for relation in merged["project"]["relations"]] == ["kiosk"]
    assert user.recall("cents", project="suite")[0] == "Totals are in cents"
    assert user("memory.history", id=memory)["revisions"][0]["action"] == "moved"
    assert user("context.show", id=pack)["project"] == "suite"
    assert [entity["memories"] for entity in user("memory.entities", project="suite")["entities"]] == [2]
    clone = make_repository(tmp_path / "elsewhere", remote=REMOTE)
    for way in ("shop", "till", old, str(shop), str(clone)):
        assert user("project.show", name=way)["name"] == "suite"
    with pytest.raises(InvalidInput, match="Both names"):
        user("project.merge", name="shop", into="suite")


def test_merge_knows_the_model_of_every_table_of_records(user):
    user("project.list")
    tables = sql("SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'deleted_at'")
    modules = {name: model.__module__ for name, model in RECORD_TYPES.items()}
    assert [name for (name,) in tables if not modules.get(name, "").endswith((".models", ".links", ".people"))] == []


@pytest.mark.parametrize("word", ["all", "*"])
def test_recalls_word_for_every_project_makes_no_project(agent, word):
    with pytest.raises(InvalidInput, match="'global'"):
        agent.remember("Use UTC", project=word)
