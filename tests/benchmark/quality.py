"""How often recall, through MCP, finds the right memory and keeps quiet about unrelated prompts."""

from statistics import mean

from tests.benchmark import corpora
from tests.benchmark.bench import hit_ids, mcp_server, saved_id
from tests.support.programs import Cli
from tests.support.search_model import add_model


def run(bench):
    _coding(bench, "Coding memories", ["coding.txt"], (None, 0.9, 0.7, 0.8))
    _coding(bench, "Oblique questions", ["coding-oblique.txt"], (None,) * 4)
    _coding(
        bench,
        "Five projects",
        sorted(path.name for path in corpora.DATA.glob("project-*.txt")),
        (None, 0.72, None, None),
    )
    if bench.options.locomo:
        _locomo(bench, corpora.locomo(bench.options.locomo))
    else:
        print("LoCoMo was left out: name its file with --locomo.")


def _coding(bench, label, names, targets):
    outcomes = [_outcomes(bench, name) for name in names]
    for measure, target in zip(outcomes[0], targets, strict=True):
        results = [result for outcome in outcomes for result in outcome[measure]]
        bench.report(f"{label}: {measure}", mean(results), at_least=target, detail=f"{sum(results)} of {len(results)}")


def _outcomes(bench, name):
    home = bench.scratch / name
    pairs, unrelated = corpora.coding(name)
    with mcp_server(home) as server:

        def ask(prompts):
            return [server.call("recall", query=prompt, project="shop", limit=5) for prompt in prompts]

        ids = [saved_id(server.call("remember", text=memory, project="shop")) for memory, _ in pairs]
        by_keywords = ask(question for _, question in pairs)
        add_model(home)
        Cli()("index", "--home", home)
        answers, others = ask(question for _, question in pairs), ask(unrelated)
    return {
        "in the top 5, keywords alone": [id in hit_ids(answer) for id, answer in zip(ids, by_keywords, strict=True)],
        "in the top 5": [id in hit_ids(answer) for id, answer in zip(ids, answers, strict=True)],
        "the answer has a strong hit": [not answer.startswith("No strong match") for answer in answers],
        "unrelated prompts with no strong hit": [answer.startswith("No strong match") for answer in others],
    }


def _locomo(bench, conversations):
    home = bench.scratch / "locomo"
    with mcp_server(home) as server:
        ids = {
            (conversation.name, turn): saved_id(server.call("remember", text=text, project=conversation.name))
            for conversation in conversations
            for turn, text in conversation.turns.items()
        }
        for method, targets in (("keywords alone", (0.5, 0.58)), ("hybrid", (0.61, 0.69))):
            if method == "hybrid":
                add_model(home)
                Cli()("index", "--home", home)
            answers = [
                (
                    hit_ids(server.call("recall", query=question, project=conversation.name, limit=10)),
                    [ids[conversation.name, turn] for turn in evidence],
                )
                for conversation in conversations
                for question, evidence in conversation.questions
            ]
            for top, target in zip((5, 10), targets, strict=True):
                score = mean(mean(id in hits[:top] for id in wanted) for hits, wanted in answers)
                name = f"LoCoMo evidence in the top {top}, {method}"
                bench.report(name, score, at_least=target, detail=f"{len(answers)} questions")
