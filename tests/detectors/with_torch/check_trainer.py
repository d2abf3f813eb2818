import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from detectors.errors import DetectorError
from detectors.synthetic.collage import Collager
from detectors.synthetic.scene_files import load_scenes
from detectors.synthetic.solids import Role
from detectors.training import loop
from detectors.training.augmentation import Augmentation, Loaded, augmented
from detectors.training.batch import PADDING
from detectors.training.loop import Course, Trainer
from detectors.training.muon import Muon
from detectors.training.run import Budget, Run

STEPS = 300


def fit_a_line(run, stop_at=STEPS, rate=0.1, seconds=float("inf")):
    """The weights that were last saved, and the step then. Each process sees only some of the inputs."""
    trainer, saved = Trainer(run), []
    line, inputs = torch.nn.Linear(4, 4, bias=False), torch.eye(4)[trainer.rank :: trainer.processes]

    def losses(first):
        yield from ((line(inputs) - inputs).square().mean() for _ in range(first, stop_at))
        raise KeyboardInterrupt

    def save(trained, steps):
        saved[:] = trained.weight.detach().clone(), steps
        return {}

    optimiser = Muon([{"params": [line.weight], "lr": rate}], weight_decay=0)
    trainer.fit(Course(line, [optimiser], losses, save), Budget(STEPS, seconds))
    return saved


def test_a_resumed_run_ends_just_as_an_unbroken_one(tmp_path, monkeypatch):
    unbroken, steps = fit_a_line(Run(tmp_path / "a.onnx"))
    assert steps == STEPS
    torch.testing.assert_close(unbroken, torch.eye(4), atol=0.05, rtol=0)
    assert (tmp_path / "a.curves.csv").read_text().splitlines()[-1].startswith(f"{STEPS},")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "SAVE_EVERY_S", -1)
        patch.setattr(loop, "write_curves", lambda *_: None)
        fit_a_line(Run(tmp_path / "b.onnx"), stop_at=20)
    resumed, _ = fit_a_line(Run(tmp_path / "b.onnx", seed=1, resume=True))
    assert torch.equal(resumed, unbroken)


def test_a_time_limit_ends_a_run_early(tmp_path):
    assert fit_a_line(Run(tmp_path / "a.onnx"), seconds=1e-9)[1] == 1


def test_a_run_that_diverges_or_has_no_checkpoint_writes_nothing(tmp_path):
    with pytest.raises(DetectorError, match="diverged"):
        fit_a_line(Run(tmp_path / "a.onnx"), rate=float("nan"))
    with pytest.raises(DetectorError, match="leave out --resume"):
        fit_a_line(Run(tmp_path / "a.onnx", resume=True))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_two_processes_under_torchrun_learn_from_each_others_data(tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    subprocess.run(
        [*launch, __file__, tmp_path / "a.onnx"], check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    )
    learnt = torch.load(tmp_path / "a.checkpoint")["parts"][1]["weight"]
    torch.testing.assert_close(learnt, torch.eye(4), atol=0.05, rtol=0)


@pytest.mark.parametrize("mosaic", [0, 1])
def test_a_box_stays_on_its_object_through_augmentation(mosaic):
    pictures = torch.zeros((16, 60, 90, 3), dtype=torch.uint8)
    pictures[:, 10:30, 20:50] = 255
    boxes = torch.tensor([[20.0, 10, 50, 30], [0, 0, 0, 0]]).repeat(16, 1, 1)
    loaded = Loaded(
        pictures, torch.tensor([90.0, 60]).repeat(16, 1), boxes, torch.tensor([1, PADDING]).repeat(16, 1)
    )
    how = Augmentation(mosaic=mosaic, light=0.1, blur=0.5)
    batch = augmented(loaded, (128, 96), how, torch.Generator().manual_seed(0))
    assert (batch.labels == 1).sum() >= 16 * (1 + mosaic)
    for picture, placed, labels in zip(batch.pictures, batch.boxes, batch.labels, strict=True):
        for x0, y0, x1, y1 in placed[labels == 1].round().int().tolist():
            assert picture[:, y0 + 2 : y1 - 2, x0 + 2 : x1 - 2].mean() > 0.85


def test_a_collages_boxes_hold_the_heads_of_its_poles():
    rng = np.random.default_rng(0)
    collager = Collager(rng, load_scenes(Path(os.environ["SCENES"])))
    shares = []
    for made in (collager.collage(rng, (256, 192)) for _ in range(20)):
        heads, boxed = made.roles == Role.HEAD, np.zeros_like(made.roles, bool)
        for x0, y0, x1, y1 in np.rint(made.boxes).astype(int):
            boxed[y0:y1, x0:x1] = True
        shares.append(((heads & boxed).sum(), heads.sum()))
    inside, total = np.sum(shares, axis=0)
    assert inside > 0.75 * total > 0


if __name__ == "__main__":
    fit_a_line(Run(Path(sys.argv[1])))
