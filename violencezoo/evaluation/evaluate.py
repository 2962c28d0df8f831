"""Score labelled clips exactly as `predict` would, and compute the figures once."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from violencezoo.data.boxes.videos import gave_frames
from violencezoo.data.cache import StepCache, open_reader
from violencezoo.data.provenance import unseen
from violencezoo.data.records import Dataset, Record
from violencezoo.data.splits import has_official_split
from violencezoo.errors import VideoError, ViolenceZooError
from violencezoo.evaluation.frames import frame_figures
from violencezoo.files import write_csv
from violencezoo.inference.predictor import Predictor
from violencezoo.metrics.clips import Figures, Outcome, figures, outcome
from violencezoo.pipeline.results import Prediction, Task, Window
from violencezoo.pipeline.scoring import score_video
from violencezoo.pipeline.steps import Step
from violencezoo.processes import gather, rank, world_size
from violencezoo.progress import track
from violencezoo.video.frame import Frame
from violencezoo.video.pool import map_videos

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    task: Task
    scored: list[tuple[Record, Prediction]]
    outcomes: list[Outcome]
    skipped: dict[str, str]
    """Why each unreadable clip was left out, by its key."""

    def figures(self, dataset: str | None = None) -> Figures:
        chosen = [index for index, (record, _) in enumerate(self.scored) if dataset in (None, record.dataset)]
        found = figures([self.outcomes[index] for index in chosen], self.task)
        with_frames = [self.scored[index] for index in chosen if self.scored[index][0].events is not None]
        return found | frame_figures(with_frames) if with_frames else found

    def summary(self) -> dict[str, Any]:
        """The figures over all clips, the same for each dataset, and the clips that were skipped."""
        datasets = sorted({record.dataset for record, _ in self.scored})
        return {**self.figures(), "datasets": {name: self.figures(name) for name in datasets}, "skipped": self.skipped}

    def write_predictions(self, path: Path) -> None:
        classes = [] if self.task == "binary" else list(self.outcomes[0].class_scores)
        rows = []
        for each in self.outcomes:
            scores = [round(score, 6) for score in (each.score, *(each.class_scores[name] for name in classes))]
            rows.append([each.id, "+".join(each.truth), "+".join(each.predicted), *scores])
        write_csv(path, ["id", "label", "predicted", "score", *(f"score_{name}" for name in classes)], rows)


class _Recalled:
    """Scores one clip from its cached features."""

    def __init__(self, predictor: Predictor, steps: Sequence[Step]) -> None:
        self.name, self.rules = predictor.name, predictor.rules
        self._windows = predictor.scan_encoded(steps)

    def scan(self, frames: Iterable[Frame]) -> Iterator[Window]:
        deque(frames, maxlen=0)  # only decoding tells the reader the clip's length
        return self._windows


def evaluate(
    predictor: Predictor,
    records: Sequence[Record],
    *,
    workers: int | None = None,
    reader: str = "pyav",
    features: StepCache | None = None,
) -> Evaluation:
    """Under `torchrun` each process scores a share of the records, and all get the whole result.

    `features` is a cache made with the predictor's own backbone, so that every fold and head encodes a clip only once.
    """

    def score(record: Record) -> Prediction:
        if reader == "pyav" and not features and (record.start_s, record.end_s) == (0, None):
            return predictor.predict(record.path)  # which need not decode every frame
        scorer = _Recalled(predictor, features.get(record, None)[0].read()) if features else predictor
        return score_video(scorer, open_reader(record.path, reader), record.start_s, record.end_s)

    share = records[rank() :: world_size()]
    results = track(map_videos(score, share, workers), "Scoring", len(share))
    shares = gather({record.key: result for result, record in zip(results, share, strict=True)})
    by_key = {key: result for each in shares for key, result in each.items()}
    assert len(by_key) == len(records), "every clip is scored once"
    skipped = {key: str(result) for key, result in sorted(by_key.items()) if isinstance(result, VideoError)}
    for cause in skipped.values():
        log.warning("skipped %s", cause)
    scored = [(record, result) for record in records if isinstance(result := by_key[record.key], Prediction)]
    if not scored:
        raise ViolenceZooError(f"none of the {len(records)} clips to test on can be read")
    task = "binary" if predictor.config.task == "boxes" else predictor.config.task
    outcomes = [outcome(r.key, r.labels, prediction.windows, predictor.rules, task) for r, prediction in scored]
    return Evaluation(task, scored, outcomes, skipped)


def held_out(predictor: Predictor, dataset: Dataset, test_only: bool = False) -> list[Record]:
    """The dataset's records that the checkpoint has not learnt from, labelled in its classes."""
    config = predictor.config
    if dataset.task == "boxes" and config.task != "boxes":
        raise ViolenceZooError(f"yolo data has boxes, but {predictor.name} is not a detector")
    if test_only and not has_official_split(dataset.records):
        raise ViolenceZooError(f"{dataset.records[0].dataset} has no official test set")
    records = [r for r in unseen(dataset.records, predictor.checkpoint.clips()) if r.part == "test" or not test_only]
    if config.task == "boxes" and dataset.task != "boxes":
        learnt = gave_frames(dataset.records, predictor.checkpoint.clips())
        records = [record for record in records if record.group not in learnt]
    if not records:
        raise ViolenceZooError(f"{predictor.name} has learnt from every one of these clips, so none can test it")
    if config.task == "binary" or (config.task == "boxes" and dataset.task != "boxes"):
        return [record.as_binary() for record in records]
    unknown = sorted({label for record in records for label in record.labels} - set(config.classes))
    if unknown or (dataset.task == "multilabel") != (config.task == "multilabel"):
        raise ViolenceZooError(
            f"{predictor.name} is {config.task} over {list(config.classes)}, "
            f"but the data is {dataset.task} over {list(dataset.classes)}"
        )
    return records
