"""The default model in PyTorch, with a low-rank change to each of its matrices that can be trained."""

import json
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from memhub.search import granite

RANK = 16
# Texts are laid end to end in rows of at least this many tokens, which wastes less than padding each.
_LEAST_WIDTH = 96

Tensor = Any


class Network:
    def __init__(self, published: Path) -> None:
        self._config = json.loads((published / "config.json").read_bytes())
        self._weights = {name: torch.from_numpy(granite.widened(halves)) for name, halves in granite.read(published)}
        # Each matrix is used as itself plus up @ down.
        self.changes = {
            name: (
                torch.zeros(matrix.shape[0], RANK, requires_grad=True),
                (torch.randn(RANK, matrix.shape[1]) / matrix.shape[1] ** 0.5).requires_grad_(),
            )
            for name, matrix in self._weights.items()
            if name.startswith("layers.") and matrix.ndim == 2
        }

    def states(self, texts: list[list[int]]) -> list[Tensor]:
        """For each text's tokens, their vectors."""
        (ids, places, owners), spans = _in_rows(texts)
        config, heads = self._config, self._config["num_attention_heads"]
        same_text = (owners[:, :, None] == owners[:, None, :])[:, None]
        columns = torch.arange(ids.shape[1])
        nearby = (columns[:, None] - columns).abs() <= config["local_attention"] // 2
        half = config["hidden_size"] // heads // 2
        states = self._norm(self._weights[granite.TABLE][ids], "embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            layer, is_local = f"layers.{number}", number % config["global_attn_every_n_layers"] > 0
            normed = self._norm(states, f"{layer}.attn_norm") if number else states
            projected = self._linear(normed, f"{layer}.attn.Wqkv").unflatten(2, (3, heads, -1))
            query, key, value = projected.permute(2, 0, 3, 1, 4)
            theta = config["local_rope_theta" if is_local else "global_rope_theta"]
            angles = places[:, None, :, None] * theta ** (-torch.arange(half) / half)
            mixed = functional.scaled_dot_product_attention(
                _turned(query, angles), _turned(key, angles), value, same_text & nearby if is_local else same_text
            )
            states = states + self._linear(mixed.transpose(1, 2).flatten(2), f"{layer}.attn.Wo")
            inner, gate = self._linear(self._norm(states, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi").chunk(2, dim=2)
            states = states + self._linear(functional.silu(inner) * gate, f"{layer}.mlp.Wo")
        flat = self._norm(states, "final_norm").flatten(0, 1)
        return list(flat[torch.cat(spans)].split([len(span) for span in spans]))

    def _norm(self, states: Tensor, name: str) -> Tensor:
        return functional.layer_norm(states, states.shape[-1:], self._weights[name], eps=self._config["norm_eps"])

    def _linear(self, states: Tensor, name: str) -> Tensor:
        (up, down), flat = self.changes[name], states.flatten(0, 1)
        return (flat @ self._weights[name].T).addmm_(flat @ down.T, up.T).unflatten(0, states.shape[:2])


def _turned(vectors: Tensor, angles: Tensor) -> Tensor:
    first, second = vectors.chunk(2, dim=-1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


def _in_rows(texts: list[list[int]]) -> tuple[Tensor, list[Tensor]]:
    """Each token, its place in its text and that text's number; and where each text is, counted across the rows."""
    filled: list[int] = []
    spans, width = {}, max(_LEAST_WIDTH, *map(len, texts))
    for number in sorted(range(len(texts)), key=lambda number: -len(texts[number])):
        length = len(texts[number])
        row = next((row for row, used in enumerate(filled) if used + length <= width), len(filled))
        filled += [0] * (row == len(filled))
        spans[number] = row * width + filled[row] + torch.arange(length)
        filled[row] += length
    ids, places, owners = grid = torch.zeros(3, len(filled) * width, dtype=torch.long)
    for number, span in spans.items():
        ids[span], places[span], owners[span] = torch.tensor(texts[number]), torch.arange(len(span)), number + 1
    return grid.view(3, -1, width), [spans[number] for number in range(len(texts))]
