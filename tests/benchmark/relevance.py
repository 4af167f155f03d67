"""What the prompt hook volunteers, what a writer is shown, and recall across languages: through MCP and the hooks."""

import json
from statistics import mean

from tests.benchmark import corpora
from tests.benchmark.bench import hit_ids, mcp_server, running_app, saved_id
from tests.support.programs import Cli
from tests.support.search_model import add_model

_CODING = {("zh", "zh"): 0.88, ("zh", "en"): 0.80, ("en", "zh"): 0.90, ("en", "en"): 0.92}
_FAQ = {("en", "en"): 0.91, ("zh", "zh"): 0.84, ("zh", "en"): 0.83, ("es", "en"): 0.85, ("ja", "ja"): 0.82}


def run(bench):
    home = bench.scratch / "relevance"
    add_model(home)
    with running_app(home), mcp_server(home) as server:
        _prompts(bench, home, server)
        coding = corpora.bilingual()
        _across_languages(bench, home, server, "Coding among 60", [coding], dict.fromkeys(_CODING))
        # The targets are for projects of 36. Each memory is in three of these five.
        projects = [(coding * 2)[start : start + 36] for start in range(0, len(coding), 12)]
        _across_languages(bench, home, server, "Coding among 36", projects, _CODING)
        if bench.options.faq:
            pairs = json.loads(bench.options.faq.read_bytes())["pairs"]
            _across_languages(bench, home, server, "Python's FAQ", [pairs], _FAQ)
        else:
            print("Python's FAQ was left out: name its file with --faq.")


def _prompts(bench, home, server):
    told, reversals = [], []
    for project in corpora.prompts(bench.options.prompts)["projects"]:
        folder = bench.scratch / project["name"]
        (folder / ".git").mkdir(parents=True)
        ids = {}
        for memory in project["memories"]:
            fields = {name: memory.get(name) for name in ("text", "reason", "kind")}
            ids[memory["id"]] = saved_id(server.call("remember", **fields, project=str(folder)))
        Cli()("index", "--home", home)
        for number, prompt in enumerate(project["prompts"]):
            payload = json.dumps(
                {"session_id": f"{folder.name}-{number}", "cwd": str(folder), "prompt": prompt["text"]}
            )
            said = Cli()("hook", "prompt", "--client", "opencode", "--home", home, input=payload).stdout
            told.append(({name for name, id in ids.items() if id in said}, set(prompt["useful"]), len(said)))
        for later in (each for each in project["later"] if each["reverses"]):
            answer = server.call("remember", text=later["text"], project=str(folder))
            reversals.append(ids[later["reverses"]] in answer)
            server.call("forget", id=saved_id(answer))
    bench.report(
        "Prompt hook: useful", mean(name in useful for names, useful, _ in told for name in names), at_least=0.5
    )
    bench.report("Prompt hook: met", mean(bool(names & useful) for names, useful, _ in told if useful), at_least=0.45)
    bench.report("Prompt hook: quiet", mean(not names for names, useful, _ in told if not useful), at_least=0.85)
    bench.report("Prompt hook: characters a prompt", mean(length for *_, length in told), at_most=200)
    bench.report("A reversed decision is shown to its writer", mean(reversals), at_least=0.7)


def _across_languages(bench, home, server, label, projects, targets):
    """Each project is a list of pairs. Each has, for some languages, a question and the memory that answers it."""
    outcomes = [_found(home, server, f"{label} {number}", pairs, targets) for number, pairs in enumerate(projects)]
    for (asked_in, saved_in), target in targets.items():
        found = [each for outcome in outcomes for each in outcome[asked_in, saved_in]]
        bench.report(
            f"{label}, in the top 5: {asked_in} → {saved_in}", mean(found), at_least=target, detail=f"of {len(found)}"
        )


def _found(home, server, name, pairs, directions):
    saved = {
        (language, number): saved_id(server.call("remember", text=pair[language][1], project=f"{name} {language}"))
        for language in sorted({saved_in for _, saved_in in directions})
        for number, pair in enumerate(pairs)
        if language in pair
    }
    Cli()("index", "--home", home)
    return {
        (asked_in, saved_in): [
            saved[saved_in, number]
            in hit_ids(server.call("recall", query=pair[asked_in][0], project=f"{name} {saved_in}"))
            for number, pair in enumerate(pairs)
            if {asked_in, saved_in} <= pair.keys()
        ]
        for asked_in, saved_in in directions
    }
