import io
import json

import numpy as np
import pytest
from hypothesis import given
from PIL import Image, PngImagePlugin

from musiclib import Key, MusiclibError, Score, melody, read_score, song_image
from musiclib.score.image.shades import DIMMEST, LENGTHS_QUARTERS, shade
from tests.notation import parse, rows
from tests.score.strategies import melodies, textures


def line(*pitches):
    return Score.from_notes([(index, 1, pitch) for index, pitch in enumerate(pitches)])


def saved_again(png, mode="RGB", edit=lambda image: None, **options):
    image, file = Image.open(io.BytesIO(png)).convert(mode), io.BytesIO()
    edit(image)
    image.save(file, "PNG", **options)
    return file.getvalue()


def test_the_picture_is_the_articles():
    pixels = song_image(Score.from_notes([(0, 0.25, 60), (1, 2, 83)])).pixels
    assert pixels.shape == (24, 3, 3)
    assert np.argwhere(pixels).tolist() == [[0, 2, 2], [23, 0, 2], [23, 1, 0]]
    assert DIMMEST <= pixels[23, 0, 2] < pixels[23, 1, 0] < pixels[0, 2, 2]


def test_every_length_has_its_own_brightness():
    assert shade(LENGTHS_QUARTERS).tolist() == list(range(DIMMEST, 256))


@pytest.mark.parametrize(
    ("pitches", "height"), [((60, 62), 24), ((55, 78), 24), ((60, 84), 36), ((40, 90), 60)]
)
def test_height_grows_by_octaves_unless_folded(pitches, height):
    assert len(song_image(line(*pitches)).pixels) == height
    folded = song_image(line(*pitches), fold=True)
    assert len(folded.pixels) == 24
    assert (folded.score().pitch % 12).tolist() == [pitch % 12 for pitch in pitches]


@given(melodies(lengths=[1 / 3, 5 / 11, 1, 7 + 1 / 12, 100]))
def test_a_melody_comes_back_exactly(score):
    back = parse(song_image(score).png())
    assert rows(back) == rows(score)
    assert (back.bar_runs, back.tempo_bpm, back.key) == (score.bar_runs, 72, score.key)


@given(melodies())
def test_without_metadata_only_the_octave_is_lost(score):
    back = parse(saved_again(song_image(score).png(), "RGBA"))
    moved = back.pitch[0] - score.pitch[0]
    assert moved % 12 == 0
    assert rows(back) == rows(score.transposed(int(moved)))


@given(textures())
def test_every_voice_comes_back_exactly(score):
    assert rows(parse(song_image(score, polyphonic=True).png())) == rows(score)


def test_held_and_repeated_notes_look_different():
    score = Score.from_notes([(0, 2, 60), (0, 1, 64), (1, 1, 64)])
    channels = song_image(score, polyphonic=True).pixels[::-1].argmax(axis=2)
    assert (channels[0].tolist(), channels[4].tolist()) == ([2, 1], [2, 2])


def test_a_painted_note_is_read():
    def paint(image):
        image.putpixel((1, 23 - 2), (255, 255, 255))
        image.putpixel((1, 23 - 7), (63, 72, 204))

    assert parse(saved_again(song_image(line(60, 62, 64)).png(), edit=paint)).pitch.tolist() == [
        60,
        67,
        64,
    ]


def test_format_version_1_still_opens(cases):
    score = read_score(cases / "song-image-v1.png")
    assert rows(score) == [(0, 0.4545, 55), (0, 2, 60), (1, 0.3333, 60), (3, 1.5, 76)]
    assert (str(score.meter), score.tempo_bpm, score.title) == ("3/4", 84, "Version 1")


def test_a_later_format_is_refused():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("musiclib", json.dumps({"version": 2}))
    with pytest.raises(MusiclibError, match="later Musiclib"):
        parse(saved_again(song_image(line(60)).png(), pnginfo=chunks))


def test_the_accompaniment_does_not_cut_the_melody_short():
    score = Score.from_notes(
        [(0, 4, 72), (0, 1, 48), (1, 1, 55), (2, 1, 52), (4, 2, 71), (5, 1, 74)]
    )
    assert rows(melody(score)) == [(0, 4, 72), (4, 1, 71), (5, 1, 74)]


def test_legato_playing_loses_no_notes():
    assert melody(Score.from_notes([(0, 1.1, 72), (1, 1.1, 71), (2, 1, 69)])).pitch.tolist() == [
        72,
        71,
        69,
    ]


@pytest.mark.parametrize("semitones", range(12))
@pytest.mark.parametrize(
    ("tune", "mode"),
    [((60, 64, 67, 65, 64, 62, 59, 60), "major"), ((57, 60, 64, 62, 60, 59, 56, 57), "minor")],
)
def test_every_key_is_found_and_moved_to_c(semitones, tune, mode):
    score = line(*np.add(tune, semitones))
    assert score.key == Key.on(tune[0] + semitones, mode)
    assert (score.in_c().pitch % 12).tolist() == [pitch % 12 for pitch in tune]
