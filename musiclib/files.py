"""Finding input files, replacing output files, and where Musiclib keeps its own."""

import os
import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from musiclib.errors import MusiclibError

StrPath = str | os.PathLike[str]

PACKAGE_DATA = Path(__file__).parent / "data"


def cache_folder(name: str) -> Path:
    """A folder for what can be made or fetched again. ``MUSICLIB_CACHE`` moves them all."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("MUSICLIB_CACHE") or user_cache_path("musiclib")) / name


def installed_folder(package: str) -> Path:
    """Where a dependency is installed, found without the cost of importing it."""
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise MusiclibError(f"{package} is missing; install Musiclib again.")
    return Path(spec.origin).parent


def find_files(paths: Iterable[StrPath], suffixes: Collection[str]) -> list[str]:
    """Each named file as given, and in each named folder the visible files with these suffixes.

    A folder with none stays in the list, for ``map_files`` to refuse while the rest go on.
    """
    found: list[str] = []
    for path in paths:
        folder = Path(path)
        if not folder.is_dir():
            found.append(os.fspath(path))
            continue
        inside = sorted(
            str(file)
            for file in folder.rglob("*")
            if file.suffix.lower() in suffixes
            and not any(step.startswith(".") for step in file.relative_to(folder).parts)
            and file.is_file()
        )
        found += inside or [os.fspath(path)]
    if len(found) == 1:
        refuse_folder(found[0])
    return found


def refuse_folder(path: str) -> None:
    """Raise the error for a folder in which ``find_files`` found nothing."""
    if Path(path).is_dir():
        raise MusiclibError(f"The folder {path} holds no file of a kind that can be read.")


def replace_file(path: StrPath, content: bytes) -> None:
    """Write ``content`` to ``path``, whole or not at all."""
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        partial.write_bytes(content)
        partial.replace(target)
    except OSError as error:
        raise MusiclibError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def trim_folder(folder: Path, most_bytes: int) -> None:
    """Delete the oldest files under ``folder`` until the rest fit in ``most_bytes``."""
    sizes = []
    for file in folder.rglob("[!.]*"):
        with suppress(FileNotFoundError):  # another process may be trimming too
            if file.is_file():
                sizes.append((file.stat().st_mtime, file.stat().st_size, file))
    for _, size, file in sorted(sizes, reverse=True):
        most_bytes -= size
        if most_bytes < 0:
            file.unlink(missing_ok=True)
