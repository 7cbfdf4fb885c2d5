import io

import mido
import numpy as np
import pretty_midi
import pytest

from musiclib import melody, read_score
from musiclib.convert import file_bytes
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
    assert parse(file.getvalue()).part_names == ("Flûte",)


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


def track(*events, end=b"\0\xff\x2f\0", size_error=0):
    """From (tick, bytes) events, with 24 ticks a quarter."""
    ticks = [0, *(tick for tick, _ in events)]
    waits = (bytes(mido.midifiles.meta.encode_variable_int(int(n))) for n in np.diff(ticks))
    body = b"".join(wait + bytes(data) for wait, (_, data) in zip(waits, events, strict=True)) + end
    return b"MTrk" + (len(body) + size_error).to_bytes(4) + body


def smf(*tracks, count=None):
    return b"MThd\0\0\0\6\0\1" + (count or len(tracks)).to_bytes(2) + b"\0\x18" + b"".join(tracks)


def keys(text, pitch=60, channel=0):
    """Events from words such as ``+0`` and ``-1``: a note-on at 0, a note-off a quarter later."""
    return [
        (24 * abs(int(word)), [0x90 + channel, pitch, 80 * (word[0] == "+")])
        for word in text.split()
    ]


def meta(tick, kind, data):
    return tick, bytes([0xFF, kind, len(data)]) + data


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("+0 +0 -1 +4 -5 +8 -9", [(0, 1), (4, 1), (8, 1)]),  # one note-on too many
        ("+0 +2 -3 +8 -9", [(0, 2), (2, 1), (8, 1)]),
        ("+0 +40 -41", [(0, 1), (40, 1)]),
        ("-0 +0 +0 -1 +4 -5 -5 +5 +8 -9", [(0, 1), (4, 1), (8, 1)]),  # off before on
        ("-0 +0 -2 +2 +4 -5", [(4, 1)]),
        ("-0 +0 -1 -4 +4 -5", [(0, 1), (4, 1)]),  # a spare note-off before each note
        ("+0 +1 -1 +2 -2 -3", [(0, 1), (1, 1), (2, 1)]),  # each struck before the last is lifted
        ("+0 +1 -2 -3", [(0, 2), (1, 2)]),
    ],
)
def test_a_stray_event_affects_no_other_note(events, expected):
    found = rows(parse(smf(track(*keys(events)))))
    assert [(onset, length) for onset, length, _ in found if length >= 1] == expected


@pytest.mark.parametrize("control", [120, 123])
def test_notes_end_when_the_channel_is_silenced(control):
    events = [*keys("+0"), (72, [0xB0, control, 0]), *keys("+6 -7")]
    assert rows(parse(smf(track(*events)))) == [(0, 3, 60), (6, 1, 60)]


GS_RESET = b"\xf0\x0a\x41\x10\x42\x12\x40\0\x7f\0\x41\xf7"


@pytest.mark.parametrize(
    ("setup", "channel", "is_pitched"),
    [
        ([b"\xf0\x0a\x41\x10\x42\x12\x40\x13\x15\x02\x16\xf7"], 2, False),
        ([b"\xf0\x0a\x41\x10\x42\x12\x40\x10\x15\0\x1b\xf7"], 9, True),
        ([b"\xf0\x08\x43\x10\x4c\x08\x03\x07\x01\xf7"], 3, False),
        ([b"\xb3\0\x7f"], 3, False),
        ([GS_RESET, b"\xb3\0\x7f"], 3, True),
        ([b"\xba\0\x78"], 10, False),
        ([b"\xba\0\x78", b"\xba\0\x79"], 10, True),
        ([b"\xb9\0\0"], 9, False),
    ],
)
def test_drums_on_any_channel_are_left_out(setup, channel, is_pitched):
    tracks = track(*((0, each) for each in setup)), track(*keys("+0 -1", 40, channel))
    assert len(parse(smf(*tracks, track(*keys("+0 -1"))))) == 1 + is_pitched


LOW, HIGH = keys("+0 -1"), keys("+1 -2", 64)


