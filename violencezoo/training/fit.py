"""Train one model as a recipe says. Nothing here reads a test clip's pixels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning import LightningDataModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment, TorchElasticEnvironment

from violencezoo.data.corpus import load_corpus
from violencezoo.data.module import VideoDataModule
from violencezoo.errors import ViolenceZooError
from violencezoo.models.classifier import VideoClassifier
from violencezoo.models.factory import build
from violencezoo.models.fitting import quiet_lightning, reuse_freed_memory
from violencezoo.pipeline.results import Task
from violencezoo.processes import world_size
from violencezoo.training.callbacks import History, ProgressBar, SaveForResuming, SeedEachBatch
from violencezoo.training.recipe import Recipe, TrainerSettings


@dataclass(frozen=True)
class Fitted:
    epochs: list[dict[str, float]]
    """Each epoch's training and validation figures."""
    kept_epoch: int
    """Counted from 1."""

    @property
    def kept(self) -> dict[str, float]:
        return self.epochs[self.kept_epoch - 1]


def prepare(recipe: Recipe) -> tuple[VideoClassifier, VideoDataModule]:
    """The untrained model and its data. Most faults in a recipe show here, before anything is written."""
    corpus = load_corpus(recipe.data)
    model = untrained_model(recipe, corpus.classes, corpus.task)
    return model, VideoDataModule(corpus, recipe.data, model, recipe.seed, recipe.trainer.device != "cpu")


def untrained_model(recipe: Recipe, classes: Sequence[str], task: Task | None) -> VideoClassifier:
    if recipe.trainer.device == "cuda" and not torch.cuda.is_available():
        raise ViolenceZooError("trainer.device is cuda, but torch finds no GPU")
    torch.manual_seed(recipe.seed)
    arguments = recipe.model.model_dump(exclude={"freeze"}, exclude_unset=True)
    model = build(**arguments, classes=classes, task=task)
    model.optimisation = recipe.optimizer
    model.freeze_parts(recipe.model.freeze + (["backbone"] if model.head.fitted_directly else []))
    if not any(parameter.requires_grad for parameter in model.parameters()):
        raise ViolenceZooError("model.freeze leaves nothing to train")
    if recipe.trainer.omit_backbone and not model.backbone_is_frozen:
        raise ViolenceZooError("trainer.omit_backbone needs model.freeze=[backbone]")
    return model


def fit(model: VideoClassifier, data: LightningDataModule, recipe: Recipe, resume_file: Path) -> Fitted:
    """Train `model` in place, going on from `resume_file` if an earlier try left one."""
    reuse_freed_memory()
    history = History(recipe.trainer.patience)
    callbacks = [SeedEachBatch(recipe.seed), history, ProgressBar(), SaveForResuming(resume_file)]
    with quiet_lightning():
        trainer = Trainer(
            max_epochs=recipe.trainer.epochs,
            callbacks=callbacks,
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            # Otherwise a resumed run's workers keep the batches that they fetched before its step was restored.
            reload_dataloaders_every_n_epochs=1,
            default_root_dir=resume_file.parent,
            **_hardware(recipe.trainer),
        )
        if model.head.fitted_directly and isinstance(data, VideoDataModule):
            return _fit_directly(model, data, trainer)
        trainer.fit(model, data, ckpt_path=resume_file if resume_file.exists() else None, weights_only=True)
    if recipe.trainer.keep == "last":
        return Fitted(history.epochs, len(history.epochs))
    model.load_state_dict(history.best_weights)
    return Fitted(history.epochs, history.best_epoch)


def _fit_directly(model: VideoClassifier, data: VideoDataModule, trainer: Trainer) -> Fitted:
    """For a head such as the SVM, which learns from every training window's features at once."""
    data.setup("fit")
    batches = list(data.every_window("train"))
    features, labels = (torch.cat([batch[key] for batch in batches]) for key in ("features", "label"))
    model.head.fit(features, labels)
    figures = trainer.validate(model, data, verbose=False) if data.cached("val") else [{}]
    return Fitted([dict(figures[0])], 1)


def _hardware(settings: TrainerSettings) -> dict[str, Any]:
    on_cuda = settings.device != "cpu" and torch.cuda.is_available()
    precision = settings.precision
    if precision == "auto":
        precision = "32-true" if not on_cuda else "bf16-mixed" if torch.cuda.is_bf16_supported(False) else "16-mixed"
    # Processes come from torchrun alone, so Lightning never starts any of its own.
    per_node = int(os.environ["LOCAL_WORLD_SIZE"]) if world_size() > 1 else 1
    return {
        "accelerator": "cuda" if on_cuda else "cpu",
        "precision": precision,
        "devices": per_node,
        "num_nodes": world_size() // per_node,
        "strategy": "ddp" if world_size() > 1 else "auto",
        "plugins": [TorchElasticEnvironment() if world_size() > 1 else LightningEnvironment()],
    }
