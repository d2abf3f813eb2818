"""Runs with_torch/ in one process of its own: loading torch's compiler after OSMesa crashes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from daemon.cli import app

FOLDER = Path(__file__).with_name("with_torch")


@pytest.mark.parametrize("marks", ["not slow", pytest.param("slow", marks=pytest.mark.slow)])
def test_the_networks_and_their_training(marks, tmp_path):
    assert CliRunner().invoke(app, ["synth", "scenes", str(tmp_path), "--count", "14"]).exit_code == 0
    files = sorted(FOLDER.glob("check_*.py"))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", marks, f"--basetemp={tmp_path / 'inner'}", *files],
        env=os.environ | {"SCENES": str(tmp_path), "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
