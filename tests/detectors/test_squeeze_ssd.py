import pytest
import torch

from detectors.errors import DetectorError
from detectors.networks.squeeze_ssd import CENTRE_UNIT, SIZE_UNIT, SqueezeSsd
from detectors.training.batch import IGNORED, PADDING, Batch
from detectors.training.ssd_loss import BACKGROUND, match, ssd_loss


@pytest.fixture(scope="module")
def raw():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with torch.no_grad():
        return SqueezeSsd(5, slim=True).eval()(torch.rand(1, 1, 300, 300))


def batch(*labelled):
    labels, boxes = zip(*labelled, strict=True)
    return Batch(torch.empty(0), torch.tensor([boxes]).float(), torch.tensor([labels]))


def test_the_default_boxes_are_the_papers(raw):
    first, last = raw.defaults[:5], raw.defaults[-6:-1]
    assert len(raw.defaults) == 6 * (19**2 + 10**2 + 5**2 + 3**2 + 2**2 + 1)
    assert (first[:, 2] / first[:, 3]).tolist() == pytest.approx([1 / 3, 1 / 2, 1, 2, 3])
    assert first[:, 2:].prod(1).sqrt().tolist() == pytest.approx([0.2 * 300] * 5)
    assert last[2].tolist() == pytest.approx([150, 150, 0.9 * 300, 0.9 * 300])


@pytest.mark.parametrize("backbone", ["1_0", "1_1"])
@pytest.mark.parametrize(
    ("bypass", "simple", "complex_"), [("none", 0, 0), ("simple", 5, 0), ("complex", 5, 4)]
)
def test_the_variants(raw, backbone, bypass, simple, complex_):
    network = SqueezeSsd(5, backbone, bypass, slim=True).eval()
    kinds = [type(module) for name, module in network.named_modules() if name.endswith("bypass")]
    assert (kinds.count(torch.nn.Identity), kinds.count(torch.nn.Conv2d)) == (simple, complex_)
    assert network(torch.rand(1, 1, 300, 300)).logits.shape == (1, len(raw.defaults), 6)


def test_an_unknown_variant_is_refused():
    with pytest.raises(DetectorError, match="none, simple, complex"):
        SqueezeSsd(5, bypass="c")


def test_a_slim_network_grows_into_the_full_one_and_answers_the_same():
    slim, full, pictures = SqueezeSsd(5, slim=True), SqueezeSsd(5).eval(), torch.rand(2, 1, 96, 96)
    for head in slim.heads:
        torch.nn.init.normal_(head.weight, std=0.05)
    slim(pictures)  # moves the statistics off their first values
    full.start_from(slim.eval())
    assert torch.allclose(full(pictures).logits, slim(pictures).logits, atol=1e-4)


def test_even_a_tiny_box_gets_the_nearest_default_box_and_padding_gets_none(raw):
    labels, _ = match(raw.defaults, batch((3, (100, 100, 106, 106)), (PADDING, (0, 0, 60, 60))), 1)
    [matched] = raw.defaults[labels[0] != BACKGROUND]
    assert matched[:2].tolist() == pytest.approx([103, 103], abs=8)


def test_the_outputs_that_decode_to_the_boxes_have_no_loss_whatever_is_said_of_an_ignored_one(raw):
    truth = batch((2, (40, 30, 80, 220)), (IGNORED, (200, 200, 260, 260)))
    [labels], [boxes] = match(raw.defaults, truth, 1)
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2 - raw.defaults[:, :2]) / raw.defaults[:, 2:] / CENTRE_UNIT
    sizes = ((boxes[:, 2:] - boxes[:, :2]) / raw.defaults[:, 2:]).log() / SIZE_UNIT
    logits = 30.0 * torch.nn.functional.one_hot(torch.where(labels == IGNORED, 5, labels + 1), 6)
    right = raw._replace(offsets=torch.cat((centres, sizes), 1)[None], logits=logits[None])
    found, scores = SqueezeSsd(5, slim=True).decode(right)
    assert ssd_loss(right, truth) == pytest.approx(0, abs=1e-4)
    assert torch.allclose(found[scores[..., 2] > 0.5], truth.boxes[0, 0], atol=0.01)


def test_three_negatives_count_for_each_positive(raw):
    undecided = raw._replace(logits=torch.zeros_like(raw.logits))
    loss = ssd_loss(undecided, batch((0, (40, 30, 80, 220))), smooth_below=1e9)
    assert loss == pytest.approx(4 * torch.tensor(6.0).log())
