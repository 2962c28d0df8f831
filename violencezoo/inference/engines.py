"""Run a checkpoint's backbone and head: compiled on a CPU, in torch on a GPU."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from violencezoo import __version__
from violencezoo.errors import ViolenceZooError
from violencezoo.files import cache_dir, cache_key
from violencezoo.zoo.checkpoint import Checkpoint

Graph = Callable[[np.ndarray], np.ndarray]


class Engine(NamedTuple):
    encode: Graph
    """(N, frames, size, size, 3) uint8 steps to (N, vectors, features)."""
    classify: Graph
    """(B, length, features) to (B, classes) probabilities."""
    on_gpu: bool = False


def load_engine(checkpoint: Checkpoint, device: str = "auto", threads: int = 1) -> Engine:
    """`device` is `auto`, `cpu`, `cuda` or `cuda:N`. `threads` is for one call of a compiled graph."""
    if device == "cpu" or (device == "auto" and not _gpus()):
        paths = compiled_graphs(checkpoint)
        return Engine(_onnx_graph(paths["backbone"], threads), _onnx_graph(paths["head"], 1))
    if device != "auto" and device not in _gpus():
        raise ViolenceZooError(f"device '{device}' is not available here; use auto or cpu")
    return torch_engine(checkpoint, "cuda" if device == "auto" else device)


def compiled_graphs(checkpoint: Checkpoint) -> dict[str, Path]:
    """The ONNX files of the backbone and the head, built on first use. Checkpoints with one backbone share its file."""
    digests, config = checkpoint.digests(), checkpoint.config
    backbone = (config.backbone.model_dump(), config.sampling.frames, config.sampling.size)
    settings = {"backbone": backbone, "head": (backbone, config.head.model_dump(), config.task, len(config.classes))}
    paths = {
        part: cache_dir("graphs") / f"{cache_key(__version__, values, digests[part])}.onnx"
        for part, values in settings.items()
    }
    if missing := [part for part, path in paths.items() if not path.exists()]:
        from violencezoo.models.export import export_graph
        from violencezoo.models.factory import build

        model = build(checkpoint.folder)
        for part in missing:
            export_graph(model, part, paths[part])
    return paths


def torch_engine(checkpoint: Checkpoint, device: str) -> Engine:
    from violencezoo.models.export import StepEncoder, WindowScorer, on_arrays
    from violencezoo.models.factory import build

    model = build(checkpoint.folder).to(device)
    return Engine(on_arrays(StepEncoder(model)), on_arrays(WindowScorer(model)), device != "cpu")


def _onnx_graph(path: Path, threads: int) -> Graph:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would burn CPU
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"input": batch})[0]


def _gpus() -> list[str]:
    """The names of the CUDA devices here."""
    if shutil.which("nvidia-smi") is None:  # spares a CPU machine the import of torch
        return []
    import torch

    return ["cuda", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))] if torch.cuda.is_available() else []
