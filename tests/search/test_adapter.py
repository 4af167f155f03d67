"""The adapter that teaches the default model how developers ask."""

import numpy as np
import pytest

from memhub.search import granite, model
from memhub.search.encoder import unit
from memhub.search.model_files import GRAPH, MODEL_FILE
from tests.benchmark import corpora
from tests.support.search_model import add_model, published


@pytest.fixture
def adapter():
    with np.load(granite.ADAPTER_FILE) as stored:
        return dict(stored)


def test_it_brings_answers_nearer_the_top_than_the_model_alone(adapter, tmp_path, monkeypatch):
    adapted = model.load(add_model(tmp_path / "adapted"))
    np.savez(tmp_path / "none.npz", **{name: np.zeros_like(values) for name, values in adapter.items()})
    monkeypatch.setattr(granite, "ADAPTER_FILE", tmp_path / "none.npz")
    granite.prepare(published(), tmp_path)
    alone = model.load(tmp_path)

    def mean_reciprocal_rank(encoder, pairs):
        questions, memories = (np.array([encoder.encode(pair[side]).mean for pair in pairs]) for side in (0, 1))
        cosines = unit(questions - questions.mean(axis=0)) @ unit(memories - memories.mean(axis=0)).T
        return (1 / (cosines >= cosines.diagonal()[:, None]).sum(axis=1)).mean()

    for language in ("en", "zh"):
        pairs = [pair[language] for pair in corpora.bilingual()]
        assert mean_reciprocal_rank(adapted, pairs) > mean_reciprocal_rank(alone, pairs)


def test_the_graph_was_written_for_this_adapter(adapter):
    assert adapter["centres"].tobytes() in GRAPH.read_bytes()


def test_a_model_made_ready_with_another_adapter_is_installed_again(user, hub, adapter):
    graph = add_model(hub.home.root) / MODEL_FILE
    graph.write_bytes(graph.read_bytes().replace(adapter["centres"].tobytes(), (-adapter["centres"]).tobytes()))
    user.remember("Use pnpm")
    assert user("model.status")["state"] == "not_installed"
    assert user("memory.recall", query="pnpm")["mode"] == "keyword"

    user("model.install", source=str(published()), if_missing=True)

    assert user("memory.recall", query="which package manager?")["mode"] == "hybrid"
