"""A class of thirty on one server.

For a shorter trial, which is not saved: ``python -m benchmarks.classroom --minutes 2``.
"""

import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np
import psutil

from benchmarks.browser import serve
from benchmarks.browser_tab import browser_tab
from benchmarks.controls import PATIENCE_S, TRAIN, Answer, Control, Tab, tours
from benchmarks.report import section
from benchmarks.vocals_speed import four_minute_song
from benchmarks.websocket_tab import websocket_tab
from musiclib.evidence import Benchmark, Column, Comparison, Entry
from training.outside_data import data_folder

STUDENTS, BROWSERS, MINUTES = 30, 2, 10

_ARRIVING_S = 20
_THINKING_S = (7, 13)  # from the start of one action to that of the next
_UPLOADING_S = (60, 60)


@dataclass(frozen=True)
class Plan:
    """A visitor's first link, what they go on to do, and the range of seconds between actions."""

    link: str
    controls: Iterable[Control]
    pause_s: tuple[float, float]
    in_browser: bool = False


@dataclass
class Record:
    """What is measured while the class is at work."""

    answers: list[tuple[Plan, Control, Answer]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    peak_mb: float = 0
    cpu_share: float = 0  # of one core

    def use(self, tab: Tab, plan: Plan, control: Control) -> None:
        try:
            self.answers.append((plan, control, tab.use(control)))
            self.errors += [f"{control}: {each}" for each in tab.errors()]
        except Exception as error:  # No answer, or no such control: the class goes on.
            self.errors.append(f"{control}: {error!r}")


def _tour(chance: random.Random) -> Iterator[Control]:
    """Every page's controls, with the pages in any order."""
    for page, controls in chance.sample(list(tours().items()), len(tours())):
        yield from (Control("page", page), *controls)
        if page == "Harmony":
            yield TRAIN


def _plans(folder: Path) -> list[Plan]:
    mp3, songs = four_minute_song("mp3", "libmp3lame"), []
    for number in range(2 * MINUTES):
        songs.append(folder / f"{number}.mp3")
        songs[-1].write_bytes(mp3[: len(mp3) - 10_000 * number])
    scores = sorted(data_folder().glob("scores/piano/**/*.mxl"))
    scores = random.Random(0).sample(scores, 3 * MINUTES)
    links = ("vocals", "vocals", "score", "generate", "harmony?view=Follow+a+piece")
    uploads = [Control("upload", value=file) for file in songs + scores]
    students = [
        Plan(f"generate?seed={100 * n}", _tour(random.Random(n)), _THINKING_S, n < BROWSERS)
        for n in range(STUDENTS)
    ]
    return students + [
        Plan(link, uploads[n * MINUTES : (n + 1) * MINUTES], _UPLOADING_S)
        for n, link in enumerate(links)
    ]


def _attend(url: str, plan: Plan, chance: random.Random, minutes: float, record: Record) -> None:
    time.sleep(chance.uniform(0, _ARRIVING_S))
    with (browser_tab if plan.in_browser else websocket_tab)(url, plan.link) as tab:
        record.errors += tab.errors()
        end = time.monotonic() + 60 * minutes
        due = time.monotonic() + chance.uniform(0, sum(plan.pause_s) / 2)
        for control in plan.controls:
            time.sleep(max(0, min(due, end) - time.monotonic()))
            if time.monotonic() >= end:
                return
            due = time.monotonic() + chance.uniform(*plan.pause_s)
            record.use(tab, plan, control)


def teach(minutes: float) -> Record:
    """Let everyone arrive at a new server, and follow their plan for this long."""
    record = Record()
    with tempfile.TemporaryDirectory() as folder, serve() as server:
        plans, process = _plans(Path(folder)), psutil.Process(server.pid)
        process.cpu_percent()  # which starts its clock
        with ThreadPoolExecutor(len(plans)) as pool:
            visits = [
                pool.submit(_attend, server.url, plan, random.Random(seed), minutes, record)
                for seed, plan in enumerate(plans)
            ]
        record.errors += [repr(error) for each in visits if (error := each.exception())]
        record.cpu_share, record.peak_mb = process.cpu_percent() / 100, server.peak_mb()
    return record


def _entry(label: str, answers: list[Answer]) -> Entry:
    if not answers:
        return Entry(label, [None] * 5)
    shown, playable = np.array([(each.shown_s, each.playable_s) for each in answers]).T
    waits = np.percentile(shown, [50, 95, 100])
    return Entry(label, [*waits, 100 * np.mean(shown <= 1), 100 * np.mean(playable <= 1)])


def run(minutes: float = MINUTES) -> list[Comparison]:
    record = teach(minutes)
    slowest = sorted(record.answers, key=lambda each: -each[2].shown_s)[:30]
    print(*(f"{a.shown_s:5.2f} {control}" for _, control, a in slowest), *record.errors, sep="\n")
    groups = {
        f"All {len(record.answers):,} actions": lambda plan, control: True,
        "Those in Chromium": lambda plan, control: plan.in_browser,
        "Uploads": lambda plan, control: control.kind == "upload",
        "Training word2vec": lambda plan, control: control == TRAIN,
    }
    entries = [
        _entry(label, [answer for *action, answer in record.answers if belongs(*action)])
        for label, belongs in groups.items()
    ]
    comparison = Comparison(
        title="Can one server hold a class of thirty?",
        answer=(
            f"{entries[0].values[3]:.0f}% of actions were answered within a second, with "
            f"{len(record.errors) or 'no'} errors. The server took at most {record.peak_mb:.0f} MB "
            f"and, on average, {record.cpu_share:.0%} of one core."
        ),
        measure="Time until the result is shown",
        columns=[
            *(Column(heading, "s", 2) for heading in ("Median", "95% within", "Worst")),
            *(Column(heading, "%") for heading in ("Shown in 1 s", "Playable in 1 s")),
        ],
        entries=entries,
        method=(
            f"For {minutes:g} minutes, {STUDENTS} students tour the pages, each in their own order "
            "and with their own seed, and use a control about every ten seconds. Five more "
            "visitors each upload a four-minute MP3 or a piano score every minute. Since students "
            f"have their own laptops, only {BROWSERS} use Chromium here. The rest speak "
            "Streamlit's websocket protocol, and fetch every picture and sound. An error is an "
            f"error message, an exception, or no answer in {PATIENCE_S} s. Memory is the resident "
            "peak."
        ),
        sources="The uploads are from `scores/piano`, and Joshua Morin's “On the Run”.",
        caveat=(
            "A websocket client's time leaves out the browser's drawing, and it loads no scripts. "
            "All the clients share the server's cores, with no network between them."
        ),
    )
    return [comparison]


@click.command(help=__doc__)
@click.option("--minutes", default=2.0, type=click.FloatRange(0.2, MINUTES))
def main(minutes: float) -> None:
    (comparison,) = run(minutes)
    click.echo(section(comparison, Benchmark("classroom", "this machine", [comparison])))


if __name__ == "__main__":
    main()
