"""The examples in docs/extending.md, installed as a package with an entry point."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.manual import ROOT, blocks
from violencezoo.errors import ViolenceZooError
from violencezoo.plugins import load_plugins

PAGE = ROOT / "docs/extending.md"


def listing(language):
    return "\n\n".join(blocks(PAGE, language))


def install(site, source):
    """Lay a package out as pip does, and give a function that runs the command line with it on the path."""
    info = site / "my_parts-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-parts\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[violencezoo]\nmy_parts = my_parts\n")
    (site / "my_parts.py").write_text(source)

    def run(*arguments):
        command = [sys.executable, "-m", "violencezoo", *map(str, arguments)]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True)

    return run


def test_a_recipe_trains_a_plugins_backbone_head_and_dataset(tmp_path, clips, cli):
    run, root, model = install(tmp_path / "site", listing("python")), tmp_path / "footage", tmp_path / "run" / "model"
    videos = sorted(shutil.copytree(clips, root).glob("*/*.mp4"))
    rows = [f"{video.parent.name}/{video.name},{video.parent.name},camera{video.stem}" for video in videos]
    (root / "index.csv").write_text("\n".join(["path,label,camera", *rows]))
    (tmp_path / "mine.yaml").write_text(listing("yaml"))

    trained = run("train", tmp_path / "mine.yaml", f"data.root={root}", f"out={model.parent}", "trainer.epochs=1")
    assert trained.returncode == 0, trained.stderr
    config = json.loads((model / "config.json").read_text())
    assert config["backbone"] == {"name": "difference", "options": {"channels": 8}}
    assert config["head"] == {"name": "peak", "options": {"dropout": 0.2}}

    predicted = run("predict", videos[0], "--model", model, "--json")
    assert predicted.returncode == 0, predicted.stderr
    assert 0 < json.loads(predicted.stdout)["score"] < 1
    # This process does not have the package.
    assert "unknown dataset 'my_cameras'" in cli("train", tmp_path / "mine.yaml", f"data.root={root}").error()


def test_a_broken_plugin_is_named(tmp_path, monkeypatch):
    install(tmp_path, "import a_missing_library")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ViolenceZooError, match=r"plugin 'my_parts' .* failed to load: .*a_missing_library"):
        load_plugins.__wrapped__()
