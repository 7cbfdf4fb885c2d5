"""The Train tab: make an embedding, load a saved one, and save or export the one on show."""

import math
from functools import partial

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.harmony import export
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.names import TRIADS
from musiclib.harmony.storage import embedding_bytes, parse_embedding
from musiclib.harmony.train import require_gensim, train_embedding
from musiclib.progress import Progress
from musiclib.score.model import Score
from musiclib.ui import widgets
from musiclib.ui.charts import chart
from musiclib.ui.harmony.figures import map_figure
from musiclib.ui.harmony.layout import (
    describe_vectors,
    download_menu,
    say_vectors_missing,
    vectors_switch,
)
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.page import problems
from musiclib.ui.pieces import say_if_private
from musiclib.ui.server.jobs import Job
from musiclib.ui.state.visitor import visitor
from musiclib.ui.training import TrainingSet, choose_training_set
from musiclib.ui.uploads import uploader

_MOST_BEATS = 150_000
_TRAINING = "Training word2vec"
_FILES = {
    "Musiclib file": (embedding_bytes, "embedding.npz"),
    "gensim text": (export.word2vec_text, "vectors.txt"),
    "Projector vectors": (export.projector_vectors, "vectors.tsv"),
    "Projector labels": (export.projector_labels, "vectors.metadata.tsv"),
}


def show_training(link: HarmonyLink) -> None:
    """The vectors on show, with their map and their files, beside the settings for new ones."""
    showing, making = st.columns(2, gap="medium")
    with showing:
        if subject := link.subject():
            _show_vectors(subject, link)
        else:
            say_vectors_missing()
            vectors_switch(link)
    with making, problems():
        music = choose_training_set()
        _choose_settings(link)
        require_gensim()
        is_ready = music.are_here() and not visitor().jobs.is_doing(_TRAINING)
        icon = ":material/play_arrow:"
        if widgets.pressed("Train", type="primary", icon=icon, disabled=not is_ready) and is_ready:
            _start_training(music, link)
        if subject and subject is link.visitor.vectors:
            st.caption("Your vectors are on show, here and in the map and the experiments.")
        say_if_private(music.pieces)
    with making:
        uploader(
            "Load a Musiclib file (.npz)",
            key="embedding-upload",
            read=lambda upload, _: [parse_embedding(upload.content(), upload.name)],
            keep=lambda embedding, _: link.adopt(embedding),
            remove=link.give_up,
            many=False,
        )


def _choose_settings(link: HarmonyLink) -> None:
    left, right = st.columns(2)
    with left:
        widgets.slider(link.window, "Window", help="Beats either side.")
        widgets.select_slider(
            link.vocabulary,
            "Vocabulary",
            help="How many of the commonest slices get a vector. The rest share a dummy word.",
        )
    with right:
        widgets.select_slider(link.size, "Size", help="Dimensions in a vector.")
        widgets.number_input(link.seed, "Seed")
    widgets.toggle(link.all_keys, "Every piece in all 12 keys")


def check_size(scores: list[Score], *, instead: str) -> None:
    """Refuse more music than a page trains on, and say what to use ``instead``."""
    if sum(len(score.beat_starts_quarters()) for score in scores) > _MOST_BEATS:
        raise MusiclibError(
            f"This page trains on up to {_MOST_BEATS:,} beats; choose fewer pieces, "
            f"or use {instead}."
        )


def _start_training(music: TrainingSet, link: HarmonyLink) -> None:
    scores, settings = music.scores(), link.settings()
    check_size(scores, instead="musiclib harmony train")

    def train(progress: Progress) -> list[Embedding]:
        return [train_embedding(scores, settings, progress=progress)]

    visitor().jobs.add(Job(_TRAINING, train, link.adopt))


def _show_vectors(subject: Experiments, link: HarmonyLink) -> None:
    embedding = subject.embedding
    chart(map_figure(embedding, TRIADS[embedding.knows(TRIADS)], height=320), key="trained")
    correlation = subject.keys["major"].correlation
    st.markdown(
        f"**{subject.label}** · chord test: {subject.chords['major'].outcome}"
        + f" · circle of fifths: correlation {correlation:.3f}" * (not math.isnan(correlation))
    )
    describe_vectors(link, subject)
    download_menu(
        {label: (name, partial(write, embedding)) for label, (write, name) in _FILES.items()}
    )
