from hypothesis import strategies as st

from musiclib import Key, Meter, Score

COMMON_LENGTHS = [
    1 / 8,
    1 / 6,
    1 / 5,
    1 / 4,
    1 / 3,
    3 / 8,
    1 / 2,
    2 / 3,
    3 / 4,
    1,
    1.5,
    1.75,
    2,
    3,
    4,
    6,
]


@st.composite
def melodies(draw, lengths=COMMON_LENGTHS):
    notes, time = [], 0
    steps = st.tuples(
        st.sampled_from([0, 0, 0, *lengths]), st.sampled_from(lengths), st.integers(40, 90)
    )
    for rest, length, pitch in draw(st.lists(steps, min_size=1, max_size=20)):
        notes.append((time + rest, length, pitch))
        time += rest + length
    meter = draw(st.sampled_from([Meter(4, 4), Meter(3, 4), Meter(6, 8), Meter(5, 8)]))
    pickup = draw(st.sampled_from([0, 0.5, 1]))
    key = Key(draw(st.integers(-7, 7)), draw(st.sampled_from(["major", "minor"])))
    return Score.from_notes(notes, meter=meter, pickup_quarters=pickup, tempo_bpm=72, key=key)


@st.composite
def textures(draw):
    """Chords, overlaps and unisons, in twelfths of a quarter."""
    note = st.tuples(
        st.integers(0, 96), st.integers(1, 48), st.sampled_from([36, 55, 60, 61, 64, 88])
    )
    notes = draw(st.lists(note, min_size=1, max_size=8))
    return Score.from_notes([(onset / 12, length / 12, pitch) for onset, length, pitch in notes])
