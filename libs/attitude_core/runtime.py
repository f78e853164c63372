"""ONNX Runtime, which runs the networks that scoring needs, with no torch."""

import os
from types import ModuleType
from typing import Any


def wants_float32() -> bool:
    return bool(os.environ.get("ATTITUDES_FLOAT32"))


def load_runtime() -> ModuleType:
    """It is imported late, since a bare GPU host trains without it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # By default it reports each session to its makers.
    import onnxruntime

    runtime: ModuleType = onnxruntime
    return runtime


def open_session(graph: bytes, threads: int = 1) -> Any:
    runtime = load_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_mem_pattern = False  # It would keep a plan for each size of input that it has seen.
    # A user's graph could name any file in the working folder as its weights.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    return runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
