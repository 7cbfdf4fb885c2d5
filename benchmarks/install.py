"""The size of Musiclib, installed from a wheel into a new environment."""

import subprocess
import tempfile
import venv
from pathlib import Path

from musiclib.evidence import Figure, Row
from musiclib.limits import MEGABYTE


def _megabytes(folder: Path, pattern: str = "*") -> float:
    return sum(file.lstat().st_size for file in folder.rglob(pattern)) / MEGABYTE


def run() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder, with_pip=True)
        empty = _megabytes(folder)
        subprocess.run([folder / "bin/pip", "install", "-q", Path(__file__).parents[1]], check=True)
        subprocess.run([folder / "bin/musiclib", "generate", "-o", "a.mp3"], cwd=folder, check=True)
        whole, bytecode = _megabytes(folder), _megabytes(folder, "*.pyc")
    rows = [
        Row("Musiclib and its dependencies", round(whole - empty)),
        Row("The whole environment, with pip", round(whole)),
        Row("The same, without bytecode", round(whole - bytecode)),
    ]
    return [Figure("Installed size", "MB", rows, "`pip install` into a new virtual environment.")]
