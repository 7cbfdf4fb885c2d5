import io
from dataclasses import replace

import av
import numpy as np
import pytest
import soundfile

from musiclib.audio.decode import decode, decode_blocks
from musiclib.errors import MusiclibError
from musiclib.limits import PAGE_LIMITS


def written(samples, rate, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **options)
    return file.getvalue()


def tone(rate, length_s=2):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate * length_s) / rate)


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100, 192_000])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "FLOAT", "DOUBLE"])
def test_a_tone_comes_back_at_the_rate_asked_for(rate, subtype):
    found = decode(written(tone(rate), rate, format="WAV", subtype=subtype), 16_000)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found[50:-50], tone(16_000)[50:-50], atol=0.02)


@pytest.mark.parametrize("channels", [2, 3, 4, 6, 8])
@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "AIFF"])
def test_sound_in_one_of_many_channels_is_heard(channels, kind):
    sound = np.zeros((32_000, channels))
    sound[:, 1] = tone(16_000)
    found = decode(written(sound, 16_000, format=kind), 16_000)
    assert np.corrcoef(found, tone(16_000))[0, 1] > 0.999


@pytest.mark.parametrize("at", [2, 3, 6])
def test_an_ogg_file_whose_headers_come_twice(samples, at):
    good = written(samples / 2, 16_000, format="OGG")
    pages = [bytearray(b"OggS" + page) for page in good.split(b"OggS")[1:]]
    pages[at:at] = [page.copy() for page in pages[:2]]
    pages[at][5] = 0  # Not flagged as the start of a stream.
    for number, page in enumerate(pages):
        page[18:26] = number.to_bytes(8, "little")
        checksum = 0
        for byte in page:
            checksum ^= byte << 24
            for _ in range(8):
                checksum = (checksum << 1) ^ (0x104C11DB7 if checksum >> 31 else 0)
        page[22:26] = checksum.to_bytes(4, "little")
    flawed = b"".join(pages)
    if at == 2:
        with pytest.raises(av.FFmpegError):
            av.open(io.BytesIO(flawed))
    assert len(decode(flawed, 16_000)) == pytest.approx(len(samples), abs=2_000)


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_mp3s_of_different_kinds_joined_end_to_end(save, samples, rate):
    parts = [save(samples[:48_000], "mp3", "libmp3lame", *how) for how in ((rate, "stereo"), ())]
    assert len(decode(b"".join(parts), 16_000)) == pytest.approx(96_000, abs=4_000)


@pytest.mark.parametrize(("rate", "channels"), [(44_100, 1), (44_100, 2), (22_050, 1)])
def test_chained_ogg_streams_that_change_their_format(rate, channels):
    first = written(tone(44_100), 44_100, format="OGG")
    second = written(np.tile(tone(rate)[:, None], channels), rate, format="OGG")
    assert len(decode(first + second + first, 16_000)) == pytest.approx(96_000, abs=1_000)


@pytest.mark.parametrize(
    ("kind", "codec"), [("mp3", "libmp3lame"), ("flac", "flac"), ("ogg", "libopus")]
)
def test_a_damaged_or_cut_file_gives_what_is_left(save, samples, kind, codec):
    whole = save(samples, kind, codec)
    middle = len(whole) // 2
    holed = whole[:middle] + bytes(500) + whole[middle + 500 :]
    assert len(decode(holed, 16_000)) > 0.8 * len(samples)
    assert len(decode(whole[:middle], 16_000)) > 0.3 * len(samples)


def test_channels_of_opposite_polarity_do_not_cancel():
    sound = written(np.stack([tone(16_000), -tone(16_000)], axis=1), 16_000, format="WAV")
    assert np.corrcoef(decode(sound, 16_000), tone(16_000))[0, 1] > 0.999


def test_tags_that_are_not_utf8():
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 16_000, 1, format="WAV") as sound:
        sound.title = "Cafe noir"
        sound.write(tone(16_000))
    assert len(decode(file.getvalue().replace(b"Cafe", b"Caf\xe9"), 16_000)) == 32_000


def test_samples_that_are_not_numbers_become_silence():
    sound = tone(16_000)
    sound[[100, 200]] = np.nan, np.inf
    found = decode(written(sound, 16_000, format="WAV", subtype="FLOAT"), 16_000)
    assert found[[100, 200]].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Not a song.\n" * 99, "not a sound file"),
        (b"MThd\0\0\0\6\0\1\0\1\1\xe0", "not a sound file"),
        (written([], 16_000, format="WAV"), "holds no sound"),
        (written(tone(500), 1, format="WAV"), "sample rate"),
    ],
    ids=["empty", "text", "midi", "header", "rate"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(MusiclibError, match=f"bad.wav .*{cause}"):
        decode(path, 16_000)


def test_a_video_without_sound(save):
    with pytest.raises(MusiclibError, match="no sound track"):
        decode(save(None, "mp4", None, picture="mpeg4"), 16_000)


def test_a_playlist_cannot_open_the_file_that_it_names(tmp_path, monkeypatch, save, samples):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(save(samples))
    with pytest.raises(MusiclibError, match="not a sound file"):
        decode(b"ffconcat version 1.0\nfile private.wav\n", 16_000)


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "MP3"])
def test_past_the_limit(kind):
    blocks = decode_blocks(
        written(np.zeros(8_000 * 65), 8_000, format=kind),
        8_000,
        limits=replace(PAGE_LIMITS, audio_s=60),
    )
    with pytest.raises(MusiclibError, match="longer than the limit"):
        next(blocks)


def test_a_length_that_was_only_guessed_too_long_is_accepted():
    parts = [
        written(tone(16_000, length_s), 16_000, format="MP3", **rate)[600:]  # No length tag.
        for length_s, rate in (
            (8, {"bitrate_mode": "CONSTANT", "compression_level": 0.99}),
            (8, {"bitrate_mode": "CONSTANT", "compression_level": 0}),
        )
    ]
    assert av.open(io.BytesIO(b"".join(parts))).duration > 20 * av.time_base
    blocks = decode_blocks(b"".join(parts), 16_000, limits=replace(PAGE_LIMITS, audio_s=20))
    assert sum(map(len, blocks)) > 15 * 16_000
