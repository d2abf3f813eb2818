import pytest
import torch
from torch import nn
from torch.nn import functional

from detectors.networks.attention import ATTENTIONS
from detectors.networks.emb_yolo import BINS, EmbYolo, Outputs, boxes_of
from detectors.networks.folding import fold
from detectors.networks.necks import DySample, Fusion, RepGdfpn
from detectors.training.batch import IGNORED, PADDING, Batch
from detectors.training.costs import costs
from detectors.training.yolo_loss import yolo_loss


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_network_and_its_baseline_cost_what_the_paper_says():
    assert costs(EmbYolo(6), (640, 640)) == pytest.approx((2.861e6, 6.5), rel=0.05)
    assert costs(EmbYolo(6, backbone="c2f", neck="pan"), (640, 640)) == pytest.approx(
        (3.007e6, 8.1), rel=0.01
    )


def test_folding_changes_the_outputs_by_rounding_only():
    network, pictures = EmbYolo(6), torch.rand(2, 3, 64, 96)
    with torch.no_grad():
        for layer in network.modules():
            if isinstance(layer, nn.BatchNorm2d | nn.GroupNorm):
                layer.weight.uniform_(0.5, 1.5), layer.bias.normal_(0, 0.2)
                layer.momentum = 1
        network(pictures)
        folded = fold(network.eval())
        torch.testing.assert_close(folded(pictures)[:2], network(pictures)[:2], atol=2e-3, rtol=0)
    assert not any(
        isinstance(layer, nn.BatchNorm2d) or "point" in name for name, layer in folded.named_modules()
    )


@pytest.mark.parametrize("name", ATTENTIONS)
def test_attention_only_ever_dims_a_map(name):
    maps = torch.randn(2, 32, 3, 5)
    gates = ATTENTIONS[name](32)(maps) / maps
    assert 0 < gates.min() <= gates.max() < 1


def test_the_neck_without_its_three_parts_keeps_each_levels_shape():
    levels = [torch.rand(2, 64 << n, 8 >> n, 4 >> n) for n in range(3)]
    fused = RepGdfpn(gsconv=False, weighted=False, dysample=False, fine_only=False)(*levels)
    assert [one.shape for one in fused] == [one.shape for one in levels]


def test_fusion_drops_an_input_whose_share_is_not_positive():
    fusion, (one, two, three) = Fusion((4, 4), 8, 4, weighted=True).eval(), torch.rand(3, 1, 4, 2, 2)
    fusion.shares.data = torch.tensor([3.0, -1.0])
    assert torch.equal(fusion(one, two), fusion(one, three))
    assert not torch.equal(fusion(one, two), fusion(three, two))


@pytest.mark.parametrize("shape", [(5, 7), (1, 3), (1, 1)])
def test_dysample_is_bilinear_sampling_at_its_own_places(shape):
    sampler, maps = DySample(8), torch.randn(2, 8, *shape)
    nn.init.zeros_(sampler.shift.weight)
    torch.testing.assert_close(sampler(maps), functional.interpolate(maps, scale_factor=2, mode="bilinear"))
    nn.init.normal_(sampler.shift.weight)
    places = torch.stack(sampler.places(maps), 4).permute(0, 3, 1, 2, 4).flatten(0, 1)
    grid = (places + 0.5) * 2 / torch.tensor(shape[::-1]) - 1
    expected = functional.grid_sample(maps.view(8, 2, *shape), grid, align_corners=False)
    torch.testing.assert_close(sampler(maps).reshape(expected.shape), expected)


def test_descending_the_loss_finds_the_box_and_its_class_and_spares_what_is_ignored():
    centres = torch.cartesian_prod(*[torch.arange(4.0, 64, 8)] * 2)
    sides = (-torch.arange(BINS) * 1.0).view(1, 1, BINS, 1).repeat(1, 4, 1, 64).requires_grad_()
    classes = torch.full((1, 64, 3), -2.0, requires_grad=True)
    raw = Outputs(sides, classes, functional.pad(centres, (0, 1), value=8), None)
    boxes = torch.tensor([[[5.0, 6, 58, 23], [0, 40, 64, 64], [0, 24, 64, 40]]])
    batch = Batch(torch.zeros(1, 1, 64, 64), boxes, torch.tensor([[2, IGNORED, PADDING]]))
    optimiser = torch.optim.Adam([sides, classes], 0.2)
    for _ in range(80):
        optimiser.zero_grad()
        yolo_loss(raw, batch).backward()
        optimiser.step()
    anchor, label = divmod(classes.argmax().item(), 3)
    assert label == 2 and classes.max().sigmoid() > 0.8
    torch.testing.assert_close(boxes_of(sides, raw.anchors)[0, anchor], boxes[0, 0], atol=1.5, rtol=0)
    inner = (centres[:, 0] - 32).abs() < 20
    assert (classes[0, inner & (centres[:, 1] == 52)] == -2).all()
    assert (classes[0, inner & (centres[:, 1] == 28)] < -4).all()
