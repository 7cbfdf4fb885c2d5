"""How a command meets its surroundings: signals, and the encoding and failures of its output."""

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from musiclib.files import remove_partial_files


@contextmanager
def well_behaved() -> Iterator[None]:
    """Run a command so that neither a signal nor a failure of the system gives a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, the default is a code page that lacks ♭ and most scripts.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with _stopping_on_signals():
            yield
    except MemoryError:
        click.echo("There is not enough free memory for this.", err=True)
        raise SystemExit(1) from None
    except OSError as error:
        _report(error)
        raise SystemExit(1) from None


def _report(error: OSError) -> None:
    reason = error.strerror or error
    if error.filename:
        click.echo(f"{error.filename} cannot be used: {reason}.", err=True)
    elif error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        click.echo(f"The output cannot be written: {reason}.", err=True)
    else:
        click.echo(f"The system refused: {reason}.", err=True)
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):  # Or Python would try again as it exits, and print the failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """End at once on Ctrl-C or ``kill``.

    ``KeyboardInterrupt`` would not do: an import or a C library's callback can swallow it, and
    Python then waits for every thread. Worker processes end by themselves when this one has.
    """
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = {
        number: signal.signal(number, _stop)
        for number in (numbers if threading.current_thread() is threading.main_thread() else ())
        if signal.getsignal(number) != signal.SIG_IGN  # as for a script's background job
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _stop(number: int, _frame: object) -> None:
    """Die of the signal itself, which tells a shell to stop its loop too."""
    remove_partial_files()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process is immune to the default action.
