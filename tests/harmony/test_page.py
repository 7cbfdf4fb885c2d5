import subprocess
import sys
from pathlib import Path

import pytest
from plotly.graph_objects import Figure
from streamlit.testing.v1 import AppTest

from musiclib import Score
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.settings import EmbeddingSettings
from musiclib.harmony.train import train_embedding
from musiclib.ui.harmony import figures
from musiclib.ui.state.visitor import Visitor

PAGE = Path(__file__).parents[2] / "pages" / "harmony.py"
WITH_VECTORS = ["Map", "Chords", "Keys", "Analogy", "Replace", "Train"]
TABS = ["Follow a piece", "Compare", *WITH_VECTORS]

WITHOUT_GENSIM = f"""
import sys
sys.modules["gensim"] = None
from streamlit.testing.v1 import AppTest

for tab in {TABS}:
    page = AppTest.from_file({str(PAGE)!r}, default_timeout=60)
    page.query_params["view"] = tab
    page.run()
    print(tab, [each.value for each in [*page.exception, *page.error]], sep=": ")
print(sorted({{"music21", "pandas", "scipy"}} & set(sys.modules)))
"""


def test_without_gensim_only_training_is_missing_and_nothing_heavy_is_imported():
    run = subprocess.run([sys.executable, "-c", WITHOUT_GENSIM], capture_output=True, text=True)
    *shown, training, imported = run.stdout.splitlines()
    assert shown == [f"{tab}: []" for tab in TABS[:-1]]
    assert "Training needs the gensim package" in training
    assert imported == "[]"


@pytest.fixture(scope="module")
def two_notes():
    """The least that can be trained: two slices, neither of them a triad."""
    tune = Score.from_notes([(0, 1, 61), (1, 1, 63)])
    return train_embedding([tune], EmbeddingSettings(size=2, epochs=1, all_keys=False))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("tab", WITH_VECTORS)
@pytest.mark.parametrize("fixture", ["small", "two_notes"])
def test_every_tab_copes_with_a_poor_embedding(tab, fixture, request):
    page = AppTest.from_file(PAGE, default_timeout=60)
    page.session_state["visitor"] = visitor = Visitor("session")
    visitor.vectors = Experiments(request.getfixturevalue(fixture))
    page.query_params.update(view=tab, vectors="Yours")
    page.run()
    assert not page.exception
    assert visitor.open_link.view.value == tab
    assert str(visitor.vectors.embedding) in [each.value for each in page.caption]
    assert not any("nan" in each.value.split() for each in page.markdown)


def test_a_link_holds_a_progression_spelled_for_its_opening():
    page = AppTest.from_file(PAGE, default_timeout=60)
    page.query_params.update(chords=["C#m", "Ab7"], notes=["C", "Eb", "F#", "Ab"])
    page.run()
    assert "**C#m** → **G#7**" in [each.value for each in page.markdown]
    assert page.subheader[0].value.startswith("G#7")
    page.query_params.clear()
    page.button(key="progression-undo").click().run()
    assert page.session_state["visitor"].open_link.query()["chords"] == ["C#m"]


def test_a_comparison_says_when_a_set_is_empty_or_someone_elses():
    page = AppTest.from_file(PAGE, default_timeout=60)
    chosen = "Pieces that I choose"
    page.query_params.update({"view": "Compare", "first": chosen, "second": chosen})
    page.query_params["second-pieces"] = "upload-0123456789"
    page.run()
    assert not page.exception
    assert "for the first set" in page.info[0].value
    assert "This link needs an uploaded score" in page.warning[0].value


@pytest.mark.parametrize("is_phone", [False, True])
@pytest.mark.parametrize("tab", TABS[1:])
def test_plotly_accepts_every_figure(tab, is_phone, monkeypatch):
    made = []
    monkeypatch.setattr(figures, "on_phone", lambda: is_phone)
    monkeypatch.setattr(figures, "_figure", lambda *spec: made.append(Figure(*spec)) or made[-1])
    page = AppTest.from_file(PAGE, default_timeout=60)
    page.query_params.update(view=tab, angles="true", distances="true")
    page.run()
    assert not page.exception
    assert len(made) == len(page.get("plotly_chart")) > 0
