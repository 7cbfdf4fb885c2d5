import io
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageOps, PngImagePlugin

from musiclib import MusiclibError, Score, read_score, song_image
from musiclib.convert import file_bytes
from musiclib.corpus.builtin import builtin_piece
from musiclib.score.theory import Meter
from musiclib.score.timeline import BarRun, KeySignature, Tempo
from tests.notation import parse, rows

TUNE = Score.from_notes([(0, 1, 60), (1, 1, 60), (2, 0.5, 67), (3, 2, 69), (5, 1, 65), (6, 1, 76)])
NEAREST, BILINEAR, LANCZOS = (Image.Resampling[name] for name in ("NEAREST", "BILINEAR", "LANCZOS"))


@pytest.fixture(params=["melody", "every voice"])
def png(request):
    if request.param == "melody":
        return file_bytes(TUNE, ".png")
    return file_bytes(builtin_piece("Bach: Chorale, BWV 66.6"), ".png", polyphonic=True)


def edited(png, edit, *, keep_details=False):
    image, file, chunks = Image.open(io.BytesIO(png)), io.BytesIO(), PngImagePlugin.PngInfo()
    if keep_details:
        chunks.add_text("musiclib", image.text["musiclib"])
    edit(image).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def scaled(across, up=None, resample=NEAREST):
    up = up or across
    return lambda im: im.resize((round(im.width * across), round(im.height * up)), resample)


def framed(border, colour, scale=1):
    return lambda im: ImageOps.expand(scaled(scale)(im).convert("RGBA"), border, colour)


@pytest.mark.parametrize("polyphonic", [False, True])
def test_the_large_picture_comes_back_exactly(polyphonic):
    score = builtin_piece("Joplin: Maple Leaf Rag")
    small, large = (
        file_bytes(score, ".png", polyphonic=polyphonic, enlarged=each) for each in (False, True)
    )
    assert Image.open(io.BytesIO(large)).height >= 8 * Image.open(io.BytesIO(small)).height
    assert parse(large).fingerprint == parse(small).fingerprint


@pytest.mark.parametrize("keep_details", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        *map(scaled, (2, 3, 5, 10, 12.5)),
        framed(1, "white"),
        framed(6, "white"),
        framed(6, "black"),
        framed(3, (0, 0, 0, 0)),
        framed((0, 0, 9, 12), "white"),
        framed(7, "orange", scale=4),
        framed(20, "black", scale=8),
    ],
)
def test_an_enlarged_or_framed_copy_is_the_same_music(png, edit, keep_details):
    plain, copy = (edited(png, each, keep_details=keep_details) for each in (scaled(1), edit))
    assert rows(parse(copy)) == rows(parse(plain))


@pytest.mark.parametrize("keep_details", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        scaled(1.5),
        scaled(2.5),
        scaled(8, 4),
        scaled(4, 8),
        scaled(2, resample=BILINEAR),
        scaled(3, resample=LANCZOS),
        scaled(20, resample=BILINEAR),
        framed((0, 0, 0, 5), "black"),
    ],
)
def test_a_copy_that_would_be_other_music_is_refused(png, edit, keep_details):
    with pytest.raises(MusiclibError, match="song image"):
        parse(edited(png, edit, keep_details=keep_details))


@pytest.mark.parametrize("keep_details", [False, True])
def test_a_brush_need_not_keep_to_the_cells(keep_details):
    def paint(image):
        draw = ImageDraw.Draw(image)
        draw.ellipse((14, 23 * 16 + 1, 33, 24 * 16 + 2), "black")
        draw.ellipse((15, 19 * 16 + 1, 30, 20 * 16 + 1), (0, 0, 191))
        return image

    painted = edited(file_bytes(TUNE, ".png", enlarged=True), paint, keep_details=keep_details)
    assert parse(painted).pitch.tolist() == [60, 64, 67, 69, 65, 76]


def test_changes_of_tempo_meter_and_signature_are_kept():
    score = replace(
        TUNE,
        tempos=(Tempo(0, 30), Tempo(4, 240)),
        bar_runs=(BarRun(), BarRun(4, Meter(3, 4))),
        key_signatures=(KeySignature(0, 0, "dorian"), KeySignature(4, -1)),
    )
    image = song_image(score)
    assert image.edges_s[-1] == 8.75
    for back in (image.score(), parse(image.png())):
        assert (back.tempos, back.bar_runs) == (score.tempos, score.bar_runs)
        assert back.key_signatures == score.key_signatures


def test_the_pathetique_lasts_nine_minutes(data):
    score = read_score(data / "midi/classical-pianomidide/Beethoven-pathetique_1.mid")
    back = parse(file_bytes(score, ".png", polyphonic=True))
    assert back.seconds(back.length_quarters) / 60 == pytest.approx(9, abs=0.5)


def test_pictures_from_the_first_release_open_whole(cases):
    tune = read_score(cases / "song-image-v1-melody.png")
    assert rows(tune) == [(0, 0.5, 67), (0.5, 1.5, 71), (2.5, 0.4545, 74), (3.5, 2, 86)]
    assert (tune.title, str(tune.key), str(tune.meter)) == ("Melody", "G major", "6/8")
    assert (tune.pickup_quarters, tune.tempos) == (0.5, (Tempo(0, 66),))
    clusters = [(onset, 1, pitch) for onset in range(3) for pitch in range(60, 64)]
    assert rows(read_score(cases / "song-image-v1-cluster.png")) == sorted([*clusters, (0, 3, 60)])
