"""``python -m musiclib`` is the ``musiclib`` command."""

from musiclib.cli import main

main(prog_name="musiclib")
