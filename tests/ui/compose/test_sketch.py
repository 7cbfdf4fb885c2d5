import base64
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musiclib.corpus.builtin import BUILTIN_PIECES, builtin_piece
from musiclib.score.melody import melody
from musiclib.score.theory import ALL_KEYS, Key, Meter
from musiclib.ui.compose.link import opening_sketch
from musiclib.ui.compose.sketch import Note, Sketch

NOTES = st.builds(
    Note, st.integers(0, 12_000), st.integers(1, 200), st.integers(0, 127), st.integers(0, 1)
)
METERS = st.sampled_from(["4/4", "3/8", "7/16", "12/8", "4/2"]).map(Meter.parse)


@settings(max_examples=40, derandomize=True)
@given(st.lists(NOTES), st.sampled_from(ALL_KEYS), METERS, METERS, st.integers(0, 200))
def test_a_link_holds_any_sketch(notes, key, meter, other, pickup):
    sketch = Sketch((), 1, key, meter, pins=((24, "V7"),)).holding(notes).barred(other, pickup)
    assert Sketch.decoded(sketch.encoded()) == sketch


def test_a_link_of_version_1_still_opens():
    sketch = Sketch.decoded(
        "1.eNqNTkEKgDAM-4r0nOHa1eEL_MTYwasggv8_mDnYVWkIaZvQFtmmcz-uWyA-u0BjRMSKUlGa-ii6zEGkDDV07Wt"
        "jtmMydF-ZM5cXMAZDIBJPklKj3iuCvtJo05_f1AddvClv"
    )
    assert (str(sketch.key), sketch.bars, len(sketch.notes)) == ("F major", 8, 18)
    assert (sketch.notes[2], sketch.notes[-1]) == (Note(48, 36, 72), Note(408, 24, 70))


def packed(text):
    return "1." + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "2" + opening_sketch().encoded()[1:],
        opening_sketch().encoded()[:40],
        "1.é",
        packed("7"),
        packed("[" * 100_000),
        packed('["C major","4/4",100,0,1000000000,[],[],[],[],[]]'),
        packed('["C major","4/4",0,0,1,[],[],[],[],[]]'),
        packed('["C major","4/4",100,0,1,[],[0],[24.5],[60],[0]]'),
        packed('["C major","4/4",100,0,1,[],[0,-5],[24,24],[60,1],[0,0]]'),
        packed('["C major","4/4",100,0,1,[[0,"<b>"]],[],[],[],[]]'),
        packed('[3,"4/4",100,0,1,[],[],[],[],[]]'),
    ],
    ids=range(12),
)
def test_nonsense_in_a_link_is_refused(text):
    with pytest.raises(ValueError):  # noqa: PT011
        Sketch.decoded(text)


@pytest.mark.parametrize("title", list(BUILTIN_PIECES)[:5])
def test_a_piece_keeps_its_melody_on_the_grid(title):
    line = melody(builtin_piece(title))
    score = Sketch.of_line(line).score()
    assert score.pitch.tolist() == line.pitch.tolist()
    assert score.onset_quarters == pytest.approx(line.onset_quarters, abs=1 / 48)
    assert (score.key, score.pickup_quarters) == (line.key, line.pickup_quarters)


def test_transposing_moves_the_key_and_stops_at_the_ends_of_midi():
    sketch = opening_sketch()
    assert sketch.transposed(2).key == Key.parse("G major")
    assert sketch.transposed(2).transposed(-2) == sketch
    high = replace(sketch, notes=(Note(0, 24, 120),))
    assert high.transposed(12) == high
