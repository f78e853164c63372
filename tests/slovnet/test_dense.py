import numpy as np
import onnx
import pytest

from attitude_core.slovnet.dense import GRAPH, Dense


@pytest.mark.filterwarnings("ignore:.*experimental")
def test_the_compiled_graph_is_its_source():
    compiled, source = onnx.load(GRAPH), onnx.load(GRAPH.with_suffix(".onnxtxt"))
    assert onnx.printer.to_text(compiled) == onnx.printer.to_text(source)


def test_bytes_give_nearly_what_floats_do():
    random = np.random.default_rng(0)
    weight, bias, inputs = (random.uniform(-1, 1, shape).astype(np.float32) for shape in ((20, 64), 20, (50, 64)))
    limits = random.uniform(1, 2, 64).astype(np.float32)
    np.testing.assert_allclose(Dense(weight, bias, limits)(inputs), inputs @ weight.T + bias, atol=0.15)
