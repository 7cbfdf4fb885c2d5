"""Debian's packages of music, speech and SoundFonts, unpacked without installing them."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from musiclib.files import cache_folder


def package_files(package: str, endings: tuple[str, ...]) -> list[Path]:
    """The files with these endings in a package, which ``apt-get`` fetches the first time."""
    folder = _folder(package)
    if not folder.exists():
        _unpack(package, folder)
    found = (path for path in folder.rglob("*") if not path.is_symlink())
    return sorted(path for path in found if path.name.endswith(endings))


def path_in(package: str, file: Path) -> Path:
    """Where the package puts this file, whatever the cache folder is called."""
    return file.relative_to(_folder(package))


def _folder(package: str) -> Path:
    return cache_folder("debian") / package


def _unpack(package: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        unpacked = Path(name) / "unpacked"
        subprocess.run(["apt-get", "download", package], cwd=name, check=True)
        subprocess.run(["dpkg-deb", "--extract", *Path(name).glob("*.deb"), unpacked], check=True)
        for archive in list(unpacked.rglob("*.pk3")):
            shutil.unpack_archive(archive, archive.parent, "zip")
        unpacked.rename(folder)
