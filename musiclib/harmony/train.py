"""Training skip-gram word2vec (Mikolov et al. 2013) on slices, with gensim."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from musiclib.errors import MusiclibError
from musiclib.harmony.embedding import Embedding
from musiclib.harmony.settings import OURS, EmbeddingSettings
from musiclib.harmony.slices import SILENCE, SLICE_COUNT, beat_slices, transposed
from musiclib.score.io.pieces import Music, as_pieces
from musiclib.score.model import Ints

Progress = Callable[[float], object]

_DUMMY_WORD = "dummy"
# gensim silently drops the words of a batch after the 10,000th. A batch stops at the first end of
# a sentence past this many words, and no sentence is longer, so it never reaches that limit.
_BATCH_WORDS = 5000
_FEWEST_BATCHES = 50  # so that the learning rate falls smoothly on a small set too
_WORDS_TO_LEARN_FROM = 800_000  # what automatic epochs aim at
_AUTOMATIC_EPOCHS = (2, 100)


def train_embedding(
    scores: Music,
    settings: EmbeddingSettings = OURS,
    *,
    progress: Progress | None = None,
) -> Embedding:
    """Train a vector for each slice of some music.

    Parameters
    ----------
    scores : Score, path, or an iterable of these
        A path names a score file or a folder of them.
    settings : EmbeddingSettings
    progress : callable, optional
        Called on the caller's thread, every few thousand beats, with the share done from 0 to 1.
        An exception that it raises ends the training at once.

    Returns
    -------
    Embedding
        The same music and settings give the same vectors.

    Examples
    --------
    >>> from musiclib import Score
    >>> tune = Score.from_notes([(0, 1, 60), (1, 1, 67)])
    >>> train_embedding(tune, EmbeddingSettings(size=8))
    <Embedding: 12 slices in 8 dimensions, from 1 piece in all 12 keys>
    """
    return train_on_slices(list(map(beat_slices, as_pieces(scores))), settings, progress=progress)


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
    """Train on music that is already cut into slices.

    Parameters
    ----------
    pieces : sequence of ndarray of int, each of shape (beats,)
        Silent beats are skipped, and no context window spans two pieces.
    settings : EmbeddingSettings
    progress : callable, optional
        As for ``train_embedding``.

    Returns
    -------
    Embedding
    """
    require_gensim()
    from gensim.models import Word2Vec
    from gensim.models.word2vec_inner import train_batch_sg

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
    )
    model.build_vocab_from_freq(frequencies)

    # ``model.train`` would run the same routine on threads of its own, which cannot be stopped.
    total, done = int(counts.sum()) * settings.epochs, 0
    batch_words = min(_BATCH_WORDS, total // _FEWEST_BATCHES)
    workspace = np.zeros(settings.size, np.float32)
    for batch in _batches(sentences, settings.epochs, batch_words, random):
        rate = settings.learning_rate * (1 - done / total)
        train_batch_sg(model, [words[each].tolist() for each in batch], rate, workspace, False)
        done += sum(map(len, batch))
        if progress:
            progress(done / total)

    dummy = model.wv[_DUMMY_WORD].copy() if left_out else np.zeros(settings.size, np.float32)
    return Embedding(kept, model.wv[words[kept]], counts[kept], dummy, settings, len(pieces))


def _sentences(
    pieces: Sequence[Ints], settings: EmbeddingSettings, random: np.random.Generator
) -> list[np.ndarray]:
    """Each piece's sounding beats in each key that is trained on, shuffled for a control."""
    sentences = []
    for piece in pieces:
        for semitones in range(12 if settings.all_keys else 1):
            beats = transposed(piece[piece != SILENCE], semitones).astype(np.uint16)
            if settings.shuffled == "within":
                random.shuffle(beats)
            starts = range(0, len(beats) - 1, _BATCH_WORDS)
            sentences += [beats[start : start + _BATCH_WORDS] for start in starts]
    if settings.shuffled and settings.shuffled != "within" and sentences:
        ends = np.cumsum([len(sentence) for sentence in sentences])
        return np.split(random.permutation(np.concatenate(sentences)), ends[:-1])
    return sentences


def _batches(
    sentences: list[np.ndarray], epochs: int, batch_words: int, random: np.random.Generator
) -> Iterator[list[np.ndarray]]:
    """The sentences in a new order for each epoch, in batches of about ``batch_words`` words."""
    batch, length = [], 0
    for _ in range(epochs):
        for index in random.permutation(len(sentences)).tolist():
            batch.append(sentences[index])
            length += len(sentences[index])
            if length >= batch_words:
                yield batch
                batch, length = [], 0
    if batch:
        yield batch
