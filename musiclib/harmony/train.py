"""Training skip-gram word2vec (Mikolov et al. 2013) on slices, with gensim."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.settings import OURS, EmbeddingSettings
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, beat_slices, transposed
from musiclib.score.model import Ints, Score

Progress = Callable[[float], object]

_DUMMY_WORD = "dummy"
_LONGEST_SENTENCE = 10_000  # gensim silently drops what comes after
_WORDS_TO_LEARN_FROM = 800_000  # what automatic epochs aim at
_AUTOMATIC_EPOCHS = (2, 100)
_PROGRESS_STEPS = 50


def train_embedding(
    scores: Iterable[Score], settings: EmbeddingSettings = OURS, *, progress: Progress | None = None
) -> Embedding:
    """Train on these pieces. The same pieces and settings give the same vectors.

    ``progress`` is called now and then with the share that is done.
    """
    return train_on_slices([beat_slices(score) for score in scores], settings, progress=progress)


def require_gensim() -> None:
    """Refuse to train where gensim is missing, as it is on Python 3.14."""
    if find_spec("gensim") is None:
        raise MusiclibError(
            "Training needs the gensim package, which is not installed here; "
            "it runs on Python 3.11 to 3.13."
        )


def train_on_slices(
    pieces: Sequence[Ints], settings: EmbeddingSettings = OURS, *, progress: Progress | None = None
) -> Embedding:
    """Train on each piece's slices. Silent beats are skipped, and no window spans two pieces."""
    require_gensim()
    from gensim.models import Word2Vec

    random = np.random.default_rng(settings.seed)
    sentences = _sentences(pieces, settings, random)
    counts = np.zeros(SLICE_COUNT, np.int64)
    for sentence in sentences:
        counts += np.bincount(sentence, minlength=SLICE_COUNT)
    kept = np.argsort(-counts, kind="stable")[: min(settings.vocabulary, np.count_nonzero(counts))]
    if len(kept) < 2:
        raise MusiclibError("There is too little music to train on; add a longer piece.")
    if not settings.epochs:
        epochs = np.clip(round(_WORDS_TO_LEARN_FROM / counts.sum()), *_AUTOMATIC_EPOCHS)
        settings = replace(settings, epochs=int(epochs))

    words = np.full(SLICE_COUNT, _DUMMY_WORD, dtype=object)
    words[kept] = list(map(str, kept))
    frequencies = dict(zip(words[kept], counts[kept].tolist(), strict=True))
    if left_out := int(counts.sum() - counts[kept].sum()):
        frequencies[_DUMMY_WORD] = left_out
    model = Word2Vec(
        sg=1,
        vector_size=settings.size,
        window=settings.window,
        sample=settings.subsample,
        min_count=1,
        seed=settings.seed,
        alpha=settings.learning_rate,
        workers=1,  # more threads would race, and the seed would no longer fix the result
    )
    model.build_vocab_from_freq(frequencies)

    # Short calls, with the rate falling to zero across them, let the caller's thread show progress.
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(settings.epochs)])
    steps = np.array_split(order, min(_PROGRESS_STEPS, len(order)))
    rates = np.linspace(settings.learning_rate, 0, len(steps) + 1)
    for done, step in enumerate(steps, 1):
        batch = [words[sentences[index]].tolist() for index in step]
        model.train(
            batch,
            total_examples=len(batch),
            epochs=1,
            start_alpha=rates[done - 1],
            end_alpha=max(rates[done], 1e-4),
        )
        if progress:
            progress(done / len(steps))

    dummy = model.wv[_DUMMY_WORD].copy() if left_out else np.zeros(settings.size, np.float32)
    return Embedding(kept, model.wv[words[kept]], counts[kept], dummy, settings, len(pieces))


def _sentences(
    pieces: Sequence[Ints], settings: EmbeddingSettings, random: np.random.Generator
) -> list[np.ndarray]:
    sounding = [piece[piece != SILENCE] for piece in pieces]
    sentences = [
        transposed(piece[start : start + _LONGEST_SENTENCE], semitones).astype(np.uint16)
        for piece in sounding
        for start in range(0, len(piece) - 1, _LONGEST_SENTENCE)
        for semitones in range(12 if settings.all_keys else 1)
    ]
    if settings.shuffled and sentences:
        ends = np.cumsum([len(sentence) for sentence in sentences])
        return np.split(random.permutation(np.concatenate(sentences)), ends[:-1])
    return sentences
