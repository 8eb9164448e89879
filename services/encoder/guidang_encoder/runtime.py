"""ONNX Runtime, set up to give the same 8-bit products on every processor and to tell nobody."""

import os
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

# The domain of the operators that ONNX Runtime adds to the standard's.
OWN_OPERATORS = "com.microsoft"


def serialise(
    nodes: list[NodeProto], constants: list[TensorProto], inputs: list[ValueInfoProto], output: str
) -> bytes:
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "guidang", inputs, outputs, constants)
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(OWN_OPERATORS, 1)]
    model: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
    return model


def start_session(graph: bytes) -> Any:
    """Each `run` uses one thread, and several may run at once."""
    return _start(graph, careful=_products_overflow())


def _start(graph: bytes, careful: bool) -> Any:
    # ONNX Runtime reports to its maker unless it finds this when it is first imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.x64quantprecision", str(int(careful)))
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _products_overflow() -> bool:
    """They do on x86 without VNNI. The cure halves the speed, even where it is not needed."""
    size = 64
    constants = [
        numpy_helper.from_array(np.full((size, size), 127, np.int8), "weights"),
        numpy_helper.from_array(np.array(1, np.float32), "one"),
    ]
    names = ["values", "weights", "one", "one"]
    node = helper.make_node("MatMulIntegerToFloat", names, ["product"], domain=OWN_OPERATORS)
    values = helper.make_tensor_value_info("values", TensorProto.UINT8, [size, size])
    session = _start(serialise([node], constants, [values], "product"), careful=False)
    (product,) = session.run(None, {"values": np.full((size, size), 255, np.uint8)})
    return bool((product != size * 255 * 127).any())
