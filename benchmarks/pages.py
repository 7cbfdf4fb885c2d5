"""How long each page takes to answer its controls, in Chromium."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from benchmarks.browser import serve
from benchmarks.browser_tab import browser_tab
from benchmarks.controls import TRAIN, Answer, Control, Tab, tours
from musiclib.evidence import Column, Comparison, Entry, Kind
from training.outside_data import data_folder

_UPLOADS = 7


def _use(tab: Tab, control: Control) -> Answer:
    answer = tab.use(control)
    if errors := tab.errors():
        raise RuntimeError(f"{control} gave {errors}.")
    print(f"{answer.shown_s:5.2f} {answer.playable_s:5.2f} {control}")
    return answer


def _entry(label: str, answers: Sequence[Answer], kind: Kind = "ours") -> Entry:
    times = [each.shown_s for each in answers], [each.playable_s for each in answers]
    return Entry(label, [of(each) for each in times for of in (statistics.median, max)], kind)


def _piano_scores() -> list[Path]:
    """Scores of evenly spaced ranks in size, from the smallest to the largest."""
    files = sorted(data_folder().glob("scores/piano/**/*.mxl"), key=lambda f: f.stat().st_size)
    return [files[(len(files) - 1) * rank // (_UPLOADS - 1)] for rank in range(_UPLOADS)]


def run() -> list[Comparison]:
    by_page, page_changes = {}, []
    with serve() as server, browser_tab(server.url) as tab:
        for page, controls in tours().items():
            page_changes.append(_use(tab, Control("page", page)))
            by_page[page] = [_use(tab, control) for control in controls]
            if page == "Harmony":
                training = _use(tab, TRAIN)
    with serve() as server, browser_tab(server.url, "score") as tab:
        uploads = [_use(tab, Control("upload", value=file)) for file in _piano_scores()]
    bare_page = Path(__file__).with_name("bare_page.py")
    with serve(script=bare_page) as server, browser_tab(server.url) as tab:
        bare = [tab.use(Control("slider", "Number", 1)) for _ in range(10)]

    every = [answer for answers in by_page.values() for answer in answers]
    overall = _entry(f"All {len(every)} uses of a control", every)
    median_s, worst_s, playable_s, _ = overall.values
    comparison = Comparison(
        title="How quickly does a page answer?",
        answer=(
            f"A control's result is on the screen in a median of {median_s:.2f} s, and at worst "
            f"{worst_s:.2f} s. Its sound can play after a median of {playable_s:.2f} s."
        ),
        measure="Time to answer (lower is better)",
        columns=[
            Column(heading, "s", 2)
            for heading in ("Shown, median", "Shown, worst", "Playable, median", "Playable, worst")
        ],
        entries=[
            overall,
            _entry("A Streamlit page with only a slider", bare, "baseline"),
            *(_entry(f"On {page}", answers) for page, answers in by_page.items() if answers),
            _entry("Opening a page for the first time", page_changes),
            _entry("Uploading a piano score", uploads),
            _entry("Training word2vec", [training]),
        ],
        method=(
            "One visitor tours a newly started server in Chromium, with the built-in music, and "
            "first uses count. The browser's clock runs from the click or key press. A result is "
            "shown once the page has finished running and every picture, chart and line of sheet "
            "music is painted, and playable once every player has also loaded its sound. The last "
            "three rows are not in the first."
        ),
        sources=f"The uploads are {_UPLOADS} of `scores/piano`, from its smallest to its largest.",
        caveat="The browser shares the server's cores, and there is no network between them.",
    )
    return [comparison]
