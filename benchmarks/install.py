"""The size of Musiclib, installed from a wheel into a new environment."""

import subprocess
import tempfile
import venv
from pathlib import Path

from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE


def run() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "-q", Path(__file__).parents[1]], check=True)
        subprocess.run(
            [folder / "bin/musiclib", "generate", "-o", "tune.mp3"], cwd=folder, check=True
        )
        size = sum(file.lstat().st_size for file in folder.rglob("*"))
    rows = [
        Row("Musiclib and its dependencies", round(size / MEGABYTE)),
        Row("Target", 1100, "target"),
    ]
    return [Figure("Installed size", "MB", rows, "`pip install` into a new virtual environment.")]
