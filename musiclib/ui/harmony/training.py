"""The Train tab: make an embedding, load a saved one, and save or export the one on show."""

from functools import partial

import streamlit as st

from musiclib.errors import MusiclibError
from musiclib.harmony import export
from musiclib.harmony.experiments.findings import chord_finding, key_finding
from musiclib.harmony.experiments.suite import Experiments
from musiclib.harmony.settings import OURS, RANGES, EmbeddingSettings
from musiclib.harmony.storage import embedding_bytes, parse_embedding
from musiclib.harmony.train import require_gensim, train_embedding
from musiclib.ui.harmony.choice import adopt
from musiclib.ui.page import heavy, problems
from musiclib.ui.pieces import TrainingSet, choose_training_set

_MOST_BEATS = 150_000
_LOADED = "_harmony-loaded"
_FILES = {
    "Musiclib file": (embedding_bytes, "embedding.npz"),
    "gensim text": (export.word2vec_text, "vectors.txt"),
    "Projector vectors": (export.projector_vectors, "vectors.tsv"),
    "Projector labels": (export.projector_labels, "vectors.metadata.tsv"),
}


def show_training(subject: Experiments) -> None:
    """Training on the left; on the right, how the vectors on show do, and their files."""
    making, keeping = st.columns(2, gap="large")
    with making:
        music, settings = choose_training_set(), _choose_settings()
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
        status = st.container()
    with keeping:
        _show_files(subject)
    with status, problems():
        require_gensim()
        if pressed:
            _train(music, settings)


def _choose_settings() -> EmbeddingSettings:
    left, right = st.columns(2)
    window = left.slider(
        "Window", 1, 12, OURS.window, key="window", bind="query-params", help="Beats either side."
    )
    size = right.select_slider(
        "Size",
        (2, 4, 8, 16, 32, 64, 128, 256),
        OURS.size,
        key="size",
        bind="query-params",
        help="Dimensions in a vector.",
    )
    vocabulary = left.select_slider(
        "Vocabulary",
        (50, 100, 200, 500, 1000, 2000, OURS.vocabulary),
        OURS.vocabulary,
        key="vocabulary",
        bind="query-params",
        help="How many of the commonest slices get a vector. The rest share a dummy word.",
    )
    seed = right.number_input("Seed", *RANGES["seed"], OURS.seed, key="seed", bind="query-params")
    all_keys = st.toggle("Every piece in all 12 keys", True, key="all-keys", bind="query-params")
    return EmbeddingSettings(
        window=window, size=size, vocabulary=vocabulary, all_keys=all_keys, seed=seed
    )


def _train(music: TrainingSet, settings: EmbeddingSettings) -> None:
    if sum(len(score.beat_starts_quarters()) for score in music.scores) > _MOST_BEATS:
        raise MusiclibError(
            f"This page trains on up to {_MOST_BEATS:,} beats; choose fewer pieces, "
            "or use musiclib harmony train."
        )
    with heavy("Training…"):
        bar = st.progress(0.0)
        embedding = train_embedding(music.scores, settings, progress=bar.progress)
    adopt(embedding)


def _show_files(subject: Experiments) -> None:
    st.subheader(f"On show: {subject.label.lower()}", anchor=False)
    st.markdown(chord_finding(subject, "major"))
    st.markdown(key_finding(subject, "major"))
    st.caption("Every tab uses the vectors on show. Save them, or take them to another tool.")
    with st.container(horizontal=True, gap="xsmall"):
        for label, (write, name) in _FILES.items():
            content = partial(write, subject.embedding)
            st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
    file = st.file_uploader("Load a Musiclib file (.npz)", key="embedding-upload")
    if file and file.file_id != st.session_state.get(_LOADED):
        with problems():
            embedding = parse_embedding(file.getvalue(), file.name)
            st.session_state[_LOADED] = file.file_id
            adopt(embedding)
