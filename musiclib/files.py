"""Finding input files, writing output files safely, and where Musiclib keeps its own."""

import os
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from musiclib.errors import MusiclibError

StrPath = str | os.PathLike[str]

PACKAGE_DATA = Path(__file__).parent / "data"

# No command that writes a file of these kinds also takes such files from a folder.
_RESULT_SUFFIXES = frozenset({".csv", ".mp3", ".npz", ".tsv", ".txt", ".wav"})
# File systems allow 255 bytes; the rest is left for a suffix and a browser's " (1)".
_MOST_STEM_BYTES = 200
# Persian and Indic spellings need the two zero-width joiners.
_HARMLESS = "_(),.'’&+♭♯-\u200c\u200d"

_partial_files: set[Path] = set()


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

    A folder with none, or one that cannot be listed, stays in the list, for ``map_files`` to
    refuse while the rest go on.
    """
    found: list[str] = []
    for path in paths:
        inside = [
            str(each)
            for each in (sorted(_walk(path), key=str) if _is_folder(path) else ())
            if _is_folder(each) or each.suffix.lower() in suffixes
        ]
        found += inside or [os.fspath(path)]
    if len(found) == 1:
        refuse_folder(found[0])
    return found


def _is_folder(path: StrPath) -> bool:
    """Unlike ``Path.is_dir``, this never raises, even for a name that is too long."""
    return os.path.isdir(path)  # noqa: PTH112


def _walk(folder: StrPath) -> Iterator[Path]:
    """The visible files under a folder, and the folders there that cannot be listed."""
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            try:
                if stat.S_ISREG(file.stat().st_mode):
                    yield file
            except PermissionError:
                yield file  # its reader names the cause
            except OSError:
                continue  # a link that leads nowhere
    yield from (Path(error.filename) for error in errors)


def refuse_folder(path: str) -> None:
    """Raise the error for a folder in which ``find_files`` found nothing."""
    if not _is_folder(path):
        return
    try:
        os.scandir(path).close()
    except OSError as error:
        raise MusiclibError(f"The folder {path} cannot be read: {error.strerror}.") from error
    raise MusiclibError(f"The folder {path} holds no file of a kind that can be read.")


def check_output(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse an output that would overwrite one of the inputs.

    Parameters
    ----------
    output : path
        The file about to be written. A new file is always allowed, even in an input folder.
    inputs : iterable of paths
        Files and folders about to be read. Those that do not exist, such as the names of
        built-in sets, are ignored.

    Raises
    ------
    MusiclibError
        If ``output`` is, by any path or link, an input or a file read from an input folder.
    """
    if not os.path.isfile(output):  # noqa: PTH113 (never raises)
        return
    earlier_result = _RESULT_SUFFIXES & {Path(output).suffix.lower()}
    for path in inputs:
        files = [Path(path)]
        if _is_folder(path):
            files = [file for file in _walk(path) if file.suffix.lower() not in earlier_result]
        for file in files:
            with suppress(OSError):
                if file.samefile(output):
                    raise MusiclibError(
                        f"{output} is one of the inputs, and would be overwritten; "
                        "choose another name for the output."
                    )


def safe_stem(title: str, default: str) -> str:
    """Make the name of a download, without its suffix, from a title in any script.

    Parameters
    ----------
    title : str
        Any text. Letters, digits, combining marks and harmless punctuation are kept, and each run
        of anything else becomes one space.
    default : str
        The name for a title of which nothing is left.

    Returns
    -------
    str
        At most 200 bytes of UTF-8, safe in a path or a header.

    Examples
    --------
    >>> safe_stem("../हिन्दी: No. 2", "score")
    'हिन्दी No. 2'
    """
    kept = (
        each if unicodedata.category(each)[0] in "LMN" or each in _HARMLESS else " "
        for each in unicodedata.normalize("NFC", title)
    )
    stem = " ".join("".join(kept).split()).encode()[:_MOST_STEM_BYTES].decode(errors="ignore")
    return stem.strip(" .-\u200c\u200d") or default


def replace_file(path: StrPath, content: bytes) -> None:
    """Write ``content`` to ``path`` as ``cp`` would, but a regular file whole or not at all.

    A write-protected file is refused, an existing file keeps its mode, a link is followed, and a
    pipe or a device is written to.
    """
    try:
        try:
            # Opening changes nothing, and lets the system say whether we may write here.
            descriptor = os.open(path, os.O_WRONLY | getattr(os, "O_BINARY", 0))
        except FileNotFoundError:
            _swap_in(path, content, None)
            return
        with os.fdopen(descriptor, "wb") as existing:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                existing.write(content)
                return
        _replace_regular_file(path, content, status)
    except OSError as error:
        raise MusiclibError(f"{path} cannot be written: {error.strerror}.") from error


def _replace_regular_file(path: StrPath, content: bytes, status: os.stat_result) -> None:
    """Swap in a new file, unless it could not take the old one's hard links, owner or place."""
    if status.st_nlink == 1:
        with suppress(PermissionError):
            _swap_in(path, content, status)
            return
    with Path(path).open("r+b", buffering=0) as file:
        # The part that needs new space goes first, so that a full disk leaves the old content.
        try:
            file.seek(status.st_size)
            growth = content[status.st_size :]
            while growth:
                growth = growth[file.write(growth) :]
        except OSError:
            file.truncate(status.st_size)
            raise
        file.seek(0)
        file.write(content[: status.st_size])
        file.truncate(len(content))


def _swap_in(path: StrPath, content: bytes, old: os.stat_result | None) -> None:
    """Write a hidden file beside the target, with the old one's owner and mode, and rename it."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{os.urandom(8).hex()}.part")
    _partial_files.add(partial)
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        partial.write_bytes(content)
        if old:
            new = partial.stat()
            if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                os.chown(partial, old.st_uid, old.st_gid)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()
        _partial_files.discard(partial)


def remove_partial_files() -> None:
    """Delete what ``replace_file`` is in the middle of writing, before the process is ended."""
    for partial in list(_partial_files):
        with suppress(OSError):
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
