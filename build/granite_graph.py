"""Write app/memhub/search/granite.onnx: python build/granite_graph.py FOLDER, where FOLDER holds the published model.

It needs the `onnx` package. The graph is ModernBERT's, for one text of up to MAX_TOKENS tokens. It holds no weights:
it points into the file that `memhub.search.granite` writes on each user's computer. It ends by taking out the
adapter's centres, so write it again after any change to the adapter.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from memhub.search import granite
from memhub.search.model_files import GRAPH, MAX_TOKENS, WEIGHTS_FILE


class Graph:
    def __init__(self, published: Path) -> None:
        self.config = json.loads((published / "config.json").read_bytes())
        self.nodes: list[Any] = []
        self.tensors: dict[str, Any] = {}
        for name, offset, tensor in granite.laid_out(published):
            stored = TensorProto(name=name, dims=tensor.shape, data_type=helper.np_dtype_to_tensor_dtype(tensor.dtype))
            stored.data_location = TensorProto.EXTERNAL
            for key, value in (("location", WEIGHTS_FILE), ("offset", offset), ("length", tensor.nbytes)):
                stored.external_data.add(key=key, value=str(value))
            self.tensors[name] = stored

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        made = [f"{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, made, **attributes))
        return made if outputs > 1 else made[0]

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant.{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(array.astype("f4" if array.dtype.kind == "f" else "i8"), name)
        return name

    def norm(self, states: str, name: str) -> Any:
        return self.op("LayerNormalization", states, name, epsilon=self.config["norm_eps"])

    def linear(self, states: str, name: str) -> Any:
        """In 8 bits. Each token is scaled by itself first, since a few are far larger than the rest."""
        largest = self.op("Max", self.op("ReduceMax", self.op("Abs", states), [2]), 1e-6)
        scaled = self.op("Div", states, largest)
        return self.op(
            "Mul", self.op("DynamicQuantizeMatMul", scaled, name, f"{name}.scale", domain="com.microsoft"), largest
        )

    def whole(self) -> Any:
        op, config = self.op, self.config
        heads, width = config["num_attention_heads"], config["hidden_size"]
        table = granite.TABLE
        rows = op("Cast", op("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        states = self.norm(op("Mul", rows, op("Gather", f"{table}.scale", "input_ids")), "embeddings.norm")

        places = op("Range", 0, op("Gather", op("Shape", "input_ids"), 1), 1)
        distances = op("Abs", op("Sub", op("Unsqueeze", places, [0]), op("Unsqueeze", places, [1])))
        window = op("Where", op("Greater", distances, config["local_attention"] // 2), -1e9, 0.0)
        window, places = op("Unsqueeze", window, [0, 1]), op("Unsqueeze", places, [0])
        turns = {}
        for reach in ("global", "local"):
            half = width // heads // 2
            angles = op("Constant", value=numpy_helper.from_array(np.arange(MAX_TOKENS, dtype="f4")[:, None]))
            angles = op("Mul", angles, config[f"{reach}_rope_theta"] ** (-np.arange(half) / half))
            turns[reach] = (op("Cos", angles), op("Sin", angles))

        for number in range(config["num_hidden_layers"]):
            layer, is_local = f"layers.{number}", number % config["global_attn_every_n_layers"] > 0
            normed = self.norm(states, f"{layer}.attn_norm") if number else states
            query, key, value = op("Split", self.linear(normed, f"{layer}.attn.Wqkv"), outputs=3, axis=2, num_outputs=3)
            cos, sin = turns["local" if is_local else "global"]
            query, key = (
                op("RotaryEmbedding", each, places, cos, sin, domain="com.microsoft") for each in (query, key)
            )
            limits = ("", "", window) if is_local else ()
            mixed = op("MultiHeadAttention", query, key, value, *limits, domain="com.microsoft", num_heads=heads)
            states = op("Add", states, self.linear(mixed, f"{layer}.attn.Wo"))
            widened = self.linear(self.norm(states, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi")
            inner, gate = op("Split", widened, outputs=2, axis=2, num_outputs=2)
            gated = op("Mul", op("QuickGelu", inner, domain="com.microsoft", alpha=1.0), gate)  # SiLU.
            states = op("Add", states, self.linear(gated, f"{layer}.mlp.Wo"))

        with np.load(granite.ADAPTER_FILE) as adapter:  # One for the first token, which sums the text up.
            centres = op("Gather", adapter["centres"], op("Min", places, 1))
        states = op("Sub", self.norm(states, "final_norm"), centres)
        given = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        made = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", width])
        graph = helper.make_graph(self.nodes, "granite", [given], [made], list(self.tensors.values()))
        sets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=9)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    GRAPH.write_bytes(Graph(Path(sys.argv[1])).whole().SerializeToString())
