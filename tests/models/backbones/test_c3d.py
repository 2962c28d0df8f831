import pytest
import torch
from torch.nn import functional

import violencezoo
from tests.models import tiny
from tests.support.manual import ROOT, blocks
from violencezoo.errors import ViolenceZooError
from violencezoo.models.backbones import c3d
from violencezoo.models.factory import save_checkpoint

LATER = ["conv3a", "conv3b", "conv4a", "conv4b", "conv5a", "conv5b"]
PORTS = {
    "davidea": (["conv1", "conv2", *LATER, "fc6"], [0, 1, 2], [0, 0, 0]),
    "jfzhang95": ([f"features.{n}" for n in (0, 3, 6, 8, 11, 13, 16, 18)] + ["classifier.0"], [2, 1, 0], [90, 98, 102]),
    "mmaction2": ([f"{name}.conv" for name in ("conv1a", "conv2a", *LATER)] + ["fc6"], [0, 1, 2], [104, 117, 128]),
}


def layer_shapes(width):
    channels = [3, *(width * times for times in (1, 2, 4, 4, 8, 8, 8, 8))]
    return [(channels[n + 1], channels[n], 3, 3, 3) for n in range(8)] + [(64 * width, 128 * width)]


def port_tensors(port, width=2):
    torch.manual_seed(1)
    tensors = {}
    for name, shape in zip(PORTS[port][0], layer_shapes(width), strict=True):
        tensors[f"{name}.weight"] = torch.nn.init.kaiming_uniform_(torch.empty(shape))
        tensors[f"{name}.bias"] = torch.randn(shape[0])
    return tensors | {"fc7.weight": torch.zeros(4, 4), "fc8.weight": torch.zeros(487, 4)}


def port_features(port, tensors, clip):
    """fc6 of a (16, 3, 112, 112) uint8 RGB clip, as the ports compute it."""
    names, order, mean = PORTS[port]
    values = (clip[:, order].float() - torch.tensor(mean).view(3, 1, 1)).transpose(0, 1)[None]
    pools = {0: ((1, 2, 2), 0), 1: (2, 0), 3: (2, 0), 5: (2, 0), 7: (2, (0, 1, 1))}
    for index, name in enumerate(names[:8]):
        values = functional.conv3d(values, tensors[f"{name}.weight"], tensors[f"{name}.bias"], padding=1).relu()
        if index in pools:
            values = functional.max_pool3d(values, pools[index][0], padding=pools[index][1])
    return functional.linear(values.flatten(1), tensors[f"{names[8]}.weight"], tensors[f"{names[8]}.bias"]).relu()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Build C3D from a file that holds `saved`. The real width would make each file 245 MB."""
    monkeypatch.setattr(c3d, "_WIDTH", 2)

    def build(saved, **keywords):
        torch.save(saved, tmp_path / "c3d.pth")
        return violencezoo.build("c3d_fc", backbone={"width": 2}, backbone_weights=tmp_path / "c3d.pth", **keywords)

    return build


@pytest.mark.parametrize("port", PORTS)
def test_each_port_gets_its_own_colours_and_keeps_them_in_a_checkpoint(port, load, tmp_path):
    tensors, clip = port_tensors(port), torch.randint(256, (16, 3, 112, 112), dtype=torch.uint8)
    clip[:, 0] //= 4
    expected = port_features(port, tensors, clip)
    model = load(tensors)
    for copy in (model, violencezoo.build(save_checkpoint(model, tmp_path / "model").folder)):
        torch.testing.assert_close(tiny.features(copy, clip[None])[0], expected, rtol=1e-3, atol=1e-2)


def test_a_file_of_the_real_shapes_loads(tmp_path):
    names, tensors = PORTS["mmaction2"][0], {}
    for name, shape in zip(names, layer_shapes(64), strict=True):
        tensors |= {f"{name}.weight": torch.tensor(0.5).expand(shape), f"{name}.bias": torch.ones(shape[0])}
    assert tensors["fc6.weight"].shape == (4096, 8192)
    torch.save(tensors, tmp_path / "c3d.pth", _use_new_zipfile_serialization=False)  # the ports predate the zip format
    backbone = violencezoo.build("c3d_svm", paper=True, backbone_weights=tmp_path / "c3d.pth").backbone
    assert all(parameter.min() >= 0.5 for parameter in backbone.parameters())


@pytest.mark.parametrize("prefix", ["module.", "backbone.", "module.backbone."])
def test_wrapped_and_prefixed_weights_load(prefix, load):
    tensors = port_tensors("mmaction2")
    model = load({"meta": {"epoch": 3}, "state_dict": {prefix + key: value for key, value in tensors.items()}})
    assert torch.equal(model.backbone.layers[0].weight, tensors["conv1a.conv.weight"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"conv4b.bias": None}, "'conv4b.bias' is missing"),
        ({"fc6.weight": torch.zeros(3, 3)}, r"'fc6.weight' has shape \[3, 3\]"),
        ({"conv1.weight": None}, "not C3D weights"),
        ({"fc8.weight": torch.zeros(101, 4)}, "colour order cannot be told"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(change, cause, load):
    with pytest.raises(ViolenceZooError, match=f"c3d.pth: .*{cause}"):
        load(port_tensors("davidea") | change)


def test_the_weights_need_their_own_size(load):
    with pytest.raises(ViolenceZooError, match=r"need sampling\.size 112"):
        load(port_tensors("davidea"), sampling={"size": 64})


def test_without_a_file_the_error_says_where_to_get_one(no_network):
    with pytest.raises(ViolenceZooError, match=r"download https://.* backbone_weights"):
        violencezoo.build("c3d_fc.imagenet", backbone={"width": 2})


def test_the_manuals_snippet_loads_the_file_that_it_names(tmp_path, monkeypatch):
    (snippet,) = (each for each in blocks(ROOT / "docs/models.md", "python") if "sports1m" in each)
    monkeypatch.chdir(tmp_path)
    # Expanded tensors have the real shapes and take no room on disk.
    tensors = {}
    for name, shape in zip(PORTS["mmaction2"][0], layer_shapes(64), strict=True):
        tensors |= {f"{name}.weight": torch.ones(1).expand(shape), f"{name}.bias": torch.ones(shape[0])}
    torch.save(tensors, c3d._DOWNLOAD.rpartition("/")[2])
    exec(snippet, names := {"violencezoo": violencezoo})
    assert names["model"].backbone.mean.tolist() == PORTS["mmaction2"][2]
