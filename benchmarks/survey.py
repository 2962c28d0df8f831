"""What each model family costs through each interface, on small and large inputs.

    python -m benchmarks.survey models DATA [--model M]... [--work W]...
    python -m benchmarks.survey others DATA [--work W]...

Each figure is one whole process: wall-clock seconds, CPU seconds and peak memory. A GPU is used if there is one.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import typer

from benchmarks.footage import busy_video
from benchmarks.predict import measure
from violencezoo.zoo.names import DEFAULT_MODEL

_FULL_HD, _4K = (1920, 1080), (3840, 2160)
_CLIP = "surveillance_fight/fight/fi001.mp4"
_UNTRAINED = """import sys, violencezoo, violencezoo.models.factory as factory
factory.save_checkpoint(violencezoo.build(sys.argv[1]), sys.argv[2])"""
_API = """import pathlib, sys, violencezoo
predictor = violencezoo.load(sys.argv[1])
for path in sorted(pathlib.Path(sys.argv[2]).rglob("*.avi"))[::10]: predictor.predict(path)"""


class Training(NamedTuple):
    recipe: tuple[str, ...]
    dataset: str = "hockey"
    folder: str = "hockey"


MODELS = {
    DEFAULT_MODEL: Training(("benchmark:hockey",)),
    "cnn3d_fc.hockey": Training(("benchmark_one_fold:cnn3d_fc",)),
    "convlstm_fc.hockey": Training(("benchmark_one_fold:convlstm_fc",)),
    "inceptionv3_lstm.hockey": Training(("benchmark_inception:lstm_hockey",)),
    "mobilenetv3_yolo.boxes": Training(("violence_boxes:by_video",), "yolo", "violence_boxes"),
    # These have no bundled weights. Untrained ones cost the same.
    "c3d_fc": Training(("benchmark_one_fold:cnn3d_fc", "model.name=c3d_fc", "model.sampling.size=112")),
    "alexnet_convlstm_fc": Training(
        ("benchmark_one_fold:cnn3d_fc", "model.name=alexnet_convlstm_fc", "model.sampling.size=160")
    ),
}

Work = Mapping[str, Callable[[], str]]

app = typer.Typer(add_completion=False)


def python(*arguments: object) -> str:
    cost = measure(*arguments)
    return f"{cost.wall_s:.1f} s, {cost.cpu_s:.1f} CPU s, {cost.peak_mb:.0f} MB"


def command(*words: object) -> str:
    return python("-m", "violencezoo", *words)


def serve(model: str) -> str:
    from benchmarks.cameras import observe

    seen = observe(cameras=2, minutes=0.5, model=model)
    cpu_s, memory_mb = seen["cpu_s_per_camera_minute"], max(seen["memory_mb_by_sixth_of_the_run"])
    return f"{cpu_s:.1f} CPU s a camera and minute, {memory_mb} MB, {seen['share_dropped']:.0%} dropped"


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, which also holds the cache of the commands that start meanwhile."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, VIOLENCEZOO_CACHE=f"{folder}/cache"):
        yield Path(folder)


def model_work(model: str, training: Training, data: Path) -> Work:
    def predict(video: Path) -> str:
        return command("predict", video, "--model", model)

    def train() -> str:
        with empty_cache() as folder:
            once = ("protocol.kind=single", "trainer.epochs=1", f"out={folder}/run")
            return command("train", *training.recipe, f"data.root={data / training.folder}", *once)

    predict(data / _CLIP)  # compiles the graphs
    return {
        "clip": lambda: predict(data / _CLIP),
        "4k": lambda: predict(busy_video(0.1, _4K, "hevc")),
        "1080p": lambda: predict(busy_video(1 / 3, _FULL_HD)),
        "api": lambda: python("-c", _API, model, data / "hockey"),
        "serve": lambda: serve(model),
        "eval": lambda: command("eval", model, "--data", training.dataset, "--root", data / training.folder),
        "train": train,
        "folder": lambda: predict(data / "hockey"),
        "hour": lambda: predict(busy_video(60, _FULL_HD)),
    }


def report(title: str, work: Work, chosen: list[str] | None) -> None:
    for name in chosen or work:
        print(f"{title} {name}: {work[name]()}", flush=True)


@app.command()
def models(data: Path, model: list[str] | None = None, work: list[str] | None = None) -> None:
    """`predict` on each kind of input, the Python API, `serve`, `eval` and `train`."""
    for name in model or MODELS:
        with TemporaryDirectory() as folder:
            weights = name if "." in name else f"{folder}/model"
            if weights != name:
                measure("-c", _UNTRAINED, name, weights)
            report(name, model_work(weights, MODELS[name], data), work)


@app.command()
def others(data: Path, work: list[str] | None = None) -> None:
    """The commands that take no model. `crowd` scores against the scene that `fit` makes, so that comes first."""

    def check() -> str:
        with empty_cache():
            return command("data", "check", "hockey", data / "hockey")

    with TemporaryDirectory() as folder:
        scene = f"{folder}/scene"
        jobs = {
            "check": check,
            "fit": lambda: command("crowd", "fit", busy_video(1 / 3, _FULL_HD), "--out", scene),
            "clip": lambda: command("crowd", "score", scene, busy_video(1 / 30, codec="hevc")),
            "4k": lambda: command("crowd", "score", scene, busy_video(0.1, _4K, "hevc")),
            "hour": lambda: command("crowd", "score", scene, busy_video(60, _FULL_HD)),
        }
        report("other", jobs, work)


if __name__ == "__main__":
    app()
