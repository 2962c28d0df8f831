"""A model as two graphs, so that each step is encoded once however many windows hold it."""

import copy
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from violencezoo.errors import ViolenceZooError
from violencezoo.files import atomic
from violencezoo.models.classifier import VideoClassifier


class StepEncoder(nn.Module):
    """(N, frames, size, size, 3) uint8 steps to (N, vectors, features)."""

    def __init__(self, model: VideoClassifier) -> None:
        super().__init__()
        self.model = model

    def forward(self, steps: Tensor) -> Tensor:
        return self.model.encode(steps.permute(0, 1, 4, 2, 3))

    def example(self) -> Tensor:
        config = self.model.config
        return torch.zeros(1, config.step.length, config.sampling.size, config.sampling.size, 3, dtype=torch.uint8)


class WindowScorer(nn.Module):
    """(B, length, features) to (B, classes) probabilities."""

    def __init__(self, model: VideoClassifier) -> None:
        super().__init__()
        self.model = model

    def forward(self, features: Tensor) -> Tensor:
        return self.model.probabilities(self.model.head(features))

    def example(self) -> Tensor:
        return torch.zeros(1, self.model.head.length, self.model.head.num_features)


GRAPHS: dict[str, type[StepEncoder | WindowScorer]] = {"backbone": StepEncoder, "head": WindowScorer}


def on_arrays(graph: StepEncoder | WindowScorer) -> Callable[[np.ndarray], np.ndarray]:
    """The graph in eager torch, wherever its weights are, for any thread to call."""
    device = next(graph.parameters()).device  # with its number, because each thread has its own current GPU
    return torch.inference_mode()(lambda batch: graph(torch.from_numpy(batch).to(device)).cpu().numpy())


def export_graph(model: VideoClassifier, part: str, path: Path) -> None:
    """Write the `backbone` or the `head` as an ONNX file that takes any batch size."""
    graph = GRAPHS[part](model).eval()
    with atomic(path) as partial, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer's notes are for a part's author, not for someone scoring a video
        try:
            if not type(getattr(model, part)).__module__.startswith("violencezoo."):
                _check_trace(graph)
            # Tracing takes a second where torch.export takes over ten, and the first `predict` waits for it.
            torch.onnx.export(
                graph,
                (graph.example(),),
                str(partial),
                dynamo=False,
                opset_version=18,
                input_names=["input"],
                output_names=["output"],
                dynamic_axes={"input": {0: "batch"}, "output": {0: "batch"}},
            )
        except RuntimeError as error:
            cause = str(error).splitlines()[0]
            raise ViolenceZooError(f"{model.config.architecture}: its {part} cannot be compiled: {cause}") from error


def _check_trace(graph: StepEncoder | WindowScorer) -> None:
    """Tracing turns `len(x)` and `if x.sum() > 0` into constants, so a user's part could score wrongly unnoticed."""
    example = graph.example()
    values = torch.rand(3, *example.shape[1:], generator=torch.Generator().manual_seed(0))
    batch = values if example.is_floating_point() else (255 * values).to(example.dtype)
    expected = graph(batch)
    # As a function with constant weights, because the tracer cannot inspect a LightningModule that has no Trainer.
    constant = copy.deepcopy(graph).requires_grad_(False)
    traced = torch.jit.trace(lambda values: constant(values), example, check_trace=False)
    try:
        torch.testing.assert_close(traced(batch), expected, atol=1e-3, rtol=1e-3)
    except (RuntimeError, AssertionError) as error:
        raise RuntimeError(
            "its trace differs on another batch; use x.shape[0] for len(x), and do not branch on a tensor's values"
        ) from error
