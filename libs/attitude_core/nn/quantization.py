"""From a graph in floats to one whose large layers are in 8-bit integers."""

from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from onnx_ir.passes import common as passes
from onnxscript import ir, rewriter

from attitude_core.runtime import load_runtime

_LEAST_WEIGHTS = 4000  # A smaller layer gives logits, which need their digits, and it costs little.
_LEAST_TABLE = 6000  # A table is quantized only to save space.


def quantized(graph: onnx.ModelProto, samples: Sequence[Mapping[str, np.ndarray]]) -> onnx.ModelProto:
    """Each layer's range is fixed here, from the samples, so that a result does not depend on its batch."""
    load_runtime()
    from onnxruntime import quantization

    class Samples(quantization.CalibrationDataReader):
        left = iter(samples)

        def get_next(self) -> Any:
            return next(self.left, None)

    sizes = {weight.name: prod(weight.dims) for weight in graph.graph.initializer}
    layers = {"Gemm": (1, _LEAST_WEIGHTS), "Gather": (0, _LEAST_TABLE)}
    nodes = [
        node.name
        for node in graph.graph.node
        if node.op_type in layers and sizes.get(node.input[layers[node.op_type][0]], 0) >= layers[node.op_type][1]
    ]
    with TemporaryDirectory() as folder:
        quantization.quantize_static(
            graph,
            path := Path(folder, "graph.onnx"),
            Samples(),
            op_types_to_quantize=list(layers),
            nodes_to_quantize=nodes,
            per_channel=True,
            reduce_range=True,  # A processor without VNNI adds two products in 16 bits, which 8-bit weights overflow.
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": ["Gemm"], "DedicatedQDQPair": True},
        )
        model = ir.load(path)
    while _RULES.apply_to_model(model):
        pass
    for tidy in (
        passes.CommonSubexpressionEliminationPass,
        passes.RemoveUnusedNodesPass,
        passes.ClearMetadataAndDocStringPass,
    ):
        tidy()(model)
    for table in list(model.graph.initializers.values()):
        if table.dtype == ir.DataType.FLOAT and table.const_value and table.const_value.size >= _LEAST_WEIGHTS:
            _halve(table, model.graph)
    # Names and shapes would take a tenth of the file.
    values = [*model.graph.initializers.values(), *(value for node in model.graph for value in node.outputs)]
    for number, value in enumerate(value for value in values if not value.is_graph_output()):
        value.name = str(number)
    for node in model.graph:
        node.name = None
    graph = ir.to_proto(model)
    graph.graph.ClearField("value_info")
    return graph


def _halve(table: ir.Value, graph: ir.Graph) -> None:
    """Stores it in 16 bits, as the weights that it comes from are."""
    assert table.const_value
    widened = ir.node("Cast", [table], {"to": ir.DataType.FLOAT})
    for node, place in [use for use in table.uses() if use.node is not widened]:
        node.replace_input_with(place, widened.outputs[0])
    table.const_value, table.dtype = ir.tensor(table.const_value.numpy().astype(np.float16)), ir.DataType.FLOAT16
    graph.insert_before(graph[0], widened)


def _early(operation: str, quantized_inputs: int, other_inputs: int, **attributes: int) -> Any:
    """A rule that quantizes before an operation that only moves numbers, which then moves a quarter of the bytes."""

    def late(op: Any, first: Any, second: Any, third: Any, scale: Any, zero: Any) -> Any:
        inputs = (first, second, third)[: quantized_inputs + other_inputs]
        return op.QuantizeLinear(getattr(op, operation)(*inputs, **attributes), scale, zero)

    def early(op: Any, scale: Any, zero: Any, first: Any, second: Any, third: Any = None) -> Any:
        given = (first, second, third)[: quantized_inputs + other_inputs]
        inputs = [op.QuantizeLinear(own, scale, zero) for own in given[:quantized_inputs]] + [*given[quantized_inputs:]]
        return getattr(op, operation)(*inputs, *[zero] * (operation == "Pad"), **attributes)

    return rewriter.pattern.RewriteRule(late, early)


_RULES = rewriter.pattern.RewriteRuleSet(
    [
        *(_early("Reshape", 1, 1), _early("Gather", 1, 1, axis=0), _early("Pad", 1, 1), _early("Concat", 3, 0, axis=1)),
        # ONNX Runtime leaves a layer in floats if a ReLU follows it and no quantizing follows that.
        rewriter.pattern.RewriteRule(
            lambda op, inputs: op.Relu(inputs),
            lambda op, inputs: op.Max(inputs, op.Constant(value_float=0.0)),
            lambda _, inputs: inputs.producer().op_type == "Gemm",
        ),
    ]
)
