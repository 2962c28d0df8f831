"""The one DataModule: any dataset, prepared for any model."""

import logging
from copy import deepcopy
from inspect import getfullargspec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from torch.utils.data import DataLoader

from violencezoo.data.boxes.module import BoxDataModule, box_datamodule
from violencezoo.data.cache import Encoder, StepCache
from violencezoo.data.corpus import Corpus, load_corpus
from violencezoo.data.provenance import unseen, used_clip
from violencezoo.data.reading import read_each
from violencezoo.data.records import Part, Record
from violencezoo.data.registry import dataset_info
from violencezoo.data.settings import DataSettings
from violencezoo.data.windows import CachedRecord, EpochSampler, EveryWindow, Item, TrainingWindows, collate
from violencezoo.errors import ViolenceZooError
from violencezoo.models.classifier import VideoClassifier
from violencezoo.models.export import StepEncoder, on_arrays
from violencezoo.schema import merge

log = logging.getLogger(__name__)


class VideoDataModule(LightningDataModule):
    """Batches of `{"clip", "label", "id"}` in the model's own sampling, view and size.

    A training batch holds one random window of each clip. Validation and test batches hold every window, so an id
    can repeat, and the model judges each clip from all of its windows.
    """

    def __init__(
        self, corpus: Corpus, settings: DataSettings, model: VideoClassifier, seed: int = 0, use_gpu: bool = True
    ) -> None:
        super().__init__()
        _match_classes(model, corpus)
        self.settings, self.seed = settings, seed
        self.classes = model.config.classes
        self.records = corpus.parts | {"test": unseen(corpus.parts["test"], model.seen_clips)}
        self.skipped: dict[str, str] = {}
        """Why each unreadable clip was left out, by its key."""
        self._model, self._weights = model, corpus.weights
        self._on_gpu = use_gpu and torch.cuda.is_available()
        self._cached: dict[Part, list[CachedRecord]] = {}
        self.notes = list(corpus.notes)
        if learnt := len(corpus.parts["test"]) - len(self.records["test"]):
            self.notes.append(f"not testing on {learnt} clips that the starting weights have learnt from")
        for note in self.notes:
            log.warning(note)

    def prepare_data(self) -> None:
        """Decode the training and validation clips into the cache."""
        self.cached("train")
        self.cached("val")

    def setup(self, stage: str | None = None) -> None:
        if stage == "fit":
            used = [used_clip(each.record, part) for part in ("train", "val") for each in self.cached(part)]
            self._model.seen_clips = list(dict.fromkeys(self._model.seen_clips + used))

    def train_dataloader(self) -> DataLoader[Item]:
        cached = self.cached("train")
        labels = {each.record.labels for each in cached}
        if len(labels) < 2:
            found = f"only {' and '.join(*labels) or 'calm'} clips" if labels else "no readable clips"
            raise ViolenceZooError(f"{self.settings.root}: the training split has {found}; it needs two classes")
        windows = TrainingWindows(cached, self._model.config, self.settings)
        weights = self._sampling_weights([each.record for each in cached])
        sampler = EpochSampler(windows, weights, self.seed, lambda: self.trainer.global_step if self.trainer else None)
        # BatchNorm cannot train on a batch of one.
        lone_last = len(sampler) > 1 and len(sampler) % self.settings.batch_size == 1
        return self._loader(windows, sampler=sampler, drop_last=lone_last)

    def val_dataloader(self) -> DataLoader[Item]:
        return self.every_window("val")

    def test_dataloader(self) -> DataLoader[Item]:
        return self.every_window("test")

    def predict_dataloader(self) -> DataLoader[Item]:
        return self.every_window("test")

    def every_window(self, part: Part) -> DataLoader[Item]:
        """A part's windows in order, with no augmentation."""
        return self._loader(EveryWindow(self.cached(part), self._model.config))

    def cache(self) -> StepCache:
        """Holds pixels or, under a frozen backbone, features."""
        encoder = _encoder(self._model, self._on_gpu) if self._model.backbone_is_frozen else None
        return StepCache(self._model.config, self.settings.reader, encoder)

    def cached(self, part: Part) -> list[CachedRecord]:
        """A part's readable records with their cached steps. Unreadable ones are named and go into `skipped`."""
        if part not in self._cached:
            cache = self.cache()
            takes = self.settings.takes if part == "train" else 1
            limit = None if part == "test" else self.settings.max_windows
            done, skipped = read_each(lambda r: cache.get(r, limit, takes), self.records[part], f"Reading {part} clips")
            self._cached[part] = [CachedRecord(*each) for each in done]
            self.skipped |= skipped
        return self._cached[part]

    def _sampling_weights(self, records: list[Record]) -> np.ndarray:
        weights = np.array([self._weights[record.dataset] for record in records])
        if self.settings.balance and self._model.config.task != "multilabel":
            classes = np.unique([record.labels[0] for record in records], return_inverse=True)[1]
            totals = np.bincount(classes, weights)
            weights = weights * totals.mean() / totals[classes]
        return weights

    def _loader(self, windows: TrainingWindows | EveryWindow, **options: Any) -> DataLoader[Item]:
        return DataLoader(
            windows,
            self.settings.batch_size,
            num_workers=self.settings.workers,
            collate_fn=collate,
            pin_memory=self._on_gpu,
            **options,
        )


def datamodule(
    name: str, root: str | Path, *, model: VideoClassifier, seed: int = 0, **settings: Any
) -> VideoDataModule | BoxDataModule:
    """A dataset, split and prepared for `model`.

    Args:
        name: A dataset such as `hockey` or `folder`.
        root: Where it is.
        model: Gives the sampling, view, size and classes.
        seed: Seeds the order and the augmentation, but not the split.
        **settings: Any key of a recipe's `data` block, such as `fold`, `split` or `batch_size`, or an option of the
            dataset, such as `classes`.
    """
    options = {key: settings.pop(key) for key in getfullargspec(dataset_info(name).load).kwonlyargs if key in settings}
    if name == "yolo":
        return box_datamodule(root, model, seed, merge({"options": options}, settings))
    values = merge({"name": name, "root": root, "options": options}, settings)
    checked = DataSettings.parse(values, "datamodule")
    return VideoDataModule(load_corpus(checked), checked, model, seed)


def _match_classes(model: VideoClassifier, corpus: Corpus) -> None:
    if "boxes" in (corpus.task, model.config.task):
        raise ViolenceZooError("a detector such as mobilenetv3_yolo trains on yolo data, and clip models on videos")
    classes = model.config.classes
    if classes == tuple(f"class_{index}" for index in range(len(corpus.classes))):
        model.name_classes(corpus.classes, corpus.task)
    elif not set(corpus.classes) <= set(classes) or (corpus.task == "multilabel") != (
        model.config.task == "multilabel"
    ):
        raise ViolenceZooError(
            f"the model's classes are {list(classes)}, which do not fit the data; "
            f"build it with classes={list(corpus.classes)}, task='{corpus.task}'"
        )


def _encoder(model: VideoClassifier, on_gpu: bool) -> Encoder:
    return Encoder(
        on_arrays(StepEncoder(deepcopy(model).cuda() if on_gpu else model)),
        (model.backbone.vectors_per_step, model.backbone.num_features),
        (model.config.backbone.model_dump(), model.backbone.digest()),
    )
