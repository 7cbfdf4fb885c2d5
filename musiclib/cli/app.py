"""``musiclib app``."""

from pathlib import Path

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("streamlit_options", nargs=-1, type=click.UNPROCESSED)
def app(streamlit_options: tuple[str, ...]) -> None:
    """Serve the app. Options such as --server.port 8080 go to Streamlit."""
    from streamlit.web import cli

    package = Path(__file__).parents[1]
    # A wheel carries the pages inside the package; in a clone they stand beside it.
    site = package / "site" if (package / "site").is_dir() else package.parent
    cli.main(["run", str(site / "app.py"), *streamlit_options], prog_name="streamlit")
