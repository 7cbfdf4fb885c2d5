import numpy as np
import pytest

from musiclib.harmony.numerals import QUALITIES
from training.analysis.dcml import parse_labels
from training.analysis.pieces import dcml_piece


@pytest.mark.parametrize(
    ("texts", "key", "root", "quality", "bass"),
    [
        (["a.V{"], 21, 4, "major", 4),
        ([".Eb.I[V65(4)/ii]|HC}"], 3, 0, "dominant seventh", 4),
        (["c.i", "III.ii%43"], 3, 5, "half-diminished seventh", 11),
        (["c.#viio2-V7", "}"], 12, 11, "diminished seventh", 8),
        (["C.I", "V/V.V(64)"], 2, 9, "cadential six-four", 9),
        (["C.Ger6/vi"], 0, 5, "German sixth", 5),
        (["Db.bVI.I6"], 9, 9, "major", 1),
    ],
)
def test_dcml_labels(texts, key, root, quality, bass):
    assert list(parse_labels(texts))[-1] == (key, root, list(QUALITIES).index(quality), bass)


@pytest.fixture(scope="module")
def repeated():
    """C and G, repeated, and then half a bar each of Am and F."""

    def chord(label, step):
        pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>"
        return (
            f"<harmony><function>{label}</function><kind>none</kind></harmony>"
            f"<note>{pitch}<duration>2</duration></note>"
        )

    musicxml = (
        '<score-partwise><part id="a"><measure><attributes><divisions>1</divisions></attributes>'
        f'{chord("C.I", "C")}{chord("V", "G")}<barline><repeat direction="backward"/></barline>'
        f"</measure><measure>{chord('vi.i', 'A')}{chord('VI', 'F')}</measure></part>"
        "</score-partwise>"
    )
    return dcml_piece(musicxml.encode(), "Test", "Nobody")


def test_labels_follow_the_repeats(repeated):
    labels = repeated.labels_by_beat(repeated.score)
    assert labels[:, 1].tolist() == [0, 0, 7, 7, 0, 0, 7, 7, 9, 9, 5, 5]
    assert labels[:, 0].tolist() == [0] * 8 + [21] * 4


@pytest.mark.training
def test_training_is_seeded_and_numpy_runs_what_torch_learned(repeated, monkeypatch):
    pytest.importorskip("torch")
    from musiclib.harmony.analysis.decoding import decode
    from musiclib.harmony.analysis.features import BeatFeatures
    from musiclib.harmony.analysis.network import logits_by_window
    from training.analysis import fit

    for name, value in {"_BATCH_BEATS": 24, "_WARM_UP_STEPS": 1, "_OTHER_RATE": 0.02}.items():
        monkeypatch.setattr(fit, name, value)
    first, second = (fit.fit([repeated], steps=2) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    weights = fit.fit([repeated], steps=40)
    found = decode(logits_by_window(BeatFeatures(repeated.score), weights), repeated.score)
    assert (found == repeated.labels_by_beat(repeated.score))[:, 1].mean() > 0.8
