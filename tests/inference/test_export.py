import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import violencezoo
from tests.models import tiny
from tests.support.manual import ROOT, blocks, commands
from violencezoo.inference import export
from violencezoo.models.factory import save_checkpoint

MANUAL = ROOT / "docs/export.md"
ALONE = "import sys; sys.modules['violencezoo'] = sys.modules['torch'] = None\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A model trained just enough for its scores to depend on what it is shown."""
    model = tiny.build("cnn3d_fc", sampling={"size": 32, "frames": 4, "mode": "timed"}, view={"kind": "whole"})
    tiny.fit(model, tiny.motion_batches(model, 4), epochs=5)
    return save_checkpoint(model, tmp_path_factory.mktemp("export") / "model").folder


def scores_alone(snippet):
    lines = subprocess.check_output([sys.executable, "-c", ALONE + snippet]).splitlines()
    return [json.loads(line)["violent"] for line in lines]


def test_the_manual_gives_the_scores_of_predict_without_violencezoo(folder, clips, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folder, "runs/mine/model")
    shutil.copy(clips / "violent/000.mp4", "street.mp4")
    for words in commands(MANUAL):
        assert cli(*words, "--json").json()["difference"] < 1e-4
    assert sys.modules["openvino_telemetry"] is None
    with_onnx, prepare, with_openvino = blocks(MANUAL, "python")
    exec(prepare, {})

    expected = [window.score for window in violencezoo.predict("street.mp4", folder).windows]
    assert max(expected) - min(expected) > 1e-3
    assert scores_alone(with_openvino) == pytest.approx(expected, abs=1e-4)
    assert scores_alone(with_onnx + "np.save('own.npy', windows)") == pytest.approx(expected[:1], abs=0.02)
    # It resizes in its own way, but takes the same frames with the same order of colours.
    own, prepared = np.load("own.npy")[0].astype(int), np.load("windows.npy")[0]
    assert np.abs(own - prepared).mean() < 3
    assert (np.abs(own - prepared) > 60).mean() < 0.001


@pytest.mark.parametrize(
    ("name", "settings", "shape"),
    [
        ("squeezenet_fg_msm_gru", {"sampling": {"frames": 6, "size": 32}, "classes": ["a", "b", "c"]}, ["batch", 3]),
        ("mobilenetv3_yolo", {"sampling": {"size": 64}, "backbone": {"width": 8}}, ["batch", "cells", 6]),
    ],
)
def test_context_frames_and_boxes_are_exported_with_their_settings(name, settings, shape, cli, tmp_path):
    torch.manual_seed(0)
    model = violencezoo.build(name, **settings)
    save_checkpoint(model, tmp_path / "model")
    assert cli("export", tmp_path / "model", "-o", tmp_path / "a.onnx", "--json").json()["difference"] < 1e-4
    graph = onnx.load(tmp_path / "a.onnx")
    onnx.checker.check_model(graph)
    assert [axis.dim_param or axis.dim_value for axis in graph.graph.output[0].type.tensor_type.shape.dim] == shape
    about = {entry.key: json.loads(entry.value) for entry in graph.metadata_props}
    for key in ("sampling", "view", "step", "classes", "events"):
        assert about[key] == model.config.model_dump(mode="json")[key]


def test_a_graph_that_disagrees_is_not_written(folder, cli, tmp_path, monkeypatch):
    original = export._original_outputs
    monkeypatch.setattr(export, "_original_outputs", lambda *given: original(*given) + 0.01)
    assert "is off by 0.01" in cli("export", folder, "-o", tmp_path / "a.onnx").error()
    assert list(tmp_path.iterdir()) == []


def test_mistakes_give_one_line_and_lose_nothing(folder, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cnn3d_fc.bin").write_text("mine")
    assert "cnn3d_fc.bin: already exists" in cli("export", folder, "--format", "OpenVINO").error()
    assert "did you mean 'onnx'" in cli("export", folder, "--format", "onx").error()
    assert "must end in .onnx" in cli("export", folder, "-o", "a.xml").error()
    assert "no trained weights" in cli("export", "c3d_fc").error()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
