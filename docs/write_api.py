"""Write ``api.md`` from the public names' signatures and docstrings."""

import inspect
import re
from pathlib import Path

import musiclib

PAGE = Path(__file__).with_name("api.md")

_TOPICS = {
    "Scores and sound": ("score", "convert", "audio", "errors"),
    "Music to learn from": ("corpus",),
    "Composing": ("generation",),
    "Surprise": ("models",),
    "Harmony": ("harmony",),
    "Vocals": ("vocals",),
}
_OPENING = """# Python reference

Each name is imported from `musiclib`. `help(name)` gives its parameters, its result and an example.
Times are in quarter notes from 0, or in seconds where a name ends in `_s`. Bad input raises
`MusiclibError`. `python docs/write_api.py` writes this page.
"""


def page() -> str:
    """The page's text."""
    names = [getattr(musiclib, name) for name in sorted(musiclib.__all__, key=str.lower)]
    sections = [_OPENING]
    for topic, packages in _TOPICS.items():
        rows = [_row(each) for each in names if each.__module__.split(".")[1] in packages]
        sections.append(f"## {topic}\n\n| Name | What it is or does |\n|---|---|\n{''.join(rows)}")
    return "\n".join(sections)


def _row(member: type) -> str:
    summary = " ".join(inspect.cleandoc(member.__doc__ or "").split("\n\n")[0].split())
    if inspect.isclass(member):
        bases = [each for each in member.__mro__[::-1] if each.__module__.startswith("musiclib")]
        held = {name: value for base in bases for name, value in vars(base).items()}
        methods = [name for name in held if name[0] != "_" and inspect.isfunction(held[name])]
        summary += f" Methods: `{'`, `'.join(methods)}`." * bool(methods)
        return f"| `{member.__name__}` | {summary.replace('``', '`')} |\n"
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(member).parameters.values()
    ]
    signature = re.sub(r"=\w+\(.*?\)", "=…", str(inspect.Signature(parameters)))  # long defaults
    return f"| `{member.__name__}{signature}` | {summary.replace('``', '`')} |\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
