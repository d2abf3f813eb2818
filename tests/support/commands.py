"""Runs a `bladewatch` command, and gives the JSON lines that it prints."""

import json
import subprocess
import sys

from typer.testing import CliRunner

from daemon.cli import app

MAIN = "from daemon.cli import main; main()"


def run(*words):
    """In this process, so that a refusal is raised."""
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return _rows(result.stdout)


def run_apart(*words):
    """Loading torch's compiler after OSMesa crashes, so a test that does both needs another process."""
    done = started(*words)
    assert done.returncode == 0, done.stderr
    return _rows(done.stdout)


def started(*words, without=(), **options):
    """The finished process, in which the modules in `without` cannot be imported."""
    script = f"import sys; sys.modules.update(dict.fromkeys({list(without)})); {MAIN}"
    command = [sys.executable, "-c", script, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def _rows(printed):
    return [json.loads(line) for line in printed.splitlines()]
