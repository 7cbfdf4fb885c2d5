"""The score library on a page: listing scores, fetching them into a capped cache, using them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

from musiclib.corpus.catalogue import SOURCES, Entry, catalogue
from musiclib.corpus.download import LAYOUT_VERSION, Patience, download_scores, library_folder
from musiclib.errors import MusiclibError
from musiclib.files import cache_folder, trim_folder
from musiclib.limits import MEGABYTE, PAGE_LIMITS
from musiclib.score.io.read import parse_scores, score_file_bytes
from musiclib.score.model import Score
from musiclib.ui.charts import PALETTE, chart
from musiclib.ui.page import heavy, plain, problems, remember
from musiclib.ui.shelf import shelve, show_piece

MOST_AT_ONCE = 100

_CACHE_BYTES = 200 * MEGABYTE  # before each batch
_PAGE_PATIENCE = Patience(attempts=3, first_pause_s=0.5, silence_s=8)


def composers_chart(entries: Sequence[Entry]) -> None:
    """Who wrote the scores that were found."""
    names, counts = zip(*Counter(entry.composer for entry in entries).most_common(12), strict=True)
    bars = go.Bar(
        x=counts, y=names, text=counts, orientation="h", marker_color=PALETTE[0], hoverinfo="skip"
    )
    layout = {"title": "Scores by composer", "height": 90 + 28 * len(names)}
    chart(go.Figure(bars, layout).update_yaxes(autorange="reversed"))


def tick_scores(entries: Sequence[Entry]) -> list[Entry]:
    """A tick box for each score, with its terms. Returns those ticked."""
    ticked = []
    for entry in entries:
        facts = [entry.instrumentation, SOURCES[entry.source].credit, entry.licence]
        facts += ["downloaded"] * bool(_downloaded_path(entry))
        label = f"{plain(entry.label)}  \n:small[:gray[{' · '.join(facts)}]]"
        if st.checkbox(label, key=f"tick-{entry.source}-{entry.path}"):
            ticked.append(entry)
    return ticked


def fetch(entries: Sequence[Entry]) -> None:
    """Download scores with a progress bar. A failure is named, and the rest go on."""
    mine = my_downloads()
    missing = [entry for entry in entries if not _downloaded_path(entry)]
    mine |= {entry: None for entry in entries if entry not in missing}
    errors = []
    with heavy("Downloading…", queue="network"):
        trim_folder(_cache(), _CACHE_BYTES)
        progress = st.progress(0.0)
        with closing(download_scores(missing, _cache(), patience=_PAGE_PATIENCE)) as downloads:
            for count, done in enumerate(downloads, 1):
                progress.progress(count / len(missing), f"{count} of {len(missing)}")
                if done.error:
                    errors.append(done.error)
                else:
                    mine[done.entry] = None
        progress.empty()
    for error in errors[:5]:
        st.error(plain(error), icon=":material/error:")
    if len(errors) > 5:
        st.error(f"{len(errors) - 5} more were not downloaded.", icon=":material/error:")


def my_downloads() -> dict[Entry, None]:
    """The scores that this visitor has fetched, in order."""
    return st.session_state.setdefault("_downloads", {})


def open_on_score_page(entry: Entry) -> None:
    """Make a downloaded score the chosen piece, and go to see it."""
    with heavy("Reading…"):
        show_piece(shelve([_read(entry)])[0])
    st.switch_page("app_pages/score.py")


def choose_downloaded(*, key: str) -> tuple[Score, ...]:
    """A choice among downloaded scores, at first this visitor's own."""
    available = remember(f"{key}-list", len(my_downloads()), _all_downloaded)
    if not available:
        st.page_link("app_pages/library.py", label="Download some scores first")
        return ()
    chosen = st.multiselect(
        "Scores",
        available,
        ([entry for entry in my_downloads() if entry in available] or available[:10])[
            -MOST_AT_ONCE:
        ],
        lambda entry: entry.label,
        key=f"{key}-{len(my_downloads())}",
        max_selections=MOST_AT_ONCE,
    )
    return remember(key, tuple(chosen), lambda: _read_all(chosen))


def _cache() -> Path:
    return cache_folder("library") / LAYOUT_VERSION


def _downloaded_path(entry: Entry) -> Path | None:
    paths = (folder / entry.file_name for folder in (library_folder(), _cache()))
    return next(filter(Path.is_file, paths), None)


def _all_downloaded() -> list[Entry]:
    names = {file.name for folder in (library_folder(), _cache()) for file in folder.glob("*/*/*")}
    return [entry for entry in catalogue() if entry.file_name.rpartition("/")[2] in names]


def _read(entry: Entry) -> Score:
    if not (path := _downloaded_path(entry)):
        raise MusiclibError(f"{entry.label} has left the cache; download it again.")
    score = parse_scores(score_file_bytes(path), entry.label, limits=PAGE_LIMITS)[0]
    return replace(score, title=entry.label)


def _read_all(entries: Sequence[Entry]) -> tuple[Score, ...]:
    scores: list[Score] = []
    with heavy("Reading the scores…"):
        for entry in entries:
            with problems():
                scores.append(_read(entry))
            if sum(map(len, scores)) > PAGE_LIMITS.notes:
                scores.pop()
                st.warning(f"Only the first {len(scores)} fit in {PAGE_LIMITS.notes:,} notes.")
                break
    return tuple(scores)
