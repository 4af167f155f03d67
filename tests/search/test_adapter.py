"""The adapter that teaches the default model how developers ask."""

import shutil

import numpy as np
import pytest

from memhub.search import model, model_files
from tests.benchmark import corpora
from tests.support.search_model import OTHER_MODEL, add_model, published

QUESTION = "which package manager should I use?"


@pytest.fixture
def folder(tmp_path):
    return add_model(tmp_path / "source")


def test_it_brings_answers_nearer_the_top_than_the_model_alone(folder):
    encoder = model.load(folder)
    pairs, _ = corpora.coding("coding-tuning.txt")

    def mean_reciprocal_rank(encode_query, encode_document):
        documents = np.array([encode_document(memory).mean for memory, _ in pairs])
        cosines = np.array([encode_query(question).mean for _, question in pairs]) @ documents.T
        return (1 / (cosines >= cosines.diagonal()[:, None]).sum(axis=1)).mean()

    alone = mean_reciprocal_rank(encoder.encode, encoder.encode)
    assert mean_reciprocal_rank(encoder.encode_query, encoder.encode_document) > alone


def test_a_token_agrees_with_itself_across_query_and_document(folder):
    encoder = model.load(folder)
    assert np.array_equal(encoder.encode_query(QUESTION).vectors, encoder.encode_document(QUESTION).vectors)


def test_any_other_model_is_left_as_it_is():
    encoder = model.load(published(OTHER_MODEL))
    assert np.array_equal(encoder.encode_query(QUESTION).mean, encoder.encode(QUESTION).mean)


def test_a_new_adapter_outdates_stored_vectors(folder, tmp_path, monkeypatch):
    before = model_files.identity(folder)
    changed = shutil.copy(model_files.ADAPTER_FILE, tmp_path / "adapter.npz")
    changed.write_bytes(changed.read_bytes() + b"\0")
    monkeypatch.setattr(model_files, "ADAPTER_FILE", changed)
    assert model_files.identity(folder) != before
