"""The package as users get it, in an environment of its own, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_a_wheel_and_a_git_url_each_run_the_daemon_without_torch(site, camera, subscriber, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    run("git", "init", source)
    run("git", "add", ".", cwd=source)
    run(
        "git", "-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-m", "All", cwd=source
    )
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    run(sys.executable, "-m", "venv", environment)
    pip = environment / "bin" / "pip"
    site.command = [environment / "bin" / "bladewatch"]

    for target, look in ((next(tmp_path.glob("*.whl")), "closed"), (f"git+{source.as_uri()}", "open")):
        run(pip, "install", "--no-compile", "--constraint", ROOT / "requirements.lock", target)
        installed = run(pip, "list")
        assert "onnxruntime" in installed
        assert not any(name in installed for name in ("torch", "mujoco"))
        assert list(environment.glob("lib/*/site-packages/daemon/demo/yard.mp4"))
        camera.look = look
        site.start()
        subscriber.wait_state(position=look, quality="good")
        assert site.stop() == 0
        run(pip, "uninstall", "--yes", "bladewatch")
