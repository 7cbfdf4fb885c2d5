import io

import mido
import numpy as np
import pretty_midi
import pytest

from musiclib import read_score
from tests.notation import parse, rows

RHYTHM = [1, 0.5, 0.5, 1 / 3, 1 / 3, 1 / 3, 0.25, 0.25, 0.5, 1.5, 0.5, 2] * 4
WRITTEN = [
    (onset, length, 60 + index % 12)
    for index, (onset, length) in enumerate(zip(np.cumsum([0, *RHYTHM]), RHYTHM, strict=False))
]


def midi_file(notes):
    midi = pretty_midi.PrettyMIDI(resolution=480, initial_tempo=60)
    midi.instruments.append(pretty_midi.Instrument(0))
    midi.instruments[0].notes = [
        pretty_midi.Note(80, p, on, on + length) for on, length, p in notes
    ]
    file = io.BytesIO()
    midi.write(file)
    return file.getvalue()


@pytest.mark.parametrize("gate", [1, 0.998, 0.95, 0.8])
def test_notes_released_early_get_their_written_length(gate):
    score = parse(midi_file([(onset, length * gate, pitch) for onset, length, pitch in WRITTEN]))
    assert np.allclose(score.notes(), WRITTEN)


@pytest.mark.parametrize("seed", range(5))
def test_played_notes_are_put_on_the_grid(seed):
    random = np.random.default_rng(seed)
    played = [
        (max(0, onset + random.uniform(-0.04, 0.04)), length * random.uniform(0.85, 1.05), pitch)
        for onset, length, pitch in WRITTEN
    ]
    assert np.allclose(parse(midi_file(played)).notes(), WRITTEN)


def test_tempo_on_a_later_track(cases):
    assert read_score(cases / "tempo-on-second-track.mid").seconds(1) == 1


def test_wrappers_padding_and_unknown_chunks_are_passed_over():
    plain = midi_file(WRITTEN)
    odd = (
        b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + plain[:14] + b"XFIH\0\0\0\2hi" + plain[14:] + b"\x1a" * 9
    )
    assert rows(parse(odd)) == rows(parse(plain))


def test_a_track_name_in_an_old_encoding():
    midi = mido.MidiFile(file=io.BytesIO(midi_file(WRITTEN)))
    midi.tracks[-1].insert(0, mido.MetaMessage("track_name", name="Flûte"))
    file = io.BytesIO()
    midi.save(file=file)
    assert parse(file.getvalue()).part_names[0].startswith("Fl")


def test_agrees_with_pretty_midi(data):
    files = (
        sorted(data.glob("chorales185/*.mid"))[::10] + sorted(data.glob("midi/folk*/*.mid"))[::100]
    )
    for file in files:
        midi, score = pretty_midi.PrettyMIDI(str(file)), read_score(file)
        notes = [note for each in midi.instruments for note in each.notes]
        theirs = sorted((midi.time_to_tick(n.start) / midi.resolution, n.pitch) for n in notes)
        assert np.allclose(np.column_stack([score.onset_quarters, score.pitch]), theirs, atol=0.005)
    assert len(files) > 20
