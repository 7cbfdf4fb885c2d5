"""``musiclib app``."""

import os
from contextlib import suppress
from pathlib import Path

import click

_ADDRESS_VARIABLE = "STREAMLIT_SERVER_ADDRESS"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("streamlit_options", nargs=-1, type=click.UNPROCESSED)
def app(streamlit_options: tuple[str, ...]) -> None:
    """Serve the app, to this machine only.

    Options go to Streamlit: --server.port 8080 picks the port, and --server.address 0.0.0.0 lets
    in anyone who can reach this machine.
    """
    from streamlit.web import cli

    package = Path(__file__).parents[1]
    # A wheel carries the pages inside the package; in a clone they stand beside it.
    site = package / "site" if (package / "site").is_dir() else package.parent
    # The default cannot be in our config.toml, which Community Cloud reads too, and which would
    # override the user's own. An option on the command line overrides this variable.
    folders = (Path.home(), Path.cwd(), site)
    if not os.environ.get(_ADDRESS_VARIABLE) and not any(map(_configures_address, folders)):
        os.environ[_ADDRESS_VARIABLE] = "127.0.0.1"
    cli.main(["run", str(site / "app.py"), *streamlit_options], prog_name="streamlit")


def _configures_address(folder: Path) -> bool:
    import tomllib

    with suppress(OSError, ValueError):  # Streamlit reports a file that is not valid.
        settings = tomllib.loads((folder / ".streamlit/config.toml").read_text("utf-8"))
        return bool(settings.get("server", {}).get("address"))
    return False
