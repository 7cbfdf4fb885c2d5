"""The manual's examples run, and its links lead somewhere."""

import doctest
import importlib
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import musiclib
from musiclib import builtin_set, write_score

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))
WITH_DOCTESTS = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(ROOT.glob("musiclib/**/*.py"))
    if ">>> " in file.read_text("utf-8")
]


def examples(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    )


@pytest.fixture
def workshop(tmp_path):
    """The files that the examples speak of."""
    (tmp_path / "scores").mkdir()
    for number, score in enumerate(builtin_set("chorales")[:12]):
        write_score(score, tmp_path / "scores" / f"{number}.musicxml")
    shutil.copy(tmp_path / "scores/0.musicxml", tmp_path / "tune.musicxml")
    write_score(score, tmp_path / "song.mp3")
    return tmp_path


@pytest.mark.parametrize(
    ("page", "language"),
    [
        (page.name, language)
        for page in PAGES
        for language in ("python", "sh")
        if examples(page, language)
    ],
)
def test_examples_run(workshop, page, language):
    runner = [sys.executable, "-c"] if language == "python" else ["bash", "-ec"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    code = examples(ROOT / "docs" / page, language)
    result = subprocess.run(
        [*runner, code],
        cwd=workshop,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module):
    assert doctest.testmod(importlib.import_module(module)).failed == 0


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_python_reference_is_up_to_date():
    script = runpy.run_path(ROOT / "docs" / "write_api.py")
    assert script["page"]() == script["PAGE"].read_text("utf-8")
    assert all(f"| `{name}" in script["page"]() for name in musiclib.__all__)


@pytest.mark.parametrize("name", musiclib.__all__)
def test_every_public_function_is_documented_in_full(name):
    member = getattr(musiclib, name)
    text = inspect.getdoc(member)
    if inspect.isclass(member):
        assert text
        return
    assert all(f"\n{heading}\n---" in text for heading in ("Parameters", "Examples"))
    returns_nothing = inspect.signature(member).return_annotation is None
    assert returns_nothing or re.search("\n(Returns|Yields)\n---", text)
    assert not [each for each in inspect.signature(member).parameters if each not in text]
