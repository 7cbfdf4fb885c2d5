"""The ``musiclib`` command. Subcommands import what they need when they run, so help is quick."""

from importlib import import_module
from typing import Any

import click

from musiclib.cli.process import well_behaved
from musiclib.errors import MusiclibError

_COMMANDS = (
    "app",
    "notes",
    "convert",
    "generate",
    "evaluate",
    "surprise",
    "train",
    "corpus",
    "harmony",
    "harmonize",
    "vocals",
)


class _Commands(click.Group):
    """Finds each command in the module of its name, and ends bad input with one sentence."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with well_behaved():
            return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(import_module(f"musiclib.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            click.echo(error.format_message(), err=True)
        except MusiclibError as error:
            click.echo(error, err=True)
        raise SystemExit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="musiclib")
def main() -> None:
    """See, hear and question three ideas from music computing."""
