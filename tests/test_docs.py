"""The manual's commands and snippets run on small stand-in files. Export, extending and cameras are tested apart."""

import re
import shutil
from functools import partial
from pathlib import Path

import lightning
import pytest
import torch
from typer.main import get_command

import violencezoo
from tests.crowd.hall import write_csv
from tests.data.datasets import trees
from tests.data.footage import write_tree
from tests.support.boxes import write_export
from tests.support.manual import ROOT, blocks, commands
from violencezoo.cli import make_app
from violencezoo.crowd import synthetic
from violencezoo.models.detector.network import Pyramid
from violencezoo.models.image_network import ImageNetwork
from violencezoo.monitor.site import read_site
from violencezoo.training.recipe import load_recipe

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUN_HERE = [page for page in PAGES if commands(page) and page.stem not in ("cameras", "export")]
PLACEHOLDERS = {
    "RECIPE": "finetune",
    "MODEL": "mobilenetv3_fg_tse",
    "DATA": "data",
    "DIR": "data/hockey",
    "=/data": "=data",
    "=/runs": "=shared_runs",
}


def for_stand_ins(words):
    """A command with its placeholders filled in, and with training cut to one epoch of one fold on small pictures."""
    for pattern, value in PLACEHOLDERS.items():
        words = [re.sub(pattern, value, word) for word in words]
    if words[0] != "train":
        return words
    is_inception = words[1].startswith("soeleman")
    small = ["model.sampling.size=75", "model.sampling.frames=2"] if is_inception else ["model.sampling.size=64"]
    return [*words, "trainer.epochs=1", "protocol.kind=single", *small]


@pytest.mark.parametrize("words", [w for page in PAGES for w in commands(page) if "RECIPE" not in w], ids=" ".join)
def test_every_command_names_real_options_and_recipe_keys(words):
    command, rest = get_command(make_app()), list(words)
    while hasattr(command, "commands"):
        command = command.commands[rest.pop(0)]
    given = command.make_context(words[0], rest).params
    if words[0] == "train":
        assert load_recipe(given["recipe"], given["overrides"] or []).model.name


@pytest.fixture(scope="module")
def stand_ins(clips, tmp_path_factory):
    """A folder with a small generated file for each name that the manual uses."""
    root = tmp_path_factory.mktemp("manual")
    shutil.copytree(clips, root / "clips")
    shutil.copytree(clips / "nonviolent", root / "calm_footage")
    (root / "data/hockey").mkdir(parents=True)
    for prefix, label in (("fi", "violent"), ("no", "nonviolent")):
        for number, clip in enumerate(2 * sorted((clips / label).iterdir())):
            shutil.copy(clip, root / f"data/hockey/{prefix}{25 * number + 1}_xvid.mp4")
    for name in ("street.mp4", "fight.mp4", "VIDEO"):
        shutil.copy(clips / "violent/000.mp4", root / name)
    for seed, name in enumerate(("monday", "tuesday", "today")):
        synthetic.film(root / f"{name}.mp4", synthetic.walks(24, seed=seed), 12)
    write_csv(root / "tracks.csv", synthetic.walks(10))
    write_export(root / "my_export")
    write_export(root / "data/violence_boxes")
    trees.crowd(root / "data/crowd")
    trees.surveillance_fight(root / "data/surveillance_fight")
    listed = (ROOT / "violencezoo/data/lists/ut_interaction.csv").read_text().splitlines()
    write_tree(root / "data/ut_interaction", [row.partition(",")[0] for row in listed[1:]], seconds=0.3)
    return root


@pytest.fixture
def workspace(stand_ins, tmp_path, monkeypatch):
    """The stand-ins as the working folder, with no downloads and with Lightning cut to one batch."""
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    monkeypatch.setattr(ImageNetwork, "load_pretrained", lambda *_: None)
    monkeypatch.setattr(Pyramid, "load_pretrained", lambda *_: None)
    monkeypatch.setattr(lightning, "Trainer", partial(lightning.Trainer, fast_dev_run=True))


@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.stem)
def test_a_pages_commands_run(cli, workspace, page):
    runnable = [for_stand_ins(words) for words in commands(page) if words[0] != "serve"]
    assert runnable
    for words in runnable:
        if "hall-evening" in words:
            shutil.copytree("hall", "hall-evening")
        finished = cli(*words)
        # The stand-in for Hockey repeats its clips, which `data check` reports.
        assert finished.out and (finished.status == 0 or "duplicate" in finished.out), (words, finished.err)


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in ("index", "models", "training", "detector", "crowd"))]
)
def test_a_pages_snippets_run(workspace, page):
    # The C3D loader's tests have stand-ins for the 300 MB of Sports-1M weights, and run that snippet.
    snippets = [snippet for snippet in blocks(ROOT / page, "python") if "sports1m" not in snippet]
    assert snippets
    for snippet in snippets:
        small = snippet.replace("person", "nonviolent").replace('"fight", "knife"', '"violent"')
        exec(small, {"violencezoo": violencezoo, "lightning": lightning, "images": torch.rand(1, 3, 64, 64)})


@pytest.mark.parametrize("page", ["cameras", "recipes"])
def test_a_pages_settings_files_load(workspace, monkeypatch, page):
    for name in ("GATE_PASSWORD", "MAIL_PASSWORD"):
        monkeypatch.setenv(name, "secret")
    Path("example.yaml").write_text(blocks(ROOT / f"docs/{page}.md", "yaml")[0])
    if page == "cameras":
        assert list(read_site(Path("example.yaml")).cameras) == ["gate", "replay"]
    else:
        assert load_recipe("example.yaml:quick").trainer.epochs == 3