@pytest.mark.parametrize(
    "content",
    [
        smf(track(*LOW, size_error=-5), track(*HIGH, size_error=-2)),
        smf(track(*LOW, size_error=900), track(*HIGH, size_error=900)),
        smf(track(*LOW, end=b""), b"\0" * 9, track(*HIGH, end=b""), count=2),
        smf(track(*LOW), track(*HIGH), count=1),
        smf(track(*LOW), track(*HIGH), count=5),
        smf(track(*LOW, end=b"\0\xff\x2f\0\0\0\0"), track(*HIGH, end=b"\0\xff\x2f")),
        smf(track(LOW[0], meta(0, 1, b"MTrk"), (24, [60, 0])), track((0, [0xB0, 7, 200]), *HIGH)),
    ],
)
def test_a_file_whose_notes_are_all_there_is_read(content):
    assert rows(parse(content)) == [(0, 1, 60), (1, 1, 64)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_titles_and_part_names_keep_their_accents(encoding):
    title, name = (meta(0, 3, each.encode(encoding)) for each in ("Für Elise", "Flûte"))
    score = parse(smf(track(title), track(name, (0, [0xC0, 73]), *LOW)))
    assert (score.title, score.part_names, score.part_programs) == ("Für Elise", ("Flûte",), (73,))
    assert parse(file_bytes(score, ".mid")).title == "Für Elise"


@pytest.mark.parametrize(("heading", "kind"), [(b"", 5), (b"@KMIDI KARAOKE FILE", 1)])
def test_words_belong_to_the_part_that_they_fit(heading, kind):
    words = track(meta(0, 1, heading), *(meta(24 * beat, kind, b"la ") for beat in (1, 2, 4)))
    drone = track(*keys(" ".join(f"+{n} -{n + 1}" for n in range(9)), 48))
    voice = track(*keys("+1 -2 +2 -3 +3 -4 +4 -5 +7 -8", 72))
    score = parse(smf(words, drone, voice))
    assert score.select(score.sung).notes() == [(beat, 1, 72) for beat in (1, 2, 3, 4)]


def test_a_lifted_finger_is_not_a_rest_but_a_breath_is():
    played = [(0, 0.1), (0.25, 0.12), (0.5, 0.31), (1, 1.31), (4, 0.38), (4.5, 0.12), (4.75, 1.1)]
    score = parse(midi_file([(onset, length, 60 + i) for i, (onset, length) in enumerate(played)]))
    assert score.duration_quarters.tolist() == [0.25, 0.25, 0.5, 1.5, 0.5, 0.25, 1.25]


def test_a_spread_chord_is_one_chord():
    roll = [(4 - 0.07 * (3 - i), 1.9, pitch) for i, pitch in enumerate((48, 55, 64, 72))]
    score = parse(midi_file([(beat, 0.9, 60) for beat in (0, 1, 2, 6, 7, 8)] + roll))
    assert rows(score)[3:7] == [(4, 2, pitch) for pitch in (48, 55, 64, 72)]


@pytest.mark.parametrize("pattern", ["melody/pop909/05*", "midi/classical*/Beethoven-pathetique*"])
def test_played_melodies_have_few_slivers_of_rest(data, pattern):
    files = sorted(data.glob(pattern))
    assert files
    for file in files:
        line = melody(read_score(file))
        rests = line.onset_quarters[1:] - line.end_quarters[:-1]
        assert np.mean((rests > 1e-6) & (rests < 0.249)) <= 0.03, file


def test_a_detached_note_is_not_a_triplet():
    played = [(beat, 1, 60) for beat in range(8)] + [(8, 2 / 3, 62), (9, 0.9, 64), (10, 0.9, 65)]
    assert parse(midi_file(played)).duration_quarters.tolist() == [1] * 11


def test_a_line_that_passes_between_the_hands_has_no_slivers():
    def hand(pitch, first):
        ticks = [tick for start in range(first, 96, 12) for tick in (start, start + 3)]
        ticks += [tick for start in range(96, 960, 24) for tick in (start, start + 24)]
        return track(*((tick, [0x90, pitch, 80 * (i % 2 == 0)]) for i, tick in enumerate(ticks)))

    assert parse(smf(hand(50, 0), hand(62, 6))).duration_quarters.min() >= 0.25
