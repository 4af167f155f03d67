"""What recall must find, with the search model and without it."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhub.store.database import db, writing
from tests.benchmark.corpora import coding
from tests.support.search_model import add_model

OTHERS = [memory for memory, _ in coding("coding-tuning.txt")[0][:25]] + [
    "部署前必须通过所有测试",
    "ログは毎日削除されます",
    "테스트는 매일 밤 실행됩니다",
    "The firmware shim is plain C.",
    "Every user has an id; get it from the session by calling current().",
    "ABC is the billing team, and 42 is its room.",
]


def fill(user, texts):
    db.use(user.hub.home)
    with writing():
        for text in texts:
            user.remember(text)
    user("model.index")


@pytest.fixture(params=["keyword", "hybrid"])
def mode(request, hub):
    if request.param == "hybrid":
        add_model(hub.home.root)
    return request.param


FIRSTS = [
    ("Database migrations run through Alembic.", ["Alembik", "alembic", "how do we run a migration?"]),
    ("getUserById returns null for soft-deleted accounts.", ["get user by id", "getuserbyid", "get_user_by_id"]),
    ("用户会话的缓存放在Redis里，过期时间是三十分钟。", ["会话缓存多久过期？", "缓存", "redis", "缓"]),
    ("部署前必须清空临时目录", ["目录", "清空目录"]),
    ("デプロイの前にキャッシュを消去する", ["キャッシュ", "消去", "ｷｬｯｼｭ"]),
    ("배포하기 전에 캐시를 비우고 돈을 확인한다", ["캐시", "배포는 언제?", "돈이"]),
    ("The image codec is written in C++.", ["C++"]),
    ("The plugin host is written in C#.", ["c#"]),
    ("ABC-42 was caused by a stale lock.", ["ABC-42", "abc42"]),
    ("Don't import from src/app.py in workers.", ["don't", "don’t", "src/app.py", "src\\app.py", "app.py"]),
    ("The café menu needs naïve parsing 🎉", ["cafe", "NAÏVE", "🎉"]),
    ("Кэш очищается перед развёртыванием", ["кэш"]),
    ("सर्वर हर रात बंद होता है", ["सर्वर"]),
    (
        "We stay on PostgreSQL 15.4 until June.",
        ["postgresq", "15.4", "what version of PostgreSQL are we going to use?"],
    ),
    ("Ask IT for a laptop.", ["IT"]),
]


def test_names_typos_and_every_script_are_found_first(user, mode):
    fill(user, OTHERS + [text for text, _ in FIRSTS])
    wrong = {
        query: found
        for text, queries in FIRSTS
        for query in queries
        if (found := user.recall(query, limit=1)) != [text]
    }
    assert wrong == {}


def test_one_name_among_800_alike_is_first(user, mode):
    chance = random.Random(3)
    names = ["".join(chance.choices(string.ascii_lowercase + string.digits, k=6)) for _ in range(799)]
    names.insert(300, "w3x17z")
    fill(user, [f"Build {name} passed." for name in names])
    for query in ("w3x17z", "did build w3x17z pass?"):
        hit = user("memory.recall", query=query)["results"][0]
        assert (hit["text"], hit["strength"]) == ("Build w3x17z passed.", "strong")


def test_a_paraphrase_is_found_the_moment_it_is_saved(user, hub):
    add_model(hub.home.root)
    fill(user, OTHERS)
    hub.call(
        "memory.remember",
        {"text": "We install dependencies with pnpm; npm and yarn are banned."},
        user.caller,
        is_unattended=True,
    )
    assert user("model.status")["waiting"] == 1  # Nobody was there to be shown its neighbours.
    found = user("memory.recall", query="which package manager should I use?")
    assert (found["mode"], found["results"][0]["strength"]) == ("hybrid", "strong")
    assert "pnpm" in found["results"][0]["text"]
    assert user("model.status")["waiting"] == 0


def test_an_edited_memory_is_found_by_its_new_meaning(user, hub):
    add_model(hub.home.root)
    id = user.remember("Lunch is at noon.")
    fill(user, OTHERS)
    assert user.recall("when do we eat?", limit=1) == ["Lunch is at noon."]
    user("memory.edit", id=id, text="We install dependencies with pnpm.")
    for _ in range(2):
        assert user("memory.recall", query="which package manager?")["results"][0]["id"] == id


def test_an_unrelated_question_has_no_strong_hit(user, mode):
    fill(user, OTHERS)
    for query in ("how do I boil an egg?", "今天天气怎么样"):
        assert "strong" not in [hit["strength"] for hit in user("memory.recall", query=query)["results"]]


def test_the_newer_of_two_near_copies_is_first(user, mode):
    fill(user, ["The API rate limit is 100 a minute.", *OTHERS, "The API rate limit is 500 a minute."])
    assert user.recall("API rate limit", limit=2) == [f"The API rate limit is {n} a minute." for n in (500, 100)]


def test_what_may_reverse_the_best_hit_comes_next(user, mode):
    fill(user, OTHERS)
    older, newer = user.remember("Feature flags live in LaunchDarkly"), user.remember("Unleash holds our toggles")
    user("memory.link", source=newer, relation="resembles", target=older)
    hits = user("memory.recall", query="feature flags", limit=2)["results"]
    assert [(hit["id"], hit["newer"], hit["strength"]) for hit in hits] == [
        (older, newer, "strong"),
        (newer, None, "strong"),
    ]


def test_a_replaced_memory_leads_to_the_end_of_its_line(user, mode):
    fill(user, OTHERS)
    first = user.remember("Feature flags live in LaunchDarkly")
    second = user("memory.supersede", id=first, text="Unleash holds our toggles")["id"]
    last = user("memory.supersede", id=second, text="Everything is switched in config.toml")["id"]

    def found(**filters):
        return [hit["id"] for hit in user("memory.recall", query="feature flags", **filters)["results"]]

    assert found()[0] == last and not {first, second} & set(found()) and found().count(last) == 1
    assert "That is true of a memory that it replaced." in user("memory.inspect", query="flags")["surfaced"][0]["why"]
    assert found(state="superseded")[0] == first
    user("memory.archive", ids=[last])
    assert not {first, second, last} & set(found())


def test_a_replaced_memory_leads_to_none_in_another_project(user, mode):
    everywhere = user.remember("Feature flags live in LaunchDarkly", project="global")
    user.remember("Unleash holds our toggles", project="shop", replaces=[everywhere])
    user.remember("Posts are Markdown", project="blog")
    assert user.recall("feature flags", project="shop") == ["Unleash holds our toggles"]
    assert set(user.recall("feature flags", project="blog")) <= {"Posts are Markdown"}


def test_the_same_sentence_is_stored_in_two_projects(user, mode):
    ids = {project: user.remember("Use UTC everywhere", project=project) for project in ("shop", "blog")}
    for project, id in ids.items():
        assert [hit["id"] for hit in user("memory.recall", query="UTC", project=project)["results"]] == [id]


def test_all_projects_can_be_searched_however_many(user, mode):
    for number in range(12):
        user.remember(f"Service {number} deploys on Mondays", project=f"p{number}")
    assert len(user.recall("deploy", project="p1", all_projects=True, limit=50)) == 12
    assert user.recall("service 7", project="p1", all_projects=True, limit=1) == ["Service 7 deploys on Mondays"]


def test_filters_narrow_the_search(user, mode):
    user.remember("Cache keys carry a version", kind="decision", tags=["redis", "keys"], entity="shop/cache.py")
    user.as_agent("codex").remember("The cache was cold on Monday", tags=["redis"])
    first, second = ["Cache keys carry a version"], ["The cache was cold on Monday"]
    assert user.recall("cache", kind="Decision") == user.recall("cache", tags="redis,keys") == first
    assert user.recall("cache", entity="shop/cache.py") == first
    assert user.recall("cache", author="codex") == second
    assert len(user.recall("cache", since="1h", until="2999-01-01")) == 2
    assert user.recall("cache", until="2020-01-01") == user.recall("cache", since="2999-01-01") == []


@pytest.mark.parametrize("document_cost", [0, 1000], ids=["from documents", "from postings"])
def test_a_narrow_filter_reaches_past_many_better_matches(user, mode, monkeypatch, document_cost):
    monkeypatch.setattr("memhub.search.keywords._POSTINGS_A_DOCUMENT", document_cost)
    monkeypatch.setattr("memhub.memory.filters._ONE_BY_ONE", 50)
    monkeypatch.setattr("memhub.search.keywords._POSTINGS_BUDGET", 50)
    monkeypatch.setattr("memhub.search.matrix._EXACT_LIMIT", 50)
    user.remember("Somewhere in the long list of chores is the cache, among many other things", kind="lesson")
    fill(user, [f"cache {number}" for number in range(260)])
    assert len(user.recall("cache", kind="lesson")) == 1
    user.remember("This project keeps a cache too, among many other things", kind="lesson", project="shop")
    user.remember("So does the other one have a cache", kind="lesson", project="blog")
    assert len(user.recall("cache", kind="lesson", project="shop")) == 2
    assert user.recall("cache 17", limit=1) == ["cache 17"]


def test_a_narrow_filter_finds_by_meaning_past_many_nearer_memories(user, hub, monkeypatch):
    add_model(hub.home.root)
    monkeypatch.setattr("memhub.memory.filters._ONE_BY_ONE", 50)
    monkeypatch.setattr("memhub.search.matrix._EXACT_LIMIT", 50)
    wanted, other = "Our puppy sleeps under the desk", "Invoices are numbered by year"
    for text in (wanted, other):
        user.remember(text, kind="lesson")
    fill(user, [f"dog {number}" for number in range(120)])
    user("model.index")
    assert user.recall("dog", kind="lesson") == [wanted, other]


def test_an_unfinished_word_is_completed_while_typing(user):
    user.remember("Migrations run at start-up")
    for typed in ("m", "mig", "migrati", "run mi"):
        assert user.recall(typed, typing=True) == ["Migrations run at start-up"], typed


def test_any_text_is_a_valid_query(user, mode):
    fill(user, OTHERS[-8:])
    syntax = st.lists(
        st.sampled_from(['"', "*", "(", "NEAR", " OR ", "-", ":", "^", "@", "\0", "\ud800", "缓", "a", "{x}"])
    )

    @given(st.text() | syntax.map("".join), st.booleans())
    def check(query, typing):
        assert len(user.recall(query, typing=typing, limit=3)) <= 3

    check()
    assert "The firmware shim is plain C." in user.recall("firmware " + "x y z " * 100_000)


def test_any_text_with_a_letter_finds_itself(user):
    @given(
        st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30),
        st.characters(categories=["Lo", "Ll"]),
    )
    def check(text, letter):
        id = user.remember(f"{text} {letter}x")
        assert id in [hit["id"] for hit in user("memory.recall", query=f"{text} {letter}x", limit=100)["results"]]

    check()


def test_without_a_model_recall_says_that_it_used_keywords(user):
    found = user("memory.recall", query="anything")
    assert found["mode"] == "keyword"
    assert "keywords only" in found["notices"][0]


def test_a_misspelt_project_is_pointed_out_and_not_created(user):
    user.remember("Use UTC", project="shop")
    assert "Did you mean: shop" in user("memory.recall", query="UTC", project="shpo")["notices"][0]
    assert [project["name"] for project in user("project.list")["projects"]] == ["shop"]


def test_inspect_says_why_each_memory_did_or_did_not_surface(user, mode):
    user.remember("Deploys need a green build", project="shop")
    user("memory.archive", ids=[user.remember("Deploys happen on Fridays", project="shop")])
    user.remember("Deploys are manual", project="blog")
    expected = user.remember("Lunch is at noon", project="shop")
    result = user("memory.inspect", query="deploying", project="shop", limit=1, id=expected)
    assert [(item["text"], item["matched_words"]) for item in result["surfaced"]] == [
        ("Deploys need a green build", ["deploying"])
    ]
    why = {item["text"]: item["why"] for item in result["left_out"]}
    assert why["Deploys happen on Fridays"][0] == "It is archived."
    assert why["Deploys are manual"][0] == "It belongs to another project."
    assert "It shares no word with the query." in why["Lunch is at noon"]
