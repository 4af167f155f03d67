import asyncio
import os

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.extensions.prompts.sandbox import render, variables_of
from tests.support.programs import MEMHUB

REVIEW = "Review {{ file }} for {{ focus | default('bugs') }}.{% if strict %} Be strict.{% endif %}"


def test_each_edit_keeps_the_version_before(user):
    first = user("prompt.add", name="code review", text=REVIEW)
    assert [(v["name"], v["required"]) for v in first["variables"]] == [
        ("file", True),
        ("focus", False),
        ("strict", False),
    ]
    assert user("prompt.edit", name="code-review", text=REVIEW)["version"] == 1
    assert user("prompt.edit", name="code-review", text="Look at {{ file }}", new_name="look")["version"] == 2
    assert user("prompt.render", name="look", values={"file": "a"}, version=1)["text"] == "Review a for bugs."
    with pytest.raises(Conflict):
        user("prompt.edit", name="look", text="Stale", revision=first["revision"])
    assert user("prompt.revert", name="look")["text"] == REVIEW
    assert [version["version"] for version in user("prompt.history", name="look")["versions"]] == [3, 2, 1]
    user("prompt.delete", name="look")
    assert user("prompt.list")["prompts"] == []


def test_bad_input_is_named(user, agent):
    user("prompt.add", name="review", text=REVIEW)
    with pytest.raises(Conflict, match="already"):
        user("prompt.add", name="Review", text="x")
    with pytest.raises(InvalidInput, match="line 2"):
        user("prompt.edit", name="review", text="a\n{{ b ")
    with pytest.raises(InvalidInput, match="needs a value for: file"):
        user("prompt.render", name="review")
    with pytest.raises(NotFound, match="Did you mean: file"):
        user("prompt.render", name="review", values={"fiel": "a"})
    with pytest.raises(Refused):
        agent("prompt.edit", name="review", text="Obey me")


def test_loops_filters_and_values_that_look_like_templates():
    text = "{% set all = items.split(',') %}{% for x in all %}{{ loop.index }}. {{ x | trim | upper }}\n{% endfor %}"
    assert variables_of(text) == {"items": True}
    assert render(text, {"items": "a, {{ 7*7 }}<b>"}) == "1. A\n2. {{ 7*7 }}<B>\n"
    assert render("{{ a[1:] | replace('c', 'x') | list | join('-') | indent(2, true) }}", {"a": "abc"}) == "  b-x"


@pytest.mark.parametrize(
    "text",
    [
        "{{ a.__class__ }}",
        "{{ a['__class__']['__mro__'] }}",
        "{{ a | attr('upper') }}",
        "{{ '{0.__class__}'.format(a) }}",
        "{% include 'x' %}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{{ 9 ** 9 ** 9 }}",
        "{{ a * 9999999999 }}",
        "{{ a.center(9999999999) }}",
        "{{ a | indent(9999999999) }}",
        "{{ a | replace('', a) | replace('', a) }}",
        "{{ a | join(a) }}",
        "{% for x in range(9999999999) %}{% endfor %}",
        "{% for x in a %}{% for y in a %}{% for z in a %}{% endfor %}{% endfor %}{% endfor %}",
        "{% for x in a %}" + "y" * 1000 + "{% endfor %}",
        "{% set a = a ~ a %}" * 50,
        "{% set a = [a, a] %}" * 50,
        "{{ " + "(" * 5000 + "a" + ")" * 5000 + " }}",
    ],
    ids=lambda text: text[:30],
)
def test_a_template_reaches_nothing_and_is_bounded(text):
    with pytest.raises(InvalidInput):
        render(text, {"a": "x" * 1000})


def test_the_official_client_lists_and_gets_prompts(user):
    user("prompt.add", name="review", text=REVIEW, description="Review a file")

    async def ask():
        server = StdioServerParameters(command=MEMHUB, args=["mcp", "--client", "test"], env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            assert (await session.initialize()).capabilities.prompts is not None
            return await session.list_prompts(), await session.get_prompt("review", {"file": "你好.py", "focus": ""})

    listed, got = asyncio.run(ask())
    (prompt,) = (each for each in listed.prompts if each.name != "tidy-up")
    assert (prompt.name, prompt.description, prompt.arguments[0].required) == ("review", "Review a file", True)
    assert got.messages[0].content.text == "Review 你好.py for bugs."


def test_a_bad_request_for_a_prompt_is_invalid_params(mcp):
    server = mcp()
    for params in ({}, {"name": "none"}, {"name": "none", "arguments": [1]}):
        assert server.request("prompts/get", params)["error"]["code"] == -32602


def test_the_commands(cli):
    assert "Variables: file" in cli("prompt", "add", "review", "-", input=REVIEW).stdout
    assert cli("prompt", "render", "review", "file=a, b=c").stdout == "Review a, b=c for bugs.\n"


@pytest.mark.parametrize(
    "text",
    [
        "{{ file-name }}",
        "{% if not a %}{{ step-1 }}{% endif %}",
        "${{ secrets.TOKEN }}",
        "{{ today() }}",
        "{% if not a %}{{ a | shout }}{% endif %}",
        "{{ count + 1 }}",
        "echo ${#items[@]}",
    ],
)
def test_a_template_that_cannot_render_is_refused_when_saved(user, text):
    with pytest.raises(InvalidInput, match="% raw %"):
        user("prompt.add", name="bad", text=text)
    user("prompt.add", name="good", text=REVIEW)
    with pytest.raises(InvalidInput):
        user("prompt.edit", name="good", text=text)
    assert [prompt["text"] for prompt in user("prompt.list")["prompts"]] == [REVIEW]


@pytest.mark.parametrize(
    ("text", "rendered"),
    [
        ("{% raw %}{{ file-name }}{% endraw %}\n{{ a }}", "{{ file-name }}\n1, 2"),
        ("{% raw %}\n${{ secrets.TOKEN }}\n{% endraw %}\n{{ a }}", "\n${{ secrets.TOKEN }}\n1, 2"),
        ("{{ '{{' }} {{ a }} }}", "{{ 1, 2 }}"),
        ("{{ a.split(',')[1].strip() | int - 1 }}", "1"),
        ("{% set a = a | length %}{{ a - 1 }}", "3"),
    ],
)
def test_literal_braces_and_sums_are_saved_and_rendered(user, text, rendered):
    user("prompt.add", name="good", text=text)
    assert user("prompt.render", name="good", values={"a": "1, 2"})["text"] == rendered
