"""The choice of device, where torch is told of a GPU that any use would fail on."""

import shutil

import pytest
import torch

from tests.support.recipes import tiny_recipe
from violencezoo.training.fit import prepare
from violencezoo.training.recipe import load_recipe


@pytest.fixture
def one_gpu(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: pytest.fail("the GPU was used"))


@pytest.mark.parametrize("device", ["cuda:1", "cuda:first"])
def test_a_gpu_that_is_not_there_gives_one_line(one_gpu, cli, clips, device):
    assert "is not available here" in cli("predict", clips / "violent/000.mp4", "--device", device).error()


def test_a_cpu_run_encodes_a_frozen_backbones_features_on_the_cpu(one_gpu, clips, tmp_path):
    _, data = prepare(load_recipe(tiny_recipe(tmp_path, clips, model={"freeze": ["backbone"]})))
    assert "features" in next(iter(data.val_dataloader()))
