"""Score videos of any length with a checkpoint."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from math import ceil
from pathlib import Path

import numpy as np

from violencezoo.errors import VideoError
from violencezoo.inference.engines import Engine, load_engine
from violencezoo.pipeline.results import Prediction, Window
from violencezoo.pipeline.scoring import score_video
from violencezoo.pipeline.spec import EventRules
from violencezoo.pipeline.steps import Step, cut_steps, encode_steps
from violencezoo.pipeline.windows import join, slide
from violencezoo.video.frame import Frame
from violencezoo.video.pool import map_videos, own_cores, usable_cores
from violencezoo.video.reader import VideoReader
from violencezoo.zoo.checkpoint import Checkpoint, open_checkpoint
from violencezoo.zoo.config import BOX_BACKBONE
from violencezoo.zoo.names import DEFAULT_MODEL

_HEAVY_BACKBONES = (BOX_BACKBONE, "per_frame", "c3d", "alexnet_convlstm")
_HEAVY_BATCH_FRAMES = 4  # a larger batch's maps fall out of the CPU's cache, and a short clip would fill only one
_HEAVY_THREADS = 4


class Predictor:
    """A checkpoint, ready to score. Threads may share one."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        *,
        device: str = "auto",
        threshold: float | None = None,
        engine: Engine | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.name = checkpoint.name
        self.config = checkpoint.config
        self.rules = self.config.events
        if threshold is not None:
            self.rules = EventRules.parse(dict(self.rules) | {"threshold": threshold}, self.name)
        self._engine = engine or load_engine(checkpoint, device)
        is_heavy = self.config.backbone.name in _HEAVY_BACKBONES and not self._engine.on_gpu
        self.batch_steps = ceil(_HEAVY_BATCH_FRAMES / self.config.step.length) if is_heavy else self.config.batch_steps
        self.threads = min(usable_cores(), _HEAVY_THREADS) if is_heavy else 1
        """Batches of one video that are encoded at a time. A heavy backbone's cost far more than decoding does."""

    def predict(self, video: str | Path, *, fps: float | None = None) -> Prediction:
        """Score one file. `fps` is the rate of a raw stream, which has no timestamps."""
        reader = VideoReader(video, fps=fps, threads=own_cores(), sample_fps=self.config.sampling.timed_fps)
        return score_video(self, reader)

    def scan(self, frames: Iterable[Frame]) -> Iterator[Window]:
        """Scored windows from any source of frames."""
        return self.scan_encoded(self._encoded(cut_steps(frames, self.config)))

    def scan_encoded(self, steps: Iterable[Step]) -> Iterator[Window]:
        """Scored windows from steps that already hold features."""
        for window in slide(steps, self.config):
            yield from self.score([window])

    def encode(self, steps: Sequence[Step]) -> list[Step]:
        """The same steps with features in the place of their pixels."""
        return encode_steps(steps, self._engine.encode)

    def score(self, windows: Sequence[Sequence[Step]]) -> list[Window]:
        """Score windows of encoded steps."""
        probabilities = self._engine.classify(np.stack([join(steps) for steps in windows]))
        return [
            self.config.window(steps[0].start_s, steps[-1].end_s, row, steps[len(steps) // 2].box)
            for steps, row in zip(windows, probabilities, strict=True)
        ]

    def cells(self, pixels: np.ndarray) -> np.ndarray:
        """A detector's boxes and class probabilities, (cells, 4 + classes), for one (size, size, 3) picture."""
        return self._engine.classify(self._engine.encode(pixels[None, None]))[0]

    def _encoded(self, steps: Iterator[Step]) -> Iterator[Step]:
        batches = iter(lambda: list(islice(steps, self.batch_steps)), [])
        for batch in map_videos(self.encode, batches, self.threads) if self.threads > 1 else map(self.encode, batches):
            if isinstance(batch, VideoError):
                raise batch
            yield from batch


def load(model: str | Path = DEFAULT_MODEL, *, device: str = "auto", threshold: float | None = None) -> Predictor:
    """Open trained weights for scoring.

    Args:
        model: A name from `list_models(pretrained=True)`, a checkpoint folder, or `hf:owner/repo`.
        device: `auto` uses a CUDA GPU if there is one, and otherwise the compiled graphs on the CPU.
        threshold: The score at which events open, in the place of the checkpoint's.
    """
    return Predictor(open_checkpoint(model), device=device, threshold=threshold)


def predict(video: str | Path, model: str | Path | None = None, *, fps: float | None = None) -> Prediction:
    """Find the violence in one video. To score many with a checkpoint of your own, `load` it once."""
    return (_default_predictor() if model is None else load(model)).predict(video, fps=fps)


@cache
def _default_predictor() -> Predictor:
    return load()
