"""With a CUDA GPU, the commands use it by default and agree with the CPU."""

from contextlib import contextmanager

import pytest
import torch

import violencezoo
from tests.models import tiny
from tests.support.boxes import write_export
from violencezoo.schema import dump_yaml

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


@contextmanager
def using_gpu(expected=True):
    before = allocations()
    yield
    assert (allocations() > before) == expected


@pytest.fixture
def train(cli, clips, tmp_path):
    """Train a small form of a model on the generated clips, and give the run's figures."""

    def run(name, *changes):
        recipe = {
            "model": {"name": name, **tiny.settings(name)},
            "data": {"name": "folder", "root": str(clips), "batch_size": 4, "validation": 0.25},
            "trainer": {"epochs": 2},
        }
        (tmp_path / "recipe.yaml").write_text(dump_yaml(recipe))
        return cli("train", tmp_path / "recipe.yaml", f"out={tmp_path / 'run'}", *changes, "--json").json()

    return run


def assert_devices_agree(cli, video, model):
    def scores(*options):
        return [each["score"] for each in cli("predict", video, "--model", model, "--json", *options).json()["windows"]]

    with using_gpu():
        on_gpu = scores()
    with using_gpu(False):
        assert scores("--device", "cpu") == pytest.approx(on_gpu, abs=0.01)


@pytest.mark.parametrize("name", tiny.CLIP_MODELS)
def test_a_clip_model_trains_tests_and_predicts(name, train, cli, clips, tmp_path):
    with using_gpu():
        trained = train(name)
    with using_gpu():
        tested = cli("eval", tmp_path / "run", "--data", "folder", "--root", clips, "--json").json()
    assert tested["n"] == trained["n"] > 0
    assert_devices_agree(cli, clips / "violent/000.mp4", tmp_path / "run")


def test_the_detector_trains_and_predicts(cli, clips, tmp_path):
    write_export(tmp_path / "export")
    small = ("model.name=mobilenetv3_yolo", "model.sampling.size=64", "trainer.epochs=2", "data.validation=0.2")
    with using_gpu():
        trained = cli("train", "boxes", f"data.root={tmp_path / 'export'}", f"out={tmp_path / 'run'}", *small, "--json")
    assert trained.json()["map50"] >= 0
    assert_devices_agree(cli, clips / "violent/000.mp4", tmp_path / "run")


@pytest.mark.parametrize("model", ["mobilenetv3_fg_tse", "mobilenetv3_yolo"])
def test_bundled_weights_score_as_on_the_cpu(cli, clips, model):
    assert_devices_agree(cli, clips / "violent/000.mp4", model)


@pytest.mark.parametrize("precision", ["auto", "16-mixed", "32-true"])
def test_the_quickstart_learns_at_each_precision(cli, tmp_path, precision):
    result = cli("train", "quickstart", f"trainer.precision={precision}", f"out={tmp_path / 'run'}", "--json").json()
    assert result["auc"] > 0.9


@pytest.mark.parametrize("freeze", ["[]", "[backbone]"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_run_keeps_to_the_device_that_it_is_given(train, device, freeze):
    with using_gpu(device == "cuda"):
        train("cnn3d_fc", f"trainer.device={device}", f"model.freeze={freeze}")


def test_a_model_on_the_gpu_takes_its_own_preprocessing(clips):
    model, video = violencezoo.build("mobilenetv3_fg_tse", pretrained=True).cuda(), clips / "violent/000.mp4"
    with torch.no_grad():
        scores = model(model.preprocess(video)).softmax(1)[:, 1].tolist()
    expected = violencezoo.load(device="cpu").predict(video).windows
    assert scores == pytest.approx([window.score for window in expected], abs=0.01)
